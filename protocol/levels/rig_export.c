// Writes a world as a Rig document. What Rig has no schema for goes under `x.worldd`, which the importer reads back.

#include <math.h>
#include <world/world.h>

#include "base/text.h"
#include "base/value.h"
#include "protocol/levels/rig.h"
#include "scene/export.h"
#include "scene/scene.h"
#include "store/field.h"

// The entity that is being written.
typedef struct subject {
    world *w;
    world_entity entity;
    world_value origin;
    world_value entry; // as the native level has it
    world_writer *out;
} subject;

// An entity with no key gets an id that is no other's key.
static void write_id(world *w, world_entity entity, world_writer *out, const char *key)
{
    if (world_exists(w, entity)) {
        export_key(w, entity, out, key);
    } else {
        world_write_null(out, key);
    }
}

// Components with a Rig schema

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool has_no_transform(world *w, world_entity entity)
{
    world_schema *origins = store_find_component(&w->store, RIG_ORIGIN);
    world_value origin = world_get_value(w, entity, world_field_of(origins, 0));
    world_transform t = world_get_transform(w, entity);
    return world_value_boolean(world_value_get(origin, "noTransform")) && t.position.x == 0 && t.position.y == 0 &&
           t.position.z == 0 && t.rotation.x == 0 && t.rotation.y == 0 && t.rotation.z == 0 && t.scale.x == 1 &&
           t.scale.y == 1 && t.scale.z == 1;
}

// The key that means a driver's address in Rig, or NULL if none is sure to.
static const char *property_key(const subject *self, const world_item *driver)
{
    world_value address = world_value_get(driver->value, "property");
    world_value read = world_value_get(self->origin, driver->key);
    if (world_value_equal(address, world_value_get(read, "property"))) {
        return world_value_text(world_value_get(read, "propertyKey"));
    }
    world_entity target = value_id(world_value_get(driver->value, "target"));
    const char *text = text_or_empty(world_value_text(address));
    bool is_plain = starts_with(text, "transform.position.") || starts_with(text, "transform.scale.");
    return is_plain && !has_no_transform(self->w, target != 0 ? target : self->entity) ? text + strlen("transform.")
                                                                                       : NULL;
}

// NULL if the component has no Rig schema, or says more than its schema can.
static const rig_schema *schema_for(const subject *self, const world_item *component)
{
    const rig_schema *schema = rig_find_native(component->key);
    if (schema == NULL ||
        (world_value_get(component->value, "property").bytes != NULL && property_key(self, component) == NULL)) {
        return NULL;
    }
    WORLD_EACH_ITEM(world_value_get(component->value, "gravity"), lane) {
        if (world_value_number(lane.value) != 0 &&
            world_value_boolean(world_value_get(component->value, "worldGravity"))) {
            return NULL;
        }
    }
    return schema;
}

static void write_as_rig(const subject *self, const rig_schema *schema, const world_item *component)
{
    world_value read = world_value_get(self->origin, component->key);
    bool is_aimed = text_or_empty(world_value_text(world_value_get(component->value, "property")))[0] != 0;
    bool falls_with_world = world_value_boolean(world_value_get(component->value, "worldGravity"));
    world_write_object(self->out, schema->name);
    for (size_t i = 0; i < schema->fields.count; i++) {
        const char *name = schema->fields.items[i].name;
        world_value value = world_value_get(component->value, name);
        bool is_no_limit =
            (text_equal(name, "min") || text_equal(name, "max")) && fabs(world_value_number(value)) > 3.5e38;
        if (text_equal(name, "propertyKey")) {
            world_write_text(self->out, name, property_key(self, component));
        } else if (text_equal(name, "target") || text_equal(name, "source")) {
            write_id(self->w, value_id(value) == 0 && is_aimed ? self->entity : value_id(value), self->out, name);
        } else if (text_equal(name, "velocity") && read.bytes != NULL) {
            // In Rig this is the velocity at launch, even in a file that is saved in flight.
            world_write_value(self->out, name, world_value_get(read, name));
        } else if (!is_no_limit && !(text_equal(name, "gravity") && falls_with_world)) {
            world_write_value(self->out, name, value);
        }
    }
    world_write_end(self->out);
}

