// worldd's simulation: an entity-component world, stepped at a fixed rate.
//
//     state[n] = step(state[n-1], inputs[n])
//
// holds bit for bit on every compiler and little-endian CPU. This header brings in the whole core, which does no I/O.
// For files, add <world/level_file.h>, <world/json.h> or <world/recording.h>.

#ifndef WORLD_WORLD_H
#define WORLD_WORLD_H

#include <world/asset.h>
#include <world/command.h>
#include <world/diff.h>
#include <world/entity.h>
#include <world/event.h>
#include <world/input.h>
#include <world/level.h>
#include <world/log.h>
#include <world/object.h>
#include <world/physics.h>
#include <world/player.h>
#include <world/presentation.h>
#include <world/probe.h>
#include <world/service.h>
#include <world/snapshot.h>
#include <world/subscription.h>
#include <world/system.h>
#include <world/timer.h>

#define WORLD_MAX_RATE 10000

// Zero is the default. A rate, seed or rules given here win over a level's.
typedef struct world_settings {
    uint32_t rate;        // ticks per second: 60
    uint64_t seed;        // 1; at most WORLD_MAX_INTEGER
    bool zero_seed;       // a seed of 0 is meant
    uint32_t rules;       // the simulation's behaviour: the newest. Pin it wherever hashes are kept.
    double max_frame;     // the most time that one world_advance simulates: 0.1 s
    bool portable;        // leave the CPU's vector extensions unused; the results are the same
    bool rebuild_scripts; // a check: make the Lua state afresh at every tick; the results are the same
    WORLD_RESERVED;
} world_settings;

// `settings` and `error` may be NULL. Fails on a setting out of range, or if the thread's floating-point mode is not
// IEEE's default, as after loading a library built with -ffast-math.
WORLD_API world *world_create(const world_settings *settings, world_error *error);

// Accepts NULL.
WORLD_API void world_destroy(world *w);

// Makes one tick. Like the next two, it fails inside a tick, a command or a listener.
WORLD_API bool world_step(world *w);

// Scripts have a budget of instructions, which bounds time only loosely, and the core has no clock. So while they run,
// a watchdog is asked now and then whether they have run for too long. `is_first` marks its first call of a tick, a
// frame or a command.
//
// If it says so, or scripts run out of memory, the tick is discarded: world_step fails with WORLD_LIMIT, and the world
// is as it was before the call. For that, a world with both a watchdog and scripts takes a snapshot before each tick.
// Where there is none to go back to, as in a command, the world refuses ticks and inputs until it is restored.
typedef bool world_watchdog(bool is_first, void *context);
WORLD_API void world_set_watchdog(world *w, world_watchdog *is_overdue, void *context);

// Makes the ticks that fit in `seconds`, as fast as it can, and returns how many. A part of a tick is carried over to
// the next call: at 60 Hz, 1.0 is 60 ticks, and so is ten times 0.1.
WORLD_API uint64_t world_run(world *w, double seconds);

// For a frame loop: as world_run, with `real_dt` capped at `max_frame`; then world_present.
WORLD_API uint64_t world_advance(world *w, double real_dt);

// Runs the frame hooks of services, then those of behaviours, then the frame callbacks. They can read but not write,
// so how often this is called cannot change a result.
WORLD_API bool world_present(world *w, double real_dt);

// How many whole ticks fit in `seconds`, as world_run counts them when it carries nothing over.
WORLD_API uint64_t world_ticks_in(const world *w, double seconds);

// The number of finished ticks. Tick 0 is the loaded level.
WORLD_API uint64_t world_tick(const world *w);

WORLD_API uint32_t world_rate(const world *w);
WORLD_API uint64_t world_seed(const world *w);
WORLD_API uint32_t world_rules(const world *w);
WORLD_API world_vec3 world_gravity(const world *w);

// The hash of the whole state as it is now. It costs what changed since the last one.
WORLD_API uint64_t world_hash(world *w);

#endif
