#include "tests/replica/replica.h"

#include <math.h>

#include "base/text.h"
#include "protocol/stream/leaves.h"
#include "store/store.h"

replica_entity *replica_at_slot(const replica *self, size_t slot)
{
    uint64_t place = map_get(&self->places, slot);
    return place != 0 && self->entities.items != NULL ? &self->entities.items[place - 1] : NULL;
}

replica_entity *replica_find(const replica *self, world_entity id)
{
    replica_entity *entity = replica_at_slot(self, id_slot(id));
    return entity != NULL && entity->id == id ? entity : NULL;
}

static replica_component *find_component(const replica_entity *entity, const char *name)
{
    ARRAY_EACH(&entity->components, each) {
        if (text_equal(each->name, name)) {
            return each;
        }
    }
    return NULL;
}

world_value replica_get(const replica_entity *entity, const char *component)
{
    const replica_component *found = find_component(entity, component);
    return found != NULL ? world_writer_value(&found->value) : (world_value){0};
}

void replica_put(replica_entity *entity, const char *component, world_value value)
{
    replica_component *found = find_component(entity, component);
    if (found != NULL) {
        free(found->name);
        world_writer_free(&found->value);
        *found = array_pop(&entity->components);
    }
    if (value.bytes != NULL) {
        replica_component added = {.name = memory_copy_text(component)};
        world_write_value(&added.value, NULL, value);
        array_push(&entity->components, added);
    }
}

bool replica_change(replica_entity *entity, const char *component, replica_replacer *replace, void *context)
{
    world_value before = replica_get(entity, component);
    bool sound = world_value_shape(before) == WORLD_OBJECT;
    world_writer after = {0};
    world_write_object(&after, NULL);
    size_t open = 0;
    leaf_walk walk;
    for (leaves_begin(&walk, before); leaves_next(&walk);) {
        for (; open > walk.depth; open--) {
            world_write_end(&after);
        }
        world_value given = replace(&walk, context);
        if (walk.is_leaf) {
            sound &= world_value_shape(given) != WORLD_OBJECT;
            world_write_value(&after, walk.key, given.bytes != NULL ? given : walk.value);
        } else {
            world_write_object(&after, walk.key);
            open++;
        }
    }
    for (size_t i = 0; i <= open; i++) {
        world_write_end(&after);
    }
    if (sound) {
        replica_put(entity, component, world_writer_value(&after));
    }
    world_writer_free(&after);
    return sound;
}

static void strip(replica_entity *entity)
{
    ARRAY_EACH(&entity->components, each) {
        free(each->name);
        world_writer_free(&each->value);
    }
    array_free(&entity->components);
    world_writer_free(&entity->identity);
}

replica_entity *replica_freshen(replica *self, world_entity id)
{
    if (map_get(&self->places, id_slot(id)) == 0) {
        array_push(&self->entities, (replica_entity){.id = id});
        map_set(&self->places, id_slot(id), self->entities.count);
    }
    replica_entity *entity = replica_find(self, id);
    if (entity != NULL) {
        strip(entity);
    }
    return entity;
}

bool replica_drop(replica *self, world_entity id)
{
    replica_entity *entity = replica_find(self, id);
    if (entity == NULL) {
        return false;
    }
    strip(entity);
    *entity = array_pop(&self->entities);
    map_set(&self->places, id_slot(entity->id), (uint64_t)(entity - self->entities.items) + 1);
    map_set(&self->places, id_slot(id), 0);
    return true;
}

void replica_free(replica *self)
{
    ARRAY_EACH(&self->entities, each) {
        strip(each);
    }
    ARRAY_EACH(&self->names, name) {
        free(*name);
    }
    array_free(&self->entities);
    array_free(&self->names);
    map_free(&self->places);
    map_free(&self->name_places);
    *self = (replica){0};
}

bool replica_refuse(replica *self, world_error *error)
{
    replica_free(self);
    return world_error_set(error, WORLD_DAMAGED,
                           "the frame is malformed, or does not follow the last; subscribe again");
}

// JSON

static bool read_whole(world_value value, uint64_t *number)
{
    double given = world_value_number(value);
    bool is_whole = world_value_shape(value) == WORLD_NUMBER && given >= 0 && given <= (double)WORLD_MAX_INTEGER &&
                    given == floor(given);
    *number = is_whole ? (uint64_t)given : 0;
    return is_whole;
}

static bool drop_listed(replica *self, world_value ids, size_t *count)
{
    *count = world_value_count(ids);
    WORLD_EACH_ITEM(ids, item) {
        world_entity id = 0;
        if (!read_whole(item.value, &id) || !replica_drop(self, id)) {
            return false;
        }
    }
    return true;
}

// `context` is the changes at each depth of the walk.
static world_value look_up_change(const leaf_walk *member, void *context)
{
    world_value *changes = context;
    return changes[member->depth + 1] = world_value_get(changes[member->depth], member->key);
}

static void keep_identity(replica_entity *entity, world_value record)
{
    static const char *const members[] = {"key", "name", "tags", "parent", "persistent"};
    world_writer_clear(&entity->identity);
    world_write_object(&entity->identity, NULL);
    for (size_t i = 0; i < WORLD_COUNT(members); i++) {
        world_write_value(&entity->identity, members[i], world_value_get(record, members[i]));
    }
    world_write_end(&entity->identity);
}

static bool apply_record(replica *self, world_value record)
{
    world_entity id = 0;
    if (!read_whole(world_value_get(record, "id"), &id)) {
        return false;
    }
    bool fresh = world_value_boolean(world_value_get(record, "fresh"));
    replica_entity *entity = fresh ? replica_freshen(self, id) : replica_find(self, id);
    if (entity == NULL) {
        return false;
    }
    if (world_value_get(record, "parent").bytes != NULL) {
        keep_identity(entity, record);
    }
    WORLD_EACH_ITEM(world_value_get(record, "components"), item) {
        if (item.key == NULL) {
            return false;
        }
        replica_put(entity, item.key, item.value);
    }
    WORLD_EACH_ITEM(world_value_get(record, "changes"), item) {
        world_value changes[LEAVES_MAX_DEPTH + 1] = {item.value};
        if (item.key == NULL || !replica_change(entity, item.key, look_up_change, changes)) {
            return false;
        }
    }
    WORLD_EACH_ITEM(world_value_get(record, "removed"), item) {
        replica_put(entity, text_or_empty(world_value_text(item.value)), (world_value){0});
    }
    return true;
}

bool replica_apply_json(replica *self, world_value frame, world_error *error)
{
    if (world_value_boolean(world_value_get(frame, "reset"))) {
        replica_free(self);
        self->started = true;
    }
    self->whole = world_value_boolean(world_value_get(frame, "whole"));
    self->input.exists = read_whole(world_value_get(frame, "seq"), &self->input.seq) &&
                         read_whole(world_value_get(frame, "seqTick"), &self->input.tick);
    bool sound = self->started && read_whole(world_value_get(frame, "tick"), &self->tick) &&
                 drop_listed(self, world_value_get(frame, "deleted"), &self->deleted) &&
                 drop_listed(self, world_value_get(frame, "left"), &self->left);
    WORLD_EACH_ITEM(world_value_get(frame, "entities"), item) {
        sound = sound && apply_record(self, item.value);
    }
    return sound || replica_refuse(self, error);
}
