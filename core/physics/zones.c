// A tick compares the rows with what overlaps now, for whatever the mirror says has moved. Anything else is as it was,
// so looking at all of it, as after a restore, finds the same changes.

#include "physics/physics.h"
#include "store/index.h"

enum { ROW_ZONE, ROW_ENTITY };

static world_entity id_in(const zone_set *self, size_t row, size_t field)
{
    return COLUMN_GET(&self->rows->columns[field], world_entity, row);
}

static size_t next_row(const zone_set *self, size_t field, world_entity id, size_t from)
{
    return id != 0 && self->rows->count > 0 ? index_next_entity(&self->rows->columns[field], id, from) : NO_SLOT;
}

static size_t find_row(const zone_set *self, world_entity zone, world_entity entity)
{
    size_t row = next_row(self, ROW_ENTITY, entity, 0);
    while (row != NO_SLOT && id_in(self, row, ROW_ZONE) != zone) {
        row = next_row(self, ROW_ENTITY, entity, row + 1);
    }
    return row;
}

// Who is inside

static world_entity occupant_of(const node *collider)
{
    return collider->owner != NULL ? collider->owner->id : collider->id;
}

static bool notices(const mirror *view, const node *zone, const node *collider)
{
    const column *fields = view->solids[SOLID_ZONE]->columns;
    return zone->solids[SOLID_ZONE].is_placed && collider->solids[SOLID_COLLIDER].is_placed &&
           occupant_of(zone) != occupant_of(collider) && COLUMN_GET(&fields[ZONE_ENABLED], bool, zone->slot) &&
           (COLUMN_GET(&fields[ZONE_MASK], uint32_t, zone->slot) & collider->layer) != 0 &&
           (!node_is_static(collider) || COLUMN_GET(&fields[ZONE_STATICS], bool, zone->slot));
}

static bool overlap(const node *zone, const node *collider)
{
    const solid *region = &zone->solids[SOLID_ZONE];
    const solid *own = &collider->solids[SOLID_COLLIDER];
    return bounds_overlap(&region->box, &own->box) &&
           shapes_overlap(&own->shape, &own->place, &region->shape, &region->place);
}

static bool is_inside(const mirror *view, world_entity zone_id, world_entity entity)
{
    const node *zone = mirror_find(view, zone_id);
    const node *occupant = mirror_find(view, entity);
    if (zone == NULL || occupant == NULL) {
        return false;
    }
    if (!occupant->has_body) {
        return occupant->owner == NULL && notices(view, zone, occupant) && overlap(zone, occupant);
    }
    EACH_NODE(view, &occupant->parts, part) {
        if (notices(view, zone, part) && overlap(zone, part)) {
            return true;
        }
    }
    return false;
}

// Finding what has changed

typedef struct search {
    physics *physics;
    const node *from;
    vec3 way;
} search;

static void try_entering(physics *self, const node *zone, const node *collider)
{
    if (notices(&self->mirror, zone, collider) && find_row(&self->zones, zone->id, occupant_of(collider)) == NO_SLOT &&
        overlap(zone, collider)) {
        array_push(&self->zones.passages, (passage){PASSAGE_ENTER, zone->id, occupant_of(collider)});
    }
}

static void try_zone(void *item, void *context)
{
    const search *self = context;
    try_entering(self->physics, item, self->from);
}

static void try_collider(void *item, void *context)
{
    const search *self = context;
    try_entering(self->physics, self->from, item);
}

static void doubt_rows(zone_set *self, size_t field, world_entity id)
{
    for (size_t row = 0; (row = next_row(self, field, id, row)) != NO_SLOT; row++) {
        slot_set_add(&self->doubted, row);
    }
}

static void look_at(physics *self, const node *each)
{
    zone_set *zones = &self->zones;
    const solid *region = &each->solids[SOLID_ZONE];
    const solid *own = &each->solids[SOLID_COLLIDER];
    array_extend(&zones->known, (size_t)each->slot + 1);
    acquaintance *known = &zones->known.items[each->slot];
    doubt_rows(zones, ROW_ZONE, known->zone);
    doubt_rows(zones, ROW_ENTITY, known->occupant);
    *known = (acquaintance){region->is_placed ? each->id : 0, own->is_placed ? occupant_of(each) : 0};
    if (region->is_placed) {
        solids_search(&self->mirror, SOLID_COLLIDER, &region->box, try_collider, &(search){self, each});
    }
    if (own->is_placed) {
        solids_search(&self->mirror, SOLID_ZONE, &own->box, try_zone, &(search){self, each});
    }
}

