// World matrices and world rotations: caches, filled when asked for.
//
// An entry is known only if its parent's is. So forgetting goes down the tree and stops at what is already forgotten,
// and computing goes up and stops at what is known. Writes to transforms that did not pass through transform_write are
// found by their pages' stamps.

#ifndef SCENE_MATRICES_H
#define SCENE_MATRICES_H

#include "base/bits.h"
#include "scene/pose.h"

struct scene;

typedef struct matrices {
    ARRAY(world_matrix) items;
    ARRAY(orientation) orientations;
    bitset known, oriented; // the second is within the first
    bool in_use;            // anything may be known
    size_t forgotten;       // since a matrix was last asked for
    uint64_t seen;
} matrices;

// Both are valid until the next change or call.
const world_matrix *matrices_get(struct scene *self, size_t slot);
const orientation *matrices_orientation(struct scene *self, size_t slot);

// Takes note of writes to transforms so far. To change one entity, call this, write, then call matrices_forget.
void matrices_catch_up(struct scene *self);
void matrices_forget(struct scene *self, size_t slot);

// For slots that are freed.
void matrices_drop(matrices *self, size_t page, uint64_t slots);

void matrices_forget_all(matrices *self);
bool matrices_are_true(struct scene *self);
void matrices_free(matrices *self);

#endif
