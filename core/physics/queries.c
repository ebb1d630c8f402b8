// Rays, shape casts and overlaps. An overlap is a cast that goes nowhere.

#include "physics/requests.h"
#include "store/field.h"

typedef struct inquiry {
    mirror *view;
    shape probe; // SHAPE_NONE for a ray
    placement start;
    vec3 way;
    float distance;

    world_hit_filter filter;
    const node *ignored_body;
    size_t kind;
    bool wants_nearest;
    float horizon; // the fraction of the way beyond which no hit is wanted
    ARRAY(world_hit) found;
} inquiry;

static bool is_wanted(const inquiry *self, const node *each)
{
    if (each->id == self->filter.ignore || (each->owner != NULL && each->owner == self->ignored_body)) {
        return false;
    }
    return self->kind == SOLID_ZONE
               ? COLUMN_GET(&self->view->solids[SOLID_ZONE]->columns[ZONE_ENABLED], bool, each->slot)
               : self->filter.mask == 0 || (each->layer & self->filter.mask) != 0;
}

static bool meets(const inquiry *self, const solid *target, shape_hit *hit)
{
    return self->probe.kind == SHAPE_NONE
               ? shape_ray(&target->shape, &target->place, self->start.origin, self->way, hit)
               : shape_cast(&self->probe, &self->start, self->way, &target->shape, &target->place, hit);
}

static void try_solid(void *item, void *context)
{
    inquiry *self = context;
    const node *each = item;
    shape_hit hit;
    if (!is_wanted(self, each) || !meets(self, &each->solids[self->kind], &hit)) {
        return;
    }
    array_push(&self->found,
               (world_hit){each->id, each->owner != NULL ? each->owner->id : 0, hit.fraction * self->distance + 0.0F,
                           plus(finite_vector(hit.point), (vec3){0}), plus(finite_vector(hit.normal), (vec3){0}),
                           self->kind == SOLID_ZONE});
    if (self->wants_nearest) {
        // With room for rounding, so that a tie is seen whichever comes first in the tree.
        self->horizon = lesser(self->horizon, hit.fraction * 1.001F);
    }
}

static int compare_hits(const void *first, const void *second)
{
    const world_hit *a = first;
    const world_hit *b = second;
    if (a->distance != b->distance) {
        return a->distance < b->distance ? -1 : 1;
    }
    return a->collider != b->collider ? (a->collider < b->collider ? -1 : 1) : a->is_zone - b->is_zone;
}

static void answer(world *w, inquiry *self, const world_hit_filter *filter, world_hits *hits)
{
    self->view = &physics_of(w)->mirror;
    mirror_refresh(self->view);
    self->filter = filter != NULL ? *filter : (world_hit_filter){0};
    self->ignored_body = mirror_body_of(self->view, self->filter.ignore);
    self->wants_nearest = hits->capacity == 1;
    self->horizon = 1;
    bounds box = self->probe.kind == SHAPE_NONE ? (bounds){self->start.origin, self->start.origin}
                                                : shape_bounds(&self->probe, &self->start);
    for (self->kind = 0; self->kind < (self->filter.zones ? SOLID_COUNT : SOLID_ZONE); self->kind++) {
        if (self->distance > 0) {
            solids_sweep(self->view, self->kind, &box, self->way, &self->horizon, try_solid, self);
        } else {
            solids_search(self->view, self->kind, &box, try_solid, self);
        }
    }
    array_sort(&self->found, compare_hits);
    for (; hits->count < hits->capacity && hits->count < self->found.count; hits->count++) {
        hits->items[hits->count] = self->found.items[hits->count];
    }
    array_free(&self->found);
    shapes_release(&self->view->shapes, &self->probe);
}

