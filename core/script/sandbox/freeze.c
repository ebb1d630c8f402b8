// Makes all that a module reaches constant.
//
// A table keeps its identity, but its entries move to a hidden table behind __index, so that every write meets
// __newindex. A function cannot be stopped from assigning to an upvalue, so one that has such code is refused.

#include <string.h>

#include "script/sandbox/private.h"

typedef struct walk {
    int globals, seen, waiting, complaint; // places on the stack
    lua_Integer count;                     // of those waiting
    int line; // of the complaint: the earliest, since the order of the walk differs between processes
    bool has_iterator;
} walk;

bool freeze_push_contents(lua_State *L, int index)
{
    index = lua_absindex(L, index);
    if (lua_getmetatable(L, index)) {
        if (lua_rawgetp(L, -1, &sandbox_key.contents) != LUA_TNIL) {
            lua_remove(L, -2);
            return true;
        }
        lua_pop(L, 2);
    }
    lua_pushvalue(L, index);
    return false;
}

void freeze_copy_entries(lua_State *L, int from, int to)
{
    for (lua_pushnil(L); lua_next(L, from);) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
        lua_rawset(L, to);
    }
}

static int refuse_write(lua_State *L)
{
    const char *quote = lua_type(L, 2) == LUA_TSTRING ? "\"" : "";
    return luaL_error(L, "cannot set %s%s%s in a table that was frozen when its script loaded; " SANDBOX_ADVICE, quote,
                      sandbox_to_text(L, 2, NULL), quote);
}

static int refuse_global(lua_State *L)
{
    return luaL_error(L, "cannot set the global \"%s\" once its script has loaded; make it local, or " SANDBOX_ADVICE,
                      sandbox_to_text(L, 2, NULL));
}

// An __index function must be given the frozen table, never the hidden one.
static int index_for_frozen(lua_State *L)
{
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushvalue(L, lua_upvalueindex(2));
    lua_pushvalue(L, 2);
    lua_call(L, 2, 1);
    return 1;
}

static void reach(lua_State *L, walk *self, int index)
{
    int type = lua_type(L, index);
    if (type != LUA_TTABLE && type != LUA_TFUNCTION) {
        return;
    }
    index = lua_absindex(L, index);
    lua_pushvalue(L, index);
    if (lua_rawget(L, self->seen) == LUA_TNIL) {
        lua_pushvalue(L, index);
        lua_pushboolean(L, true);
        lua_rawset(L, self->seen);
        lua_pushvalue(L, index);
        lua_rawseti(L, self->waiting, ++self->count);
    }
    lua_pop(L, 1);
}

static void reach_entries(lua_State *L, walk *self, int table)
{
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        reach(L, self, -2);
        reach(L, self, -1);
    }
}

// What the table inherited, its contents now do.
static void pass_on_index(lua_State *L, int table, int contents, int metatable)
{
    int type = lua_getfield(L, metatable, "__index");
    if (type == LUA_TNIL) {
        return;
    }
    if (type == LUA_TFUNCTION) {
        lua_pushvalue(L, table);
        lua_pushcclosure(L, index_for_frozen, 2);
    }
    lua_createtable(L, 0, 1);
    lua_insert(L, -2);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, contents);
}

static void freeze_table(lua_State *L, walk *self, int table)
{
    if (freeze_push_contents(L, table)) {
        return;
    }
    lua_newtable(L);
    int contents = lua_gettop(L);
    reach_entries(L, self, table);
    freeze_copy_entries(L, table, contents);
    for (lua_pushnil(L); lua_next(L, table);) {
        lua_pop(L, 1);
        lua_pushvalue(L, -1);
        lua_pushnil(L);
        lua_rawset(L, table);
    }

    lua_createtable(L, 0, 4);
    int metatable = lua_gettop(L);
    if (lua_getmetatable(L, table)) {
        reach_entries(L, self, metatable + 1);
        freeze_copy_entries(L, metatable + 1, metatable);
        pass_on_index(L, table, contents, metatable);
    }
    lua_pushvalue(L, contents);
    lua_setfield(L, metatable, "__index");
    lua_pushvalue(L, contents);
    lua_rawsetp(L, metatable, &sandbox_key.contents);
    lua_pushcfunction(L, lua_rawequal(L, table, self->globals) ? refuse_global : refuse_write);
    lua_setfield(L, metatable, "__newindex");
    lua_settop(L, metatable);
    lua_setmetatable(L, table);
}

static void complain(lua_State *L, walk *self, int function, int line, int upvalue)
{
    lua_Debug info;
    lua_pushvalue(L, function);
    lua_getinfo(L, ">S", &info);
    const char *name = lua_getupvalue(L, function, upvalue);
    const char *message =
        lua_pushfstring(L, "%s:%d: cannot assign to \"%s\", a variable that outlives the call; " SANDBOX_ADVICE,
                        info.source + 1, line, name);
    if (self->line == 0 || line < self->line ||
        (line == self->line && strcmp(message, lua_tostring(L, self->complaint)) < 0)) {
        self->line = line;
        lua_replace(L, self->complaint);
    }
}

static void check_function(lua_State *L, walk *self, int function)
{
    if (lua_iscfunction(L, function)) {
        self->has_iterator |= lua_getupvalue(L, function, 1) != NULL && lua_touserdata(L, -1) == &sandbox_key.iterator;
        return;
    }
    int upvalue = 0;
    int line = bytecode_find_upvalue_write(L, &upvalue);
    if (line != 0) {
        complain(L, self, function, line, upvalue);
    }
    for (int i = 1; lua_getupvalue(L, function, i) != NULL; i++) {
        reach(L, self, -1);
        lua_pop(L, 1);
    }
}

void freeze_module(lua_State *L, int globals)
{
    int value = lua_gettop(L);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    walk self = {.globals = globals, .seen = value + 1, .waiting = value + 2, .complaint = value + 3};
    lua_newtable(L);
    lua_newtable(L);
    lua_pushnil(L);
    reach(L, &self, globals);
    reach(L, &self, value);
    while (self.count > 0) {
        int type = lua_rawgeti(L, self.waiting, self.count--);
        int item = lua_gettop(L);
        if (type == LUA_TTABLE) {
            freeze_table(L, &self, item);
        } else {
            check_function(L, &self, item);
        }
        lua_settop(L, self.complaint);
    }
    if (self.line != 0) {
        fault_raise_placed(L);
    }
    if (self.has_iterator) {
        luaL_error(L,
                   "the script keeps an iterator, which remembers its place between calls; make it where it is used");
    }
    lua_settop(L, value);
}
