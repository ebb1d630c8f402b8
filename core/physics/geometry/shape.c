// The simple shapes, and the measures of all of them.

#include "physics/geometry/shape.h"

#include <float.h>

#include "base/map.h"
#include "physics/geometry/hull.h"
#include "physics/geometry/mesh.h"

#define PI ((float)WORLD_PI)

static float held(float size)
{
    return clamped(size, SHAPE_SMALLEST, SHAPE_LARGEST);
}

static shape primitive(shape_kind kind, vec3 half, float radius)
{
    const float numbers[] = {(float)kind, half.x, half.y, half.z, radius};
    return (shape){.kind = kind,
                   .half = half,
                   .radius = radius,
                   .inner_radius = lesser(half.x, lesser(half.y, half.z)) + radius,
                   .outer_radius = length(half) + radius,
                   .digest = map_digest(numbers, sizeof numbers)};
}

shape shape_sphere(float radius)
{
    return primitive(SHAPE_SPHERE, (vec3){0}, held(radius));
}

shape shape_capsule(float radius, float height)
{
    return primitive(SHAPE_CAPSULE, (vec3){0, greater(held(height) / 2 - held(radius), 0), 0}, held(radius));
}

shape shape_box(vec3 size)
{
    return primitive(SHAPE_BOX, (vec3){held(size.x) / 2, held(size.y) / 2, held(size.z) / 2}, 0);
}

shape shape_plane(void)
{
    return primitive(SHAPE_PLANE, (vec3){0}, 0);
}

static float fit_factor(float low, float high, float factor)
{
    float size = fabsf(factor);
    size = greater(size, high > low ? SHAPE_SMALLEST / clamped(high - low, FLT_MIN, FLT_MAX) : 0);
    size = lesser(size, SHAPE_LARGEST / greater(greater(-low, high), 1e-30F));
    return factor < 0 ? -size : size;
}

vec3 shape_fit_scale(const bounds *box, vec3 scale)
{
    return (vec3){fit_factor(box->low.x, box->high.x, scale.x), fit_factor(box->low.y, box->high.y, scale.y),
                  fit_factor(box->low.z, box->high.z, scale.z)};
}

void shape_find_walls(const shape *self, shape_walls *walls)
{
    vec3 half = self->half;
    *walls = (shape_walls){walls->room,
                           self->kind == SHAPE_PLANE ? 1 : 6,
                           {{{0, 1, 0}, half.y},
                            {{0, -1, 0}, half.y},
                            {{1, 0, 0}, half.x},
                            {{-1, 0, 0}, half.x},
                            {{0, 0, 1}, half.z},
                            {{0, 0, -1}, half.z}}};
    if (self->kind == SHAPE_HULL) {
        walls->faces = self->hull->faces;
        walls->count = self->hull->face_count;
    }
}

// Bounds

static bounds box_bounds(vec3 centre, const basis *axes, vec3 half)
{
    basis reaches = {absolute(axes->x), absolute(axes->y), absolute(axes->z)};
    vec3 reach = basis_apply(&reaches, half);
    return (bounds){minus(centre, reach), plus(centre, reach)};
}

static bounds hull_bounds(const hull *solid, const placement *place)
{
    vec3 first = basis_apply(&place->axes, solid->vertices[0]);
    bounds box = {first, first};
    for (size_t i = 1; i < solid->vertex_count; i++) {
        vec3 vertex = basis_apply(&place->axes, solid->vertices[i]);
        box = bounds_joined(box, (bounds){vertex, vertex});
    }
    return (bounds){plus(box.low, place->origin), plus(box.high, place->origin)};
}

// A plane that faces exactly along an axis ends there, so what is above a floor is not paired with it.
static bounds plane_bounds(const placement *place)
{
    bounds box = bounds_grown((bounds){0}, SHAPE_FARTHEST);
    vec3 up = place->axes.y;
    if (up.y == 0 && up.z == 0) {
        *(up.x > 0 ? &box.high.x : &box.low.x) = place->origin.x;
    } else if (up.x == 0 && up.z == 0) {
        *(up.y > 0 ? &box.high.y : &box.low.y) = place->origin.y;
    } else if (up.x == 0 && up.y == 0) {
        *(up.z > 0 ? &box.high.z : &box.low.z) = place->origin.z;
    }
    return box;
}

