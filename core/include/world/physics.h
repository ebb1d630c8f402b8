// Physics: pushing and placing bodies, asking what is where, and zones. All vectors are in the world's space.

#ifndef WORLD_PHYSICS_H
#define WORLD_PHYSICS_H

#include <world/schema.h>

#define WORLD_MAX_CAST 1e6       // metres
#define WORLD_MAX_COORDINATE 1e9 // of a query or a teleport
#define WORLD_MAX_PUSH 1e18      // each lane of a velocity, a force, a torque or an impulse

// Bodies. For an entity without a rigidbody, the getters give zero and the others fail.

// Of the centre of mass.
WORLD_API world_vec3 world_get_linear_velocity(world *w, world_entity body);
WORLD_API world_vec3 world_get_angular_velocity(world *w, world_entity body);
WORLD_API bool world_set_linear_velocity(world *w, world_entity body, world_vec3 velocity);
WORLD_API bool world_set_angular_velocity(world *w, world_entity body, world_vec3 velocity);

// As given, or else as it follows from the colliders.
WORLD_API float world_get_mass(world *w, world_entity body);

WORLD_API bool world_is_sleeping(world *w, world_entity body);

// Also wakes the bodies that sleep with it.
WORLD_API bool world_wake(world *w, world_entity body);

// These four wake a dynamic body, and leave any other as it is. A `point` of NULL is the centre of mass.
// Forces and torques add up, and act throughout the next step of physics. Impulses change the velocity at once.
WORLD_API bool world_apply_force(world *w, world_entity body, world_vec3 force, const world_vec3 *point);
WORLD_API bool world_apply_torque(world *w, world_entity body, world_vec3 torque);
WORLD_API bool world_apply_impulse(world *w, world_entity body, world_vec3 impulse, const world_vec3 *point);
WORLD_API bool world_apply_angular_impulse(world *w, world_entity body, world_vec3 impulse);

// Puts any entity somewhere, without passing through what lies between. A `rotation` of NULL keeps its own.
// The bodies at and below it stop, unless `keep_velocity`.
WORLD_API bool world_teleport(world *w, world_entity entity, world_vec3 position, const world_quat *rotation,
                              bool keep_velocity);

// Queries. They see the world as it is now and change nothing. They fail only on bad arguments: a miss is no hits.

// A zeroed one, or NULL, finds every collider.
typedef struct world_hit_filter {
    uint32_t mask;       // a bit for each layer to find; 0 is all
    world_entity ignore; // skipped, with every part of the body that it is or belongs to
    bool zones;          // find enabled zones too; they are on every layer
    WORLD_RESERVED;
} world_hit_filter;

typedef struct world_hit {
    world_entity collider; // or the zone
    world_entity body;     // that it belongs to, or 0
    float distance;        // 0 if they overlap at the start
    world_vec3 point, normal;
    bool is_zone;
    WORLD_RESERVED;
} world_hit;

// The caller's room for hits. It gets the first by distance, then id; so a capacity of 1 asks for the nearest.
typedef struct world_hits {
    world_hit *items;
    size_t capacity;
    size_t count;
} world_hits;

typedef struct world_ray {
    world_vec3 origin;
    world_vec3 direction; // of any length but 0
    float max_distance;   // 0 is WORLD_MAX_CAST
} world_ray;

typedef enum world_convex_shape {
    WORLD_CONVEX_BOX,
    WORLD_CONVEX_SPHERE,
    WORLD_CONVEX_CAPSULE,
    WORLD_CONVEX_CYLINDER,
    WORLD_CONVEX_HULL,
} world_convex_shape;

// A convex shape, described as a collider is. Whatever is zero takes a collider's default.
typedef struct world_convex {
    world_convex_shape shape;
    world_vec3 size;
    float radius, height;
    world_value points;
    world_vec3 position;
    world_quat rotation;
    WORLD_RESERVED;
} world_convex;

WORLD_API bool world_raycast(world *w, const world_ray *ray, const world_hit_filter *filter, world_hits *hits);

// Moves the shape without turning it. `direction` and `max_distance` are as a ray's.
WORLD_API bool world_shape_cast(world *w, const world_convex *convex, world_vec3 direction, float max_distance,
                                const world_hit_filter *filter, world_hits *hits);

WORLD_API bool world_overlap(world *w, const world_convex *convex, const world_hit_filter *filter, world_hits *hits);

// Zones

// Returns how many have entered the zone and not yet left it, and writes the first `capacity` of them by id.
WORLD_API size_t world_zone_occupants(world *w, world_entity zone, world_entity *entities, size_t capacity);

#endif
