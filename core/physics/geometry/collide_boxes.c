// Contacts between boxes, which is where stacks spend their time. The method is that of hulls, with short cuts for
// boxes that lie flat on each other.

#include "physics/geometry/collide.h"
#include "physics/geometry/triples.h"

_Static_assert(LANES == 4, "a lane for each corner of a face");

// So that an axis's two neighbours are found without dividing.
static const uint8_t after[] = {1, 2, 0, 1};

typedef struct box {
    floats view[3]; // along each of this box's axes: the other's centre, then its three axes
    const vec3 *half;
    const placement *place;
    vec3 origin; // from A's
    bool is_b;
} box;

typedef struct box_gap {
    size_t axis;
    float gap;
} box_gap;

// The face of one box that opposes a reference face of the other. Here x and y run along that, and z is up from it.
typedef struct opposed_face {
    floats centre, across, up; // its corners are centre ± across ± up
    floats normal;             // or the opposite
    floats half;               // of the reference box
    const box *reference;
    size_t axis;
    float side; // 1 or -1: the end of that axis at which the reference face is
    uint32_t base;
} opposed_face;

static const floats signs_across = {1, -1, -1, 1}, signs_up = {1, 1, -1, -1};

LANES_INLINE floats with_signs_of(floats sizes, floats some)
{
    return (floats)((words)sizes | ((words)some & 0x80000000U));
}

LANES_INLINE floats each_clamped(floats some, floats limits)
{
    words is_within = (words)(lanes_magnitudes(some) < limits);
    return (floats)(((words)some & is_within) | ((words)with_signs_of(limits, some) & ~is_within));
}

LANES_INLINE floats dots(const wide *vectors, vec3 v)
{
    return vectors->x * v.x + vectors->y * v.y + vectors->z * v.z;
}

LANES_INLINE vec3 axis_of(const box *self, size_t axis)
{
    return *(const vec3 *)((const char *)&self->place->axes + axis * sizeof(vec3));
}

LANES_INLINE float half_of(const box *self, size_t axis)
{
    return *(const float *)((const char *)self->half + axis * sizeof(float));
}

LANES_INLINE float toward(const box *self, size_t axis)
{
    return self->view[axis][0];
}

LANES_INLINE float cosine(const box *self, size_t axis, size_t other_axis)
{
    return self->view[axis][1 + other_axis];
}

LANES_INLINE void box_start(box *self, const shape *source, const placement *place, vec3 origin, bool is_b)
{
    self->half = &source->half;
    self->place = place;
    self->origin = origin;
    self->is_b = is_b;
}

// Fills in a box's view of the other, and finds which of its faces parts them best.
LANES_INLINE box_gap look_from(box *self, const box *other)
{
    // A placement is four vectors, so its origin and its axes take a lane each.
    wide seen = lanes_load_triples((const float *)other->place);
    seen.x -= (floats){self->place->origin.x};
    seen.y -= (floats){self->place->origin.y};
    seen.z -= (floats){self->place->origin.z};
    self->view[0] = dots(&seen, self->place->axes.x);
    self->view[1] = dots(&seen, self->place->axes.y);
    self->view[2] = dots(&seen, self->place->axes.z);

    wide sizes = lanes_transpose(
        (wide){lanes_magnitudes(self->view[0]), lanes_magnitudes(self->view[1]), lanes_magnitudes(self->view[2])});
    floats reach = sizes.y * other->half->x + sizes.z * other->half->y + sizes.w * other->half->z;
    floats gaps = sizes.x - (floats){self->half->x, self->half->y, self->half->z} - reach;
    box_gap best = gaps[1] > gaps[0] ? (box_gap){1, gaps[1]} : (box_gap){0, gaps[0]};
    return gaps[2] > best.gap ? (box_gap){2, gaps[2]} : best;
}

LANES_INLINE opposed_face oppose(const box *self, size_t z, const box *other)
{
    size_t x = after[z], y = after[z + 1];
    float side = copysignf(1, toward(self, z));
    floats heights = self->view[z] * side, sizes = lanes_magnitudes(heights);
    size_t facing = sizes[3] > greater(sizes[1], sizes[2]) ? 2 : sizes[2] > sizes[1];
    size_t across = after[facing], up = after[facing + 1];

    wide seen = lanes_transpose((wide){self->view[x], self->view[y], heights});
    const floats axes[] = {seen.y, seen.z, seen.w};
    floats half = {half_of(self, x), half_of(self, y), half_of(self, z)};
    floats normal = axes[facing];
    size_t pair = z << 5 | facing << 3 | (size_t)(side < 0) << 2 | (size_t)(normal[2] < 0) << 1 | self->is_b;
    return (opposed_face){
        .centre = seen.x - half * (floats){0, 0, 1} - normal * copysignf(half_of(other, facing), normal[2]),
        .across = axes[across] * half_of(other, across),
        .up = axes[up] * half_of(other, up),
        .normal = normal,
        .half = half,
        .reference = self,
        .axis = z,
        .side = side,
        .base = feature_base((uint32_t)pair),
    };
}

