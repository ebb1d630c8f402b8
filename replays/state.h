// A keyframe's state record: the host's value and a snapshot, compressed together. Any thread may call these.

#ifndef REPLAYS_STATE_H
#define REPLAYS_STATE_H

#include "replays/format.h"

// Appends the payload, and gives its size before compression.
bool state_pack(const world_snapshot *snapshot, world_value host_value, world_buffer *payload, uint64_t *state_bytes,
                world_error *error);

// Returns the snapshot, or NULL, and writes the host's value if there is one.
world_snapshot *state_unpack(bytes_reader payload, uint64_t state_bytes, world_writer *host_value, world_error *error);

// The `state_bytes` that the payload itself gives, for when its keyframe is lost. Too many to unpack if it gives none.
uint64_t state_claimed_bytes(bytes_reader payload);

#endif
