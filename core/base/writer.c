// Writes values. While a container is open, the place for its length holds where its parent's items begin, so the
// writer needs no stack of its own.

#include <math.h>

#include "base/array.h"
#include "base/bytes.h"
#include "base/finite.h"
#include "base/memory.h"
#include "base/value.h"

static uint8_t *store_text(uint8_t *at, const char *text, size_t size)
{
    at = bytes_store_varint(at, size);
    memcpy(at, text, size);
    at[size] = 0;
    return at + size + 1;
}

// Nearly always there is room, which then costs no call.
static inline uint8_t *room_for(world_buffer *buffer, size_t size)
{
    return size < buffer->capacity - buffer->size ? buffer->bytes + buffer->size : world_buffer_reserve(buffer, size);
}

// Writes the key, and returns where the value goes, with room for `size` bytes.
static inline uint8_t *begin(world_writer *writer, const char *key, size_t size)
{
    bool in_object =
        writer->open > 0 && writer->buffer.bytes[writer->open - VALUE_CONTAINER_HEAD_BYTES] == VALUE_OBJECT;
    if (!in_object) {
        return room_for(&writer->buffer, size);
    }
    INVARIANT(key != NULL);
    size_t key_size = strlen(key);
    return store_text(room_for(&writer->buffer, BYTES_MAX_VARINT + key_size + 1 + size), key, key_size);
}

static void finish(world_writer *writer, const uint8_t *end)
{
    writer->buffer.size = (size_t)(end - writer->buffer.bytes);
}

static inline void write_tagged(world_writer *writer, const char *key, enum value_tag tag, const void *body,
                                size_t size)
{
    uint8_t *at = begin(writer, key, 1 + size);
    *at = (uint8_t)tag;
    memcpy(at + 1, body, size);
    finish(writer, at + 1 + size);
}

void world_write_null(world_writer *writer, const char *key)
{
    write_tagged(writer, key, VALUE_NULL, "", 0);
}

void world_write_boolean(world_writer *writer, const char *key, bool boolean)
{
    write_tagged(writer, key, boolean ? VALUE_TRUE : VALUE_FALSE, "", 0);
}

void world_write_number(world_writer *writer, const char *key, double number)
{
    number = finite_double(number);
    if (fabs(number) > (double)WORLD_MAX_INTEGER || number != (double)(int64_t)number) {
        write_tagged(writer, key, VALUE_DOUBLE, &number, sizeof number);
        return;
    }
    int64_t whole = (int64_t)number;
    uint8_t *at = begin(writer, key, 1 + BYTES_MAX_VARINT);
    *at = VALUE_INTEGER;
    finish(writer, bytes_store_varint(at + 1, whole < 0 ? (uint64_t)-whole * 2 - 1 : (uint64_t)whole * 2));
}

void world_write_float(world_writer *writer, const char *key, float number)
{
    number = finite_float(number);
    if (fabsf(number) <= 0x1p24F && number == (float)(int32_t)number) {
        world_write_number(writer, key, number);
    } else {
        write_tagged(writer, key, VALUE_FLOAT, &number, sizeof number);
    }
}

void world_write_floats(world_writer *writer, const char *key, const float *numbers, size_t count)
{
    world_write_array(writer, key);
    for (size_t i = 0; i < count; i++) {
        world_write_float(writer, NULL, numbers[i]);
    }
    world_write_end(writer);
}

void world_write_id(world_writer *writer, const char *key, world_id id)
{
    if (id == 0) {
        world_write_null(writer, key);
    } else {
        world_write_number(writer, key, (double)id);
    }
}

void world_write_sized_text(world_writer *writer, const char *key, const char *text, size_t size)
{
    uint8_t *at = begin(writer, key, 1 + BYTES_MAX_VARINT + size + 1);
    *at = VALUE_TEXT;
    finish(writer, store_text(at + 1, text, size));
}

