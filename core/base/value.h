// The encoding of values. Each is a tag byte and then:
//
//     null, false, true   nothing
//     integer             a zigzag varint: every whole number within ±(2^53 - 1)
//     double, float       8 or 4 bytes
//     text                a varint length, the bytes, a NUL
//     array, object       a u32 length in bytes, then the items; in an object, each after its key (text, untagged)
//
// A value is canonical if its keys are sorted and it holds no float. State holds only canonical values, so equal data
// has equal bytes.

#ifndef BASE_VALUE_H
#define BASE_VALUE_H

#include <world/value.h>

enum value_tag {
    VALUE_NULL,
    VALUE_FALSE,
    VALUE_TRUE,
    VALUE_INTEGER,
    VALUE_DOUBLE,
    VALUE_FLOAT,
    VALUE_TEXT,
    VALUE_ARRAY,
    VALUE_OBJECT,
};

enum { VALUE_CONTAINER_HEAD_BYTES = 5 };

static inline world_shape value_shape_of(world_value value)
{
    static const world_shape shapes[] = {
        [VALUE_NULL] = WORLD_NULL,      [VALUE_FALSE] = WORLD_BOOLEAN, [VALUE_TRUE] = WORLD_BOOLEAN,
        [VALUE_INTEGER] = WORLD_NUMBER, [VALUE_DOUBLE] = WORLD_NUMBER, [VALUE_FLOAT] = WORLD_NUMBER,
        [VALUE_TEXT] = WORLD_TEXT,      [VALUE_ARRAY] = WORLD_ARRAY,   [VALUE_OBJECT] = WORLD_OBJECT,
    };
    return value.bytes != NULL ? shapes[value.bytes[0]] : WORLD_ABSENT;
}

// Absent or null.
static inline bool value_is_nothing(world_value value)
{
    return value.bytes == NULL || value.bytes[0] == VALUE_NULL;
}

// Zero unless it is a whole number that an id can be.
static inline uint64_t value_id(world_value value)
{
    double number = world_value_number(value);
    return number >= 1 && number <= (double)WORLD_MAX_INTEGER && value.bytes[0] == VALUE_INTEGER ? (uint64_t)number : 0;
}

// The value of the next item, for looking ahead. Absent after the last.
static inline world_value value_after(world_item item)
{
    world_value_next(&item);
    return item.value;
}

// For messages: "a number", "an object".
const char *value_shape_name(world_shape shape);

// Fails with "expected …, not …".
bool value_refuse(world_value value, world_shape expected, world_error *error);

// The same, unless the value has this shape.
static inline bool value_expect(world_value value, world_shape shape, world_error *error)
{
    return value_shape_of(value) == shape || value_refuse(value, shape, error);
}

// Checks bytes as world_value_from_bytes does, and also tells whether they are canonical.
bool value_check(const uint8_t *bytes, size_t size, bool *canonical, world_error *error);

// Writes the canonical form of a checked value. Fails if an object has a key twice.
bool value_write_canonical(world_writer *writer, world_value value, world_error *error);

// Writes the members of two canonical objects as one. Where both have a key, `over` wins.
void value_write_merged(world_writer *writer, const char *key, world_value under, world_value over);

#endif