bounds shape_bounds(const shape *self, const placement *place)
{
    if (self->kind == SHAPE_HULL) {
        return hull_bounds(self->hull, place);
    }
    if (self->kind == SHAPE_PLANE) {
        return plane_bounds(place);
    }
    if (self->kind == SHAPE_MESH) {
        return box_bounds(placement_apply(place, self->centroid), &place->axes, self->half);
    }
    return bounds_grown(box_bounds(place->origin, &place->axes, self->half), self->radius);
}

// Mass

// Integrals over a hull, with positions taken from `about`.
typedef struct moments {
    double volume;
    wide_vec3 first;
    wide_vec3 squares;  // xx, yy, zz
    wide_vec3 products; // yz, zx, xy
} moments;

// Of the tetrahedron between a triangle and the origin.
static void add_tetrahedron(moments *sum, wide_vec3 a, wide_vec3 b, wide_vec3 c)
{
    double volume = wide_dot(a, wide_cross(b, c)) / 6;
    const wide_vec3 terms[] = {a, b, c, wide_plus(a, wide_plus(b, c))};
    sum->volume += volume;
    sum->first = wide_along(sum->first, terms[3], volume / 4);
    for (const wide_vec3 *p = terms; p < terms + 4; p++) {
        sum->squares = wide_along(sum->squares, wide_stretched(*p, *p), volume / 20);
        sum->products = wide_along(sum->products, (wide_vec3){p->y * p->z, p->z * p->x, p->x * p->y}, volume / 20);
    }
}

static moments hull_moments(const hull *solid, vec3 about)
{
    moments sum = {0};
    for (const hull_face *face = solid->faces; face < solid->faces + solid->face_count; face++) {
        wide_vec3 fan[3] = {{0}};
        for (size_t i = 0; i < face->count; i++) {
            fan[1] = fan[2];
            fan[2] = wide_minus(widened(solid->vertices[solid->corners[face->first + i]]), widened(about));
            if (i == 0) {
                fan[0] = fan[2];
            } else if (i > 1) {
                add_tetrahedron(&sum, fan[0], fan[1], fan[2]);
            }
        }
    }
    return sum;
}

shape shape_hull(const hull *solid)
{
    moments sum = hull_moments(solid, solid->vertices[0]);
    shape made = {
        .kind = SHAPE_HULL,
        .hull = solid,
        .centroid = narrowed(wide_along(widened(solid->vertices[0]), sum.first, sum.volume > 0 ? 1 / sum.volume : 0)),
        .inner_radius = SHAPE_LARGEST,
        .digest = map_digest(solid->vertices, solid->vertex_count * sizeof *solid->vertices),
    };
    for (const hull_face *face = solid->faces; face < solid->faces + solid->face_count; face++) {
        made.inner_radius = clamped(face->offset - dot(face->normal, made.centroid), 0, made.inner_radius);
    }
    for (size_t i = 0; i < solid->vertex_count; i++) {
        made.outer_radius = greater(made.outer_radius, length(solid->vertices[i]));
    }
    return made;
}

float shape_volume(const shape *self)
{
    if (self->kind == SHAPE_HULL) {
        return (float)hull_moments(self->hull, self->centroid).volume;
    }
    if (self->kind == SHAPE_BOX) {
        return 8 * self->half.x * self->half.y * self->half.z;
    }
    return PI * self->radius * self->radius * (self->radius * 4 / 3 + 2 * self->half.y);
}

static basis hull_inertia(const shape *self)
{
    moments sum = hull_moments(self->hull, self->centroid);
    vec3 s = narrowed(sum.squares);
    vec3 p = negated(narrowed(sum.products));
    return (basis){{s.y + s.z, p.z, p.y}, {p.z, s.z + s.x, p.x}, {p.y, p.x, s.x + s.y}};
}

// A tube, and the halves of a ball at its ends.
static basis capsule_inertia(float radius, float half)
{
    float square = radius * radius;
    float tube = PI * square * 2 * half;
    float ball = PI * square * radius * 4 / 3;
    float across = tube * (square / 4 + half * half / 3) + ball * (square * 2 / 5 + half * (half + radius * 3 / 4));
    return basis_diagonal((vec3){across, square * (tube / 2 + ball * 2 / 5), across});
}

basis shape_inertia(const shape *self)
{
    if (self->kind == SHAPE_HULL) {
        return hull_inertia(self);
    }
    if (self->kind == SHAPE_BOX) {
        vec3 s = times(stretched(self->half, self->half), shape_volume(self) / 3);
        return basis_diagonal((vec3){s.y + s.z, s.z + s.x, s.x + s.y});
    }
    return capsule_inertia(self->radius, self->half.y);
}
