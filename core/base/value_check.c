// Checks the encoding of values that come from files or from users' code.

#include "base/encoding.h"

typedef struct container {
    const uint8_t *end;
    const char *last_key; // NULL before the first
    bool is_object;
} container;

// Each of these returns where its item ends, or NULL if that is malformed or runs past `limit`.

// Nearly all keys and strings are short and ASCII.
static inline const uint8_t *check_text(const uint8_t *at, const uint8_t *limit)
{
    if (at < limit && *at < 0x80) {
        const uint8_t *stop = bytes_skip_ascii(at + 1, limit);
        if (stop - at == 1 + *at && stop < limit && *stop == 0) {
            return stop + 1;
        }
    }
    bytes_reader reader = {at, limit};
    bytes_take_text(&reader);
    return reader.failed ? NULL : reader.at;
}

static const uint8_t *check_integer(const uint8_t *at, const uint8_t *limit)
{
    if (at < limit && *at < 0x80) {
        return at + 1;
    }
    bytes_reader reader = {at, limit};
    return bytes_take_varint(&reader) <= 2 * (uint64_t)WORLD_MAX_INTEGER && !reader.failed ? reader.at : NULL;
}

// A whole number must have come as an integer.
static const uint8_t *check_double(const uint8_t *at, const uint8_t *limit)
{
    double number = NAN;
    if (limit - at >= (ptrdiff_t)sizeof number) {
        memcpy(&number, at, sizeof number);
    }
    return isfinite(number) && !encoding_is_integer(number) ? at + sizeof number : NULL;
}

static const uint8_t *check_float(const uint8_t *at, const uint8_t *limit)
{
    float number = NAN;
    if (limit - at >= (ptrdiff_t)sizeof number) {
        memcpy(&number, at, sizeof number);
    }
    return isfinite(number) ? at + sizeof number : NULL;
}

// Of a container, only the head.
static const uint8_t *check_item(const uint8_t *at, const uint8_t *limit)
{
    uint8_t tag = *at++;
    size_t left = (size_t)(limit - at);
    switch (tag) {
    case VALUE_INTEGER:
        return check_integer(at, limit);
    case VALUE_DOUBLE:
        return check_double(at, limit);
    case VALUE_FLOAT:
        return check_float(at, limit);
    case VALUE_TEXT:
        return check_text(at, limit);
    case VALUE_ARRAY:
    case VALUE_OBJECT:
        return left >= sizeof(uint32_t) && bytes_load_u32(at) <= left - sizeof(uint32_t) ? at + sizeof(uint32_t) : NULL;
    default:
        return tag <= VALUE_TRUE ? at : NULL;
    }
}

static inline const uint8_t *check_key(container *object, const uint8_t *at, bool *canonical)
{
    const uint8_t *end = check_text(at, object->end);
    if (end != NULL) {
        const char *key = encoding_load_text(at).text;
        *canonical &= object->last_key == NULL || encoding_compare_keys(object->last_key, key) < 0;
        object->last_key = key;
    }
    return end;
}

static bool refuse_malformed(world_error *error)
{
    return world_error_set(error, WORLD_INVALID, "a value is malformed, or holds text that is not UTF-8");
}

bool value_check(const uint8_t *bytes, size_t size, bool *canonical, world_error *error)
{
    if (size > WORLD_MAX_VALUE_BYTES) {
        return world_error_set(error, WORLD_LIMIT, "a value may take %d MiB at most", WORLD_MAX_VALUE_BYTES >> 20);
    }
    *canonical = true;
    container outer[WORLD_MAX_DEPTH];
    size_t depth = 0;
    const uint8_t *at = bytes;
    container inner = {.end = size > 0 ? bytes + size : bytes};
    do {
        const uint8_t *item = inner.is_object ? check_key(&inner, at, canonical) : at;
        at = item != NULL && item != inner.end ? check_item(item, inner.end) : NULL;
        if (at == NULL) {
            return refuse_malformed(error);
        }
        if (*item >= VALUE_ARRAY) {
            if (depth == WORLD_MAX_DEPTH) {
                return world_error_set(error, WORLD_LIMIT, "a value may nest %d deep at most", WORLD_MAX_DEPTH);
            }
            outer[depth++] = inner;
            inner = (container){.end = encoding_skip(item), .is_object = *item == VALUE_OBJECT};
        }
        *canonical &= *item != VALUE_FLOAT;
        while (depth > 0 && at == inner.end) {
            inner = outer[--depth];
        }
    } while (depth > 0);
    return at == inner.end || refuse_malformed(error);
}

world_value world_value_from_bytes(const void *bytes, size_t size, world_error *error)
{
    bool canonical;
    return (world_value){value_check(bytes, size, &canonical, error) ? bytes : NULL};
}
