// Sliding, walking and flying. After each touch, what is left of the original way is fitted to all the planes met so
// far. Fitting what the last plane left instead would bounce from side to side in a corner.

#include "physics/character/mover.h"

#define NEGLIGIBLE 1e-5F   // metres, or a part of a unit vector
#define STEP_MARGIN 0.002F // metres: a step of exactly the height is climbed

enum { MAX_SLIDES = 5 };

typedef struct planes {
    vec3 normals[MAX_SLIDES];
    size_t count;
} planes;

static bool is_allowed(const planes *met, vec3 way, float tolerance)
{
    for (size_t i = 0; i < met->count; i++) {
        if (dot(way, met->normals[i]) < -tolerance) {
            return false;
        }
    }
    return true;
}

// The nearest way that goes into none of the planes: along one, along the crease of two, or nowhere.
static vec3 fitted(const planes *met, vec3 way)
{
    if (is_allowed(met, way, 0)) {
        return way;
    }
    float tolerance = NEGLIGIBLE * length(way);
    vec3 best = {0};
    for (size_t i = 0; i < met->count; i++) {
        float into = dot(way, met->normals[i]);
        vec3 slid = along(way, met->normals[i], -into);
        if (into < 0 && is_allowed(met, slid, tolerance)) {
            return length(slid) > tolerance ? slid : (vec3){0};
        }
        for (size_t j = 0; j < i; j++) {
            vec3 crease = world_vec3_normalize(cross(met->normals[i], met->normals[j]));
            slid = times(crease, dot(way, crease));
            best = dot(slid, slid) > dot(best, best) && is_allowed(met, slid, tolerance) ? slid : best;
        }
    }
    return best;
}

static bool is_negligible(vec3 way)
{
    return dot(way, way) < NEGLIGIBLE * NEGLIGIBLE;
}

static float feet_of(const mover *self)
{
    return self->character->solids[SOLID_COLLIDER].box.low.y + self->shift.y;
}

// Returns the level normal of what was touched.
static vec3 meet_wall(mover *self, const touch *at)
{
    vec3 normal = world_vec3_normalize(level(at->normal));
    if (self->pushed.collider == NULL && node_is_dynamic(at->collider) && fabsf(at->normal.y) < self->least_up) {
        self->pushed = (touch){at->collider, at->fraction, at->point, normal};
    }
    return normal;
}

void mover_drift(mover *self, vec3 way)
{
    planes met = {0};
    for (vec3 next = way; met.count < MAX_SLIDES && !is_negligible(next); next = fitted(&met, way)) {
        touch at = mover_advance(self, next);
        if (at.collider == NULL) {
            return;
        }
        met.normals[met.count++] = at.normal;
        way = times(way, 1 - at.fraction);
    }
}

// The capsule's round foot meets a low edge as it would a gentle slope, but an edge is a step.
static bool is_ramp(const mover *self, const touch *at, float highest_step)
{
    return at->normal.y >= self->least_up &&
           (at->point.y <= highest_step || dot(mover_surface(self, at), at->normal) > 0.99F);
}

// Returns whether a wall was in the way.
static bool stride(mover *self, vec3 way, float highest_step)
{
    planes walls = {0};
    vec3 ramp = {0, 1, 0};
    vec3 next = way;
    for (int i = 0; i < MAX_SLIDES && !is_negligible(next); i++) {
        next.y = greater(-dot(next, ramp) / ramp.y, 0);
        touch at = mover_advance(self, next);
        if (at.collider == NULL) {
            break;
        }
        if (is_ramp(self, &at, highest_step)) {
            ramp = at.normal;
        } else {
            walls.normals[walls.count++] = meet_wall(self, &at);
        }
        way = times(way, 1 - at.fraction);
        next = fitted(&walls, way);
    }
    self->velocity = fitted(&walls, self->velocity);
    return walls.count > 0;
}

static bool gives_support(const mover *self, const touch *at)
{
    return at->collider != NULL &&
           (at->normal.y >= self->least_up ||
            (at->normal.y > 0 && at->point.y - feet_of(self) <= self->step_height + STEP_MARGIN &&
             mover_surface(self, at).y >= self->least_up));
}

// Faces that are each too steep can meet in a groove that is not. Unless that is ground, it is a trap.
static bool is_wedged(const mover *self, const planes *met)
{
    vec3 downhill = fitted(met, (vec3){0, -1, 0});
    return met->count > 1 && 1 - dot(downhill, downhill) >= self->least_up * self->least_up;
}

static void stand_on(mover *self, const touch *at)
{
    self->ground = *at;
    self->rise = at->point.y - feet_of(self);
}

// Goes down to the ground, or stays where it is if there is none within `depth`.
static void settle(mover *self, float depth)
{
    mover lowered = *self;
    touch at = mover_advance(&lowered, (vec3){0, -depth, 0});
    if (gives_support(&lowered, &at)) {
        self->shift = lowered.shift;
        stand_on(self, &at);
        return;
    }
    self->ground = (touch){0};
    if (at.collider != NULL) {
        // At the foot of a steep slope, the slope can hide the floor that is just as near.
        vec3 shift = lowered.shift;
        vec3 downhill = world_vec3_normalize(along((vec3){0, -1, 0}, at.normal, at.normal.y));
        vec3 slope = at.normal;
        at = mover_advance(&lowered, times(downhill, SHAPE_SLOP));
        if (gives_support(&lowered, &at) ||
            (at.collider != NULL && is_wedged(self, &(planes){{slope, at.normal}, 2}))) {
            self->shift = shift;
            stand_on(self, &at);
        }
    }
}

void mover_walk(mover *self, vec3 way)
{
    float highest_step = feet_of(self) + self->rise + self->step_height + STEP_MARGIN;
    float steepness = sqrtf(1 - self->least_up * self->least_up) / self->least_up;
    float depth = self->step_height + length(way) * steepness + SHAPE_SLOP;
    mover stepping = *self;
    bool is_blocked = stride(self, way, highest_step);
    settle(self, depth + greater(self->shift.y - stepping.shift.y, 0));
    if (!is_blocked || self->step_height <= 0) {
        return;
    }
    float lift = self->step_height * mover_advance(&stepping, (vec3){0, self->step_height, 0}).fraction;
    stride(&stepping, way, highest_step);
    if (dot(minus(stepping.shift, self->shift), way) > 0.01F * dot(way, way)) {
        settle(&stepping, lift + depth);
        if (stepping.ground.collider != NULL && stepping.ground.point.y <= highest_step) {
            *self = stepping;
        }
    }
}

// A steep slope first stops it as an upright wall would, or running at one would carry it up.
float mover_fly(mover *self, vec3 way)
{
    planes met = {0};
    planes walls = {0};
    float left = 1;
    vec3 next = way;
    self->ground = (touch){0};
    while (met.count < MAX_SLIDES && !is_negligible(next)) {
        touch at = mover_advance(self, next);
        if (at.collider == NULL) {
            break;
        }
        left *= 1 - at.fraction;
        met.normals[met.count++] = at.normal;
        if (at.normal.y >= self->least_up || (way.y < 0 && is_wedged(self, &met))) {
            stand_on(self, &at);
            self->velocity = fitted(&walls, level(self->velocity));
            return left;
        }
        vec3 wall = meet_wall(self, &at);
        if (at.normal.y > -NEGLIGIBLE) {
            walls.normals[walls.count++] = wall;
        }
        next = fitted(&met, fitted(&walls, times(way, left)));
    }
    self->velocity = fitted(&met, fitted(&walls, self->velocity));
    return 0;
}
