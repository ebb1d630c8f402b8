// A trail of words, for tests of what runs in which order.

#ifndef TESTS_TRAIL_H
#define TESTS_TRAIL_H

#include <stdarg.h>
#include <stdio.h>

#include "tests/support.h"

static char trail[4096];

WORLD_PRINTF(1) static inline void trail_add(const char *format, ...)
{
    size_t used = strlen(trail);
    if (used > 0) {
        trail[used++] = ' ';
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trail + used, sizeof trail - used, format, arguments);
    va_end(arguments);
}

// Also empties it.
#define assert_trail(expected)                                                                                         \
    do {                                                                                                               \
        cr_assert(strcmp(trail, expected) == 0, "the trail is\n  %s\nnot\n  %s", trail, expected);                     \
        memset(trail, 0, sizeof trail);                                                                                \
    } while (0)

#endif