// Only a restore writes the rows from outside. They may then lag behind changes that the mirror has long seen.
static void doubt_all_if_restored(physics *self)
{
    zone_set *zones = &self->zones;
    const column *fields = zones->rows->columns;
    if (fields[ROW_ZONE].stamp <= zones->rows_seen && fields[ROW_ENTITY].stamp <= zones->rows_seen &&
        zones->rows->mask.stamp <= zones->rows_seen) {
        return;
    }
    EACH_ROW(zones->rows, row) {
        slot_set_add(&zones->doubted, row);
    }
    ARRAY_EACH(&self->mirror.nodes, each) {
        if (*each != NULL && (*each)->has[SOLID_ZONE]) {
            mirror_list(&self->mirror, LIST_MOVED, *each);
        }
    }
}

static void find_passages(physics *self)
{
    zone_set *zones = &self->zones;
    mirror_refresh(&self->mirror);
    doubt_all_if_restored(self);
    for (const node *each; (each = mirror_take(&self->mirror, LIST_MOVED)) != NULL;) {
        look_at(self, each);
    }
    ARRAY_EACH(&zones->doubted, word) {
        EACH_BIT(word->mask, bit) {
            size_t row = (size_t)word->page * PAGE_SLOTS + bit;
            passage leaving = {PASSAGE_EXIT, id_in(zones, row, ROW_ZONE), id_in(zones, row, ROW_ENTITY)};
            if (!is_inside(&self->mirror, leaving.zone, leaving.entity)) {
                array_push(&zones->passages, leaving);
            }
        }
    }
    zones->doubted.count = 0;
    ARRAY_EACH(&zones->passages, each) {
        if (each->kind == PASSAGE_THROUGH && is_inside(&self->mirror, each->zone, each->entity)) {
            each->kind = PASSAGE_ENTER;
        }
    }
}

// Passing through

// How far the step has moved a body. A teleport is no part of that.
static vec3 way_of(const physics *self, const node *body)
{
    if (body == NULL || body->motion == SOLVER_GROUND) {
        return (vec3){0};
    }
    const solver_body *moved = &self->solver.bodies.items[body->motion];
    return finite_vector(body->body_type == BODY_DYNAMIC ? moved->shift : times(moved->velocity, self->dt));
}

static void try_crossing(void *item, void *context)
{
    const search *self = context;
    physics *all = self->physics;
    const node *zone = item;
    const solid *region = &zone->solids[SOLID_ZONE];
    const solid *own = &self->from->solids[SOLID_COLLIDER];
    bounds swept = bounds_swept(own->box, negated(self->way));
    vec3 way = minus(self->way, way_of(all, zone->owner));
    placement start = {minus(own->place.origin, way), own->place.axes};
    shape_hit hit;
    if (notices(&all->mirror, zone, self->from) && bounds_overlap(&swept, &region->box) &&
        find_row(&all->zones, zone->id, occupant_of(self->from)) == NO_SLOT &&
        shape_cast(&own->shape, &start, way, &region->shape, &region->place, &hit)) {
        array_push(&all->zones.passages, (passage){PASSAGE_THROUGH, zone->id, occupant_of(self->from)});
    }
}

static void trace_body(physics *self, const node *body, vec3 way)
{
    EACH_NODE(&self->mirror, &body->parts, part) {
        const solid *own = &part->solids[SOLID_COLLIDER];
        if (own->is_placed && dot(way, way) > own->shape.inner_radius * own->shape.inner_radius) {
            bounds swept = bounds_swept(own->box, negated(way));
            solids_search(&self->mirror, SOLID_ZONE, &swept, try_crossing, &(search){self, part, way});
        }
    }
}

void zones_trace(physics *self)
{
    if (self->mirror.solids[SOLID_ZONE]->count == 0) {
        return;
    }
    mirror_refresh(&self->mirror);
    for (size_t i = SOLVER_FIRST_BODY; i < self->motions.count; i++) {
        const node *body = self->motions.items[i].body;
        trace_body(self, body, way_of(self, body));
    }
    const character_set *walkers = &self->characters;
    for (size_t i = 0; walkers->schema->count > 0 && i < walkers->moved.count; i++) {
        const node *body = walkers->moved.items[i];
        trace_body(self, body, finite_vector(walkers->near.shifts.items[body->slot]));
    }
}

