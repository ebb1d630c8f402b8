// Commands drawn at random, from outside and from inside every kind of hook. Many fail; the world must stay valid, and
// go on the same when restored and when unobserved.

#include <stdio.h>

#include "tests/support.h"

enum { SEEDS = 6, TICKS = 40, KEYS = 5, DEEDS_PER_TICK = 60 };

// Each # becomes a digit.
#define IMPS "[{'name':'imp'},{'name':'clinger'}]"
#define LEVEL                                                                                                          \
    "'schemas':{'hot':{'degrees':{'type':'f32'}}},'behaviours':[{'name':'imp'}],"                                      \
    "'resources':{'materials':{'brass':{'metalness':1}}},"                                                             \
    "'prefabs':{'nest':{'kind':'cube','params':{'material':'brass'},'components':{'behaviours':[{'name':'imp'}]},"     \
    "  'children':[{'kind':'hatch','components':{'hot':{},'behaviours':" IMPS "}}]}},"

static const char *const deeds[][2] = {
    {"create", "{'key':'k#','parent':'k#','components':{'hot':{},'behaviours':" IMPS "}}"},
    {"create", "{'key':'k#','kind':'nest'}"},
    {"create", "{'key':'k#','kind':'nest','parent':'k#','persistent':true}"},
    {"create", "{'key':'k#','kind':'hatch','components':{'behaviours':[{'name':'imp'}]}}"},
    {"create", "{'key':'k#','kind':'audio','params':{'url':'hum.ogg'}}"},
    {"delete", "{'entity':'k#','dispose':true}"},
    {"delete", "{'entity':'k#','children':'detach'}"},
    {"disposeUnused", "{}"},
    {"setParent", "{'entity':'k#','parent':'k#'}"},
    {"set", "{'entity':'k#','component':'hot','value':{'degrees':#}}"},
    {"set", "{'entity':'k#','component':'behaviours','value':" IMPS "}"},
    {"remove", "{'entity':'k#','component':'hot'}"},
    {"remove", "{'entity':'k#','component':'behaviours'}"},
    {"attach", "{'entity':'k#','name':'imp','state':{'note':'n#'}}"},
    {"detach", "{'entity':'k#','name':'imp'}"},
    {"detach", "{'name':'imp'}"},
    {"setBehaviour", "{'entity':'k#','name':'clinger','enabled':true}"},
    {"setBehaviour", "{'entity':'k#','name':'imp','enabled':false}"},
    {"emit", "{'name':'ping'}"},
    {"startTimer", "{'ticks':#,'repeat':true,'event':'ping','owner':'k#'}"},
    {"cancelTimer", "{'timer':#}"},
    {"loadLevel", "{'document':{" LEVEL "'entities':[{'key':'k#','kind':'nest'},{'key':'k#','persistent':true}]}}"},
    {"loadLevel", "{'document':{" LEVEL "'entities':[{'key':'k#','kind':'nest'},{'components':{'cold':{}}}]}}"},
};

static uint32_t draw(world *w, size_t bound)
{
    return (uint32_t)(world_random(w) * (double)bound);
}

static world_value fill_in(world *w, const char *pattern)
{
    char text[1024];
    snprintf(text, sizeof text, "%s", pattern);
    for (char *mark = strchr(text, '#'); mark != NULL; mark = strchr(mark, '#')) {
        *mark = (char)('0' + draw(w, KEYS));
    }
    return test_json("%s", text);
}

static world_property deeds_done(world *w)
{
    return world_field_of(world_find_service(w, "tally").schema, 0);
}

static void do_a_deed(world *w)
{
    const char *const *deed = deeds[draw(w, WORLD_COUNT(deeds))];
    world_value params = fill_in(w, deed[1]);
    if (!world_call(w, &(world_request){deed[0], params}, NULL) && strcmp(deed[0], "loadLevel") == 0 &&
        draw(w, 4) == 0) {
        world_request_level(w, NULL, world_value_get(params, "document"));
    }
}

