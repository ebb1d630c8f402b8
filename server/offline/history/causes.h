// The causes that are running, and how they are put to people and to tools.

#ifndef SERVER_HISTORY_CAUSES_H
#define SERVER_HISTORY_CAUSES_H

#include "script/script.h"

enum { CAUSE_MAX_PLACES = 5 };

typedef struct cause_frame {
    const world_cause *cause;
    script_place places[CAUSE_MAX_PLACES]; // of a script, while its line is known: that line, then its callers
    size_t place_count;
    bool is_labelled;
    entity_label label;
} cause_frame;

typedef ARRAY(cause_frame) cause_stack; // the outermost first

// When a timer was started, and by what.
typedef struct cause_origin {
    world_id timer;
    uint64_t tick;
    world_buffer text;
    world_writer cause;
} cause_origin;

// Notes where the innermost script is, if it is the innermost cause.
void causes_locate(cause_stack *self, const world *w);

// Notes what the entities are called, while they still exist.
void causes_label(cause_stack *self, const world *w);

// Both put the innermost first, and need the labels. `origin` is that of the timer among them, or NULL.
void causes_print(const cause_stack *self, world_buffer *out);
void causes_write(const cause_stack *self, const cause_origin *origin, world_writer *writer);

#endif
