// Values as compact JSON. cJSON's printer is not used, because it loses the last digits of numbers.

#include <world/json.h>

#include <string.h>

#include "base/array.h"
#include "base/value.h"
#include "protocol/json/digits.h"

enum { LONGEST_ESCAPE_BYTES = 6, FEW_LEVELS = 16 };

static inline char *reserve(world_buffer *out, size_t size)
{
    return (char *)(out->capacity - out->size >= size ? out->bytes + out->size : world_buffer_reserve(out, size));
}

static inline void finish(world_buffer *out, const char *end)
{
    out->size = (size_t)((const uint8_t *)end - out->bytes);
}

static inline void put(world_buffer *out, char character)
{
    *reserve(out, 1) = character;
    out->size++;
}

static char *escape(char character, char *at)
{
    static const char letters[] = {
        ['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f', ['\r'] = 'r', ['"'] = '"', ['\\'] = '\\'};
    static const char hex[] = "0123456789abcdef";
    uint8_t code = (uint8_t)character;
    const char numbered[] = {'\\', 'u', '0', '0', hex[code >> 4], hex[code & 0xf]};
    const char lettered[] = {'\\', letters[code]};
    size_t size = letters[code] != 0 ? sizeof lettered : sizeof numbered;
    return (char *)memcpy(at, letters[code] != 0 ? lettered : numbered, size) + size;
}

static void print_text(const char *text, world_buffer *out)
{
    const char *end = text + strlen(text);
    char *at = reserve(out, (size_t)(end - text) + 2);
    *at++ = '"';
    for (; text < end; text++) {
        if ((uint8_t)*text >= 0x20 && *text != '"' && *text != '\\') {
            *at++ = *text;
        } else {
            finish(out, at);
            at = escape(*text, reserve(out, (size_t)(end - text) + LONGEST_ESCAPE_BYTES));
        }
    }
    *at++ = '"';
    finish(out, at);
}

static void print_scalar(world_value value, world_buffer *out)
{
    switch (value.bytes != NULL ? value.bytes[0] : VALUE_NULL) {
    case VALUE_INTEGER:
        finish(out, digits_of_integer((int64_t)world_value_number(value), reserve(out, DIGITS_MAX_BYTES)));
        break;
    case VALUE_DOUBLE:
        finish(out, digits_of_double(world_value_number(value), reserve(out, DIGITS_MAX_BYTES)));
        break;
    case VALUE_FLOAT:
        finish(out, digits_of_float((float)world_value_number(value), reserve(out, DIGITS_MAX_BYTES)));
        break;
    case VALUE_TEXT:
        print_text(world_value_text(value), out);
        break;
    case VALUE_TRUE:
        world_buffer_append(out, "true", strlen("true"));
        break;
    case VALUE_FALSE:
        world_buffer_append(out, "false", strlen("false"));
        break;
    default:
        world_buffer_append(out, "null", strlen("null"));
    }
}

// The items whose containers are open. A reply may wrap a value that is itself as deep as allowed, so there is no
// fixed bound; but the usual few levels need no allocation.
typedef struct trail {
    world_item few[FEW_LEVELS];
    ARRAY(world_item) more;
    size_t depth;
} trail;

static inline void trail_push(trail *open, world_item item)
{
    if (open->depth < FEW_LEVELS) {
        open->few[open->depth] = item;
    } else {
        array_push(&open->more, item);
    }
    open->depth++;
}

static inline world_item trail_pop(trail *open)
{
    return --open->depth < FEW_LEVELS ? open->few[open->depth] : array_pop(&open->more);
}

static inline bool is_container(world_value value)
{
    return value.bytes != NULL && value.bytes[0] >= VALUE_ARRAY;
}

void world_json_print(world_value value, world_buffer *out)
{
    trail open = {0};
    world_item item = {.value = value};
    do {
        if (item.index > 0) {
            put(out, ',');
        }
        if (item.key != NULL) {
            print_text(item.key, out);
            put(out, ':');
        }
        if (is_container(item.value)) {
            put(out, item.value.bytes[0] == VALUE_OBJECT ? '{' : '[');
            trail_push(&open, item);
            item = world_value_first(item.value);
        } else {
            print_scalar(item.value, out);
            world_value_next(&item);
        }
        while (item.value.bytes == NULL && open.depth > 0) {
            item = trail_pop(&open);
            put(out, item.value.bytes[0] == VALUE_OBJECT ? '}' : ']');
            world_value_next(&item);
        }
    } while (open.depth > 0);
    array_free(&open.more);
}
