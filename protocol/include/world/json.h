// JSON text to values and back.

#ifndef WORLD_JSON_H
#define WORLD_JSON_H

#include <world/value.h>

// Parses exactly one JSON value into `writer`, which is cleared first. Keys come out sorted, so their order in the
// text changes nothing. On failure the result is absent, and the error gives the line and column.
WORLD_API world_value world_json_parse(const char *text, size_t size, world_writer *writer, world_error *error);

// Appends compact JSON, with each number in the fewest digits that read back exactly. An absent value is null.
WORLD_API void world_json_print(world_value value, world_buffer *out);

// The same, laid out on indented lines for people to read.
WORLD_API void world_json_print_indented(world_value value, world_buffer *out);

#endif