// Telling

static const world_field passage_data[] = {
    {"zone", WORLD_ENTITY, "The zone's entity.", .required = true},
    {"entity", WORLD_ENTITY, "The body, or a collider that has none.", .required = true},
};

static const event_def enter_event = {"trigger:enter", "A body has entered a zone.", WORLD_FIELDS(passage_data)};
static const event_def exit_event = {"trigger:exit", "A body has left a zone. Either may no longer exist.",
                                     WORLD_FIELDS(passage_data)};

static void announce(world *w, const event_def *event, const passage *each)
{
    world_writer data = {0};
    if (events_begin(w, event, &data)) {
        world_write_id(&data, "zone", each->zone);
        world_write_id(&data, "entity", each->entity);
        events_finish(w, event, &data);
    }
}

// A row comes and goes with its event, so a listener finds inside just those of whom it has heard.
static void tell(world *w, zone_set *self, const passage *each)
{
    if (each->kind != PASSAGE_EXIT && world_exists(w, each->zone) && world_exists(w, each->entity)) {
        size_t row = table_add(self->rows->table, NULL);
        if (row != NO_SLOT) {
            column_write(&self->rows->columns[ROW_ZONE], row, &each->zone);
            column_write(&self->rows->columns[ROW_ENTITY], row, &each->entity);
            announce(w, &enter_event, each);
        }
    }
    for (size_t row; each->kind != PASSAGE_ENTER && (row = find_row(self, each->zone, each->entity)) != NO_SLOT;) {
        table_remove_slot(self->rows->table, row);
        announce(w, &exit_event, each);
    }
}

static int compare_ids(const void *a, const void *b)
{
    return (*(const world_id *)a > *(const world_id *)b) - (*(const world_id *)a < *(const world_id *)b);
}

static int compare_passages(const void *first, const void *second)
{
    const passage *a = first;
    const passage *b = second;
    if (a->kind != b->kind) {
        return a->kind < b->kind ? -1 : 1;
    }
    return a->zone != b->zone ? compare_ids(&a->zone, &b->zone) : compare_ids(&a->entity, &b->entity);
}

static void update(world *w, const world_self *service)
{
    physics *self = service->context;
    zone_set *zones = &self->zones;
    if (self->mirror.solids[SOLID_ZONE]->count + zones->rows->count == 0) {
        zones->passages.count = 0;
        return;
    }
    find_passages(self);
    array_sort(&zones->passages, compare_passages);
    ARRAY_EACH(&zones->passages, each) {
        if (each == zones->passages.items || compare_passages(each - 1, each) != 0) {
            tell(w, zones, each);
        }
    }
    zones->passages.count = 0;
    zones->rows_seen = store_observe(&w->store);
}

size_t world_zone_occupants(world *w, world_entity zone, world_entity *entities, size_t capacity)
{
    const zone_set *self = &physics_of(w)->zones;
    ARRAY(world_entity) inside = {0};
    for (size_t row = 0; (row = next_row(self, ROW_ZONE, zone, row)) != NO_SLOT; row++) {
        array_push(&inside, id_in(self, row, ROW_ENTITY));
    }
    array_sort(&inside, compare_ids);
    size_t count = inside.count;
    for (size_t i = 0; i < count && i < capacity; i++) {
        entities[i] = inside.items[i];
    }
    array_free(&inside);
    return count;
}

void zones_install(world *w, physics *self)
{
    static const world_field fields[] = {
        [ROW_ZONE] = {"zone", WORLD_ENTITY, .indexed = true, .read_only = true},
        [ROW_ENTITY] = {"entity", WORLD_ENTITY, .indexed = true, .read_only = true},
    };
    static const world_schema_def def = {.name = "zones:occupants", .fields = WORLD_FIELDS(fields)};
    self->zones.rows = store_add_table(&w->store, &def, NULL);
    world_register_service(w, &(world_service_def){"zones", .fixed_update = update, .context = self});
    events_declare(w, &enter_event);
    events_declare(w, &exit_event);
}

void zones_free(zone_set *self)
{
    array_free(&self->known);
    array_free(&self->doubted);
    array_free(&self->passages);
}
