// An entity's changes, folded into runs and written to standard output.

#ifndef SERVER_HISTORY_STORY_H
#define SERVER_HISTORY_STORY_H

#include "base/arena.h"
#include "base/array.h"

typedef enum change_kind {
    CHANGE_PRESENT, // where the story begins
    CHANGE_CREATED,
    CHANGE_NAMED, // an older entity has become the one of that name
    CHANGE_DELETED,
    CHANGE_ADDED,
    CHANGE_REMOVED,
    CHANGE_SET,
} change_kind;

typedef struct change_side {
    world_value value; // may be absent
    const char *label; // unless NULL, what people are shown instead
} change_side;

typedef struct change {
    change_kind kind;
    uint64_t tick;
    world_entity entity;
    const char *property; // "" for the entity itself
    const char *summary;  // for the entity itself: what happened, in words
    change_side before, after;
    world_entity ancestor; // that was deleted, and took it along
    const char *cause_text;
    const char *origin_text; // who started the timer among the causes, or "". A run keeps its first.
    world_value cause;
} change;

// Changes that one cause made to one property, with no tick between them.
typedef struct story_run {
    change first;
    uint64_t last_tick, count;
    world_buffer last_value, last_label;
} story_run;

// Set `json` and `unfolded`, and leave the rest zero.
typedef struct story {
    bool json, unfolded;
    bool is_held;          // nothing is written while this is set
    ARRAY(story_run) runs; // by their first change; held back while an earlier one is open
    ARRAY(size_t) open;
    arena memory;
    world_buffer heading; // the last that was written
} story;

// The change is copied.
void story_add(story *self, const change *next);

// Writes what is held back, and frees the story.
void story_finish(story *self);

#endif
