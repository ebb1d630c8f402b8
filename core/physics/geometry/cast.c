// Casts and overlaps, worked out in the target's own space.
//
// A cast advances conservatively. The closest points give a plane that parts the two shapes, and the moving one can go
// as far as that plane without touching. The gap is a convex function of the way, so this is Newton's method, and it
// never overshoots.

#include "physics/geometry/distance.h"
#include "physics/geometry/mesh.h"

enum { MAX_ADVANCES = 64 };

#define NEAR (SHAPE_SLOP / 5.0) // near enough to stop
#define TOUCHING (NEAR / 20)

// A convex target, one triangle of a mesh, or with no points a plane.
typedef struct obstacle {
    const shape *whole;
    const vec3 *points;
    size_t count;
} obstacle;

typedef struct gap {
    double size;             // not positive where they overlap
    wide_vec3 point, normal; // the obstacle's
} gap;

typedef struct cast {
    const shape *moving, *target;
    vec3 points[HULL_MAX_VERTICES]; // the moving core, turned but not shifted
    size_t count;
    wide_vec3 start, way;
    bool any_will_do; // only whether they overlap matters

    bool found;
    double stop, fraction; // where it comes near, and where it would touch
    gap nearest;
} cast;

static gap gap_to_wall(const cast *self, wide_vec3 shift, wide_vec3 normal, double offset)
{
    wide_vec3 lowest_point = widened(self->points[0]);
    for (size_t i = 1; i < self->count; i++) {
        wide_vec3 point = widened(self->points[i]);
        lowest_point = wide_dot(point, normal) < wide_dot(lowest_point, normal) ? point : lowest_point;
    }
    lowest_point = wide_plus(lowest_point, shift);
    double height = wide_dot(lowest_point, normal) - offset;
    return (gap){height - self->moving->radius, wide_along(lowest_point, normal, -height), normal};
}

static gap wider(gap a, gap b)
{
    return b.size > a.size ? b : a;
}

// Where even the cores overlap: through the obstacle's nearest face, or straight out from a round one's axis.
static gap way_out(const cast *self, const obstacle *other, wide_vec3 shift)
{
    if (other->whole->kind == SHAPE_MESH) {
        wide_vec3 corner = widened(other->points[0]);
        wide_vec3 normal = wide_unit(wide_normal(corner, widened(other->points[1]), widened(other->points[2])));
        double offset = wide_dot(normal, corner);
        return wider(gap_to_wall(self, shift, normal, offset),
                     gap_to_wall(self, shift, wide_times(normal, -1), -offset));
    }
    if (other->whole->kind == SHAPE_SPHERE || other->whole->kind == SHAPE_CAPSULE) {
        wide_vec3 out = {shift.x, other->whole->kind == SHAPE_SPHERE ? shift.y : 0, shift.z};
        return (gap){.size = -(other->whole->radius + self->moving->radius), .normal = wide_unit(out)};
    }
    shape_walls walls;
    shape_find_walls(other->whole, &walls);
    gap best = {.size = -INFINITY};
    for (const hull_face *face = walls.faces; face < walls.faces + walls.count; face++) {
        best = wider(best, gap_to_wall(self, shift, widened(face->normal), face->offset));
    }
    return best;
}

static gap gap_at(const cast *self, const obstacle *other, double fraction)
{
    wide_vec3 shift = wide_along(self->start, self->way, fraction);
    if (other->count == 0) {
        return gap_to_wall(self, shift, (wide_vec3){0, 1, 0}, 0);
    }
    wide_closest_points closest = distance_shifted(self->points, self->count, shift, other->points, other->count);
    if (closest.distance == 0 && !self->any_will_do) {
        gap out = way_out(self, other, shift);
        return (gap){out.size < 0 ? out.size : 0, closest.on_b, out.normal};
    }
    wide_vec3 normal = wide_times(closest.normal, -1);
    return (gap){closest.distance - self->moving->radius - other->whole->radius,
                 wide_along(closest.on_b, normal, other->whole->radius), normal};
}

