#include "server/serve/opening.h"

#include <inttypes.h>

#include "base/memory.h"
#include "replays/parts.h"
#include "replays/recorder.h"
#include "server/rooms/founding.h"
#include "server/rooms/revival.h"
#include "server/serve/branch.h"
#include "server/simulation/simulation.h"

// Starting

static bool start_world(const cli_call *given, room_contents *contents, world_error *error)
{
    contents->world =
        cli_given(given, "from") ? branch_open(given, error) : simulation_open(given, given->arguments[0], error);
    if (contents->world == NULL) {
        return false;
    }
    contents->hash = world_hash(contents->world);
    return true;
}

static bool start_recording(const cli_call *given, const data_folder *folder, listing *first, world_error *error)
{
    manifest_free(&first->manifest);
    first->manifest = (manifest){.created_ms = recorder_time_ms()};
    return founding_record(given, folder, &first->contents, error) && listing_save_now(first, error);
}

// Resuming

static bool check_agrees(const cli_call *given, const char *option, uint64_t asked, uint64_t recorded, const char *path,
                         world_error *error)
{
    if (!cli_given(given, option) || asked == recorded) {
        return true;
    }
    world_error_set(error, WORLD_INVALID, "%.300s was recorded with %s %" PRIu64 ", not %" PRIu64, path, option,
                    recorded, asked);
    return cli_blame(given, option, error);
}

// A recording that cannot be opened is left for resuming to report.
static bool check_settings(const cli_call *given, const char *path, world_error *error)
{
    world_settings asked;
    if (!simulation_read_settings(given, &asked, error)) {
        return false;
    }
    world_replay *replay = world_replay_open(path, error);
    if (replay == NULL) {
        return true;
    }
    world_settings recorded = world_replay_describe(replay)->settings;
    world_replay_close(replay);
    return check_agrees(given, "rate", asked.rate, recorded.rate, path, error) &&
           check_agrees(given, "seed", asked.seed, recorded.seed, path, error) &&
           check_agrees(given, "rules", asked.rules, recorded.rules, path, error);
}

// NULL if there is nothing to resume.
static char *find_resumed(const cli_call *given, const data_folder *folder)
{
    const char *named = cli_text(given, "resume");
    if (named != NULL) {
        char *part = parts_is_folder(named) ? parts_latest(named) : NULL;
        char *path = data_folder_resolve(part != NULL ? part : named);
        free(part);
        return path != NULL ? path : memory_copy_text(named);
    }
    char *latest = data_folder_latest(folder, FOUNDING_MAIN);
    if (latest == NULL) {
        cli_note("nothing to resume in %s; starting %s", folder->path,
                 given->arguments[0] != NULL ? given->arguments[0] : "an empty world");
    }
    return latest;
}

typedef enum main_outcome {
    MAIN_REFUSED,
    MAIN_DAMAGED, // which keeps no other world down
    MAIN_ENDED,   // as its manifest says
    MAIN_READY,
} main_outcome;

static main_outcome resume_main(const cli_call *given, const data_folder *folder, listing *first, world_error *error)
{
    bool is_named = cli_text(given, "resume") != NULL;
    if (!is_named && !manifest_read(folder, first->name, &first->manifest, error) && error->reason != WORLD_NOT_FOUND) {
        return MAIN_DAMAGED;
    }
    if (first->manifest.status != MANIFEST_RUNNING) {
        return MAIN_ENDED;
    }
    room_contents *contents = &first->contents;
    contents->recording_path = find_resumed(given, folder);
    if (contents->recording_path == NULL) {
        bool started = start_world(given, contents, error) && start_recording(given, folder, first, error);
        return started ? MAIN_READY : MAIN_REFUSED;
    }
    if (!check_settings(given, contents->recording_path, error)) {
        return MAIN_REFUSED;
    }
    if (!founding_resume(given, folder, contents, error)) {
        return is_named ? MAIN_REFUSED : MAIN_DAMAGED;
    }
    return !is_named || listing_save_now(first, error) ? MAIN_READY : MAIN_REFUSED;
}

// The whole

// A level is read before the folder is made, so that a mistyped one leaves nothing behind.
static main_outcome prepare_main(const cli_call *given, data_folder *folder, listing *first, world_error *error)
{
    first->contents.name = memory_copy_text(first->name);
    first->paused = cli_given(given, "paused");
    if (cli_given(given, "resume")) {
        return data_folder_open(folder, cli_text(given, "data"), error) ? resume_main(given, folder, first, error)
                                                                        : MAIN_REFUSED;
    }
    first->manifest.created_ms = recorder_time_ms();
    bool started = start_world(given, &first->contents, error) &&
                   (cli_given(given, "no-record") || (data_folder_open(folder, cli_text(given, "data"), error) &&
                                                      start_recording(given, folder, first, error)));
    return started ? MAIN_READY : MAIN_REFUSED;
}

// The level is still read, so that a broken one stops a rollout at its first host.
static main_outcome prepare_without_main(const cli_call *given, data_folder *folder, world_error *error)
{
    if (cli_text(given, "resume") != NULL) {
        world_error_set(error, WORLD_INVALID, "a FILE is for main, so it cannot be used with --no-main");
        cli_blame(given, "resume", error);
        return MAIN_REFUSED;
    }
    room_contents trial = {0};
    bool is_sound = cli_refuse_given(given, (const char *const[]){"from", "watch", NULL},
                                     "is for main, so it cannot be used with --no-main", error) &&
                    start_world(given, &trial, error) &&
                    (cli_given(given, "no-record") || data_folder_open(folder, cli_text(given, "data"), error));
    room_contents_free(&trial);
    return is_sound ? MAIN_READY : MAIN_REFUSED;
}

typedef struct opening {
    const cli_call *given;
    data_folder *folder;
    listing *first; // NULL with --no-main
    world_error *error;
    main_outcome outcome;
} opening;

static void prepare(void *context)
{
    opening *job = context;
    job->outcome = job->first != NULL ? prepare_main(job->given, job->folder, job->first, job->error)
                                      : prepare_without_main(job->given, job->folder, job->error);
}

bool opening_fill_roster(const cli_call *given, host *daemon, world_error *error)
{
    roster *worlds = host_roster(daemon);
    listing *first = cli_given(given, "no-main") ? NULL : roster_add(worlds, FOUNDING_MAIN);
    opening job = {given, worlds->options->folder, first, error};
    host_await(daemon, prepare, &job);
    main_outcome outcome = job.outcome;
    if (outcome == MAIN_REFUSED) {
        return false;
    }
    size_t others = job.folder->path != NULL ? revival_run(worlds, cli_given(given, "resume")) : 0;
    if (first == NULL || outcome == MAIN_READY || (outcome == MAIN_DAMAGED && others == 0)) {
        return outcome == MAIN_READY;
    }
    if (outcome == MAIN_DAMAGED) {
        room_contents_free(&first->contents);
        listing_fail(first, error);
    } else if (first->manifest.status == MANIFEST_FINISHED) {
        cli_note("main has finished, so it is not resumed");
        roster_set_status(first, LISTING_FINISHED);
    } else {
        cli_note("main was deleted, so it is not resumed");
        roster_remove(worlds, first);
    }
    return true;
}
