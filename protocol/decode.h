// Users' text, however their editor or shell saved it. Every reader of a text file goes through here.

#ifndef PROTOCOL_DECODE_H
#define PROTOCOL_DECODE_H

#include <world/buffer.h>
#include <world/error.h>

// Turns the buffer, in place, into UTF-8 with no byte order mark, whose lines end in LF. It may hold UTF-8 or UTF-16 of
// either byte order, with or without a mark. UTF-8 is passed on unchecked, for its reader to check.
bool decode_text(world_buffer *text, world_error *error);

// 3 if the text begins with UTF-8's byte order mark, or else 0.
size_t decode_utf8_mark_size(const char *text, size_t size);

// Both count from 1, and a column counts characters.
typedef struct decode_place {
    size_t line, column;
} decode_place;

decode_place decode_place_of(const char *text, size_t offset);

// Puts "line 3, column 7" in front of the message. Returns false.
bool decode_blame(const char *text, size_t offset, world_error *error);

#endif
