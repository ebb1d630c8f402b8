#include "server/offline/differences.h"

#include <inttypes.h>
#include <string.h>
#include <world/difference_text.h>

#include "base/text.h"
#include "server/simulation/simulation.h"

enum { EXPLAINED_FIELDS = 20 };

static void write_if_given(world_writer *writer, const char *key, const char *text)
{
    if (text_or_empty(text)[0] != 0) {
        world_write_text(writer, key, text);
    }
}

static void write_difference(const world_difference *difference, world_writer *writer)
{
    if (difference->entity != 0) {
        world_write_id(writer, "entity", difference->entity);
    }
    write_if_given(writer, "key", difference->key);
    write_if_given(writer, "name", difference->name);
    write_if_given(writer, "behaviour", difference->behaviour);
    write_if_given(writer, "table", difference->table);
    if (difference->row != 0) {
        world_write_id(writer, "row", difference->row);
    }
    write_if_given(writer, "property", difference->property);
    world_write_value(writer, "a", difference->a);
    world_write_value(writer, "b", difference->b);
}

bool differences_add(const world_difference *difference, void *context)
{
    differences *found = context;
    if (found->count++ >= found->limit) {
        return true;
    }
    if (found->values != NULL) {
        world_write_object(found->values, NULL);
        write_difference(difference, found->values);
        world_write_end(found->values);
    } else {
        world_buffer_print(&found->lines, "  ");
        world_difference_print(difference, found->a_name, found->b_name, &found->lines);
        world_buffer_print(&found->lines, "\n");
    }
    return true;
}

static void report(differences *found, uint64_t diverged, uint64_t compared)
{
    if (compared == diverged) {
        cli_fail("fields that differ at tick %" PRIu64 ": %" PRIu64, compared, found->count);
    } else {
        cli_fail("fields that differ at tick %" PRIu64 ", the next whose state was recorded: %" PRIu64
                 " (record with --trace to see the first)",
                 compared, found->count);
    }
    for (const char *line = world_buffer_text(&found->lines); *line != 0; line = strchr(line, '\n') + 1) {
        cli_fail("%.*s", (int)strcspn(line, "\n"), line);
    }
    if (found->count > found->limit) {
        cli_fail("  and %" PRIu64 " more", found->count - found->limit);
    }
}

// Explaining may step on, which the world that writes --events and --state must not.
static world *copy_world(const cli_call *call, world_replay *replay, world *w, world_error *error)
{
    world *copy = simulation_create(call, &world_replay_describe(replay)->settings, error);
    world_snapshot *state = world_snapshot_take(w);
    if (copy != NULL && !world_restore(copy, state)) {
        *error = *world_last_error(copy);
        world_destroy(copy);
        copy = NULL;
    }
    world_snapshot_release(state);
    return copy;
}

void differences_explain(const cli_call *call, world_replay *replay, world *w)
{
    differences found = {.a_name = "recorded", .b_name = "replayed", .limit = EXPLAINED_FIELDS};
    world_error error;
    uint64_t tick = 0;
    world *copy = copy_world(call, replay, w, &error);
    if (copy != NULL && world_replay_explain(replay, copy, &(world_diff_def){differences_add, &found}, &tick, &error)) {
        report(&found, world_tick(w), tick);
    } else {
        cli_note("cannot name the fields: %s", error.message);
    }
    world_destroy(copy);
    world_buffer_free(&found.lines);
}