static void meddle(world *w, world_instance self, world_entity entity)
{
    double done = world_get_number(w, 1, deeds_done(w));
    if (done >= DEEDS_PER_TICK || draw(w, 3) != 0) {
        return;
    }
    world_set_number(w, 1, deeds_done(w), done + 1);
    switch (draw(w, 12)) {
    case 0:
        world_delete_entity(w, entity, true);
        break;
    case 1:
        world_detach(w, self);
        break;
    case 2:
        world_start_timer(w, &(world_timer_def){.ticks = 2, .handler = "meddle", .owner = self});
        break;
    case 3:
        world_subscribe(w, &(world_subscription_def){"entity:*", "meddle", .once = true, .owner = self});
        break;
    case 4:
        world_request_create(w, &(world_entity_def){.kind = "nest", .parent = entity}, "meddle", (world_value){0});
        break;
    default:
        do_a_deed(w);
    }
}

// The state is written last, when the behaviour may be gone.
static void hook(world *w, const world_self *self)
{
    meddle(w, self->instance, self->entity);
    ++*(uint32_t *)world_state(self, 0);
}

static void listen_in(world *w, const world_event *event, void *context)
{
    meddle(w, event->owner, event->entity);
}

static bool hatch(world *w, world_entity entity, const world_datum *params, void *context)
{
    meddle(w, (world_instance){0}, entity);
    return draw(w, 8) != 0;
}

static void start_afresh(world *w, const world_self *self)
{
    *(uint32_t *)world_state(self, 0) = 0;
}

static world *make_seeded(uint64_t seed)
{
    static const world_field state[] = {{.name = "count", .type = WORLD_U32}, {.name = "note", .type = WORLD_STRING}};
    static const char *const events[] = {"ping", "entity:*", "level:*", "behaviour:error"};
    world *w = test_world(&(world_settings){.seed = seed});
    world_register_service(w, &(world_service_def){"tally", WORLD_FIELDS(state), .fixed_update = start_afresh});
    world_behaviour_def def = {
        "imp", .state = WORLD_FIELDS(state), .attach = hook, .start = hook, .update = hook, .detach = hook};
    assert_ok(w, world_register_behaviour(w, &def));
    def.name = "clinger";
    def.needs[0].component = "hot";
    def.needs[1].behaviour = "imp";
    assert_ok(w, world_register_behaviour(w, &def));
    world_register_factory(w, &(world_factory_def){.name = "hatch", .create = hatch});
    world_register_handler(w, "meddle", listen_in, NULL);
    for (size_t i = 0; i < WORLD_COUNT(events); i++) {
        world_on(w, events[i], listen_in, NULL);
    }
    world_query *hot = world_register_query(w, &(world_query_def){.required = {"hot"}});
    world_on_qualify(w, hot, listen_in, NULL);
    world_on_disqualify(w, hot, listen_in, NULL);
    return w;
}

static world *make(void)
{
    return make_seeded(0);
}

static void feed(world *w)
{
    for (int i = 0; i < 6; i++) {
        do_a_deed(w);
    }
}

Test(mayhem, a_world_goes_on_the_same_when_restored_and_when_unobserved)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        world *observed = make_seeded(seed);
        world *alone = make_seeded(seed);
        assert_ok(observed, world_load_level(observed, test_json("{" LEVEL "'entities':[]}")));
        assert_ok(alone, world_load_level(alone, test_json("{" LEVEL "'entities':[]}")));
        for (int tick = 0; tick < TICKS; tick++) {
            do_a_deed(observed);
            do_a_deed(alone);
            test_restores(observed, make, feed, 1);
            feed(alone);
            assert_ok(alone, world_step(alone));
            cr_assert_eq(world_hash(alone), world_hash(observed), "seed %d, tick %d", (int)seed, tick + 1);
        }
        test_finish(observed);
        test_finish(alone);
    }
}
