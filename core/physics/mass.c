// A body's mass and inertia follow from its colliders as they lie now, so a compound may change its form freely.

#include "physics/physics.h"
#include "store/field.h"

// In kilograms. Within these, no product in the solver leaves a float's range.
#define LEAST_MASS 1e-9F
#define MOST_MASS 1e12F

// From the body's origin. Far from the world's, that is more exact than solid_centroid less the same.
static vec3 centroid_of(const node *part, const node *body)
{
    const solid *own = &part->solids[SOLID_COLLIDER];
    return plus(minus(own->place.origin, body->pose.position), basis_apply(&own->place.axes, own->shape.centroid));
}

// What a mass of 1 adds to an inertia by lying this far from the centre.
static basis inertia_of_point(vec3 r)
{
    float square = dot(r, r);
    basis outer = {times(r, -r.x), times(r, -r.y), times(r, -r.z)};
    return basis_plus(basis_diagonal((vec3){square, square, square}), outer);
}

static vec3 free_axes(uint32_t locks)
{
    return (vec3){(float)((locks & 1) == 0), (float)((locks & 2) == 0), (float)((locks & 4) == 0)};
}

static basis kept_to(const basis *m, vec3 axes)
{
    return (basis){times(stretched(m->x, axes), axes.x), times(stretched(m->y, axes), axes.y),
                   times(stretched(m->z, axes), axes.z)};
}

// The inverse of the part of the inertia that concerns the free axes.
static basis locked_inverse(const basis *inertia, uint32_t locks)
{
    if (locks == 0) {
        return basis_inverse(*inertia);
    }
    vec3 axes = free_axes(locks);
    vec3 filler = times(minus((vec3){1, 1, 1}, axes), inertia->x.x + inertia->y.y + inertia->z.z);
    basis inverse = basis_inverse(basis_plus(kept_to(inertia, axes), basis_diagonal(filler)));
    return kept_to(&inverse, axes);
}

static bool read_given_centre(const mirror *self, const node *body, vec3 *centre)
{
    static const world_field vector = {.name = "centerOfMass", .type = WORLD_VEC3};
    world_value given = column_value(&self->bodies->columns[BODY_CENTER_OF_MASS], body->slot);
    world_datum datum;
    if (given.bytes == NULL || !field_read(NULL, &vector, given, &datum, NULL)) {
        return false;
    }
    *centre = world_quat_rotate(body->pose.rotation, stretched(datum.vec3, body->pose.scale));
    return true;
}

// A centre that is given moves the body's balance, and leaves its inertia as it is.
static float weigh(const mirror *self, const node *body, mass_properties *out)
{
    float weight = 0;
    vec3 centroid = {0};
    *out = (mass_properties){0};
    EACH_NODE(self, &body->parts, part) {
        weight += part->weight;
    }
    EACH_NODE(self, &body->parts, part) {
        centroid = part->weight > 0 ? along(centroid, centroid_of(part, body), part->weight / weight) : centroid;
    }
    if (!read_given_centre(self, body, &out->centre)) {
        out->centre = centroid;
    }
    EACH_NODE(self, &body->parts, part) {
        const solid *own = &part->solids[SOLID_COLLIDER];
        if (part->weight > 0) {
            basis inertia = basis_plus(basis_turned(&own->place.axes, &part->unit_inertia),
                                       inertia_of_point(minus(centroid_of(part, body), centroid)));
            out->unit_inertia = basis_plus(out->unit_inertia, basis_times(inertia, part->weight / weight));
            vec3 offset = minus(minus(own->place.origin, body->pose.position), out->centre);
            out->radius = greater(length(offset) + own->shape.outer_radius, out->radius);
        }
    }
    return weight;
}

static bool is_even(const basis *m)
{
    return m->x.x == m->y.y && m->x.x == m->z.z && m->x.y == 0 && m->x.z == 0 && m->y.z == 0;
}

// Most bodies are one collider, on the same entity.
static float weigh_alone(const mirror *self, const node *body, mass_properties *out)
{
    const solid *own = &body->solids[SOLID_COLLIDER];
    if (!read_given_centre(self, body, &out->centre)) {
        out->centre = centroid_of(body, body);
    }
    out->is_even = is_even(&body->unit_inertia);
    out->unit_inertia = out->is_even ? body->unit_inertia : basis_turned(&own->place.axes, &body->unit_inertia);
    out->radius = length(minus(minus(own->place.origin, body->pose.position), out->centre)) + own->shape.outer_radius;
    return body->weight;
}

void mass_of(const mirror *self, const node *body, mass_properties *out)
{
    const column *fields = self->bodies->columns;
    bool is_alone = body->part_of == body && body->weight > 0 && body->parts.count == 1 &&
                    body->parts.items[0].mask == bit_of(body->slot);
    float weight = is_alone ? weigh_alone(self, body, out) : weigh(self, body, out);
    if (weight == 0) {
        // A ball, one metre across.
        weight = 1;
        out->unit_inertia = basis_diagonal((vec3){0.1F, 0.1F, 0.1F});
        out->radius = 0.5F;
    }
    float given = COLUMN_GET(&fields[BODY_MASS], float, body->slot);
    out->mass = clamped(given > 0 ? given : weight, LEAST_MASS, MOST_MASS);
    float inverse = 1 / out->mass;
    out->inverse_mass = times(free_axes(COLUMN_GET(&fields[BODY_LOCK_POSITION], uint32_t, body->slot)), inverse);
    uint32_t locks = COLUMN_GET(&fields[BODY_LOCK_ROTATION], uint32_t, body->slot);
    out->inverse_inertia = out->is_even ? basis_diagonal(times(free_axes(locks), inverse / out->unit_inertia.x.x))
                                        : basis_times(locked_inverse(&out->unit_inertia, locks), inverse);
}
