// Tells a world's probe what runs.

#ifndef RUNTIME_PROBE_H
#define RUNTIME_PROBE_H

#include <world/probe.h>

typedef struct probe_slot {
    world_probe_def def;
    bool on, detailed; // both are false while it is being told, so that it does not hear of itself
} probe_slot;

void probe_enter(world *w, const world_cause *cause);
void probe_leave(world *w, const world_cause *cause);
void probe_script_wrote(world *w);

// Runs `statement` as the cause that the remaining arguments initialise. `wanted` is `on` or `detailed`. Without such
// a probe it costs one branch, and the cause is not built.
#define PROBED(w, wanted, statement, ...)                                                                              \
    do {                                                                                                               \
        if (__builtin_expect((w)->probe.wanted, 0)) {                                                                  \
            const world_cause probed_cause = {__VA_ARGS__};                                                            \
            probe_enter(w, &probed_cause);                                                                             \
            statement;                                                                                                 \
            probe_leave(w, &probed_cause);                                                                             \
        } else {                                                                                                       \
            statement;                                                                                                 \
        }                                                                                                              \
    } while (0)

#endif
