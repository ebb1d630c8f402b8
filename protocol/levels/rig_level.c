// Writes a Rig scene that has been checked as a native level.

#include <stdlib.h>
#include <world/level.h>

#include "base/memory.h"
#include "base/text.h"
#include "protocol/folder.h"
#include "protocol/levels/rig.h"

static world_value member_of(const rig_entity *entity, const char *component, const char *member)
{
    return world_value_get(world_value_get(entity->components, component), member);
}

// Drivers

// Leaves the address in `address`, empty if the driver does nothing. Returns its target, or NULL if it is switched off.
static rig_entity *aim(const rig_scene *scene, world_value driver, world_buffer *address)
{
    rig_entity *target = NULL;
    address->size = 0;
    rig_resolve(scene, world_value_get(driver, "target"), &target, NULL);
    if (target == NULL || world_value_shape(world_value_get(driver, "source")) == WORLD_NULL) {
        return NULL;
    }
    rig_find_address(target, world_value_text(world_value_get(driver, "propertyKey")), address);
    return target;
}

static void survey_drivers(rig_scene *scene, const level_source *source)
{
    static const char *const kinds[] = {"rig.mod.binding", "rig.anim.tween"};
    world_buffer address = {0};
    size_t idle = 0;
    const char *first = NULL;
    ARRAY_EACH(&scene->entities, entity) {
        for (size_t i = 0; i < WORLD_COUNT(kinds); i++) {
            world_value driver = world_value_get(entity->components, kinds[i]);
            rig_entity *target = driver.bytes != NULL ? aim(scene, driver, &address) : NULL;
            if (target != NULL && address.size == 0) {
                first = idle++ == 0 ? entity->id : first;
            } else if (target != NULL && strncmp(world_buffer_text(&address), "euler.", strlen("euler.")) == 0) {
                target->has_euler = true;
            }
        }
    }
    if (idle > 0) {
        level_warn(source, "a propertyKey names no number of its target, so drives nothing: \"%.100s\" (%zu in all)",
                   first, idle);
    }
    world_buffer_free(&address);
}

// Components

// The native fields have Rig's names, but for two. `origin` gets what the way back needs.
static void write_native(const rig_scene *scene, const char *name, world_value component, world_writer *level,
                         world_writer *origin)
{
    world_write_object(level, name);
    WORLD_EACH_ITEM(component, member) {
        if (text_equal(member.key, "propertyKey")) {
            world_buffer address = {0};
            aim(scene, component, &address);
            world_write_text(level, "property", world_buffer_text(&address));
            world_write_object(origin, name);
            world_write_text(origin, "property", world_buffer_text(&address));
            world_write_value(origin, "propertyKey", member.value);
            world_write_end(origin);
            world_buffer_free(&address);
            continue;
        }
        world_write_value(level, member.key, member.value);
        if (text_equal(member.key, "gravity")) {
            world_write_boolean(level, "worldGravity", false);
        }
    }
    world_write_end_sorted(level);
    if (text_equal(name, "pointMass")) {
        world_write_object(origin, name);
        world_write_value(origin, "velocity", world_value_get(component, "velocity"));
        world_write_end(origin);
    }
}

static void write_euler(const rig_entity *entity, world_writer *level)
{
    float lanes[4] = {0, 0, 0, 1};
    WORLD_EACH_ITEM(world_value_get(entity->transform, "rotation"), lane) {
        lanes[lane.index] = (float)world_value_number(lane.value) + 0.0F;
    }
    world_vec3 angles = rig_euler_angles((world_quat){lanes[0], lanes[1], lanes[2], lanes[3]});
    world_write_object(level, "euler");
    world_write_array(level, "angles");
    world_write_number(level, NULL, angles.x);
    world_write_number(level, NULL, angles.y);
    world_write_number(level, NULL, angles.z);
    world_write_end(level);
    world_write_end(level);
}

