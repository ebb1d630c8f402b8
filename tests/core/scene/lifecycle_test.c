// Entities and components coming and going, also in the middle of a loop.

#include "tests/support.h"

enum { CROWD = 150 }; // more than two pages

static world *stage;
static world_schema *counter;
static world_entity crowd[CROWD];
static int visits[CROWD];

static void set_up(void)
{
    static const world_field fields[] = {{.name = "number", .type = WORLD_I32}};
    stage = test_world(NULL);
    counter = world_register_component(stage, &(world_schema_def){.name = "counter", .fields = WORLD_FIELDS(fields)});
}

static void tear_down(void)
{
    test_finish(stage);
}

TestSuite(lifecycle, .init = set_up, .fini = tear_down);

static int number_of(world_entity entity)
{
    return (int)world_get_number(stage, entity, world_field_of(counter, 0));
}

typedef struct visitor {
    void (*visit)(world_batch *batch, size_t slot, int number);
} visitor;

static void visit_batch(world *w, world_batch *batch)
{
    WORLD_EACH(batch, slot) {
        world_entity entity = world_batch_entity(batch, slot);
        cr_assert(world_exists(w, entity));
        visits[number_of(entity)]++;
        ((const visitor *)batch->context)->visit(batch, slot, number_of(entity));
    }
}

// Makes one tick, in which a system visits a crowd numbered from 0.
static void visit_crowd(visitor each)
{
    world_system_def system = {
        .name = "visit", .query.properties = {"counter.number"}, .each = visit_batch, .context = &each};
    assert_ok(stage, world_register_system(stage, &system));
    for (int i = 0; i < CROWD; i++) {
        crowd[i] = test_create(stage, "{'tags':['new'],'components':{'counter':{'number':%d}}}", i);
    }
    test_step(stage, 1);
}

static void delete_self(world_batch *batch, size_t slot, int number)
{
    (void)number;
    world_delete_entity(stage, world_batch_entity(batch, slot), false);
}

Test(lifecycle, a_system_may_delete_the_entity_that_it_is_visiting)
{
    visit_crowd((visitor){delete_self});
    for (int i = 0; i < CROWD; i++) {
        cr_assert_eq(visits[i], 1);
    }
    cr_assert_eq(world_entity_count(stage), 0);
}

// Every third one, so that a deletion also reaches across the edge of a page.
static void delete_next(world_batch *batch, size_t slot, int number)
{
    (void)batch, (void)slot;
    if (number % 3 == 0) {
        world_delete_entity(stage, crowd[number + 1], false);
    }
}

Test(lifecycle, an_entity_deleted_before_its_turn_is_not_visited)
{
    visit_crowd((visitor){delete_next});
    for (int i = 0; i < CROWD; i++) {
        cr_assert_eq(visits[i], i % 3 != 1, "entity %d", i);
    }
}

static void create_another(world_batch *batch, size_t slot, int number)
{
    (void)batch, (void)slot;
    test_create(stage, "{'components':{'counter':{'number':%d}}}", number);
}

Test(lifecycle, an_entity_created_in_a_loop_waits_for_the_next_loop)
{
    visit_crowd((visitor){create_another});
    for (int i = 0; i < CROWD; i++) {
        cr_assert_eq(visits[i], 1);
    }
    cr_assert_eq(world_count(stage, counter), 2 * CROWD);
}

static void write_and_untag(world_batch *batch, size_t slot, int number)
{
    int32_t *numbers = world_batch_write(batch, 0);
    assert_ok(stage, world_remove_tag(stage, crowd[number], "new"));
    numbers[slot] += 1000;
}

Test(lifecycle, writes_are_kept_when_the_same_loop_removes_a_tag)
{
    visit_crowd((visitor){write_and_untag});
    for (int i = 0; i < CROWD; i++) {
        cr_assert_eq(number_of(crowd[i]), 1000 + i);
        cr_assert_not(world_has_tag(stage, crowd[i], "new"));
    }
}

Test(lifecycle, a_component_removed_and_added_again_is_listed_once_with_its_new_value)
{
    world_query *query = world_register_query(stage, &(world_query_def){.required = {"counter"}});
    world_entity entity = test_create(stage, "{'key':'a','components':{'counter':{'number':1}}}");
    test_call(stage, "remove", "{'entity':'a','component':'counter'}");
    cr_assert_eq(world_query_count(stage, query), 0);

    test_call(stage, "set", "{'entity':'a','component':'counter','value':{'number':2}}");
    cr_assert_eq(world_query_count(stage, query), 1);
    cr_assert_eq(number_of(entity), 2);
}

