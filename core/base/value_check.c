// Checks the encoding of values that come from files or from users' code.

#include "base/encoding.h"

typedef struct open_container {
    const uint8_t *end;
    const char *last_key; // NULL in an array
    bool empty;
} open_container;

// A whole number must have come as an integer.
static bool is_fraction_or_huge(double number)
{
    return isfinite(number) && !encoding_is_integer(number);
}

// Nearly all keys and strings are short and ASCII, which one tight loop can tell.
static inline const char *take_text(bytes_reader *reader)
{
    const uint8_t *at = reader->at;
    if (!reader->failed && at < reader->end && at[0] < 0x80 && at[0] + 1 < reader->end - at) {
        const uint8_t *end = at + 1 + at[0];
        const uint8_t *letter = at + 1;
        while (letter < end && (int8_t)*letter > 0) {
            letter++;
        }
        if (letter == end && *end == 0) {
            reader->at = end + 1;
            return (const char *)at + 1;
        }
    }
    return bytes_take_text(reader);
}

static bool check_scalar(bytes_reader *reader, uint8_t tag)
{
    switch (tag) {
    case VALUE_INTEGER:
        return bytes_take_varint(reader) <= 2 * (uint64_t)WORLD_MAX_INTEGER;
    case VALUE_DOUBLE:
        return bytes_take(reader, sizeof(double)) != NULL &&
               is_fraction_or_huge(world_value_number((world_value){reader->at - sizeof(double) - 1}));
    case VALUE_FLOAT:
        return bytes_take(reader, sizeof(float)) != NULL &&
               isfinite(world_value_number((world_value){reader->at - sizeof(float) - 1}));
    case VALUE_TEXT:
        take_text(reader);
        return true;
    default:
        return tag <= VALUE_TRUE;
    }
}

bool value_check(const uint8_t *bytes, size_t size, bool *canonical, world_error *error)
{
    if (size > WORLD_MAX_VALUE_BYTES) {
        return world_error_set(error, WORLD_LIMIT, "a value may take %d MiB at most", WORLD_MAX_VALUE_BYTES >> 20);
    }
    open_container open[WORLD_MAX_DEPTH];
    size_t depth = 0;
    bytes_reader reader = bytes_reader_of(bytes, size);
    const uint8_t *end = reader.end;
    *canonical = true;
    do {
        if (depth > 0 && open[depth - 1].last_key != NULL) {
            open_container *object = &open[depth - 1];
            const char *key = take_text(&reader);
            *canonical &=
                object->empty || (uint8_t)object->last_key[0] < (uint8_t)key[0] || strcmp(object->last_key, key) < 0;
            *object = (open_container){object->end, key, false};
        }
        uint8_t tag = bytes_take_u8(&reader);
        if (tag == VALUE_ARRAY || tag == VALUE_OBJECT) {
            uint32_t length = bytes_take_u32(&reader);
            if (reader.failed || length > (size_t)(reader.end - reader.at)) {
                reader.failed = true;
                break;
            }
            if (depth == WORLD_MAX_DEPTH) {
                return world_error_set(error, WORLD_LIMIT, "a value may nest %d deep at most", WORLD_MAX_DEPTH);
            }
            open[depth++] = (open_container){reader.at + length, tag == VALUE_OBJECT ? "" : NULL, true};
        } else if (!check_scalar(&reader, tag)) {
            reader.failed = true;
        }
        *canonical &= tag != VALUE_FLOAT;
        while (depth > 0 && reader.at == open[depth - 1].end) {
            depth--;
        }
        reader.end = depth > 0 ? open[depth - 1].end : end;
    } while (depth > 0 && !reader.failed);

    if (reader.failed || reader.at != end) {
        return world_error_set(error, WORLD_INVALID, "a value is malformed, or holds text that is not UTF-8");
    }
    return true;
}

world_value world_value_from_bytes(const void *bytes, size_t size, world_error *error)
{
    bool canonical;
    return (world_value){value_check(bytes, size, &canonical, error) ? bytes : NULL};
}
