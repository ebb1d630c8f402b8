// The causes that are running, and how they are put to people and to tools.

#ifndef SERVER_HISTORY_CAUSES_H
#define SERVER_HISTORY_CAUSES_H

#include "runtime/runtime.h"

typedef struct cause_frame {
    const world_cause *cause;
    const char *file; // of a script, while its line is known
    int line;
    bool is_labelled;
    entity_label label;
} cause_frame;

typedef ARRAY(cause_frame) cause_stack; // the outermost first

// Notes where the innermost script is, if it is the innermost cause.
void causes_locate(cause_stack *self, const world *w);

// Notes what the entities are called, while they still exist.
void causes_label(cause_stack *self, const world *w);

// Both put the innermost first, and need the labels.
void causes_print(const cause_stack *self, world_buffer *out);
void causes_write(const cause_stack *self, world_writer *writer);

#endif
