// Plain data, shaped like JSON and held as compact bytes: parameters, results, event payloads and levels.
//
// A world_value is a view. It owns nothing and lives as long as the writer or the world that holds its bytes.
// A zeroed one is absent. Every reader accepts a value of any type, so look-ups chain without checks.

#ifndef WORLD_VALUE_H
#define WORLD_VALUE_H

#include <world/buffer.h>
#include <world/error.h>

#define WORLD_MAX_DEPTH 256                // arrays and objects inside one another
#define WORLD_MAX_VALUE_BYTES (1024 << 20) // one value, encoded

typedef struct world_value {
    const uint8_t *bytes;
} world_value;

typedef enum world_shape {
    WORLD_ABSENT,
    WORLD_NULL,
    WORLD_BOOLEAN,
    WORLD_NUMBER, // a finite double
    WORLD_TEXT,   // UTF-8 without NUL
    WORLD_ARRAY,
    WORLD_OBJECT,
} world_shape;

// Reading

WORLD_API world_shape world_value_shape(world_value value);
WORLD_API bool world_value_boolean(world_value value);     // false unless it is true
WORLD_API double world_value_number(world_value value);    // 0 unless it is a number
WORLD_API const char *world_value_text(world_value value); // NULL unless it is text

// Whether a number was written by world_write_float, and so is shown in a float's digits.
WORLD_API bool world_value_is_float(world_value value);

// These three walk the container. To visit everything, use WORLD_EACH_ITEM.
WORLD_API size_t world_value_count(world_value container);
WORLD_API world_value world_value_at(world_value container, size_t index);
WORLD_API world_value world_value_get(world_value object, const char *key);

typedef struct world_item {
    const char *key; // NULL in an array
    world_value value;
    size_t index;
    const uint8_t *next, *end; // private
} world_item;

// Past the last item, `value` is absent.
WORLD_API world_item world_value_first(world_value container);
WORLD_API void world_value_next(world_item *item);

// NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared here
#define WORLD_EACH_ITEM(container, item)                                                                               \
    for (world_item item = world_value_first(container); item.value.bytes != NULL; world_value_next(&item))
// NOLINTEND(bugprone-macro-parentheses)

// The length of the encoding, which is the same on every machine. 0 if absent.
WORLD_API size_t world_value_size(world_value value);

// Compares encodings, so the order of keys counts. Values that were parsed or stored have theirs sorted.
WORLD_API bool world_value_equal(world_value a, world_value b);

// Makes a view of untrusted bytes, if they are exactly one well-formed value; otherwise returns an absent one.
WORLD_API world_value world_value_from_bytes(const void *bytes, size_t size, world_error *error);

// Writing

// Builds one value, front to back. A zeroed writer is ready. A view into it lasts until the next write.
typedef struct world_writer {
    world_buffer buffer;
    size_t open; // private: where the innermost open container's items begin
} world_writer;

// Each call takes the key to write under: a name inside an object, NULL anywhere else.
WORLD_API void world_write_null(world_writer *writer, const char *key);
WORLD_API void world_write_boolean(world_writer *writer, const char *key, bool boolean);
WORLD_API void world_write_number(world_writer *writer, const char *key, double number); // NaN is 0, ±∞ is ±DBL_MAX
WORLD_API void world_write_float(world_writer *writer, const char *key, float number);
WORLD_API void world_write_floats(world_writer *writer, const char *key, const float *numbers, size_t count);
WORLD_API void world_write_id(world_writer *writer, const char *key, world_id id);        // zero is null
WORLD_API void world_write_text(world_writer *writer, const char *key, const char *text); // NULL is null
WORLD_API void world_write_sized_text(world_writer *writer, const char *key, const char *text, size_t size);

// Copies a value from anywhere but this writer. An absent one writes nothing.
WORLD_API void world_write_value(world_writer *writer, const char *key, world_value value);

WORLD_API void world_write_array(world_writer *writer, const char *key);
WORLD_API void world_write_object(world_writer *writer, const char *key);

// Closes the innermost array or object.
WORLD_API void world_write_end(world_writer *writer);

// Closes the innermost object and sorts its members by their keys' bytes. Returns a key that occurs twice, or NULL.
WORLD_API const char *world_write_end_sorted(world_writer *writer);

// What has been written, once every container is closed.
WORLD_API world_value world_writer_value(const world_writer *writer);

WORLD_API void world_writer_clear(world_writer *writer);
WORLD_API void world_writer_free(world_writer *writer);

#endif
