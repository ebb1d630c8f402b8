// world_diff, and the deltas that a trace is made of.

#include <world/difference_text.h>

#include "store/snapshot_delta.h"
#include "tests/dice.h"
#include "tests/support.h"

static bool add_line(const world_difference *difference, void *context)
{
    world_difference_print(difference, NULL, NULL, context);
    world_buffer_print(context, "\n");
    return true;
}

static void assert_changes(world *w, world_snapshot *before, world_entity only, const char *expected)
{
    world_snapshot *after = world_snapshot_take(w);
    world_buffer lines = {0};
    cr_assert(world_diff(w, before, after, &(world_diff_def){add_line, &lines, only}));
    cr_assert_str_eq(world_buffer_text(&lines), expected);
    world_buffer_free(&lines);
    world_snapshot_release(after);
}

static const char *const moods[] = {"calm", "angry", NULL};

static const world_field pet_fields[] = {
    {.name = "mood", .type = WORLD_ENUM, .choices = moods},
    {.name = "bag", .type = WORLD_VALUE},
};

static world *make_world(void)
{
    static const world_field state[] = {{.name = "phase", .type = WORLD_F32}};
    world *w = test_world(NULL);
    world_register_component(w, &(world_schema_def){.name = "pet", .fields = WORLD_FIELDS(pet_fields)});
    world_register_behaviour(w, &(world_behaviour_def){.name = "bob", .state = WORLD_FIELDS(state)});
    return w;
}

Test(diff, names_entities_first_and_then_each_property_as_users_write_it)
{
    world *w = make_world();
    world_entity cat = test_create(w, "{'key':'cat','components':{'pet':{'bag':{'items':[1,2],'old':true}}}}");
    world_entity dog = test_create(w, "{'name':'Dog\\n'}");
    world_instance bob = world_attach(w, cat, "bob", (world_value){0});
    world_snapshot *before = world_snapshot_take(w);
    assert_changes(w, before, 0, "");

    world_set_number(w, bob.id, world_instance_property(w, bob, "state.phase"), 0.5);
    world_set_number(w, dog, world_find_property(w, "transform.position.y"), 0.1);
    world_set_number(w, cat, world_find_property(w, "pet.mood"), 1);
    world_set_value(w, cat, world_find_property(w, "pet.bag"), test_json("{'items':[1,3,4]}"));
    test_create(w, "{'key':'new'}");
    assert_changes(w, before, 0,
                   "entity 3 (\"new\"): absent -> {\"key\":\"new\"}\n"
                   "entity 1 (\"cat\") pet.bag.items[1]: 2 -> 3\n"
                   "entity 1 (\"cat\") pet.bag.items[2]: absent -> 4\n"
                   "entity 1 (\"cat\") pet.bag.old: true -> absent\n"
                   "entity 1 (\"cat\") pet.mood: \"calm\" -> \"angry\"\n"
                   "entity 2 (\"Dog\\x0a\") transform.position.y: 0 -> 0.1\n"
                   "entity 1 (\"cat\") behaviour \"bob\" state.phase: 0 -> 0.5\n");
    assert_changes(w, before, dog, "entity 2 (\"Dog\\x0a\") transform.position.y: 0 -> 0.1\n");
    world_snapshot_release(before);
    test_finish(w);
}

Test(diff, tells_a_reused_slot_from_the_same_entity_and_sees_spent_ids)
{
    world *w = make_world();
    world_snapshot *empty = world_snapshot_take(w);
    test_create(w, "{}");
    world_snapshot *first = world_snapshot_take(w);
    test_call(w, "delete", "{'entity':1}");
    test_step(w, 1);
    assert_changes(w, empty, 0,
                   "table world:globals row 1 tick: 0 -> 1\ntable world:entities #generation[0]: 0 -> 1\n");
    test_create(w, "{}");
    assert_changes(w, first, 0,
                   "entity 1: {} -> absent\nentity 16777217: absent -> {}\n"
                   "table world:globals row 1 tick: 0 -> 1\n");
    world_snapshot_release(empty);
    world_snapshot_release(first);
    test_finish(w);
}

static void churn(world *w, dice *rolls)
{
    for (int i = 0; i < 40; i++) {
        world_entity entity = world_next_entity(w, dice_below(rolls, 200));
        uint64_t choice = dice_below(rolls, 4);
        if (entity == 0 || choice == 0) {
            test_create(w, "{'components':{'pet':{'bag':[%d]},'velocity':{'linear':[1,0,%d]}}}", i, i);
        } else if (choice == 1) {
            test_call(w, "delete", "{'entity':%llu}", (unsigned long long)entity);
        } else {
            world_set_value(w, entity, world_find_property(w, "pet.bag"), test_json(choice == 2 ? "null" : "'x'"));
        }
    }
    test_step(w, 1);
}

Test(diff, a_chain_of_deltas_gives_each_state_byte_for_byte)
{
    world *w = make_world();
    dice rolls = {7};
    world_snapshot *last = world_snapshot_take(w);
    world_snapshot *rebuilt = world_snapshot_take(w);
    for (int tick = 0; tick < 50; tick++) {
        churn(w, &rolls);
        world_snapshot *now = world_snapshot_take(w);
        world_buffer delta = {0};
        world_buffer expected = {0};
        world_buffer actual = {0};
        snapshot_delta_encode(last, now, &delta);
        cr_assert_null(snapshot_delta_apply(rebuilt, delta.bytes, delta.size - 1));
        world_snapshot *next = snapshot_delta_apply(rebuilt, delta.bytes, delta.size);
        world_snapshot_encode(now, &expected);
        world_snapshot_encode(next, &actual);
        cr_assert(actual.size == expected.size && memcmp(actual.bytes, expected.bytes, actual.size) == 0);
        assert_changes(w, next, 0, "");
        world_buffer_free(&delta);
        world_buffer_free(&expected);
        world_buffer_free(&actual);
        world_snapshot_release(last);
        world_snapshot_release(rebuilt);
        last = now;
        rebuilt = next;
    }
    world_snapshot_release(last);
    world_snapshot_release(rebuilt);
    test_finish(w);
}
