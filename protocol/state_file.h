// Reads and compares state files, as `run --state` writes them.

#ifndef PROTOCOL_STATE_FILE_H
#define PROTOCOL_STATE_FILE_H

#include <world/world.h>

// The value lies in `memory`. On failure it is absent, and the error names the file.
world_value state_file_read(const char *path, world_writer *memory, world_error *error);

// Visits the differences in the order of world_diff, and then those of what the files derive, such as world poses.
// `w` only tells which fields are vectors. The visitor cannot stop it.
void state_file_diff(world *w, world_value a, world_value b, world_difference_visitor *visit, void *context);

#endif
