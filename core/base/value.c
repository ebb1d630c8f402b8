// Reads values that are known to be well formed.

#include "base/value.h"

#include "base/bytes.h"
#include "base/text.h"

static const uint8_t *load_varint(const uint8_t *at, uint64_t *number)
{
    *number = *at & 0x7fU;
    for (unsigned shift = 7; *at++ >= 0x80; shift += 7) {
        *number |= (uint64_t)(*at & 0x7f) << shift;
    }
    return at;
}

static inline const uint8_t *end_of(const uint8_t *at)
{
    uint64_t number;
    switch (*at++) {
    case VALUE_INTEGER:
        return load_varint(at, &number);
    case VALUE_DOUBLE:
        return at + sizeof(double);
    case VALUE_FLOAT:
        return at + sizeof(float);
    case VALUE_TEXT:
        at = load_varint(at, &number);
        return at + number + 1;
    case VALUE_ARRAY:
    case VALUE_OBJECT:
        return at + sizeof(uint32_t) + bytes_load_u32(at);
    default:
        return at;
    }
}

world_shape world_value_shape(world_value value)
{
    static const world_shape shapes[] = {
        [VALUE_NULL] = WORLD_NULL,      [VALUE_FALSE] = WORLD_BOOLEAN, [VALUE_TRUE] = WORLD_BOOLEAN,
        [VALUE_INTEGER] = WORLD_NUMBER, [VALUE_DOUBLE] = WORLD_NUMBER, [VALUE_FLOAT] = WORLD_NUMBER,
        [VALUE_TEXT] = WORLD_TEXT,      [VALUE_ARRAY] = WORLD_ARRAY,   [VALUE_OBJECT] = WORLD_OBJECT,
    };
    return value.bytes != NULL ? shapes[value.bytes[0]] : WORLD_ABSENT;
}

const char *value_shape_name(world_shape shape)
{
    static const char *const names[] = {
        [WORLD_ABSENT] = "nothing",   [WORLD_NULL] = "null",     [WORLD_BOOLEAN] = "true or false",
        [WORLD_NUMBER] = "a number",  [WORLD_TEXT] = "a string", [WORLD_ARRAY] = "an array",
        [WORLD_OBJECT] = "an object",
    };
    return names[shape];
}

bool value_expect(world_value value, world_shape shape, world_error *error)
{
    world_shape found = world_value_shape(value);
    return found == shape || world_error_set(error, WORLD_INVALID, "expected %s, not %s", value_shape_name(shape),
                                             found == WORLD_BOOLEAN ? "a boolean" : value_shape_name(found));
}

bool world_value_boolean(world_value value)
{
    return value.bytes != NULL && value.bytes[0] == VALUE_TRUE;
}

bool world_value_is_float(world_value value)
{
    return value.bytes != NULL && value.bytes[0] == VALUE_FLOAT;
}

double world_value_number(world_value value)
{
    uint64_t zigzag;
    double wide;
    float narrow;
    switch (value.bytes != NULL ? value.bytes[0] : VALUE_NULL) {
    case VALUE_INTEGER:
        load_varint(value.bytes + 1, &zigzag);
        return (double)((int64_t)(zigzag >> 1) ^ -(int64_t)(zigzag & 1));
    case VALUE_DOUBLE:
        memcpy(&wide, value.bytes + 1, sizeof wide);
        return wide;
    case VALUE_FLOAT:
        memcpy(&narrow, value.bytes + 1, sizeof narrow);
        return narrow;
    default:
        return 0;
    }
}

const char *world_value_text(world_value value)
{
    uint64_t size;
    bool is_text = value.bytes != NULL && value.bytes[0] == VALUE_TEXT;
    return is_text ? (const char *)load_varint(value.bytes + 1, &size) : NULL;
}

static inline void load_item(world_item *item, bool keyed)
{
    const uint8_t *at = item->next;
    if (at == item->end) {
        item->value.bytes = NULL;
        return;
    }
    if (keyed) {
        uint64_t size;
        at = load_varint(at, &size);
        item->key = (const char *)at;
        at += size + 1;
    }
    item->value.bytes = at;
    item->next = end_of(at);
}

world_item world_value_first(world_value container)
{
    world_item item = {0};
    if (container.bytes != NULL && container.bytes[0] >= VALUE_ARRAY) {
        item.next = container.bytes + VALUE_CONTAINER_HEAD_BYTES;
        item.end = item.next + bytes_load_u32(container.bytes + 1);
        load_item(&item, container.bytes[0] == VALUE_OBJECT);
    }
    return item;
}

void world_value_next(world_item *item)
{
    item->index++;
    load_item(item, item->key != NULL);
}

size_t world_value_count(world_value container)
{
    size_t count = 0;
    WORLD_EACH_ITEM(container, item) {
        count++;
    }
    return count;
}

world_value world_value_at(world_value container, size_t index)
{
    WORLD_EACH_ITEM(container, item) {
        if (item.index == index) {
            return item.value;
        }
    }
    return (world_value){0};
}

world_value world_value_get(world_value object, const char *key)
{
    if (object.bytes == NULL || object.bytes[0] != VALUE_OBJECT) {
        return (world_value){0};
    }
    const uint8_t *end = end_of(object.bytes);
    for (const uint8_t *at = object.bytes + VALUE_CONTAINER_HEAD_BYTES; at != end; at = end_of(at)) {
        uint64_t size;
        const uint8_t *name = load_varint(at, &size);
        at = name + size + 1;
        if (text_equal((const char *)name, key)) {
            return (world_value){at};
        }
    }
    return (world_value){0};
}

size_t world_value_size(world_value value)
{
    return value.bytes != NULL ? (size_t)(end_of(value.bytes) - value.bytes) : 0;
}

bool world_value_equal(world_value a, world_value b)
{
    if (a.bytes == NULL || b.bytes == NULL) {
        return a.bytes == b.bytes;
    }
    size_t size = world_value_size(a);
    return size == world_value_size(b) && memcmp(a.bytes, b.bytes, size) == 0;
}
