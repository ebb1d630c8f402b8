// Keeps count of the ticks' worth of time that a world's clock has let go, and decides when that is worth a line in the
// log. None of it is state: a slowed world makes the same ticks, later. A zeroed one has skipped nothing.

#ifndef SERVER_OVERLOAD_H
#define SERVER_OVERLOAD_H

#include <stdbool.h>
#include <stdint.h>

typedef struct overload {
    uint64_t skipped_ticks;
    uint64_t untold_ticks;   // of the present spell
    uint64_t lasts_until_ns; // when that spell ends, if nothing more is skipped
    uint64_t quiet_until_ns;
} overload;

// Returns how many ticks to tell of now: a second's worth at least and once a minute at most, or else 0.
uint64_t overload_note_skip(overload *self, uint64_t ticks, uint32_t rate, uint64_t now_ns);

// Whether any were skipped in the last 5 s.
bool overload_is_present(const overload *self, uint64_t now_ns);

#endif
