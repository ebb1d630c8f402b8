// The scripts that an entity names, as data.

#include "scene/kinds/kinds.h"
#include "store/field.h"

static bool check_one(world *w, world_value value)
{
    static const world_field fields[] = {
        {"name", WORLD_STRING, .required = true},
        {"params", WORLD_VALUE, .shape = WORLD_OBJECT},
        {"enabled", WORLD_BOOL, .initial = {1}},
    };
    world_datum data[WORLD_COUNT(fields)];
    return fields_read(NULL, (world_fields)WORLD_FIELDS(fields), value, false, data, &w->error) &&
           (entity_check_name(data[0].text, &w->error) || world_error_within(&w->error, "name"));
}

static bool check(world *w, world_entity entity, world_value value, const world_datum *given, void *context)
{
    if (world_value_shape(value) != WORLD_ARRAY) {
        return check_one(w, value);
    }
    WORLD_EACH_ITEM(value, item) {
        if (!check_one(w, item.value)) {
            return world_error_within(&w->error, "[%zu]", item.index);
        }
    }
    return true;
}

static bool apply(world *w, world_entity entity, world_value value, const world_datum *given, void *context)
{
    world_schema *schema = context;
    if (!world_add(w, entity, schema)) {
        return false;
    }
    column_write_value(&schema->columns[0], id_slot(entity), value);
    return true;
}

static void describe(world *w, world_entity entity, world_writer *writer, const char *key, void *context)
{
    world_write_value(writer, key, world_get_value(w, entity, world_field_of(context, 0)));
}

void script_install(world *w)
{
    static const world_field stored[] = {{"scripts", WORLD_VALUE, .read_only = true}};
    static const world_schema_def def = {"script", "A script's name, params and enabled; or a list of such.",
                                         WORLD_FIELDS(stored)};
    world_schema *schema = world_register_component(w, &def);
    world_register_component_factory(w, &(world_component_factory_def){def.name, def.description, .check = check,
                                                                       .apply = apply, .describe = describe,
                                                                       .context = schema});
}
