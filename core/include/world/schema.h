// A schema describes a piece of state: a name and typed fields, each with a default and a range.
// That one description drives validation, JSON, the hash and snapshots. Commands describe their parameters alike.

#ifndef WORLD_SCHEMA_H
#define WORLD_SCHEMA_H

#include <world/math.h>
#include <world/value.h>

#define WORLD_MAX_FIELDS 64       // of one schema or command
#define WORLD_MAX_SCHEMAS 4096    // components and tables of one world
#define WORLD_MAX_NAME_BYTES 1024 // a key, a tag, or the name of an entity, an event or a schema

// With the C type that a page holds for each slot.
typedef enum world_type {
    WORLD_BOOL = 1, // bool
    WORLD_I32,      // int32_t
    WORLD_U32,      // uint32_t
    WORLD_I64,      // int64_t, within ±WORLD_MAX_INTEGER
    WORLD_U64,      // uint64_t, up to WORLD_MAX_INTEGER
    WORLD_F32,      // float
    WORLD_F64,      // double
    WORLD_VEC2,     // float[2]
    WORLD_VEC3,     // world_vec3
    WORLD_VEC4,     // float[4]
    WORLD_QUAT,     // world_quat
    WORLD_COLOR,    // float[4]: r, g, b, a. Also read from "#rgb", "#rrggbb", "#rrggbbaa" and [r, g, b].
    WORLD_ENTITY,   // world_entity. Read from an id, a key, a unique name or null.
    WORLD_ENUM,     // uint32_t: an index into `choices`. Read and written by name.
    WORLD_STRING,   // private: use the getters and setters
    WORLD_VALUE,    // private likewise: any plain data
} world_type;

typedef struct world_field {
    const char *name;
    world_type type;
    const char *description;
    double initial[4];          // the default, lane by lane; for a quaternion, zeroes mean the identity
    const char *initial_text;   // the default of a string
    world_value initial_value;  // the default of a free-form value
    double min, max;            // the range of a number or of each lane, unless both are 0
    const char *const *choices; // an enum's names, ending with NULL
    world_shape shape;          // what a free-form value must be, unless it is null or this is 0
    bool required;              // has no default
    bool indexed;               // world_find can look up a string, an entity or a list of strings without a scan
    bool read_only;             // only the module that declares it changes it
    bool added_later; // counts in the hash only where it is not the default, so that hashes from before it still hold
    WORLD_RESERVED;
} world_field;

typedef struct world_fields {
    const world_field *items;
    size_t count;
} world_fields;

// clang-format off
#define WORLD_FIELDS(array) {(array), WORLD_COUNT(array)}
// clang-format on

// Who is shown a component, besides admins. A level may overrule it.
typedef enum world_visibility {
    WORLD_PUBLIC,
    WORLD_OWNER_ONLY,
    WORLD_SERVER_ONLY,
} world_visibility;

typedef struct world_schema_def {
    const char *name;
    const char *description;
    world_fields fields; // none makes a marker
    bool internal;       // a component that `set`, `remove` and `get` don't see; state files list it under `tables`
    world_visibility visibility;
    WORLD_RESERVED;
} world_schema_def;

// A registered component or table. It lives as long as its world.
typedef struct world_schema world_schema;

// Definitions are copied, here and in every other world_register call. Register everything before the first step,
// in the same order in each process that is to agree.
WORLD_API world_schema *world_register_component(world *w, const world_schema_def *def);

// A table holds state that belongs to no entity. Its rows are hashed and saved like components.
WORLD_API world_schema *world_register_table(world *w, const world_schema_def *def);

// Finds a component, declared in C or by the level. Once a level's is found, its definition is kept for good: nothing
// has it while its level is gone, and it serves again when a level declares the same.
WORLD_API world_schema *world_find_component(world *w, const char *name);

WORLD_API const world_schema_def *world_schema_definition(const world_schema *schema);

// One field, read from a value and checked.
typedef struct world_datum {
    world_value given; // absent where the default was taken
    union {
        bool boolean;
        double number; // integers too
        float lanes[4];
        world_vec3 vec3;
        world_quat quat;
        world_entity entity;
        uint32_t choice;
        const char *text;
        world_value value;
    };
} world_datum;

// Checks an object against fields, and fills one datum for each. Absent and null count as an empty object.
// Entities are looked up in `w`, which may be NULL if no field is one. Text and values point into `object` or `fields`.
WORLD_API bool world_read_fields(world *w, world_fields fields, world_value object, world_datum *data,
                                 world_error *error);

#endif
