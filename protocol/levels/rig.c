// Imports Rig documents: first every id, so that references may point forwards, then the components, then the
// hierarchy as a whole. Entities keep their order, and each id becomes a key.

#include "protocol/levels/rig.h"

#include <world/level.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/value.h"
#include "protocol/levels/format.h"

enum { KNOWN_MAJOR = 0, KNOWN_MINOR = 26, MOST_NAMED = 12 };

// The kinds of component that no schema reads.
typedef struct passed_over {
    const char *names[MOST_NAMED];
    size_t count;
    bool has_more;
} passed_over;

// Ids

// The map's key for an id: its digest, or the first after that which no other id has taken.
static uint64_t place_of(const rig_scene *scene, const char *id, uint64_t *number)
{
    for (uint64_t place = map_digest_text(id);; place++) {
        *number = map_get(&scene->number_of_id, place);
        INVARIANT(*number <= scene->entities.count);
        if (*number == 0 || text_equal(scene->entities.items[*number - 1].id, id)) {
            return place;
        }
    }
}

bool rig_resolve(const rig_scene *scene, world_value reference, rig_entity **found, world_error *error)
{
    *found = NULL;
    const char *id = world_value_text(reference);
    if (id == NULL) {
        world_shape shape = world_value_shape(reference);
        return shape == WORLD_NULL || world_error_set(error, WORLD_INVALID, "expected an entity's id or null, not %s",
                                                      value_shape_name(shape));
    }
    uint64_t number;
    place_of(scene, id, &number);
    if (number != 0) {
        *found = &scene->entities.items[number - 1];
        return true;
    }
    text_guess guess = {.wanted = id};
    for (size_t i = 0; i < scene->entities.count; i++) {
        text_guess_offer(&guess, scene->entities.items[i].id);
    }
    world_error_set(error, WORLD_NOT_FOUND, "no entity in the file has the id \"%.100s\"", id);
    return text_guess_suggest(&guess, error);
}

static bool expect_member(world_value object, const char *key, world_shape shape, world_error *error)
{
    return value_expect(world_value_get(object, key), shape, error) || world_error_within(error, "%s", key);
}

static bool add_entity(rig_scene *scene, world_value entry, world_error *error)
{
    static const world_field fields[] = {{.name = "id", .type = WORLD_VALUE},
                                         {.name = "components", .type = WORLD_VALUE}};
    world_datum data[WORLD_COUNT(fields)];
    if (!world_read_fields(NULL, (world_fields)WORLD_FIELDS(fields), entry, data, error) ||
        !expect_member(entry, "id", WORLD_TEXT, error) || !expect_member(entry, "components", WORLD_OBJECT, error)) {
        return false;
    }
    const char *id = world_value_text(data[0].given);
    uint64_t number;
    uint64_t place = place_of(scene, id, &number);
    if (number != 0) {
        world_error_set(error, WORLD_EXISTS, "\"%.100s\" is already the id of entities[%zu]", id, (size_t)number - 1);
        return world_error_within(error, "id");
    }
    if (id[0] == 0 || strlen(id) > WORLD_MAX_NAME_BYTES) {
        world_error_set(error, WORLD_INVALID, "an id takes from 1 to %d bytes", WORLD_MAX_NAME_BYTES);
        return world_error_within(error, "id");
    }
    array_push(&scene->entities, (rig_entity){.id = id, .components = data[1].given});
    map_set(&scene->number_of_id, place, scene->entities.count);
    return true;
}

// Components

static bool is_component_key(const char *key)
{
    static const char word[] = "abcdefghijklmnopqrstuvwxyz0123456789_";
    if (strncmp(key, "rig.", strlen("rig.")) != 0 && strncmp(key, "x.", strlen("x.")) != 0) {
        return false;
    }
    const char *group = strchr(key, '.') + 1;
    const char *dot = group + strspn(group, word);
    return dot > group && dot[0] == '.' && dot[1] != 0 && dot[1 + strspn(dot + 1, word)] == 0;
}

static void pass_over(passed_over *passed, const char *name)
{
    for (size_t i = 0; i < passed->count; i++) {
        if (text_equal(passed->names[i], name)) {
            return;
        }
    }
    if (passed->count < MOST_NAMED) {
        passed->names[passed->count++] = name;
    } else {
        passed->has_more = true;
    }
}

static bool read_component(const rig_scene *scene, rig_entity *entity, const world_item *component, passed_over *passed,
                           world_error *error)
{
    const rig_schema *schema = rig_find_schema(component->key);
    if (schema == NULL) {
        pass_over(passed, component->key);
        return is_component_key(component->key) ||
               world_error_set(error, WORLD_INVALID,
                               "a component is named rig.GROUP.NAME or x.VENDOR.NAME, in lower case");
    }
    world_datum data[WORLD_MAX_FIELDS];
    return value_expect(component->value, WORLD_OBJECT, error) &&
           world_read_fields(NULL, schema->fields, component->value, data, error) &&
           schema->read(scene, entity, component->value, data, error);
}

