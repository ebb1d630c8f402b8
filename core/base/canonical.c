// The canonical form of values, in which an object's members are sorted by their keys' bytes.

#include <stdlib.h>

#include "base/encoding.h"
#include "base/memory.h"

enum { FEW_MEMBERS = 16 };

typedef struct member {
    const char *key;
    const uint8_t *start, *end;
} member;

static inline member member_at(const uint8_t *start)
{
    encoded_text key = encoding_load_text(start);
    return (member){key.text, start, encoding_skip(key.after)};
}

static inline size_t size_of(const member *one)
{
    return (size_t)(one->end - one->start);
}

static inline int compare_members(const void *a, const void *b)
{
    return encoding_compare_keys(((const member *)a)->key, ((const member *)b)->key);
}

static void sort_members(member *members, size_t count)
{
    if (count > FEW_MEMBERS) {
        qsort(members, count, sizeof *members, compare_members);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        member moving = members[i];
        size_t place = i;
        for (; place > 0 && compare_members(&members[place - 1], &moving) > 0; place--) {
            members[place] = members[place - 1];
        }
        members[place] = moving;
    }
}

// Lays the members out in their new order, through the spare room after the buffer. The largest, which may be nearly
// all of a level, only slides to its place, and so takes no further memory.
static void rearrange(uint8_t *items, uint8_t *spare, const member *members, size_t count, const uint8_t *largest)
{
    size_t used = 0;
    size_t before = 0;
    size_t largest_size = 0;
    for (const member *one = members; one < members + count; one++) {
        if (one->start == largest) {
            before = used;
            largest_size = size_of(one);
        } else {
            memcpy(spare + used, one->start, size_of(one));
            used += size_of(one);
        }
    }
    memmove(items + before, largest, largest_size);
    memcpy(items, spare, before);
    memcpy(items + before + largest_size, spare + before, used - before);
}

// The object has members, is closed and ends the buffer, and its items begin at `start`. False if two keys are the
// same.
static bool sort_object(world_buffer *buffer, size_t start)
{
    size_t size = buffer->size - start;
    uint8_t *end = buffer_room(buffer, size);
    uint8_t *items = end - size;
    member few[FEW_MEMBERS];
    member *members = few;
    size_t largest = 0;
    size_t count = 0;
    const uint8_t *at = items;
    do {
        if (count == FEW_MEMBERS) {
            size_t total = world_value_count((world_value){items - VALUE_CONTAINER_HEAD_BYTES});
            members = memcpy(memory_allocate(total * sizeof *members), few, sizeof few);
        }
        members[count] = member_at(at);
        largest = size_of(&members[count]) > size_of(&members[largest]) ? count : largest;
        at = members[count++].end;
    } while (at != end);
    const uint8_t *largest_start = members[largest].start;
    sort_members(members, count);
    bool distinct = true;
    for (size_t i = 1; i < count; i++) {
        distinct &= compare_members(&members[i - 1], &members[i]) != 0;
    }
    rearrange(items, end, members, count, largest_start);
    if (members != few) {
        free(members);
    }
    return distinct;
}

static inline const char *first_key_out_of_order(const world_buffer *buffer, size_t start)
{
    member previous = {.end = buffer->bytes + start};
    while (previous.end != buffer->bytes + buffer->size) {
        member next = member_at(previous.end);
        if (previous.key != NULL && compare_members(&previous, &next) >= 0) {
            return next.key;
        }
        previous = next;
    }
    return NULL;
}

const char *world_write_end_sorted(world_writer *writer)
{
    size_t start = writer->open;
    world_write_end(writer);
    bool is_object = writer->buffer.bytes[start - VALUE_CONTAINER_HEAD_BYTES] == VALUE_OBJECT;
    if (!is_object || first_key_out_of_order(&writer->buffer, start) == NULL) {
        return NULL;
    }
    return sort_object(&writer->buffer, start) ? NULL : first_key_out_of_order(&writer->buffer, start);
}

bool value_write_canonical(world_writer *writer, world_value value, world_error *error)
{
    struct {
        world_item item;
        bool keyed;
    } open[WORLD_MAX_DEPTH + 1] = {{.item = {.value = value}}};
    size_t depth = 0;
    do {
        world_item *item = &open[depth].item;
        world_shape shape = world_value_shape(item->value);
        if (shape == WORLD_ARRAY || shape == WORLD_OBJECT) {
            (shape == WORLD_OBJECT ? world_write_object : world_write_array)(writer, item->key);
            depth++;
            open[depth].item = world_value_first(item->value);
            open[depth].keyed = shape == WORLD_OBJECT;
            continue;
        }
        if (shape == WORLD_NUMBER) {
            world_write_number(writer, item->key, world_value_number(item->value));
        } else if (shape != WORLD_ABSENT || depth == 0) {
            world_write_value(writer, item->key, item->value);
        } else if (open[depth--].keyed) {
            const char *twice = world_write_end_sorted(writer);
            if (twice != NULL) {
                return world_error_set(error, WORLD_INVALID, "the key \"%.100s\" occurs twice", twice);
            }
        } else {
            world_write_end(writer);
        }
        world_value_next(&open[depth].item);
    } while (depth > 0);
    return true;
}

void value_write_merged(world_writer *writer, const char *key, world_value under, world_value over)
{
    world_item old = world_value_first(under);
    world_item fresh = world_value_first(over);
    world_write_object(writer, key);
    while (old.value.bytes != NULL || fresh.value.bytes != NULL) {
        int order = old.value.bytes == NULL ? 1 : fresh.value.bytes == NULL ? -1 : strcmp(old.key, fresh.key);
        world_item *taken = order < 0 ? &old : &fresh;
        world_write_value(writer, taken->key, taken->value);
        world_value_next(taken);
        if (order == 0) {
            world_value_next(&old);
        }
    }
    world_write_end(writer);
}
