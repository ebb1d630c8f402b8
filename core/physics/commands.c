// The commands that push and place bodies, and those that ask what is where.

#include "base/memory.h"
#include "physics/requests.h"

#define PLACE .min = -WORLD_MAX_COORDINATE, .max = WORLD_MAX_COORDINATE
#define PUSH .min = -WORLD_MAX_PUSH, .max = WORLD_MAX_PUSH

enum { MOST_HITS = 10000 };

static bool is_given(const world_datum *datum)
{
    return datum->given.bytes != NULL;
}

// Writes

enum { PUSH_ENTITY, PUSH_LINEAR, PUSH_ANGULAR, PUSH_POINT };

static const world_field force_fields[] = {
    {"entity", WORLD_ENTITY, "A rigid body.", .required = true},
    {"force", WORLD_VEC3, "In newtons.", PUSH},
    {"torque", WORLD_VEC3, "In newton metres.", PUSH},
    {"point", WORLD_VEC3, "Where in the world the force acts; by default at the centre of mass.", PLACE},
};

static const world_field impulse_fields[] = {
    {"entity", WORLD_ENTITY, "A rigid body.", .required = true},
    {"impulse", WORLD_VEC3, "In newton seconds.", PUSH},
    {"angularImpulse", WORLD_VEC3, "In newton metre seconds.", PUSH},
    {"point", WORLD_VEC3, "Where in the world the impulse acts; by default at the centre of mass.", PLACE},
};

static const vec3 *point_of(const world_datum *given)
{
    return is_given(&given[PUSH_POINT]) ? &given[PUSH_POINT].vec3 : NULL;
}

static bool run_force(world *w, const world_invocation *call)
{
    const world_datum *given = call->params;
    return world_apply_force(w, given[PUSH_ENTITY].entity, given[PUSH_LINEAR].vec3, point_of(given)) &&
           world_apply_torque(w, given[PUSH_ENTITY].entity, given[PUSH_ANGULAR].vec3);
}

static bool run_impulse(world *w, const world_invocation *call)
{
    const world_datum *given = call->params;
    return world_apply_impulse(w, given[PUSH_ENTITY].entity, given[PUSH_LINEAR].vec3, point_of(given)) &&
           world_apply_angular_impulse(w, given[PUSH_ENTITY].entity, given[PUSH_ANGULAR].vec3);
}

enum { TELEPORT_ENTITY, TELEPORT_POSITION, TELEPORT_ROTATION, TELEPORT_KEEP };

static const world_field teleport_fields[] = {
    {"entity", WORLD_ENTITY, "Any entity.", .required = true},
    {"position", WORLD_VEC3, "In the world.", PLACE, .required = true},
    {"rotation", WORLD_QUAT, "In the world; by default it stays."},
    {"keepVelocity", WORLD_BOOL, "If false, the bodies at and below it stop."},
};

static bool run_teleport(world *w, const world_invocation *call)
{
    const world_datum *given = call->params;
    return world_teleport(w, given[TELEPORT_ENTITY].entity, given[TELEPORT_POSITION].vec3,
                          is_given(&given[TELEPORT_ROTATION]) ? &given[TELEPORT_ROTATION].quat : NULL,
                          given[TELEPORT_KEEP].boolean);
}

// Queries: each has the filter's fields, then where it starts, then its own.

enum { MASK, IGNORE, ZONES, LIMIT, START, OWN };
enum { PROBE_ROTATION, PROBE_SHAPE, PROBE_SIZE, PROBE_RADIUS, PROBE_HEIGHT, PROBE_POINTS, PROBE_COUNT };
enum { WAY_DIRECTION, WAY_DISTANCE, WAY_ALL };

// clang-format off
#define FILTER_FIELDS \
    {"mask", WORLD_U32, "A bit for each collider layer to find.", {UINT32_MAX}, .min = 1, .max = UINT32_MAX}, \
    {"ignore", WORLD_ENTITY, "Skipped, with every part of its body."}, \
    {"zones", WORLD_BOOL, "Whether to find zones too."}, \
    {"limit", WORLD_U32, "The most hits to give.", {1000}, .min = 1, .max = MOST_HITS}
#define PROBE_FIELDS \
    {"position", WORLD_VEC3, "Of the shape's centre.", PLACE, .required = true}, \
    {"rotation", WORLD_QUAT, "Of the shape."}, \
    {"shape", WORLD_ENUM, "As a collider's.", \
     .choices = (const char *const[]){"box", "sphere", "capsule", "cylinder", "hull", NULL}}, \
    {"size", WORLD_VEC3, "Of a box.", {1, 1, 1}, FORM_LENGTH}, \
    {"radius", WORLD_F32, "Of a round shape.", {0.5}, FORM_LENGTH}, \
    {"height", WORLD_F32, "Of a capsule or a cylinder, in all.", {1}, FORM_LENGTH}, \
    {"points", WORLD_VALUE, "Of a hull.", .shape = WORLD_ARRAY}
#define WAY_FIELDS \
    {"direction", WORLD_VEC3, "Of any length but 0.", .required = true}, \
    {"maxDistance", WORLD_F32, "In metres.", {WORLD_MAX_CAST}, .min = 1e-6, .max = WORLD_MAX_CAST}, \
    {"all", WORLD_BOOL, "Whether to give the hits behind the nearest too."}
// clang-format on

