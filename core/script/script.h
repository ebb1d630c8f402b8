// Behaviours in Lua. The sources are state; the Lua state, the kinds and the commands are caches that follow them.

#ifndef SCRIPT_SCRIPT_H
#define SCRIPT_SCRIPT_H

#include "runtime/runtime.h"

extern const runtime_module script_module;

// For measuring. NULL while the world has no scripts.
struct lua_State *script_lua_state(const world *w);

#endif
