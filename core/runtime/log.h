// The log's sinks.

#ifndef RUNTIME_LOG_H
#define RUNTIME_LOG_H

#include <world/log.h>

#include "base/array.h"

typedef struct log_sink {
    uint64_t id;
    world_sink_def def;
} log_sink;

typedef struct log_sinks {
    ARRAY(log_sink) sinks; // by rising id
    uint64_t last_id;
    uint32_t commands; // that are running: they are part of the next tick, even before the first step
    bool after_tick;   // the tick has been counted, but lines still belong to it
    bool writing;      // a sink that logs is not heard
} log_sinks;

void log_free(log_sinks *self);

#endif
