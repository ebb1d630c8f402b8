// A glTF file as a level: the model is its one asset, and each node an entity.

#include <stdio.h>
#include <world/level.h>

#include "protocol/gltf/gltf.h"

static const char asset_name[] = "scene";

typedef ARRAY(size_t) index_list;

static void write_key(world_writer *level, const char *member, size_t index)
{
    char key[32];
    snprintf(key, sizeof key, "node%zu", index);
    world_write_text(level, member, key);
}

static void copy_member(world_writer *level, world_value node, const char *key)
{
    world_write_value(level, key, world_value_get(node, key));
}

static void write_components(world_writer *level, const world_item *node)
{
    world_value mesh = world_value_get(node->value, "mesh");
    world_write_object(level, "components");
    copy_member(level, node->value, "extras");
    world_write_object(level, "modelNode");
    world_write_text(level, "asset", asset_name);
    world_write_number(level, "mesh", mesh.bytes != NULL ? world_value_number(mesh) : -1);
    world_write_number(level, "node", (double)node->index);
    world_write_end(level);
    world_write_end(level);
}

static void write_entities(world_writer *level, world_value nodes)
{
    index_list index_at = {0};
    world_write_array(level, "entities");
    WORLD_EACH_ITEM(nodes, node) {
        size_t index = (size_t)world_value_number(world_value_get(node.value, "index"));
        world_value parent = world_value_get(node.value, "parent");
        array_push(&index_at, index);
        world_write_object(level, NULL);
        write_components(level, &node);
        write_key(level, "key", index);
        copy_member(level, node.value, "name");
        if (parent.bytes != NULL) {
            write_key(level, "parent", index_at.items[(size_t)world_value_number(parent)]);
        }
        world_write_object(level, "transform");
        copy_member(level, node.value, "position");
        copy_member(level, node.value, "rotation");
        copy_member(level, node.value, "scale");
        world_write_end(level);
        world_write_end(level);
    }
    world_write_end(level);
    array_free(&index_at);
}

static void write_level(world_writer *level, world_value model)
{
    world_write_object(level, NULL);
    world_write_object(level, "assets");
    world_write_object(level, asset_name);
    world_write_value(level, "data", model);
    world_write_text(level, "type", "model");
    world_write_end(level);
    world_write_end(level);
    write_entities(level, world_value_get(model, "nodes"));
    world_write_number(level, "version", WORLD_LEVEL_VERSION);
    world_write_end(level);
}

// The level repeats what the model says of each node, with a key and a component besides.
static bool check_size(world_value model, world_error *error)
{
    enum { MOST_ADDED_BYTES = 128 };
    world_value nodes = world_value_get(model, "nodes");
    size_t size =
        world_value_size(model) + world_value_size(nodes) + ((world_value_count(nodes) + 1) * MOST_ADDED_BYTES);
    return size <= WORLD_MAX_VALUE_BYTES ||
           world_error_set(error, WORLD_LIMIT, "a level with its critical assets has %d MiB at most",
                           WORLD_MAX_VALUE_BYTES >> 20);
}

static bool import(const level_source *source, world_writer *level, world_error *error)
{
    world_writer model = {0};
    bool done = gltf_write_model(source, &model, error) && check_size(world_writer_value(&model), error);
    if (done) {
        write_level(level, world_writer_value(&model));
    }
    world_writer_free(&model);
    return done;
}

// A native level whose `assets` is misspelt should be told so, hence the look at the version.
static bool recognises(world_value document)
{
    return world_value_get(world_value_get(document, "asset"), "version").bytes != NULL;
}

const level_format gltf_format = {.recognises = recognises, .import = import};
