// A frame that is being put together, and the two formats that it can be written in.

#ifndef PROTOCOL_STREAM_FRAME_H
#define PROTOCOL_STREAM_FRAME_H

#include "protocol/stream/picture.h"
#include "protocol/stream/stream.h"
#include "protocol/stream/wire.h"

typedef struct frame_step {
    const part *part;
    wire_action action;
} frame_step;

// An entity's transform as of the last frame.
typedef struct sent_pose {
    world_transform exact;
    double steps[3]; // the position on the grid, as a client of rounded frames counts it
} sent_pose;

// The news of one entity.
typedef struct frame_record {
    world_entity id;
    bool fresh;
    world_value identity; // absent if it is as it was
    ARRAY(frame_step) steps;
    sent_pose *sent;
    const world_transform *from, *to; // `to` is NULL if it has not moved, and `from` if the client has no transform
} frame_record;

typedef ARRAY(world_entity) frame_ids;

typedef struct frame {
    const picture *picture;
    double precision, steps_per_metre;
    uint64_t since; // the version that the client has
    bool reset, whole;
    stream_input input;
    frame_ids deleted, left;
    size_t record_count;
    world_buffer records;

    world_writer writer; // JSON's

    // Binary's
    bitset *named; // the sources whose names the client has
    size_t name_count, next_slot;
    world_buffer names, moves;
} frame;

// Records come in slot order. Ending appends the whole frame to `out`.
void frame_add_json(frame *self, const frame_record *record);
void frame_end_json(frame *self, world_buffer *out);
void frame_add_binary(frame *self, const frame_record *record);
void frame_end_binary(frame *self, world_buffer *out);

// In binary, a record of nothing but a transform, which may be as it was. Brings `sent` up to date.
void frame_add_move(frame *self, size_t slot, sent_pose *sent, const world_transform *to, bool is_first);

static inline bool frame_bits_differ(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) != 0;
}

#define POSE_DIFFERS(a, b, member) frame_bits_differ(&(a)->member, &(b)->member, sizeof(a)->member)

#endif