void world_write_text(world_writer *writer, const char *key, const char *text)
{
    if (text == NULL) {
        world_write_null(writer, key);
    } else {
        world_write_sized_text(writer, key, text, strlen(text));
    }
}

void world_write_value(world_writer *writer, const char *key, world_value value)
{
    if (value.bytes != NULL) {
        write_tagged(writer, key, value.bytes[0], value.bytes + 1, world_value_size(value) - 1);
    }
}

static void open_container(world_writer *writer, const char *key, enum value_tag tag)
{
    uint32_t parent = (uint32_t)writer->open;
    write_tagged(writer, key, tag, &parent, sizeof parent);
    writer->open = writer->buffer.size;
}

void world_write_array(world_writer *writer, const char *key)
{
    open_container(writer, key, VALUE_ARRAY);
}

void world_write_object(world_writer *writer, const char *key)
{
    open_container(writer, key, VALUE_OBJECT);
}

void world_write_end(world_writer *writer)
{
    INVARIANT(writer->open > 0 && writer->buffer.size <= UINT32_MAX);
    uint8_t *place = writer->buffer.bytes + writer->open - sizeof(uint32_t);
    uint32_t length = (uint32_t)(writer->buffer.size - writer->open);
    writer->open = bytes_load_u32(place);
    memcpy(place, &length, sizeof length);
}

typedef struct member {
    const char *key;
    const uint8_t *start;
    size_t size;
} member;

enum { FEW_MEMBERS = 16 };

static int compare_members(const void *a, const void *b)
{
    return strcmp(((const member *)a)->key, ((const member *)b)->key);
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

// Sorts the closed object that ends the buffer, through the spare room after it.
static void sort_object(world_buffer *buffer, size_t start)
{
    size_t size = buffer->size - start;
    uint8_t *spare = world_buffer_reserve(buffer, size);
    world_value object = {buffer->bytes + start - VALUE_CONTAINER_HEAD_BYTES};
    size_t count = world_value_count(object);
    member few[FEW_MEMBERS];
    member *members = count <= FEW_MEMBERS ? few : memory_zeroed(count, sizeof *members);

    world_item item = world_value_first(object);
    const uint8_t *from = buffer->bytes + start;
    for (size_t i = 0; i < count; i++, world_value_next(&item)) {
        members[i] = (member){item.key, from, (size_t)(item.next - from)};
        from = item.next;
    }
    sort_members(members, count);
    for (size_t i = 0, used = 0; i < count; used += members[i++].size) {
        memcpy(spare + used, members[i].start, members[i].size);
    }
    memcpy(buffer->bytes + start, spare, size);
    if (members != few) {
        free(members);
    }
}

static const char *first_key_out_of_order(const world_writer *writer, size_t start)
{
    world_value object = {writer->buffer.bytes + start - VALUE_CONTAINER_HEAD_BYTES};
    const char *previous = NULL;
    WORLD_EACH_ITEM(object, item) {
        if (previous != NULL && strcmp(previous, item.key) >= 0) {
            return item.key;
        }
        previous = item.key;
    }
    return NULL;
}

const char *world_write_end_sorted(world_writer *writer)
{
    size_t start = writer->open;
    world_write_end(writer);
    if (first_key_out_of_order(writer, start) == NULL) {
        return NULL;
    }
    sort_object(&writer->buffer, start);
    return first_key_out_of_order(writer, start);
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
            open_container(writer, item->key, item->value.bytes[0]);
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

world_value world_writer_value(const world_writer *writer)
{
    INVARIANT(writer->open == 0);
    return (world_value){writer->buffer.size > 0 ? writer->buffer.bytes : NULL};
}

void world_writer_clear(world_writer *writer)
{
    writer->buffer.size = 0;
    writer->open = 0;
}

void world_writer_free(world_writer *writer)
{
    world_buffer_free(&writer->buffer);
    writer->open = 0;
}