static bool read_way(world *w, vec3 direction, float max_distance, inquiry *self)
{
    if (!check_lanes(w, "direction", direction, FLT_MAX)) {
        return false;
    }
    if (is_zero(direction)) {
        return world_fail(w, WORLD_INVALID, "direction: must not be zero");
    }
    if (!(max_distance >= 0 && max_distance <= WORLD_MAX_CAST)) {
        return world_fail(w, WORLD_INVALID, "the distance must be from 0 to %g", WORLD_MAX_CAST);
    }
    self->distance = max_distance > 0 ? max_distance : (float)WORLD_MAX_CAST;
    float most = greater(fabsf(direction.x), greater(fabsf(direction.y), fabsf(direction.z)));
    vec3 tamed = {direction.x / most, direction.y / most, direction.z / most};
    self->way = times(tamed, self->distance / length(tamed));
    return true;
}

static const world_field form_fields[] = {FORM_FIELDS};

static bool read_form(world *w, const world_convex *convex, world_datum *form)
{
    if ((unsigned)convex->shape > WORLD_CONVEX_HULL) {
        return world_fail(w, WORLD_INVALID, "shape: must be a box, a sphere, a capsule, a cylinder or a hull");
    }
    for (size_t i = 0; i < FORM_FIELD_COUNT; i++) {
        form[i] = field_initial(&form_fields[i]);
    }
    form[FORM].choice = convex->shape == WORLD_CONVEX_HULL ? FORM_HULL : (uint32_t)convex->shape;
    form[FORM_SIZE].vec3 = is_zero(convex->size) ? form[FORM_SIZE].vec3 : convex->size;
    form[FORM_RADIUS].number = convex->radius == 0 ? form[FORM_RADIUS].number : convex->radius;
    form[FORM_HEIGHT].number = convex->height == 0 ? form[FORM_HEIGHT].number : convex->height;
    form[FORM_POINTS].value = convex->points;
    for (size_t i = FORM_SIZE; i <= FORM_HEIGHT; i++) {
        for (size_t lane = 0; lane < (i == FORM_SIZE ? 3 : 1); lane++) {
            double number = i == FORM_SIZE ? form[i].lanes[lane] : form[i].number;
            if (!(number > 0 && number <= SHAPE_LARGEST)) {
                return world_fail(w, WORLD_INVALID, "%s: must be more than 0, and at most %g", form_fields[i].name,
                                  SHAPE_LARGEST);
            }
        }
    }
    return true;
}

static bool read_probe(world *w, const world_convex *convex, inquiry *self)
{
    world_datum form[FORM_FIELD_COUNT];
    if (!check_lanes(w, "position", convex->position, WORLD_MAX_COORDINATE) || !check_turn(w, convex->rotation) ||
        !read_form(w, convex, form)) {
        return false;
    }
    self->start = (placement){convex->position, basis_of(world_quat_normalize(convex->rotation))};
    self->probe = shapes_make(w, &physics_of(w)->mirror.shapes, form, 0, (vec3){1, 1, 1}, true);
    return self->probe.kind != SHAPE_NONE || (shapes_check(w, &physics_of(w)->mirror.shapes, form, 0) &&
                                              world_fail(w, WORLD_INVALID, "points: a hull needs them"));
}

bool world_raycast(world *w, const world_ray *ray, const world_hit_filter *filter, world_hits *hits)
{
    inquiry self = {.start.origin = ray->origin};
    hits->count = 0;
    if (!check_lanes(w, "origin", ray->origin, WORLD_MAX_COORDINATE) ||
        !read_way(w, ray->direction, ray->max_distance, &self)) {
        return false;
    }
    answer(w, &self, filter, hits);
    return true;
}

bool world_shape_cast(world *w, const world_convex *convex, world_vec3 direction, float max_distance,
                      const world_hit_filter *filter, world_hits *hits)
{
    inquiry self = {0};
    hits->count = 0;
    if (!read_way(w, direction, max_distance, &self) || !read_probe(w, convex, &self)) {
        return false;
    }
    answer(w, &self, filter, hits);
    return true;
}

bool world_overlap(world *w, const world_convex *convex, const world_hit_filter *filter, world_hits *hits)
{
    inquiry self = {0};
    hits->count = 0;
    if (!read_probe(w, convex, &self)) {
        return false;
    }
    answer(w, &self, filter, hits);
    return true;
}
