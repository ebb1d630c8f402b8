// Subscriptions: listeners that are state.

#include "tests/support.h"

// The arguments of the handlers that have run.
static char heard[64];
static world_subscription doomed;

static void hear(world *w, const world_event *event, void *letter)
{
    (void)w;
    heard[strlen(heard)] = *(letter != NULL ? (const char *)letter : world_value_text(event->argument));
}

static world_subscription subscribe(world *w, char letter, world_subscription_def def)
{
    def.handler = def.handler != NULL ? def.handler : "hear";
    def.argument = test_json("'%c'", letter);
    world_subscription made = world_subscribe(w, &def);
    assert_ok(w, made != 0);
    return made;
}

static void emit(world *w, const char *name)
{
    assert_ok(w, world_emit(w, name, (world_value){0}));
}

static void swap_for_d(world *w, const world_event *event, void *context)
{
    hear(w, event, context);
    assert_ok(w, world_unsubscribe(w, doomed));
    subscribe(w, 'D', (world_subscription_def){"ping"});
}

static void echo(world *w, const world_event *event, void *context)
{
    hear(w, event, context);
    world_emit(w, event->name, event->data);
    world_emit(w, event->name, event->data);
}

static void spawn_and_leave(world *w, const world_event *event, void *context)
{
    hear(w, event, context);
    assert_ok(w, world_spawn(w, NULL) != 0);
    assert_ok(w, world_unsubscribe(w, event->source));
    cr_assert_eq(event->owner.id, event->entity);
}

static world *make_world(void)
{
    world *w = test_world(NULL);
    world_register_handler(w, "hear", hear, NULL);
    world_register_handler(w, "swap", swap_for_d, NULL);
    world_register_handler(w, "echo", echo, NULL);
    world_register_handler(w, "spawn", spawn_and_leave, NULL);
    return w;
}

Test(subscriptions, run_after_listeners_in_order_of_creation_even_in_reused_slots)
{
    world *w = make_world();
    world_subscription first = subscribe(w, 'X', (world_subscription_def){"ping"});
    subscribe(w, 'A', (world_subscription_def){"p*", .once = true});
    subscribe(w, 'B', (world_subscription_def){"ping"});
    subscribe(w, 'Y', (world_subscription_def){"pong"});
    world_on(w, "ping", hear, "L");
    assert_ok(w, world_unsubscribe(w, first));
    test_step(w, 1);
    subscribe(w, 'C', (world_subscription_def){"*ing"});
    emit(w, "ping");
    emit(w, "ping");
    cr_assert_str_eq(heard, "LABCLBC");
    assert_fails(w, world_unsubscribe(w, first), WORLD_NOT_FOUND);
    test_finish(w);
}

Test(subscriptions, one_ended_during_an_emit_does_not_run_and_one_made_waits)
{
    world *w = make_world();
    subscribe(w, 'A', (world_subscription_def){"ping", "swap", .once = true});
    doomed = subscribe(w, 'B', (world_subscription_def){"ping"});
    subscribe(w, 'C', (world_subscription_def){"ping"});
    emit(w, "ping");
    cr_assert_str_eq(heard, "AC");
    emit(w, "ping");
    cr_assert_str_eq(heard, "ACCD");
    test_finish(w);
}

Test(subscriptions, a_name_with_a_star_is_heard_once)
{
    world *w = make_world();
    subscribe(w, 'A', (world_subscription_def){"a*"});
    emit(w, "a*");
    cr_assert_str_eq(heard, "A");
    cr_assert(world_is_heard(w, "ab"));
    cr_assert_not(world_is_heard(w, "b"));
    test_finish(w);
}

Test(subscriptions, one_made_during_a_run_may_write_and_knows_itself_and_its_owner)
{
    world *w = make_world();
    test_step(w, 1);
    world_entity door = test_create(w, "{}");
    subscribe(w, 'A', (world_subscription_def){"open", "spawn", .owner = {.id = door}});
    test_call(w, "emit", "{'name':'open','data':{'entity':%d}}", (int)door);
    emit(w, "open");
    cr_assert_str_eq(heard, "A");
    cr_assert_str_eq(test_print(world_value_get(test_call(w, "find", "{}"), "entities")), "[1,2]");
    test_finish(w);
}

Test(subscriptions, hear_the_engine_and_end_with_their_owner)
{
    world *w = make_world();
    world_entity parent = test_create(w, "{'key':'p'}");
    world_entity child = test_create(w, "{'parent':'p'}");
    subscribe(w, 'D', (world_subscription_def){"entity:deleted"});
    world_subscription owned = subscribe(w, 'S', (world_subscription_def){"world:step", .owner = {.id = child}});
    test_step(w, 1);
    world_delete_entity(w, parent, false);
    assert_fails(w, world_unsubscribe(w, owned), WORLD_NOT_FOUND);
    test_step(w, 1);
    cr_assert_str_eq(heard, "SDD");
    test_finish(w);
}

Test(subscriptions, a_cascade_is_stopped_at_the_limit)
{
    world *w = make_world();
    subscribe(w, 'A', (world_subscription_def){"ping", "echo"});
    emit(w, "ping");
    cr_assert_eq(strlen(heard), WORLD_MAX_EMIT_DEPTH);
    test_finish(w);
}

Test(subscriptions, survive_a_snapshot)
{
    world *w = make_world();
    world *fresh = make_world();
    test_step(w, 1);
    subscribe(w, 'A', (world_subscription_def){"p*", .once = true});
    subscribe(w, 'B', (world_subscription_def){"ping"});
    subscribe(fresh, 'X', (world_subscription_def){"ping"});
    emit(fresh, "nothing");
    test_copy_state(w, fresh);
    emit(fresh, "ping");
    emit(fresh, "ping");
    cr_assert_str_eq(heard, "ABB");
    emit(w, "ping");
    cr_assert_eq(world_hash(w), world_hash(fresh));
    test_finish(w);
    test_finish(fresh);
}

Test(subscriptions, a_bad_one_is_refused_and_changes_nothing)
{
    world *w = make_world();
    uint64_t hash = world_hash(w);
    assert_fails(w, world_subscribe(w, &(world_subscription_def){NULL, "hear"}), WORLD_INVALID);
    assert_fails(w, world_subscribe(w, &(world_subscription_def){"ping"}), WORLD_INVALID);
    assert_fails(w, world_subscribe(w, &(world_subscription_def){"ping", "hear", .owner = {.id = 9}}), WORLD_NOT_FOUND);
    assert_fails(w, world_subscribe(w, &(world_subscription_def){"ping", "haer"}), WORLD_INVALID);
    cr_assert_not_null(strstr(world_last_error(w)->message, "handler: "));
    cr_assert_eq(world_hash(w), hash);
    test_finish(w);
}
