// Checks a model asset's data, which a level may give inline, and lays it out in arrays.

#include "base/value.h"
#include "scene/model/data.h"
#include "scene/scene.h"
#include "store/field.h"

// clang-format off
#define LIST(label) {.name = (label), .type = WORLD_VALUE, .shape = WORLD_ARRAY}
#define PLACE(label) {.name = (label), .type = WORLD_I32, .initial = {-1}, .min = -1, .max = INT32_MAX}
// clang-format on

typedef struct decoder {
    arena *memory;
    model_data *model;
    world_error *error;
} decoder;

// `items` is the whole list, of which those before `place` have been read.
typedef bool item_reader(const decoder *self, world_value value, void *items, size_t place);

static void *allocate(const decoder *self, size_t count, size_t size)
{
    return arena_allocate(self->memory, (count + 1) * size);
}

static void *read_list(const decoder *self, const char *name, world_value list, item_reader *read, size_t size,
                       size_t *count)
{
    *count = world_value_count(list);
    void *items = allocate(self, *count, size);
    WORLD_EACH_ITEM(list, item) {
        if (!read(self, item.value, items, item.index)) {
            world_error_within(self->error, "%s[%zu]", name, item.index);
            return NULL;
        }
    }
    return items;
}

// An object takes far more room here than in the data, so the list is looked over before any is set aside.
static void *read_objects(const decoder *self, const char *name, world_value list, item_reader *read, size_t size,
                          size_t *count)
{
    WORLD_EACH_ITEM(list, item) {
        if (item.index == MODEL_MAX_ITEMS) {
            world_error_set(self->error, WORLD_LIMIT, "has more than %d items", MODEL_MAX_ITEMS);
            world_error_within(self->error, "%s", name);
            return NULL;
        }
        if (!value_expect(item.value, WORLD_OBJECT, self->error)) {
            world_error_within(self->error, "%s[%zu]", name, item.index);
            return NULL;
        }
    }
    return read_list(self, name, list, read, size, count);
}

static bool read_float(const decoder *self, world_value value, void *items, size_t place)
{
    static const world_field field = {.name = "number", .type = WORLD_F32};
    world_datum datum;
    if (!field_read(NULL, &field, value, &datum, self->error)) {
        return false;
    }
    ((float *)items)[place] = (float)datum.number;
    return true;
}

static bool read_index(const decoder *self, world_value value, void *items, size_t place)
{
    static const world_field field = {.name = "index", .type = WORLD_U32};
    world_datum datum;
    if (!field_read(NULL, &field, value, &datum, self->error)) {
        return false;
    }
    ((uint32_t *)items)[place] = (uint32_t)datum.number;
    return true;
}

static bool check_place(const decoder *self, const char *name, double place, size_t count, const char *what)
{
    return place < (double)count ||
           world_error_set(self->error, WORLD_INVALID, "is %.0f, and there are %zu %s", place, count, what) ||
           world_error_within(self->error, "%s", name);
}

static bool check_triples(const decoder *self, const char *name, size_t count)
{
    return count % 3 == 0 ||
           world_error_set(self->error, WORLD_INVALID, "has %zu numbers, which is not a multiple of 3", count) ||
           world_error_within(self->error, "%s", name);
}

static bool read_mesh(const decoder *self, world_value value, void *items, size_t place)
{
    enum { NAME, LEAST, MOST, POSITIONS, INDICES, COUNT };
    static const world_field fields[COUNT] = {
        {"name", WORLD_STRING}, {"min", WORLD_VEC3}, {"max", WORLD_VEC3}, LIST("positions"), LIST("indices"),
    };
    world_datum data[COUNT];
    if (!fields_read(NULL, (world_fields){fields, COUNT}, value, false, data, self->error)) {
        return false;
    }
    world_vec3 min = data[LEAST].vec3;
    world_vec3 max = data[MOST].vec3;
    if (min.x > max.x || min.y > max.y || min.z > max.z) {
        return world_error_set(self->error, WORLD_INVALID, "min is greater than max");
    }
    size_t numbers = 0;
    size_t corners = 0;
    const float *positions = read_list(self, "positions", data[POSITIONS].value, read_float, sizeof(float), &numbers);
    if (positions == NULL || !check_triples(self, "positions", numbers)) {
        return false;
    }
    const uint32_t *indices = read_list(self, "indices", data[INDICES].value, read_index, sizeof(uint32_t), &corners);
    bool sound = indices != NULL && check_triples(self, "indices", corners);
    for (size_t i = 0; sound && i < corners; i++) {
        sound = check_place(self, "indices", indices[i], numbers / 3, "vertices");
    }
    model_box bounds = {min, max, data[LEAST].given.bytes != NULL && data[MOST].given.bytes != NULL};
    ((model_mesh *)items)[place] = (model_mesh){bounds, positions, indices, numbers / 3, corners / 3};
    return sound;
}

