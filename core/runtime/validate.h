// Checks of a whole world. Each sets the world's error when it fails.

#ifndef RUNTIME_VALIDATE_H
#define RUNTIME_VALIDATE_H

#include <world/api.h>

// What the modules rely on, in state that may have come from a file.
bool runtime_check_state(world *w);

// Also checks every cache, and the incremental hash against a full one. Slow: for tests.
bool runtime_validate(world *w);

#endif
