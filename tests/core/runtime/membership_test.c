// Qualify and disqualify subscriptions.

#include "tests/trail.h"

static world_query *moving;

static void note(world *w, const world_event *event, void *context)
{
    double speed = world_get_number(w, event->entity, world_find_property(w, "velocity.linear.x"));
    trail_add("%s:%s:%g", event->name, world_get_key(w, event->entity), speed);
}

static world *watching(world_listener *listener)
{
    world *w = test_world(NULL);
    world_register_component(w, &(world_schema_def){.name = "frozen"});
    moving = world_register_query(w, &(world_query_def){.required = {"velocity"}, .excluded = {"frozen"}});
    world_on_qualify(w, moving, listener, NULL);
    world_on_disqualify(w, moving, listener, NULL);
    return w;
}

Test(membership, is_reported_once_an_entity_is_whole_and_while_it_can_be_read)
{
    world *w = watching(note);
    test_create(w, "{'key':'still'}");
    test_create(w, "{'key':'ice','components':{'velocity':{},'frozen':{}}}");
    assert_trail("");
    test_create(w, "{'key':'a','parent':'still','components':{'velocity':{'linear':[2,0,0]}}}");
    assert_trail("qualify:a:2");
    test_call(w, "set", "{'entity':'a','component':'frozen'}");
    test_call(w, "remove", "{'entity':'a','component':'frozen'}");
    assert_trail("disqualify:a:2 qualify:a:2");
    test_call(w, "set", "{'entity':'still','component':'velocity','value':{'linear':[7,0,0]}}");
    test_call(w, "set", "{'entity':'still','component':'velocity','value':{'linear':[8,0,0]}}");
    assert_trail("qualify:still:7");
    test_call(w, "delete", "{'entity':'still'}");
    assert_trail("disqualify:still:8 disqualify:a:2");
    test_finish(w);
}

Test(membership, is_not_on_the_bus_and_ends_with_world_off)
{
    world *w = test_world(NULL);
    moving = world_register_query(w, &(world_query_def){.required = {"velocity"}});
    world_listener_id id = world_on_qualify(w, moving, note, NULL);
    world_on(w, "*qualify", note, NULL);
    test_call(w, "emit", "{'name':'other'}");
    test_create(w, "{'key':'a','components':{'velocity':{}}}");
    assert_trail("qualify:a:0");
    assert_ok(w, world_off(w, id));
    test_create(w, "{'key':'b','components':{'velocity':{}}}");
    assert_trail("");
    test_finish(w);
}

Test(membership, a_restore_reports_nothing_and_later_changes_are_relative_to_it)
{
    world *from = watching(note);
    world *to = watching(note);
    test_create(from, "{'key':'a','components':{'velocity':{}}}");
    test_create(to, "{'key':'x'}");
    test_create(to, "{'key':'y','components':{'velocity':{}}}");
    assert_trail("qualify:a:0 qualify:y:0");
    test_copy_state(from, to);
    test_step(to, 1);
    assert_trail("");
    test_call(to, "remove", "{'entity':'a','component':'velocity'}");
    assert_trail("disqualify:a:0");
    test_finish(from);
    test_finish(to);
}

static long balance;

// Listeners meddle too: some freeze the entity that has just qualified, and some delete it.
static void count(world *w, const world_event *event, void *context)
{
    balance += event->name[0] == 'q' ? 1 : -1;
    if (event->name[0] == 'q' && event->entity % 5 == 0) {
        world_add(w, event->entity, world_find_component(w, "frozen"));
    } else if (event->entity % 7 == 0) {
        world_delete_entity(w, event->entity, false);
    }
}

Test(membership, qualifications_less_disqualifications_is_always_the_number_that_match)
{
    world *w = watching(count);
    world_schema *components[] = {world_find_component(w, "velocity"), world_find_component(w, "frozen")};
    world_entity entities[150] = {0};
    for (int turn = 0; turn < 5000; turn++) {
        world_entity *entity = &entities[world_random_below(w, WORLD_COUNT(entities))];
        uint64_t choice = world_random_below(w, 10);
        if (!world_exists(w, *entity)) {
            world_entity parent = entities[world_random_below(w, WORLD_COUNT(entities))];
            *entity = world_spawn(w, &(world_entity_def){.parent = world_exists(w, parent) ? parent : 0});
        } else if (choice < 8) {
            (choice < 4 ? world_add : world_remove)(w, *entity, components[choice % 2]);
        } else if (choice == 8) {
            world_delete_entity(w, *entity, false);
        } else {
            world_step(w);
        }
        cr_assert_eq(balance, (long)world_query_count(w, moving), "turn %d", turn);
    }
    cr_assert_gt(balance, 0);
    test_finish(w);
}
