// Behaviours in Lua. The sources are state; the Lua state, the kinds and the commands are caches that follow them.

#ifndef SCRIPT_SCRIPT_H
#define SCRIPT_SCRIPT_H

#include "runtime/runtime.h"

extern const runtime_module script_module;

typedef struct script_place {
    const char *path; // lasts until the scripts change
    int line;
} script_place;

// The line that the innermost script has reached, and then those that called it, as far as the first C function.
// Returns how many there are, up to `most`.
size_t script_trace(const world *w, script_place *places, size_t most);

// For measuring. NULL while the world has no scripts.
struct lua_State *script_lua_state(const world *w);

#endif
