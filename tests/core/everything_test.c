// One world that uses the whole programming model.

#include "tests/support.h"

static const char level[] =
    "{'schemas':{'hot':{'degrees':{'type':'f32'}}},"
    " 'assets':{'rules':{'data':{'lives':3}},'map':{'path':'map.json','priority':'background'}},"
    " 'resources':{'materials':{'brass':{'metalness':1}}},"
    " 'prefabs':{'drone':{'kind':'cube','params':{'material':'brass'},"
    "   'components':{'velocity':{'linear':[1,0,0]},'behaviours':[{'name':'wander','params':{'life':9}}]},"
    "   'children':[{'kind':'sphere','params':{'radius':0.2}},{'kind':'audio','params':{'url':'hum.ogg'}}]}},"
    " 'behaviours':[{'name':'spawner'}],"
    " 'entities':[{'key':'hive','persistent':true},{'kind':'drone','parent':'hive'}]}";

enum { SPAWNED, PINGS, QUALIFIED, JUMPS };

static const world_field score_state[] = {
    {.name = "spawned", .type = WORLD_U32},
    {.name = "pings", .type = WORLD_U32},
    {.name = "qualified", .type = WORLD_U32},
    {.name = "jumps", .type = WORLD_U32},
};

static world_property score_of(world *w, size_t field)
{
    return world_field_of(world_find_service(w, "score").schema, field);
}

static void add_score(world *w, const world_event *event, void *field)
{
    world_property score = score_of(w, (size_t)((const world_field *)field - score_state));
    assert_ok(w, world_set_number(w, 1, score, world_get_number(w, 1, score) + 1));
}

static void count_jumps(world *w, const world_self *self)
{
    *(uint32_t *)world_state(self, JUMPS) += world_input_pressed(w, "ann", "jump");
}

static void spawn(world *w, const world_event *event, void *context)
{
    world_entity_def def = {.kind = "drone", .parent_key = world_random(w) < 0.5 ? "hive" : "late"};
    assert_ok(w, world_request_create(w, &def, "spawned", (world_value){0}));
}

static void start_spawner(world *w, const world_self *self)
{
    world_timer_def def = {.ticks = 3, .repeat = true, .handler = "spawn", .owner = self->instance};
    assert_ok(w, world_start_timer(w, &def));
}

static void start_wander(world *w, const world_self *self)
{
    assert_ok(w,
              world_subscribe(w, &(world_subscription_def){"ping", "pinged", .once = true, .owner = self->instance}));
}

static void wander(world *w, const world_self *self)
{
    world_property speed = world_field_of(self->needs[0].component, 0);
    world_set_vec3(w, self->entity, speed, (world_vec3){(float)world_random(w), world_input_axis(w, "ann", "lift"), 0});
    uint32_t age = ++*(uint32_t *)world_state(self, 0);
    if (age == 4) {
        assert_ok(w, world_create_component_now(w, "hot", self->entity, test_json("{'degrees':20}")));
    } else if (age == *(const uint32_t *)world_param(self, 0)) {
        world_delete_entity(w, self->entity, world_random(w) < 0.5);
    }
}

static void cool(world *w, world_batch *batch)
{
    float *degrees = world_batch_write(batch, 0);
    WORLD_EACH(batch, slot) {
        degrees[slot] -= batch->dt;
    }
}

static bool ping(world *w, const world_invocation *call)
{
    return world_emit(w, "ping", (world_value){0});
}

static world *make(void)
{
    static const world_field life[] = {{.name = "life", .type = WORLD_U32, .required = true}};
    static const world_field age[] = {{.name = "age", .type = WORLD_U32}};
    world *w = test_world(NULL);
    world_register_service(w, &(world_service_def){"score", WORLD_FIELDS(score_state), .fixed_update = count_jumps});
    world_register_behaviour(w,
                             &(world_behaviour_def){"spawner", .needs = {{.entity = "hive"}}, .start = start_spawner});
    world_register_behaviour(w, &(world_behaviour_def){"wander", "", WORLD_FIELDS(life), WORLD_FIELDS(age),
                                                       .needs = {{.component = "velocity"}, {.service = "score"}},
                                                       .start = start_wander, .post_update = wander});
    world_register_system(w, &(world_system_def){"cool", .query.properties = {"hot.degrees"}, .each = cool});
    world_register_command(w, &(world_command_def){"ping", "Pings.", .writes = true, .run = ping});
    world_register_handler(w, "spawn", spawn, NULL);
    world_register_handler(w, "spawned", add_score, (void *)&score_state[SPAWNED]);
    world_register_handler(w, "pinged", add_score, (void *)&score_state[PINGS]);
    world_query *hot = world_register_query(w, &(world_query_def){.required = {"hot"}});
    world_on_qualify(w, hot, add_score, (void *)&score_state[QUALIFIED]);
    return w;
}

static void feed(world *w)
{
    int tick = (int)world_tick(w);
    test_call(w, "input", "{'player':'ann','actions':{'jump':%s,'lift':%d},'tick':%d}",
              tick % 10 < 5 ? "true" : "false", tick % 3, tick + 2);
    if (tick % 7 == 6) {
        test_call(w, "ping", "{}");
    }
    if (tick == 20) {
        test_create(w, "{'key':'late','components':{'visibility':{'visible':false}}}");
    } else if (tick == 25) {
        assert_ok(w, world_request_level(w, NULL, test_json("%s", level)));
    }
    world_present(w, 0.01);
}

Test(everything, goes_on_hash_for_hash_from_each_ticks_snapshot)
{
    world *w = make();
    assert_ok(w, world_load_level(w, test_json("%s", level)));
    test_restores(w, make, feed, 60);
    cr_assert_eq(world_get_number(w, 1, score_of(w, JUMPS)), 6);
    for (size_t field = 0; field < JUMPS; field++) {
        cr_assert_geq(world_get_number(w, 1, score_of(w, field)), 10, "%s", score_state[field].name);
    }
    test_finish(w);
}
