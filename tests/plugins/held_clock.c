// A clock that only a test moves, for LD_PRELOAD: its milliseconds are the size of the file that $HELD_CLOCK names.
//
// It replaces only uv_now, by which the daemon measures its peers' time and allowances. Timers and ticks go on as
// usual.

#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>

__attribute__((visibility("default"))) uint64_t uv_now(const void *loop);

uint64_t uv_now(const void *loop)
{
    const char *path = getenv("HELD_CLOCK");
    struct stat status;
    if (path == NULL || stat(path, &status) != 0) {
        abort();
    }
    return 1 + (uint64_t)status.st_size; // the daemon takes 0 for no time at all
}
