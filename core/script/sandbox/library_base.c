// The global functions, and the means of taking from Lua's own library what is exact already.

#include <lualib.h>
#include <math.h>

#include "base/text.h"
#include "script/sandbox/private.h"

void library_borrow(lua_State *L, lua_CFunction open, const char *const *names)
{
    lua_pushcfunction(L, open);
    lua_call(L, 0, 1);
    for (; *names != NULL; names++) {
        lua_getfield(L, -1, *names);
        lua_setfield(L, -3, *names);
    }
    lua_pop(L, 1);
}

void library_settle_nan(lua_State *L, int index)
{
    if (lua_type(L, index) == LUA_TNUMBER && isnan(lua_tonumber(L, index))) {
        index = lua_absindex(L, index);
        lua_pushnumber(L, fabs(lua_tonumber(L, index)));
        lua_replace(L, index);
    }
}

const char *sandbox_to_text(lua_State *L, int index, size_t *size)
{
    index = lua_absindex(L, index);
    int type = lua_type(L, index);
    if (type == LUA_TNUMBER) {
        sandbox_charge(L, lua_isinteger(L, index) ? 8 : 32);
        lua_pushvalue(L, index);
        library_settle_nan(L, -1);
    } else if (type == LUA_TSTRING || type == LUA_TBOOLEAN || type == LUA_TNIL) {
        luaL_tolstring(L, index, NULL);
    } else if (!luaL_callmeta(L, index, "__tostring")) {
        lua_pushstring(L, lua_typename(L, type));
    } else if (lua_type(L, -1) != LUA_TSTRING) {
        luaL_error(L, "'__tostring' must return a string");
    }
    return lua_tolstring(L, -1, size);
}

static int to_string(lua_State *L)
{
    luaL_checkany(L, 1);
    sandbox_to_text(L, 1, NULL);
    return 1;
}

// Lua is given a copy of the metamethods, so that a script cannot add a forbidden one later.
static int set_metatable(lua_State *L)
{
    static const char *const allowed[] = {"__index", "__newindex", "__call", "__tostring", "__len",  "__pairs",
                                          "__eq",    "__lt",       "__le",   "__add",      "__sub",  "__mul",
                                          "__div",   "__idiv",     "__mod",  "__unm",      "__band", "__bor",
                                          "__bxor",  "__bnot",     "__shl",  "__shr"};
    static const char *const refused[] = {"__gc", "__mode", "__close", "__metatable", "__pow", "__concat"};
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_argexpected(L, lua_isnil(L, 2) || lua_istable(L, 2), 2, "nil or table");
    lua_settop(L, 2);
    if (freeze_push_contents(L, 1)) {
        return luaL_error(L, "cannot set the metatable of a table that was frozen when its script loaded");
    }
    if (lua_getmetatable(L, 1) && lua_rawgetp(L, -1, &sandbox_key.given) == LUA_TNIL) {
        return luaL_error(L, "cannot change a protected metatable");
    }
    lua_settop(L, 2);
    if (lua_istable(L, 2)) {
        sandbox_charge(L, 32);
        freeze_push_contents(L, 2);
        for (size_t i = 0; i < WORLD_COUNT(refused); i++) {
            lua_pushstring(L, refused[i]);
            if (lua_rawget(L, 3) != LUA_TNIL) {
                return luaL_error(L, "scripts cannot use the metamethod %s", refused[i]);
            }
        }
        lua_createtable(L, 0, 2);
        for (size_t i = 0; i < WORLD_COUNT(allowed); i++) {
            lua_pushstring(L, allowed[i]);
            lua_rawget(L, 3);
            lua_setfield(L, -2, allowed[i]);
        }
        lua_pushvalue(L, 2);
        lua_rawsetp(L, -2, &sandbox_key.given);
    }
    lua_setmetatable(L, 1);
    lua_settop(L, 1);
    return 1;
}

static int get_metatable(lua_State *L)
{
    luaL_checkany(L, 1);
    if (lua_getmetatable(L, 1)) {
        lua_rawgetp(L, -1, &sandbox_key.given);
    } else {
        lua_pushnil(L);
    }
    return 1;
}

static const char *why_left_out(const char *name)
{
    static const struct {
        const char *names, *why;
    } reasons[] = {
        {" io os debug package ", "they cannot reach outside the world"},
        {" load loadstring loadfile dofile ", "use require for the level's other scripts"},
        {" pcall xpcall ", "an error always ends the call"},
        {" coroutine ", "nothing outlives a call, so use a timer and self.state"},
        {" _G rawget rawset rawlen collectgarbage ", "it would show what is not part of the world"},
    };
    size_t size = strlen(name);
    for (size_t i = 0; size > 0 && i < WORLD_COUNT(reasons); i++) {
        for (const char *at = strstr(reasons[i].names, name); at != NULL; at = strstr(at + 1, name)) {
            if (at > reasons[i].names && at[-1] == ' ' && at[size] == ' ') {
                return reasons[i].why;
            }
        }
    }
    return NULL;
}

int library_unknown_global(lua_State *L)
{
    const char *name = sandbox_to_text(L, 2, NULL);
    const char *why = why_left_out(name);
    if (why != NULL) {
        return luaL_error(L, "scripts do not have \"%s\": %s", name, why);
    }
    text_guess guess = {.wanted = name};
    lua_Integer count = sandbox_keys(L, 1);
    for (lua_Integer i = 1; i <= count; i++) {
        if (lua_rawgeti(L, -1, i) == LUA_TSTRING) {
            text_guess_offer(&guess, lua_tostring(L, -1));
        }
        lua_pop(L, 1);
    }
    world_error error;
    world_error_set(&error, WORLD_NOT_FOUND, "unknown global \"%s\"", name);
    text_guess_suggest(&guess, &error);
    return luaL_error(L, "%s", error.message);
}

void library_open_base(lua_State *L)
{
    static const char *const borrowed[] = {"_VERSION", "assert",   "error", "ipairs", "rawequal",
                                           "select",   "tonumber", "type",  NULL};
    static const luaL_Reg functions[] = {
        {"getmetatable", get_metatable}, {"next", order_next},    {"pairs", order_pairs}, {"require", modules_require},
        {"setmetatable", set_metatable}, {"tostring", to_string}, {NULL, NULL},
    };
    library_borrow(L, luaopen_base, borrowed);
    luaL_setfuncs(L, functions, 0);
    lua_getfield(L, -1, "tonumber");
    library_meter(L);
    lua_setfield(L, -2, "tonumber");
}
