// What the kinds that are plain data share.

#include "scene/kinds/kinds.h"

#include "base/value.h"
#include "scene/assets.h"
#include "store/field.h"

typedef struct installed_kind {
    const data_kind *kind;
    world_schema *schema;
} installed_kind;

static bool names_asset(const data_kind *kind, const world_datum *given)
{
    return kind->has_source && given[0].text[0] != 0;
}

static bool check(world *w, world_entity entity, world_value value, const world_datum *given, void *context)
{
    const installed_kind *self = context;
    if (names_asset(self->kind, given) && !assets_check(w, given[0].text, NULL)) {
        return world_error_within(&w->error, "asset");
    }
    if (self->kind->check == NULL) {
        return true;
    }
    world_datum after[WORLD_MAX_FIELDS];
    bool is_change = schema_has_id(self->schema, entity);
    for (size_t i = 0; i < self->schema->def.fields.count; i++) {
        bool kept = is_change && given[i].given.bytes == NULL;
        after[i] = kept ? field_datum(&self->schema->columns[i], id_slot(entity)) : given[i];
    }
    return self->kind->check(w, after);
}

static bool apply(world *w, world_entity entity, world_value value, const world_datum *given, void *context)
{
    const installed_kind *self = context;
    if (!world_add(w, entity, self->schema)) {
        return false;
    }
    schema_write_given(self->schema, id_slot(entity), given);
    if (names_asset(self->kind, given)) {
        world_use_asset(w, column_text(&self->schema->columns[0], id_slot(entity)));
    }
    return self->kind->applied == NULL || self->kind->applied(w, entity);
}

static bool take(world *w, world_entity entity, void *context)
{
    const installed_kind *self = context;
    return world_remove(w, entity, self->schema) && (self->kind->removed == NULL || self->kind->removed(w, entity));
}

static bool create(world *w, world_entity entity, const world_datum *params, void *context)
{
    return apply(w, entity, (world_value){0}, params, context);
}

static bool check_params(world *w, const world_datum *params, void *context)
{
    return check(w, 0, (world_value){0}, params, context);
}

world_schema *kinds_add(world *w, const data_kind *kind)
{
    const world_schema_def *def = &kind->def;
    installed_kind *self = arena_allocate(&w->code, sizeof *self);
    *self = (installed_kind){kind, world_register_component(w, def)};
    if (kind->has_source || kind->check != NULL || kind->applied != NULL) {
        world_register_component_factory(w, &(world_component_factory_def){def->name, def->description, def->fields,
                                                                           check, apply, take, .context = self});
    }
    if (kind->is_factory) {
        world_register_factory(
            w, &(world_factory_def){def->name, def->description, def->fields, create, self, check_params});
    }
    return self->schema;
}

bool kinds_check_numbers(world *w, world_value list, size_t group)
{
    static const world_field number = {.name = "number", .type = WORLD_F32};
    size_t count = 0;
    WORLD_EACH_ITEM(list, item) {
        world_datum datum;
        if (!field_read(NULL, &number, item.value, &datum, &w->error)) {
            return world_error_within(&w->error, "[%zu]", item.index);
        }
        count++;
    }
    return count % group == 0 ||
           world_fail(w, WORLD_INVALID, "has %zu numbers, which is not a multiple of %zu", count, group);
}
