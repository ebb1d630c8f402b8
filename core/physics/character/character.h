// Characters: kinematic capsules that walk. They move after the bodies, against where those have gone.

#ifndef PHYSICS_CHARACTER_CHARACTER_H
#define PHYSICS_CHARACTER_CHARACTER_H

#include "physics/character/mover.h"
#include "runtime/event.h"

enum {
    CHARACTER_RADIUS,
    CHARACTER_HEIGHT,
    CHARACTER_SPEED,
    CHARACTER_ACCELERATION,
    CHARACTER_AIR_ACCELERATION,
    CHARACTER_JUMP_SPEED,
    CHARACTER_STEP_HEIGHT,
    CHARACTER_SLOPE_LIMIT,
    CHARACTER_GRAVITY_SCALE,
    CHARACTER_PUSH_FORCE,
    CHARACTER_FACES_MOVE,
    CHARACTER_PLAYER,
    CHARACTER_MOVE_ACTION,
    CHARACTER_JUMP_ACTION,
    CHARACTER_MOVE,
    CHARACTER_JUMP,
    CHARACTER_VELOCITY,
    CHARACTER_GROUNDED,
    CHARACTER_GROUND,
};

// How a character stood at the end of the last tick. The ground's pose is as the character's parent sees it, so that
// a ground that moves with the parent does not carry the character a second time.
enum { FOOTING_OWN_POSITION, FOOTING_GROUND_POSITION, FOOTING_GROUND_ROTATION, FOOTING_RISE };

typedef struct character_report {
    const event_def *event;
    world_entity entity, ground;
    float speed;
} character_report;

typedef struct character_set {
    world_schema *schema, *footings;
    node_list riders; // those whose `ridden` is set
    node_list moved;
    slot_set displaced;          // those of them whose pose changes
    ARRAY(world_quat) rotations; // which those get, by slot
    surroundings near;
    ARRAY(character_report) reports;
} character_set;

struct physics;

// component.c

void characters_install(struct physics *self);
void characters_free(character_set *self);

// Makes the entity's body and collider agree with its `character`.
void character_fit(struct physics *self, size_t slot);

// character.c

// Before contacts are found: tells the mirror which body each character rides.
void characters_mount(struct physics *self);

void characters_step(struct physics *self);
void characters_emit(struct physics *self);

extern const event_def character_jump_event, character_land_event;

#endif
