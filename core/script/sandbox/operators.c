// What the operators that rewrite.c has routed here do. `^` and `#` are a metamethod of booleans; `..` and `...` are
// methods of strings.
//
// `^` takes two steps, with nothing run between them: `true ^ b` puts b in the holder and gives the holder, and
// `a ^ holder` gives the result. The holder is the metamethod's upvalue.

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

// Takes the operands of a chain of `..`, and then a nil.
static int join(lua_State *L)
{
    int count = lua_gettop(L) > 0 ? lua_gettop(L) - 1 : 0;
    lua_settop(L, count);
    size_t total = 0;
    for (int i = 1; i <= count; i++) {
        // Engine values, such as vectors and entities, join as their text.
        if (!lua_isstring(L, i) && !lua_isuserdata(L, i)) {
            return fault_raise_operand(L, "concatenate", i, "..");
        }
        size_t size = 0;
        sandbox_to_text(L, i, &size);
        lua_replace(L, i);
        total += size;
    }
    sandbox_charge_string(L, total);
    lua_concat(L, count);
    return 1;
}

static int pass_values(lua_State *L)
{
    sandbox_charge_values(L, (lua_Unsigned)lua_gettop(L));
    return lua_gettop(L);
}

// These two add to the table at the top of the stack.
static void set_power(lua_State *L, int holder)
{
    lua_pushvalue(L, holder);
    lua_pushcclosure(L, power_or_length, 1);
    lua_setfield(L, -2, "__pow");
}

static void set_method(lua_State *L, bool key, lua_CFunction method)
{
    lua_pushboolean(L, key);
    lua_pushcfunction(L, method);
    lua_rawset(L, -3);
}

void operators_open(lua_State *L)
{
    lua_newuserdatauv(L, 0, 1);
    int holder = lua_gettop(L);
    lua_newtable(L);
    set_power(L, holder);
    lua_setmetatable(L, holder);

    lua_pushboolean(L, true);
    lua_newtable(L);
    set_power(L, holder);
    lua_setmetatable(L, -2);

    lua_pushliteral(L, "");
    lua_getmetatable(L, -1);
    set_power(L, holder);
    lua_getfield(L, -1, "__index");
    set_method(L, true, pass_values);
    set_method(L, false, join);
    lua_settop(L, holder - 1);
}
