// `table`, on the exact length, with a stable sort. It works on whatever can be indexed, and pays for each item.

#include "script/sandbox/private.h"

static void check_list(lua_State *L, int index)
{
    luaL_argexpected(L, lua_istable(L, index) || lua_type(L, index) == LUA_TUSERDATA, index, "table");
}

static lua_Integer check_length(lua_State *L)
{
    check_list(L, 1);
    lua_Integer length = sandbox_length(L, 1);
    luaL_argcheck(L, length >= 0 && length < LUA_MAXINTEGER, 1, "length out of range");
    return length;
}

static lua_Integer optional_last(lua_State *L, int index)
{
    check_list(L, 1);
    return lua_isnoneornil(L, index) ? check_length(L) : luaL_checkinteger(L, index);
}

// Returns how many there are from first to last.
static lua_Integer charge_range(lua_State *L, lua_Integer first, lua_Integer last)
{
    if (last < first) {
        return 0;
    }
    lua_Unsigned span = (lua_Unsigned)last - (lua_Unsigned)first;
    sandbox_charge(L, span < SANDBOX_CALL_BUDGET ? 2 * ((size_t)span + 1) : SIZE_MAX);
    return (lua_Integer)span + 1;
}

// Moves items of the first argument, in the direction that is safe if the ranges overlap.
static void move_range(lua_State *L, lua_Integer first, lua_Integer last, int target, lua_Integer to)
{
    lua_Integer count = charge_range(L, first, last);
    luaL_argcheck(L, count == 0 || to <= LUA_MAXINTEGER - count + 1, 4, "destination wrap around");
    bool is_backwards = to > first && to <= last && lua_compare(L, 1, target, LUA_OPEQ);
    for (lua_Integer i = 0; i < count; i++) {
        lua_Integer offset = is_backwards ? count - 1 - i : i;
        lua_geti(L, 1, first + offset);
        lua_seti(L, target, to + offset);
    }
}

static int insert(lua_State *L)
{
    lua_Integer length = check_length(L);
    lua_Integer position = length + 1;
    if (lua_gettop(L) == 3) {
        position = luaL_checkinteger(L, 2);
        luaL_argcheck(L, position >= 1 && position <= length + 1, 2, "position out of bounds");
        if (position <= length) {
            move_range(L, position, length, 1, position + 1);
        }
    } else if (lua_gettop(L) != 2) {
        return luaL_error(L, "wrong number of arguments to 'insert'");
    }
    lua_seti(L, 1, position);
    return 0;
}

static int remove_item(lua_State *L)
{
    lua_Integer length = check_length(L);
    lua_Integer position = luaL_optinteger(L, 2, length);
    luaL_argcheck(L, position == length || (position >= 1 && position <= length + 1), 2, "position out of bounds");
    lua_geti(L, 1, position);
    if (position < length) {
        move_range(L, position + 1, length, 1, position);
        position = length;
    }
    if (position <= length && length > 0) {
        lua_pushnil(L);
        lua_seti(L, 1, position);
    }
    return 1;
}

static int move(lua_State *L)
{
    int target = lua_isnoneornil(L, 5) ? 1 : 5;
    check_list(L, 1);
    check_list(L, target);
    lua_Integer first = luaL_checkinteger(L, 2);
    lua_Integer last = luaL_checkinteger(L, 3);
    move_range(L, first, last, target, luaL_checkinteger(L, 4));
    lua_pushvalue(L, target);
    return 1;
}

