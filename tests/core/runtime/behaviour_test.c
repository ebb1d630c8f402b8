// Behaviours and services: wiring, hooks, state and needs.

#include "tests/trail.h"

static const world_field counter_params[] = {{.name = "by", .type = WORLD_I32, .initial = {1}, .min = 1, .max = 100}};
static const world_field counter_state[] = {{.name = "count", .type = WORLD_I32},
                                            {.name = "note", .type = WORLD_STRING}};

static void count(world *w, const world_self *self)
{
    *(int32_t *)world_state(self, 0) += *(const int32_t *)world_param(self, 0);
}

#define HOOK(name)                                                                                                     \
    static void name(world *w, const world_self *self)                                                                 \
    {                                                                                                                  \
        trail_add(#name ":%s", world_get_key(w, self->entity));                                                        \
    }

HOOK(attach)
HOOK(start)
HOOK(update)
HOOK(detach)

static world *with_behaviours(void)
{
    world *w = test_world(NULL);
    world_behaviour_def counter = {"counter", "Counts.", WORLD_FIELDS(counter_params), WORLD_FIELDS(counter_state),
                                   .update = count};
    world_behaviour_def talker = {"talker", .attach = attach, .start = start, .update = update, .detach = detach};
    assert_ok(w, world_register_behaviour(w, &counter) && world_register_behaviour(w, &talker));
    return w;
}

static double count_of(world *w, world_instance instance)
{
    return world_get_number(w, instance.id, world_instance_property(w, instance, "state.count"));
}

static const char *behaviours_of(world *w, const char *key)
{
    world_value components = world_value_get(test_call(w, "get", "{'entity':'%s'}", key), "components");
    return test_print(world_value_get(components, "behaviours"));
}

Test(behaviours, a_level_wires_them_to_entities_and_the_world_without_code)
{
    world *w = with_behaviours();
    assert_ok(
        w, world_load_level(w, test_json("{'behaviours':[{'name':'counter','params':{'by':5}}],'entities':[{'key':'a',"
                                         "'components':{'behaviours':[{'name':'counter'},{'name':'counter',"
                                         "'params':{'by':10},'state':{'count':7,'note':'hi'}}]}}]}")));
    test_step(w, 3);
    world_instance first = world_get_behaviour(w, world_lookup(w, "a"), "counter");
    world_instance second = world_next_behaviour(w, first);
    cr_assert_eq(count_of(w, first), 3);
    cr_assert_eq(count_of(w, second), 37);
    cr_assert_eq(world_next_behaviour(w, second).id, 0);
    cr_assert_eq(count_of(w, world_get_behaviour(w, 0, "counter")), 15);
    cr_assert_str_eq(behaviours_of(w, "a"),
                     "[{'name':'counter','id':1,'enabled':true,'params':{'by':1},'state':{'count':3,'note':''}},"
                     "{'name':'counter','id':2,'enabled':true,'params':{'by':10},'state':{'count':37,'note':'hi'}}]");
    test_finish(w);
}

Test(behaviours, those_that_a_level_put_on_the_world_go_with_it_and_others_stay)
{
    world *w = with_behaviours();
    world_instance own = world_attach(w, 0, "counter", (world_value){0});
    assert_ok(w, world_load_level(w, test_json("{'behaviours':[{'name':'talker'},{'name':'counter'}]}")));
    assert_ok(w, world_load_level(w, test_json("{}")));
    assert_trail("attach: detach:");
    cr_assert_eq(world_get_behaviour(w, 0, "counter").id, own.id);
    cr_assert_eq(world_next_behaviour(w, own).id, 0);
    test_finish(w);
}

Test(behaviours, commands_attach_change_find_list_and_detach_them)
{
    world *w = with_behaviours();
    world_entity a = test_create(w, "{'key':'a'}");
    test_create(w, "{'key':'b'}");
    test_call(w, "attach", "{'entity':'a','name':'counter','enabled':false}");
    world_value result = test_call(w, "attach", "{'entity':'a','name':'counter','params':{'by':2}}");
    cr_assert_str_eq(test_print(result), "{'tick':1,'id':2}");
    test_step(w, 1);
    test_call(w, "setBehaviour", "{'entity':'a','name':'counter','id':2,'params':{'by':50}}");
    test_call(w, "set", "{'entity':'a','component':'behaviours','value':[{'name':'counter','enabled':true}]}");
    test_step(w, 1);
    world_instance first = world_get_behaviour(w, a, "counter");
    cr_assert_eq(count_of(w, first), 1);
    cr_assert_eq(count_of(w, world_next_behaviour(w, first)), 52);
    cr_assert_str_eq(test_print(test_call(w, "find", "{'behaviour':'counter'}")), "{'entities':[1]}");
    cr_assert(strstr(test_print(test_call(w, "behaviours", "{}")), "{'name':'counter','description':'Counts.'"));

    cr_assert_eq(test_refusal(w, "detach", "{'entity':'b','name':'counter'}")->reason, WORLD_NOT_FOUND);
    cr_assert_eq(test_refusal(w, "detach", "{'entity':'a','name':'counter','id':9}")->reason, WORLD_NOT_FOUND);
    test_call(w, "detach", "{'entity':'a','name':'counter'}");
    cr_assert_eq(world_get_behaviour(w, a, "counter").id, 2);
    test_call(w, "remove", "{'entity':'a','component':'behaviours'}");
    assert_fails(w, world_require_behaviour(w, a, "counter").id, WORLD_NOT_FOUND);
    cr_assert_str_eq(world_last_error(w)->message, "entity 1 (\"a\") has no behaviour \"counter\"");
    test_finish(w);
}

Test(behaviours, bad_wiring_names_the_cause_and_changes_nothing)
{
    world *w = with_behaviours();
    cr_assert_str_eq(test_refusal(w, "create", "{'components':{'behaviours':[{'name':'countr'}]}}")->message,
                     "components.behaviours[0].name: unknown behaviour \"countr\"; did you mean \"counter\"?");
    cr_assert_not_null(strstr(test_refusal(w, "attach", "{'name':'zeppelin'}")->message, "with --plugin"));
    test_create(w, "{'key':'a'}");
    const world_error *error = test_refusal(
        w, "set",
        "{'entity':'a','component':'behaviours','value':[{'name':'talker'},{'name':'counter','params':{'by':0}}]}");
    cr_assert(strstr(error->message, "behaviours[1].params.by: "), "%s", error->message);
    cr_assert_not(world_attach(w, 1, "counter", test_json("{'bye':2}")).id);
    cr_assert(strstr(world_last_error(w)->message, "behaviour \"counter\" on entity 1 (\"a\"): params.bye: unknown"));
    assert_trail("");
    test_finish(w);
}

Test(behaviours, a_disabled_one_is_skipped_and_starts_only_once_it_is_enabled)
{
    world *w = with_behaviours();
    world_entity a = test_create(w, "{'key':'a','components':{'behaviours':[{'name':'talker','enabled':false}]}}");
    world_instance talker = world_get_behaviour(w, a, "talker");
    test_step(w, 2);
    assert_trail("attach:a");
    for (int round = 0; round < 2; round++) {
        assert_ok(w, world_set_enabled(w, talker, true));
        test_step(w, 1);
        assert_ok(w, world_set_enabled(w, talker, false));
        test_step(w, 1);
    }
    assert_trail("start:a update:a update:a");
    cr_assert_not(world_is_enabled(w, talker));
    world_delete_entity(w, a, false);
    assert_trail("detach:a");
    assert_fails(w, world_set_enabled(w, talker, true), WORLD_NOT_FOUND);
    test_finish(w);
}

Test(behaviours, one_that_a_rollback_brings_back_unstarted_starts_again)
{
    world *w = with_behaviours();
    test_create(w, "{'key':'a','components':{'behaviours':[{'name':'talker'}]}}");
    world_snapshot *before = world_snapshot_take(w);
    test_step(w, 2);
    assert_ok(w, world_restore(w, before));
    test_step(w, 1);
    assert_trail("attach:a start:a update:a update:a start:a update:a");
    world_snapshot_release(before);
    test_finish(w);
}

static void replace_next(world *w, const world_self *self)
{
    world_delete_entity(w, world_lookup(w, "next"), false);
    world_attach(w, self->entity, "talker", (world_value){0});
    world_detach(w, self->instance);
}

static void delete_own_entity(world *w, const world_self *self)
{
    trail_add("leaving");
    world_delete_entity(w, self->entity, false);
    cr_assert_not(world_detach(w, self->instance));
}

Test(behaviours, may_attach_detach_and_delete_inside_their_hooks)
{
    world *w = test_world(NULL);
    world_register_behaviour(w, &(world_behaviour_def){"meddler", .update = replace_next, .detach = detach});
    world_register_behaviour(w, &(world_behaviour_def){"talker", .start = start, .update = update});
    world_register_behaviour(w, &(world_behaviour_def){"clingy", .detach = delete_own_entity});
    test_create(w, "{'key':'a','components':{'behaviours':[{'name':'meddler'}]}}");
    test_create(w, "{'key':'next','components':{'behaviours':[{'name':'meddler'}]}}");
    test_step(w, 1);
    assert_trail("detach:next detach:a");
    test_step(w, 1);
    assert_trail("start:a update:a");
    assert_ok(w, world_detach(w, world_attach(w, 1, "clingy", (world_value){0})));
    assert_trail("leaving");
    cr_assert_eq(world_entity_count(w), 0);
    test_finish(w);
}

static void show_needs(world *w, const world_self *self)
{
    const world_dependency *needs = self->needs;
    trail_add("%s,%g,%s,%s,%d", needs[0].component ? world_schema_definition(needs[0].component)->name : "-",
              count_of(w, needs[1].instance), (const char *)world_service_context(w, needs[2].instance),
              world_get_key(w, needs[3].entity), (int)needs[4].entity);
}

static void show_error(world *w, const world_event *event, void *context)
{
    trail_add("%s", world_value_text(world_value_get(event->data, "message")));
}

static world *with_needs(void)
{
    world *w = with_behaviours();
    world_behaviour_def def = {
        "needy",
        .needs = {{.component = "velocity"},
                  {.behaviour = "counter"},
                  {.service = "score"},
                  {.entity = "goal"},
                  {.entity = "extra", .optional = true}},
        .attach = show_needs,
        .update = show_needs,
        .detach = show_needs,
    };
    assert_ok(w, world_register_behaviour(w, &def));
    world_register_service(w, &(world_service_def){"score", .context = "S"});
    world_on(w, "behaviour:error", show_error, NULL);
    return w;
}

static const char needy[] =
    "{'key':'a','components':{'velocity':{},'behaviours':[{'name':'needy'},{'name':'counter'}]}}";

Test(behaviours, needs_are_handed_to_every_hook_and_losing_one_disables_it)
{
    world *w = with_needs();
    assert_ok(w, world_load_level(w, test_json("{'entities':[%s,{'key':'goal'}]}", needy)));
    test_step(w, 1);
    assert_trail("velocity,0,S,goal,0 velocity,1,S,goal,0");
    test_call(w, "remove", "{'entity':'a','component':'velocity'}");
    test_step(w, 2);
    assert_trail("behaviour \"needy\" on entity 1 (\"a\"): needs the component \"velocity\" beside it");
    test_call(w, "detach", "{'entity':'a','name':'needy'}");
    assert_trail("-,3,S,goal,0");
    test_finish(w);
}

Test(behaviours, a_missing_need_refuses_the_attachment_and_leaves_no_entity)
{
    world *w = with_needs();
    assert_fails(w, world_call(w, &(world_request){"create", test_json("%s", needy)}, NULL), WORLD_NOT_FOUND);
    cr_assert(
        strstr(world_last_error(w)->message,
               "behaviour \"needy\" on entity 1 (\"a\"): needs an entity: no entity has the key or name \"goal\""),
        "%s", world_last_error(w)->message);
    cr_assert_eq(world_entity_count(w), 0);
    test_create(w, "{'key':'goal','components':{'velocity':{}}}");
    cr_assert(strstr(test_refusal(w, "attach", "{'entity':'goal','name':'needy'}")->message,
                     "needs the behaviour \"counter\" beside it"));
    assert_trail("");
    test_finish(w);
}

static void show_empty_needs(world *w, const world_self *self)
{
    size_t filled = 0;
    for (size_t i = 0; i < WORLD_MAX_NEEDS; i++) {
        const world_dependency *each = &self->needs[i];
        filled += each->component != NULL || each->instance.id != 0 || each->entity != 0;
    }
    trail_add("%zu", filled);
}

Test(behaviours, a_behaviour_that_needs_nothing_is_handed_nothing)
{
    world *w = with_needs();
    assert_ok(w, world_register_behaviour(w, &(world_behaviour_def){"frugal", .update = show_empty_needs}));
    assert_ok(w, world_load_level(w, test_json("{'entities':[%s,{'key':'goal'}]}", needy)));
    test_call(w, "attach", "{'entity':'a','name':'frugal'}");
    test_step(w, 1);
    assert_trail("velocity,0,S,goal,0 velocity,1,S,goal,0 0");
    test_call(w, "detach", "{'entity':'a','name':'needy'}");
    test_finish(w);
}

static void show_goal_and_dt(world *w, const world_self *self)
{
    trail_add("%s:%g", world_get_key(w, self->needs[0].entity), self->dt);
}

Test(behaviours, each_phase_gets_the_needs_and_its_dt_unless_it_is_disabled)
{
    world *w = test_world(&(world_settings){.rate = 20});
    world_hook *show = show_goal_and_dt;
    world_behaviour_def def = {"seeker",       .needs = {{.entity = "goal"}}, .start = show, .pre_update = show,
                               .update = show, .post_update = show,           .frame = show};
    assert_ok(w, world_register_behaviour(w, &def));
    const world_entity hosts[] = {0, test_create(w, "{'key':'goal'}")};
    for (size_t i = 0; i < WORLD_COUNT(hosts); i++) {
        world_instance seeker = world_attach(w, hosts[i], "seeker", (world_value){0});
        cr_assert_eq(world_advance(w, 0.06), 1);
        assert_trail("goal:0.05 goal:0.05 goal:0.05 goal:0.05 goal:0.06");
        assert_ok(w, world_set_enabled(w, seeker, false));
        cr_assert_eq(world_advance(w, 0.06), 1);
        assert_trail("");
    }
    test_finish(w);
}

static void try_to_write(world *w, const world_self *self)
{
    *(int32_t *)world_state(self, 0) = 99;
    assert_fails(w, world_spawn(w, NULL), WORLD_FORBIDDEN);
    assert_fails(w,
                 world_set_number(w, self->instance.id, world_instance_property(w, self->instance, "state.count"), 1),
                 WORLD_FORBIDDEN);
}

static void show_line(const world_log_line *line, void *context)
{
    trail_add("%.*s", (int)(strstr(line->message, ": the") - line->message), line->message);
}

Test(behaviours, a_write_from_a_frame_hook_is_refused)
{
    world *w = test_world(NULL);
    world_register_behaviour(w,
                             &(world_behaviour_def){"b", .state = WORLD_FIELDS(counter_state), .frame = try_to_write});
    world_register_service(w, &(world_service_def){"s", WORLD_FIELDS(counter_state), .frame = try_to_write});
    world_add_sink(w, &(world_sink_def){show_line});
    world_attach(w, world_spawn(w, NULL), "b", (world_value){0});
    test_step(w, 1);
    uint64_t hash = world_hash(w);
    assert_ok(w, world_present(w, 0.01));
    cr_assert_eq(world_hash(w), hash);
    assert_trail("a write to the state of service:s was dropped a write to the state of behaviour:b was dropped");
    test_finish(w);
}

static void count_ticks(world *w, const world_self *self)
{
    *(int32_t *)world_state(self, 0) += 1;
}

static world *with_service(void)
{
    world *w = test_world(NULL);
    world_service_def def = {"clock", WORLD_FIELDS(counter_state), .init = count_ticks, .fixed_update = count_ticks};
    assert_ok(w, world_register_service(w, &def));
    assert_fails(w, world_register_service(w, &def), WORLD_EXISTS);
    return w;
}

Test(services, are_found_by_name_and_their_state_is_hashed_and_saved)
{
    world *w = with_service();
    world *twin = with_service();
    test_step(w, 4);
    test_copy_state(w, twin);
    world_instance clock = world_find_service(twin, "clock");
    cr_assert_eq(count_of(twin, clock), 5);
    cr_assert_eq(world_hash(twin), world_hash(w));
    assert_ok(twin, world_set_text(twin, clock.id, world_instance_property(twin, clock, "state.note"), "x"));
    cr_assert_neq(world_hash(twin), world_hash(w));
    cr_assert_not(world_find_service(w, "clok").id);
    cr_assert(strstr(world_last_error(w)->message, "did you mean \"clock\""));
    test_finish(w);
    test_finish(twin);
}

static void show_dt(world *w, const world_self *self)
{
    trail_add("%g", self->dt);
}

Test(services, a_fixed_update_gets_the_length_of_a_tick)
{
    world *w = test_world(&(world_settings){.rate = 20});
    assert_ok(w, world_register_service(w, &(world_service_def){"pacer", .fixed_update = show_dt}));
    cr_assert_eq(world_advance(w, 0.12), 2);
    assert_trail("0.05 0.05");
    test_finish(w);
}

Test(services, and_behaviours_that_hold_no_state_change_no_hash)
{
    world *plain = test_world(NULL);
    world *w = with_behaviours();
    world_register_service(w, &(world_service_def){"idle"});
    test_step(plain, 1);
    test_step(w, 1);
    cr_assert_eq(world_hash(w), world_hash(plain));
    test_finish(plain);
    test_finish(w);
}

Test(behaviours, keep_the_lanes_that_a_change_leaves_out)
{
    static const world_field params[] = {{"axis", WORLD_VEC3}};
    static const world_field state[] = {{"speed", WORLD_VEC3}};
    world *w = test_world(NULL);
    world_register_behaviour(w, &(world_behaviour_def){"spin", NULL, WORLD_FIELDS(params), WORLD_FIELDS(state)});
    test_create(w, "{'key':'a','components':{'behaviours':"
                   "[{'name':'spin','params':{'axis':[1,2,3]},'state':{'speed':[4,5,6]}}]}}");
    test_call(w, "setBehaviour", "{'entity':'a','name':'spin','params':{'axis':{'x':7}}}");
    test_call(w, "set", "{'entity':'a','component':'behaviours','value':[{'name':'spin','state':{'speed':{'z':8}}}]}");
    cr_assert_not_null(strstr(behaviours_of(w, "a"), "'params':{'axis':[7,2,3]},'state':{'speed':[4,5,8]}"));
    test_finish(w);
}
