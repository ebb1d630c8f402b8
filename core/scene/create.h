// Creating an entity. It goes in stages, so that a level can take all its entities through one before the next.

#ifndef SCENE_CREATE_H
#define SCENE_CREATE_H

#include "scene/scene.h"

// What to create. The text and the values are canonical, and borrowed.
typedef struct creation {
    const char *kind, *key, *name; // NULL or "" for none
    world_value tags, components, params, overrides;
    world_entity parent;
    const char *parent_key; // a key or a name, if the parent is not given by id
    bool persistent;
    uint8_t placed; // a bit for each field of the transform that was given, and so wins over a prefab's
    world_transform transform;
    const char *owner; // a player, or NULL; a prefab's parts get it too
    bool is_avatar;
    bool is_input; // it is what a command from outside asks for, so nothing else is running
} creation;

// The parameters of the `create` command.
extern const world_fields creation_fields;

bool creation_from_data(world *w, const world_datum *data, creation *out);
bool creation_from_value(world *w, world_value params, creation *out);

// Writes the parameters of the `create` command.
void creation_write(const creation *wanted, world_writer *writer);

// The values that a definition from C needs, to become a creation.
typedef struct creation_scratch {
    world_writer tags, components, params, overrides;
} creation_scratch;

// In a definition, a rotation or a scale of all zeroes stands for the default.
static inline world_transform creation_default_transform(world_transform given)
{
    world_quat q = given.rotation;
    world_vec3 s = given.scale;
    if (q.w == 0 && q.x == 0 && q.y == 0 && q.z == 0) {
        given.rotation.w = 1;
    }
    if (s.x == 0 && s.y == 0 && s.z == 0) {
        given.scale = (world_vec3){1, 1, 1};
    }
    return given;
}

bool creation_from_def(world *w, const world_entity_def *def, creation_scratch *scratch, creation *out);
void creation_scratch_free(creation_scratch *scratch);

// The factory of a kind that is no prefab.
const world_factory_def *creation_find_factory(world *w, const creation *wanted);

// Checks the name, and that the key is free.
bool creation_check_identity(world *w, const creation *wanted);

// Checks the kind, its params and the components.
bool creation_check_contents(world *w, const creation *wanted);

// Takes a slot, and gives it the key, name, tags and transform. Changes nothing if it fails.
world_entity creation_begin(world *w, const creation *wanted);

// Puts a new entity under `parent`; or, if that is 0, has it wait for the key that it names, if any.
void creation_place(world *w, world_entity entity, const creation *wanted, world_entity parent);

// Runs the factory and sets the components.
bool creation_fit_out(world *w, world_entity entity, const creation *wanted);

void creation_announce(world *w, world_entity entity, const char *kind);

// After the checks: begins an attempt if they have left a doubt about an input, and otherwise gives NULL.
world_snapshot *creation_begin_attempt(world *w, const creation *wanted);

// All the stages. An input that the engine refuses changes nothing. Otherwise, what fails after the checks is deleted,
// and has used up its ids.
world_entity creation_run(world *w, const creation *wanted);

// creation_queue.c

void creation_queue_install(world *w, scene *self);
void creation_queue_flush(world *w, scene *self);

// The level has gone, so the creations that are not persistent fail.
void creation_queue_end_level(world *w, scene *self);

#endif
