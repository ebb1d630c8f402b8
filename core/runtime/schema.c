// Components, tables and rows, for users.

#include <inttypes.h>

#include "runtime/runtime.h"
#include "store/field.h"

static world_schema *add_schema(world *w, const world_schema_def *def, const char *what,
                                world_schema *(*add)(store *, const world_schema_def *, world_error *))
{
    if (!runtime_may_register(w, what, def->name)) {
        return NULL;
    }
    if (strchr(def->name, ':') != NULL) {
        world_fail(w, WORLD_INVALID, "%s \"%s\": names with a ':' are reserved", what, def->name);
        return NULL;
    }
    world_schema *schema = add(&w->store, def, &w->error);
    if (schema == NULL) {
        world_error_at(&w->error, "%s \"%s\"", what, def->name);
    }
    return schema;
}

world_schema *world_register_component(world *w, const world_schema_def *def)
{
    return add_schema(w, def, "component", store_add_component);
}

world_schema *world_register_table(world *w, const world_schema_def *def)
{
    return add_schema(w, def, "table", store_add_table);
}

world_schema *world_find_component(world *w, const char *name)
{
    return schema_pin(store_require_component(&w->store, name, &w->error));
}

const world_schema_def *world_schema_definition(const world_schema *schema)
{
    return &schema->def;
}

bool world_read_fields(world *w, world_fields fields, world_value object, world_datum *data, world_error *error)
{
    return fields_read(w != NULL ? &w->store : NULL, fields, object, false, data, error);
}

bool world_has(const world *w, world_id id, const world_schema *schema)
{
    return schema != NULL && schema_has_id(schema, id);
}

static bool check_kind(world *w, const world_schema *schema, bool component)
{
    if (schema == NULL || schema_is_retired(schema)) {
        return world_fail(w, WORLD_INVALID, "no such %s is declared", component ? "component" : "table");
    }
    if (strchr(schema->def.name, ':') != NULL) {
        return world_fail(w, WORLD_FORBIDDEN, "the rows of %s are the engine's to add and remove", schema->def.name);
    }
    return schema_is_component(schema) == component ||
           world_fail(w, WORLD_INVALID, "%s is not a %s", schema->def.name, component ? "component" : "table");
}

bool world_add(world *w, world_entity entity, world_schema *component)
{
    if (!runtime_may_change(w, entity) || !check_kind(w, component, true)) {
        return false;
    }
    if (!schema_has(component, id_slot(entity))) {
        schema_add(component, id_slot(entity));
        membership_sweep(w);
    }
    return true;
}

static bool remove_row(world *w, world_id id, world_schema *rows)
{
    if (!runtime_may_write(w) || !check_kind(w, rows, false)) {
        return false;
    }
    if (!schema_has_id(rows, id)) {
        return world_fail(w, WORLD_NOT_FOUND, "%s has no row %" PRIu64, rows->def.name, id);
    }
    table_remove_slot(rows->table, id_slot(id));
    return true;
}

bool world_remove(world *w, world_id id, world_schema *schema)
{
    if (schema == NULL) {
        return world_fail(w, WORLD_INVALID, "no such component or table is declared");
    }
    if (!schema_is_component(schema)) {
        return remove_row(w, id, schema);
    }
    if (!runtime_may_change(w, id) || !check_kind(w, schema, true)) {
        return false;
    }
    if (schema->permanent) {
        return world_fail(w, WORLD_INVALID, "every entity has a %s, so it cannot be removed", schema->def.name);
    }
    schema_remove(schema, id_slot(id) / PAGE_SLOTS, bit_of(id_slot(id)));
    membership_sweep(w);
    return true;
}

world_id world_add_row(world *w, world_schema *rows)
{
    size_t slot = runtime_may_write(w) && check_kind(w, rows, false) ? table_add(rows->table, &w->error) : NO_SLOT;
    return slot != NO_SLOT ? table_id(rows->table, slot) : 0;
}

world_id world_next(const world *w, const world_schema *schema, world_id after)
{
    size_t slot = schema != NULL ? schema_next(schema, after != 0 ? id_slot(after) + 1 : 0) : NO_SLOT;
    return slot != NO_SLOT ? table_id(schema->table, slot) : 0;
}

size_t world_count(const world *w, const world_schema *schema)
{
    return schema != NULL ? schema->count : 0;
}
