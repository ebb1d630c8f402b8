// The runtime: a store, and the code that may change it. It knows the modules above it only as runtime_module.

#ifndef RUNTIME_RUNTIME_H
#define RUNTIME_RUNTIME_H

#include <world/world.h>

#include "runtime/behaviour.h"
#include "runtime/command.h"
#include "runtime/event.h"
#include "runtime/log.h"
#include "runtime/membership.h"
#include "runtime/missed_property.h"
#include "runtime/owner.h"
#include "runtime/plugin.h"
#include "runtime/probe.h"
#include "runtime/schedule.h"
#include "runtime/watchdog.h"
#include "store/store.h"

// A built-in part of the world, with caches and registries of its own. Every hook but `install` is optional.
typedef struct runtime_module {
    size_t state_bytes;
    void (*install)(world *w, void *state);
    void (*destroy)(void *state);

    // After the tick's inputs and before everything else.
    void (*begin_tick)(world *w, void *state);

    // Before a snapshot is written back: declares the tables that its state calls for.
    bool (*declare)(world *w, void *state, const world_snapshot *snapshot);

    // Checks what the module relies on, in state that may have come from a file.
    bool (*check_state)(world *w, void *state);

    // A snapshot has been written over the columns whose stamps are greater than `seen`.
    void (*restored)(world *w, void *state, uint64_t seen);

    // For runtime_validate.
    bool (*check_caches)(world *w, void *state);
} runtime_module;

enum { RUNTIME_MAX_MODULES = 16 };

struct world {
    store store;

    uint32_t depth;     // how many ticks, commands and callbacks are running inside one another
    uint32_t read_only; // how many of them may only observe
    bool direct;        // the outermost of them is a callback, with no tick or command around it
    bool started;       // set-up is over: the world has been stepped, restored or recorded
    bool stepping;      // a tick is being made, and its inputs are over
    bool recorded;      // it has a journal
    bool ending;        // it is being destroyed

    uint64_t occasions; // counts ticks, frames and outermost commands, to tell one from the next; not state

    // Rises with each tick that is made and each world_restore, but not with a roll-back, whose inputs stay recorded.
    uint64_t input_round;

    bitset unborn; // entities being created: listeners have not heard of them yet
    bitset dying;  // entities being deleted: they can still be read, but take no part in the hierarchy

    struct installed_module {
        const runtime_module *module;
        void *state;
    } modules[RUNTIME_MAX_MODULES];
    size_t module_count;

    world_settings settings; // as given to world_create
    world_schema *globals;
    world_schema *declarations;
    double ticks_owed; // the part of a tick that world_run carries over; not state

    schedule schedule;
    registry services;
    behaviour_set behaviours;
    membership membership;
    owner_watchers owner_watchers;
    event_bus events;
    command_table commands;
    log_sinks log;
    plugin_list plugins;
    probe_slot probe;
    watchdog watchdog;
    ARRAY(world_query *) queries;
    missed_properties missed_properties;
    arena code; // copies of definitions
    world_error error;
};

world *runtime_create(const world_settings *settings, const runtime_module *const *modules, size_t count,
                      world_error *error);

// Whether this thread keeps denormals and rounds to nearest.
bool runtime_floating_point_is_standard(void);

static inline void *runtime_state_of(const world *w, const runtime_module *module)
{
    const struct installed_module *installed = w->modules;
    while (installed->module != module) {
        installed++;
    }
    return installed->state;
}

static inline bool runtime_is_alive(const world *w, world_entity entity)
{
    return entity_exists(&w->store, entity) && !bitset_has(&w->dying, id_slot(entity));
}

static inline bool runtime_is_writable(const world *w)
{
    return w->read_only == 0 && (w->depth > 0 || !w->recorded);
}

// Each of these sets the world's error when the answer is no (permission.c).

bool runtime_refuse_write(world *w);

static inline bool runtime_may_write(world *w)
{
    return runtime_is_writable(w) || runtime_refuse_write(w);
}

// Also checks that the entity exists.
static inline bool runtime_may_change(world *w, world_entity entity)
{
    return runtime_may_write(w) && (entity_exists(&w->store, entity) || entity_fail_missing(entity, &w->error));
}

static inline bool runtime_is_setting_up(const world *w)
{
    return !w->started && w->depth == 0 && w->read_only == 0;
}

// Checks the moment and the name. `what` is for the message: "system".
bool runtime_may_register(world *w, const char *what, const char *name);

// Whether nothing is running, as stepping and snapshots need.
bool runtime_is_idle(world *w, const char *action);

// Whether an entity exists and is not being deleted.
bool runtime_check_alive(world *w, world_entity entity);

// Whether deleting an entity may run anything, so that each must be told through runtime_release_entity.
bool runtime_watches_deletion(world *w);

// Detaches the behaviours of an entity that is being deleted, and drops whatever else it owns or belongs to.
void runtime_release_entity(world *w, world_entity entity);

bool runtime_has_room_to_enter(world *w);

// Goes around users' code that can call back in, so that it cannot overflow the stack.
bool runtime_enter(world *w);

static inline void runtime_leave(world *w)
{
    w->depth--;
    w->direct &= w->depth > 0;
}

// Checks a value from users' C code and, if it is not canonical, points it at a canonical copy in `scratch`.
bool runtime_accept_value(world *w, world_value *value, world_writer *scratch);
bool runtime_accept_text(world *w, const char *text);

// The first whole number of ticks that is not short of `ticks`, but for rounding errors (tick.c).
uint64_t runtime_ticks_to_reach(double ticks);

// Globals (globals.c)

enum { GLOBAL_TICK, GLOBAL_RATE, GLOBAL_SEED, GLOBAL_RULES, GLOBAL_GRAVITY, GLOBAL_DRAWS };

bool globals_install(world *w);
bool globals_check(world *w);

// Fails if they are newer than this release's. Ask first: what a later release stored may hold much else that is
// unknown.
bool globals_admit_rules(world *w, double rules);

// Applies a level's `settings`, whose rules have been admitted. Only the first level sets the rate, seed and rules.
bool globals_apply_settings(world *w, world_value settings, bool is_first);

// The tick that whatever happens now is part of.
static inline uint64_t runtime_current_tick(const world *w)
{
    return COLUMN_GET(&w->globals->columns[GLOBAL_TICK], uint64_t, 0) + 1;
}

// Components that levels declare (declaration.c)

void declarations_install(world *w);

// False, with nothing changed, unless `word` is the name of one.
bool declarations_read_visibility(world_value word, world_visibility *visibility);

// Reads an object of fields as `schemas` has them. They point into it and into `memory`.
bool declarations_read_fields(world_value declaration, world_fields *fields, arena *memory, world_error *error);

// Makes a level's `schemas` the declared ones. Those that entities still have stay, and cannot change.
bool declarations_replace(world *w, world_value schemas);

// In turn, these make the store's components agree with the table of declarations, after a snapshot has changed it.
void declarations_retire_outdated(world *w);
bool declarations_add_missing(world *w);

// Restoring (restore.c)

// Writes a snapshot of this very world back, in the middle of a command that has failed.
void runtime_roll_back(world *w, const world_snapshot *snapshot);

// Around a change that is all or nothing, but cannot be checked first. Observers hear of its events afterwards, and
// only if it stood. No loop, hook or other attempt may be running. The second releases the snapshot.
world_snapshot *runtime_begin_attempt(world *w);
void runtime_end_attempt(world *w, world_snapshot *before, bool succeeded);

// Queries (query.c)

// Resolves the names, and warns once if they do not all exist.
bool runtime_prepare_query(world *w, world_query *query);

#endif
