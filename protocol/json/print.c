// Values as compact JSON. cJSON's printer is not used, because it loses the last digits of numbers.

#include <world/json.h>

#include "base/array.h"
#include "base/encoding.h"
#include "protocol/json/digits.h"

enum { LONGEST_ESCAPE_BYTES = 6, FEW_LEVELS = 16 };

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

// Each of these returns where what it has printed ends.

static inline const uint8_t *print_text(const uint8_t *encoded, world_buffer *out)
{
    encoded_text given = encoding_load_text(encoded);
    const char *end = given.text + given.size;
    char *at = buffer_room(out, given.size + 2);
    *at++ = '"';
    for (const char *text = given.text; text < end; text++) {
        if ((uint8_t)*text >= 0x20 && *text != '"' && *text != '\\') {
            *at++ = *text;
        } else {
            buffer_end_at(out, at);
            at = escape(*text, buffer_room(out, (size_t)(end - text) + LONGEST_ESCAPE_BYTES));
        }
    }
    *at++ = '"';
    buffer_end_at(out, at);
    return given.after;
}

static const uint8_t *print_scalar(world_value value, world_buffer *out)
{
    switch (value.bytes[0]) {
    case VALUE_TEXT:
        return print_text(value.bytes + 1, out);
    case VALUE_INTEGER:
        buffer_end_at(out,
                      digits_of_integer(encoding_load_integer(value.bytes + 1), buffer_room(out, DIGITS_MAX_BYTES)));
        break;
    case VALUE_DOUBLE:
        buffer_end_at(out, digits_of_double(world_value_number(value), buffer_room(out, DIGITS_MAX_BYTES)));
        break;
    case VALUE_FLOAT:
        buffer_end_at(out, digits_of_float((float)world_value_number(value), buffer_room(out, DIGITS_MAX_BYTES)));
        break;
    case VALUE_TRUE:
        buffer_put_text(out, "true");
        break;
    case VALUE_FALSE:
        buffer_put_text(out, "false");
        break;
    default:
        buffer_put_text(out, "null");
    }
    return encoding_skip(value.bytes);
}

typedef struct container {
    const uint8_t *end;
    bool is_object;
} container;

// The containers around the one that is being printed. A reply may wrap a value that is itself as deep as allowed, so
// there is no fixed bound; but the usual few levels need no allocation.
typedef struct trail {
    container *few;
    ARRAY(container) more;
    size_t depth;
} trail;

static inline void trail_push(trail *open, container outer)
{
    if (open->depth < FEW_LEVELS) {
        open->few[open->depth] = outer;
    } else {
        array_push(&open->more, outer);
    }
    open->depth++;
}

static inline container trail_pop(trail *open)
{
    return --open->depth < FEW_LEVELS ? open->few[open->depth] : array_pop(&open->more);
}

static void print_container(const uint8_t *at, world_buffer *out)
{
    container few[FEW_LEVELS];
    trail open = {.few = few};
    container inner = {0};
    do {
        if (inner.is_object) {
            at = print_text(at, out);
            buffer_put_byte(out, ':');
        }
        bool has_opened = *at >= VALUE_ARRAY;
        if (has_opened) {
            trail_push(&open, inner);
            inner = (container){encoding_skip(at), *at == VALUE_OBJECT};
            buffer_put_byte(out, inner.is_object ? '{' : '[');
            at += VALUE_CONTAINER_HEAD_BYTES;
        } else {
            at = print_scalar((world_value){at}, out);
        }
        for (; open.depth > 0 && at == inner.end; has_opened = false) {
            buffer_put_byte(out, inner.is_object ? '}' : ']');
            inner = trail_pop(&open);
        }
        if (open.depth > 0 && !has_opened) {
            buffer_put_byte(out, ',');
        }
    } while (open.depth > 0);
    array_free(&open.more);
}

void world_json_print(world_value value, world_buffer *out)
{
    if (value.bytes == NULL) {
        buffer_put_text(out, "null");
    } else if (value.bytes[0] < VALUE_ARRAY) {
        print_scalar(value, out);
    } else {
        print_container(value.bytes, out);
    }
}
