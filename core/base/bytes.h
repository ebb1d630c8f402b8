// Numbers in binary formats: little-endian words, and varints (seven bits a byte, lowest first).

#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include <string.h>
#include <world/buffer.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "pages are hashed and saved as they lie in memory");

enum { BYTES_MAX_VARINT = 10 };

static inline uint32_t bytes_load_u32(const void *at)
{
    uint32_t number;
    memcpy(&number, at, sizeof number);
    return number;
}

static inline uint64_t bytes_load_u64(const void *at)
{
    uint64_t number;
    memcpy(&number, at, sizeof number);
    return number;
}

// Returns where the varint ends.
static inline uint8_t *bytes_store_varint(uint8_t *at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7) {
        *at++ = (uint8_t)(number | 0x80);
    }
    *at++ = (uint8_t)number;
    return at;
}

// The first byte that is NUL or not ASCII, or `limit`. It tests eight at a time: subtracting 1 sets a NUL's top bit.
static inline const uint8_t *bytes_skip_ascii(const uint8_t *at, const uint8_t *limit)
{
    const uint64_t each = 0x0101010101010101;
    for (; limit - at >= (ptrdiff_t)sizeof(uint64_t); at += sizeof(uint64_t)) {
        uint64_t word = bytes_load_u64(at);
        uint64_t marks = (word | (word - each)) & each * 0x80;
        if (marks != 0) {
            return at + __builtin_ctzll(marks) / 8;
        }
    }
    while (at < limit && (int8_t)*at > 0) {
        at++;
    }
    return at;
}

void bytes_put_u32(world_buffer *out, uint32_t number);
void bytes_put_u64(world_buffer *out, uint64_t number);
void bytes_put_varint(world_buffer *out, uint64_t number);

// A varint length, the bytes, and a NUL, so that a reader can hand the text out in place.
void bytes_put_text(world_buffer *out, const char *text);

// Reads untrusted bytes. After anything runs past the end or is malformed, `failed` stays set and reads give zeroes,
// so a caller checks once, before it acts.
typedef struct bytes_reader {
    const uint8_t *at, *end;
    bool failed;
} bytes_reader;

static inline bytes_reader bytes_reader_of(const void *bytes, size_t size)
{
    const uint8_t *at = size > 0 ? bytes : (const void *)"";
    return (bytes_reader){.at = at, .end = at + size};
}

// NULL on failure.
static inline const uint8_t *bytes_take(bytes_reader *reader, uint64_t size)
{
    if (reader->failed || size > (uint64_t)(reader->end - reader->at)) {
        reader->failed = true;
        return NULL;
    }
    const uint8_t *taken = reader->at;
    reader->at += size;
    return taken;
}

static inline uint8_t bytes_take_u8(bytes_reader *reader)
{
    const uint8_t *at = bytes_take(reader, 1);
    return at != NULL ? *at : 0;
}

static inline uint32_t bytes_take_u32(bytes_reader *reader)
{
    const uint8_t *at = bytes_take(reader, sizeof(uint32_t));
    return at != NULL ? bytes_load_u32(at) : 0;
}

uint64_t bytes_take_u64(bytes_reader *reader);
uint64_t bytes_take_varint(bytes_reader *reader);  // only the shortest form
const char *bytes_take_text(bytes_reader *reader); // checked UTF-8; "" on failure

#endif
