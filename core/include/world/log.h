// The log: lines with a level and a scope, handed to sinks. It is not state, and the core has no sink of its own.

#ifndef WORLD_LOG_H
#define WORLD_LOG_H

#include <world/api.h>

typedef enum world_log_level {
    WORLD_DEBUG = -1,
    WORLD_INFO = 0,
    WORLD_WARNING = 1,
    WORLD_ERROR = 2,
} world_log_level;

typedef struct world_log_line {
    uint64_t tick;
    world_log_level level;
    const char *scope;   // who speaks, such as "level"
    const char *message; // UTF-8. It may quote users' text, control characters included.
} world_log_line;

typedef struct world_sink_def {
    void (*write)(const world_log_line *line, void *context);
    world_log_level level; // the least that it takes
    const char *scopes;    // a pattern, as for events; NULL for all
    void *context;
    WORLD_RESERVED;
} world_sink_def;

// Returns a number for world_remove_sink.
WORLD_API uint64_t world_add_sink(world *w, const world_sink_def *def);
WORLD_API void world_remove_sink(world *w, uint64_t sink);

// A message is cut at 4,095 bytes.
WORLD_API void world_log(world *w, world_log_level level, const char *scope, const char *format, ...) WORLD_PRINTF(4);

// "debug", "info", "warning" or "error".
WORLD_API const char *world_log_level_name(world_log_level level);

#endif
