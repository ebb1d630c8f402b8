// Walks the members of an object and of the objects within it, in the order of their bytes. A member that is no object
// is a leaf: the unit in which the stream notes and sends changes.

#ifndef PROTOCOL_STREAM_LEAVES_H
#define PROTOCOL_STREAM_LEAVES_H

#include "base/bytes.h"
#include "base/memory.h"
#include "base/value.h"

// A component wraps a few objects around the deepest value that it can hold.
enum { LEAVES_MAX_DEPTH = WORLD_MAX_DEPTH + 8 };

typedef struct leaf_walk {
    const char *key;
    world_value value;
    bool is_leaf;
    size_t depth; // 0 for the outermost object's own members

    // Private
    const uint8_t *at;
    size_t open;
    const uint8_t *ends[LEAVES_MAX_DEPTH];
} leaf_walk;

static inline void leaves_enter(leaf_walk *walk, const uint8_t *object)
{
    INVARIANT(walk->open < LEAVES_MAX_DEPTH);
    walk->at = object + VALUE_CONTAINER_HEAD_BYTES;
    walk->ends[walk->open++] = walk->at + bytes_load_u32(object + 1);
}

// Anything but an object has no members.
static inline void leaves_begin(leaf_walk *walk, world_value value)
{
    walk->open = 0;
    walk->at = NULL;
    if (value.bytes != NULL && value.bytes[0] == VALUE_OBJECT) {
        leaves_enter(walk, value.bytes);
    }
}

static inline bool leaves_next(leaf_walk *walk)
{
    while (walk->open > 0 && walk->at == walk->ends[walk->open - 1]) {
        walk->open--;
    }
    if (walk->open == 0) {
        return false;
    }
    while (*walk->at++ >= 0x80) {
    }
    walk->key = (const char *)walk->at;
    walk->value = (world_value){walk->at + strlen(walk->key) + 1};
    walk->depth = walk->open - 1;
    walk->is_leaf = walk->value.bytes[0] != VALUE_OBJECT;
    if (walk->is_leaf) {
        walk->at = walk->value.bytes + world_value_size(walk->value);
    } else {
        leaves_enter(walk, walk->value.bytes);
    }
    return true;
}

#endif
