// Reads a recording's records at any offset, through a window on the file.
//
// The file is read rather than mapped, so that one which shrinks meanwhile gives an error and not a signal.
//
// Over a folder of parts, an offset's high bits are a part's number, and reading on from where one part hands over
// leads into the next. So whatever walks records needs to know nothing of parts. One is open at a time.

#ifndef REPLAYS_SOURCE_H
#define REPLAYS_SOURCE_H

#include "base/array.h"
#include "replays/format.h"
#include "replays/parts.h"

#include <stdio.h>

enum { SOURCE_PART_SHIFT = 40, SOURCE_MAX_PART_NUMBER = (1 << 24) - 1 };

typedef struct source_part {
    parts_link link;
    uint64_t first_tick, started_ms;
    bool begins_inside_tick; // its first state has the inputs that end the part before
    bool follows_set_aside;
} source_part;

typedef struct source {
    FILE *file; // used only for its descriptor
    uint64_t size_bytes;
    uint64_t salt;
    world_buffer window;
    uint64_t window_offset;

    char *folder;             // NULL for a lone file
    ARRAY(source_part) parts; // oldest first
    size_t open_part;
    uint64_t base; // what is added to offsets in that one
} source;

// The payload lasts until the next read.
typedef struct record {
    uint8_t kind;
    uint64_t offset, next_offset;
    bytes_reader payload;
} record;

// Whether a path is meant as a recording, sound or not: it ends in ".replay", has the signature, or is a folder of
// parts. A stream is not looked into, which would consume it. Accepts NULL.
bool source_is_recording(const char *path);

// A pipe, such as "-" may be, is first copied to a temporary file. Close the source even if this fails.
bool source_open(source *from, const char *path, world_error *error);
void source_close(source *from);

// Once `parts` lists them, with the open file as the last.
void source_span_parts(source *from, const char *folder);
uint64_t source_part_base(const source_part *part);

// The bytes must lie within the open file, from whose start this offset counts. They last until the next read.
const uint8_t *source_bytes(source *from, uint64_t offset, size_t size, world_error *error);

// Fails with WORLD_DAMAGED unless a whole record begins there.
bool source_record(source *from, uint64_t offset, record *found, world_error *error);

// The same for a sound seal that is in memory already, as in most idle ticks. If it says no, ask source_record.
bool source_quick_seal(const source *from, uint64_t offset, uint64_t *hash);

// Looks backwards from the end for a sync mark or an end. If there is none, the kind found is 0.
bool source_last_mark(source *from, record *found, world_error *error);

// Sets the error for damage at an offset, and returns false.
bool source_damaged(uint64_t offset, const char *what, world_error *error);

#endif
