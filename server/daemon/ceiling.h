// Finds out when a world has outgrown --max-world-bytes. Running out of memory ends the daemon and all its worlds, and
// after a resume the same game code would do it again. None of this is state: the room only pauses.

#ifndef SERVER_CEILING_H
#define SERVER_CEILING_H

#include <world/world.h>

// Set the first, and zero the rest.
typedef struct ceiling {
    uint64_t most_bytes; // 0 for no limit
    uint64_t next_look_ns;
} ceiling;

// A quarter of the memory that the machine or the container has, since snapshots and caches come on top.
uint64_t ceiling_default_bytes(void);

// Ask before making ticks. It looks only now and then, but each time once it has said yes, which it also logs.
bool ceiling_is_passed(ceiling *self, world *w);

#endif
