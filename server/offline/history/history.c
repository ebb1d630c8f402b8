// `worldd history`: replays a recording, and lists an entity's changes with their causes.

#include "server/commands.h"

#include <inttypes.h>
#include <world/recording.h>

#include "protocol/file.h"
#include "server/offline/history/witness.h"
#include "server/simulation/ending.h"
#include "server/simulation/moment.h"
#include "server/simulation/script_swap.h"
#include "server/simulation/simulation.h"

static const cli_option history_options[] = {
    {.name = "since",
     .value = "TICK|TIME",
     .description = "Begin with this tick's changes, from the nearest keyframe."},
    {.name = "to", .value = "TICK|TIME", .description = "End with this tick's changes."},
    {.name = "all", .description = "List every change. Otherwise those of one cause in tick after tick are folded."},
    {.name = "json", .description = "Write a JSON object for each change, one to a line."},
    {0},
};

typedef struct historian {
    world_replay *replay;
    world *world;
    script_swap swap;
    uint64_t first_tick, last_tick;
    story story;
    witness witness;

    // A later level or script may bring the property, and an earlier one may have had what was meant.
    bool knows_property;
    uint64_t checked_epoch;
    world_error unknown_property;
    char likely_entity[WORLD_MAX_NAME_BYTES + 1];
} historian;

static bool read_range(historian *self, const cli_call *call, world_error *error)
{
    const world_replay_info *info = world_replay_describe(self->replay);
    uint64_t since = 0;
    self->last_tick = info->last_tick;
    if (!moment_read(call, "to", self->replay, &self->last_tick, error) ||
        !moment_read(call, "since", self->replay, &since, error)) {
        return false;
    }
    self->first_tick = since > info->first_tick ? since - 1 : info->first_tick;
    return since <= self->last_tick ||
           world_error_set(error, WORLD_INVALID, "--since: tick %" PRIu64 " is after --to, which is %" PRIu64, since,
                           self->last_tick);
}

static bool prepare(historian *self, const cli_call *call, world_error *error)
{
    if (!entity_check_name(self->witness.wanted, error)) {
        world_error_at(error, "ENTITY");
        return false;
    }
    self->replay = world_replay_open(call->arguments[0], error);
    if (self->replay == NULL) {
        return false;
    }
    const world_replay_info *info = world_replay_describe(self->replay);
    ending_warn(call->arguments[0], info);
    if (!read_range(self, call, error) || !script_swap_open(&self->swap, call, self->replay, self->first_tick, error)) {
        return false;
    }
    self->world = simulation_create(call, &info->settings, error);
    return self->world != NULL;
}

// Nothing is written until the property is known.
static void check_property(historian *self)
{
    if (!self->knows_property && self->checked_epoch != self->world->store.schema_epoch) {
        self->checked_epoch = self->world->store.schema_epoch;
        self->knows_property = portrait_check_property(self->world, self->witness.property, &self->unknown_property);
    }
    self->story.is_held = !self->knows_property;
}

static void guess_entity(historian *self)
{
    const store *state = &self->world->store;
    if (self->witness.has_met || self->likely_entity[0] != 0) {
        return;
    }
    text_guess guess = {.wanted = self->witness.wanted};
    EACH_ROW(state->entities->rows, slot) {
        for (size_t field = ENTITY_KEY; field <= ENTITY_NAME; field++) {
            const char *text = column_text(entity_column(state, field), slot);
            if (text[0] != 0) {
                text_guess_offer(&guess, text);
            }
        }
    }
    snprintf(self->likely_entity, sizeof self->likely_entity, "%s", text_or_empty(guess.nearest));
}

static world_replay_status follow(historian *self, world_error *error)
{
    world_replay_status status = world_replay_seek(self->replay, self->world, self->first_tick, error);
    if (status != WORLD_REPLAY_OK) {
        return status;
    }
    check_property(self);
    witness_begin(&self->witness, self->world);
    guess_entity(self);
    while (status == WORLD_REPLAY_OK && world_tick(self->world) < self->last_tick && !self->witness.is_confused &&
           !ferror(stdout)) {
        // An old error would be saved around each call to the probe.
        *world_last_error(self->world) = (world_error){0};
        self->witness.tick = world_tick(self->world) + 1;
        status = world_replay_step(self->replay, self->world, error);
        check_property(self);
    }
    guess_entity(self);
    bool is_at_end = world_tick(self->world) == world_replay_describe(self->replay)->last_tick;
    return status == WORLD_REPLAY_OK && is_at_end ? world_replay_step(self->replay, self->world, error) : status;
}

static int conclude(historian *self, const char *path)
{
    world_error error;
    if (self->witness.is_confused) {
        return cli_fail("tick %" PRIu64
                        ": %s. `worldd replay --events -` lists each creation and deletion, with its id",
                        self->witness.tick, self->witness.confusion.message);
    }
    if (!self->knows_property) {
        return cli_report(&self->unknown_property);
    }
    if (!self->witness.has_met) {
        world_error_set(&error, WORLD_NOT_FOUND, "%s: no entity has the %s \"%.100s\" in ticks %" PRIu64 " to %" PRIu64,
                        file_name(path), self->witness.id != 0 ? "id, key or name" : "key or name",
                        self->witness.wanted, self->first_tick, self->last_tick);
        text_guess_suggest(&(text_guess){.nearest = self->likely_entity[0] != 0 ? self->likely_entity : NULL}, &error);
        return cli_report(&error);
    }
    return fflush(stdout) == 0 && !ferror(stdout) ? CLI_SUCCESS : cli_fail("cannot write to standard output");
}

static int history(const cli_call *call)
{
    historian self = {
        .story = {.json = cli_given(call, "json"), .unfolded = cli_given(call, "all")},
        .witness = {call->arguments[1], text_or_empty(call->arguments[2]), &self.story},
        .checked_epoch = UINT64_MAX,
    };
    world_error error;
    world_replay_status outcome = prepare(&self, call, &error) ? follow(&self, &error) : WORLD_REPLAY_FAILED;
    story_finish(&self.story);
    if (outcome == WORLD_REPLAY_END) {
        ending_note_unsealed(call->arguments[0], world_replay_describe(self.replay));
    }
    int status = outcome == WORLD_REPLAY_DIVERGED ? CLI_DIFFERENCE : CLI_FAILURE;
    if (outcome == WORLD_REPLAY_DIVERGED || outcome == WORLD_REPLAY_FAILED) {
        cli_report(&error);
    } else {
        status = conclude(&self, call->arguments[0]);
    }
    witness_free(&self.witness);
    world_destroy(self.world);
    world_replay_close(self.replay);
    script_swap_free(&self.swap);
    return status;
}

const cli_command history_command = {
    .name = "history",
    .summary = "Lists an entity's changes in a recording, each with its cause.",
    .description = "A cause is a command and its player, a system, a service, a hook, a script's line and so on, "
                   "followed by whatever it ran inside. Exits with 1 if a tick's hash is not the recorded one.",
    .examples = "worldd history match.replay crate\n"
                "worldd history match.replay crate transform.position.y --since 5400 --all",
    .arguments = {{.name = "RECORDING", .description = "The recording.", .is_file = true},
                  {.name = "ENTITY", .description = "An id, a key or a name, of any time in the recording."},
                  {.name = "PROPERTY",
                   .description = "Only this component, behaviour, field or lane; or parent, name or tags.",
                   .optional = true}},
    .options = {history_options, script_swap_options, simulation_options, simulation_script_options},
    .run = history,
};
