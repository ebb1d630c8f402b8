// What the operators that rewrite.c has routed here do. They are metamethods of booleans.
//
// A binary one takes two steps, with nothing run between them: `true ^ b` puts b in the holder and gives the holder,
// and `a ^ holder` gives the result. The holder is each function's upvalue.

#include <world/math.h>

#include "script/sandbox/private.h"

#define HOLDER lua_upvalueindex(1)

static int hold_right_operand(lua_State *L)
{
    lua_setiuservalue(L, HOLDER, 1);
    lua_pushvalue(L, HOLDER);
    return 1;
}

static bool take_right_operand(lua_State *L)
{
    if (!lua_rawequal(L, 2, HOLDER)) {
        return false;
    }
    lua_settop(L, 1);
    lua_getiuservalue(L, HOLDER, 1);
    return true;
}

double operators_power(double base, double exponent)
{
    return exponent == 2 ? base * base : world_pow(base, exponent);
}

static void charge_for_reading(lua_State *L, int index)
{
    if (lua_type(L, index) == LUA_TSTRING) {
        sandbox_charge(L, (size_t)lua_rawlen(L, index));
    }
}

static double check_operand(lua_State *L, int index)
{
    charge_for_reading(L, index);
    int is_number = 0;
    double number = lua_tonumberx(L, index, &is_number);
    if (!is_number) {
        fault_raise_operand(L, "perform arithmetic on", index, "^");
    }
    return number;
}

static int power_or_length(lua_State *L)
{
    if (take_right_operand(L)) {
        double base = check_operand(L, 1);
        lua_pushnumber(L, operators_power(base, check_operand(L, 2)));
    } else if (lua_toboolean(L, 1)) {
        return hold_right_operand(L);
    } else {
        lua_pushinteger(L, sandbox_length(L, 2));
    }
    return 1;
}

static int concatenate(lua_State *L)
{
    if (!take_right_operand(L)) {
        return hold_right_operand(L);
    }
    size_t total = 0;
    for (int i = 1; i <= 2; i++) {
        // Engine values, such as vectors and entities, join as their text.
        if (!lua_isstring(L, i) && !lua_isuserdata(L, i)) {
            return fault_raise_operand(L, "concatenate", i, "..");
        }
        size_t size = 0;
        sandbox_to_text(L, i, &size);
        total += size;
    }
    sandbox_charge_string(L, total);
    lua_concat(L, 2);
    return 1;
}

// A userdata on the left that has a __concat of its own is given the holder, and asks for its text.
static int holder_to_text(lua_State *L)
{
    lua_getiuservalue(L, 1, 1);
    sandbox_to_text(L, -1, NULL);
    return 1;
}

static int pass_values(lua_State *L)
{
    sandbox_charge_values(L, (lua_Unsigned)lua_gettop(L));
    return lua_gettop(L);
}

static void set_operator(lua_State *L, int holder, const char *name, lua_CFunction function)
{
    lua_pushvalue(L, holder);
    lua_pushcclosure(L, function, 1);
    lua_setfield(L, -2, name);
}

void operators_open(lua_State *L)
{
    lua_newuserdatauv(L, 0, 1);
    int holder = lua_gettop(L);
    lua_newtable(L);
    set_operator(L, holder, "__pow", power_or_length);
    set_operator(L, holder, "__concat", concatenate);
    set_operator(L, holder, "__tostring", holder_to_text);
    lua_setmetatable(L, holder);

    lua_pushboolean(L, true);
    lua_newtable(L);
    set_operator(L, holder, "__pow", power_or_length);
    set_operator(L, holder, "__concat", concatenate);
    lua_setmetatable(L, -2);

    lua_pushliteral(L, "");
    lua_getmetatable(L, -1);
    set_operator(L, holder, "__pow", power_or_length);
    lua_getfield(L, -1, "__index");
    lua_pushboolean(L, true);
    lua_pushcfunction(L, pass_values);
    lua_rawset(L, -3);
    lua_settop(L, holder - 1);
}