static bool read_node(const decoder *self, world_value value, void *items, size_t place)
{
    enum { INDEX, NAME, PARENT, MESH, EXTRAS, POSITION, ROTATION, SCALE, COUNT };
    static const world_field fields[COUNT] = {
        {"index", WORLD_U32},     {"name", WORLD_STRING},
        PLACE("parent"),          PLACE("mesh"),
        {"extras", WORLD_VALUE},  {"position", WORLD_VEC3},
        {"rotation", WORLD_QUAT}, {"scale", WORLD_VEC3, .initial = {1, 1, 1}},
    };
    world_datum data[COUNT];
    if (!fields_read(NULL, (world_fields){fields, COUNT}, value, false, data, self->error) ||
        !check_place(self, "parent", data[PARENT].number, place, "nodes before this one") ||
        !check_place(self, "mesh", data[MESH].number, self->model->mesh_count, "meshes")) {
        return false;
    }
    if (data[NAME].text[0] != 0 && !entity_check_name(data[NAME].text, self->error)) {
        return world_error_within(self->error, "name");
    }
    model_node *nodes = items;
    model_node *node = &nodes[place];
    *node = (model_node){
        .index = data[INDEX].given.bytes != NULL ? (uint32_t)data[INDEX].number : (uint32_t)place,
        .parent = (int32_t)data[PARENT].number,
        .mesh = (int32_t)data[MESH].number,
        .name = data[NAME].text,
        .extras = data[EXTRAS].value,
        .transform = {data[POSITION].vec3, data[ROTATION].quat, data[SCALE].vec3},
    };
    world_matrix local = world_matrix_from_transform(&node->transform);
    node->matrix = node->parent >= 0 ? world_matrix_multiply(&nodes[node->parent].matrix, &local) : local;
    return true;
}

static bool read_keys(const decoder *self, world_value times, world_value values, model_channel *channel)
{
    channel->times = read_list(self, "times", times, read_float, sizeof(float), &channel->key_count);
    if (channel->times == NULL) {
        return false;
    }
    if (channel->key_count == 0) {
        return world_error_set(self->error, WORLD_INVALID, "has no times");
    }
    for (size_t i = 1; i < channel->key_count; i++) {
        if (channel->times[i] < channel->times[i - 1]) {
            world_error_set(self->error, WORLD_INVALID, "is earlier than the one before");
            return world_error_within(self->error, "times[%zu]", i);
        }
    }
    size_t count = 0;
    size_t needed = channel->key_count * channel->lanes * (channel->interpolation == MODEL_CUBIC ? 3 : 1);
    channel->values = read_list(self, "values", values, read_float, sizeof(float), &count);
    return channel->values != NULL &&
           (count == needed ||
            world_error_set(self->error, WORLD_INVALID, "has %zu numbers, and its times need %zu", count, needed) ||
            world_error_within(self->error, "values"));
}

static bool read_channel(const decoder *self, world_value value, void *items, size_t place)
{
    enum { NODE, PATH, INTERPOLATION, TIMES, VALUES, COUNT };
    static const char *const paths[] = {"position", "rotation", "scale", NULL};
    static const char *const interpolations[] = {"linear", "step", "cubic", NULL};
    static const world_field fields[COUNT] = {
        {"node", WORLD_U32, .required = true},
        {"path", WORLD_ENUM, .choices = paths, .required = true},
        {"interpolation", WORLD_ENUM, .choices = interpolations},
        LIST("times"),
        LIST("values"),
    };
    world_datum data[COUNT];
    if (!fields_read(NULL, (world_fields){fields, COUNT}, value, false, data, self->error) ||
        !check_place(self, "node", data[NODE].number, self->model->node_count, "nodes")) {
        return false;
    }
    model_channel *channel = (model_channel *)items + place;
    *channel =
        (model_channel){(uint32_t)data[NODE].number, data[PATH].choice, data[PATH].choice == TRANSFORM_ROTATION ? 4 : 3,
                        (model_interpolation)data[INTERPOLATION].choice};
    return read_keys(self, data[TIMES].value, data[VALUES].value, channel);
}

static bool read_clip(const decoder *self, world_value value, void *items, size_t place)
{
    enum { NAME, DURATION, CHANNELS, COUNT };
    static const world_field fields[COUNT] = {
        {"name", WORLD_STRING}, {"duration", WORLD_F64, .max = 1e9, .required = true}, LIST("channels")};
    world_datum data[COUNT];
    if (!fields_read(NULL, (world_fields){fields, COUNT}, value, false, data, self->error)) {
        return false;
    }
    model_clip *clip = (model_clip *)items + place;
    *clip = (model_clip){data[NAME].text, data[DURATION].number};
    clip->channels =
        read_objects(self, "channels", data[CHANNELS].value, read_channel, sizeof(model_channel), &clip->channel_count);
    return clip->channels != NULL;
}

bool model_decode(world_value value, arena *memory, model_data *out, world_error *error)
{
    enum { MESHES, NODES, CLIPS, COUNT };
    static const world_field fields[COUNT] = {LIST("meshes"), LIST("nodes"), LIST("animations")};
    world_datum data[COUNT];
    const decoder self = {memory, out, error};
    *out = (model_data){0};
    if (fields_read(NULL, (world_fields){fields, COUNT}, value, false, data, error)) {
        out->meshes =
            read_objects(&self, "meshes", data[MESHES].value, read_mesh, sizeof(model_mesh), &out->mesh_count);
    }
    if (out->meshes != NULL) {
        out->nodes = read_objects(&self, "nodes", data[NODES].value, read_node, sizeof(model_node), &out->node_count);
    }
    if (out->nodes != NULL) {
        out->clips =
            read_objects(&self, "animations", data[CLIPS].value, read_clip, sizeof(model_clip), &out->clip_count);
    }
    return out->clips != NULL;
}
