// An island of bodies that has rested long enough sleeps, and costs nothing until something disturbs it.
//
// Anything may write to a sleeping body or to what it rests on, and the mirror, being a cache, cannot be trusted to say
// what was written: after a restore, everything is new to it. So whatever is not awake keeps a digest of itself in the
// state. The mirror only says where to look.

#include "physics/physics.h"
#include "store/index.h"

#define RESTING_SPEED 0.05F // metres per second, at a body's fastest point
#define RESTING_SECONDS 0.5F

// Digests

static void append(uint8_t **end, const void *bytes, size_t size)
{
    memcpy(*end, bytes, size);
    *end += size;
}

static void append_fields(uint8_t **end, const world_schema *schema, size_t first, size_t slot)
{
    for (const column *each = schema->columns + first; each < schema->columns + schema->def.fields.count; each++) {
        if (each->type != WORLD_VALUE) {
            append(end, column_at(each, slot), each->element_bytes);
        } else if (column_value(each, slot).bytes != NULL) {
            world_value value = column_value(each, slot);
            append(end, &(uint64_t){map_digest(value.bytes, world_value_size(value))}, sizeof(uint64_t));
        }
    }
}

static uint64_t digest_of(const physics *self, const node *each)
{
    uint8_t bytes[320];
    uint8_t *end = bytes;
    world_transform pose = {finite_vector(each->pose.position), finite_rotation(each->pose.rotation),
                            finite_vector(each->pose.scale)};
    append(&end, &pose, sizeof pose);
    if (each->has_body) {
        uint64_t part_count = 0;
        ARRAY_EACH(&each->parts, word) {
            part_count += bit_count(word->mask);
        }
        vec3 gravity = world_gravity(self->world);
        append(&end, &part_count, sizeof part_count);
        append(&end, &gravity, sizeof gravity);
        append_fields(&end, self->mirror.bodies, 0, each->slot);
    }
    if (each->has[SOLID_COLLIDER]) {
        const solid *own = &each->solids[SOLID_COLLIDER];
        const node *owner = each->owner;
        uint64_t words[] = {own->shape.digest, owner != NULL ? owner->id : 0, owner != NULL ? owner->body_type : 0,
                            owner != NULL && owner->carrier != NULL ? owner->carrier->id : 0};
        append(&end, words, sizeof words);
        append(&end, &own->center, sizeof own->center);
        append_fields(&end, self->mirror.solids[SOLID_COLLIDER], FORM_FIELD_COUNT, each->slot);
    }
    return (map_digest(bytes, (size_t)(end - bytes)) & WORLD_MAX_INTEGER) | 1;
}

// Returns whether it had changed.
static bool record_digest(physics *self, const node *each)
{
    column *digests = &self->mirror.records->columns[RECORD_DIGEST];
    uint64_t digest = digest_of(self, each);
    bool differs = COLUMN_GET(digests, uint64_t, each->slot) != digest;
    column_write(digests, each->slot, &digest);
    return differs;
}

// Waking

static void wake_island(physics *self, size_t member)
{
    column *fields = self->mirror.records->columns;
    world_entity island = COLUMN_GET(&fields[RECORD_ISLAND], world_entity, member);
    column_write(&fields[RECORD_RESTED_TICKS], member, &(uint32_t){0});
    for (size_t slot = 0; island != 0 && (slot = index_next_entity(&fields[RECORD_ISLAND], island, slot)) != NO_SLOT;
         slot++) {
        column_write(&fields[RECORD_ISLAND], slot, &(world_entity){0});
        column_write(&fields[RECORD_RESTED_TICKS], slot, &(uint32_t){0});
        node *body = mirror_find(&self->mirror, table_id(self->world->store.entities, slot));
        if (body != NULL) {
            mirror_set_awake(&self->mirror, body, body->body_type == BODY_DYNAMIC);
        }
    }
}

void sleep_wake(physics *self, node *each)
{
    if (each != NULL && node_is_dynamic(each)) {
        wake_island(self, each->owner->slot);
    }
}

typedef struct neighbourhood {
    physics *physics;
    const node *centre;
} neighbourhood;

static void wake_neighbour(void *item, void *context)
{
    const neighbourhood *near = context;
    node *other = item;
    bounds reach = bounds_grown(other->solids[SOLID_COLLIDER].box, CONTACT_MARGIN);
    const solid *a = &near->centre->solids[SOLID_COLLIDER];
    const solid *b = &other->solids[SOLID_COLLIDER];
    manifold manifolds[MAX_MANIFOLDS];
    if (node_is_dynamic(other) && !node_is_awake(other) && bounds_overlap(&reach, &a->box) &&
        pairs_may_touch(near->centre, other) &&
        shapes_collide(&a->shape, &a->place, &b->shape, &b->place, CONTACT_MARGIN, manifolds) > 0) {
        array_push(&near->physics->scratch, other);
    }
}

// `context` is the collider that was disturbed, or NULL if it is gone.
static void release_partner(physics *self, uint32_t row, node *other, void *context)
{
    if (other != NULL) {
        array_push(&self->scratch, other);
    }
    if (context == NULL || other == NULL || !(node_is_dynamic(context) || node_is_dynamic(other))) {
        array_push(&self->contacts.doomed, row);
    }
}

