// A Lua state in which code can keep nothing between calls, and can see nothing that differs between processes.
//
// It knows no world. Every fault but an overrun, a spent budget too, comes at the same point of the same code in every
// process, whether the state is fresh or has run for days.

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

    // A module's text, which must outlive the sandbox, or NULL if there is none of that name. `path` is what messages
    // call it.
    const char *(*find_source)(void *context, const char *name, const char **path);
    void *context;

    // Optional, and asked every thousand instructions or so: whether to give up on the call.
    bool (*is_overdue)(void *context);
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
    bool is_overrun;       // of time or memory, which another process may not meet at this point, or at all
} sandbox_fault;

// As lua_pcall, under a call's budget; calls may nest. NULL on success. A fault lasts until the next call.
const sandbox_fault *sandbox_call(sandbox *self, int argument_count, int result_count);

// Counting slows every instruction. A function is straight if it is short, has no loop, and holds no way to another Lua
// function, so that it can be paid for in advance. Returns what the frozen one at the top of the stack costs, or 0.
int sandbox_straight_cost(lua_State *L);

typedef enum sandbox_use { SANDBOX_UNUSED, SANDBOX_READ, SANDBOX_MAY_ASSIGN } sandbox_use;

// What the code of the straight function at the top of the stack does with members of this name, in any table.
sandbox_use sandbox_use_of(lua_State *L, const char *name);

// As sandbox_call, with no results, where the arguments too hold no way to a Lua function. A cost of 0 is counted.
// The value that started on the stack must still be there.
const sandbox_fault *sandbox_call_straight(sandbox *self, int argument_count, int cost);

// For a C function that gives a script a way to Lua functions, since that script may be straight.
void sandbox_start_counting(lua_State *L);

// Whether the last outermost call ran out of time or memory.
bool sandbox_has_overrun(const sandbox *self);

// Starts afresh the budget that all of a tick's calls share. A snapshot does not hold what is left of it, so a call
// between ticks needs this first too.
void sandbox_begin_tick(sandbox *self);

// What is left of it, to put back after calls that must leave no trace.
int64_t sandbox_tick_left(const sandbox *self);
void sandbox_resume_tick(sandbox *self, int64_t left);

// Whether too little is left of it for a call to begin.
bool sandbox_tick_is_spent(const sandbox *self);

// For C functions whose work grows with their input: spends as much as that many instructions, or raises an error.
void sandbox_charge(lua_State *L, size_t instructions);

// Where the innermost script is. False if none is running.
bool sandbox_where(lua_State *L, const char **path, int *line);

// The same if `*level` is 0, and with each further call the line that called the last. False at a C function, since
// what lies beyond it may be another script's.
bool sandbox_trace(lua_State *L, int *level, const char **path, int *line);

// For C functions that read tables. These see through freezing and respect __len and __pairs.

// The same for any table with the same contents, holes or not.
lua_Integer sandbox_length(lua_State *L, int index);

// Pushes a new list of a table's keys, in the order of `pairs`, and returns how many there are.
lua_Integer sandbox_keys(lua_State *L, int index);

// As luaL_tolstring, with no address and no sign on a NaN.
const char *sandbox_to_text(lua_State *L, int index, size_t *size);

// For names. Unlike luaL_checkstring it takes no number, since the text of a NaN differs between CPUs.
static inline const char *sandbox_check_string(lua_State *L, int index)
{
    luaL_checktype(L, index, LUA_TSTRING);
    return lua_tostring(L, index);
}

#endif
