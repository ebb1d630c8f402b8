// Contacts between boxes, which is where stacks spend their time. The method is that of hulls, with short cuts for
// boxes that lie flat on each other.

#include "physics/geometry/collide.h"

// So that an axis's two neighbours are found without dividing.
static const uint8_t after[] = {1, 2, 0, 1};

typedef struct box {
    vec3 axes[3];
    float half[3];
    float toward[3];     // the other's centre, along these axes
    float cosines[3][3]; // of each of these axes with each of the other's
    vec3 origin;         // from A's
    bool is_b;
} box;

typedef struct box_gap {
    size_t axis;
    float gap;
} box_gap;

// The face of one box that opposes a reference face of the other. Here x and y run along that, and z is up from it.
typedef struct opposed_face {
    vec3 centre, across, up; // its corners are centre ± across ± up
    vec3 normal;             // or the opposite
    float half_x, half_y;    // of the reference face
    uint32_t base;
    patch_frame frame;
} opposed_face;

static const float signs_across[] = {1, -1, -1, 1}, signs_up[] = {1, 1, -1, -1};

#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE void box_start(box *self, const shape *source, const placement *place, vec3 offset, bool is_b)
{
    self->axes[0] = place->axes.x;
    self->axes[1] = place->axes.y;
    self->axes[2] = place->axes.z;
    self->half[0] = source->half.x;
    self->half[1] = source->half.y;
    self->half[2] = source->half.z;
    for (size_t i = 0; i < 3; i++) {
        self->toward[i] = is_b ? -dot(self->axes[i], offset) : dot(self->axes[i], offset);
    }
    self->origin = is_b ? offset : (vec3){0};
    self->is_b = is_b;
}

ALWAYS_INLINE box_gap best_face(const box *self, const box *other)
{
    box_gap best = {0, -INFINITY};
    for (size_t i = 0; i < 3; i++) {
        const float *cosines = self->cosines[i];
        float reach = fabsf(cosines[0]) * other->half[0] + fabsf(cosines[1]) * other->half[1] +
                      fabsf(cosines[2]) * other->half[2];
        float gap = fabsf(self->toward[i]) - self->half[i] - reach;
        if (gap > best.gap) {
            best = (box_gap){i, gap};
        }
    }
    return best;
}

ALWAYS_INLINE opposed_face oppose(const box *self, size_t z, const box *other)
{
    size_t x = after[z], y = after[z + 1];
    const float *xs = self->cosines[x], *ys = self->cosines[y], *zs = self->cosines[z];
    size_t facing = fabsf(zs[1]) > fabsf(zs[0]) ? 1 : 0;
    facing = fabsf(zs[2]) > fabsf(zs[facing]) ? 2 : facing;
    size_t across = after[facing], up = after[facing + 1];

    float side = copysignf(1, self->toward[z]);
    vec3 normal = {xs[facing], ys[facing], side * zs[facing]};
    vec3 centre = {self->toward[x], self->toward[y], fabsf(self->toward[z]) - self->half[z]};
    vec3 outward = times(self->axes[z], side);
    size_t pair = z << 5 | facing << 3 | (size_t)(side < 0) << 2 | (size_t)(normal.z < 0) << 1 | self->is_b;
    return (opposed_face){
        .centre = along(centre, normal, -copysignf(other->half[facing], normal.z)),
        .across = times((vec3){xs[across], ys[across], side * zs[across]}, other->half[across]),
        .up = times((vec3){xs[up], ys[up], side * zs[up]}, other->half[up]),
        .normal = normal,
        .half_x = self->half[x],
        .half_y = self->half[y],
        .base = feature_base((uint32_t)pair),
        .frame = {{along(self->origin, outward, self->half[z]), {self->axes[x], self->axes[y], outward}}, self->is_b},
    };
}

ALWAYS_INLINE vec3 corner_of(const opposed_face *face, size_t index)
{
    return along(along(face->centre, face->across, signs_across[index]), face->up, signs_up[index]);
}

// How far the face reaches from its centre along x and y.
ALWAYS_INLINE vec3 reach_of(const opposed_face *face)
{
    return plus(absolute(face->across), absolute(face->up));
}

ALWAYS_INLINE bool lies_inside(const opposed_face *face)
{
    vec3 farthest = plus(absolute(face->centre), reach_of(face));
    return farthest.x <= face->half_x && farthest.y <= face->half_y;
}

ALWAYS_INLINE bool is_square_on(const opposed_face *face, float tolerance)
{
    vec3 across = absolute(face->across), up = absolute(face->up);
    return lesser(across.x + up.y, across.y + up.x) <= 4 * tolerance;
}

