// `string` and `utf8`: Lua's own functions, made to pay for their work and kept from addresses.

#include <lualib.h>
#include <string.h>

#include "script/sandbox/private.h"

// Runs the C function that is the first upvalue in this function's frame, so that its errors name the right function.
static int call_and_pay_for_results(lua_State *L)
{
    for (int i = lua_gettop(L); i > 0; i--) {
        library_settle_nan(L, i);
    }
    int count = lua_tocfunction(L, lua_upvalueindex(1))(L);
    sandbox_charge_values(L, (lua_Unsigned)count);
    if (count > 0 && lua_type(L, -1) == LUA_TSTRING) {
        size_t size = 0;
        const char *text = lua_tolstring(L, -1, &size);
        sandbox_charge_string(L, size);
        if (strlen(text) != size) {
            return luaL_error(L, "a string cannot hold a zero byte");
        }
    }
    return count;
}

static int call_and_pay_for_all(lua_State *L)
{
    for (int i = lua_gettop(L); i > 0; i--) {
        sandbox_charge(L, lua_type(L, i) == LUA_TSTRING ? (size_t)lua_rawlen(L, i) / SANDBOX_BYTES_PER_INSTRUCTION : 1);
    }
    return call_and_pay_for_results(L);
}

void library_meter(lua_State *L)
{
    lua_pushcclosure(L, call_and_pay_for_all, 1);
}

static int repeat(lua_State *L)
{
    library_settle_nan(L, 1);
    library_settle_nan(L, 3);
    size_t size = 0;
    size_t separator_size = 0;
    luaL_checklstring(L, 1, &size);
    lua_Integer count = luaL_checkinteger(L, 2);
    luaL_optlstring(L, 3, "", &separator_size);
    if (count <= 0 || size + separator_size == 0) {
        lua_pushliteral(L, "");
        return 1;
    }
    uint64_t copies = count > 2 * SANDBOX_MAX_STRING_BYTES ? 2 * SANDBOX_MAX_STRING_BYTES : (uint64_t)count;
    uint64_t total = copies * size + (copies - 1) * separator_size;
    sandbox_charge_string(L, total > SIZE_MAX / 2 ? SIZE_MAX : (size_t)total);
    return lua_tocfunction(L, lua_upvalueindex(1))(L);
}

static int format(lua_State *L)
{
    library_settle_nan(L, 1);
    int argument = 1;
    for (const char *at = strchr(luaL_checkstring(L, 1), '%'); at != NULL; at = strchr(at + 1, '%')) {
        at += 1 + strspn(at + 1, "-+ #.0123456789");
        if (*at == '\0') {
            break;
        }
        if (strchr("paA", *at) != NULL) {
            return luaL_error(L, "scripts do not have the format %%%c, whose text differs between machines", *at);
        }
        sandbox_charge(L, 32);
        argument += *at != '%';
        if (*at == 's' && argument <= lua_gettop(L)) {
            sandbox_to_text(L, argument, NULL);
            lua_replace(L, argument);
        }
    }
    return call_and_pay_for_all(L);
}

static int step_codes(lua_State *L)
{
    library_settle_nan(L, 1);
    return lua_tocfunction(L, lua_upvalueindex(1))(L);
}

// A script can call the iterator itself, with a number for the string.
static int codes(lua_State *L)
{
    int count = call_and_pay_for_all(L);
    lua_pushvalue(L, -count);
    lua_pushcclosure(L, step_codes, 1);
    lua_replace(L, -count - 1);
    return count;
}

static void wrap(lua_State *L, const char *const *names, lua_CFunction wrapper)
{
    for (; *names != NULL; names++) {
        lua_getfield(L, -1, *names);
        lua_pushcclosure(L, wrapper, 1);
        lua_setfield(L, -2, *names);
    }
}

static void borrow_wrapped(lua_State *L, lua_CFunction open, const char *const *names, lua_CFunction wrapper)
{
    library_borrow(L, open, names);
    wrap(L, names, wrapper);
}

// Strings get a copy of the library, to which operators.c adds what scripts should not come across.
static void set_methods(lua_State *L)
{
    static const char *const arithmetic[] = {"__add", "__sub", "__mul", "__div", "__idiv", "__mod", "__unm", NULL};
    int library = lua_gettop(L);
    lua_pushliteral(L, "");
    lua_getmetatable(L, -1);
    wrap(L, arithmetic, call_and_pay_for_all);
    lua_newtable(L);
    freeze_copy_entries(L, library, lua_gettop(L));
    lua_setfield(L, -2, "__index");
    lua_settop(L, library);
}

void library_open_string(lua_State *L)
{
    static const char *const plain[] = {"byte", "char", "len", "lower", "reverse", "sub", "upper", NULL};
    lua_newtable(L);
    borrow_wrapped(L, luaopen_string, plain, call_and_pay_for_results);
    borrow_wrapped(L, luaopen_string, (const char *const[]){"rep", NULL}, repeat);
    borrow_wrapped(L, luaopen_string, (const char *const[]){"format", NULL}, format);
    library_open_patterns(L);
    set_methods(L);
    lua_setfield(L, -2, "string");

    static const char *const unicode[] = {"char", "codepoint", "len", "offset", NULL};
    lua_newtable(L);
    borrow_wrapped(L, luaopen_utf8, unicode, call_and_pay_for_all);
    borrow_wrapped(L, luaopen_utf8, (const char *const[]){"codes", NULL}, codes);
    lua_pushliteral(L, "[\x01-\x7F\xC2-\xFD][\x80-\xBF]*");
    lua_setfield(L, -2, "charpattern");
    lua_setfield(L, -2, "utf8");
}