// Other components

static bool is_rig_data(world *w, const char *name)
{
    const world_schema *schema = store_find_component(&w->store, name);
    return schema != NULL && schema->free_form && rig_is_component_key(name) && rig_is_data(name);
}

// Whether the importer will make this very `euler` again.
static bool is_implied_euler(const subject *self, const world_item *component)
{
    if (!text_equal(component->key, "euler") || !world_value_boolean(world_value_get(self->origin, "euler"))) {
        return false;
    }
    world_vec3 implied = rig_euler_angles(world_get_transform(self->w, self->entity).rotation);
    world_vec3 held = world_get_vec3(self->w, self->entity, world_find_property(self->w, "euler.angles"));
    return implied.x == held.x && implied.y == held.y && implied.z == held.z;
}

// Closes the object in `part`, and frees it.
static void finish_part(world_writer *out, const char *key, world_writer *part)
{
    world_write_end(part);
    export_unless_empty(out, key, part);
    world_writer_free(part);
}

static void write_components(const subject *self, world_value components)
{
    world_writer native = {0};
    world_write_object(&native, NULL);
    WORLD_EACH_ITEM(components, component) {
        const rig_schema *schema = schema_for(self, &component);
        if (schema != NULL) {
            write_as_rig(self, schema, &component);
        } else if (text_equal(component.key, "transform")) {
            world_write_value(self->out, "rig.spatial.transform",
                              has_no_transform(self->w, self->entity) ? (world_value){0} : component.value);
        } else if (is_rig_data(self->w, component.key)) {
            world_write_value(self->out, component.key, component.value);
        } else if (!text_equal(component.key, RIG_ORIGIN) && !is_implied_euler(self, &component)) {
            world_write_value(&native, component.key,
                              world_value_get(world_value_get(self->entry, "components"), component.key));
        }
    }
    finish_part(self->out, RIG_NATIVE, &native);
}

// Entities

static void write_identity(const subject *self)
{
    world *w = self->w;
    world_value stable_id = world_value_get(self->origin, "stableId");
    if (world_get_name(w, self->entity)[0] != 0 || stable_id.bytes != NULL) {
        world_write_object(self->out, "rig.meta.named");
        world_write_text(self->out, "name", world_get_name(w, self->entity));
        world_write_value(self->out, "stableId", stable_id);
        world_write_end(self->out);
    }
    if (world_value_count(world_get_tags(w, self->entity)) > 0) {
        world_write_object(self->out, "rig.meta.tags");
        world_write_value(self->out, "tags", world_get_tags(w, self->entity));
        world_write_end(self->out);
    }
}

static void write_relationship(const subject *self)
{
    world *w = self->w;
    const char *parent = world_value_text(world_value_get(self->entry, "parent"));
    const char *cut_from = world_value_text(world_value_get(self->origin, "parent"));
    if (parent == NULL && cut_from != NULL && has_no_transform(w, self->entity) &&
        entity_with_key(&w->store, cut_from) != 0) {
        parent = cut_from;
    }
    if (parent != NULL && model_named_by(w, parent) != 0 && entity_with_key(&w->store, parent) == 0) {
        world_write_object(self->out, RIG_AWAITED);
        world_write_text(self->out, "parent", parent);
        world_write_end(self->out);
        parent = NULL;
    }
    world_value order = world_value_get(self->origin, "order");
    if (parent != NULL || order.bytes != NULL) {
        world_write_object(self->out, "rig.spatial.relationship");
        world_write_text(self->out, "parent", parent);
        world_write_value(self->out, "order", order);
        world_write_end(self->out);
    }
}

