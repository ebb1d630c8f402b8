// Describes an entity again, and notes which of its leaves differ from the last time.

#include "protocol/stream/leaves.h"
#include "protocol/stream/picture.h"
#include "scene/describe.h"
#include "store/field.h"

// Absent if the entity lacks it.
static world_value describe(picture *self, size_t number, world_entity entity)
{
    const source *from = &self->sources.items[number];
    world_writer *writer = &self->scratch;
    if (number != SOURCE_IDENTITY && from->describer == NULL &&
        (from->schema == NULL || !schema_has(from->schema, id_slot(entity)))) {
        return (world_value){0};
    }
    world_writer_clear(writer);
    if (number == SOURCE_IDENTITY) {
        world_write_object(writer, NULL);
        describe_own_members(self->world, entity, writer);
        world_write_end(writer);
    } else if (from->describer == NULL) {
        schema_write_row(from->schema, id_slot(entity), writer, NULL);
    } else {
        world_write_object(writer, NULL);
        self->world->read_only++;
        from->describer->describe(self->world, entity, writer, from->name, from->describer->context);
        self->world->read_only--;
        world_write_end(writer);
        return world_value_first(world_writer_value(writer)).value;
    }
    return world_writer_value(writer);
}

static size_t count_leaves(world_value value)
{
    leaf_walk walk;
    size_t count = 0;
    for (leaves_begin(&walk, value); leaves_next(&walk);) {
        count += walk.is_leaf;
    }
    return count;
}

// False unless both are objects with the same keys at every depth.
static bool note_changed_leaves(part *kept, world_value now, uint64_t version)
{
    world_value before = {kept->bytes};
    if (world_value_shape(before) != WORLD_OBJECT || world_value_shape(now) != WORLD_OBJECT) {
        return false;
    }
    if (kept->leaves == NULL) {
        kept->leaves = memory_zeroed(count_leaves(before) + 1, sizeof *kept->leaves);
    }
    leaf_walk old;
    leaf_walk new;
    leaves_begin(&old, before);
    leaves_begin(&new, now);
    for (size_t leaf = 0; leaves_next(&old); leaf += old.is_leaf) {
        if (!leaves_next(&new) || old.depth != new.depth || old.is_leaf != new.is_leaf ||
            strcmp(old.key, new.key) != 0) {
            return false;
        }
        if (old.is_leaf && !world_value_equal(old.value, new.value)) {
            kept->leaves[leaf] = version;
        }
    }
    return !leaves_next(&new);
}

static part *find_part(likeness *entity, size_t number)
{
    ARRAY_EACH(&entity->parts, each) {
        if (each->source == number) {
            return each;
        }
    }
    return NULL;
}

// Returns whether the entity has it.
static bool refresh_part(picture *self, likeness *entity, size_t number)
{
    world_value now = describe(self, number, entity->id);
    part *kept = find_part(entity, number);
    if (now.bytes == NULL && (kept == NULL || kept->bytes == NULL)) {
        return false;
    }
    if (kept == NULL) {
        array_push(&entity->parts, (part){.source = number});
        kept = &entity->parts.items[entity->parts.count - 1];
    } else if (world_value_equal((world_value){kept->bytes}, now)) {
        return true;
    }
    if (!note_changed_leaves(kept, now, self->version)) {
        kept->replaced = self->version;
        free(kept->leaves);
        kept->leaves = NULL;
    }
    kept->changed = entity->changed = self->version;
    if (now.bytes == NULL) {
        free(kept->bytes);
        kept->bytes = NULL;
        return false;
    }
    size_t size = world_value_size(now);
    kept->bytes = memcpy(memory_resize(kept->bytes, size), now.bytes, size);
    return true;
}

const likeness *likeness_of(picture *self, size_t slot)
{
    if (slot >= self->likenesses.count) {
        array_extend(&self->likenesses, slot + 1);
    }
    likeness *entity = &self->likenesses.items[slot];
    size_t page = slot / PAGE_SLOTS;
    if (!picture_is_touched(self, page, entity->refreshed)) {
        return entity;
    }
    world_entity id = table_id(self->world->store.entities, slot);
    bool is_another = id != entity->id;
    entity->id = id;
    for (size_t number = 0; number < self->sources.count; number++) {
        source *from = &self->sources.items[number];
        bool is_stale = is_another || from->all_touched > entity->refreshed ||
                        page_version(&from->touched, page) > entity->refreshed;
        if (from->demanded && is_stale && number != SOURCE_TRANSFORM && refresh_part(self, entity, number)) {
            bitset_add(&from->holders, page);
        }
    }
    entity->refreshed = self->version;
    return entity;
}

const likeness *likeness_of_world(picture *self)
{
    likeness *entity = &self->of_world;
    for (size_t number = 0; entity->refreshed != self->version && number < self->sources.count; number++) {
        if (self->sources.items[number].is_behaviour && self->sources.items[number].demanded) {
            refresh_part(self, entity, number);
        }
    }
    entity->refreshed = self->version;
    return entity;
}

void likeness_free(likeness *self)
{
    ARRAY_EACH(&self->parts, each) {
        free(each->bytes);
        free(each->leaves);
    }
    array_free(&self->parts);
}