static bool read_entities(rig_scene *scene, world_value entries, passed_over *passed, world_error *error)
{
    WORLD_EACH_ITEM(entries, entry) {
        if (!add_entity(scene, entry.value, error)) {
            return world_error_within(error, "entities[%zu]", entry.index);
        }
    }
    for (size_t i = 0; i < scene->entities.count; i++) {
        WORLD_EACH_ITEM(scene->entities.items[i].components, component) {
            if (!read_component(scene, &scene->entities.items[i], &component, passed, error)) {
                return world_error_within(error, "entities[%zu].components[\"%.100s\"]", i, component.key);
            }
        }
    }
    return true;
}

static void warn_of(const passed_over *passed, const level_source *source)
{
    world_buffer list = {0};
    for (size_t i = 0; i < passed->count; i++) {
        world_buffer_print(&list, "%s%.60s", i > 0 ? ", " : "", passed->names[i]);
    }
    if (passed->count > 0) {
        level_warn(source, "these components are passed over: %s%s", world_buffer_text(&list),
                   passed->has_more ? " and others" : "");
    }
    world_buffer_free(&list);
}

// The hierarchy

// Each climb stops at the first entity that any climb has reached, so the whole search is linear.
static bool refuse_cycles(rig_scene *scene, world_error *error)
{
    ARRAY_EACH(&scene->entities, start) {
        rig_entity *at = start;
        for (; at != NULL && at->reached_from == NULL; at = at->parent) {
            at->reached_from = start;
        }
        if (at != NULL && at->parent != NULL && at->reached_from == start) {
            world_error_set(error, WORLD_CYCLE, "\"%.100s\" would be its own ancestor, through \"%.100s\"", at->id,
                            at->parent->id);
            return world_error_within(error, "entities[%td].components[\"rig.spatial.relationship\"].parent",
                                      at - scene->entities.items);
        }
    }
    return true;
}

// In Rig, a parent with no transform passes none down, not even its own parent's. Every entity of ours passes one
// down, so such a parent becomes a root, which leaves its descendants where Rig has them.
static void cut_chains(rig_scene *scene, const level_source *source)
{
    size_t count = 0;
    const char *first = NULL;
    ARRAY_EACH(&scene->entities, entity) {
        bool inherits = entity->parent != NULL && entity->parent->transform.bytes != NULL;
        if (inherits && entity->has_children && entity->transform.bytes == NULL) {
            entity->parent = NULL;
            first = count++ == 0 ? entity->id : first;
        }
    }
    if (count > 0) {
        level_warn(source, "a parent with no transform passes none down, so it becomes a root: \"%.100s\" (%zu in all)",
                   first, count);
    }
}

// The document

static void write_level(const rig_scene *scene, world_writer *level)
{
    world_write_object(level, NULL);
    world_write_array(level, "entities");
    for (size_t i = 0; i < scene->entities.count; i++) {
        const rig_entity *entity = &scene->entities.items[i];
        world_write_object(level, NULL);
        world_write_text(level, "key", entity->id);
        world_write_value(level, "name", entity->name);
        if (entity->parent != NULL) {
            world_write_text(level, "parent", entity->parent->id);
        }
        world_write_value(level, "tags", entity->tags);
        world_write_value(level, "transform", entity->transform);
        world_write_end(level);
    }
    world_write_end(level);
    world_write_number(level, "version", WORLD_LEVEL_VERSION);
    world_write_end(level);
}

static bool check_version(const level_source *source, world_error *error)
{
    const char *version = text_or_empty(world_value_text(world_value_get(source->document, "rig")));
    unsigned long parts[3];
    const char *at = version;
    for (size_t i = 0; i < WORLD_COUNT(parts); i++) {
        size_t size = strspn(at, "0123456789");
        if (size == 0 || at[size] != (i + 1 < WORLD_COUNT(parts) ? '.' : 0)) {
            world_error_set(error, WORLD_INVALID, "expected a version such as \"%d.%d.0\"", KNOWN_MAJOR, KNOWN_MINOR);
            return world_error_within(error, "rig");
        }
        parts[i] = strtoul(at, NULL, 10);
        at += size + 1;
    }
    if (parts[0] > KNOWN_MAJOR || parts[1] > KNOWN_MINOR) {
        level_warn(source, "Rig %.40s is newer than %d.%d, which this reader knows", version, KNOWN_MAJOR, KNOWN_MINOR);
    }
    return true;
}

static bool import(const level_source *source, world_writer *level, world_error *error)
{
    static const world_field envelope[] = {
        {.name = "rig", .type = WORLD_VALUE},
        {.name = "entities", .type = WORLD_VALUE},
        {.name = "document", .type = WORLD_VALUE, .shape = WORLD_OBJECT},
    };
    world_datum data[WORLD_COUNT(envelope)];
    rig_scene scene = {0};
    passed_over passed = {0};
    bool ok = world_read_fields(NULL, (world_fields)WORLD_FIELDS(envelope), source->document, data, error) &&
              check_version(source, error) && expect_member(source->document, "entities", WORLD_ARRAY, error) &&
              read_entities(&scene, data[1].given, &passed, error) && refuse_cycles(&scene, error);
    if (ok) {
        warn_of(&passed, source);
        cut_chains(&scene, source);
        write_level(&scene, level);
    }
    array_free(&scene.entities);
    map_free(&scene.number_of_id);
    return ok;
}

static bool recognises(world_value document)
{
    return world_value_get(document, "rig").bytes != NULL;
}

const level_format rig_format = {.recognises = recognises, .import = import};