// By how much the faces overlap, along x or y, whichever is less.
ALWAYS_INLINE float overlap_of(const opposed_face *face)
{
    vec3 nearest = minus(absolute(face->centre), reach_of(face));
    return lesser(face->half_x - nearest.x, face->half_y - nearest.y);
}

// Where one rectangle is inside or square on another, its corners need only be moved into that. Unlike clipping, this
// gives the same four features whichever way rounding falls. The first loop is written to become SIMD.
ALWAYS_INLINE size_t clamp_corners(const opposed_face *face, float margin, manifold *result)
{
    float slope_x = face->normal.x / face->normal.z, slope_y = face->normal.y / face->normal.z;
    manifold_point points[4];
    uint32_t features[4];
    for (size_t i = 0; i < 4; i++) {
        vec3 corner = corner_of(face, i);
        float x = clamped(corner.x, -face->half_x, face->half_x), y = clamped(corner.y, -face->half_y, face->half_y);
        float separation = corner.z + (corner.x - x) * slope_x + (corner.y - y) * slope_y;
        points[i] = (manifold_point){placement_apply(&face->frame.place, (vec3){x, y, separation / 2}), separation};
        features[i] = (face->base + corner_feature(polygon_corner_at(corner, i, 4))) & FEATURE_MASK;
    }
    vec3 outward = face->frame.place.axes.z;
    *result = (manifold){.normal = face->frame.is_swapped ? negated(outward) : outward};
    uint32_t count = 0;
    for (size_t i = 0; i < 4; i++) {
        if (points[i].separation <= margin) {
            result->points[count] = points[i];
            result->features[count++] = features[i];
        }
    }
    result->count = count;
    return count > 0;
}

static void clip_corners(const opposed_face *face, float margin, patch *result)
{
    polygon outline;
    outline.count = 4;
    for (size_t i = 0; i < 4; i++) {
        outline.corners[i] = polygon_corner_at(corner_of(face, i), i, 4);
    }
    polygon_cut(&outline, (vec3){0}, (vec3){1, 0, 0}, face->half_x, 0);
    polygon_cut(&outline, (vec3){0}, (vec3){0, 1, 0}, face->half_y, 1);
    polygon_cut(&outline, (vec3){0}, (vec3){-1, 0, 0}, face->half_x, 2);
    polygon_cut(&outline, (vec3){0}, (vec3){0, -1, 0}, face->half_y, 3);
    patch_start(result, (vec3){0, 0, 1});
    for (size_t i = 0; i < outline.count; i++) {
        polygon_corner corner = outline.corners[i];
        patch_add(result, corner.position, corner.position.z, face->base + corner_feature(corner), margin);
    }
}

typedef struct edges_gap {
    size_t own, other; // axes
    vec3 normal;       // in the world's axes
    float gap;
} edges_gap;

static edges_gap best_edges(const box *self, const box *other)
{
    edges_gap best = {.gap = -INFINITY};
    for (size_t i = 0; i < 3; i++) {
        size_t x = after[i], y = after[i + 1];
        for (size_t j = 0; j < 3; j++) {
            float along_x = -self->cosines[y][j], along_y = self->cosines[x][j];
            float square = along_x * along_x + along_y * along_y;
            if (square < 1e-6F) {
                continue;
            }
            float distance = self->toward[x] * along_x + self->toward[y] * along_y;
            float reach = self->half[x] * fabsf(along_x) + self->half[y] * fabsf(along_y) +
                          other->half[after[j]] * fabsf(self->cosines[i][after[j + 1]]) +
                          other->half[after[j + 1]] * fabsf(self->cosines[i][after[j]]);
            float unit = 1 / sqrtf(square);
            float gap = (fabsf(distance) - reach) * unit;
            if (gap > best.gap) {
                vec3 across = along(times(self->axes[x], along_x), self->axes[y], along_y);
                best = (edges_gap){i, j, times(across, copysignf(unit, distance)), gap};
            }
        }
    }
    return best;
}

// Of the four edges along an axis, the outermost in a direction. Adds four bits to `name` that tell which it is.
static rod outermost_edge(const box *self, size_t axis, vec3 direction, uint32_t *name)
{
    vec3 middle = self->origin;
    *name = *name << 2 | (uint32_t)axis;
    for (size_t i = 0; i < 2; i++) {
        size_t side = after[axis + i];
        bool is_positive = dot(self->axes[side], direction) > 0;
        middle = along(middle, self->axes[side], is_positive ? self->half[side] : -self->half[side]);
        *name = *name << 1 | is_positive;
    }
    return (rod){along(middle, self->axes[axis], -self->half[axis]), along(middle, self->axes[axis], self->half[axis])};
}

