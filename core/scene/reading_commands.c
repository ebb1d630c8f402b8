// The commands that only look.

#include "base/memory.h"
#include "base/value.h"
#include "scene/describe.h"
#include "scene/features.h"
#include "scene/players/players.h"
#include "store/field.h"

static const world_field get_params[] = {
    {.name = "entity", .type = WORLD_ENTITY, .required = true, .description = "An id, a key or a unique name."},
};

static bool run_get(world *w, const world_invocation *call)
{
    describe_entity_members(w, viewer_of(call), call->params[0].entity, call->result);
    return true;
}

enum { FIND_NAME, FIND_TAG, FIND_WITH, FIND_BEHAVIOUR, FIND_PARENT, FIND_LIMIT, FIND_AFTER };

static const world_field find_params[] = {
    [FIND_NAME] = {.name = "name", .type = WORLD_STRING, .description = "Only entities with this name."},
    [FIND_TAG] = {.name = "tag", .type = WORLD_STRING, .description = "Only entities with this tag."},
    [FIND_WITH] = {.name = "with",
                   .type = WORLD_VALUE,
                   .description = "A component, or a list: only entities with all."},
    [FIND_BEHAVIOUR] = {.name = "behaviour",
                        .type = WORLD_STRING,
                        .description = "Only entities with a behaviour of this kind."},
    [FIND_PARENT] = {.name = "parent",
                     .type = WORLD_ENTITY,
                     .description = "Only its children; null is the scene root."},
    [FIND_LIMIT] = {.name = "limit",
                    .type = WORLD_U32,
                    .initial = {WORLD_MAX_ENTITIES},
                    .description = "At most this many."},
    [FIND_AFTER] = {.name = "after", .type = WORLD_U64, .description = "The last id of the previous answer."},
};

static bool read_component_name(world *w, world_role role, world_value value, const char **name)
{
    *name = world_value_text(value);
    if (*name != NULL && role != WORLD_ADMIN &&
        (store_find_component(&w->store, *name) == NULL || !disclosure_names_component(w, role, *name))) {
        return world_fail(w, WORLD_INVALID, "unknown component \"%.100s\"", *name);
    }
    return value_expect(value, WORLD_TEXT, &w->error) && store_require_component(&w->store, *name, &w->error) != NULL;
}

static bool read_with(world *w, world_role role, world_value with, const char **names)
{
    if (world_value_shape(with) != WORLD_ARRAY) {
        return value_is_nothing(with) || read_component_name(w, role, with, &names[0]);
    }
    WORLD_EACH_ITEM(with, item) {
        if (item.index == WORLD_MAX_TERMS) {
            return world_fail(w, WORLD_LIMIT, "may list %d components at most", WORLD_MAX_TERMS);
        }
        if (!read_component_name(w, role, item.value, &names[item.index])) {
            return world_error_within(&w->error, "[%zu]", item.index);
        }
    }
    return true;
}

static bool run_find(world *w, const world_invocation *call)
{
    const world_datum *params = call->params;
    const char *with[WORLD_MAX_TERMS + 1] = {0};
    if (!read_with(w, call->role, params[FIND_WITH].value, with)) {
        return world_error_within(&w->error, "with");
    }
    world_filter filter = {
        .name = world_value_text(params[FIND_NAME].given),
        .tag = world_value_text(params[FIND_TAG].given),
        .with = with,
        .parent = params[FIND_PARENT].entity,
        .roots = world_value_shape(params[FIND_PARENT].given) == WORLD_NULL,
        .after = (world_entity)params[FIND_AFTER].number,
        .behaviour = world_value_text(params[FIND_BEHAVIOUR].given),
        .viewer = viewer_of(call),
    };
    if (filter.behaviour != NULL && call->role != WORLD_ADMIN) {
        return world_fail(w, WORLD_FORBIDDEN, "behaviour: only admins may search by it");
    }
    if (filter.behaviour != NULL && behaviour_require_kind(w, filter.behaviour) == NULL) {
        return world_error_within(&w->error, "behaviour");
    }
    size_t limit = (size_t)params[FIND_LIMIT].number;
    limit = limit < world_entity_count(w) ? limit : world_entity_count(w);
    world_entity *found = memory_allocate(limit * sizeof *found);
    size_t count = world_find(w, &filter, found, limit);
    world_write_array(call->result, "entities");
    for (size_t i = 0; i < count; i++) {
        world_write_id(call->result, NULL, found[i]);
    }
    world_write_end(call->result);
    free(found);
    return true;
}

static bool run_schemas(world *w, const world_invocation *call)
{
    const scene *self = scene_of(w);
    world_write_array(call->result, "schemas");
    ARRAY_EACH(&w->store.components, each) {
        const world_schema *schema = *each;
        if (!schema_is_retired(schema) && !schema->def.internal &&
            disclosure_names_component(w, call->role, schema->def.name) &&
            (schema->declaration != NULL || registry_find(&self->component_factories, schema->def.name) == NULL)) {
            describe_definition(schema->def.name, schema->def.description,
                                schema->free_form ? NULL : &schema->def.fields, call->result);
        }
    }
    ARRAY_EACH(&self->component_factories.entries, entry) {
        const world_component_factory_def *factory = entry->item;
        const world_schema *namesake = store_find_component(&w->store, entry->name);
        if ((namesake == NULL || namesake->declaration == NULL) &&
            disclosure_names_component(w, call->role, entry->name)) {
            describe_definition(entry->name, factory->description, factory->fields.count > 0 ? &factory->fields : NULL,
                                call->result);
        }
    }
    world_write_end(call->result);

    world_write_array(call->result, "kinds");
    ARRAY_EACH(&self->factories.entries, entry) {
        const world_factory_def *factory = entry->item;
        describe_definition(entry->name, factory->description, &factory->params, call->result);
    }
    world_write_end(call->result);

    if (call->role == WORLD_ADMIN) {
        world_write_array(call->result, "events");
        ARRAY_EACH(&w->events.declared, each) {
            describe_definition((*each)->name, (*each)->description, &(*each)->data, call->result);
        }
        world_write_end(call->result);
    }
    return true;
}

static const world_command_def commands[] = {
    {"get", "Describes an entity.", WORLD_FIELDS(get_params), WORLD_SPECTATOR, .run = run_get},
    {"find", "Lists the ids of the entities that match, in slot order.", WORLD_FIELDS(find_params), WORLD_SPECTATOR,
     .run = run_find},
    {"schemas",
     "Describes the components, the kinds of entity and, to admins, the engine's events.",
     {0},
     WORLD_SPECTATOR,
     .run = run_schemas},
};

void reading_commands_install(world *w)
{
    for (size_t i = 0; i < WORLD_COUNT(commands); i++) {
        world_register_command(w, &commands[i]);
    }
}