// Of hits at one fraction, the deepest counts.
static void offer(cast *self, double stop, double fraction, gap found)
{
    if (!self->found || fraction < self->fraction || (fraction == self->fraction && found.size < self->nearest.size)) {
        self->found = true;
        self->stop = stop;
        self->fraction = fraction;
        self->nearest = found;
    }
}

// Notes where the shape would stop, but goes on to see that it really touches. Otherwise one that glides over a floor
// would catch on the edge of every tile.
static void advance(cast *self, const obstacle *other)
{
    double fraction = 0;
    double stop = -1;
    double touching = TOUCHING;
    for (int step = 1; fraction <= self->fraction; step++) {
        gap now = gap_at(self, other, fraction);
        touching = step == 1 && now.size > 0 && now.size < 2 * TOUCHING ? now.size / 2 : touching;
        stop = stop < 0 && now.size <= NEAR ? fraction : stop;
        if (now.size <= touching || step == MAX_ADVANCES) {
            offer(self, stop < 0 ? fraction : stop, fraction, now);
            return;
        }
        double closing = -wide_dot(self->way, now.normal);
        if (now.size - closing * (1 - fraction) > touching) {
            return;
        }
        fraction += (now.size - (stop < 0 ? NEAR : touching) / 2) / closing;
        fraction = fraction < 1 ? fraction : 1;
    }
}

static double advance_on_triangle(const mesh_triangle *triangle, void *context)
{
    cast *self = context;
    advance(self, &(obstacle){self->target, triangle->corners, 3});
    return self->found && self->any_will_do ? -1 : self->fraction;
}

static void advance_on_mesh(cast *self)
{
    bounds box = bounds_around(self->points, self->count);
    wide_vec3 half = wide_times(wide_minus(widened(box.high), widened(box.low)), 0.5);
    double margin = self->moving->radius + NEAR;
    mesh_path path = {wide_plus(self->start, wide_plus(widened(box.low), half)),
                      wide_plus(half, (wide_vec3){margin, margin, margin}), self->way};
    mesh_sweep(self->target->mesh, &path, advance_on_triangle, self);
}

// Takes a cast with its shapes and `any_will_do` set.
static bool run(cast *self, const placement *start, vec3 way, const placement *place)
{
    if (!shape_is_convex(self->moving) || self->target->kind == SHAPE_NONE) {
        return false;
    }
    basis back = basis_transposed(&place->axes);
    self->count = shape_core(self->moving, &(placement){.axes = basis_multiply(&back, &start->axes)}, self->points);
    self->start = wide_undo(&place->axes, wide_minus(widened(start->origin), widened(place->origin)));
    self->way = wide_undo(&place->axes, widened(way));
    self->fraction = 1;
    if (self->target->kind == SHAPE_MESH) {
        advance_on_mesh(self);
    } else {
        vec3 points[HULL_MAX_VERTICES];
        size_t count = self->target->kind == SHAPE_PLANE ? 0 : shape_core(self->target, NULL, points);
        advance(self, &(obstacle){self->target, points, count});
    }
    return self->found;
}

bool shape_cast(const shape *moving, const placement *start, vec3 way, const shape *target, const placement *place,
                shape_hit *hit)
{
    cast self = {.moving = moving, .target = target};
    if (!run(&self, start, way, place)) {
        return false;
    }
    *hit = (shape_hit){(float)self.stop,
                       narrowed(wide_plus(widened(place->origin), wide_apply(&place->axes, self.nearest.point))),
                       narrowed(wide_apply(&place->axes, self.nearest.normal))};
    return true;
}

bool shapes_overlap(const shape *a, const placement *place_a, const shape *b, const placement *place_b)
{
    bool a_moves = shape_is_convex(a);
    cast self = {.moving = a_moves ? a : b, .target = a_moves ? b : a, .any_will_do = true};
    return run(&self, a_moves ? place_a : place_b, (vec3){0}, a_moves ? place_b : place_a);
}
