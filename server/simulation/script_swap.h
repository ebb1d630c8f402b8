// --scripts: edited scripts take the place of a recording's, from a tick on.

#ifndef SERVER_SCRIPT_SWAP_H
#define SERVER_SCRIPT_SWAP_H

#include <world/recording.h>

#include "server/cli/cli.h"

extern const cli_option script_swap_options[];

// A zeroed one swaps nothing.
typedef struct script_swap {
    const char *folder;
    uint64_t tick;                      // the last that is as recorded
    ARRAY(struct swapped_file *) files; // each is read once, so that every pass over a tick gives the same
    world_writer listed;                // the world's scripts, before the input in hand
    world_writer params;
} script_swap;

// If the call asks for a swap, sends the replay on that detour; `swap` must then stay in place while it is used.
// `tick` is the default of --scripts-from.
bool script_swap_open(script_swap *swap, const cli_call *call, world_replay *replay, uint64_t tick, world_error *error);

// Swaps them now, as the replay does when it leaves that tick.
bool script_swap_apply(script_swap *swap, world *w, world_error *error);

void script_swap_free(script_swap *swap);

#endif
