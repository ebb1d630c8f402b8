// What the store knows about each field type.

#ifndef STORE_TYPE_H
#define STORE_TYPE_H

#include <world/schema.h>

enum { TYPE_LARGEST_BYTES = 16 };

typedef struct type_info {
    const char *name; // as levels spell it
    uint8_t size_bytes;
    uint8_t float_lanes; // how many f32 it is made of
    bool is_integer;
    bool is_handle;
    double min, max; // what a number or a lane can hold
} type_info;

extern const type_info type_infos[WORLD_VALUE + 1];

static inline bool type_is_known(uint64_t type)
{
    return type >= WORLD_BOOL && type <= WORLD_VALUE;
}

// The letters that name the lanes of a vector, such as "xyz"; "" for other types.
const char *type_lane_names(world_type type);

#endif