static patch_frame frame_of(const opposed_face *face)
{
    const box *own = face->reference;
    vec3 outward = times(axis_of(own, face->axis), face->side);
    basis axes = {axis_of(own, after[face->axis]), axis_of(own, after[face->axis + 1]), outward};
    return (patch_frame){{along(own->origin, outward, face->half[2]), axes}, own->is_b};
}

#define CORNERS_ALONG(face, i)                                                                                         \
    (LANES_SPREAD((face)->centre, i) + LANES_SPREAD((face)->across, i) * signs_across +                                \
     LANES_SPREAD((face)->up, i) * signs_up)

LANES_INLINE wide corners_of_face(const opposed_face *face)
{
    return (wide){CORNERS_ALONG(face, 0), CORNERS_ALONG(face, 1), CORNERS_ALONG(face, 2)};
}

// How far the face reaches from its centre.
LANES_INLINE floats reach_of(const opposed_face *face)
{
    return lanes_magnitudes(face->across) + lanes_magnitudes(face->up);
}

LANES_INLINE bool lies_inside(const opposed_face *face)
{
    floats room = face->half - lanes_magnitudes(face->centre) - reach_of(face);
    return lesser(room[0], room[1]) >= 0;
}

LANES_INLINE bool is_square_on(const opposed_face *face, float tolerance)
{
    floats twists = lanes_magnitudes(face->across) + LANES_PICK(lanes_magnitudes(face->up), face->up, 1, 0, 2, 3);
    return lesser(twists[0], twists[1]) <= 8 * tolerance;
}

// By how much the faces overlap, along x or y, whichever is less.
LANES_INLINE float overlap_of(const opposed_face *face)
{
    floats overlaps = face->half - lanes_magnitudes(face->centre) + reach_of(face);
    return lesser(overlaps[0], overlaps[1]);
}

// Closes the ranks of a manifold's four points after those that are too far are dropped.
__attribute__((noinline)) static size_t keep_near(manifold *self, float margin)
{
    manifold all = *self;
    *self = (manifold){.normal = all.normal};
    for (size_t i = 0; i < MANIFOLD_POINTS; i++) {
        if (all.points[i].separation <= margin) {
            self->points[self->count] = all.points[i];
            self->features[self->count++] = all.features[i];
        }
    }
    return self->count > 0;
}

LANES_INLINE uint32_t own_feature(size_t corner)
{
    return corner_feature(polygon_corner_at((vec3){0}, corner, 4));
}

// Where one rectangle is inside or square on another, its corners need only be moved into that. Unlike clipping, this
// gives the same four features whichever way rounding falls.
LANES_INLINE size_t clamp_corners(const opposed_face *face, float margin, manifold *result)
{
    wide corners = corners_of_face(face);
    floats x = each_clamped(corners.x, LANES_SPREAD(face->half, 0)),
           y = each_clamped(corners.y, LANES_SPREAD(face->half, 1));
    floats slopes = face->normal / LANES_SPREAD(face->normal, 2);
    floats separations =
        corners.z + (corners.x - x) * LANES_SPREAD(slopes, 0) + (corners.y - y) * LANES_SPREAD(slopes, 1);

    const box *own = face->reference;
    wide midway = {x, y, (LANES_SPREAD(face->half, 2) + separations / 2) * face->side};
    basis axes = {axis_of(own, after[face->axis]), axis_of(own, after[face->axis + 1]), axis_of(own, face->axis)};
    basis rows = basis_transposed(&axes);
    wide positions = {dots(&midway, rows.x) + own->origin.x, dots(&midway, rows.y) + own->origin.y,
                      dots(&midway, rows.z) + own->origin.z, separations};
    words features =
        ((words){own_feature(0), own_feature(1), own_feature(2), own_feature(3)} + face->base) & (uint32_t)FEATURE_MASK;

    result->normal = times(axes.z, own->is_b ? -face->side : face->side);
    result->count = 4;
    lanes_store_quadruples((float *)result->points, 4, positions);
    memcpy(result->features, &features, sizeof features);
    float farthest = greater(greater(separations[0], separations[1]), greater(separations[2], separations[3]));
    return farthest <= margin ? 1 : keep_near(result, margin);
}