// Returns whether the entity needs an origin.
static bool write_components(const rig_scene *scene, const rig_entity *entity, world_writer *level,
                             world_writer *origin)
{
    world_value native = world_value_get(entity->surveyed, RIG_NATIVE);
    world_writer_clear(origin);
    world_write_object(origin, NULL);
    world_write_object(level, "components");
    WORLD_EACH_ITEM(entity->surveyed, component) {
        const rig_schema *schema = rig_find_schema(component.key);
        if (rig_is_data(component.key)) {
            world_write_value(level, component.key, component.value);
        } else if (schema != NULL && schema->native[0] != 0 && world_value_get(native, schema->native).bytes == NULL) {
            write_native(scene, schema->native, component.value, level, origin);
        }
    }
    WORLD_EACH_ITEM(native, component) {
        if (!rig_is_component_key(component.key) && !text_equal(component.key, RIG_ORIGIN)) {
            world_write_value(level, component.key, component.value);
        }
    }
    if (entity->has_euler) {
        world_write_boolean(origin, "euler", true);
        if (world_value_get(native, "euler").bytes == NULL) {
            write_euler(entity, level);
        }
    }
    world_write_value(origin, "stableId", member_of(entity, "rig.meta.named", "stableId"));
    world_write_value(origin, "order", member_of(entity, "rig.spatial.relationship", "order"));
    if (entity->is_cut) {
        world_write_text(origin, "parent", entity->parent->id);
    }
    if (entity->transform.bytes == NULL) {
        world_write_boolean(origin, "noTransform", true);
    }
    world_write_end_sorted(origin);
    bool has_origin = world_value_count(world_writer_value(origin)) > 0;
    if (has_origin) {
        world_write_value(level, RIG_ORIGIN, world_writer_value(origin));
    }
    world_write_end_sorted(level);
    return has_origin;
}

// Entities

typedef struct sibling {
    size_t family, index;
    double order;
} sibling;

static int compare_siblings(const void *left, const void *right)
{
    const sibling *a = left;
    const sibling *b = right;
    if (a->family != b->family) {
        return a->family < b->family ? -1 : 1;
    }
    if (a->order != b->order) {
        return a->order < b->order ? -1 : 1;
    }
    return (a->index > b->index) - (a->index < b->index);
}

// The index of the entity for each slot. Children are listed in slot order, so siblings that have an `order` trade
// places among themselves. The caller frees it.
static size_t *arrange(const rig_scene *scene)
{
    size_t *indices = memory_zeroed(scene->entities.count + 1, sizeof *indices);
    ARRAY(sibling) places = {0};
    ARRAY(sibling) ranked = {0};
    for (size_t i = 0; i < scene->entities.count; i++) {
        const rig_entity *entity = &scene->entities.items[i];
        world_value order = member_of(entity, "rig.spatial.relationship", "order");
        size_t family = entity->parent != NULL ? (size_t)(entity->parent - scene->entities.items) + 1 : 0;
        indices[i] = i;
        if (order.bytes != NULL) {
            array_push(&places, ((sibling){family, i, 0}));
            array_push(&ranked, ((sibling){family, i, world_value_number(order)}));
        }
    }
    array_sort(&places, compare_siblings);
    array_sort(&ranked, compare_siblings);
    for (size_t i = 0; i < places.count; i++) {
        indices[places.items[i].index] = ranked.items[i].index;
    }
    array_free(&places);
    array_free(&ranked);
    return indices;
}

// Rig allows an empty tag, and we do not.
static void write_tags(world_value tags, world_writer *level)
{
    world_write_array(level, "tags");
    WORLD_EACH_ITEM(tags, tag) {
        if (world_value_text(tag.value)[0] != 0) {
            world_write_value(level, NULL, tag.value);
        }
    }
    world_write_end(level);
}

static void write_entities(rig_scene *scene, world_writer *level)
{
    size_t *indices = arrange(scene);
    world_writer origin = {0};
    world_write_array(level, "entities");
    for (size_t i = 0; i < scene->entities.count; i++) {
        const rig_entity *entity = &scene->entities.items[indices[i]];
        world_write_object(level, NULL);
        scene->has_origins |= write_components(scene, entity, level, &origin);
        world_write_text(level, "key", entity->id);
        world_write_value(level, "name", entity->name);
        if (entity->parent != NULL && !entity->is_cut) {
            world_write_text(level, "parent", entity->parent->id);
        } else {
            world_write_value(level, "parent",
                              world_value_get(world_value_get(entity->surveyed, RIG_AWAITED), "parent"));
        }
        if (world_value_get(entity->surveyed, RIG_PERSISTENT).bytes != NULL) {
            world_write_boolean(level, "persistent", true);
        }
        if (entity->tags.bytes != NULL) {
            write_tags(entity->tags, level);
        }
        world_write_value(level, "transform", entity->transform);
        world_write_end(level);
    }
    world_write_end(level);
    world_writer_free(&origin);
    free(indices);
}