static const world_field ray_fields[] = {
    FILTER_FIELDS,
    {"origin", WORLD_VEC3, "Where the ray starts.", PLACE, .required = true},
    WAY_FIELDS,
};
static const world_field cast_fields[] = {FILTER_FIELDS, PROBE_FIELDS, WAY_FIELDS};
static const world_field overlap_fields[] = {FILTER_FIELDS, PROBE_FIELDS};

static world_hit_filter filter_of(const world_datum *given)
{
    return (world_hit_filter){(uint32_t)given[MASK].number, given[IGNORE].entity, given[ZONES].boolean};
}

static world_convex probe_of(const world_datum *given)
{
    const world_datum *own = given + OWN;
    return (world_convex){(world_convex_shape)own[PROBE_SHAPE].choice,
                          own[PROBE_SIZE].vec3,
                          (float)own[PROBE_RADIUS].number,
                          (float)own[PROBE_HEIGHT].number,
                          own[PROBE_POINTS].value,
                          given[START].vec3,
                          own[PROBE_ROTATION].quat};
}

// One more than the limit shows whether any are left out.
static world_hits room_for_hits(const world_datum *given, bool all)
{
    size_t capacity = all ? (size_t)given[LIMIT].number + 1 : 1;
    return (world_hits){memory_allocate(capacity * sizeof(world_hit)), capacity};
}

// Frees the hits.
static bool reply(const world_invocation *call, world_hits *hits, bool succeeded)
{
    size_t limit = (size_t)call->params[LIMIT].number;
    world_write_array(call->result, "hits");
    for (size_t i = 0; i < hits->count && i < limit; i++) {
        const world_hit *hit = &hits->items[i];
        world_write_object(call->result, NULL);
        world_write_id(call->result, hit->is_zone ? "zone" : "collider", hit->collider);
        world_write_id(call->result, "body", hit->body);
        world_write_float(call->result, "distance", hit->distance);
        write_vector(call->result, "point", hit->point);
        write_vector(call->result, "normal", hit->normal);
        world_write_end(call->result);
    }
    world_write_end(call->result);
    world_write_boolean(call->result, "more", hits->count > limit);
    free(hits->items);
    return succeeded;
}

static bool run_raycast(world *w, const world_invocation *call)
{
    const world_datum *way = call->params + OWN;
    world_ray ray = {call->params[START].vec3, way[WAY_DIRECTION].vec3, (float)way[WAY_DISTANCE].number};
    world_hit_filter filter = filter_of(call->params);
    world_hits hits = room_for_hits(call->params, way[WAY_ALL].boolean);
    return reply(call, &hits, world_raycast(w, &ray, &filter, &hits));
}

static bool run_cast(world *w, const world_invocation *call)
{
    const world_datum *way = call->params + OWN + PROBE_COUNT;
    world_convex probe = probe_of(call->params);
    world_hit_filter filter = filter_of(call->params);
    world_hits hits = room_for_hits(call->params, way[WAY_ALL].boolean);
    return reply(call, &hits,
                 world_shape_cast(w, &probe, way[WAY_DIRECTION].vec3, (float)way[WAY_DISTANCE].number, &filter, &hits));
}

static bool run_overlap(world *w, const world_invocation *call)
{
    world_convex probe = probe_of(call->params);
    world_hit_filter filter = filter_of(call->params);
    world_hits hits = room_for_hits(call->params, true);
    return reply(call, &hits, world_overlap(w, &probe, &filter, &hits));
}

static const world_field zone_fields[] = {{"zone", WORLD_ENTITY, "An entity that has a zone.", .required = true}};

static bool run_occupants(world *w, const world_invocation *call)
{
    world_entity zone = call->params[0].entity;
    if (!schema_has_id(physics_of(w)->mirror.solids[SOLID_ZONE], zone)) {
        return world_fail(w, WORLD_NOT_FOUND, "%s has no zone", entity_label_of(&w->store, zone).text);
    }
    ARRAY(world_entity) inside = {0};
    size_t count = world_zone_occupants(w, zone, NULL, 0);
    array_extend(&inside, count);
    world_zone_occupants(w, zone, inside.items, count);
    world_write_array(call->result, "entities");
    ARRAY_EACH(&inside, each) {
        world_write_id(call->result, NULL, *each);
    }
    world_write_end(call->result);
    array_free(&inside);
    return true;
}

void physics_commands_install(world *w)
{
    static const world_command_def commands[] = {
        {"applyForce", "Pushes a body for one tick.", WORLD_FIELDS(force_fields), .writes = true, .run = run_force},
        {"applyImpulse", "Changes a body's momentum at once.", WORLD_FIELDS(impulse_fields), .writes = true,
         .run = run_impulse},
        {"teleport", "Puts an entity somewhere in the world, without passing through what lies between.",
         WORLD_FIELDS(teleport_fields), .writes = true, .run = run_teleport},
        {"raycast", "Finds what a ray hits.", WORLD_FIELDS(ray_fields), .run = run_raycast},
        {"shapeCast", "Finds what a moving shape would hit.", WORLD_FIELDS(cast_fields), .run = run_cast},
        {"overlap", "Finds what a shape overlaps.", WORLD_FIELDS(overlap_fields), .run = run_overlap},
        {"occupants", "Lists who is inside a zone.", WORLD_FIELDS(zone_fields), .run = run_occupants},
    };
    for (size_t i = 0; i < WORLD_COUNT(commands); i++) {
        world_register_command(w, &commands[i]);
    }
}
