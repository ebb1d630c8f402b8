// Solves contacts, a bundle of one colour at a time.
//
// Each point keeps the bodies apart. Friction acts once for the whole manifold, at its centre: against sliding, within
// a circle, and against twisting. Within a tick the separations are linear in how far the bodies have moved and turned.

#include "base/memory.h"
#include "physics/geometry/triples.h"
#include "physics/solver.h"

// In metres per second.
#define MOST_PUSH 3.0F
#define LEAST_BLOW 1.0F

enum { BOUNCE_ROUNDS = 8, LANDING_ROUNDS = 5 };

// How an impulse along some direction, at some point, turns the two bodies.
typedef struct lever {
    triple arm_a, arm_b;   // r × direction
    triple spin_a, spin_b; // the same, times the inverse inertia
} lever;

typedef struct bundle_point {
    lever lever;
    floats mass; // 0 in a lane that lacks the point
    floats separation, first_separation;
    floats impulse, total_impulse;
    floats radius;   // from the centre of friction
    floats approach; // the speed at the tick's start
} bundle_point;

typedef struct bundle {
    void *read_a[LANES], *read_b[LANES], *write_a[LANES], *write_b[LANES];
    triple normal, inverse_mass_a, inverse_mass_b;
    floats linear_share; // the change in approach speed for a unit impulse, turning aside
    floats rate, mass_share, impulse_share;

    triple tangents[2];
    lever slides[2];
    floats slide_mass[3]; // a symmetric 2×2 matrix
    floats slide_impulses[2];
    triple twist_a, twist_b;
    floats twist_mass, twist_impulse, friction, restitution;

    // A body that lands flat would be spun by whichever point is solved first, so such lanes get more rounds.
    words lands_flat;
    size_t landing_rounds;

    size_t point_count;
    bool bounces;
    void *contacts[LANES];
    size_t lane_count;
    bundle_point points[]; // and then the next bundle
} bundle;

// The two bodies' velocities, or how far they have moved.
typedef struct motion {
    wide linear_a, angular_a, linear_b, angular_b;
} motion;

