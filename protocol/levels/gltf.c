// A glTF file as a level: the model is its one asset, and each node an entity.

#include <world/level.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/value.h"
#include "protocol/gltf/gltf.h"
#include "protocol/levels/format.h"

static const char asset_name[] = "scene";

typedef ARRAY(size_t) index_list;

// The members of a model's node, in the order in which it has them.
enum { EXTRAS, INDEX, MESH, NAME, PARENT, POSITION, ROTATION, SCALE, MEMBER_COUNT };

static const char *const member_names[MEMBER_COUNT] = {"extras", "index",    "mesh",     "name",
                                                       "parent", "position", "rotation", "scale"};

static void read_members(world_value node, world_value *members)
{
    world_item item = world_value_first(node);
    for (size_t i = 0; i < MEMBER_COUNT; i++) {
        bool is_given = item.value.bytes != NULL && text_equal(item.key, member_names[i]);
        members[i] = is_given ? item.value : (world_value){0};
        if (is_given) {
            world_value_next(&item);
        }
    }
}

// By hand, since snprintf would take longer than the rest of the entity.
static void write_key(world_writer *level, const char *member, size_t index)
{
    static const char word[] = {'n', 'o', 'd', 'e'};
    char key[32];
    size_t start = sizeof key;
    do {
        key[--start] = (char)('0' + index % 10);
        index /= 10;
    } while (index > 0);
    start -= sizeof word;
    memcpy(key + start, word, sizeof word);
    world_write_sized_text(level, member, key + start, sizeof key - start);
}

static void write_components(world_writer *level, const world_value *members, size_t place)
{
    world_write_object(level, "components");
    world_write_value(level, "extras", members[EXTRAS]);
    world_write_object(level, "modelNode");
    world_write_text(level, "asset", asset_name);
    world_write_value(level, "mesh", members[MESH]);
    world_write_number(level, "node", (double)place);
    world_write_end(level);
    world_write_end(level);
}

static void write_entities(world_writer *level, world_value nodes)
{
    index_list index_at = {0};
    world_write_array(level, "entities");
    WORLD_EACH_ITEM(nodes, node) {
        world_value members[MEMBER_COUNT];
        read_members(node.value, members);
        array_push(&index_at, (size_t)world_value_number(members[INDEX]));
        world_write_object(level, NULL);
        write_components(level, members, node.index);
        write_key(level, "key", index_at.items[node.index]);
        world_write_value(level, "name", members[NAME]);
        if (members[PARENT].bytes != NULL) {
            write_key(level, "parent", index_at.items[(size_t)world_value_number(members[PARENT])]);
        }
        world_write_object(level, "transform");
        for (size_t i = POSITION; i <= SCALE; i++) {
            world_write_value(level, member_names[i], members[i]);
        }
        world_write_end(level);
        world_write_end(level);
    }
    world_write_end(level);
    array_free(&index_at);
}

// The entities repeat what the model says of each node, with a key and a component besides. They are written to the
// buffer that they are read from, which therefore gets all its room first.
static bool add_entities(world_writer *level, size_t model_offset, world_error *error)
{
    enum { MOST_ADDED_BYTES = 128 };
    world_value nodes = world_value_get((world_value){level->buffer.bytes + model_offset}, "nodes");
    size_t needed = world_value_size(nodes) + ((world_value_count(nodes) + 1) * MOST_ADDED_BYTES);
    if (level->buffer.size + needed > WORLD_MAX_VALUE_BYTES) {
        return world_error_set(error, WORLD_LIMIT, "a level with its critical assets has %d MiB at most",
                               WORLD_MAX_VALUE_BYTES >> 20);
    }
    size_t nodes_offset = (size_t)(nodes.bytes - level->buffer.bytes);
    world_buffer_reserve(&level->buffer, needed);
    size_t capacity = level->buffer.capacity;
    write_entities(level, (world_value){level->buffer.bytes + nodes_offset});
    INVARIANT(level->buffer.capacity == capacity);
    return true;
}

static bool import(const level_source *source, world_writer *level, world_error *error)
{
    world_write_object(level, NULL);
    world_write_object(level, "assets");
    world_write_object(level, asset_name);
    world_write_object(level, "data");
    size_t model_offset = level->open - VALUE_CONTAINER_HEAD_BYTES;
    if (!gltf_write_model(source, level, error)) {
        return false;
    }
    world_write_end(level);
    world_write_text(level, "type", "model");
    world_write_end(level);
    world_write_end(level);
    bool done = add_entities(level, model_offset, error);
    world_write_number(level, "version", WORLD_LEVEL_VERSION);
    world_write_end(level);
    return done;
}

// A native level whose `assets` is misspelt should be told so, hence the look at the version.
static bool recognises(world_value document)
{
    return world_value_get(world_value_get(document, "asset"), "version").bytes != NULL;
}

const level_format gltf_format = {.recognises = recognises, .import = import};