static void corners_of(const box *self, vec3 *corners)
{
    for (size_t i = 0; i < 8; i++) {
        corners[i] = self->origin;
        for (size_t axis = 0; axis < 3; axis++) {
            corners[i] = along(corners[i], self->axes[axis], i >> axis & 1 ? self->half[axis] : -self->half[axis]);
        }
    }
}

// For boxes that are tilted, so that two edges may part them better than the face does.
static size_t collide_tilted(const box *larger, const box *smaller, const opposed_face *face, float gap,
                             contact_range range, manifold *result)
{
    edges_gap edges = best_edges(larger, smaller);
    if (edges.gap > range.margin) {
        return 0;
    }
    patch found;
    clip_corners(face, range.margin, &found);
    patch_frame frame = face->frame;
    const patch_frame unturned = {{.axes = basis_diagonal((vec3){1, 1, 1})}, larger->is_b};
    vec3 way_out =
        basis_undo(&frame.place.axes, frame.is_swapped == larger->is_b ? edges.normal : negated(edges.normal));
    if (edges.gap > gap + (found.count ? range.tolerance : -range.tolerance) &&
        !patch_stands_in(&found, way_out, edges.gap, range)) {
        uint32_t name = 1;
        rod own = outermost_edge(larger, edges.own, edges.normal, &name);
        rod other = outermost_edge(smaller, edges.other, negated(edges.normal), &name);
        patch_start(&found, edges.normal);
        patch_add_rods(&found, &own, &other, feature_base(name), range);
        frame = unturned;
    }
    if (patch_misses_corners(&found, greater(gap, edges.gap), range)) {
        vec3 own[8], other[8];
        corners_of(larger, own);
        corners_of(smaller, other);
        frame = collide_corners(own, 8, other, 8, range, &found) ? unturned : frame;
    }
    return patch_finish(&found, &frame, range, result);
}

static size_t collide_twisted(const opposed_face *face, contact_range range, manifold *result)
{
    patch found;
    clip_corners(face, range.margin, &found);
    return patch_finish(&found, &face->frame, range, result);
}

size_t collide_boxes(const shape *a, const placement *place_a, const shape *b, const placement *place_b, float margin,
                     manifold *result)
{
    box box_a, box_b;
    vec3 offset = minus(place_b->origin, place_a->origin);
    box_start(&box_a, a, place_a, offset, false);
    box_start(&box_b, b, place_b, offset, true);
    for (size_t i = 0; i < 3; i++) {
        for (size_t j = 0; j < 3; j++) {
            box_a.cosines[i][j] = box_b.cosines[j][i] = dot(box_a.axes[i], box_b.axes[j]);
        }
    }
    box_gap face_a = best_face(&box_a, &box_b);
    if (face_a.gap > margin) {
        return 0;
    }
    box_gap face_b = best_face(&box_b, &box_a);
    if (face_b.gap > margin) {
        return 0;
    }

    // The larger box's face is preferred, or A's among equals: the other is then the likelier to lie inside it.
    contact_range range = contact_range_of(margin, lesser(a->inner_radius, b->inner_radius));
    bool is_b_larger = b->outer_radius > a->outer_radius;
    bool use_b = face_b.gap > face_a.gap + (is_b_larger ? -range.tolerance : range.tolerance);
    box_gap best = use_b ? face_b : face_a;
    opposed_face face = oppose(use_b ? &box_b : &box_a, best.axis, use_b ? &box_a : &box_b);

    // When faces are parallel, every direction across two edges is some face's normal. When they nearly are, it is
    // near one, and cannot be the way out sideways unless the faces barely overlap.
    float tilt = fabsf(face.normal.x) + fabsf(face.normal.y);
    float lean = tilt * lesser(a->outer_radius, b->outer_radius), overlap = overlap_of(&face);
    bool is_flat = lean <= range.tolerance || (tilt < 0.03F && overlap > 4 * lean + fabsf(best.gap) + range.tolerance);

    // Boxes that only graze along an edge are left alone, so that nothing catches on the joints of a floor of boxes.
    if (is_flat && overlap < range.tolerance) {
        return 0;
    }
    if (is_flat ? is_square_on(&face, range.tolerance) || lies_inside(&face)
                : best.gap >= -range.tolerance && lies_inside(&face)) {
        return clamp_corners(&face, margin, result);
    }
    if (is_flat) {
        return collide_twisted(&face, range, result);
    }
    return collide_tilted(is_b_larger ? &box_b : &box_a, is_b_larger ? &box_a : &box_b, &face, best.gap, range, result);
}