LANES_INLINE bundle *bundle_after(bundle *each)
{
    return (bundle *)(each->points + each->point_count);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `each` is declared here
#define EACH_BUNDLE(self, each)                                                                                        \
    for (bundle *each = (self)->bundles; (each) != (self)->bundles_end; (each) = bundle_after(each))
// NOLINTEND(bugprone-macro-parentheses)

LANES_INLINE motion load_motion(const bundle *each, size_t linear, size_t angular)
{
    return (motion){lanes_gather(each->read_a, linear), lanes_gather(each->read_a, angular),
                    lanes_gather(each->read_b, linear), lanes_gather(each->read_b, angular)};
}

LANES_INLINE motion load_velocities(const bundle *each)
{
    return load_motion(each, offsetof(solver_body, velocity), offsetof(solver_body, spin));
}

LANES_INLINE void store_velocities(const bundle *each, const motion *now)
{
    lanes_scatter(each->write_a, offsetof(solver_body, velocity), now->linear_a);
    lanes_scatter(each->write_a, offsetof(solver_body, spin), now->angular_a);
    lanes_scatter(each->write_b, offsetof(solver_body, velocity), now->linear_b);
    lanes_scatter(each->write_b, offsetof(solver_body, spin), now->angular_b);
}

LANES_INLINE floats linear_part(const motion *now, triple direction)
{
    return triple_dot(triple_minus(triple_of(now->linear_b), triple_of(now->linear_a)), direction);
}

LANES_INLINE floats angular_part(const motion *now, const lever *at)
{
    return triple_dot(triple_of(now->angular_b), at->arm_b) - triple_dot(triple_of(now->angular_a), at->arm_a);
}

LANES_INLINE void add_to(wide *some, triple change)
{
    *some = (wide){some->x + change.x, some->y + change.y, some->z + change.z, some->w};
}

LANES_INLINE void take_from(wide *some, triple change)
{
    *some = (wide){some->x - change.x, some->y - change.y, some->z - change.z, some->w};
}

LANES_INLINE void apply_linear(motion *now, const bundle *each, triple impulse)
{
    take_from(&now->linear_a, triple_stretched(each->inverse_mass_a, impulse));
    add_to(&now->linear_b, triple_stretched(each->inverse_mass_b, impulse));
}

LANES_INLINE void apply_angular(motion *now, triple spin_a, triple spin_b, floats impulse)
{
    take_from(&now->angular_a, triple_times(spin_a, impulse));
    add_to(&now->angular_b, triple_times(spin_b, impulse));
}

LANES_INLINE void apply_friction(motion *now, const bundle *each, floats first, floats second)
{
    apply_linear(now, each,
                 triple_plus(triple_times(each->tangents[0], first), triple_times(each->tangents[1], second)));
    apply_angular(now, each->slides[0].spin_a, each->slides[0].spin_b, first);
    apply_angular(now, each->slides[1].spin_a, each->slides[1].spin_b, second);
}

// Preparing

typedef struct pair_inertia {
    tensor a, b;
    triple arm_a, arm_b; // to the origin of the points
} pair_inertia;

LANES_INLINE tensor load_inertia(void *const *bodies)
{
    return (tensor){triple_of(lanes_gather(bodies, offsetof(solver_body, inverse_inertia_diagonal))),
                    triple_of(lanes_gather(bodies, offsetof(solver_body, inverse_inertia_cross)))};
}

LANES_INLINE lever lever_at(const pair_inertia *pair, triple point, triple direction)
{
    triple arm_a = triple_cross(triple_plus(point, pair->arm_a), direction);
    triple arm_b = triple_cross(triple_plus(point, pair->arm_b), direction);
    return (lever){arm_a, arm_b, tensor_apply(&pair->a, arm_a), tensor_apply(&pair->b, arm_b)};
}

LANES_INLINE floats coupling(const lever *first, const lever *second)
{
    return triple_dot(first->arm_a, second->spin_a) + triple_dot(first->arm_b, second->spin_b);
}

LANES_INLINE floats linear_coupling(const bundle *each, triple first, triple second)
{
    return triple_dot(first, triple_stretched(triple_plus(each->inverse_mass_a, each->inverse_mass_b), second));
}

static void prepare_friction(bundle *each, const pair_inertia *pair, triple centre)
{
    triple n = each->normal;
    floats zero = lanes_of(0);
    words is_along_x = (words)(n.x * n.x > 0.5F);
    triple across = {lanes_blend(is_along_x, n.y, zero), lanes_blend(is_along_x, -n.x, n.z),
                     lanes_blend(is_along_x, zero, -n.y)};
    each->tangents[0] = triple_times(across, lanes_reciprocal(lanes_root(triple_dot(across, across))));
    each->tangents[1] = triple_cross(n, each->tangents[0]);
    wide last = lanes_gather(each->contacts, offsetof(contact, friction_impulse));
    for (size_t i = 0; i < 2; i++) {
        each->slides[i] = lever_at(pair, centre, each->tangents[i]);
        each->slide_impulses[i] = triple_dot(triple_of(last), each->tangents[i]);
    }
    floats first =
        linear_coupling(each, each->tangents[0], each->tangents[0]) + coupling(&each->slides[0], &each->slides[0]);
    floats second =
        linear_coupling(each, each->tangents[1], each->tangents[1]) + coupling(&each->slides[1], &each->slides[1]);
    floats both =
        linear_coupling(each, each->tangents[0], each->tangents[1]) + coupling(&each->slides[0], &each->slides[1]);

    // A locked axis makes the matrix singular, so it is made a little more than it is.
    floats unit = lanes_reciprocal(first + second);
    first = first * unit + 0x1p-12F;
    second = second * unit + 0x1p-12F;
    both *= unit;
    floats factor = unit * lanes_reciprocal(first * second - both * both);
    each->slide_mass[0] = second * factor;
    each->slide_mass[1] = -both * factor;
    each->slide_mass[2] = first * factor;

    each->twist_a = tensor_apply(&pair->a, n);
    each->twist_b = tensor_apply(&pair->b, n);
    each->twist_mass = lanes_reciprocal(triple_dot(n, triple_plus(each->twist_a, each->twist_b)));
    each->twist_impulse = last.w;
}

// Returns the centre of friction, in which points that are still far off count for next to nothing.
static triple prepare_points(bundle *each, const pair_inertia *pair, words counts)
{
    wide last = lanes_gather(each->contacts, offsetof(contact, impulses));
    const floats impulses[MANIFOLD_POINTS] = {last.x, last.y, last.z, last.w};
    motion velocities = load_velocities(each);
    motion moved = load_motion(each, offsetof(solver_body, shift), offsetof(solver_body, turn));
    triple positions[MANIFOLD_POINTS];
    triple centre = {0};
    floats zero = lanes_of(0);
    floats weights = zero;
    each->lands_flat = (words)(counts > 1);
    for (uint32_t i = 0; i < each->point_count; i++) {
        bundle_point *point = &each->points[i];
        words present = (words)(counts > i);
        wide given = lanes_gather(each->contacts, offsetof(contact, manifold.points) + i * sizeof(manifold_point));
        positions[i] = triple_of(given);
        point->lever = lever_at(pair, positions[i], each->normal);
        point->mass =
            lanes_blend(present, lanes_reciprocal(each->linear_share + coupling(&point->lever, &point->lever)), zero);
        point->first_separation = given.w;
        point->separation = given.w + (linear_part(&moved, each->normal) + angular_part(&moved, &point->lever));
        point->approach = -(linear_part(&velocities, each->normal) + angular_part(&velocities, &point->lever));
        each->lands_flat &= ~present | (words)(point->approach > LEAST_BLOW);
        point->impulse = impulses[i];
        point->total_impulse = zero;
        floats weight =
            lanes_lesser(lanes_greater(2 - point->separation * (1 / (2 * SHAPE_SLOP)), lanes_of(1e-6F)), lanes_of(1));
        weight = lanes_blend(present, weight, zero);
        centre = triple_plus(centre, triple_times(positions[i], weight));
        weights += weight;
    }
    each->landing_rounds = lanes_bits(each->lands_flat) != 0 ? LANDING_ROUNDS : 0;
    centre = triple_times(centre, lanes_reciprocal(weights));
    for (size_t i = 0; i < each->point_count; i++) {
        triple out = triple_minus(positions[i], centre);
        each->points[i].radius = lanes_root(triple_dot(out, out));
    }
    return centre;
}

static void prepare_bundle(const solver *self, bundle *each)
{
    wide normal = lanes_gather(each->contacts, offsetof(contact, manifold.normal));
    wide mass_a = lanes_gather(each->read_a, offsetof(solver_body, inverse_mass));
    wide mass_b = lanes_gather(each->read_b, offsetof(solver_body, inverse_mass));
    wide arm_a = lanes_gather(each->contacts, offsetof(contact, arm_a));
    wide arm_b = lanes_gather(each->contacts, offsetof(contact, arm_b));
    each->normal = triple_of(normal);
    each->inverse_mass_a = triple_of(mass_a);
    each->inverse_mass_b = triple_of(mass_b);
    each->linear_share = linear_coupling(each, each->normal, each->normal);
    each->friction = arm_a.w;
    each->restitution = arm_b.w;

    words both_move = (words)(mass_a.w * mass_b.w != 0);
    const softness *soft = &self->between_bodies;
    const softness *hard = &self->against_fixed;
    each->rate = lanes_blend(both_move, lanes_of(soft->rate), lanes_of(hard->rate));
    each->mass_share = lanes_blend(both_move, lanes_of(soft->mass_share), lanes_of(hard->mass_share));
    each->impulse_share = lanes_blend(both_move, lanes_of(soft->impulse_share), lanes_of(hard->impulse_share));

    pair_inertia pair = {load_inertia(each->read_a), load_inertia(each->read_b), triple_of(arm_a), triple_of(arm_b)};
    prepare_friction(each, &pair, prepare_points(each, &pair, (words)normal.w));
}

// Lanes left over repeat the first contact, and their results are discarded.
static void fill_bundle(solver *self, bundle *each, contact *const *contacts, size_t count)
{
    solver_body *bodies = self->bodies.items;
    each->lane_count = count;
    each->point_count = contacts[count - 1]->manifold.count;
    each->bounces = false;
    for (size_t lane = 0; lane < LANES; lane++) {
        contact *own = contacts[lane < count ? lane : 0];
        each->contacts[lane] = own;
        each->read_a[lane] = &bodies[own->body_a];
        each->read_b[lane] = &bodies[own->body_b];
        each->write_a[lane] =
            &bodies[lane < count && bodies[own->body_a].is_dynamic != 0 ? own->body_a : SOLVER_DISCARD];
        each->write_b[lane] =
            &bodies[lane < count && bodies[own->body_b].is_dynamic != 0 ? own->body_b : SOLVER_DISCARD];
        each->bounces |= own->restitution > 0;
    }
    self->any_bounce |= each->bounces;
    prepare_bundle(self, each);
}

static void prepare(solver *self)
{
    size_t most = self->order.count / LANES + self->colour_ends.count;
    if (most > self->bundle_capacity) {
        free(self->bundles);
        self->bundle_capacity = most + most / 2;
        self->bundles =
            memory_cache_aligned(self->bundle_capacity * (sizeof(bundle) + MANIFOLD_POINTS * sizeof(bundle_point)));
    }
    self->bundles_end = self->bundles;
    self->any_bounce = false;
    size_t next = 0;
    ARRAY_EACH(&self->colour_ends, end) {
        while (next < *end) {
            size_t count = *end - next < LANES ? *end - next : LANES;
            for (size_t i = next + count; i < next + count + LANES && i < self->order.count; i++) {
                memory_prefetch(self->order.items[i], sizeof(contact));
            }
            fill_bundle(self, self->bundles_end, self->order.items + next, count);
            self->bundles_end = bundle_after(self->bundles_end);
            next += count;
        }
    }
}

// Solving

static void warm_start(solver *self)
{
    EACH_BUNDLE(self, each) {
        motion now = load_velocities(each);
        floats sum = lanes_of(0);
        for (const bundle_point *point = each->points; point < each->points + each->point_count; point++) {
            apply_angular(&now, point->lever.spin_a, point->lever.spin_b, point->impulse);
            sum += point->impulse;
        }
        apply_linear(&now, each, triple_times(each->normal, sum));
        apply_friction(&now, each, each->slide_impulses[0], each->slide_impulses[1]);
        apply_angular(&now, each->twist_a, each->twist_b, each->twist_impulse);
        store_velocities(each, &now);
    }
}

// Changes a point's impulse, which may push but never pull. `sum` holds the changes whose linear part is still to be
// applied.
LANES_INLINE void change_impulse(motion *now, const bundle_point *point, floats *impulse, floats wanted, floats *sum)
{
    floats next = lanes_greater(wanted, lanes_of(0));
    apply_angular(now, point->lever.spin_a, point->lever.spin_b, next - *impulse);
    *sum += next - *impulse;
    *impulse = next;
}

// A gap may close within the sub-step, and no more. An overlap is a spring. Only the `active` lanes change.
LANES_INLINE void push_points(motion *now, bundle *each, float hertz, words active)
{
    floats parting = linear_part(now, each->normal);
    floats sum = lanes_of(0);
    for (bundle_point *point = each->points; point < each->points + each->point_count; point++) {
        words is_gap = (words)(point->separation > 0);
        floats bias = lanes_blend(is_gap, point->separation * hertz,
                                  lanes_greater(point->separation * each->rate, lanes_of(-MOST_PUSH)));
        floats mass = lanes_blend(is_gap, point->mass, point->mass * each->mass_share);
        floats kept = lanes_blend(is_gap, point->impulse, point->impulse - point->impulse * each->impulse_share);
        floats speed = (parting + bias) + (sum * each->linear_share + angular_part(now, &point->lever));
        change_impulse(now, point, &point->impulse, lanes_blend(active, kept - mass * speed, point->impulse), &sum);
    }
    apply_linear(now, each, triple_times(each->normal, sum));
}

static void push(solver *self)
{
    float hertz = 1 / self->seconds;
    EACH_BUNDLE(self, each) {
        motion now = load_velocities(each);
        for (size_t round = 0; round < each->landing_rounds; round++) {
            push_points(&now, each, hertz, each->lands_flat);
        }
        push_points(&now, each, hertz, ~(words){0});
        store_velocities(each, &now);
    }
}

LANES_INLINE void relax_points(motion *now, bundle *each, float hertz, words active)
{
    floats parting = linear_part(now, each->normal);
    floats sum = lanes_of(0);
    for (bundle_point *point = each->points; point < each->points + each->point_count; point++) {
        floats bias = lanes_greater(point->separation, lanes_of(0)) * hertz;
        floats speed = (parting + bias) + (sum * each->linear_share + angular_part(now, &point->lever));
        floats wanted = lanes_blend(active, point->impulse - point->mass * speed, point->impulse);
        change_impulse(now, point, &point->impulse, wanted, &sum);
    }
    apply_linear(now, each, triple_times(each->normal, sum));
}

LANES_INLINE void rub(motion *now, bundle *each, floats load, floats twisting_load)
{
    floats most_twist = each->friction * twisting_load;
    floats twisting = triple_dot(triple_minus(triple_of(now->angular_b), triple_of(now->angular_a)), each->normal);
    floats twist =
        lanes_lesser(lanes_greater(each->twist_impulse - each->twist_mass * twisting, -most_twist), most_twist);
    apply_angular(now, each->twist_a, each->twist_b, twist - each->twist_impulse);
    each->twist_impulse = twist;

    floats u = linear_part(now, each->tangents[0]) + angular_part(now, &each->slides[0]);
    floats v = linear_part(now, each->tangents[1]) + angular_part(now, &each->slides[1]);
    floats first = each->slide_impulses[0] - (each->slide_mass[0] * u + each->slide_mass[1] * v);
    floats second = each->slide_impulses[1] - (each->slide_mass[1] * u + each->slide_mass[2] * v);
    floats share = lanes_lesser(each->friction * load / lanes_root(first * first + second * second), lanes_of(1));
    first *= share;
    second *= share;
    apply_friction(now, each, first - each->slide_impulses[0], second - each->slide_impulses[1]);
    each->slide_impulses[0] = first;
    each->slide_impulses[1] = second;
}

// After the bodies have moved: takes back the speed that the springs gave them, and applies friction.
static void relax(solver *self)
{
    float hertz = 1 / self->seconds;
    EACH_BUNDLE(self, each) {
        motion moved = load_motion(each, offsetof(solver_body, shift), offsetof(solver_body, turn));
        floats parted = linear_part(&moved, each->normal);
        for (bundle_point *point = each->points; point < each->points + each->point_count; point++) {
            point->separation = point->first_separation + (parted + angular_part(&moved, &point->lever));
        }
        motion now = load_velocities(each);
        for (size_t round = 0; round < each->landing_rounds; round++) {
            relax_points(&now, each, hertz, each->lands_flat);
        }
        relax_points(&now, each, hertz, ~(words){0});
        floats load = lanes_of(0);
        floats twisting_load = load;
        for (bundle_point *point = each->points; point < each->points + each->point_count; point++) {
            point->total_impulse += point->impulse;
            load += point->impulse;
            twisting_load += point->impulse * point->radius;
        }
        rub(&now, each, load, twisting_load);
        store_velocities(each, &now);
    }
}

// The speed at which a point should part. A body was stopped short of the surface or on it, so the speed of impact is
// the one at the tick's start, plus what falling as far as it came would have added.
LANES_INLINE floats parting_speed(const bundle *each, const bundle_point *point, floats falling)
{
    floats square = point->approach * point->approach + 2 * falling * (point->first_separation - point->separation);
    return each->restitution * lanes_root(lanes_greater(square, lanes_of(0)));
}

static void bounce_bundle(bundle *each)
{
    motion forces = load_motion(each, offsetof(solver_body, acceleration), offsetof(solver_body, angular_acceleration));
    floats falling = -linear_part(&forces, each->normal);
    floats masses[MANIFOLD_POINTS];
    floats targets[MANIFOLD_POINTS];
    floats impulses[MANIFOLD_POINTS] = {0};
    for (size_t i = 0; i < each->point_count; i++) {
        const bundle_point *point = &each->points[i];
        masses[i] = LANES_CHOOSE((each->restitution > 0) & (point->approach > LEAST_BLOW) & (point->total_impulse > 0),
                                 point->mass, lanes_of(0));
        targets[i] = parting_speed(each, point, falling);
    }
    motion now = load_velocities(each);
    floats parting = linear_part(&now, each->normal);
    floats sum = lanes_of(0);
    for (size_t round = 0; round < BOUNCE_ROUNDS; round++) {
        for (size_t i = 0; i < each->point_count; i++) {
            floats speed =
                (parting - targets[i]) + (sum * each->linear_share + angular_part(&now, &each->points[i].lever));
            change_impulse(&now, &each->points[i], &impulses[i], impulses[i] - masses[i] * speed, &sum);
        }
    }
    apply_linear(&now, each, triple_times(each->normal, sum));
    store_velocities(each, &now);
    each->points[0].total_impulse += sum;
}

static void bounce(solver *self)
{
    EACH_BUNDLE(self, each) {
        if (each->bounces) {
            bounce_bundle(each);
        }
    }
}

static void store(solver *self)
{
    EACH_BUNDLE(self, each) {
        floats impulses[MANIFOLD_POINTS] = {0};
        floats total = lanes_of(0);
        for (size_t i = 0; i < each->point_count; i++) {
            impulses[i] = each->points[i].impulse;
            total += each->points[i].total_impulse;
        }
        triple slide = triple_plus(triple_times(each->tangents[0], each->slide_impulses[0]),
                                   triple_times(each->tangents[1], each->slide_impulses[1]));
        lanes_scatter(each->contacts, offsetof(contact, impulses),
                      (wide){impulses[0], impulses[1], impulses[2], impulses[3]});
        lanes_scatter(each->contacts, offsetof(contact, friction_impulse),
                      (wide){slide.x, slide.y, slide.z, each->twist_impulse});
        for (size_t lane = 0; lane < each->lane_count; lane++) {
            ((contact *)each->contacts[lane])->total_impulse = total[lane];
        }
    }
}

#ifdef KERNELS_AVX2
const solver_kernels solver_avx2 = {prepare, warm_start, push, relax, bounce, store};
#else
const solver_kernels solver_portable = {prepare, warm_start, push, relax, bounce, store};
#endif
