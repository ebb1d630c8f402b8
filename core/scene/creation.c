// The forms in which a creation is asked for: the `create` command's parameters, and a definition from C.

#include "base/value.h"
#include "scene/create.h"
#include "scene/transform.h"
#include "store/field.h"

enum { KIND, KEY, NAME, TAGS, PARENT, PERSISTENT, TRANSFORM, COMPONENTS, PARAMS, OVERRIDES, FIELD_COUNT };

static const world_field fields[FIELD_COUNT] = {
    [KIND] = {.name = "kind", .type = WORLD_STRING, .initial_text = "empty", .description = "A factory or a prefab."},
    [KEY] = {.name = "key", .type = WORLD_STRING, .description = "A handle that no other living entity has."},
    [NAME] = {.name = "name", .type = WORLD_STRING, .description = "A label, which need not be unique."},
    [TAGS] = {.name = "tags", .type = WORLD_VALUE, .shape = WORLD_ARRAY, .description = "Strings to find it by."},
    [PARENT] = {.name = "parent",
                .type = WORLD_VALUE,
                .description = "An id, a key or a name. A key that does not exist yet is attached when it does."},
    [PERSISTENT] = {.name = "persistent", .type = WORLD_BOOL, .description = "Whether it outlives the level."},
    [TRANSFORM] = {.name = "transform",
                   .type = WORLD_VALUE,
                   .shape = WORLD_OBJECT,
                   .description = "position, rotation and scale, relative to the parent."},
    [COMPONENTS] = {.name = "components",
                    .type = WORLD_VALUE,
                    .shape = WORLD_OBJECT,
                    .description = "For each component, its fields."},
    [PARAMS] = {.name = "params", .type = WORLD_VALUE, .shape = WORLD_OBJECT, .description = "For the factory."},
    [OVERRIDES] = {.name = "overrides",
                   .type = WORLD_VALUE,
                   .shape = WORLD_OBJECT,
                   .description = "For a prefab: by a part's key, its name, tags, transform, components or params."},
};

const world_fields creation_fields = WORLD_FIELDS(fields);

bool creation_from_data(world *w, const world_datum *data, creation *out)
{
    world_datum local[TRANSFORM_SCALE + 1];
    if (!fields_read(NULL, transform_schema.fields, data[TRANSFORM].value, false, local, &w->error)) {
        return world_error_within(&w->error, "transform");
    }
    *out = (creation){
        .kind = data[KIND].text,
        .key = data[KEY].text,
        .name = data[NAME].text,
        .tags = data[TAGS].value,
        .components = data[COMPONENTS].value,
        .params = data[PARAMS].value,
        .overrides = data[OVERRIDES].value,
        .parent_key = world_value_text(data[PARENT].value),
        .persistent = data[PERSISTENT].boolean,
        .transform = {local[TRANSFORM_POSITION].vec3, local[TRANSFORM_ROTATION].quat, local[TRANSFORM_SCALE].vec3},
    };
    for (size_t i = 0; i < WORLD_COUNT(local); i++) {
        out->placed |= local[i].given.bytes != NULL ? (uint8_t)bit_of(i) : 0;
    }
    if (out->parent_key == NULL && !value_is_nothing(data[PARENT].value)) {
        out->parent = entity_resolve(&w->store, data[PARENT].value, &w->error);
        return out->parent != 0 || world_error_within(&w->error, "parent");
    }
    return true;
}

bool creation_from_value(world *w, world_value params, creation *out)
{
    world_datum data[FIELD_COUNT];
    return fields_read(NULL, creation_fields, params, false, data, &w->error) && creation_from_data(w, data, out);
}

static void write_placed(const creation *wanted, world_writer *writer)
{
    world_writer whole = {0};
    transform_describe(&wanted->transform, &whole, NULL);
    world_write_object(writer, "transform");
    for (size_t i = 0; i < transform_schema.fields.count; i++) {
        const char *name = transform_schema.fields.items[i].name;
        if ((wanted->placed & bit_of(i)) != 0) {
            world_write_value(writer, name, world_value_get(world_writer_value(&whole), name));
        }
    }
    world_write_end(writer);
    world_writer_free(&whole);
}

void creation_write(const creation *wanted, world_writer *writer)
{
    world_write_object(writer, NULL);
    world_write_text(writer, "kind", wanted->kind);
    world_write_text(writer, "key", wanted->key);
    world_write_text(writer, "name", wanted->name);
    world_write_value(writer, "tags", wanted->tags);
    if (wanted->parent_key != NULL) {
        world_write_text(writer, "parent", wanted->parent_key);
    } else {
        world_write_id(writer, "parent", wanted->parent);
    }
    world_write_boolean(writer, "persistent", wanted->persistent);
    write_placed(wanted, writer);
    world_write_value(writer, "components", wanted->components);
    world_write_value(writer, "params", wanted->params);
    world_write_value(writer, "overrides", wanted->overrides);
    world_write_end(writer);
}

static bool accept_object(world *w, world_value *value, world_writer *scratch, const char *name)
{
    return value_is_nothing(*value) ||
           (runtime_accept_value(w, value, scratch) && value_expect(*value, WORLD_OBJECT, &w->error)) ||
           world_error_within(&w->error, "%s", name);
}

// From C, all zeroes is how a field is left out.
static uint8_t placed_in(const world_transform *given)
{
    world_vec3 p = given->position;
    world_quat q = given->rotation;
    world_vec3 s = given->scale;
    return (uint8_t)((p.x != 0 || p.y != 0 || p.z != 0) << TRANSFORM_POSITION |
                     (q.x != 0 || q.y != 0 || q.z != 0 || q.w != 0) << TRANSFORM_ROTATION |
                     (s.x != 0 || s.y != 0 || s.z != 0) << TRANSFORM_SCALE);
}

bool creation_from_def(world *w, const world_entity_def *def, creation_scratch *scratch, creation *out)
{
    *out = (creation){
        .kind = def->kind,
        .key = def->key,
        .name = def->name,
        .components = def->components,
        .params = def->params,
        .overrides = def->overrides,
        .placed = placed_in(&def->transform),
        .parent = def->parent,
        .parent_key = def->parent_key,
        .persistent = def->persistent,
        .transform = creation_default_transform(def->transform),
    };
    if (def->tags != NULL) {
        world_write_array(&scratch->tags, NULL);
        for (const char *const *tag = def->tags; *tag != NULL; tag++) {
            world_write_text(&scratch->tags, NULL, *tag);
        }
        world_write_end(&scratch->tags);
        out->tags = world_writer_value(&scratch->tags);
    }
    if (def->parent != 0 && def->parent_key != NULL) {
        return world_fail(w, WORLD_INVALID, "give `parent` or `parent_key`, not both");
    }
    return transform_check(w, &out->transform) &&
           accept_object(w, &out->components, &scratch->components, "components") &&
           accept_object(w, &out->params, &scratch->params, "params") &&
           accept_object(w, &out->overrides, &scratch->overrides, "overrides");
}

void creation_scratch_free(creation_scratch *scratch)
{
    world_writer *writers[] = {&scratch->tags, &scratch->components, &scratch->params, &scratch->overrides};
    for (size_t i = 0; i < WORLD_COUNT(writers); i++) {
        if (writers[i]->buffer.bytes != NULL) {
            world_writer_free(writers[i]);
        }
    }
}
