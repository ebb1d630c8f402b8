// Going on with a recording in a new part, which begins with the world's state and so replays alone.

#ifndef REPLAYS_SUCCESSION_H
#define REPLAYS_SUCCESSION_H

#include <world/recording.h>

typedef struct succession succession;

// Whether the part has reached that size, and is mostly history, so that a large state does not roll over every tick.
bool succession_is_due(const world_recorder *recorder, uint64_t part_bytes);

// Begin and finish on the world's thread, and run on any. Throughout, the recorder must refuse inputs and have no job
// out, and the world must not step. `failure` is the error of a run that failed.
succession *succession_begin(world_recorder *recorder, world_value host_value, world_error *error);
bool succession_run(succession *self, const char *path, world_error *error);
void succession_finish(world_recorder *recorder, succession *self, const world_error *failure);

// For a file that a seek has brought `w` to the last tick of: a part that has only the first of the inputs after that
// tick. The file stays as it is, with all of them. Completing writes the part and frees the succession.
succession *succession_begin_without(world_replay *replay, world *w, uint64_t kept_inputs, world_value host_value,
                                     world_error *error);
bool succession_complete(succession *self, const char *path, world_error *error);

#endif
