// The strict reading of JSON's grammar, which text must pass before cJSON sees it.
//
// cJSON accepts much that is not JSON, silently cuts some strings short, and says of an error only where it stopped.

#ifndef PROTOCOL_JSON_CHECK_H
#define PROTOCOL_JSON_CHECK_H

#include <world/error.h>

enum { JSON_MAX_NUMBER_BYTES = 63 }; // cJSON reads no further

// Refuses everything but keys that occur twice.
bool json_check(const char *text, size_t size, world_error *error);

static inline bool json_is_space(char character)
{
    return character == ' ' || character == '\n' || character == '\r' || character == '\t';
}

#endif
