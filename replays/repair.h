// Saves what can be saved of a damaged recording. A recording has no gaps, so each unbroken stretch becomes one.

#ifndef REPLAYS_REPAIR_H
#define REPLAYS_REPAIR_H

#include "replays/replay.h"

typedef struct repair_stretch {
    uint64_t first_tick, last_tick;
    uint64_t broken_at;   // the offset of the bad record that ends it, or 0
    uint64_t lost_states; // keyframes in it that were damaged, which costs no tick
    uint64_t bridged;     // other places in it that were damaged, and that simulating showed to cost none
} repair_stretch;

typedef struct repair {
    world_replay *input;            // only its file and header
    world *world;                   // the caller's, which is overwritten
    uint64_t first_tick, last_tick; // that it is known to have had
    bool lacks_header;
    format_keyframe next; // where the next stretch begins
    bool has_next;
} repair;

// Fails if nothing can be saved. Close it either way. If `w` lacks the recording's plug-ins, more may be lost.
bool repair_open(repair *self, const char *path, world *w, world_error *error);

// While `has_next`: writes that stretch as a closed recording.
bool repair_save_next(repair *self, const char *path, bool overwrite, repair_stretch *saved, world_error *error);

void repair_close(repair *self);

#endif
