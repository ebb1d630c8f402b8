// The limits on a world's scripts, which readers of files keep too.

#ifndef SCRIPT_BOUNDS_H
#define SCRIPT_BOUNDS_H

enum {
    SCRIPT_MAX_COUNT = 1024,
    SCRIPT_MAX_SOURCE_BYTES = 1 << 20,
    SCRIPT_MAX_NAME_BYTES = 100, // of a script, a field or a command
};

#endif
