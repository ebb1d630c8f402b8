// The pieces of the encoding that value.h describes, for the few files that work on it directly. The readers take
// bytes that are known to be well formed.

#ifndef BASE_ENCODING_H
#define BASE_ENCODING_H

#include <math.h>

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/value.h"

// Reading

// Returns where the varint ends.
static inline const uint8_t *encoding_load_varint(const uint8_t *at, uint64_t *number)
{
    *number = *at & 0x7fU;
    for (unsigned shift = 7; *at++ >= 0x80; shift += 7) {
        *number |= (uint64_t)(*at & 0x7f) << shift;
    }
    return at;
}

typedef struct encoded_text {
    const char *text;
    size_t size;
    const uint8_t *after;
} encoded_text;

// A key, or what follows the tag of a string.
static inline encoded_text encoding_load_text(const uint8_t *at)
{
    uint64_t size;
    at = encoding_load_varint(at, &size);
    return (encoded_text){(const char *)at, size, at + size + 1};
}

static inline bool encoding_text_is(encoded_text given, const char *literal)
{
    return given.size == strlen(literal) && memcmp(given.text, literal, strlen(literal)) == 0;
}

// By their bytes, as strcmp. The first letter nearly always decides.
static inline int encoding_compare_keys(const char *a, const char *b)
{
    return a[0] != b[0] ? (uint8_t)a[0] - (uint8_t)b[0] : strcmp(a, b);
}

// `at` is after the tag.
static inline int64_t encoding_load_integer(const uint8_t *at)
{
    uint64_t zigzag;
    encoding_load_varint(at, &zigzag);
    return (int64_t)(zigzag >> 1) ^ -(int64_t)(zigzag & 1);
}

// Where the value that begins at `at` ends.
static inline const uint8_t *encoding_skip(const uint8_t *at)
{
    uint8_t tag = *at++;
    uint64_t ignored;
    if (tag >= VALUE_ARRAY) {
        return at + sizeof(uint32_t) + bytes_load_u32(at);
    }
    if (tag == VALUE_TEXT) {
        return encoding_load_text(at).after;
    }
    if (tag == VALUE_INTEGER) {
        return encoding_load_varint(at, &ignored);
    }
    return at + (tag == VALUE_DOUBLE ? sizeof(double) : tag == VALUE_FLOAT ? sizeof(float) : 0);
}

// Writing

// A key, or what follows the tag of a string.
static inline void encoding_put_text(world_buffer *out, const char *text, size_t size)
{
    uint8_t *at = bytes_store_varint(buffer_room(out, BYTES_MAX_VARINT + size + 1), size);
    buffer_end_at(out, at + size + 1);
    at[size] = 0;
    memcpy(at, text, size);
}

static inline void encoding_put_tagged(world_buffer *out, enum value_tag tag, const void *body, size_t size)
{
    uint8_t *at = buffer_room(out, 1 + size);
    out->size += 1 + size;
    *at = (uint8_t)tag;
    memcpy(at + 1, body, size);
}

// Each number has one encoding. It must be finite.
static inline bool encoding_is_integer(double number)
{
    return fabs(number) <= (double)WORLD_MAX_INTEGER && number == (double)(int64_t)number;
}

// No further from 0 than WORLD_MAX_INTEGER.
static inline void encoding_put_integer(world_buffer *out, int64_t whole)
{
    uint8_t *at = buffer_room(out, 1 + BYTES_MAX_VARINT);
    *at = VALUE_INTEGER;
    buffer_end_at(out, bytes_store_varint(at + 1, whole < 0 ? (uint64_t)-whole * 2 - 1 : (uint64_t)whole * 2));
}

static inline void encoding_put_number(world_buffer *out, double number)
{
    if (encoding_is_integer(number)) {
        encoding_put_integer(out, (int64_t)number);
    } else {
        encoding_put_tagged(out, VALUE_DOUBLE, &number, sizeof number);
    }
}

// While a container is open, the place for its length holds where its parent's items begin, so a writer needs no stack.
static inline void encoding_open(world_writer *writer, enum value_tag tag)
{
    uint32_t parent = (uint32_t)writer->open;
    encoding_put_tagged(&writer->buffer, tag, &parent, sizeof parent);
    writer->open = writer->buffer.size;
}

#endif