// A freed slot waits for the next tick, so each of these takes the first one's slot again.
Test(lifecycle, an_id_stays_dead_while_its_slot_is_used_70000_times)
{
    world_entity first = world_spawn(stage, NULL);
    world_delete_entity(stage, first, false);
    for (int i = 0; i < 70000; i++) {
        world_step(stage);
        world_entity next = world_spawn(stage, NULL);
        cr_assert(next != first && !world_exists(stage, first));
        cr_assert_eq(world_delete_entity(stage, next, false), 1);
    }
    cr_assert_eq(test_refusal(stage, "delete", "{'entity':%.0f}", (double)first)->reason, WORLD_NOT_FOUND);
}

static void log_event(world *w, const world_event *event, void *log)
{
    world_buffer_print(log, "%s(%s) ", event->name, world_get_key(w, event->entity));
}

static void log_answer(world *w, const world_event *event, void *log)
{
    (void)w;
    world_buffer_print(log, "%s:%s ", test_print(event->argument), event->name);
}

Test(lifecycle, queued_creations_run_in_order_in_the_next_tick_and_tell_their_handler)
{
    world_buffer log = {0};
    assert_ok(stage, world_register_handler(stage, "answer", log_answer, &log));
    assert_ok(stage, world_request_create(stage, &(world_entity_def){.key = "a"}, "answer", test_json("1")));
    assert_ok(stage, world_request_create(stage, &(world_entity_def){.key = "a"}, "answer", test_json("2")));
    cr_assert_eq(world_entity_count(stage), 0);

    test_step(stage, 2);
    cr_assert_str_eq(world_buffer_text(&log), "1:entity:created 2:entity:failed ");
    cr_assert_eq(world_entity_count(stage), 1);
    world_buffer_free(&log);
}

Test(lifecycle, listeners_hear_of_each_change_while_the_entity_can_be_read)
{
    world_buffer log = {0};
    world_listener_id listener = world_observe(stage, "entity:*", log_event, &log);
    test_create(stage, "{'key':'a'}");
    test_create(stage, "{'key':'b'}");
    test_call(stage, "setParent", "{'entity':'b','parent':'a'}");
    test_call(stage, "delete", "{'entity':'b'}");

    cr_assert_str_eq(world_buffer_text(&log),
                     "entity:created(a) entity:created(b) entity:reparented(b) entity:deleted(b) ");
    world_off(stage, listener);
    world_buffer_free(&log);
}

static void delete_everything(world *w, const world_event *event, void *heard)
{
    (void)event;
    ++*(int *)heard;
    for (world_entity entity = world_next_entity(w, 0); entity != 0; entity = world_next_entity(w, entity)) {
        world_delete_entity(w, entity, false);
    }
}

Test(lifecycle, each_deletion_is_told_once_even_if_a_listener_deletes_too)
{
    int heard = 0;
    world_on(stage, "entity:deleted", delete_everything, &heard);
    test_create(stage, "{'key':'top'}");
    test_create(stage, "{'key':'middle','parent':'top'}");
    test_create(stage, "{'parent':'middle'}");
    test_create(stage, "{'parent':'top'}");

    test_call(stage, "delete", "{'entity':'middle'}");
    cr_assert_eq(heard, 4);
    cr_assert_eq(world_entity_count(stage), 0);
}

static bool create_and_fail(world *w, world_entity entity, const world_datum *params, void *context)
{
    (void)params, (void)context;
    world_spawn(w, &(world_entity_def){.parent = entity});
    return world_fail(w, WORLD_UNAVAILABLE, "out of parts");
}

Test(lifecycle, a_factory_that_fails_leaves_no_entity_behind)
{
    assert_ok(stage, world_register_factory(stage, &(world_factory_def){.name = "robot", .create = create_and_fail}));
    assert_fails(stage, world_spawn(stage, &(world_entity_def){.kind = "robot", .key = "r"}), WORLD_UNAVAILABLE);
    cr_assert_eq(world_entity_count(stage), 0);
    test_create(stage, "{'key':'r'}");
}
