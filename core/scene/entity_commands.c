// The commands that change entities.

#include "scene/create.h"
#include "scene/delete.h"
#include "scene/features.h"

#define ENTITY_PARAM                                                                                                   \
    {                                                                                                                  \
        .name = "entity", .type = WORLD_ENTITY, .required = true, .description = "An id, a key or a unique name."      \
    }

static bool run_create(world *w, const world_invocation *call)
{
    creation wanted;
    if (!creation_from_data(w, call->params, &wanted)) {
        return false;
    }
    wanted.is_input = w->depth == 1;
    world_entity entity = creation_run(w, &wanted);
    world_write_id(call->result, "entity", entity);
    return entity != 0;
}

enum { DELETE_ENTITY, DELETE_DISPOSE, DELETE_CHILDREN };
enum { CHILDREN_DELETE, CHILDREN_DETACH };

static const world_field delete_params[] = {
    [DELETE_ENTITY] = ENTITY_PARAM,
    [DELETE_DISPOSE] = {.name = "dispose",
                        .type = WORLD_BOOL,
                        .description = "Also free the geometries and materials that nothing else uses."},
    [DELETE_CHILDREN] = {.name = "children",
                         .type = WORLD_ENUM,
                         .choices = (const char *const[]){"delete", "detach", NULL},
                         .description = "With detach, they move to the scene root and stay where they are."},
};

static bool run_delete(world *w, const world_invocation *call)
{
    world_entity entity = call->params[DELETE_ENTITY].entity;
    if (!runtime_check_alive(w, entity)) {
        return false;
    }
    if (call->params[DELETE_CHILDREN].choice == CHILDREN_DETACH) {
        delete_detach_children(w, entity);
    }
    size_t deleted = world_delete_entity(w, entity, call->params[DELETE_DISPOSE].boolean);
    world_write_number(call->result, "deleted", (double)deleted);
    return true;
}

static const world_field set_parent_params[] = {
    ENTITY_PARAM,
    {.name = "parent", .type = WORLD_ENTITY, .description = "The new parent, or null for the scene root."},
    {.name = "preserveWorldTransform",
     .type = WORLD_BOOL,
     .initial = {1},
     .description = "Keep the world pose. If false, the local transform is reset."},
};

static bool run_set_parent(world *w, const world_invocation *call)
{
    return world_set_parent(w, call->params[0].entity, call->params[1].entity, call->params[2].boolean);
}

static const world_field set_params[] = {
    ENTITY_PARAM,
    {.name = "component", .type = WORLD_STRING, .required = true, .description = "As `schemas` lists them."},
    {.name = "value", .type = WORLD_VALUE, .description = "The fields to change."},
};

static bool run_set(world *w, const world_invocation *call)
{
    return component_set(w, call->params[1].text, call->params[0].entity, call->params[2].value);
}

static bool run_remove(world *w, const world_invocation *call)
{
    return world_remove_component_now(w, call->params[1].text, call->params[0].entity);
}

static const world_field emit_params[] = {
    {.name = "name", .type = WORLD_STRING, .required = true, .description = "The event's name."},
    {.name = "data", .type = WORLD_VALUE, .description = "Any data."},
    {.name = "to",
     .type = WORLD_VALUE,
     .shape = WORLD_TEXT,
     .description = "The one player to hear it, or null for none."},
};

static bool run_emit(world *w, const world_invocation *call)
{
    if (call->params[2].given.bytes != NULL) {
        return world_emit_to(w, world_value_text(call->params[2].given), call->params[0].text, call->params[1].value);
    }
    return world_emit(w, call->params[0].text, call->params[1].value);
}

void entity_commands_install(world *w)
{
    const world_command_def commands[] = {
        {"create", "Creates an entity.", creation_fields, .run = run_create},
        {"delete", "Deletes an entity and its descendants.", WORLD_FIELDS(delete_params), .run = run_delete},
        {"setParent", "Moves an entity in the hierarchy.", WORLD_FIELDS(set_parent_params), .run = run_set_parent},
        {"set", "Changes a component's fields, adding it if absent.", WORLD_FIELDS(set_params), .run = run_set},
        {"remove", "Removes a component, if the entity has it.", {set_params, 2}, .run = run_remove},
        {"emit", "Emits an event inside the world.", WORLD_FIELDS(emit_params), .run = run_emit},
    };
    for (size_t i = 0; i < WORLD_COUNT(commands); i++) {
        world_command_def command = commands[i];
        command.writes = true;
        world_register_command(w, &command);
    }
}
