// vec3: three floats, with the arithmetic that the rest of the world uses.

#include "script/api/parts.h"

static const api_lanes_def vec3_def;

void api_push_vec3(lua_State *L, world_vec3 vector)
{
    api_push_lanes(L, &vec3_def, &vector);
}

world_vec3 api_check_vec3(lua_State *L, int index)
{
    world_vec3 vector;
    api_check_lanes(L, index, &vec3_def, &vector);
    return vector;
}

static int give(lua_State *L, world_vec3 vector)
{
    api_push_vec3(L, vector);
    return 1;
}

static int give_number(lua_State *L, double number)
{
    lua_pushnumber(L, number);
    return 1;
}

// A number stands for itself in each lane.
static world_vec3 check_factor(lua_State *L, int index)
{
    if (lua_type(L, index) != LUA_TNUMBER) {
        return api_check_vec3(L, index);
    }
    float factor = api_check_float(L, index);
    return (world_vec3){factor, factor, factor};
}

static int construct(lua_State *L)
{
    return give(L, lua_gettop(L) == 0 ? (world_vec3){0} : api_check_vec3_arguments(L, 1));
}

static int add(lua_State *L)
{
    world_vec3 a = api_check_vec3(L, 1);
    return give(L, world_vec3_add(a, api_check_vec3(L, 2)));
}

static world_vec3 check_difference(lua_State *L)
{
    world_vec3 a = api_check_vec3(L, 1);
    return world_vec3_subtract(a, api_check_vec3(L, 2));
}

static int subtract(lua_State *L)
{
    return give(L, check_difference(L));
}

static int negate(lua_State *L)
{
    return give(L, world_vec3_scale(api_check_vec3(L, 1), -1));
}

static int multiply(lua_State *L)
{
    world_vec3 a = check_factor(L, 1);
    world_vec3 b = check_factor(L, 2);
    return give(L, (world_vec3){a.x * b.x, a.y * b.y, a.z * b.z});
}

static int divide(lua_State *L)
{
    world_vec3 a = check_factor(L, 1);
    world_vec3 b = check_factor(L, 2);
    return give(L, (world_vec3){a.x / b.x, a.y / b.y, a.z / b.z});
}

static int length(lua_State *L)
{
    return give_number(L, world_vec3_length(api_check_vec3(L, 1)));
}

static int length_squared(lua_State *L)
{
    world_vec3 vector = api_check_vec3(L, 1);
    return give_number(L, world_vec3_dot(vector, vector));
}

static int distance(lua_State *L)
{
    return give_number(L, world_vec3_length(check_difference(L)));
}

static int normalized(lua_State *L)
{
    return give(L, world_vec3_normalize(api_check_vec3(L, 1)));
}

static int limited(lua_State *L)
{
    world_vec3 vector = api_check_vec3(L, 1);
    float most = api_check_float(L, 2);
    luaL_argcheck(L, most >= 0, 2, "a length cannot be negative");
    return give(L, world_vec3_length(vector) > most ? world_vec3_scale(world_vec3_normalize(vector), most) : vector);
}

static int dot(lua_State *L)
{
    world_vec3 a = api_check_vec3(L, 1);
    return give_number(L, world_vec3_dot(a, api_check_vec3(L, 2)));
}

static int cross(lua_State *L)
{
    world_vec3 a = api_check_vec3(L, 1);
    return give(L, world_vec3_cross(a, api_check_vec3(L, 2)));
}

static int angle_to(lua_State *L)
{
    world_vec3 a = world_vec3_normalize(api_check_vec3(L, 1));
    world_vec3 b = world_vec3_normalize(api_check_vec3(L, 2));
    return give_number(L, world_atan2(world_vec3_length(world_vec3_cross(a, b)), world_vec3_dot(a, b) + 0.0F));
}

static int lerp(lua_State *L)
{
    world_vec3 from = api_check_vec3(L, 1);
    world_vec3 to = api_check_vec3(L, 2);
    float part = api_check_float(L, 3);
    return give(L, world_vec3_add(world_vec3_scale(from, 1 - part), world_vec3_scale(to, part)));
}

static const luaL_Reg functions[] = {
    {"length", length},     {"length_squared", length_squared},
    {"distance", distance}, {"normalized", normalized},
    {"limited", limited},   {"dot", dot},
    {"cross", cross},       {"angle_to", angle_to},
    {"lerp", lerp},         {0},
};

static const luaL_Reg operators[] = {
    {"__add", add}, {"__sub", subtract}, {"__unm", negate}, {"__mul", multiply}, {"__div", divide}, {0},
};

static const api_lanes_def vec3_def = {API_VEC3, "xyz", construct, functions, operators};

void api_furnish_vectors(lua_State *L)
{
    api_furnish_lanes(L, &vec3_def);
}
