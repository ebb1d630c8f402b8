#include <world/error.h>

#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"
#include "base/text.h"

// Long enough for a path, short enough that the cause always fits after it.
enum { LONGEST_PLACE = 200 };

const char *world_reason_name(world_reason reason)
{
    static const char *const names[] = {
        [WORLD_OK] = "ok",
        [WORLD_INVALID] = "invalid",
        [WORLD_SYNTAX] = "syntax",
        [WORLD_NO_COMMAND] = "no_command",
        [WORLD_NOT_FOUND] = "not_found",
        [WORLD_AMBIGUOUS] = "ambiguous",
        [WORLD_EXISTS] = "exists",
        [WORLD_CYCLE] = "cycle",
        [WORLD_SINGULAR] = "singular",
        [WORLD_FORBIDDEN] = "forbidden",
        [WORLD_LIMIT] = "limit",
        [WORLD_UNAVAILABLE] = "unavailable",
        [WORLD_DAMAGED] = "damaged",
        [WORLD_UNSUPPORTED] = "unsupported",
    };
    return (size_t)reason < WORLD_COUNT(names) ? names[reason] : "unknown";
}

void error_set_from(world_error *error, world_reason reason, const char *format, va_list arguments)
{
    if (error == NULL) {
        return;
    }
    // The arguments may quote the message that this one replaces.
    world_error fresh = {.reason = reason};
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    text_mend(fresh.message);
    *error = fresh;
}

bool world_error_set(world_error *error, world_reason reason, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_set_from(error, reason, format, arguments);
    va_end(arguments);
    return false;
}

__attribute__((format(printf, 3, 0))) static void prepend(world_error *error, bool is_path, const char *format,
                                                          va_list arguments)
{
    if (error == NULL) {
        return;
    }
    char place[LONGEST_PLACE];
    vsnprintf(place, sizeof place, format, arguments);
    const char *joint = !is_path || !error->has_path ? ": " : error->message[0] == '[' ? "" : ".";

    // When a deep path no longer fits, its middle gives way and the cause stays.
    size_t size = strlen(error->message);
    size_t room = sizeof error->message - 1 - strlen(place);
    const char *kept = error->message;
    if (error->has_path && strlen(joint) + size > room) {
        joint = is_path ? "..." : ": ...";
        kept += size - (room - strlen(joint));
    }
    world_error_set(error, error->reason, "%s%s%s", place, joint, kept);
    error->has_path = is_path;
}

bool world_error_within(world_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    prepend(error, true, format, arguments);
    va_end(arguments);
    return false;
}

bool world_error_at(world_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    prepend(error, false, format, arguments);
    va_end(arguments);
    return false;
}
