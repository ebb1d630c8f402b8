// Behaviours in Lua. The sources are state; the Lua state, the kinds and the commands are caches that follow them.

#ifndef SCRIPT_SCRIPT_H
#define SCRIPT_SCRIPT_H

#include "runtime/runtime.h"

extern const runtime_module script_module;

// Where the innermost script is. False if none is running.
bool script_where(const world *w, const char **path, int *line);

// For measuring. NULL while the world has no scripts.
struct lua_State *script_lua_state(const world *w);

#endif
