// What vectors and quaternions share: a few finite floats that never change. The metamethods' first upvalue is the
// type's definition.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "script/api/parts.h"

enum { MOST_LANES = 4, ROUND_TRIP_DIGITS = 9 };

void api_push_lanes(lua_State *L, const api_lanes_def *def, const void *lanes)
{
    size_t count = strlen(def->lanes);
    float *own = memcpy(lua_newuserdatauv(L, count * sizeof(float), 0), lanes, count * sizeof(float));
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(own[i])) {
            luaL_error(L, "a %s holds only finite numbers, and its %c would not be", def->name, def->lanes[i]);
        }
        own[i] += 0.0F; // no negative zero
    }
    luaL_setmetatable(L, def->name);
}

void api_check_lanes(lua_State *L, int index, const api_lanes_def *def, void *lanes)
{
    size_t count = strlen(def->lanes);
    const float *own = luaL_testudata(L, index, def->name);
    float read[MOST_LANES];
    if (own == NULL && !lua_istable(L, index) && api_view_contents(L, index).bytes == NULL) {
        luaL_typeerror(L, index, def->name);
    }
    index = lua_absindex(L, index);
    for (size_t i = 0; own == NULL && i < count; i++) {
        if (lua_geti(L, index, (lua_Integer)i + 1) == LUA_TNIL) {
            lua_pop(L, 1);
            lua_getfield(L, index, (const char[]){def->lanes[i], 0});
        }
        read[i] = (float)lua_tonumber(L, -1);
        if (lua_type(L, -1) != LUA_TNUMBER || !isfinite(read[i])) {
            luaL_error(L, "expected a %s, but this table has no finite number for %c", def->name, def->lanes[i]);
        }
        lua_pop(L, 1);
    }
    memcpy(lanes, own != NULL ? own : read, count * sizeof(float));
}

static const api_lanes_def *definition(lua_State *L)
{
    return lua_touserdata(L, lua_upvalueindex(1));
}

static int lanes_index(lua_State *L)
{
    const api_lanes_def *def = definition(L);
    const float *lanes = lua_touserdata(L, 1);
    size_t size = 0;
    const char *key = lua_type(L, 2) == LUA_TSTRING ? lua_tolstring(L, 2, &size) : "";
    const char *lane = size == 1 ? memchr(def->lanes, key[0], strlen(def->lanes)) : NULL;
    if (lane != NULL) {
        lua_pushnumber(L, lanes[lane - def->lanes]);
    } else {
        lua_gettable(L, lua_upvalueindex(2));
    }
    return 1;
}

static int lanes_assign(lua_State *L)
{
    const char *name = definition(L)->name;
    return luaL_error(L, "a %s cannot be changed; make a new one with %s(...)", name, name);
}

static int lanes_equal(lua_State *L)
{
    const api_lanes_def *def = definition(L);
    const void *a = luaL_testudata(L, 1, def->name);
    const void *b = luaL_testudata(L, 2, def->name);
    lua_pushboolean(L, a != NULL && b != NULL && memcmp(a, b, lua_rawlen(L, 1)) == 0);
    return 1;
}

static int lanes_to_text(lua_State *L)
{
    const api_lanes_def *def = definition(L);
    const float *lanes = lua_touserdata(L, 1);
    sandbox_charge(L, API_CALL_COST);
    lua_pushstring(L, def->name);
    for (size_t i = 0; def->lanes[i] != 0; i++) {
        char text[32];
        int digits = 6;
        do {
            snprintf(text, sizeof text, "%.*g", digits, lanes[i]);
        } while (digits++ < ROUND_TRIP_DIGITS && strtof(text, NULL) != lanes[i]);
        // The host's locale may have a decimal comma.
        text[strcspn(text, ",")] = strchr(text, ',') != NULL ? '.' : 0;
        lua_pushfstring(L, "%s%s%s", i == 0 ? "(" : ", ", text, def->lanes[i + 1] == 0 ? ")" : "");
        lua_concat(L, 2);
    }
    return 1;
}

static int lanes_unpack(lua_State *L)
{
    const api_lanes_def *def = definition(L);
    float lanes[MOST_LANES];
    int count = (int)strlen(def->lanes);
    api_check_lanes(L, 1, def, lanes);
    for (int i = 0; i < count; i++) {
        lua_pushnumber(L, lanes[i]);
    }
    return count;
}

void api_furnish_lanes(lua_State *L, const api_lanes_def *def)
{
    static const luaL_Reg events[] = {
        {"__index", lanes_index},
        {"__newindex", lanes_assign},
        {"__eq", lanes_equal},
        {"__tostring", lanes_to_text},
        {0},
    };
    luaL_newmetatable(L, def->name);
    luaL_setfuncs(L, def->operators, 0);
    lua_pushlightuserdata(L, (void *)def);
    lua_newtable(L);
    luaL_setfuncs(L, def->functions, 0);
    lua_pushlightuserdata(L, (void *)def);
    lua_pushcclosure(L, lanes_unpack, 1);
    lua_setfield(L, -2, "unpack");
    char label[16];
    snprintf(label, sizeof label, "a %s", def->name);
    api_refuse_unknown_members(L, label);
    luaL_setfuncs(L, events, 2);
    lua_pop(L, 1);

    lua_pushcfunction(L, def->construct);
    lua_setfield(L, -2, def->name);
}
