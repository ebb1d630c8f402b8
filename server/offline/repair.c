// `worldd repair`: writes what can be saved of a damaged recording, and says what was lost.

#include "server/commands.h"

#include <inttypes.h>

#include "base/text.h"
#include "protocol/results.h"
#include "replays/plugins.h"
#include "replays/repair.h"
#include "server/offline/files.h"
#include "server/simulation/simulation.h"

typedef struct mender {
    const cli_call *call;
    world *world;
    repair damaged;
    world_writer saved, lost; // open arrays
    uint64_t next_tick;       // the first that is neither
    size_t files;
    bool has_loss;
} mender;

// "fixed.replay", and then "fixed.from-3600.replay".
static void name_output(const mender *self, world_buffer *path)
{
    static const char extension[] = ".replay";
    const char *given = self->call->arguments[1];
    const char *dot = strrchr(given, '.');
    int stem = (int)(dot != NULL && text_equal(dot, extension) ? (size_t)(dot - given) : strlen(given));
    if (self->files == 0) {
        world_buffer_print(path, "%s", given);
    } else {
        world_buffer_print(path, "%.*s.from-%" PRIu64 "%s", stem, given, self->damaged.next.tick, extension);
    }
}

static void note_loss_before(mender *self, uint64_t tick)
{
    if (tick > self->next_tick) {
        self->has_loss = true;
        cli_warn("ticks %" PRIu64 " to %" PRIu64 " are lost, with their inputs", self->next_tick, tick - 1);
        world_write_object(&self->lost, NULL);
        world_write_number(&self->lost, "firstTick", (double)self->next_tick);
        world_write_number(&self->lost, "tick", (double)(tick - 1));
        world_write_end(&self->lost);
    }
}

static void note_stretch(mender *self, const char *path, const repair_stretch *stretch)
{
    note_loss_before(self, stretch->first_tick);
    cli_note("%s has ticks %" PRIu64 " to %" PRIu64, path, stretch->first_tick, stretch->last_tick);
    world_write_object(&self->saved, NULL);
    world_write_text(&self->saved, "file", path);
    world_write_number(&self->saved, "firstTick", (double)stretch->first_tick);
    world_write_number(&self->saved, "tick", (double)stretch->last_tick);
    if (stretch->lost_states > 0) {
        cli_warn("damaged keyframes left out, with no tick lost: %" PRIu64, stretch->lost_states);
    }
    if (stretch->bridged > 0) {
        cli_warn("damaged places left out, with the same hashes after them: %" PRIu64, stretch->bridged);
    }
    if (stretch->broken_at != 0) {
        cli_warn("the record at byte %" PRIu64 " is damaged or cut short; %s", stretch->broken_at,
                 self->damaged.has_next ? "going on from the next whole keyframe" : "no whole keyframe follows it");
        world_write_number(&self->saved, "damagedAt", (double)stretch->broken_at);
    }
    world_write_end(&self->saved);
    self->next_tick = stretch->last_tick + 1;
    self->files++;
}

static bool save_next(mender *self, world_error *error)
{
    world_buffer name = {0};
    name_output(self, &name);
    const char *path = world_buffer_text(&name);
    const files_entry files[] = {{.label = "IN", .path = self->call->arguments[0]},
                                 {.label = "OUT", .path = path, .written = true}};
    repair_stretch stretch;
    bool saved = files_check(self->call, files, WORLD_COUNT(files), error) &&
                 repair_save_next(&self->damaged, path, cli_given(self->call, "force"), &stretch, error);
    if (saved) {
        note_stretch(self, path, &stretch);
    }
    world_buffer_free(&name);
    return saved;
}

static void print_account(mender *self)
{
    world_write_end(&self->saved);
    world_write_end(&self->lost);
    results_stream out = {.file = stdout};
    world_write_object(&out.value, NULL);
    world_write_value(&out.value, "saved", world_writer_value(&self->saved));
    world_write_value(&out.value, "lost", world_writer_value(&self->lost));
    world_write_end(&out.value);
    results_write_line(&out);
    results_stream_free(&out);
}

static bool mend(mender *self, world_error *error)
{
    const char *const *paths = self->call->arguments;
    if (parts_is_folder(paths[0])) {
        return world_error_set(error, WORLD_INVALID, "%.300s: is a folder; name the part that is damaged", paths[0]);
    }
    if (files_is_standard(paths[1])) {
        return world_error_set(error, WORLD_INVALID, "OUT must name a file, since there may be several");
    }
    self->world = simulation_create_silent(self->call, &(world_settings){0}, error);
    if (self->world == NULL || !repair_open(&self->damaged, paths[0], self->world, error)) {
        return false;
    }
    if (self->damaged.lacks_header) {
        cli_warn("the header is damaged; it is made anew, without the names of any plug-ins");
    }
    self->next_tick = self->damaged.first_tick;
    while (self->damaged.has_next) {
        if (!save_next(self, error)) {
            return false;
        }
    }
    note_loss_before(self, self->damaged.last_tick + 1);
    world_error lack;
    if (self->has_loss &&
        !plugins_require(self->world, world_value_get(self->damaged.input->info.header, "plugins"), &lack)) {
        cli_note("simulating might save more, but the recording %s", lack.message);
    }
    print_account(self);
    return true;
}

static int run_repair(const cli_call *call)
{
    mender self = {.call = call};
    world_write_array(&self.saved, NULL);
    world_write_array(&self.lost, NULL);
    world_error error;
    bool mended = mend(&self, &error);
    repair_close(&self.damaged);
    world_destroy(self.world);
    world_writer_free(&self.saved);
    world_writer_free(&self.lost);
    return mended ? CLI_SUCCESS : cli_report(&error);
}

const cli_command repair_command = {
    .name = "repair",
    .summary = "Writes what can be saved of a damaged recording, and says what was lost.",
    .description = "OUT gets the ticks up to the first that is lost. What follows, from the next whole keyframe, goes "
                   "beside OUT, in a file whose name has its first tick. IN is never changed.",
    .examples = "worldd repair match.replay saved.replay",
    .arguments = {{.name = "IN", .description = "The damaged recording.", .is_file = true},
                  {.name = "OUT", .description = "A new file.", .is_file = true}},
    .options = {files_options, simulation_options, simulation_script_options},
    .run = run_repair,
};
