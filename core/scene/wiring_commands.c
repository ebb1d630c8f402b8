// The commands that attach, change, detach and list behaviours.

#include <inttypes.h>

#include "scene/wiring.h"
#include "store/json_schema.h"

// `detach` takes the first three, and `attach` all but the first.
enum { ID, ENTITY, NAME, PARAMS, STATE, ENABLED, FIELD_COUNT };

static const world_field fields[FIELD_COUNT] = {
    [ID] = {.name = "id", .type = WORLD_U64, .description = "Which one, of several of that kind; else the first."},
    [ENTITY] = {.name = "entity", .type = WORLD_ENTITY, .description = "Its entity; leave it out for the world."},
    [NAME] = {.name = "name", .type = WORLD_STRING, .required = true, .description = "The kind's name."},
    [PARAMS] = {.name = "params", .type = WORLD_VALUE, .shape = WORLD_OBJECT, .description = "The params to set."},
    [STATE] = {.name = "state", .type = WORLD_VALUE, .shape = WORLD_OBJECT, .description = "The state to set."},
    [ENABLED] = {.name = "enabled", .type = WORLD_BOOL, .initial = {1}, .description = "Whether its hooks run."},
};

static bool run_attach(world *w, const world_invocation *call)
{
    const world_datum *given = call->params;
    world_entity entity = given[ENTITY - 1].entity;
    wire wanted = {behaviour_require_kind(w, given[NAME - 1].text), .params = given[PARAMS - 1].value,
                   .state = given[STATE - 1].value, .enabled = given[ENABLED - 1].given};
    if (wanted.kind == NULL || (entity != 0 && !runtime_check_alive(w, entity)) ||
        !wire_check(w, &wanted, entity, &(world_value){0}) || !wire_write(w, &wanted, entity)) {
        return false;
    }
    behaviour_announce(w, wanted.kind, wanted.instance);
    world_write_id(call->result, "id", wanted.instance.id);
    return true;
}

static world_instance find_instance(world *w, const world_datum *given)
{
    world_instance found = world_require_behaviour(w, given[ENTITY].entity, given[NAME].text);
    if (found.id == 0 || given[ID].given.bytes == NULL) {
        return found;
    }
    found.id = (world_id)given[ID].number;
    if (!schema_has_id(found.schema, found.id) || behaviour_entity(found) != given[ENTITY].entity) {
        world_fail(w, WORLD_NOT_FOUND, "no \"%s\" there has the id %" PRIu64, given[NAME].text, found.id);
        return (world_instance){0};
    }
    return found;
}

static bool run_detach(world *w, const world_invocation *call)
{
    world_instance instance = find_instance(w, call->params);
    return instance.id != 0 && world_detach(w, instance);
}

static bool run_set(world *w, const world_invocation *call)
{
    const world_datum *given = call->params;
    world_instance instance = find_instance(w, given);
    wire wanted = {behaviour_kind_of(w, instance), instance, given[PARAMS].value, given[STATE].value,
                   given[ENABLED].given};
    return instance.id != 0 && wire_check(w, &wanted, given[ENTITY].entity, NULL) &&
           wire_write(w, &wanted, given[ENTITY].entity);
}

static bool run_list(world *w, const world_invocation *call)
{
    world_write_array(call->result, "behaviours");
    ARRAY_EACH(&w->behaviours.kinds.entries, entry) {
        const world_behaviour_def *def = &((const behaviour_kind *)entry->item)->def;
        world_write_object(call->result, NULL);
        world_write_text(call->result, "name", def->name);
        world_write_text(call->result, "description", def->description);
        json_schema_write(def->params, call->result, "params");
        json_schema_write(def->state, call->result, "state");
        world_write_end(call->result);
    }
    world_write_end(call->result);
    wiring_describe(w, 0, call->result, "world", NULL);
    return true;
}

void wiring_commands_install(world *w)
{
    static const world_command_def commands[] = {
        {"attach",
         "Attaches a behaviour to an entity or to the world.",
         {fields + 1, FIELD_COUNT - 1},
         .writes = true,
         .run = run_attach},
        {"detach", "Detaches a behaviour.", {fields, PARAMS}, .writes = true, .run = run_detach},
        {"setBehaviour", "Changes an attached behaviour's params, state or `enabled`.", WORLD_FIELDS(fields),
         .writes = true, .run = run_set},
        {"behaviours", "Describes the kinds of behaviour, and those that are on the world.", .run = run_list},
    };
    for (size_t i = 0; i < WORLD_COUNT(commands); i++) {
        world_register_command(w, &commands[i]);
    }
}