static int concatenate(lua_State *L)
{
    lua_Integer last = optional_last(L, 4);
    library_settle_nan(L, 2);
    const char *separator = luaL_optstring(L, 2, "");
    lua_Integer first = luaL_optinteger(L, 3, 1);
    lua_Integer count = charge_range(L, first, last);
    luaL_Buffer out;
    luaL_buffinit(L, &out);
    for (lua_Integer i = 0; i < count && luaL_bufflen(&out) <= SANDBOX_MAX_STRING_BYTES; i++) {
        luaL_addstring(&out, i > 0 ? separator : "");
        lua_geti(L, 1, first + i);
        if (!lua_isstring(L, -1)) {
            return luaL_error(L, "invalid value (%s) at index %I in table for 'concat'", luaL_typename(L, -1),
                              first + i);
        }
        sandbox_to_text(L, -1, NULL);
        lua_remove(L, -2);
        luaL_addvalue(&out);
    }
    sandbox_charge_string(L, luaL_bufflen(&out));
    luaL_pushresult(&out);
    return 1;
}

static int pack(lua_State *L)
{
    int count = lua_gettop(L);
    sandbox_charge_values(L, (lua_Unsigned)count);
    lua_createtable(L, count, 1);
    lua_insert(L, 1);
    for (int i = count; i > 0; i--) {
        lua_rawseti(L, 1, i);
    }
    lua_pushinteger(L, count);
    lua_setfield(L, 1, "n");
    return 1;
}

static int unpack(lua_State *L)
{
    lua_Integer last = optional_last(L, 3);
    lua_Integer first = luaL_optinteger(L, 2, 1);
    lua_Integer count = charge_range(L, first, last);
    sandbox_charge_values(L, (lua_Unsigned)count);
    luaL_checkstack(L, (int)count, NULL);
    for (lua_Integer i = 0; i < count; i++) {
        lua_geti(L, 1, first + i);
    }
    return (int)count;
}

// The stack of `sort`.
enum { LIST = 1, COMPARISON, FROM, TO };

static bool comes_before(lua_State *L, lua_Integer a, lua_Integer b)
{
    bool has_comparison = !lua_isnil(L, COMPARISON);
    lua_pushvalue(L, COMPARISON);
    bool is_string = lua_rawgeti(L, FROM, a) == LUA_TSTRING;
    sandbox_charge(L, 4 + (is_string ? (size_t)lua_rawlen(L, -1) / 64 : 0));
    lua_rawgeti(L, FROM, b);
    if (has_comparison) {
        lua_call(L, 2, 1);
    }
    bool is_before = has_comparison ? lua_toboolean(L, -1) : lua_compare(L, -2, -1, LUA_OPLT);
    lua_settop(L, TO);
    return is_before;
}

static void merge(lua_State *L, lua_Integer start, lua_Integer middle, lua_Integer end)
{
    lua_Integer left = start;
    lua_Integer right = middle;
    for (lua_Integer i = start; i < end; i++) {
        bool takes_right = left == middle || (right < end && comes_before(L, right, left));
        lua_rawgeti(L, FROM, takes_right ? right++ : left++);
        lua_rawseti(L, TO, i);
    }
}

static int sort(lua_State *L)
{
    lua_Integer count = charge_range(L, 1, check_length(L));
    luaL_argexpected(L, lua_isnoneornil(L, COMPARISON) || lua_isfunction(L, COMPARISON), COMPARISON, "function");
    lua_settop(L, COMPARISON);
    lua_createtable(L, (int)count, 0);
    lua_createtable(L, (int)count, 0);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_geti(L, LIST, i);
        lua_rawseti(L, FROM, i);
    }
    lua_Integer end = count + 1;
    for (lua_Integer width = 1; width < count; width *= 2) {
        for (lua_Integer start = 1; start < end; start += 2 * width) {
            lua_Integer middle = start + width < end ? start + width : end;
            merge(L, start, middle, middle + width < end ? middle + width : end);
        }
        lua_insert(L, FROM);
    }
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(L, FROM, i);
        lua_seti(L, LIST, i);
    }
    return 0;
}

void library_open_table(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"concat", concatenate}, {"insert", insert}, {"move", move},     {"pack", pack},
        {"remove", remove_item}, {"sort", sort},     {"unpack", unpack}, {NULL, NULL},
    };
    luaL_newlib(L, functions);
    lua_setfield(L, -2, "table");
    lua_pushcfunction(L, unpack);
    lua_setfield(L, -2, "unpack");
}
