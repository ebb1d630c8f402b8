// A plug-in for tests of `history`: every kind of C code changes the `dial` of the entity with the key "box".

#include <math.h>
#include <world/plugin.h>

static void turn(world *w, double value)
{
    world_set_number(w, world_lookup(w, "box"), world_find_property(w, "dial.value"), value);
}

static void turn_in_system(world *w, float dt, double time, void *context)
{
    if (world_tick(w) + 1 == 2) {
        turn(w, 2);
        world_subscribe(w, &(world_subscription_def){.pattern = "tap", .handler = "turn"});
    }
}

static void turn_in_service(world *w, const world_self *self)
{
    if (world_tick(w) + 1 == 3) {
        turn(w, 3);
    }
}

static void spoil(world *w, const world_self *self)
{
    *(float *)world_state(self, 0) = NAN;
}

static void turn_on_event(world *w, const world_event *event, void *context)
{
    turn(w, (double)event->tick);
}

static void turn_in_hook(world *w, const world_self *self)
{
    turn(w, world_get_number(w, world_lookup(w, "box"), world_find_property(w, "dial.value")) + 100);
}

static void count(world *w, const world_self *self)
{
    *(uint32_t *)world_state(self, 0) += 1;
}

static bool fit_dial(world *w, world_entity entity, const world_datum *params, void *context)
{
    return world_add(w, entity, world_find_component(w, "dial"));
}

static bool install(world *w, void *context)
{
    static const world_field dial_fields[] = {{.name = "value", .type = WORLD_F32}};
    static const world_field counter_state[] = {{.name = "count", .type = WORLD_U32}};
    const world_behaviour_def spoiler = {.name = "spoiler", .state = WORLD_FIELDS(dial_fields), .start = spoil};
    const world_behaviour_def hand = {
        .name = "hand", .attach = turn_in_hook, .start = turn_in_hook, .detach = turn_in_hook};
    const world_behaviour_def counter = {.name = "counter", .state = WORLD_FIELDS(counter_state), .post_update = count};
    return world_register_component(w, &(world_schema_def){.name = "dial", .fields = WORLD_FIELDS(dial_fields)}) &&
           world_register_system(w, &(world_system_def){.name = "turner", .update = turn_in_system}) &&
           world_register_behaviour(w, &spoiler) &&
           world_register_service(w, &(world_service_def){.name = "keeper", .fixed_update = turn_in_service}) &&
           world_register_behaviour(w, &hand) && world_register_behaviour(w, &counter) &&
           world_register_factory(w, &(world_factory_def){.name = "gauge", .create = fit_dial}) &&
           world_register_handler(w, "turn", turn_on_event, NULL) && world_on(w, "knock", turn_on_event, NULL);
}

WORLD_PLUGIN(.name = "meddler", .install = install);
