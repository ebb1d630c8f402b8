// A table's length and the order of its keys, from its contents alone. Lua's own depend on how it was laid out.

#include <stdlib.h>
#include <string.h>

#include "script/sandbox/private.h"

typedef enum key_kind { KEY_NUMBER, KEY_STRING, KEY_BOOLEAN, KEY_ENTITY } key_kind;

typedef struct key {
    key_kind kind;
    bool is_float;
    union {
        lua_Integer integer; // or a boolean
        lua_Number number;
        const char *text; // lives as long as its table has it
        void *entity;
    };
} key;

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static bool has_item(lua_State *L, int table, lua_Integer position)
{
    bool has = lua_rawgeti(L, table, position) != LUA_TNIL;
    lua_pop(L, 1);
    return has;
}

lua_Integer order_border(lua_State *L, int index)
{
    lua_Integer present = 0;
    lua_Integer absent = 1;
    while (has_item(L, index, absent)) {
        if (absent > LUA_MAXINTEGER / 2) {
            luaL_error(L, "the table is too sparse to have a length");
        }
        present = absent;
        absent *= 2;
    }
    while (absent - present > 1) {
        lua_Integer middle = present + (absent - present) / 2;
        *(has_item(L, index, middle) ? &present : &absent) = middle;
    }
    return present;
}

lua_Integer sandbox_length(lua_State *L, int index)
{
    int type = lua_type(L, index);
    if (type == LUA_TSTRING) {
        return (lua_Integer)lua_rawlen(L, index);
    }
    if (luaL_getmetafield(L, index, "__len") != LUA_TNIL) {
        lua_pop(L, 1);
        return luaL_len(L, index);
    }
    if (type != LUA_TTABLE) {
        fault_raise_operand(L, "get length of", index, "#");
    }
    freeze_push_contents(L, index);
    lua_Integer length = order_border(L, -1);
    lua_pop(L, 1);
    return length;
}

static int compare_numbers(const key *a, const key *b)
{
    if (!a->is_float && !b->is_float) {
        return COMPARE(a->integer, b->integer);
    }
    lua_Number x = a->is_float ? a->number : (lua_Number)a->integer;
    lua_Number y = b->is_float ? b->number : (lua_Number)b->integer;
    // The only float key that an integer can round to is 2^63, which is above them all.
    return x != y ? COMPARE(x, y) : COMPARE(a->is_float, b->is_float);
}

static int compare_keys(const void *left, const void *right)
{
    const key *a = left;
    const key *b = right;
    if (a->kind != b->kind) {
        return COMPARE(a->kind, b->kind);
    }
    if (a->kind == KEY_STRING) {
        return strcmp(a->text, b->text);
    }
    return a->kind == KEY_ENTITY ? COMPARE((uintptr_t)a->entity, (uintptr_t)b->entity) : compare_numbers(a, b);
}

static key read_key(lua_State *L, int index)
{
    switch (lua_type(L, index)) {
    case LUA_TNUMBER:
        return lua_isinteger(L, index) ? (key){KEY_NUMBER, .integer = lua_tointeger(L, index)}
                                       : (key){KEY_NUMBER, true, .number = lua_tonumber(L, index)};
    case LUA_TSTRING:
        return (key){KEY_STRING, .text = lua_tostring(L, index)};
    case LUA_TBOOLEAN:
        return (key){KEY_BOOLEAN, .integer = lua_toboolean(L, index)};
    case LUA_TLIGHTUSERDATA:
        return (key){KEY_ENTITY, .entity = lua_touserdata(L, index)};
    default:
        luaL_error(L, "cannot go through a table unless its keys are numbers, strings, booleans or entities: "
                      "others have no order");
        return (key){0};
    }
}

static void push_key(lua_State *L, const key *item)
{
    if (item->kind == KEY_STRING) {
        lua_pushstring(L, item->text);
    } else if (item->kind == KEY_ENTITY) {
        lua_pushlightuserdata(L, item->entity);
    } else if (item->kind == KEY_BOOLEAN) {
        lua_pushboolean(L, item->integer != 0);
    } else if (item->is_float) {
        lua_pushnumber(L, item->number);
    } else {
        lua_pushinteger(L, item->integer);
    }
}

