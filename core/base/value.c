// Reads values that are known to be well formed.

#include "base/value.h"

#include "base/encoding.h"
#include "base/text.h"

world_shape world_value_shape(world_value value)
{
    return value_shape_of(value);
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

bool value_refuse(world_value value, world_shape expected, world_error *error)
{
    world_shape found = world_value_shape(value);
    return world_error_set(error, WORLD_INVALID, "expected %s, not %s", value_shape_name(expected),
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
    double wide;
    float narrow;
    switch (value.bytes != NULL ? value.bytes[0] : VALUE_NULL) {
    case VALUE_INTEGER:
        return (double)encoding_load_integer(value.bytes + 1);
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
    return value.bytes != NULL && value.bytes[0] == VALUE_TEXT ? encoding_load_text(value.bytes + 1).text : NULL;
}

static inline void load_item(world_item *item, bool keyed)
{
    const uint8_t *at = item->next;
    if (at == item->end) {
        item->value.bytes = NULL;
        return;
    }
    if (keyed) {
        encoded_text key = encoding_load_text(at);
        item->key = key.text;
        at = key.after;
    }
    item->value.bytes = at;
    item->next = encoding_skip(at);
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
    const uint8_t *end = encoding_skip(object.bytes);
    for (const uint8_t *at = object.bytes + VALUE_CONTAINER_HEAD_BYTES; at != end; at = encoding_skip(at)) {
        encoded_text name = encoding_load_text(at);
        at = name.after;
        if (text_equal(name.text, key)) {
            return (world_value){at};
        }
    }
    return (world_value){0};
}

size_t world_value_size(world_value value)
{
    return value.bytes != NULL ? (size_t)(encoding_skip(value.bytes) - value.bytes) : 0;
}

bool world_value_equal(world_value a, world_value b)
{
    if (a.bytes == NULL || b.bytes == NULL) {
        return a.bytes == b.bytes;
    }
    size_t size = world_value_size(a);
    return size == world_value_size(b) && memcmp(a.bytes, b.bytes, size) == 0;
}
