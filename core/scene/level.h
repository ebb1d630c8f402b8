// What a level is made of. Each module adds the members that it understands.

#ifndef SCENE_LEVEL_H
#define SCENE_LEVEL_H

#include <world/schema.h>

#include "runtime/event.h"

struct level_export;

// Each hook is optional, and gets the member's value: absent if the level leaves it out. If one fails, the level is
// refused and the state rolled back.
typedef struct level_section {
    const char *name;
    world_shape shape;
    bool (*clear)(world *w, world_value member);  // the last level's entities are about to go
    bool (*before)(world *w, world_value member); // they are gone, and the new ones do not exist yet
    bool (*after)(world *w, world_value member);  // the new ones are whole, but not yet announced
    void (*loaded)(world *w);                     // the level stands, and level:loaded comes next

    // Writes the member as the world has it now. One that is empty, or not written, is left out. See export.h.
    void (*write)(world *w, struct level_export *export, world_writer *member);

    bool first; // runs ahead of those added before it, which may name what it declares
} level_section;

// Sections run in the order added. `section` must outlive the world.
void level_add_section(world *w, const level_section *section);

// Loads a canonical document. No loop or hook may be running. `path` is for events, and "" if there is none.
bool level_load(world *w, world_value document, const char *path, bool is_first);

// Emits one of the level events. `reason` and `message` are NULL unless it is a failure.
void level_announce(world *w, const event_def *event, const char *path, const char *reason, const char *message);

extern const event_def level_requested_event, level_unloading_event, level_loaded_event, level_failed_event;

#endif
