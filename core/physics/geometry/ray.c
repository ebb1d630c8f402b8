// Rays, each solved in closed form in the target's own space.

#include "physics/geometry/mesh.h"

#define MISSED 2.0 // a fraction past the end of the way

typedef struct ray {
    wide_vec3 origin, way;
    double fraction;  // of the nearest hit so far
    wide_vec3 normal; // of any length
} ray;

static void offer(ray *self, double fraction, wide_vec3 normal)
{
    if (fraction >= 0 && fraction < self->fraction) {
        self->fraction = fraction;
        self->normal = normal;
    }
}

// When a point that starts outside comes within `radius` of the origin. Going by its nearest approach loses no digits
// however far away it starts.
static double time_to_reach(wide_vec3 start, wide_vec3 way, double radius)
{
    double square = wide_dot(way, way);
    if (square == 0) {
        return MISSED;
    }
    double nearest_time = -wide_dot(start, way) / square;
    wide_vec3 nearest = wide_along(start, way, nearest_time);
    double room = radius * radius - wide_dot(nearest, nearest);
    if (room < 0 || nearest_time < 0) {
        return MISSED;
    }
    double time = nearest_time - sqrt(room / square);
    return time > 0 ? time : 0;
}

// A sphere is a capsule without a tube.
static void against_capsule(ray *self, double half, double radius)
{
    wide_vec3 from_core = self->origin;
    from_core.y -= from_core.y > half ? half : from_core.y < -half ? -half : from_core.y;
    if (wide_dot(from_core, from_core) <= radius * radius) {
        offer(self, 0, from_core);
        return;
    }
    for (int end = 0; end < (half > 0 ? 2 : 1); end++) {
        wide_vec3 start = {self->origin.x, self->origin.y + (end == 0 ? half : -half), self->origin.z};
        double time = time_to_reach(start, self->way, radius);
        offer(self, time, wide_along(start, self->way, time));
    }
    wide_vec3 start = {self->origin.x, 0, self->origin.z};
    wide_vec3 way = {self->way.x, 0, self->way.z};
    double time = time_to_reach(start, way, radius);
    if (fabs(self->origin.y + self->way.y * time) < half) {
        offer(self, time, wide_along(start, way, time));
    }
}

static void against_faces(ray *self, const hull_face *faces, size_t count)
{
    double enter = 0;
    double leave = 1;
    double highest_start = -INFINITY;
    wide_vec3 normal = {0};
    for (const hull_face *face = faces; face < faces + count; face++) {
        double height = wide_dot(widened(face->normal), self->origin) - face->offset;
        double rise = wide_dot(widened(face->normal), self->way);
        if (height > 0 && height + rise > 0) {
            return;
        }
        if (height > 0 ? height / -rise > enter : enter == 0 && height > highest_start) {
            enter = height > 0 ? height / -rise : 0;
            highest_start = height;
            normal = widened(face->normal);
        }
        if (height + rise > 0 && -height / rise < leave) {
            leave = -height / rise;
        }
    }
    if (enter <= leave) {
        offer(self, enter, normal);
    }
}

// Two triangles compute the same number for the edge that they share, but for its sign, so no ray slips between them.
static double against_triangle(const mesh_triangle *triangle, void *context)
{
    ray *self = context;
    wide_vec3 a = wide_minus(widened(triangle->corners[0]), self->origin);
    wide_vec3 b = wide_minus(widened(triangle->corners[1]), self->origin);
    wide_vec3 c = wide_minus(widened(triangle->corners[2]), self->origin);
    double u = wide_dot(self->way, wide_cross(b, c));
    double v = wide_dot(self->way, wide_cross(c, a));
    double w = wide_dot(self->way, wide_cross(a, b));
    if ((u >= 0 && v >= 0 && w >= 0) || (u <= 0 && v <= 0 && w <= 0)) {
        wide_vec3 normal = wide_normal(a, b, c);
        double rise = wide_dot(normal, self->way);
        if (rise != 0) {
            offer(self, wide_dot(normal, a) / rise, wide_times(normal, rise > 0 ? -1 : 1));
        }
    }
    return self->fraction < 1 ? self->fraction : 1;
}

bool shape_ray(const shape *target, const placement *place, vec3 origin, vec3 way, shape_hit *hit)
{
    ray self = {.origin = wide_undo(&place->axes, wide_minus(widened(origin), widened(place->origin))),
                .way = wide_undo(&place->axes, widened(way)),
                .fraction = MISSED};
    if (target->kind == SHAPE_SPHERE || target->kind == SHAPE_CAPSULE) {
        against_capsule(&self, target->half.y, target->radius);
    } else if (target->kind == SHAPE_MESH) {
        mesh_sweep(target->mesh, &(mesh_path){.start = self.origin, .way = self.way}, against_triangle, &self);
    } else if (target->kind != SHAPE_NONE) {
        shape_walls walls;
        shape_find_walls(target, &walls);
        against_faces(&self, walls.faces, walls.count);
    }
    if (self.fraction > 1) {
        return false;
    }
    *hit = (shape_hit){(float)self.fraction + 0.0F, narrowed(wide_along(widened(origin), widened(way), self.fraction)),
                       narrowed(wide_apply(&place->axes, wide_unit(self.normal)))};
    return true;
}
