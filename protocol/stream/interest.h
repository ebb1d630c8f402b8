// Which entities a viewer is to have.

#ifndef PROTOCOL_STREAM_INTEREST_H
#define PROTOCOL_STREAM_INTEREST_H

#include <world/player.h>

#include "protocol/stream/picture.h"

typedef struct interest {
    world_viewer viewer;
    double radius;       // 0 for the whole world
    world_entity around; // 0 for the avatar
} interest;

// Fills `wanted`, ancestors included. What is in `held` may be a little further away than the rest.
void interest_select(picture *shared, interest asked, const bitset *held, bitset *wanted);

void interest_add_ancestors(const picture *shared, bitset *slots);

#endif
