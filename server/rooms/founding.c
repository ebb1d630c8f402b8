#include "server/rooms/founding.h"

#include <inttypes.h>
#include <world/level_file.h>
#include <world/player.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/value.h"
#include "replays/succession.h"
#include "server/simulation/simulation.h"

// Lines that name no world are about the main one.
static bool create(const cli_call *given, const world_settings *settings, room_contents *contents, world_error *error)
{
    const char *shown_name = text_equal(contents->name, FOUNDING_MAIN) ? NULL : contents->name;
    contents->world = simulation_create_named(given, settings, shown_name, error);
    return contents->world != NULL;
}

// Starting

// loadLevel's own step reads the files, so a path means the same here as there.
static bool load_asked_level(world *w, const char *level_folder, world_value params)
{
    preparation job;
    INVARIANT(preparation_begin(&job, w, &(world_request){.method = "loadLevel", .params = params}, level_folder));
    preparation_run(&job);
    bool prepared = preparation_finish(&job, w);
    if (!prepared) {
        *world_last_error(w) = job.error;
    }
    bool loaded = prepared && world_load_level(w, world_value_get(job.request.params, "document"));
    preparation_free(&job);
    return loaded;
}

static bool load_level(const cli_call *given, const char *level_folder, world_value params, world *w)
{
    if (!value_is_nothing(world_value_get(params, "document")) || !value_is_nothing(world_value_get(params, "path"))) {
        return load_asked_level(w, level_folder, params);
    }
    const char *served = given->arguments[0];
    if (served != NULL && text_equal(served, "-")) {
        return world_fail(w, WORLD_INVALID, "give a document or a path: the served level came from standard input");
    }
    return served == NULL || world_load_level_file(w, served);
}

bool founding_build(const cli_call *given, const char *level_folder, world_value params, room_contents *contents,
                    world_error *error)
{
    world_settings settings;
    if (!simulation_read_settings(given, &settings, error)) {
        return false;
    }
    world_value seed = world_value_get(params, "seed");
    if (!value_is_nothing(seed)) {
        settings.seed = (uint64_t)world_value_number(seed);
        settings.zero_seed = settings.seed == 0;
    }
    if (!create(given, &settings, contents, error)) {
        return false;
    }
    world *w = contents->world;
    uint32_t max_players = (uint32_t)world_value_number(world_value_get(params, "maxPlayers"));
    world_value game_params = world_value_get(params, "params");
    bool configures = max_players > 0 || !value_is_nothing(game_params);
    if ((configures && !world_configure(w, game_params, max_players)) || !load_level(given, level_folder, params, w)) {
        *error = *world_last_error(w);
        return false;
    }
    contents->hash = world_hash(w);
    return true;
}

bool founding_record(const cli_call *given, const data_folder *folder, room_contents *contents, world_error *error)
{
    contents->recording_path = data_folder_next(folder, contents->name, error);
    if (contents->recording_path == NULL) {
        return false;
    }
    world_recorder_options options = {.trace = cli_given(given, "trace")};
    contents->recorder = recorder_start_hosted(contents->world, contents->recording_path, &options, error);
    if (contents->recorder == NULL) {
        data_folder_remove_if_empty(folder, contents->name);
        return false;
    }
    data_folder_set_latest(folder, contents->name, contents->recording_path);
    session_table_keep_key(&contents->sessions, folder->path, contents->name, false);
    cli_note("recording to %s", contents->recording_path);
    return true;
}

// Resuming

static void report_recovery(const char *path, const recorder_recovery *recovery)
{
    cli_note("resuming %s at tick %" PRIu64 "%s", path, recovery->tick,
             recovery->closed ? "" : "; it was not closed cleanly");
    if (recovery->torn_bytes > 0) {
        cli_warn("%s: cut off a torn tail of %" PRIu64 " bytes at offset %" PRIu64, path, recovery->torn_bytes,
                 recovery->torn_offset);
    }
    if (recovery->unsealed_inputs > 0) {
        cli_note("%s: inputs already applied to the next tick: %" PRIu64, path, recovery->unsealed_inputs);
    }
}

