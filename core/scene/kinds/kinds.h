// The built-in kinds of component and of entity. Most are checked data, which the server keeps for clients to present.

#ifndef SCENE_KINDS_KINDS_H
#define SCENE_KINDS_KINDS_H

#include "scene/scene.h"

// Ranges, for a field's initialiser.
#define RANGE_UNIT .min = 0, .max = 1
#define RANGE_NOT_NEGATIVE .min = 0, .max = 1e9
#define RANGE_POSITIVE .min = 1e-6, .max = 1e9

// clang-format off
#define CHOICES(...) .choices = (const char *const[]){__VA_ARGS__, NULL}
#define WHITE .initial = {1, 1, 1, 1}

// The first two fields of a kind that has a source.
#define SOURCE_FIELDS \
    {"asset", WORLD_STRING, "One of the level's assets."}, \
    {"url", WORLD_STRING, "Where clients fetch it, if there is no asset. The server never does."}
// clang-format on

// A component, with the rules that its schema cannot state. It must outlive the world.
typedef struct data_kind {
    world_schema_def def;
    bool has_source; // its first field names an asset, as in SOURCE_FIELDS
    bool is_factory; // it is also a kind of entity, whose params are its fields

    // Optional. Gets every field as it would be after the change.
    bool (*check)(world *w, const world_datum *fields);

    // Optional. The fields have been written.
    bool (*applied)(world *w, world_entity entity);

    // Optional, with `applied`. The `remove` command has taken the component.
    bool (*removed)(world *w, world_entity entity);
} data_kind;

world_schema *kinds_add(world *w, const data_kind *kind);

// Checks that a value is nothing, or a list of 32-bit floats whose length is a multiple of `group`.
bool kinds_check_numbers(world *w, world_value list, size_t group);

#endif
