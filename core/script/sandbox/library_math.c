// `math`, with the core's functions wherever the C library's differ between machines.

#include <lualib.h>
#include <math.h>
#include <world/math.h>

#include "script/sandbox/private.h"

static int give(lua_State *L, double result)
{
    sandbox_charge(L, 4);
    lua_pushnumber(L, result);
    return 1;
}

#define UNARY(name)                                                                                                    \
    static int math_##name(lua_State *L)                                                                               \
    {                                                                                                                  \
        return give(L, world_##name(luaL_checknumber(L, 1)));                                                          \
    }

UNARY(sin)
UNARY(cos)
UNARY(tan)
UNARY(asin)
UNARY(acos)
UNARY(exp)

static int math_atan(lua_State *L)
{
    double y = luaL_checknumber(L, 1);
    return give(L, world_atan2(y, luaL_optnumber(L, 2, 1)));
}

static int math_pow(lua_State *L)
{
    double base = luaL_checknumber(L, 1);
    return give(L, operators_power(base, luaL_checknumber(L, 2)));
}

static int math_log(lua_State *L)
{
    double x = luaL_checknumber(L, 1);
    if (lua_isnoneornil(L, 2)) {
        return give(L, world_ln(x));
    }
    // A whole power of the base gives a whole number, which the quotient alone can miss.
    double base = luaL_checknumber(L, 2);
    double quotient = world_ln(x) / world_ln(base);
    double whole = floor(quotient + 0.5);
    return give(L, isfinite(whole) && world_pow(base, whole) == x ? whole : quotient);
}

void library_open_math(lua_State *L)
{
    static const char *const borrowed[] = {"abs", "ceil",       "deg",       "floor",      "fmod", "huge",
                                           "max", "maxinteger", "min",       "mininteger", "modf", "pi",
                                           "rad", "sqrt",       "tointeger", "type",       "ult",  NULL};
    static const luaL_Reg functions[] = {
        {"acos", math_acos}, {"asin", math_asin}, {"atan", math_atan}, {"atan2", math_atan},
        {"cos", math_cos},   {"exp", math_exp},   {"log", math_log},   {"pow", math_pow},
        {"sin", math_sin},   {"tan", math_tan},   {NULL, NULL},
    };
    luaL_newlib(L, functions);
    library_borrow(L, luaopen_math, borrowed);
    lua_setfield(L, -2, "math");
}
