// Keeps the links true to the joints. As in sleep.c, stamps only say where to look, and a digest in the state says
// whether anything has changed.

#include "physics/physics.h"
#include "store/index.h"

static world_entity link_entity(const joint_set *self, size_t field, size_t link)
{
    return COLUMN_GET(&self->links->columns[field], world_entity, link);
}

void joints_choose_links(joint_set *self, world_entity body)
{
    for (size_t field = LINK_BODY; field <= LINK_OTHER; field++) {
        column *bodies = &self->links->columns[field];
        for (size_t link = 0; (link = index_next_entity(bodies, body, link)) != NO_SLOT; link++) {
            slot_set_add(&self->chosen_links, link);
        }
    }
}

static bool is_held_apart(const joint_set *self, world_entity body, world_entity other)
{
    column *bodies = &self->links->columns[LINK_BODY];
    for (size_t link = 0; (link = index_next_entity(bodies, body, link)) != NO_SLOT; link++) {
        size_t slot = id_slot(link_entity(self, LINK_JOINT, link));
        if (link_entity(self, LINK_OTHER, link) == other &&
            COLUMN_GET(&self->components->columns[JOINT_COLLIDE], uint8_t, slot) == 0) {
            return true;
        }
    }
    return false;
}

bool joints_exempt(const physics *self, const node *a, const node *b)
{
    if (self->joints.links->count == 0) {
        return false;
    }
    world_entity first = a->owner != NULL ? a->owner->id : a->id;
    world_entity second = b->owner != NULL ? b->owner->id : b->id;
    return is_held_apart(&self->joints, first, second) || is_held_apart(&self->joints, second, first);
}

// Returns whether there are two things to hold together. The world is NULL.
static bool find_ends(const physics *self, world_entity joint, node **ends)
{
    const column *fields = self->joints.components->columns;
    world_entity body = COLUMN_GET(&fields[JOINT_BODY], world_entity, id_slot(joint));
    world_entity other = COLUMN_GET(&fields[JOINT_OTHER], world_entity, id_slot(joint));
    ends[0] = mirror_find(&self->mirror, joints_body_at(self->world, body != 0 ? body : joint));
    ends[1] = mirror_find(&self->mirror, joints_body_at(self->world, other));
    return ends[0] != NULL && ends[0] != ends[1] && (other == 0 || ends[1] != NULL);
}

static bool ties(const joint_set *self, size_t link, node *const *ends)
{
    return link_entity(self, LINK_BODY, link) == ends[0]->id &&
           link_entity(self, LINK_OTHER, link) == (ends[1] != NULL ? ends[1]->id : 0);
}

// Where to look

static bool has_any_changed(const column *const *columns, size_t count, uint64_t seen)
{
    bool has_changed = false;
    for (size_t i = 0; i < count; i++) {
        has_changed |= columns[i]->stamp > seen;
    }
    return has_changed;
}

// Whether any joint may have come or gone, or any body has changed its type.
static bool may_all_differ(const physics *self)
{
    const joint_set *set = &self->joints;
    const column *columns[] = {&set->components->mask, &set->links->mask, &self->mirror.bodies->columns[BODY_TYPE]};
    return has_any_changed(columns, WORLD_COUNT(columns), set->seen);
}

// Whether any joint may have got other bodies. In a game, that is so in most ticks.
static bool may_ends_differ(const physics *self)
{
    const mirror *view = &self->mirror;
    const column *columns[] = {&view->bodies->mask, &view->solids[SOLID_COLLIDER]->mask,
                               &self->world->store.entities->generations,
                               entity_column(&self->world->store, ENTITY_PARENT)};
    return has_any_changed(columns, WORLD_COUNT(columns), self->joints.seen);
}

static bool keeps_its_ends(const physics *self, size_t slot)
{
    const joint_set *set = &self->joints;
    world_entity joint = table_id(self->world->store.entities, slot);
    size_t link = index_next_entity(&set->links->columns[LINK_JOINT], joint, 0);
    node *ends[JOINT_ENDS];
    return link != NO_SLOT && find_ends(self, joint, ends) && ties(set, link, ends);
}

static void note_rows(const world_schema *schema, size_t field_count, uint64_t seen, slot_set *rows)
{
    for (const column *each = schema->columns; each < schema->columns + field_count; each++) {
        for (size_t page = 0; each->stamp > seen && (page = column_next_changed(each, seen, page)) != NO_SLOT; page++) {
            EACH_BIT(mask_word(&schema->mask, page), i) {
                slot_set_add(rows, page * PAGE_SLOTS + i);
            }
        }
    }
}

