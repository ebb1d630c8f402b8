// A refresh finds the pages that changed, looks at the nodes on them, and marks what moved as stale, with all that is
// below it. Then it computes the stale nodes, parents first.

#include "physics/mirror.h"

#include "base/finite.h"
#include "base/memory.h"
#include "scene/scene.h"

enum {
    CHANGED_PLACE = 1,
    CHANGED_BODY = 2,
    CHANGED_SOLIDS = 4,
    CHANGED_ALL = 7,
};

// Finding what changed

static void note_page(mirror *self, size_t page, uint8_t changes)
{
    if (page >= self->page_changes.count) {
        array_extend(&self->page_changes, page + 1);
    }
    if (self->page_changes.items[page] == 0) {
        array_push(&self->changed_pages, (uint32_t)page);
    }
    self->page_changes.items[page] |= changes;
}

static void note_columns(mirror *self, const column *columns, size_t count, uint8_t changes)
{
    for (const column *each = columns; each < columns + count; each++) {
        for (size_t page = 0;
             each->stamp > self->seen && (page = column_next_changed(each, self->seen, page)) != NO_SLOT; page++) {
            if (bitset_word(&self->followed, page) != 0) {
                note_page(self, page, changes);
            }
        }
    }
}

static void note_schema(mirror *self, const world_schema *schema, bitset *known, uint8_t changes)
{
    const column *mask = &schema->mask;
    for (size_t group = 0; (group = column_next_changed(mask, self->seen, group)) != NO_SLOT; group++) {
        for (size_t page = group * PAGE_SLOTS; page < (group + 1) * PAGE_SLOTS; page++) {
            if (mask_word(mask, page) != bitset_word(known, page)) {
                *bitset_reach(known, page) = mask_word(mask, page);
                note_page(self, page, changes);
            }
        }
    }
    note_columns(self, schema->columns, schema->def.fields.count, changes);
}

static void note_every_page(mirror *self, uint8_t changes)
{
    for (size_t page = 0; page < self->followed.count; page++) {
        if (self->followed.items[page] != 0) {
            note_page(self, page, changes);
        }
    }
}

static void note_changes(mirror *self)
{
    world *w = self->world;
    note_columns(self, scene_of(w)->transform->columns, 3, CHANGED_PLACE);
    note_columns(self, entity_column(&w->store, ENTITY_PARENT), 1, CHANGED_PLACE);
    note_columns(self, &w->store.entities->generations, 1, CHANGED_PLACE);
    note_columns(self, &self->records->columns[RECORD_DIGEST], 1, CHANGED_BODY);
    note_columns(self, &self->records->columns[RECORD_ISLAND], 1, CHANGED_BODY);
    note_columns(self, self->last_poses->columns, 2, CHANGED_BODY);
    note_schema(self, self->bodies, &self->masks[SOLID_COUNT], CHANGED_BODY);
    for (size_t kind = 0; kind < SOLID_COUNT; kind++) {
        note_schema(self, self->solids[kind], &self->masks[kind], CHANGED_SOLIDS);
    }
    if (w->globals->columns[GLOBAL_GRAVITY].stamp > self->seen) {
        note_every_page(self, CHANGED_BODY);
    }
    uint64_t sources = shapes_source_stamp(w);
    if (sources != self->sources_seen) {
        self->sources_seen = sources;
        note_every_page(self, CHANGED_SOLIDS);
    }
}

// Nodes

static void mark_stale(mirror *self, node *top)
{
    if (top->is_stale) {
        return;
    }
    const links *family = &scene_of(self->world)->links;
    top->is_stale = true;
    size_t next = self->stale.count;
    array_push(&self->stale, top);
    for (; next < self->stale.count; next++) {
        EACH_CHILD(family, self->stale.items[next]->slot, child) {
            if (bitset_has(&self->followed, child) && !self->nodes.items[child]->is_stale) {
                self->nodes.items[child]->is_stale = true;
                array_push(&self->stale, self->nodes.items[child]);
            }
        }
    }
}

static node *follow(mirror *self, size_t slot)
{
    if (slot >= self->nodes.count) {
        array_extend(&self->nodes, slot + 1);
    }
    if (self->nodes.items[slot] == NULL) {
        self->nodes.items[slot] = memory_cache_aligned(sizeof(node));
        *self->nodes.items[slot] = (node){.slot = (uint32_t)slot, .body_type = BODY_STATIC};
    }
    node *each = self->nodes.items[slot];
    if (each->id == 0) {
        each->id = table_id(self->world->store.entities, slot);
        each->needs_shapes = true;
        each->solids[SOLID_COLLIDER].has_warned = each->solids[SOLID_ZONE].has_warned = false;
        bitset_add(&self->followed, slot);
        self->followed_count++;
        mark_stale(self, each);
    }
    return each;
}

void mirror_set_awake(mirror *self, node *body, bool is_awake)
{
    if (body->is_awake == is_awake) {
        return;
    }
    body->is_awake = is_awake;
    (is_awake ? slot_set_add : slot_set_remove)(&self->awake, body->slot);
    EACH_NODE(self, &body->parts, part) {
        mirror_list(self, is_awake ? LIST_ROUSED : LIST_SUSPECT, part);
        solids_reach(self, part, 0, (vec3){0});
    }
}

