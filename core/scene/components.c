// Setting components from values. A kind is a component factory if there is one of that name, or else a component.

#include "base/value.h"
#include "scene/scene.h"
#include "store/field.h"

typedef struct component_kind {
    const world_component_factory_def *factory;
    world_schema *schema;
} component_kind;

bool world_register_component_factory(world *w, const world_component_factory_def *def)
{
    if (!runtime_may_register(w, "component factory", def->name)) {
        return false;
    }
    if (def->apply == NULL) {
        return world_fail(w, WORLD_INVALID, "component factory \"%s\" has no apply function", def->name);
    }
    if (!fields_admit(&w->store, def->fields, &w->error)) {
        return world_error_at(&w->error, "component factory \"%s\"", def->name);
    }
    world_component_factory_def *kept = arena_copy(&w->code, def, sizeof *def);
    kept->name = arena_copy_text(&w->code, def->name);
    kept->description = arena_copy_text(&w->code, text_or_empty(def->description));
    kept->fields = fields_keep(&w->store, def->fields, &w->code);
    return registry_add(&scene_of(w)->component_factories, kept->name, kept) ||
           world_fail(w, WORLD_EXISTS, "there is already a component factory named \"%s\"", def->name);
}

static bool find_kind(world *w, const char *name, component_kind *kind)
{
    const registry *factories = &scene_of(w)->component_factories;
    *kind = (component_kind){registry_find(factories, name), store_find_component(&w->store, name)};
    if (kind->schema != NULL && kind->schema->declaration != NULL) {
        kind->factory = NULL;
    }
    if (kind->factory != NULL || (kind->schema != NULL && !kind->schema->def.internal)) {
        return true;
    }
    text_guess guess = {.wanted = name};
    store_offer_components(&w->store, &guess);
    registry_offer(factories, &guess);
    world_fail(w, WORLD_INVALID, "unknown component \"%.100s\"", name);
    return text_guess_suggest(&guess, &w->error);
}

static bool read_fields(world *w, component_kind kind, world_entity entity, world_value value, world_datum *data)
{
    if (kind.factory != NULL) {
        return kind.factory->fields.count == 0 ||
               fields_read_for(&w->store, kind.factory->fields, value, kind.schema, entity, data, &w->error);
    }
    if (kind.schema->free_form) {
        return true;
    }
    world_fields fields = kind.schema->def.fields;
    if (!fields_read_for(&w->store, fields, value, kind.schema, entity, data, &w->error)) {
        return false;
    }
    for (size_t i = 0; i < fields.count; i++) {
        if (fields.items[i].read_only && data[i].given.bytes != NULL) {
            world_fail(w, WORLD_FORBIDDEN, "is read-only");
            return world_error_within(&w->error, "%s", fields.items[i].name);
        }
    }
    return true;
}

static bool check(world *w, component_kind kind, world_entity entity, world_value value, world_datum *data)
{
    if (!read_fields(w, kind, entity, value, data)) {
        return false;
    }
    if (kind.factory == NULL || kind.factory->check == NULL) {
        return true;
    }
    w->read_only++;
    bool sound = kind.factory->check(w, entity, value, data, kind.factory->context);
    w->read_only--;
    return sound;
}

bool component_comes_last(const world *w, const char *name)
{
    const world_component_factory_def *factory = registry_find(&scene_of(w)->component_factories, name);
    return factory != NULL && factory->last;
}

bool component_check(world *w, const char *name, world_entity entity, world_value value)
{
    component_kind kind;
    world_datum data[WORLD_MAX_FIELDS];
    return find_kind(w, name, &kind) && check(w, kind, entity, value, data);
}

bool component_check_names(world *w, const char *name, world_value value)
{
    component_kind kind;
    if (!find_kind(w, name, &kind)) {
        return false;
    }
    world_fields fields = kind.factory != NULL ? kind.factory->fields : kind.schema->def.fields;
    bool takes_any = kind.factory != NULL ? fields.count == 0 : kind.schema->free_form;
    if (takes_any || value_is_nothing(value)) {
        return true;
    }
    bool sound = value_expect(value, WORLD_OBJECT, &w->error);
    WORLD_EACH_ITEM(value, item) {
        sound = sound && fields_find(fields, item.key, &w->error) != NO_SLOT;
    }
    return sound;
}

void component_write_merged(column *values, size_t slot, world_value value)
{
    if (value.bytes == NULL) {
        return;
    }
    world_value old = column_value(values, slot);
    if (world_value_shape(old) != WORLD_OBJECT || world_value_shape(value) != WORLD_OBJECT) {
        column_write_value(values, slot, value);
        return;
    }
    world_writer merged = {0};
    value_write_merged(&merged, NULL, old, value);
    column_write_value(values, slot, world_writer_value(&merged));
    world_writer_free(&merged);
}

static bool apply(world *w, component_kind kind, world_entity entity, world_value value)
{
    world_datum data[WORLD_MAX_FIELDS];
    if (!runtime_check_alive(w, entity) || !check(w, kind, entity, value, data)) {
        return false;
    }
    if (kind.factory != NULL) {
        if (!runtime_enter(w)) {
            return false;
        }
        w->membership.held++;
        bool applied = kind.factory->apply(w, entity, value, data, kind.factory->context);
        w->membership.held--;
        runtime_leave(w);
        membership_sweep(w);
        return applied;
    }
    size_t slot = id_slot(entity);
    if (!schema_has(kind.schema, slot)) {
        schema_add(kind.schema, slot);
    }
    if (kind.schema->free_form) {
        component_write_merged(&kind.schema->columns[0], slot, value);
    } else {
        schema_write_given(kind.schema, slot, data);
    }
    membership_sweep(w);
    return true;
}

bool component_apply(world *w, const char *name, world_entity entity, world_value value)
{
    component_kind kind;
    return find_kind(w, name, &kind) && apply(w, kind, entity, value);
}

bool component_set(world *w, const char *name, world_entity entity, world_value value)
{
    component_kind kind;
    return find_kind(w, name, &kind) && (apply(w, kind, entity, value) || world_error_within(&w->error, "%s", name));
}

bool world_create_component_now(world *w, const char *kind, world_entity entity, world_value value)
{
    world_writer scratch = {0};
    bool done = runtime_may_change(w, entity) && runtime_accept_value(w, &value, &scratch) &&
                component_set(w, kind, entity, value);
    world_writer_free(&scratch);
    return done;
}

bool world_remove_component_now(world *w, const char *name, world_entity entity)
{
    component_kind kind;
    if (!runtime_may_change(w, entity) || !find_kind(w, name, &kind)) {
        return false;
    }
    if (kind.factory == NULL || kind.factory->remove == NULL) {
        return kind.schema != NULL ? world_remove(w, entity, kind.schema)
                                   : world_fail(w, WORLD_INVALID, "%s cannot be removed", name);
    }
    if (!runtime_enter(w)) {
        return false;
    }
    bool removed = kind.factory->remove(w, entity, kind.factory->context);
    runtime_leave(w);
    membership_sweep(w);
    return removed;
}
