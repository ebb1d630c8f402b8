// The state stream's encoder: see docs/state-stream.md. A world has one streamer, and each subscriber a stream.
//
// A frame holds what differs from that stream's last, so one that is asked for seldom gets merged changes, and a
// stream's memory follows only from how many entities its client has.

#ifndef PROTOCOL_STREAM_STREAM_H
#define PROTOCOL_STREAM_STREAM_H

#include <world/world.h>

typedef struct streamer streamer;
typedef struct stream stream;

typedef enum stream_format { STREAM_JSON, STREAM_BINARY } stream_format;

// It is copied.
typedef struct stream_def {
    world_viewer viewer;
    stream_format format;
    double precision;       // 0 is exact
    world_value components; // a list of names, or absent for all
    double radius;          // 0 for the whole world
    world_entity around;    // 0 for the avatar
} stream_def;

// The last numbered write that has been applied.
typedef struct stream_input {
    bool exists;
    uint64_t seq, tick;
} stream_input;

typedef struct stream_outcome {
    bool has_news;        // more than a tick and an input; otherwise the frame need not be delivered
    bool whole;           // nothing is waiting to enter
    size_t entered_bytes; // roughly
} stream_outcome;

streamer *streamer_create(world *w);
void streamer_destroy(streamer *self); // accepts NULL

// Call it between ticks, before making frames, whenever the world may have changed.
void streamer_catch_up(streamer *self);

stream *stream_create(const stream_def *def);
void stream_destroy(stream *self); // accepts NULL

// Appends the next frame to `out`. Entities stop entering once they have taken `allowance_bytes`.
stream_outcome stream_write(stream *self, streamer *shared, stream_input input, size_t allowance_bytes,
                            world_buffer *out);

#endif