// Pays before any key is looked at, so that a bad one costs the same wherever it lies.
static size_t count_and_charge(lua_State *L, int table, size_t cost_per_key)
{
    size_t count = 0;
    size_t words = 0;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        count++;
        words += lua_type(L, -2) == LUA_TSTRING ? (size_t)lua_rawlen(L, -2) / SANDBOX_BYTES_PER_INSTRUCTION : 0;
    }
    sandbox_charge(L, 8 + count * cost_per_key + words);
    return count;
}

lua_Integer order_keys(lua_State *L, int index)
{
    int table = lua_absindex(L, index);
    size_t count = count_and_charge(L, table, 8);
    lua_createtable(L, (int)count, 0);
    key *keys = lua_newuserdatauv(L, count * sizeof *keys, 0);
    size_t filled = 0;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        keys[filled++] = read_key(L, -2);
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 0; i < count; i++) {
        push_key(L, &keys[i]);
        lua_rawseti(L, -3, (lua_Integer)i + 1);
    }
    lua_pop(L, 1);
    return (lua_Integer)count;
}

// Pushes what a `for` loop needs, if the value has a __pairs.
static bool start_own_pairs(lua_State *L, int index)
{
    if (luaL_getmetafield(L, index, "__pairs") == LUA_TNIL) {
        return false;
    }
    lua_pushvalue(L, index);
    lua_call(L, 1, 3);
    return true;
}

lua_Integer sandbox_keys(lua_State *L, int index)
{
    index = lua_absindex(L, index);
    luaL_checkstack(L, 8, NULL);
    if (!start_own_pairs(L, index)) {
        luaL_checktype(L, index, LUA_TTABLE);
        freeze_push_contents(L, index);
        lua_Integer count = order_keys(L, -1);
        lua_remove(L, -2);
        return count;
    }
    lua_newtable(L);
    lua_insert(L, -4);
    for (lua_Integer count = 0;; count++) {
        sandbox_charge(L, 8);
        lua_pushvalue(L, -3);
        lua_pushvalue(L, -3);
        lua_rotate(L, -3, -1);
        lua_call(L, 2, 1);
        if (lua_isnil(L, -1)) {
            lua_pop(L, 3);
            return count;
        }
        lua_pushvalue(L, -1);
        lua_rawseti(L, -5, count + 1);
    }
}

// Skips the keys that have been removed since the loop began.
static int step_pairs(lua_State *L)
{
    enum { CONTENTS = 2, KEYS, POSITION };
    lua_Integer position = lua_tointeger(L, lua_upvalueindex(POSITION));
    while (lua_rawgeti(L, lua_upvalueindex(KEYS), ++position) != LUA_TNIL) {
        lua_pushinteger(L, position);
        lua_replace(L, lua_upvalueindex(POSITION));
        lua_pushvalue(L, -1);
        if (lua_rawget(L, lua_upvalueindex(CONTENTS)) != LUA_TNIL) {
            return 2;
        }
        lua_pop(L, 2);
    }
    return 1;
}

int order_pairs(lua_State *L)
{
    luaL_checkany(L, 1);
    if (start_own_pairs(L, 1)) {
        return 3;
    }
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_pushlightuserdata(L, (void *)&sandbox_key.iterator);
    freeze_push_contents(L, 1);
    order_keys(L, -1);
    lua_pushinteger(L, 0);
    lua_pushcclosure(L, step_pairs, 4);
    lua_pushvalue(L, 1);
    lua_pushnil(L);
    return 3;
}

// The engine's tables that stand for something else. A script's own __pairs may well be built on `next`.
static bool is_proxy(lua_State *L, int index)
{
    int top = lua_gettop(L);
    bool is_one = luaL_getmetafield(L, index, "__pairs") != LUA_TNIL && lua_iscfunction(L, -1);
    lua_settop(L, top);
    return is_one;
}

int order_next(lua_State *L)
{
    lua_settop(L, 2);
    bool is_first = lua_isnil(L, 2);
    key previous = is_first ? (key){0} : read_key(L, 2);
    if (lua_istable(L, 1) && !is_proxy(L, 1)) {
        freeze_push_contents(L, 1);
        order_keys(L, -1);
    } else {
        sandbox_keys(L, 1);
    }
    for (lua_Integer i = 1; lua_rawgeti(L, -1, i) != LUA_TNIL; i++) {
        key candidate = read_key(L, -1);
        if (is_first || compare_keys(&candidate, &previous) > 0) {
            lua_pushvalue(L, -1);
            lua_gettable(L, 1);
            return 2;
        }
        lua_pop(L, 1);
    }
    return 1;
}
