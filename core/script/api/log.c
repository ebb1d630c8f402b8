// `world.log` and `print`. Their upvalues are the sandbox's `tostring` and the level.

#include "script/api/parts.h"

// Costs the same whether or not anything reads the log, so that a sink cannot change a result.
static int write_line(lua_State *L)
{
    world *w = api_world(L);
    int count = lua_gettop(L);
    luaL_Buffer line;
    luaL_buffinit(L, &line);
    for (int i = 1; i <= count; i++) {
        luaL_addstring(&line, i > 1 ? " " : "");
        if (!api_push_sketch(L, i)) {
            lua_pushvalue(L, lua_upvalueindex(1));
            lua_pushvalue(L, i);
            lua_call(L, 1, 1);
        }
        api_charge_bytes(L, lua_rawlen(L, -1));
        luaL_addvalue(&line);
    }
    luaL_addchar(&line, 0);
    sandbox_charge(L, API_CALL_COST);

    const char *path = "?";
    int number = 0;
    sandbox_where(L, &path, &number);
    world_log_level level = (world_log_level)lua_tointeger(L, lua_upvalueindex(2));
    world_log(w, level, "script", "%s:%d: %s", path, number, luaL_buffaddr(&line));
    return 0;
}

static void push_writer(lua_State *L, int globals, world_log_level level)
{
    lua_getfield(L, globals, "tostring");
    lua_pushinteger(L, level);
    lua_pushcclosure(L, write_line, 2);
}

void api_furnish_log(lua_State *L)
{
    int globals = lua_gettop(L);
    push_writer(L, globals, WORLD_INFO);
    lua_setfield(L, globals, "print");

    luaL_getsubtable(L, globals, "world");
    luaL_getsubtable(L, -1, "log");
    for (world_log_level level = WORLD_DEBUG; level <= WORLD_ERROR; level++) {
        push_writer(L, globals, level);
        lua_setfield(L, -2, world_log_level_name(level));
    }
    api_refuse_unknown_members(L, "world.log");
    lua_settop(L, globals);
}
