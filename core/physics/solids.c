// The mirror's shapes, and their places in its trees.

#include <inttypes.h>
#include <world/world.h>

#include "physics/mirror.h"
#include "store/field.h"

// In metres: how far a solid can stray before its leaf has to move. One that is fast gets more.
#define ROOM 0.03F

static void withdraw(mirror *self, node *each, size_t kind)
{
    solid *own = &each->solids[kind];
    solid_index *index = &self->indexes[kind];
    if (own->leaf != 0) {
        tree_remove(&index->tree, own->leaf);
    }
    for (size_t i = 0; own->is_placed && own->leaf == 0 && i < index->planes.count; i++) {
        if (index->planes.items[i] == each) {
            array_remove(&index->planes, i);
        }
    }
    own->leaf = 0;
    own->is_placed = false;
}

static void fit(mirror *self, node *each, size_t kind, float room, vec3 way)
{
    solid *own = &each->solids[kind];
    if (own->is_placed && bounds_contain(&own->fat, &own->reach)) {
        return;
    }
    withdraw(self, each, kind);
    own->fat = bounds_swept(bounds_grown(own->reach, room), limited(times(way, 10), 2 * own->shape.outer_radius));
    own->is_placed = true;
    if (own->shape.kind == SHAPE_PLANE) {
        array_push(&self->indexes[kind].planes, each);
    } else {
        own->leaf = tree_insert(&self->indexes[kind].tree, &own->fat, each);
    }
    if (kind == SOLID_COLLIDER) {
        mirror_list(self, LIST_REFITTED, each);
    }
}

void solids_reach(mirror *self, node *collider, float distance, vec3 way)
{
    solid *own = &collider->solids[SOLID_COLLIDER];
    if (own->is_placed) {
        own->reach = bounds_grown(own->box, CONTACT_MARGIN / 2 + distance);
        fit(self, collider, SOLID_COLLIDER, ROOM + distance / 2, way);
    }
}

static void read_material(const mirror *self, node *each)
{
    const column *fields = self->solids[SOLID_COLLIDER]->columns;
    const shape *form = &each->solids[SOLID_COLLIDER].shape;
    each->friction = clamped(COLUMN_GET(&fields[COLLIDER_FRICTION], float, each->slot), 0, 1e9F);
    each->restitution = clamped(COLUMN_GET(&fields[COLLIDER_RESTITUTION], float, each->slot), 0, 1);
    each->layer = COLUMN_GET(&fields[COLLIDER_LAYER], uint32_t, each->slot);
    each->mask = COLUMN_GET(&fields[COLLIDER_MASK], uint32_t, each->slot);
    each->reports = COLUMN_GET(&fields[COLLIDER_REPORTS], uint8_t, each->slot) != 0;
    float volume = shape_is_convex(form) ? shape_volume(form) : 0;
    each->weight = volume * clamped(COLUMN_GET(&fields[COLLIDER_DENSITY], float, each->slot), 1e-6F, 1e9F);
    each->unit_inertia = volume > 0 ? basis_times(shape_inertia(form), 1 / volume) : (basis){0};
}

static void warn_of_no_shape(const mirror *self, node *each, size_t kind, const world_datum *form)
{
    if (each->solids[kind].has_warned || shapes_are_awaited(self->world, form, each->id)) {
        return;
    }
    each->solids[kind].has_warned = true;
    const char *key = world_get_key(self->world, each->id);
    world_log(self->world, WORLD_WARNING, "physics", "the %s of entity %" PRIu64 " (key \"%s\") touches nothing: %s",
              kind == SOLID_ZONE ? "zone" : "collider", each->id, key != NULL ? key : "",
              form[FORM].choice == FORM_PLANE ? "a plane cannot be part of a dynamic body"
                                              : "it has no points or model from which its shape can be made");
}

// The new shape is made before the old is released, so one that has not changed is not built again.
static void make_shape(mirror *self, node *each, size_t kind)
{
    solid *own = &each->solids[kind];
    shape made = {0};
    if (each->has[kind]) {
        world_datum form[FORM_FIELD_COUNT];
        for (size_t i = 0; i < FORM_FIELD_COUNT; i++) {
            form[i] = field_datum(&self->solids[kind]->columns[i], each->slot);
        }
        made = shapes_make(self->world, &self->shapes, form, each->id, each->pose.scale, own->is_convex);
        own->center = finite_vector(stretched(form[FORM_CENTER].vec3, each->pose.scale));
        if (made.kind == SHAPE_NONE) {
            warn_of_no_shape(self, each, kind, form);
        }
    }
    if (made.digest != own->shape.digest || made.kind != own->shape.kind) {
        withdraw(self, each, kind);
    }
    shapes_release(&self->shapes, &own->shape);
    own->shape = made;
    if (kind == SOLID_COLLIDER && each->has[kind]) {
        uint32_t layer = each->layer;
        uint32_t mask = each->mask;
        read_material(self, each);
        if (layer != each->layer || mask != each->mask) {
            mirror_list(self, LIST_REFITTED, each);
        }
    }
}

static void place(mirror *self, node *each, size_t kind)
{
    solid *own = &each->solids[kind];
    vec3 old_origin = own->place.origin;
    own->place.axes = basis_of(each->pose.rotation);
    own->place.origin = plus(each->pose.position, basis_apply(&own->place.axes, own->center));
    float spread = dot(own->place.origin, own->place.origin) + dot(own->place.axes.x, own->place.axes.y) * 0;
    if (own->shape.kind == SHAPE_NONE || !(spread <= SHAPE_FARTHEST * SHAPE_FARTHEST)) {
        withdraw(self, each, kind);
        return;
    }
    own->box = shape_bounds(&own->shape, &own->place);
    own->reach = bounds_grown(own->box, CONTACT_MARGIN / 2);
    fit(self, each, kind, ROOM, own->is_placed ? minus(own->place.origin, old_origin) : (vec3){0});
}

void solids_update(mirror *self, node *each)
{
    for (size_t kind = 0; kind < SOLID_COUNT; kind++) {
        solid *own = &each->solids[kind];
        if (!each->has[kind] && (!each->needs_shapes || own->shape.kind == SHAPE_NONE)) {
            continue;
        }
        bool must_be_convex = kind == SOLID_COLLIDER && node_is_dynamic(each);
        if (each->needs_shapes || must_be_convex != own->is_convex) {
            own->is_convex = must_be_convex;
            make_shape(self, each, kind);
        }
        place(self, each, kind);
        mirror_list(self, LIST_MOVED, each);
    }
    each->needs_shapes = false;
}

void solids_search(const mirror *self, size_t kind, const bounds *box, tree_visitor *visit, void *context)
{
    ARRAY_EACH(&self->indexes[kind].planes, plane) {
        if (bounds_overlap(box, &(*plane)->solids[kind].fat)) {
            visit(*plane, context);
        }
    }
    tree_search(&self->indexes[kind].tree, box, visit, context);
}

void solids_sweep(const mirror *self, size_t kind, const bounds *box, vec3 way, const float *fraction,
                  tree_visitor *visit, void *context)
{
    ARRAY_EACH(&self->indexes[kind].planes, plane) {
        visit(*plane, context);
    }
    tree_sweep(&self->indexes[kind].tree, box, way, fraction, visit, context);
}
