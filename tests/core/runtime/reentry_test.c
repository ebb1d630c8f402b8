// Hooks, factories and observers that call back into the world.

#include "tests/support.h"

static int calls;

static bool nest(world *w, world_entity entity, const world_datum *params, void *context)
{
    calls++;
    world_spawn(w, &(world_entity_def){.kind = "nest"});
    return true;
}

Test(reentry, factories_nest_as_deep_from_c_as_from_a_command)
{
    world *w = test_world(NULL);
    world_register_factory(w, &(world_factory_def){.name = "nest", .create = nest});
    assert_ok(w, world_spawn(w, &(world_entity_def){.kind = "nest"}));
    cr_assert_eq(calls, WORLD_MAX_EMIT_DEPTH);
    calls = 0;
    test_create(w, "{'kind':'nest'}");
    cr_assert_eq(calls, WORLD_MAX_EMIT_DEPTH);
    test_finish(w);
}

static void breed(world *w, const world_self *self)
{
    calls++;
    world_call(w, &(world_request){"attach", test_json("{'entity':1,'name':'breeder'}")}, NULL);
}

Test(reentry, a_behaviour_is_refused_where_its_attach_hook_could_not_run)
{
    world *w = test_world(NULL);
    world_register_behaviour(w, &(world_behaviour_def){"breeder", .attach = breed});
    world_entity host = test_create(w, "{'components':{'behaviours':[{'name':'breeder'}]}}");
    world_value components = world_value_get(test_call(w, "get", "{'entity':%d}", (int)host), "components");
    cr_assert_eq(world_value_count(world_value_get(components, "behaviours")), (size_t)calls);
    test_finish(w);
}

static void come_back(world *w, const world_self *self)
{
    cr_assert_eq(++calls, 1);
    assert_ok(w, world_attach(w, self->entity, "phoenix", (world_value){0}).id);
}

Test(reentry, removing_behaviours_spares_those_that_their_hooks_attach)
{
    world *w = test_world(NULL);
    world_register_behaviour(w, &(world_behaviour_def){"phoenix", .detach = come_back});
    world_entity bird = test_create(w, "{'key':'bird','components':{'behaviours':[{'name':'phoenix'}]}}");
    test_call(w, "remove", "{'entity':'bird','component':'behaviours'}");
    cr_assert_eq(calls, 1);
    assert_ok(w, world_require_behaviour(w, bird, "phoenix").id);
    test_finish(w);
}

static void leave_debris(world *w, const world_self *self)
{
    assert_fails(w, world_spawn(w, NULL), WORLD_UNAVAILABLE);
    assert_fails(w, world_spawn(w, &(world_entity_def){.kind = "cube"}), WORLD_UNAVAILABLE);
    assert_ok(w, world_spawn(w, &(world_entity_def){.key = "trophy", .persistent = true}));
}

Test(reentry, what_a_level_spawns_as_it_goes_stays_out_of_the_next_unless_persistent)
{
    world *w = test_world(NULL);
    world_register_behaviour(w, &(world_behaviour_def){"brittle", .detach = leave_debris});
    test_create(w, "{'components':{'behaviours':[{'name':'brittle'}]}}");
    test_call(w, "loadLevel", "{'document':{'entities':[{}]}}");
    cr_assert_eq(world_entity_count(w), 2);
    assert_ok(w, world_lookup(w, "trophy"));
    test_finish(w);
}

static bool complain(world *w, const world_invocation *call)
{
    world_fail(w, WORLD_INVALID, "out of fuel");
    world_emit(w, "stalled", (world_value){0});
    return false;
}

static void pry(world *w, const world_event *event, void *context)
{
    calls += world_find_service(w, "nothing").id == 0;
}

Test(reentry, an_observer_cannot_change_an_error)
{
    world *w = test_world(NULL);
    world_register_command(w, &(world_command_def){"fly", "", .writes = true, .run = complain});
    world_observe(w, "stalled", pry, NULL);
    cr_assert_str_eq(test_refusal(w, "fly", "{}")->message, "out of fuel");
    cr_assert_eq(calls, 1);
    test_finish(w);
}

static void count(world *w, const world_self *self)
{
    calls++;
}

static void count_error(world *w, const world_event *event, void *errors)
{
    ++*(int *)errors;
}

Test(reentry, a_behaviour_that_loses_a_need_before_it_starts_starts_once_it_is_enabled_again)
{
    int errors = 0;
    world *w = test_world(NULL);
    world_register_behaviour(w, &(world_behaviour_def){"seeker", .needs = {{.entity = "goal"}}, .start = count});
    world_on(w, "behaviour:error", count_error, &errors);
    world_entity goal = test_create(w, "{'key':'goal'}");
    world_instance seeker = world_attach(w, 0, "seeker", (world_value){0});
    world_delete_entity(w, goal, false);
    test_step(w, 2);
    cr_assert(errors == 1 && calls == 0 && !world_is_enabled(w, seeker));
    test_create(w, "{'key':'goal'}");
    assert_ok(w, world_set_enabled(w, seeker, true));
    test_step(w, 2);
    cr_assert(errors == 1 && calls == 1);
    test_finish(w);
}

static void wind_up(world *w, const world_self *self)
{
    world_timer_def def = {.ticks = 2, .repeat = true, .handler = "ring", .owner = self->instance};
    assert_ok(w, world_start_timer(w, &def));
    assert_ok(w, world_subscribe(w, &(world_subscription_def){"level:loaded", "ring", .owner = self->instance}));
}

static void ring(world *w, const world_event *event, void *context)
{
    ++*(int *)world_service_context(w, event->owner);
}

Test(reentry, a_service_with_or_without_state_owns_timers_and_subscriptions)
{
    static const world_field state[] = {{.name = "unused", .type = WORLD_U32}};
    int rings[2] = {0};
    world *w = test_world(NULL);
    world_register_handler(w, "ring", ring, NULL);
    world_register_service(w, &(world_service_def){"bare", .init = wind_up, .context = &rings[0]});
    world_register_service(w, &(world_service_def){"full", WORLD_FIELDS(state), .init = wind_up, .context = &rings[1]});
    test_create(w, "{}");
    test_call(w, "loadLevel", "{'document':{}}");
    test_step(w, 6);
    cr_assert(rings[0] == 4 && rings[1] == 4, "%d and %d", rings[0], rings[1]);
    test_finish(w);
}

static void choose_badly(world *w, const world_self *self)
{
    *(uint32_t *)world_state(self, 0) = 9;
}

static void write_when_gone(world *w, const world_self *self)
{
    uint32_t *mood = world_state(self, 0);
    world_detach(w, self->instance);
    *mood = 1;
}

static world *with_careless_hooks(void)
{
    static const char *const moods[] = {"calm", "cross", NULL};
    static const world_field state[] = {{.name = "mood", .type = WORLD_ENUM, .choices = moods}};
    world *w = test_world(NULL);
    world_register_service(w, &(world_service_def){"moody", WORLD_FIELDS(state), .init = choose_badly});
    world_register_behaviour(w, &(world_behaviour_def){"moody", .state = WORLD_FIELDS(state), .attach = choose_badly});
    world_register_behaviour(w, &(world_behaviour_def){"shy", .state = WORLD_FIELDS(state), .attach = write_when_gone});
    return w;
}

Test(reentry, a_snapshot_taken_between_a_careless_hook_and_the_next_tick_can_be_restored)
{
    world *w = with_careless_hooks();
    test_create(w, "{'components':{'behaviours':[{'name':'moody'},{'name':'shy'}]}}");
    test_restores(w, with_careless_hooks, NULL, 1);
    test_finish(w);
}