void joints_notice(physics *self)
{
    joint_set *set = &self->joints;
    set->suspects.count = set->chosen_links.count = 0;
    if (set->components->count + set->links->count == 0) {
        return;
    }
    if (may_all_differ(self)) {
        EACH_ROW(set->components, slot) {
            slot_set_add(&set->suspects, slot);
        }
        EACH_ROW(set->links, link) {
            slot_set_add(&set->chosen_links, link);
        }
        return;
    }
    note_rows(set->components, JOINT_ANGLE, set->seen, &set->suspects);
    note_rows(set->links, LINK_IMPULSES, set->seen, &set->chosen_links);
    bool may_differ = may_ends_differ(self);
    if (may_differ) {
        EACH_ROW(set->components, slot) {
            if (!keeps_its_ends(self, slot)) {
                slot_set_add(&set->suspects, slot);
            }
        }
    }

    // A dynamic body counts only if it may just have become one.
    ARRAY_EACH(&self->mirror.lists[LIST_SUSPECT], each) {
        if ((*each)->id != 0 && (may_differ || (*each)->body_type != BODY_DYNAMIC)) {
            joints_choose_links(set, (*each)->id);
        }
    }
}

// What is taken from the poses

static world_transform pose_of(const node *end)
{
    return end != NULL ? end->pose : (world_transform){.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
}

static vec3 point_in_world(const world_transform *pose, vec3 point)
{
    return plus(pose->position, world_quat_rotate(pose->rotation, stretched(point, pose->scale)));
}

static vec3 point_within(const world_transform *pose, vec3 point)
{
    vec3 turned = world_quat_rotate(world_quat_conjugate(pose->rotation), minus(point, pose->position));
    return finite_vector((vec3){turned.x / pose->scale.x, turned.y / pose->scale.y, turned.z / pose->scale.z});
}

// As doubles, since a value in the state must be canonical.
static void write_lanes(column *values, size_t slot, const float *lanes, size_t count)
{
    world_writer writer = {0};
    world_write_array(&writer, NULL);
    for (size_t i = 0; i < count; i++) {
        world_write_number(&writer, NULL, lanes[i]);
    }
    world_write_end(&writer);
    column_write_value(values, slot, world_writer_value(&writer));
    world_writer_free(&writer);
}

static void complete(const joint_set *self, size_t slot, node *const *ends)
{
    column *fields = self->components->columns;
    uint32_t type = COLUMN_GET(&fields[JOINT_TYPE], uint32_t, slot);
    world_transform own = pose_of(ends[0]);
    world_transform other = pose_of(ends[1]);
    vec3 anchor = point_in_world(&own, COLUMN_GET(&fields[JOINT_ANCHOR], vec3, slot));
    vec3 far;
    if (!joints_other_anchor(self, slot, &far)) {
        far = type == JOINT_DISTANCE && ends[1] != NULL ? (vec3){0} : point_within(&other, anchor);
        write_lanes(&fields[JOINT_OTHER_ANCHOR], slot, (const float[]){far.x, far.y, far.z}, 3);
    }
    world_quat rest;
    if ((type == JOINT_FIXED || type == JOINT_HINGE) && !joints_rest_rotation(self, slot, &rest)) {
        rest = finite_rotation(world_quat_multiply(world_quat_conjugate(other.rotation), own.rotation));
        rest = world_quat_normalize(rest); // zeroes would read as not yet taken
        write_lanes(&fields[JOINT_REST_ROTATION], slot, (const float[]){rest.x, rest.y, rest.z, rest.w}, 4);
    }
    if (type == JOINT_DISTANCE && COLUMN_GET(&fields[JOINT_LENGTH], float, slot) < 0) {
        float distance = lesser(length(minus(anchor, point_in_world(&other, far))), JOINT_FARTHEST);
        column_write(&fields[JOINT_LENGTH], slot, &distance);
    }
}

// Links

static uint64_t mixed(uint64_t digest, const void *bytes, size_t size)
{
    const uint64_t both[] = {digest, map_digest(bytes, size)};
    return map_digest(both, sizeof both);
}

// A dynamic body that is moved wakes its island by itself.
static uint64_t digest_of(const joint_set *self, size_t slot, node *const *ends)
{
    uint64_t digest = 0;
    for (const column *each = self->components->columns; each < self->components->columns + JOINT_ANGLE; each++) {
        if (each->type != WORLD_VALUE) {
            digest = mixed(digest, column_at(each, slot), each->element_bytes);
        } else if (column_value(each, slot).bytes != NULL) {
            digest = mixed(digest, column_value(each, slot).bytes, world_value_size(column_value(each, slot)));
        }
    }
    for (size_t end = 0; end < JOINT_ENDS; end++) {
        world_transform pose = pose_of(ends[end]);
        pose =
            (world_transform){finite_vector(pose.position), finite_rotation(pose.rotation), finite_vector(pose.scale)};
        digest = mixed(digest, &pose, ends[end] != NULL && ends[end]->body_type == BODY_DYNAMIC ? 0 : sizeof pose);
    }
    return (digest & WORLD_MAX_INTEGER) | 1;
}

static void wake_ends(physics *self, size_t link)
{
    for (size_t field = LINK_BODY; field <= LINK_OTHER; field++) {
        sleep_wake(self, mirror_body_of(&self->mirror, link_entity(&self->joints, field, link)));
    }
}

static void unlink_bodies(physics *self, size_t link)
{
    wake_ends(self, link);
    table_remove_slot(self->joints.links->table, link);
}

// The link that a joint should have, which is new if it had none or one for something else. NO_SLOT if there is no
// room.
static size_t link_for(physics *self, size_t link, world_entity joint, node *const *ends)
{
    joint_set *set = &self->joints;
    column *fields = set->links->columns;
    world_entity other = ends[1] != NULL ? ends[1]->id : 0;
    uint32_t type = COLUMN_GET(&set->components->columns[JOINT_TYPE], uint32_t, id_slot(joint));
    if (link != NO_SLOT) {
        if (ties(set, link, ends) && COLUMN_GET(&fields[LINK_TYPE], uint32_t, link) == type) {
            return link;
        }
        unlink_bodies(self, link);
    }
    link = table_add(set->links->table, NULL);
    if (link != NO_SLOT) {
        column_write(&fields[LINK_JOINT], link, &joint);
        column_write(&fields[LINK_BODY], link, &ends[0]->id);
        column_write(&fields[LINK_OTHER], link, &other);
        column_write(&fields[LINK_TYPE], link, &type);
    }
    return link;
}

static void examine(physics *self, size_t slot)
{
    joint_set *set = &self->joints;
    world_entity joint = table_id(self->world->store.entities, slot);
    size_t link = index_next_entity(&set->links->columns[LINK_JOINT], joint, 0);
    column *enabled = &set->components->columns[JOINT_ENABLED];
    node *ends[JOINT_ENDS];
    joints_drop_the_dead(set, slot);
    if (COLUMN_GET(enabled, uint8_t, slot) == 0 || !find_ends(self, joint, ends)) {
        if (link != NO_SLOT) {
            unlink_bodies(self, link);
            column_write(enabled, slot, &(bool){false});
        }
        return;
    }
    complete(set, slot, ends);
    link = link_for(self, link, joint, ends);
    uint64_t digest = digest_of(set, slot, ends);
    if (link != NO_SLOT && COLUMN_GET(&set->links->columns[LINK_DIGEST], uint64_t, link) != digest) {
        column_write(&set->links->columns[LINK_DIGEST], link, &digest);
        wake_ends(self, link);
    }
}

void joints_reconcile(physics *self)
{
    joint_set *set = &self->joints;
    ARRAY_EACH(&set->chosen_links, word) {
        EACH_BIT(word->mask, i) {
            size_t link = word->page * PAGE_SLOTS + i;
            world_entity joint = link_entity(set, LINK_JOINT, link);
            // Only a snapshot that was tampered with has two links for one joint.
            if (schema_has_id(set->components, joint) &&
                index_next_entity(&set->links->columns[LINK_JOINT], joint, 0) == link) {
                slot_set_add(&set->suspects, id_slot(joint));
            } else {
                unlink_bodies(self, link);
            }
        }
    }
    ARRAY_EACH(&set->suspects, word) {
        EACH_BIT(word->mask, i) {
            examine(self, word->page * PAGE_SLOTS + i);
        }
    }
    if (set->suspects.count + set->chosen_links.count > 0 || (set->components->count > 0 && may_ends_differ(self))) {
        set->seen = store_observe(&self->world->store);
    }
}
