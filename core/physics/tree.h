// An incremental bounding-volume tree. Its shape depends on history, so no result may follow the order of a search.

#ifndef PHYSICS_TREE_H
#define PHYSICS_TREE_H

#include "base/array.h"
#include "physics/geometry/vector.h"

typedef struct tree_node {
    bounds box;
    uint32_t children[2]; // 0 in a leaf
    uint32_t parent;      // or the next free node
    uint32_t height;
    void *item;
} tree_node;

// A zeroed one is empty. Node 0 is never used.
typedef struct tree {
    ARRAY(tree_node) nodes;
    uint32_t root, first_free;
} tree;

uint32_t tree_insert(tree *self, const bounds *box, void *item);
void tree_remove(tree *self, uint32_t leaf);

typedef void tree_visitor(void *item, void *context);

// Visits each leaf that overlaps the box. A visitor can shrink it.
void tree_search(const tree *self, const bounds *box, tree_visitor *visit, void *context);

// Visits each leaf that the box may meet within `*fraction` of its way. A visitor can lower that as it finds hits.
void tree_sweep(const tree *self, const bounds *box, vec3 way, const float *fraction, tree_visitor *visit,
                void *context);

void tree_free(tree *self);

#endif
