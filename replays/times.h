// When ticks were made. Between the points that a recording holds, ticks are taken to follow at the world's rate, so a
// point is written only where that would be wrong: when the clock starts, stops, slips or races.

#ifndef REPLAYS_TIMES_H
#define REPLAYS_TIMES_H

#include "replays/appender.h"

typedef struct time_point {
    uint64_t tick;
    uint64_t time_ms; // since 1970, UTC
} time_point;

// Set the rate, and zero the rest.
typedef struct timekeeper {
    uint32_t rate;
    time_point written, latest;
} timekeeper;

// Call it before adding the tick's seal.
void times_note_tick(timekeeper *keeper, appender *file, time_point made);

// Writes the latest tick's time, if readers would otherwise get it wrong.
void times_settle(timekeeper *keeper, appender *file);

// The last tick made by then, or else the first; and about when that was made. Reads one keyframe interval at most.
bool times_find(world_replay *replay, uint64_t time_ms, time_point *found, world_error *error);

#endif
