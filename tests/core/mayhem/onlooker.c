// Every way of watching a world without sending it an input.

#include "tests/core/mayhem/mayhem.h"

#include "base/map.h"
#include "scene/describe.h"

static void read_something(world *w, dice *d)
{
    deed read = deed_draw_read(d);
    game_do(w, &read, &(uint64_t){0});
    if (dice_below(d, 8) == 0) {
        world_update_matrices(w);
        world_hash(w);
    }
}

void onlooker_look(world *w, dice *d)
{
    read_something(w, d);
    if (dice_below(d, 3) == 0) {
        world_present(w, 0.01);
    }
    if (dice_below(d, 8) == 0) {
        world_snapshot_release(world_snapshot_take(w));
        world_find_component(w, "hat"); // which keeps its address good
    }
}

static void overhear(world *w, const world_event *event, void *context)
{
    world_may_hear(w, (world_viewer){WORLD_PLAYER, "ann"}, event);
    read_something(w, context);
}

static void peer(world *w, const world_cause *cause, void *context)
{
    if (dice_below(context, 8) == 0) {
        read_something(w, context);
    }
}

void onlooker_move_in(world *w, dice *d)
{
    world_observe(w, "*", overhear, d);
    world_on(w, "entity:*", overhear, d);
    world_on_disqualify(w, world_register_query(w, &(world_query_def){.required = {"bag"}}), overhear, d);
    assert_ok(w, world_set_probe(w, &(world_probe_def){peer, peer, .context = d, .detailed = true}));
}

uint64_t onlooker_digest(world *w)
{
    static const char *const methods[] = {"behaviours", "resources", "assets", "players", "schemas"};
    uint64_t digest = 0;
    for (size_t i = 0; i < WORLD_COUNT(methods); i++) {
        game_do(w, &(deed){{methods[i]}}, &digest);
    }
    world_writer all = {0};
    world_describe_level(w, &all);
    digest += map_digest(all.buffer.bytes, all.buffer.size);

    world_writer_clear(&all);
    world_write_array(&all, NULL);
    describe_tables(w, &all, NULL);
    for (world_entity entity = world_next_entity(w, 0); entity != 0; entity = world_next_entity(w, entity)) {
        world_describe_entity(w, entity, &all, NULL);
        world_describe_entity_for(w, (world_viewer){WORLD_PLAYER, "ann"}, entity, &all, NULL);
    }
    for (size_t i = 0; world_command_at(w, i) != NULL; i++) {
        world_write_text(&all, NULL, world_command_at(w, i)->name);
    }
    world_write_end(&all);
    world_snapshot *state = world_snapshot_take(w);
    world_snapshot_encode(state, &all.buffer);
    world_snapshot_release(state);
    digest += map_digest(all.buffer.bytes, all.buffer.size);
    world_writer_free(&all);
    return digest;
}
