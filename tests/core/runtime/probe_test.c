// What a probe is told, and what it may do.

#include "tests/support.h"

static void note_enter(world *w, const world_cause *cause, void *context)
{
    bool is_noted = cause->kind != WORLD_CAUSE_SERVICE && cause->kind != WORLD_CAUSE_SYSTEM;
    world_buffer_print(context, "%s(", is_noted ? world_cause_kind_name(cause->kind) : "");
    cr_assert_eq(world_spawn(w, NULL), 0);
    cr_assert_not(world_set_probe(w, NULL));
    cr_assert(world_call(w, &(world_request){.method = "schemas"}, NULL));
}

static void note_leave(world *w, const world_cause *cause, void *context)
{
    world_buffer *trail = context;
    if (cause->kind == WORLD_CAUSE_SERVICE || cause->kind == WORLD_CAUSE_SYSTEM) {
        cr_assert_eq(trail->bytes[--trail->size], '(');
    } else {
        world_buffer_print(trail, ")");
    }
}

static void draw(world *w, const world_self *self)
{
    world_random(w);
}

// Returns the hash after a command and a tick.
static uint64_t run_with(const world_probe_def *probe)
{
    world *w = test_world(NULL);
    assert_ok(w, world_register_behaviour(w, &(world_behaviour_def){.name = "gambler", .update = draw}));
    for (int i = 0; i < 2; i++) {
        assert_ok(w, world_attach(w, world_spawn(w, NULL), "gambler", (world_value){0}).id);
    }
    world_entity spare = world_spawn(w, NULL);
    assert_ok(w, world_set_probe(w, probe));
    test_call(w, "delete", "{'entity':%d}", (int)spare);
    test_step(w, 1);
    cr_assert_eq(world_last_error(w)->reason, WORLD_OK);
    uint64_t hash = world_hash(w);
    test_finish(w);
    return hash;
}

Test(probe, hears_of_kinds_or_of_instances_and_changes_nothing)
{
    world_buffer trail = {0};
    world_probe_def probe = {.enter = note_enter, .leave = note_leave, .context = &trail};
    uint64_t unprobed = run_with(NULL);
    cr_assert_eq(run_with(&probe), unprobed);
    cr_assert_str_eq(world_buffer_text(&trail), "command()tick(management()behaviours()repair())");
    trail.size = 0;
    probe.detailed = true;
    cr_assert_eq(run_with(&probe), unprobed);
    cr_assert_str_eq(world_buffer_text(&trail),
                     "command(deletion())tick(management()behaviours(behaviour()behaviour())repair())");
    world_buffer_free(&trail);
}
