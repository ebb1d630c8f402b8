// Names the code that wrote a value, or that was running when a process died, in the one line of a report.

#ifndef REPLAYS_CHECK_CULPRIT_H
#define REPLAYS_CHECK_CULPRIT_H

#include <world/probe.h>

// `w` may be NULL; it gives a script's line.
void culprit_describe(const world *w, const world_cause *cause, world_buffer *out);

// The innermost cause, kept where it outlives a crash. It holds no pointer, since another process reads it.
typedef struct culprit_mark {
    bool is_running;
    world_cause_kind kind;
    char name[WORLD_MAX_NAME_BYTES + 1], hook[16];
} culprit_mark;

// NULL is no cause.
void culprit_set_mark(culprit_mark *mark, const world_cause *cause);

// Appends such as `, in system "gauge"`, if anything was running.
void culprit_describe_mark(const culprit_mark *mark, world_buffer *out);

#endif
