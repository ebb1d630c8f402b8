// Finds the functions whose instructions need no counting. Most hooks are such.

#include "script/sandbox/private.h"

enum { MAX_STRAIGHT_INSTRUCTIONS = 256 };

// Of the value at the top of the stack.
static bool may_lead_to_code(lua_State *L)
{
    return lua_istable(L, -1) || (lua_isfunction(L, -1) && !lua_iscfunction(L, -1));
}

// The library is all in C, and calls only the Lua functions that it is given.
static bool is_from_library(lua_State *L)
{
    int value = lua_gettop(L);
    bool is_found = false;
    lua_rawgetp(L, LUA_REGISTRYINDEX, &sandbox_key.globals);
    for (lua_pushnil(L); !is_found && lua_next(L, value + 1); lua_pop(L, 1)) {
        is_found = lua_rawequal(L, -1, value);
    }
    lua_settop(L, value);
    return is_found;
}

static bool is_harmless(lua_State *L)
{
    return !may_lead_to_code(L) || is_from_library(L);
}

// Looks one level down, which is enough for a module's globals and for a table of constants.
static bool holds_only_harmless(lua_State *L)
{
    int table = lua_gettop(L);
    bool is_plain = lua_istable(L, table) && lua_getmetatable(L, table) &&
                    lua_rawgetp(L, -1, &sandbox_key.given) == LUA_TNIL && freeze_push_contents(L, table);
    int contents = lua_gettop(L);
    for (lua_pushnil(L); is_plain && lua_next(L, contents);) {
        is_plain = is_harmless(L);
        lua_pop(L, 1);
        is_plain &= !may_lead_to_code(L);
    }
    lua_settop(L, table);
    return is_plain;
}

int sandbox_straight_cost(lua_State *L)
{
    if (!lua_isfunction(L, -1) || lua_iscfunction(L, -1)) {
        return 0;
    }
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    size_t length = bytecode_straight_length(L);
    bool is_straight = length > 0 && length <= MAX_STRAIGHT_INSTRUCTIONS;
    for (int i = 1; is_straight && lua_getupvalue(L, -1, i) != NULL; i++) {
        is_straight = is_harmless(L) || holds_only_harmless(L);
        lua_pop(L, 1);
    }
    return is_straight ? ((int)length + SANDBOX_COUNT_STEP - 1) / SANDBOX_COUNT_STEP * SANDBOX_COUNT_STEP : 0;
}
