// The bytes of a recording, with no I/O. docs/recordings.md describes the same for other readers.
//
// A record is a kind, a varint size, a payload and a checksum. The checksum is seeded with the file's random salt and
// the record's offset, so a record passes only where it was written. That is also what lets a reader find the last
// mark by looking backwards: nothing inside a payload can pose as one.

#ifndef REPLAYS_FORMAT_H
#define REPLAYS_FORMAT_H

#include "base/bytes.h"

#include <world/recording.h>

#define FORMAT_MAX_PAYLOAD_BYTES (UINT64_C(2) << 30)
#define FORMAT_MAX_STATE_BYTES (UINT64_C(4) << 30) // decompressed

enum {
    FORMAT_MAGIC_BYTES = 8,
    FORMAT_PREAMBLE_BYTES = 28,
    FORMAT_MAX_HEAD_BYTES = 1 + BYTES_MAX_VARINT,
    FORMAT_CHECKSUM_BYTES = 4,
    FORMAT_MARK_PAYLOAD_BYTES = 24,
    FORMAT_MARK_BYTES = 2 + FORMAT_MARK_PAYLOAD_BYTES + FORMAT_CHECKSUM_BYTES,
    FORMAT_SEAL_BYTES = 2 + sizeof(uint64_t) + FORMAT_CHECKSUM_BYTES,
    FORMAT_MAX_LINKS = 65,
};

// Readers pass over kinds that they do not know. Zero is never one.
typedef enum record_kind {
    RECORD_HEADER = 1,
    RECORD_INPUTS,
    RECORD_SEAL,
    RECORD_STATE,
    RECORD_KEYFRAME,
    RECORD_SYNC,
    RECORD_END,
    RECORD_TRACE,
    RECORD_LAST_STATE,
    RECORD_TIME,
    RECORD_KINDS_END,
} record_kind;

typedef struct format_preamble {
    uint32_t format, rules;
    uint64_t salt;
} format_preamble;

bool format_has_magic(const uint8_t *bytes, size_t size);
void format_put_preamble(world_buffer *out, format_preamble preamble);

// `size` is less than FORMAT_PREAMBLE_BYTES only if the file is.
bool format_take_preamble(const uint8_t *bytes, size_t size, format_preamble *preamble, world_error *error);

// `offset` is where in the file the record begins. For a check, `size` includes the checksum.
void format_put_record(world_buffer *out, uint64_t salt, uint64_t offset, record_kind kind, const void *payload,
                       size_t size);
bool format_check_record(const uint8_t *bytes, size_t size, uint64_t salt, uint64_t offset);

// Whether the FORMAT_SEAL_BYTES there are a seal that passes.
bool format_is_seal(const uint8_t *bytes, uint64_t salt, uint64_t offset);

// A place between two records, with what a reader needs to go on from there. The payload of a sync mark or an end.
typedef struct format_mark {
    uint64_t offset;
    uint64_t tick;     // the last one sealed before it
    uint64_t keyframe; // the offset of the last one before it, or 0
} format_mark;

void format_put_mark(world_buffer *out, uint64_t salt, uint64_t offset, record_kind kind, format_mark mark);
format_mark format_take_mark(bytes_reader *payload);

typedef struct format_link {
    uint64_t offset, tick, time_ms;
} format_link;

// Keyframe n links to n - 1 and to each number that clearing its lowest set bits leaves: 7 links to 0, 4 and 6.
// So any keyframe is a few small reads from the last, and no index has to be rewritten.
typedef struct format_keyframe {
    uint64_t number, tick, time_ms, hash;
    uint64_t read_on;                    // where the next tick's records begin
    uint64_t state_offset, state_bytes;  // its state record, and the size of that once decompressed
    format_link links[FORMAT_MAX_LINKS]; // oldest first
} format_keyframe;

size_t format_link_count(uint64_t number);

// Gives `next` its number and links, as the keyframe after `last`, which lies at `last_offset`.
void format_link_keyframe(format_keyframe *next, const format_keyframe *last, uint64_t last_offset);

void format_put_keyframe(world_buffer *payload, const format_keyframe *keyframe);

// Fails unless everything that it points to lies before `offset`, its own.
bool format_take_keyframe(bytes_reader *payload, uint64_t offset, format_keyframe *keyframe);

// `previous` is the input before it in the same record, or NULL.
void format_put_input(world_buffer *payload, const world_request *input, const world_request *previous);

// `input` holds the one before it in the same record, or zeroes. It comes to point into the payload.
bool format_take_input(bytes_reader *payload, world_request *input);

#endif
