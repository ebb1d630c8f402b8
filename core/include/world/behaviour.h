// Behaviours: code with plain-data params and state, attached by name to an entity or to the world.
// A game registers them once; levels and commands then wire them without code.

#ifndef WORLD_BEHAVIOUR_H
#define WORLD_BEHAVIOUR_H

#include <world/property.h>

#define WORLD_MAX_NEEDS 8 // of one behaviour

// One attached behaviour, or a service. An id of zero is none.
typedef struct world_instance {
    world_schema *schema;
    world_id id;
} world_instance;

// Something that a behaviour cannot run without. Set one of the four names.
typedef struct world_need {
    const char *component; // on the same entity
    const char *behaviour; // likewise; or on the world, for a behaviour of the world
    const char *service;
    const char *entity; // a key, or a unique name
    bool optional;      // if it is missing, hooks get zeroes
    WORLD_RESERVED;
} world_need;

// A need, resolved.
typedef struct world_dependency {
    world_schema *component;
    world_instance instance; // a behaviour or a service
    world_entity entity;
} world_dependency;

// What a hook is handed. It lasts until the hook returns.
typedef struct world_self {
    world_instance instance;
    world_entity entity;           // 0 on the world, and for a service
    float dt;                      // a tick's length in seconds; in a frame hook, the frame's
    double time;                   // at the end of the tick being made; in a frame hook, of the last one made
    const world_dependency *needs; // in the order declared
    void *context;
} world_self;

typedef void world_hook(world *w, const world_self *self);

// Every hook is optional, and one that is left out costs nothing. Only `attach` and `detach` run while it is disabled.
typedef struct world_behaviour_def {
    const char *name;
    const char *description;
    world_fields params; // given when it is attached
    world_fields state;  // its own; with the params, 61 fields at most

    // A need that is missing refuses the attachment. One that goes missing later disables the behaviour, with a
    // behaviour:error event.
    world_need needs[WORLD_MAX_NEEDS];

    world_hook *attach; // at once, after the entity's other components are set
    world_hook *start;  // at the start of the next tick, before any update
    world_hook *pre_update;
    world_hook *update; // the fixed update
    world_hook *post_update;
    world_hook *frame;  // once for each world_advance; the world is read-only
    world_hook *detach; // while the entity can still be read; needs that are missing by then are zeroes
    void *context;
    WORLD_RESERVED;
} world_behaviour_def;

WORLD_API bool world_register_behaviour(world *w, const world_behaviour_def *def);

// An entity of 0 is the world. Several may be attached to one entity, even of one kind.
WORLD_API world_instance world_attach(world *w, world_entity entity, const char *behaviour, world_value params);
WORLD_API bool world_detach(world *w, world_instance instance);

// The first of that kind on an entity, or on the world. world_require_behaviour sets an error if there is none.
WORLD_API world_instance world_get_behaviour(world *w, world_entity entity, const char *behaviour);
WORLD_API world_instance world_require_behaviour(world *w, world_entity entity, const char *behaviour);

// The next of the same kind on the same entity.
WORLD_API world_instance world_next_behaviour(world *w, world_instance after);

WORLD_API bool world_is_enabled(const world *w, world_instance instance);
WORLD_API bool world_set_enabled(world *w, world_instance instance, bool enabled);

// A field by its place in the definition, as the C type of its world_type. Strings and free-form values have no such
// pointer: use world_instance_property. What a frame hook writes through world_state is dropped, and logged.
WORLD_API const void *world_param(const world_self *self, size_t index);
WORLD_API const void *world_read_state(const world_self *self, size_t index);
WORLD_API void *world_state(const world_self *self, size_t index);

// "params.NAME" or "state.NAME", for the getters and setters of property.h, which take `instance.id`.
WORLD_API world_property world_instance_property(world *w, world_instance instance, const char *address);

#endif