static void join(mirror *self, node *collider, node *body)
{
    if (collider->part_of == body) {
        return;
    }
    if (collider->part_of != NULL) {
        slot_set_remove(&collider->part_of->parts, collider->slot);
        mirror_list(self, LIST_SUSPECT, collider->part_of);
    }
    collider->part_of = body;
    if (body != NULL) {
        slot_set_add(&body->parts, collider->slot);
        mirror_list(self, LIST_SUSPECT, body);
    }
    mirror_list(self, LIST_ROUSED, collider);
}

static void forget(mirror *self, node *each)
{
    if (each->has[SOLID_COLLIDER]) {
        array_push(&self->gone, each->id);
    }
    if (each->body_type == BODY_KINEMATIC) {
        slot_set_remove(&self->driven, each->slot);
    }
    mirror_set_awake(self, each, false);
    join(self, each, NULL);
    each->has[SOLID_COLLIDER] = each->has[SOLID_ZONE] = each->has_body = each->is_driven = false;
    each->body_type = BODY_STATIC;
    each->owner = each->carrier = NULL;
    each->needs_shapes = true;
    solids_update(self, each);
    each->id = 0;
    bitset_remove(&self->followed, each->slot);
    self->followed_count--;
}

static void read_body(mirror *self, node *each)
{
    const column *fields = self->bodies->columns;
    bool has_body = schema_has(self->bodies, each->slot);
    uint32_t type = has_body ? COLUMN_GET(&fields[BODY_TYPE], uint32_t, each->slot) : BODY_STATIC;
    type = type < BODY_STATIC ? type : BODY_STATIC;
    if (type == BODY_KINEMATIC || each->body_type == BODY_KINEMATIC) {
        each->is_driven = type == BODY_KINEMATIC && !(is_zero(COLUMN_GET(&fields[BODY_VELOCITY], vec3, each->slot)) &&
                                                      is_zero(COLUMN_GET(&fields[BODY_SPIN], vec3, each->slot)));
        (each->is_driven ? slot_set_add : slot_set_remove)(&self->driven, each->slot);
    }
    if (has_body != each->has_body || type != each->body_type) {
        each->has_body = has_body;
        each->body_type = (uint8_t)type;
        mark_stale(self, each);
        mirror_list(self, LIST_SUSPECT, each);
    }
    world_entity island = COLUMN_GET(&self->records->columns[RECORD_ISLAND], world_entity, each->slot);
    mirror_set_awake(self, each, type == BODY_DYNAMIC && island == 0);
    if (!each->is_awake || schema_has(self->last_poses, each->slot)) {
        mirror_list(self, LIST_SUSPECT, each);
    }
}

static void read_solids(mirror *self, node *each)
{
    if (each->has[SOLID_COLLIDER] && !schema_has(self->solids[SOLID_COLLIDER], each->slot)) {
        array_push(&self->gone, each->id);
    }
    for (size_t kind = 0; kind < SOLID_COUNT; kind++) {
        each->has[kind] = schema_has(self->solids[kind], each->slot);
    }
    each->needs_shapes = true;
    mark_stale(self, each);
}

static bool has_moved(const scene *objects, const node *each)
{
    world_transform local = scene_transform(objects, each->slot);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison, cert-exp42-c, cert-flp37-c): the bits must be the same
    return memcmp(&local, &each->local, sizeof local) != 0 ||
           COLUMN_GET(entity_column(objects->store, ENTITY_PARENT), world_entity, each->slot) != each->parent;
}

// Stale nodes' children are found through the scene, so those of the dead go before any is marked.
static void forget_the_dead(mirror *self, size_t page)
{
    EACH_BIT(bitset_word(&self->followed, page), i) {
        node *each = self->nodes.items[page * PAGE_SLOTS + i];
        if (!entity_exists(&self->world->store, each->id)) {
            forget(self, each);
        }
    }
}

static void read_page(mirror *self, size_t page, uint8_t page_changes)
{
    const scene *objects = scene_of(self->world);
    uint64_t known = bitset_word(&self->followed, page);
    uint64_t slots = known;
    for (size_t i = 0; i < WORLD_COUNT(self->masks); i++) {
        slots |= bitset_word(&self->masks[i], page);
    }
    EACH_BIT(slots, i) {
        mirror_prefetch_after(self, page * PAGE_SLOTS + i, NODE_COLLIDER_BYTES);
        bool is_new = (known & bit_of(i)) == 0;
        uint8_t changes = is_new ? CHANGED_ALL : page_changes;
        node *each = is_new ? follow(self, page * PAGE_SLOTS + i) : self->nodes.items[page * PAGE_SLOTS + i];
        if ((changes & CHANGED_BODY) != 0) {
            read_body(self, each);
        }
        if ((changes & CHANGED_SOLIDS) != 0) {
            read_solids(self, each);
        }
        if ((changes & CHANGED_PLACE) != 0 && has_moved(objects, each)) {
            mark_stale(self, each);
        }
    }
}

