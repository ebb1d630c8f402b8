// What the parts of the glTF reader share. model.c runs them in turn, and docs/gltf.md describes the result.
//
// Members that a simulator has no use for, such as materials, are never looked at.

#ifndef PROTOCOL_GLTF_H
#define PROTOCOL_GLTF_H

#include "base/array.h"
#include "protocol/import/source.h"

#define GLTF_NONE SIZE_MAX
#define GLTF_MAX_NODES 2000000
#define GLTF_MAX_NUMBERS ((size_t)1 << 25) // read from accessors or made from them, counting each use
#define GLTF_MAX_BUFFER_BYTES ((size_t)1024 << 20)

// An array's items, since finding one by its index in a value would walk the array.
typedef ARRAY(world_value) gltf_list;
typedef ARRAY(double) gltf_numbers;

typedef struct gltf_buffer {
    world_value uri;
    size_t size_bytes;
    bool is_tried;
    world_buffer owned;
    const uint8_t *bytes; // NULL if it is missing
} gltf_buffer;

typedef struct gltf_view {
    size_t buffer, offset_bytes, size_bytes;
    size_t stride_bytes; // 0 if elements lie side by side
    bool is_compressed;
} gltf_view;

// Elements in a view, known to lie inside it.
typedef struct gltf_span {
    size_t view; // or GLTF_NONE
    size_t offset_bytes, stride_bytes;
    size_t count, lanes, component_type;
} gltf_span;

typedef struct gltf_accessor {
    gltf_span dense, sparse_indices, sparse_values;
    bool is_normalized;
    world_value min, max;
    size_t merged_into, first_vertex; // the last mesh that took its vertices, and where they are in it
} gltf_accessor;

typedef struct gltf_node {
    world_value entry;
    size_t parent; // an index in the file, or GLTF_NONE
    size_t place;  // in the asset's list; GLTF_NONE outside the scene
    size_t reached_from;
} gltf_node;

typedef struct gltf_reader {
    const level_source *source;
    world_error *error;
    ARRAY(gltf_buffer) buffers;
    ARRAY(gltf_view) views;
    ARRAY(gltf_accessor) accessors;
    ARRAY(gltf_node) nodes;
    ARRAY(size_t) placed; // the index in the file of each node of the scene
    size_t mesh_count;
    size_t spent_numbers, spent_bytes;
    bool has_compression; // that cost something
    struct {
        size_t count;
        size_t clip, channel; // of the first
        const char *path;
    } unknown_paths;
} gltf_reader;

// members.c. An error names the member. One that is left out leaves the result as it was.

bool gltf_fail(gltf_reader *reader, const char *key, const char *format, ...) WORLD_PRINTF(3);
bool gltf_require(gltf_reader *reader, world_value object, const char *key);
bool gltf_size(gltf_reader *reader, world_value object, const char *key, size_t *size);
bool gltf_floats(gltf_reader *reader, world_value array, const char *key, float *floats, size_t count);

// Checks an index into the file's `list`, which has `count` items. gltf_index takes it from a member.
bool gltf_check_index(gltf_reader *reader, world_value value, const char *list, size_t count, size_t *index);
bool gltf_index(gltf_reader *reader, world_value object, const char *key, const char *list, size_t count,
                size_t *index);

bool gltf_expect_array(gltf_reader *reader, world_value object, const char *key);

// Calls `each` on the objects in an array, and puts the place in front of its error.
typedef bool gltf_item_function(gltf_reader *reader, const world_item *item, void *context);
bool gltf_each(gltf_reader *reader, world_value object, const char *key, gltf_item_function *each, void *context);

// Appends the objects in an array to `list`.
bool gltf_collect(gltf_reader *reader, world_value object, const char *key, gltf_list *list);

// Writes the object's name, cut to what an entity can hold. Returns whether it has one.
bool gltf_write_name(world_value object, world_writer *out);

// buffers.c

bool gltf_list_buffers(gltf_reader *reader);

// Reads the view's buffer at its first use. If that is missing or compressed, `bytes` is NULL, which is no error.
bool gltf_view_bytes(gltf_reader *reader, size_t index, const uint8_t **bytes);

// accessors.c

bool gltf_list_accessors(gltf_reader *reader);

// Counts numbers against GLTF_MAX_NUMBERS, before they are made.
bool gltf_spend(gltf_reader *reader, size_t numbers);

// Follows a member that must name an accessor with that many lanes. NULL on failure.
gltf_accessor *gltf_find_accessor(gltf_reader *reader, world_value object, const char *key, size_t lanes);

// Replaces `numbers` with the accessor's, all finite. None means that its buffer is missing or compressed.
bool gltf_read_accessor(gltf_reader *reader, const gltf_accessor *accessor, gltf_numbers *numbers);

// What a stored component stands for.
double gltf_normalize(const gltf_accessor *accessor, double stored);

void gltf_write_floats(world_writer *out, const char *key, const gltf_numbers *numbers);

// nodes.c: checks the tree, and gives the scene's nodes their places.
bool gltf_list_nodes(gltf_reader *reader);

// Each of these writes one member of the asset's data, in canonical form. Nodes need the meshes.

bool gltf_write_animations(gltf_reader *reader, world_writer *out);
bool gltf_write_meshes(gltf_reader *reader, world_writer *out);
bool gltf_write_nodes(gltf_reader *reader, world_writer *out);

// pose.c: a node's position, rotation and scale.
bool gltf_write_pose(gltf_reader *reader, world_value node, world_writer *out);

// model.c: writes the members of the asset's data into an open object, from the source's document.
bool gltf_write_model(const level_source *source, world_writer *data, world_error *error);

#endif
