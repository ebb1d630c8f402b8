// Aims at a number by its address: a property, or a path that goes on into a free-form component.

#include "scene/drivers/drivers.h"

#include "base/memory.h"
#include "store/query.h"

enum { MOST_KNOWN_AIMS = 1 << 16 };

typedef struct aim {
    world_property property;
    const char *path; // inside a free-form component, or NULL
} aim;

typedef struct known_aim {
    blob *address; // which the aim's path points into
    aim found;
} known_aim;

static aim find_aim(world *w, const char *address, world_error *error)
{
    aim found = {store_find_property(&w->store, address, error), NULL};
    if (found.property.schema != NULL && !found.property.schema->free_form) {
        return found;
    }
    // A component's name may have dots of its own.
    char *name = memory_copy_text(address);
    for (char *dot = strrchr(name, '.'); dot != NULL && found.path == NULL; dot = strrchr(name, '.')) {
        *dot = 0;
        world_schema *schema = store_find_component(&w->store, name);
        if (schema != NULL && schema->free_form) {
            found = (aim){world_field_of(schema, 0), address + (dot - name) + 1};
        }
    }
    free(name);
    return found;
}

static void forget_aims(driver_aims *self)
{
    ARRAY_EACH(&self->known, each) {
        blob_release(each->address);
    }
    array_free(&self->known);
    map_free(&self->places);
}

void driver_aims_free(driver_aims *self)
{
    forget_aims(self);
    world_writer_free(&self->changed);
}

static aim recall_aim(world *w, driver_aims *self, blob *address)
{
    if (self->epoch != w->store.schema_epoch || self->known.count == MOST_KNOWN_AIMS) {
        forget_aims(self);
        self->epoch = w->store.schema_epoch;
    }
    size_t place = map_get(&self->places, address->digest);
    if (place == 0 || !blob_equal(self->known.items[place - 1].address, address)) {
        blob_retain(address);
        array_push(&self->known, ((known_aim){address, find_aim(w, blob_text(address), NULL)}));
        place = self->known.count;
        map_set(&self->places, address->digest, place);
    }
    return self->known.items[place - 1].found;
}

static const world_field *field_of(world_property property)
{
    return &property.schema->def.fields.items[property.field];
}

static bool check_address(world *w, const char *address)
{
    if (!entity_check_name(address, &w->error)) {
        return false;
    }
    aim found = find_aim(w, address, &w->error);
    if (found.path != NULL || found.property.schema == NULL) {
        return found.path != NULL;
    }
    const world_field *field = field_of(found.property);
    const type_info *type = &type_infos[field->type];
    if (!schema_is_component(found.property.schema) || field->read_only) {
        return world_fail(w, WORLD_FORBIDDEN, "%s cannot be driven", address);
    }
    if (type->float_lanes > 1 && found.property.lane == 0) {
        return world_fail(w, WORLD_INVALID, "%s is a %s; name one lane, such as %s.%c", address, type->name, address,
                          type_lane_names(field->type)[0]);
    }
    return (field->type != WORLD_ENTITY && !type->is_handle) ||
           world_fail(w, WORLD_INVALID, "%s holds %s, not a number", address, type->name);
}

bool driver_check(world *w, const world_datum *fields)
{
    const char *address = fields[DRIVER_PROPERTY].text;
    return address[0] == 0 || check_address(w, address) || world_error_within(&w->error, "property");
}

// A step is a member's name, or a lane's letter in an array.
static bool is_step(const world_item *item, const char *step, size_t size)
{
    if (item->key != NULL) {
        return strncmp(item->key, step, size) == 0 && item->key[size] == 0;
    }
    return size == 1 && item->index < 4 && (step[0] == "xyzw"[item->index] || step[0] == "rgba"[item->index]);
}

// NOLINTNEXTLINE(misc-no-recursion): a value's depth is bounded
static void write_changed(world_writer *writer, const char *key, world_value value, const char *path, double number,
                          bool adds)
{
    world_shape shape = world_value_shape(value);
    if (path[0] == 0 && shape == WORLD_NUMBER) {
        world_write_number(writer, key, number + (adds ? world_value_number(value) : 0));
    } else if (path[0] == 0 && shape == WORLD_BOOLEAN) {
        world_write_boolean(writer, key, number + (adds && world_value_boolean(value)) >= 0.5);
    } else if (path[0] == 0 || (shape != WORLD_OBJECT && shape != WORLD_ARRAY)) {
        world_write_value(writer, key, value);
    } else {
        size_t size = strcspn(path, ".");
        (shape == WORLD_OBJECT ? world_write_object : world_write_array)(writer, key);
        WORLD_EACH_ITEM(value, item) {
            if (is_step(&item, path, size)) {
                write_changed(writer, item.key, item.value, path + size + (path[size] != 0), number, adds);
            } else {
                world_write_value(writer, item.key, item.value);
            }
        }
        world_write_end(writer);
    }
}

void driver_write(world *w, const world_schema *driver, size_t slot, double number, bool adds)
{
    world_entity target = driver_field(driver, slot, DRIVER_TARGET).entity;
    target = target != 0 ? target : table_id(driver->table, slot);
    driver_aims *aims = &scene_of(w)->aims;
    blob *address = COLUMN_GET(&driver->columns[DRIVER_PROPERTY], blob *, slot);
    aim found = address != NULL ? recall_aim(w, aims, address) : (aim){0};
    if (found.property.schema == NULL || !schema_is_component(found.property.schema) ||
        !world_has(w, target, found.property.schema)) {
        return;
    }
    if (found.path != NULL) {
        column *values = &found.property.schema->columns[0];
        world_writer_clear(&aims->changed);
        write_changed(&aims->changed, NULL, column_value(values, id_slot(target)), found.path, number, adds);
        column_write_value(values, id_slot(target), world_writer_value(&aims->changed));
        return;
    }
    const world_field *field = field_of(found.property);
    number += adds ? world_get_number(w, target, found.property) : 0;
    if (field_has_range(field)) {
        number = number < field->min ? field->min : number;
        number = number > field->max ? field->max : number;
    }
    world_set_number(w, target, found.property, number);
}

void driver_add(world *w, const data_kind *kind, world_update_function *update)
{
    world_schema *schema = kinds_add(w, kind);
    world_register_system(w, &(world_system_def){.name = kind->def.name, .update = update, .context = schema});
}