static void write_entity(world *w, world_entity entity, world_value described, world_value entry, world_writer *out)
{
    world_value components = world_value_get(described, "components");
    subject self = {w, entity, world_value_get(components, RIG_ORIGIN), entry, out};
    world_write_object(out, NULL);
    write_id(w, entity, out, "id");
    world_write_object(out, "components");
    write_identity(&self);
    write_relationship(&self);
    write_components(&self, components);
    if (world_value_boolean(world_value_get(described, "persistent"))) {
        world_write_object(out, RIG_PERSISTENT);
        world_write_end(out);
    }
    world_write_end_sorted(out);
    world_write_end(out);
}

// The header

// Each of these tells whether the importer would make a member of the native level again without being told.
typedef bool implied_test(world *w, const world_item *member);

static bool is_implied_setting(world *w, const world_item *setting)
{
    world_fields fields = w->globals->def.fields;
    world_writer scratch = {0};
    bool is_initial =
        export_is_initial(&fields.items[fields_find(fields, setting->key, NULL)], setting->value, &scratch);
    world_writer_free(&scratch);
    return is_initial;
}

static bool is_implied_schema(world *w, const world_item *schema)
{
    return text_equal(schema->key, RIG_ORIGIN) || is_rig_data(w, schema->key);
}

static bool is_implied_asset(world *w, const world_item *asset)
{
    const world_schema *references = store_find_component(&w->store, "rig.media.asset_ref");
    return text_equal(asset->key, RIG_HEADER) || world_has(w, entity_with_key(&w->store, asset->key), references);
}

static void write_rest(world *w, const world_item *section, implied_test *is_implied, world_writer *out)
{
    world_writer rest = {0};
    world_write_object(&rest, NULL);
    WORLD_EACH_ITEM(section->value, member) {
        if (!is_implied(w, &member)) {
            world_write_value(&rest, member.key, member.value);
        }
    }
    finish_part(out, section->key, &rest);
}

static void write_level(world *w, world_value native, world_writer *out)
{
    world_writer level = {0};
    world_write_object(&level, NULL);
    WORLD_EACH_ITEM(native, section) {
        if (text_equal(section.key, "settings")) {
            write_rest(w, &section, is_implied_setting, &level);
        } else if (text_equal(section.key, "schemas")) {
            write_rest(w, &section, is_implied_schema, &level);
        } else if (text_equal(section.key, "assets")) {
            write_rest(w, &section, is_implied_asset, &level);
        } else if (!text_equal(section.key, "entities") && !text_equal(section.key, "version")) {
            world_write_value(&level, section.key, section.value);
        }
    }
    finish_part(out, RIG_LEVEL, &level);
}

static void write_header(world *w, world_value native, world_writer *out)
{
    world_writer header = {0};
    world_write_object(&header, NULL);
    WORLD_EACH_ITEM(world_find_asset(w, RIG_HEADER).data, member) {
        if (member.key != NULL && !text_equal(member.key, RIG_LEVEL)) {
            world_write_value(&header, member.key, member.value);
        }
    }
    write_level(w, native, &header);
    finish_part(out, "document", &header);
}

bool rig_export(world *w, world_value native, world_writer *document, world_buffer *warnings)
{
    world_writer described = {0};
    bool whole = true;
    size_t unkeyed = 0;
    world_item entry = world_value_first(world_value_get(native, "entities"));
    world_write_object(document, NULL);
    world_write_text(document, "rig", "0.26.0");
    write_header(w, native, document);
    world_write_array(document, "entities");
    for (world_entity entity = world_next_entity(w, 0); entity != 0 && whole; entity = world_next_entity(w, entity)) {
        world_writer_clear(&described);
        whole = world_describe_entity(w, entity, &described, NULL);
        write_entity(w, entity, world_writer_value(&described), entry.value, document);
        world_value_next(&entry);
        unkeyed += world_get_key(w, entity)[0] == 0;
    }
    world_write_end(document);
    world_write_end(document);
    world_writer_free(&described);
    if (unkeyed > 0 && warnings != NULL) {
        world_buffer_print(warnings, "Rig needs an id for each entity, so those with no key get one (%zu in all)\n",
                           unkeyed);
    }
    return whole;
}
