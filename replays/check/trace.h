// A trace lists a tick's writes in order, each with its writer and the value before and after.
//
// It is taken while the tick is first made. A fault such as a clock gives other values on every run, and one such as a
// flag that is set once may never show again, so making the tick again to look closer would not do.
//
// `worldd history` listens to a probe too, but follows one entity as people see it. This compares every column's bytes,
// private ones included, and can do without the stamps, which are among the things that it checks.

#ifndef REPLAYS_CHECK_TRACE_H
#define REPLAYS_CHECK_TRACE_H

#include <world/check.h>
#include <world/probe.h>

#include "base/bytes.h"
#include "replays/check/culprit.h"
#include "store/store.h"

#define TRACE_PRESENCE "#present" // ends the property that says whether a row exists

// A writer and a property hold for the changes that follow them.
enum {
    TRACE_WRITER,   // its turn in the tick, and its description
    TRACE_PROPERTY, // its address
    TRACE_CHANGE,   // the slot, the entity, its name, and the two values, each after its size
};

typedef struct trace_cause {
    const world_cause *cause;
    uint64_t entered; // the store's clock
} trace_cause;

typedef struct trace_cell {
    const column *values;
    column *copy;
    size_t index;
} trace_cell;

// A zeroed one is ready. It lasts as long as its process.
typedef struct tracer {
    world_buffer bytes;
    bool distrusts_stamps;
    culprit_mark *mark; // may be NULL
    uint8_t stack_fill; // unless 0, what each cause finds in its uninitialised variables

    ARRAY(column *) copies;     // of the state, as far as it has been traced
    map places;                 // a column's key and type to its copy's index plus 1
    ARRAY(trace_cell) outdated; // copied only once a whole turn is traced
    uint64_t copies_clock;
    uint64_t seen;

    ARRAY(trace_cause) causes;
    uint64_t turn;
    const char *idle_writer; // for what changes while no cause is running
    bool named_writer;
    world_writer value;
} tracer;

// Traces `w` from now on. Whatever it holds that the last world did not is put down to `writer`.
void trace_follow(tracer *self, world *w, const char *writer);

// Notes what was written outside any cause.
void trace_catch_up(tracer *self, world *w, const char *writer);

void trace_clear(tracer *self);

// Fills in the first write in which two traces of one tick differ, if there is one (compare.c).
void trace_compare(bytes_reader expected, bytes_reader actual, world_check_result *result);

#endif
