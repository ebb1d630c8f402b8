// Behaviours. Each kind has two tables, for those on the world and those on entities, so a phase is a plain loop over
// the rows of the kinds that have its hook.

#ifndef RUNTIME_BEHAVIOUR_H
#define RUNTIME_BEHAVIOUR_H

#include <world/system.h>

#include "runtime/instance.h"

enum { BEHAVIOUR_ENTITY, BEHAVIOUR_STATUS, BEHAVIOUR_FROM_LEVEL, BEHAVIOUR_FIRST_PARAM };

// No attached behaviour has a status of zero, so whatever makes one ready to start, a restore too, stamps its page.
enum {
    BEHAVIOUR_LEAVING, // while its detach hook runs
    BEHAVIOUR_NEW,
    BEHAVIOUR_RUNNING,
    BEHAVIOUR_NEW_DISABLED,
    BEHAVIOUR_DISABLED,
    BEHAVIOUR_NEW_FAULTED, // disabled by an error in its script
    BEHAVIOUR_FAULTED,
};

typedef enum behaviour_scope { SCOPE_WORLD, SCOPE_ENTITY, SCOPE_COUNT } behaviour_scope;

typedef struct behaviour_kind {
    world_behaviour_def def;
    world_schema *rows[SCOPE_COUNT];
    size_t need_count;
    blob *declaration; // of a script's fields; NULL for a kind in C

    // behaviour_needs.c: what each need's name meant at this schema_epoch
    uint64_t needs_epoch;
    struct named_need {
        world_schema *component;
        struct behaviour_kind *behaviour;
        world_instance service;
    } named[WORLD_MAX_NEEDS];
} behaviour_kind;

typedef ARRAY(world_instance) instance_list;

typedef struct behaviour_set {
    registry kinds;
    uint64_t statuses_seen; // no page with this stamp or less holds one that is ready to start
} behaviour_set;

static inline uint32_t behaviour_status(world_instance instance)
{
    return COLUMN_GET(&instance.schema->columns[BEHAVIOUR_STATUS], uint32_t, id_slot(instance.id));
}

static inline void behaviour_set_status(world_instance instance, uint32_t status)
{
    column_write_plain(&instance.schema->columns[BEHAVIOUR_STATUS], id_slot(instance.id), &status, sizeof status);
}

static inline bool behaviour_awaits_start(world_instance instance)
{
    uint32_t status = behaviour_status(instance);
    return status == BEHAVIOUR_NEW || status == BEHAVIOUR_NEW_DISABLED || status == BEHAVIOUR_NEW_FAULTED;
}

static inline world_entity behaviour_entity(world_instance instance)
{
    return COLUMN_GET(&instance.schema->columns[BEHAVIOUR_ENTITY], world_entity, id_slot(instance.id));
}

static inline size_t behaviour_first_state(const behaviour_kind *kind)
{
    return BEHAVIOUR_FIRST_PARAM + kind->def.params.count;
}

// behaviour.c

// Makes a kind's two tables, or brings back those of its declaration.
bool behaviour_add_tables(world *w, behaviour_kind *kind);

// NULL, with an error that suggests the nearest name, if there is none.
behaviour_kind *behaviour_require_kind(world *w, const char *name);

// NULL if the instance is not a behaviour's.
behaviour_kind *behaviour_kind_of(const world *w, world_instance instance);

// The first on an entity, or on the world (0), at or after a slot.
world_instance behaviour_find(const behaviour_kind *kind, world_entity entity, size_t from);

bool behaviour_check_attached(world *w, world_instance instance);

void behaviour_enable(world_instance instance, bool enabled);

// Attaching has two steps, so that behaviours which come together may need one another: the row, then the hook.
world_instance behaviour_add(world *w, behaviour_kind *kind, world_entity entity);
void behaviour_announce(world *w, behaviour_kind *kind, world_instance instance);

// Writes the data that were given to the fields from `first` on.
void behaviour_write_given(world_instance instance, size_t first, const world_datum *data, size_t count);

// Detaches all of an entity's; or, for 0, those that the level put on the world.
void behaviours_detach_all(world *w, world_entity entity);

// Puts `behaviour "NAME" on entity 7` in front of the world's error. Returns false.
bool behaviour_fail_at(world *w, const behaviour_kind *kind, world_entity entity);

bool behaviours_check_state(world *w);

// behaviour_declaration.c

// Makes these the kinds that follow those in C, in place of the last such. Rows go over to the kind of the same name,
// with their ids. The caller owns the kinds and has checked their names and fields. No hook may be running.
bool behaviours_declare(world *w, behaviour_kind *const *kinds, size_t count);

// Puts the declared kinds behind one that has just been registered.
void behaviours_keep_declared_last(world *w);

// behaviour_needs.c

// Whether all that is not optional is there, or is among `coming`, a list of objects with a `name`.
bool behaviour_check_needs(world *w, behaviour_kind *kind, world_entity entity, world_value coming);

// False if one that is not optional is missing; it is then zeroes. Leaves the world's error alone.
bool behaviour_resolve_needs(world *w, behaviour_kind *kind, world_entity entity, world_dependency *needs);

// behaviour_hooks.c

// Runs `attach` or `detach`, which need not have all their needs.
void behaviour_run_hook(world *w, behaviour_kind *kind, world_instance instance, world_hook *hook);

void behaviours_start(world *w);
void behaviours_update(world *w, world_phase phase);
void behaviours_present(world *w, float dt);

#endif