// Gives the contents a fresh world with the recording's settings, and no sessions.
static world_replay *begin_afresh(const cli_call *given, room_contents *contents, world_error *error)
{
    world_destroy(contents->world);
    contents->world = NULL;
    session_table_free(&contents->sessions);
    contents->sessions = (session_table){0};
    world_replay *replay = world_replay_open(contents->recording_path, error);
    if (replay != NULL && !create(given, &world_replay_describe(replay)->settings, contents, error)) {
        world_replay_close(replay);
        return NULL;
    }
    return replay;
}

static bool try_resuming(const cli_call *given, room_contents *contents, recorder_recovery *recovery,
                         world_error *error)
{
    *recovery = (recorder_recovery){0};
    world_replay *replay = begin_afresh(given, contents, error);
    if (replay == NULL) {
        return false;
    }
    world_replay_close(replay);
    replay_listener rebuilder = session_table_listener(&contents->sessions, contents->world);
    world_recorder_options options = {.trace = cli_given(given, "trace")};
    contents->recorder =
        recorder_resume_hosted(contents->world, contents->recording_path, &options, &rebuilder, recovery, error);
    return contents->recorder != NULL;
}

static bool write_part_without(world_replay *replay, room_contents *contents, uint64_t kept_inputs, const char *path,
                               world_error *error)
{
    replay_listener rebuilder = session_table_listener(&contents->sessions, contents->world);
    if (!recorder_reach_last_tick(replay, contents->world, &rebuilder, error)) {
        return false;
    }
    world_writer sessions = {0};
    session_table_save(&contents->sessions, &sessions);
    succession *next =
        succession_begin_without(replay, contents->world, kept_inputs, world_writer_value(&sessions), error);
    world_writer_free(&sessions);
    return next != NULL && succession_complete(next, path, error);
}

static bool set_aside(const cli_call *given, const data_folder *folder, room_contents *contents,
                      const recorder_recovery *recovery, world_error *error)
{
    world_replay *replay = begin_afresh(given, contents, error);
    char *path = replay != NULL ? data_folder_next(folder, contents->name, error) : NULL;
    bool done = path != NULL && write_part_without(replay, contents, recovery->verdict.kept_inputs, path, error);
    world_replay_close(replay);
    if (!done) {
        free(path);
        return false;
    }
    cli_warn("world %s: tick %" PRIu64 " %s; inputs set aside: %" PRIu64
             ". They stay in %s, for `replay` and `info --inputs`",
             contents->name, recovery->tick + 1, recovery->verdict.cause, recovery->fatal_inputs,
             contents->recording_path);
    data_folder_set_latest(folder, contents->name, path);
    free(contents->recording_path);
    contents->recording_path = path;
    return true;
}

// Each new part has fewer inputs than the last, so this ends.
bool founding_resume(const cli_call *given, const data_folder *folder, room_contents *contents, world_error *error)
{
    recorder_recovery recovery;
    while (!try_resuming(given, contents, &recovery, error)) {
        if (recovery.fatal_inputs == 0 || !set_aside(given, folder, contents, &recovery, error)) {
            return false;
        }
    }
    contents->hash = recovery.hash;
    contents->resumed = true;
    contents->must_pause = recovery.verdict.step_is_fatal;
    data_folder_set_latest(folder, contents->name, contents->recording_path);
    session_table_keep_key(&contents->sessions, folder->path, contents->name, true);
    report_recovery(contents->recording_path, &recovery);
    if (contents->must_pause) {
        cli_warn("world %s is paused: tick %" PRIu64 " %s, even with no input; `replay` shows it", contents->name,
                 recovery.tick + 1, recovery.verdict.cause);
    }
    return true;
}