// Poses

// Under an uneven scale, a turning child's own scale wavers in its last bits. Rounded, it keeps its shape.
static float steadied(float scale)
{
    uint32_t bits;
    memcpy(&bits, &scale, sizeof bits);
    bits = (bits + 0x80) & ~UINT32_C(0xff);
    memcpy(&scale, &bits, sizeof bits);
    return finite_float(scale);
}

static world_transform pose_below(const mirror *self, const node *parent, const node *each)
{
    vec3 scale = parent->pose.scale;
    if (!(scale.x > 0 && scale.x == scale.y && scale.x == scale.z)) {
        world_transform pose = world_get_pose(self->world, each->id);
        pose.scale = (vec3){steadied(pose.scale.x), steadied(pose.scale.y), steadied(pose.scale.z)};
        return pose;
    }
    vec3 offset = world_quat_rotate(parent->pose.rotation, times(each->local.position, scale.x));
    return (world_transform){plus(parent->pose.position, offset),
                             world_quat_multiply(parent->pose.rotation, world_quat_normalize(each->local.rotation)),
                             times(each->local.scale, scale.x)};
}

static void compute(mirror *self, const scene *objects, node *each, const node *parent)
{
    vec3 old_scale = each->pose.scale;
    each->is_stale = false;
    each->local = scene_transform(objects, each->slot);
    each->parent = parent != NULL ? parent->id : 0;
    each->depth = parent != NULL ? parent->depth + 1 : 0;
    each->pose = parent != NULL ? pose_below(self, parent, each) : each->local;
    each->pose.rotation = world_quat_normalize(each->pose.rotation);
    each->needs_shapes |= !is_zero(minus(old_scale, each->pose.scale));
    node *carrier = parent != NULL ? parent->owner : NULL;
    each->carrier = carrier;
    each->owner = each->has_body ? each : carrier;
    join(self, each, each->has[SOLID_COLLIDER] ? each->owner : NULL);
    solids_update(self, each);
    if (!node_is_awake(each) || !(each->has_body || each->has[SOLID_COLLIDER])) {
        mirror_list(self, LIST_SUSPECT, each);
    }
}

static node *parent_of(mirror *self, const scene *objects, const node *each)
{
    size_t slot = scene_parent_slot(objects, each->slot);
    return slot != NO_SLOT ? follow(self, slot) : NULL;
}

static void compute_stale(mirror *self)
{
    const scene *objects = scene_of(self->world);
    for (size_t i = 0; i < self->stale.count; i++) {
        node *above = self->stale.items[i];
        for (; above != NULL && above->is_stale; above = parent_of(self, objects, above)) {
            array_push(&self->walk, above);
        }
        while (self->walk.count > 0) {
            node *each = array_pop(&self->walk);
            compute(self, objects, each, above);
            above = each;
        }
    }
    self->stale.count = 0;
}

void mirror_refresh(mirror *self)
{
    size_t count = self->bodies->count + self->solids[SOLID_COLLIDER]->count + self->solids[SOLID_ZONE]->count;
    if (count + self->followed_count == 0) {
        return;
    }
    note_changes(self);
    self->seen = store_observe(&self->world->store);
    ARRAY_EACH(&self->changed_pages, page) {
        forget_the_dead(self, *page);
    }
    ARRAY_EACH(&self->changed_pages, page) {
        read_page(self, *page, self->page_changes.items[*page]);
        self->page_changes.items[*page] = 0;
    }
    self->changed_pages.count = 0;
    compute_stale(self);
}

node *mirror_body_of(const mirror *self, world_entity entity)
{
    const node *nearest = mirror_find(self, entity);
    while (nearest == NULL && world_exists(self->world, entity)) {
        entity = world_get_parent(self->world, entity);
        nearest = mirror_find(self, entity);
    }
    return nearest != NULL ? nearest->owner : NULL;
}

void mirror_free(mirror *self)
{
    ARRAY_EACH(&self->nodes, each) {
        for (size_t kind = 0; *each != NULL && kind < SOLID_COUNT; kind++) {
            shapes_release(&self->shapes, &(*each)->solids[kind].shape);
        }
        if (*each != NULL) {
            array_free(&(*each)->parts);
        }
        free(*each);
    }
    for (size_t kind = 0; kind < SOLID_COUNT; kind++) {
        tree_free(&self->indexes[kind].tree);
        array_free(&self->indexes[kind].planes);
    }
    for (size_t i = 0; i < WORLD_COUNT(self->masks); i++) {
        array_free(&self->masks[i]);
    }
    for (size_t list = 0; list < LIST_COUNT; list++) {
        array_free(&self->lists[list]);
    }
    shapes_free(&self->shapes);
    array_free(&self->nodes);
    array_free(&self->awake);
    array_free(&self->driven);
    array_free(&self->gone);
    array_free(&self->followed);
    array_free(&self->page_changes);
    array_free(&self->changed_pages);
    array_free(&self->stale);
    array_free(&self->walk);
}
