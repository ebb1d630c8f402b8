// Which lines of a world's log someone wants: on the command line, or in a subscription.

#ifndef SERVER_LOG_FILTER_H
#define SERVER_LOG_FILTER_H

#include <world/log.h>

#include "server/cli/cli.h"

enum { LOG_FILTER_MAX_SCOPES = 64 };

// From WORLD_DEBUG up: for a schema, ending with NULL, and for an option.
extern const char *const log_filter_levels[];
#define LOG_FILTER_LEVELS "debug|info|warning|error"

// A zeroed one takes `info` and above, from every scope.
typedef struct log_filter {
    world_log_level level;
    ARRAY(char *) scopes; // patterns
} log_filter;

bool log_filter_add_scope(log_filter *filter, const char *pattern, size_t size, world_error *error);

// Reads a level from one option, and a list of scopes from --log-scopes. Free the filter either way.
bool log_filter_read_options(const cli_call *call, const char *level_option, log_filter *filter, world_error *error);

bool log_filter_takes(const log_filter *filter, const world_log_line *line);
void log_filter_free(log_filter *filter);

#endif
