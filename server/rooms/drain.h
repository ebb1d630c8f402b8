// A daemon that drains takes no new worlds, and shuts down when the last of its games is over.

#ifndef SERVER_DRAIN_H
#define SERVER_DRAIN_H

#include <stdbool.h>
#include <uv.h>

enum { DRAIN_MAX_SECONDS = 7 * 24 * 3600 };

struct roster;

// Zero it.
typedef struct drain {
    bool begun;
    uint64_t deadline_ms; // on the loop's clock
    uv_timer_t timer;
} drain;

// On the roster's thread. After `seconds`, unless that is 0, it shuts down anyway. Of two deadlines, the earlier holds.
void drain_begin(struct roster *worlds, double seconds);

// How many worlds a drain would wait for.
size_t drain_count_games(const struct roster *worlds);

#endif