static void clip_corners(const opposed_face *face, float margin, patch *result)
{
    wide corners = corners_of_face(face);
    polygon outline;
    outline.count = 4;
    for (size_t i = 0; i < 4; i++) {
        outline.corners[i] = polygon_corner_at((vec3){corners.x[i], corners.y[i], corners.z[i]}, i, 4);
    }
    polygon_cut(&outline, (vec3){0}, (vec3){1, 0, 0}, face->half[0], 0);
    polygon_cut(&outline, (vec3){0}, (vec3){0, 1, 0}, face->half[1], 1);
    polygon_cut(&outline, (vec3){0}, (vec3){-1, 0, 0}, face->half[0], 2);
    polygon_cut(&outline, (vec3){0}, (vec3){0, -1, 0}, face->half[1], 3);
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
            float along_x = -cosine(self, y, j), along_y = cosine(self, x, j);
            float square = along_x * along_x + along_y * along_y;
            if (square < 1e-6F) {
                continue;
            }
            float distance = toward(self, x) * along_x + toward(self, y) * along_y;
            float reach = half_of(self, x) * fabsf(along_x) + half_of(self, y) * fabsf(along_y) +
                          half_of(other, after[j]) * fabsf(cosine(self, i, after[j + 1])) +
                          half_of(other, after[j + 1]) * fabsf(cosine(self, i, after[j]));
            float unit = 1 / sqrtf(square);
            float gap = (fabsf(distance) - reach) * unit;
            if (gap > best.gap) {
                vec3 across = along(times(axis_of(self, x), along_x), axis_of(self, y), along_y);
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
        bool is_positive = dot(axis_of(self, side), direction) > 0;
        middle = along(middle, axis_of(self, side), is_positive ? half_of(self, side) : -half_of(self, side));
        *name = *name << 1 | is_positive;
    }
    return (rod){along(middle, axis_of(self, axis), -half_of(self, axis)),
                 along(middle, axis_of(self, axis), half_of(self, axis))};
}

static void corners_of(const box *self, vec3 *corners)
{
    for (size_t i = 0; i < 8; i++) {
        corners[i] = self->origin;
        for (size_t axis = 0; axis < 3; axis++) {
            corners[i] =
                along(corners[i], axis_of(self, axis), i >> axis & 1 ? half_of(self, axis) : -half_of(self, axis));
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
    patch_frame frame = frame_of(face);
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

// Opposing the faces a second time lets the quick path keep its own in registers.
__attribute__((noinline)) static size_t collide_clipped(const box *own, const box *other, bool is_larger, bool is_flat,
                                                        box_gap best, contact_range range, manifold *result)
{
    opposed_face face = oppose(own, best.axis, other);
    if (!is_flat) {
        return collide_tilted(is_larger ? own : other, is_larger ? other : own, &face, best.gap, range, result);
    }
    patch found;
    clip_corners(&face, range.margin, &found);
    patch_frame frame = frame_of(&face);
    return patch_finish(&found, &frame, range, result);
}

size_t collide_boxes(const shape *a, const placement *place_a, const shape *b, const placement *place_b, float margin,
                     manifold *result)
{
    box box_a, box_b;
    box_start(&box_a, a, place_a, (vec3){0}, false);
    box_start(&box_b, b, place_b, minus(place_b->origin, place_a->origin), true);
    box_gap face_a = look_from(&box_a, &box_b);
    if (face_a.gap > margin) {
        return 0;
    }
    box_gap face_b = look_from(&box_b, &box_a);
    if (face_b.gap > margin) {
        return 0;
    }

    // The larger box's face is preferred, or A's among equals: the other is then the likelier to lie inside it.
    contact_range range = contact_range_of(margin, lesser(a->inner_radius, b->inner_radius));
    bool is_b_larger = b->outer_radius > a->outer_radius;
    bool use_b = face_b.gap > face_a.gap + (is_b_larger ? -range.tolerance : range.tolerance);
    box_gap best = use_b ? face_b : face_a;
    const box *own = use_b ? &box_b : &box_a, *other = use_b ? &box_a : &box_b;
    opposed_face face = oppose(own, best.axis, other);

    // When faces are parallel, every direction across two edges is some face's normal. When they nearly are, it is
    // near one, and cannot be the way out sideways unless the faces barely overlap.
    float tilt = fabsf(face.normal[0]) + fabsf(face.normal[1]);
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
    return collide_clipped(own, other, use_b == is_b_larger, is_flat, best, range, result);
}
