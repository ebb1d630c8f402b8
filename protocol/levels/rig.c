// Imports Rig documents: first every id, so that references may point forwards, then the components, then the
// hierarchy as a whole. Each id becomes a key.

#include "protocol/levels/rig.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/value.h"
#include "protocol/levels/format.h"

enum { KNOWN_MAJOR = 0, KNOWN_MINOR = 26, MOST_NAMED = 12 };

// The kinds of `rig.` component that no schema reads.
typedef struct unknown_kinds {
    const char *names[MOST_NAMED];
    size_t count;
    bool has_more;
} unknown_kinds;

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

bool rig_is_component_key(const char *key)
{
    static const char word[] = "abcdefghijklmnopqrstuvwxyz0123456789_";
    if (strncmp(key, "rig.", strlen("rig.")) != 0 && strncmp(key, "x.", strlen("x.")) != 0) {
        return false;
    }
    const char *group = strchr(key, '.') + 1;
    const char *dot = group + strspn(group, word);
    return dot > group && dot[0] == '.' && dot[1] != 0 && dot[1 + strspn(dot + 1, word)] == 0;
}

static void note_unknown(unknown_kinds *unknown, const char *name)
{
    for (size_t i = 0; i < unknown->count; i++) {
        if (text_equal(unknown->names[i], name)) {
            return;
        }
    }
    if (unknown->count < MOST_NAMED) {
        unknown->names[unknown->count++] = name;
    } else {
        unknown->has_more = true;
    }
}

// Rig has no {"x":…} form of a vector.
static bool expect_arrays(world_fields fields, const world_datum *data, world_error *error)
{
    for (size_t i = 0; i < fields.count; i++) {
        bool is_vector = fields.items[i].type >= WORLD_VEC2 && fields.items[i].type <= WORLD_COLOR;
        if (is_vector && data[i].given.bytes != NULL && !value_expect(data[i].given, WORLD_ARRAY, error)) {
            return world_error_within(error, "%s", fields.items[i].name);
        }
    }
    return true;
}

static bool read_component(const rig_scene *scene, rig_entity *entity, const world_item *component,
                           unknown_kinds *unknown, world_error *error)
{
    const rig_schema *schema = rig_find_schema(component->key);
    if (schema == NULL || schema->native == NULL || schema->native[0] != 0) {
        entity->surveyed = entity->components;
        if (!rig_check_references(scene, component, error)) {
            return false;
        }
    }
    if (schema == NULL) {
        if (text_equal(component->key, RIG_NATIVE)) {
            return value_expect(component->value, WORLD_OBJECT, error);
        }
        if (component->key[0] != 'x') {
            note_unknown(unknown, component->key);
        }
        return rig_is_component_key(component->key) ||
               world_error_set(error, WORLD_INVALID,
                               "a component is named rig.GROUP.NAME or x.VENDOR.NAME, in lower case");
    }
    world_datum data[WORLD_MAX_FIELDS];
    return value_expect(component->value, WORLD_OBJECT, error) &&
           world_read_fields(NULL, schema->fields, component->value, data, error) &&
           expect_arrays(schema->fields, data, error) &&
           (schema->read == NULL || schema->read(scene, entity, component->value, data, error));
}

static bool read_entities(rig_scene *scene, world_value entries, unknown_kinds *unknown, world_error *error)
{
    size_t count = world_value_count(entries);
    map_reserve(&scene->number_of_id, count < WORLD_MAX_ENTITIES ? count : WORLD_MAX_ENTITIES);
    WORLD_EACH_ITEM(entries, entry) {
        // In a large document, each id would otherwise wait for a miss of the cache.
        const char *next_id = world_value_text(world_value_get(value_after(entry), "id"));
        map_prefetch(&scene->number_of_id, map_digest_text(text_or_empty(next_id)));
        if (!add_entity(scene, entry.value, error)) {
            return world_error_within(error, "entities[%zu]", entry.index);
        }
    }
    for (size_t i = 0; i < scene->entities.count; i++) {
        WORLD_EACH_ITEM(scene->entities.items[i].components, component) {
            if (!read_component(scene, &scene->entities.items[i], &component, unknown, error)) {
                return world_error_within(error, "entities[%zu].components[\"%.100s\"]", i, component.key);
            }
        }
    }
    return true;
}

static void warn_of(const unknown_kinds *unknown, const level_source *source)
{
    world_buffer list = {0};
    for (size_t i = 0; i < unknown->count; i++) {
        world_buffer_print(&list, "%s%.60s", i > 0 ? ", " : "", unknown->names[i]);
    }
    if (unknown->count > 0) {
        level_warn(source, "these components are kept as unchecked data: %s%s", world_buffer_text(&list),
                   unknown->has_more ? " and others" : "");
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
            entity->is_cut = true;
            first = count++ == 0 ? entity->id : first;
        }
    }
    if (count > 0) {
        level_warn(source, "a parent with no transform passes none down, so it becomes a root: \"%.100s\" (%zu in all)",
                   first, count);
    }
}

// The document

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
    unknown_kinds unknown = {0};
    bool ok = world_read_fields(NULL, (world_fields)WORLD_FIELDS(envelope), source->document, data, error) &&
              check_version(source, error) && expect_member(source->document, "entities", WORLD_ARRAY, error) &&
              read_entities(&scene, data[1].given, &unknown, error) && refuse_cycles(&scene, error);
    if (ok) {
        warn_of(&unknown, source);
        cut_chains(&scene, source);
        rig_write_level(&scene, source, level);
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
