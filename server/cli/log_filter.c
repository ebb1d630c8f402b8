#include "server/cli/log_filter.h"

#include <world/world.h>

#include "base/memory.h"
#include "base/text.h"

const char *const log_filter_levels[] = {"debug", "info", "warning", "error", NULL};

bool log_filter_add_scope(log_filter *filter, const char *pattern, size_t size, world_error *error)
{
    if (size == 0 || size > WORLD_MAX_NAME_BYTES || text_valid_prefix(pattern, size) != size) {
        return world_error_set(error, WORLD_INVALID, "a scope has 1 to %d bytes of UTF-8, such as \"game:*\"",
                               WORLD_MAX_NAME_BYTES);
    }
    if (filter->scopes.count == LOG_FILTER_MAX_SCOPES) {
        return world_error_set(error, WORLD_LIMIT, "at most %d scopes can be given", LOG_FILTER_MAX_SCOPES);
    }
    array_push(&filter->scopes, memcpy(memory_zeroed(size + 1, 1), pattern, size));
    return true;
}

bool log_filter_read_options(const cli_call *call, const char *level_option, log_filter *filter, world_error *error)
{
    filter->level = WORLD_INFO;
    for (int i = 0; log_filter_levels[i] != NULL; i++) {
        if (cli_chose(call, level_option, log_filter_levels[i])) {
            filter->level = (world_log_level)(WORLD_DEBUG + i);
        }
    }
    for (const char *rest = cli_text(call, "log-scopes"); rest != NULL;) {
        rest += strspn(rest, " ");
        size_t size = strcspn(rest, ",");
        if (!log_filter_add_scope(filter, rest, size, error)) {
            return cli_blame(call, "log-scopes", error);
        }
        rest = rest[size] != 0 ? rest + size + 1 : NULL;
    }
    return true;
}

bool log_filter_takes(const log_filter *filter, const world_log_line *line)
{
    if (line->level < filter->level) {
        return false;
    }
    ARRAY_EACH(&filter->scopes, pattern) {
        if (world_pattern_matches(*pattern, line->scope)) {
            return true;
        }
    }
    return filter->scopes.count == 0;
}

void log_filter_free(log_filter *filter)
{
    ARRAY_EACH(&filter->scopes, pattern) {
        free(*pattern);
    }
    array_free(&filter->scopes);
}
