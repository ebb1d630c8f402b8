// What the files of the JSON parser share.
//
// Each step takes where its token begins and returns where that ends, or NULL once it has set the error. The text need
// not end with a NUL.

#ifndef PROTOCOL_JSON_READER_H
#define PROTOCOL_JSON_READER_H

#include <world/value.h>

enum { JSON_END = -1 };

typedef struct json_reader {
    const char *text, *end;
    const char **open; // where each unclosed array and object begins
    size_t depth;
    int closer; // the bracket that ends the innermost, or 0
    world_writer *writer;
    world_error *error;
    bool has_duplicate; // the error says so already
} json_reader;

static inline int json_peek(const json_reader *reader, const char *at)
{
    return at < reader->end ? (uint8_t)*at : JSON_END;
}

static inline bool json_is_space(int byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

static inline bool json_is_digit(int byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool json_is_word_byte(int byte)
{
    return json_is_digit(byte) || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || byte == '_';
}

bool json_begins_with(const json_reader *reader, const char *at, const char *prefix);

// Writes a number (number.c).
const char *json_read_number(const json_reader *reader, const char *start);

// Writes a string without its tag, whatever it holds (string.c).
const char *json_read_string(const json_reader *reader, const char *start);

// Faults (fault.c). All but the last return NULL.

WORLD_PRINTF(3) const char *json_refuse(const json_reader *reader, const char *at, const char *format, ...);

// A NUL, or a byte that is not UTF-8.
const char *json_refuse_byte(const json_reader *reader, const char *at);

// These name what stands in the place of `expected`, or of a value.
const char *json_refuse_token(const json_reader *reader, const char *at, const char *expected);
const char *json_refuse_value(const json_reader *reader, const char *at);

// The object is whole and well formed.
void json_blame_duplicate(const json_reader *reader, const char *object, const char *key);

#endif
