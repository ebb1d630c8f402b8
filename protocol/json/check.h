// The strict reading of JSON's grammar, which text must pass before cJSON sees it.
//
// cJSON accepts much that is not JSON, silently cuts some strings short, and says of an error only where it stopped.

#ifndef PROTOCOL_JSON_CHECK_H
#define PROTOCOL_JSON_CHECK_H

#include <world/error.h>

#include "base/array.h"

enum {
    JSON_MAX_NUMBER_BYTES = 63, // cJSON reads no further
    JSON_LARGE_BYTES = 16 << 10,
};

// The offsets of the arrays and objects longer than JSON_LARGE_BYTES, ascending.
typedef ARRAY(size_t) json_offsets;

// Refuses everything but keys that occur twice. The caller frees `large` either way.
bool json_check(const char *text, size_t size, json_offsets *large, world_error *error);

static inline bool json_is_space(char character)
{
    return character == ' ' || character == '\n' || character == '\r' || character == '\t';
}

#endif
