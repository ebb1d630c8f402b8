// Shapes, and the questions that can be asked of them. Every answer depends on the arguments alone.

#ifndef PHYSICS_GEOMETRY_SHAPE_H
#define PHYSICS_GEOMETRY_SHAPE_H

#include "physics/geometry/vector.h"

// In metres. Sizes are held within these after scaling, and nothing collides beyond SHAPE_FARTHEST from the origin.
#define SHAPE_SMALLEST 1e-4F
#define SHAPE_LARGEST 1e6F
#define SHAPE_FARTHEST 1e9F

// Differences of less than this, in metres, are not worth a change of mind.
#define SHAPE_SLOP 0.005F

typedef enum shape_kind {
    SHAPE_NONE, // touches nothing: a mesh that has not arrived
    SHAPE_SPHERE,
    SHAPE_CAPSULE,
    SHAPE_BOX,
    SHAPE_HULL,  // cylinders too
    SHAPE_MESH,  // triangles, solid from both sides
    SHAPE_PLANE, // all that is below y = 0
} shape_kind;

enum { SHAPE_KINDS = SHAPE_PLANE + 1 };

// A convex polyhedron, with coplanar triangles merged into faces.
typedef struct hull_face {
    vec3 normal;
    float offset;          // dot(normal, a point of the face)
    uint16_t first, count; // in `corners`
} hull_face;

typedef struct hull_edge {
    uint16_t from, to;    // vertices
    uint16_t left, right; // faces; going round `left`, `from` comes just before `to`
} hull_edge;

enum { HULL_MAX_VERTICES = 128 };

typedef struct hull {
    const vec3 *vertices;
    const hull_face *faces;
    const hull_edge *edges;  // each once
    const uint16_t *corners; // each face's vertices, counter-clockwise from outside
    size_t vertex_count, face_count, edge_count;
} hull;

typedef struct mesh mesh;

typedef struct shape {
    shape_kind kind;
    vec3 half;    // of a box's size; for a capsule, y is half of the segment between its caps' centres
    float radius; // of a sphere or a capsule
    const hull *hull;
    const mesh *mesh;

    vec3 centroid;
    float inner_radius; // a ball of this size about the centroid is inside a convex shape
    float outer_radius; // a ball of this size about the origin holds any shape but a plane
    uint64_t digest;    // of the geometry
} shape;

static inline bool shape_is_convex(const shape *self)
{
    return self->kind >= SHAPE_SPHERE && self->kind <= SHAPE_HULL;
}

shape shape_sphere(float radius);
shape shape_capsule(float radius, float height); // the total height, along y
shape shape_box(vec3 size);
shape shape_plane(void);

// The nearest scale at which a box is at least SHAPE_SMALLEST across, where it has any extent, and stays within
// SHAPE_LARGEST of the origin.
vec3 shape_fit_scale(const bounds *box, vec3 scale);

// A plane's reach to ±SHAPE_FARTHEST.
bounds shape_bounds(const shape *self, const placement *place);

// Of a convex shape with a density of 1. The inertia is about its centroid, in its own axes.
float shape_volume(const shape *self);
basis shape_inertia(const shape *self);

// The planes that enclose a box, a hull or a plane. Only their normals and offsets count.
typedef struct shape_walls {
    const hull_face *faces;
    size_t count;
    hull_face room[6];
} shape_walls;

void shape_find_walls(const shape *self, shape_walls *walls);

// Casts and overlaps

typedef struct shape_hit {
    float fraction; // of the way; 0 if they overlap at the start
    vec3 point;     // on the target
    vec3 normal;    // the target's there; at a fraction of 0, the way out as far as it is known
} shape_hit;

bool shape_ray(const shape *target, const placement *place, vec3 origin, vec3 way, shape_hit *hit);

// Moves a convex shape along `way`, without turning it, until it is within a fifth of SHAPE_SLOP of the target.
// Only what it would go on to touch is a hit, so it can slide along what it has just met, or leave it.
bool shape_cast(const shape *moving, const placement *start, vec3 way, const shape *target, const placement *place,
                shape_hit *hit);

// False for two shapes of which neither is convex.
bool shapes_overlap(const shape *a, const placement *place_a, const shape *b, const placement *place_b);

// Meshes

typedef struct mesh_triangle {
    vec3 corners[3];
    uint32_t index;

    // A bit for each edge, from that corner to the next, that is a real ridge or rim as seen from the front (where the
    // corners run counter-clockwise) and from the back. Nothing should catch on the others.
    uint8_t front_ridges, back_ridges;
} mesh_triangle;

// Visits each triangle whose bounds overlap a box in the mesh's own space, in an order that depends on the mesh alone.
void mesh_visit(const mesh *self, const bounds *box, void (*visit)(const mesh_triangle *triangle, void *context),
                void *context);

// Contacts

enum { MANIFOLD_POINTS = 4, MAX_MANIFOLDS = 8 };

typedef struct manifold_point {
    vec3 position;    // midway between the surfaces, from the origin of A's placement, in the world's axes
    float separation; // negative where they overlap
} manifold_point;

typedef struct manifold {
    vec3 normal; // from A to B
    uint32_t count;
    manifold_point points[MANIFOLD_POINTS];
    uint32_t features[MANIFOLD_POINTS]; // the same for as long as the same corners and edges make the point
} manifold;

// Finds where two shapes are no farther apart than `margin`, and returns the number of manifolds: one at most, except
// against a mesh, which gives one for each direction in which it pushes. None unless one shape is convex.
size_t shapes_collide(const shape *a, const placement *place_a, const shape *b, const placement *place_b, float margin,
                      manifold *manifolds);

#endif
