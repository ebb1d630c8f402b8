#include "server/serve/branch.h"

#include <inttypes.h>

#include "server/simulation/ending.h"
#include "server/simulation/moment.h"
#include "server/simulation/script_swap.h"
#include "server/simulation/simulation.h"

const cli_option branch_options[] = {
    {.name = "from", .value = "FILE", .description = "Start from a moment of this recording, into a new one."},
    {.name = "at", .value = "TICK|TIME", .description = "That moment. Default: its last tick."},
    {0},
};

bool branch_check_options(const cli_call *call, world_error *error)
{
    static const char *const needing[] = {"at", "scripts", "scripts-from", NULL};
    static const char *const ruled_out[] = {"resume", "rate", "seed", "rules", NULL};
    return cli_given(call, "from") ? cli_refuse_given(call, ruled_out, "cannot be used with --from", error)
                                   : cli_refuse_given(call, needing, "needs --from", error);
}

static bool reach(const cli_call *call, world_replay *replay, script_swap *swap, world *w, world_error *error)
{
    uint64_t tick = world_replay_describe(replay)->last_tick;
    if (!moment_read(call, "at", replay, &tick, error) || !script_swap_open(swap, call, replay, tick, error)) {
        return false;
    }
    if (swap->tick > tick) {
        world_error_set(error, WORLD_INVALID, "tick %" PRIu64 " is after the branch, at %" PRIu64, swap->tick, tick);
        return cli_blame(call, "scripts-from", error);
    }
    if (world_replay_seek(replay, w, tick, error) != WORLD_REPLAY_OK ||
        (swap->folder != NULL && swap->tick == tick && !script_swap_apply(swap, w, error))) {
        return false;
    }
    cli_note("branching from %s at tick %" PRIu64, cli_text(call, "from"), tick);
    return true;
}

world *branch_open(const cli_call *call, world_error *error)
{
    const char *path = cli_text(call, "from");
    world_replay *replay = world_replay_open(path, error);
    if (replay == NULL) {
        return NULL;
    }
    ending_warn(path, world_replay_describe(replay));
    script_swap swap = {0};
    world *w = simulation_create(call, &world_replay_describe(replay)->settings, error);
    if (w != NULL && !reach(call, replay, &swap, w, error)) {
        world_destroy(w);
        w = NULL;
    }
    world_replay_close(replay);
    script_swap_free(&swap);
    return w;
}
