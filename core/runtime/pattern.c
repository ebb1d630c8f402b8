// Patterns, for the names of events and the scopes of the log.

#include <string.h>
#include <world/event.h>

bool world_pattern_matches(const char *pattern, const char *name)
{
    // On a mismatch only the latest star takes more, which is enough, and never worse than quadratic.
    const char *after_star = NULL;
    const char *star_end = NULL;
    while (*name != 0) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = name;
        } else if (*pattern == *name) {
            pattern++;
            name++;
        } else if (after_star != NULL) {
            pattern = after_star;
            name = ++star_end;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == 0;
}
