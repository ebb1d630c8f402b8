// A model asset's data, checked and laid out for use. It is a cache of the asset, and never state.

#ifndef SCENE_MODEL_DATA_H
#define SCENE_MODEL_DATA_H

#include <world/schema.h>

#include "base/arena.h"
#include "base/array.h"

enum { MODEL_MAX_ITEMS = 2000000 };    // nodes, meshes or clips of a model, and channels of a clip
enum { MODEL_MAX_GATHERED = 1 << 24 }; // vertices, and triangles, of a whole model

typedef struct model_box {
    world_vec3 min, max;
    bool known;
} model_box;

typedef struct model_mesh {
    model_box bounds;
    const float *positions;  // three for each vertex
    const uint32_t *indices; // three for each triangle
    size_t vertex_count, triangle_count;
} model_mesh;

typedef struct model_node {
    uint32_t index;       // in its file
    int32_t parent, mesh; // places, or -1; a parent comes before its children
    const char *name;
    world_value extras;
    world_transform transform;
    world_matrix matrix; // to the model's space, at rest
} model_node;

typedef enum model_interpolation { MODEL_LINEAR, MODEL_STEP, MODEL_CUBIC } model_interpolation;

typedef struct model_channel {
    uint32_t node;
    uint32_t field; // of the transform
    uint32_t lanes;
    model_interpolation interpolation;
    size_t key_count;    // at least 1
    const float *times;  // never falling
    const float *values; // a cubic key is a tangent in, a value and a tangent out
} model_channel;

typedef struct model_clip {
    const char *name;
    double duration;
    const model_channel *channels;
    size_t channel_count;
} model_clip;

typedef struct model_data {
    const model_node *nodes;
    const model_mesh *meshes;
    const model_clip *clips;
    size_t node_count, mesh_count, clip_count;
} model_data;

// decode.c: the result points into `value` and `memory`.
bool model_decode(world_value value, arena *memory, model_data *out, world_error *error);

// cache.c: NULL, with the world's error, unless the asset is loaded and sound. Lasts until the level changes, or a
// snapshot is restored.
const model_data *model_data_of(world *w, const char *asset);

// geometry.c: a whole model, at rest and in its own space

typedef struct model_triangles {
    ARRAY(world_vec3) vertices;
    ARRAY(uint32_t) indices;
} model_triangles;

model_box model_bounds(const model_data *model);

// Fills empty arrays, which the caller frees. Triangles keep their facing under a mirror.
bool model_gather(const model_data *model, model_triangles *out, world_error *error);

// sample.c: fills the channel's lanes. A time outside the keys gives the nearest.
void model_sample(const model_channel *channel, double time, float *out);

#endif
