// A Lua state in which code can keep nothing between calls, and can see nothing that differs between processes.
//
// It knows no world. Every fault, a spent budget too, comes at the same point of the same code in every process,
// whether the state is fresh or has run for days.

#ifndef SCRIPT_SANDBOX_SANDBOX_H
#define SCRIPT_SANDBOX_SANDBOX_H

#include <lauxlib.h>
#include <lua.h>
#include <world/error.h>

typedef struct sandbox sandbox;

typedef struct sandbox_def {
    // Adds to the globals, which it finds at the top of the stack. Then they are frozen. Userdata are not, so
    // any that a top level can get must be constant.
    void (*furnish)(lua_State *L);

    // A module's text, or NULL if there is none of that name. `path` is what messages call it.
    const char *(*find_source)(void *context, const char *name, const char **path);
    void *context;
} sandbox_def;

sandbox *sandbox_create(const sandbox_def *def);
void sandbox_destroy(sandbox *self); // accepts NULL

// Calls are quickest if the one value that starts on its stack is left there.
lua_State *sandbox_state(const sandbox *self);

// The definition's, from inside any C function.
static inline void *sandbox_context(lua_State *L)
{
    return *(void **)lua_getextraspace(L);
}

// Runs a module's top level, unless that has been done, freezes all that it reaches, and pushes what it returned.
// Modules are loaded only by this call and by `require` at another's top level.
bool sandbox_require(sandbox *self, const char *name, world_error *error);

// Whether a top level is running. It must not reach the world.
bool sandbox_is_loading(lua_State *L);

typedef struct sandbox_fault {
    const char *message;   // begins with "PATH:LINE: "
    const char *traceback; // of the scripts' own frames
} sandbox_fault;

// As lua_pcall, under a call's budget; calls may nest. NULL on success. A fault lasts until the next call.
const sandbox_fault *sandbox_call(sandbox *self, int argument_count, int result_count);

// Starts afresh the budget that all of a tick's calls share. A snapshot does not hold what is left of it, so a call
// between ticks needs this first too.
void sandbox_begin_tick(sandbox *self);

// Whether too little is left of it for a call to begin.
bool sandbox_tick_is_spent(const sandbox *self);

// For C functions whose work grows with their input: spends as much as that many instructions, or raises an error.
void sandbox_charge(lua_State *L, size_t instructions);

// Where the innermost script is. False if none is running.
bool sandbox_where(lua_State *L, const char **path, int *line);

// For C functions that read tables. These see through freezing and respect __len and __pairs.

// The same for any table with the same contents, holes or not.
lua_Integer sandbox_length(lua_State *L, int index);

// Pushes a new list of a table's keys, in the order of `pairs`, and returns how many there are.
lua_Integer sandbox_keys(lua_State *L, int index);

// As luaL_tolstring, with no address and no sign on a NaN.
const char *sandbox_to_text(lua_State *L, int index, size_t *size);

#endif