// The rest of the level

static void write_schemas(const rig_scene *scene, world_value native, world_writer *level)
{
    map seen = {0};
    world_write_object(level, "schemas");
    if (scene->has_origins) {
        world_write_text(level, RIG_ORIGIN, "value");
    }
    ARRAY_EACH(&scene->entities, entity) {
        WORLD_EACH_ITEM(entity->surveyed, component) {
            if (rig_is_data(component.key) && map_get(&seen, map_digest_text(component.key)) == 0) {
                map_set(&seen, map_digest_text(component.key), 1);
                world_write_text(level, component.key, "value");
            }
        }
    }
    WORLD_EACH_ITEM(native, schema) {
        if (schema.key != NULL && !text_equal(schema.key, RIG_ORIGIN) &&
            map_get(&seen, map_digest_text(schema.key)) == 0) {
            world_write_value(level, schema.key, schema.value);
        }
    }
    world_write_end_sorted(level);
    map_free(&seen);
}

// A reference to a file of the package becomes a lazy asset, so a scene loads without its side files.
static void write_reference(const rig_entity *entity, world_writer *level)
{
    const char *path = text_or_empty(world_value_text(member_of(entity, "rig.media.asset_ref", "path")));
    folder_path full;
    if (path[0] == 0 || strchr(path, ':') != NULL || text_equal(entity->id, RIG_HEADER) ||
        !folder_resolve("data/", path, &full, NULL)) {
        return;
    }
    const char *kind = world_value_text(member_of(entity, "rig.media.asset_ref", "kind"));
    bool is_type = text_equal(kind, "image") || text_equal(kind, "audio") || text_equal(kind, "model");
    world_write_object(level, entity->id);
    world_write_text(level, "path", full.text);
    world_write_text(level, "priority", "lazy");
    world_write_text(level, "type", is_type ? kind : "file");
    world_write_end(level);
}

static void write_assets(const rig_scene *scene, world_value header, world_value native, world_writer *level)
{
    map taken = {0};
    world_write_object(level, "assets");
    if (world_value_count(header) > (world_value_get(header, RIG_LEVEL).bytes != NULL ? 1U : 0U)) {
        world_write_object(level, RIG_HEADER);
        world_write_object(level, "data");
        WORLD_EACH_ITEM(header, member) {
            if (!text_equal(member.key, RIG_LEVEL)) {
                world_write_value(level, member.key, member.value);
            }
        }
        world_write_end(level);
        world_write_end(level);
    }
    WORLD_EACH_ITEM(native, asset) {
        if (asset.key != NULL && !text_equal(asset.key, RIG_HEADER)) {
            map_set(&taken, map_digest_text(asset.key), 1);
            world_write_value(level, asset.key, asset.value);
        }
    }
    ARRAY_EACH(&scene->entities, entity) {
        if (taken.count == 0 || map_get(&taken, map_digest_text(entity->id)) == 0) {
            write_reference(entity, level);
        }
    }
    world_write_end_sorted(level);
    map_free(&taken);
}

void rig_write_level(rig_scene *scene, const level_source *source, world_writer *level)
{
    world_value header = world_value_get(source->document, "document");
    world_value native = world_value_get(header, RIG_LEVEL);
    survey_drivers(scene, source);
    world_write_object(level, NULL);
    write_assets(scene, header, world_value_get(native, "assets"), level);
    world_write_value(level, "behaviours", world_value_get(native, "behaviours"));
    write_entities(scene, level);
    world_write_value(level, "prefabs", world_value_get(native, "prefabs"));
    world_write_value(level, "resources", world_value_get(native, "resources"));
    write_schemas(scene, world_value_get(native, "schemas"), level);
    world_write_value(level, "scripts", world_value_get(native, "scripts"));
    world_write_value(level, "settings", world_value_get(native, "settings"));
    world_write_number(level, "version", WORLD_LEVEL_VERSION);
    world_write_end(level);
}
