// A small game as a plug-in: trees grow apples, apples ripen, and players pick them into one basket.
// It has one of each thing that a plug-in can register.

#include <world/plugin.h>

// Handles, which each world has its own of.
typedef struct orchard {
    world_property ripeness;
    world_instance basket;
    world_property apples_picked;
} orchard;

// A component, and a system that works on all of them

static const world_field fruit_fields[] = {
    {.name = "ripeness", .type = WORLD_F32, .max = 1, .description = "It can be picked at 1."},
};

static void ripen(world *w, world_batch *batch)
{
    const float seconds_to_ripen = 2;
    float *ripeness = world_batch_write(batch, 0);
    WORLD_EACH(batch, slot) {
        float riper = ripeness[slot] + batch->dt / seconds_to_ripen;
        ripeness[slot] = riper < 1 ? riper : 1;
    }
}

// A factory: {"kind":"apple"}

static bool make_apple(world *w, world_entity apple, const world_datum *params, void *context)
{
    const orchard *game = context;
    return world_add(w, apple, game->ripeness.schema) && world_add_tag(w, apple, "apple");
}

// A behaviour: {"name":"tree","params":{"interval":30}}

enum { INTERVAL };
static const world_field tree_params[] = {
    [INTERVAL] = {.name = "interval",
                  .type = WORLD_U32,
                  .initial = {60},
                  .min = 1,
                  .max = 1e6,
                  .description = "Ticks from one apple to the next."},
};

enum { WAITED };
static const world_field tree_state[] = {
    [WAITED] = {.name = "waited", .type = WORLD_U32},
};

static void grow(world *w, const world_self *self)
{
    const uint32_t *interval = world_param(self, INTERVAL);
    uint32_t *waited = world_state(self, WAITED);
    if (++*waited < *interval) {
        return;
    }
    *waited = 0;
    world_entity_def apple = {.kind = "apple", .parent = self->entity};
    apple.transform.position = world_vec3_make((float)(2 * world_random(w) - 1), 2, 0);
    if (world_spawn(w, &apple) == 0) {
        world_log(w, WORLD_WARNING, "orchard", "no apple grew: %s", world_last_error(w)->message);
    }
}

// A service, and a command that changes it: {"method":"pick","params":{"entity":"windfall"}}

static const world_field basket_state[] = {
    {.name = "apples", .type = WORLD_U32},
};

static const world_field pick_params[] = {
    {.name = "entity", .type = WORLD_ENTITY, .required = true, .description = "The apple."},
};

static bool pick(world *w, const world_invocation *call)
{
    const orchard *game = call->context;
    world_entity apple = call->params[0].entity;
    if (world_get_number(w, apple, game->ripeness) < 1) {
        return world_fail(w, WORLD_FORBIDDEN, "that is no ripe apple");
    }
    double apples = world_get_number(w, game->basket.id, game->apples_picked) + 1;
    if (!world_set_number(w, game->basket.id, game->apples_picked, apples)) {
        return false;
    }
    world_delete_entity(w, apple, false);
    world_log(w, WORLD_INFO, "orchard", "apples in the basket: %.0f", apples);
    world_write_number(call->result, "apples", apples);
    return true;
}

static bool install(world *w, void *context)
{
    const world_schema_def fruit = {.name = "fruit", .fields = WORLD_FIELDS(fruit_fields)};
    const world_system_def ripening = {.name = "ripen", .query.properties = {"fruit.ripeness"}, .each = ripen};
    const world_factory_def apple = {.name = "apple", .create = make_apple, .context = context};
    const world_behaviour_def tree = {
        .name = "tree",
        .params = WORLD_FIELDS(tree_params),
        .state = WORLD_FIELDS(tree_state),
        .update = grow,
    };
    const world_service_def basket = {.name = "basket", .state = WORLD_FIELDS(basket_state)};
    const world_command_def picking = {
        .name = "pick",
        .description = "Puts a ripe apple into the basket.",
        .params = WORLD_FIELDS(pick_params),
        .role = WORLD_PLAYER,
        .writes = true,
        .run = pick,
        .context = context,
    };
    if (world_register_component(w, &fruit) == NULL || !world_register_system(w, &ripening) ||
        !world_register_factory(w, &apple) || !world_register_behaviour(w, &tree) ||
        !world_register_service(w, &basket) || !world_register_command(w, &picking)) {
        return false;
    }
    orchard *game = context;
    game->ripeness = world_find_property(w, "fruit.ripeness");
    game->basket = world_find_service(w, "basket");
    game->apples_picked = world_instance_property(w, game->basket, "state.apples");
    return true;
}

WORLD_PLUGIN(.name = "orchard", .context_bytes = sizeof(orchard), .install = install);