// Lists what is to be woken. Nothing is yet, so that the order of the suspects does not matter.
static void examine(physics *self, node *each)
{
    world_schema *records = self->mirror.records;
    kinematics_track(self, each);
    if (!each->has_body && !each->has[SOLID_COLLIDER]) {
        return;
    }
    if (node_is_awake(each) || !record_digest(self, each)) {
        return;
    }
    array_push(&self->scratch, each);
    if (each->row_count > 0) {
        contacts_visit(self, each->id, release_partner, each);
    }
    const solid *own = &each->solids[SOLID_COLLIDER];
    if (own->is_placed && records->columns[RECORD_ISLAND].page_limit > 0) {
        bounds around = bounds_grown(own->box, CONTACT_MARGIN);
        solids_search(&self->mirror, SOLID_COLLIDER, &around, wake_neighbour, &(neighbourhood){self, each});
    }
}

// Gives records to the bodies and colliders, and takes them from whatever is neither any more.
static void match_records(physics *self)
{
    world_schema *records = self->mirror.records;
    const world_schema *schemas[] = {self->mirror.bodies, self->mirror.solids[SOLID_COLLIDER], records};
    for (size_t i = 0; i < WORLD_COUNT(schemas); i++) {
        const column *mask = &schemas[i]->mask;
        for (size_t group = 0; (group = column_next_changed(mask, self->records_seen, group)) != NO_SLOT; group++) {
            for (size_t page = group * PAGE_SLOTS; page < (group + 1) * PAGE_SLOTS; page++) {
                uint64_t wanted = mask_word(&schemas[0]->mask, page) | mask_word(&schemas[1]->mask, page);
                uint64_t present = mask_word(&records->mask, page);
                EACH_BIT(wanted & ~present, bit) {
                    schema_add(records, page * PAGE_SLOTS + bit);
                }
                EACH_BIT(present & ~wanted, bit) {
                    wake_island(self, page * PAGE_SLOTS + bit);
                }
                schema_remove(records, page, present & ~wanted);
                schema_remove(self->mirror.last_poses, page, present & ~wanted);
            }
        }
    }
    self->records_seen = store_observe(&self->world->store);
}

void sleep_reconcile(physics *self)
{
    mirror *view = &self->mirror;
    match_records(self);
    ARRAY_EACH(&view->gone, entity) {
        const node *back = mirror_find(view, *entity);
        if (back == NULL || !back->has[SOLID_COLLIDER]) {
            contacts_visit(self, *entity, release_partner, NULL);
        }
    }
    view->gone.count = 0;
    for (node *each; (each = mirror_take(view, LIST_SUSPECT)) != NULL;) {
        if (each->id != 0) {
            examine(self, each);
        }
    }
    while (self->scratch.count > 0) {
        node *each = array_pop(&self->scratch);
        wake_island(self, each->slot);
        sleep_wake(self, each);
    }
    contacts_remove_doomed(self);
}

// Falling asleep

bool sleep_count(physics *self)
{
    column *rested = &self->mirror.records->columns[RECORD_RESTED_TICKS];
    const column *can_sleep = &self->mirror.bodies->columns[BODY_CAN_SLEEP];
    uint32_t enough = (uint32_t)(RESTING_SECONDS / self->dt + 0.5F) + 1;
    bool any_ready = false;
    for (size_t i = SOLVER_FIRST_BODY; i < self->motions.count; i++) {
        motion_record *motion = &self->motions.items[i];
        const solver_body *moved = &self->solver.bodies.items[i];
        size_t slot = motion->body->slot;
        if (!motion->body->is_awake) {
            continue;
        }
        bool rests = COLUMN_GET(can_sleep, uint8_t, slot) != 0 &&
                     length(moved->velocity) + length(moved->spin) * motion->radius < RESTING_SPEED &&
                     length(moved->shift) + length(moved->turn) * motion->radius < RESTING_SPEED * self->dt;
        uint32_t ticks = COLUMN_GET(rested, uint32_t, slot);
        ticks = !rests ? 0 : ticks < enough ? ticks + 1 : enough;
        column_write_plain(rested, slot, &ticks, sizeof ticks);
        motion->is_restless = ticks < enough;
        any_ready |= !motion->is_restless;
    }
    return any_ready;
}

static motion_record *root_of(physics *self, uint32_t index)
{
    motion_record *motions = self->motions.items;
    while (motions[index].root != index) {
        index = motions[index].root = motions[motions[index].root].root;
    }
    return &motions[index];
}

// An island is known by its body in the lowest slot.
void sleep_link(physics *self, uint32_t a, uint32_t b)
{
    if (self->solver.bodies.items[a].is_dynamic != 0 && self->solver.bodies.items[b].is_dynamic != 0) {
        motion_record *first = root_of(self, a);
        motion_record *second = root_of(self, b);
        first->is_restless = second->is_restless = first->is_restless || second->is_restless;
        first->root = second->root = first->body->slot < second->body->slot ? first->root : second->root;
    }
}

void sleep_settle(physics *self)
{
    mirror *view = &self->mirror;
    for (uint32_t i = SOLVER_FIRST_BODY; i < self->motions.count; i++) {
        node *body = self->motions.items[i].body;
        if (body->is_awake && !root_of(self, i)->is_restless) {
            column_write(&view->records->columns[RECORD_ISLAND], body->slot, &root_of(self, i)->body->id);
            column_write(&view->bodies->columns[BODY_VELOCITY], body->slot, &(vec3){0});
            column_write(&view->bodies->columns[BODY_SPIN], body->slot, &(vec3){0});
            array_push(&self->scratch, body);
        }
    }
    if (self->scratch.count > 0) {
        mirror_refresh(view);
    }
    while (self->scratch.count > 0) {
        const node *body = array_pop(&self->scratch);
        record_digest(self, body);
        EACH_NODE(view, &body->parts, part) {
            record_digest(self, part);
        }
    }
}
