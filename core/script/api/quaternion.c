// quat: a rotation.

#include "script/api/parts.h"

static const api_lanes_def quat_def;

void api_push_quat(lua_State *L, world_quat rotation)
{
    api_push_lanes(L, &quat_def, &rotation);
}

world_quat api_check_quat(lua_State *L, int index)
{
    world_quat rotation;
    api_check_lanes(L, index, &quat_def, &rotation);
    return rotation;
}

world_quat api_check_quat_arguments(lua_State *L, int index)
{
    if (lua_type(L, index) != LUA_TNUMBER) {
        return api_check_quat(L, index);
    }
    world_vec3 axis = api_check_vec3_arguments(L, index);
    return (world_quat){axis.x, axis.y, axis.z, (float)luaL_checknumber(L, index + 3)};
}

static world_quat check_unit(lua_State *L, int index)
{
    return world_quat_normalize(api_check_quat(L, index));
}

static int give(lua_State *L, world_quat rotation)
{
    api_push_quat(L, rotation);
    return 1;
}

// quat(), quat(x, y, z, w), quat(table) or quat(axis, angle)
static int construct(lua_State *L)
{
    if (lua_gettop(L) == 2) {
        world_vec3 axis = api_check_vec3(L, 1);
        return give(L, world_quat_from_axis_angle(axis, (float)luaL_checknumber(L, 2)));
    }
    return give(L, lua_gettop(L) == 0 ? world_quat_identity() : api_check_quat_arguments(L, 1));
}

static int rotate(lua_State *L)
{
    world_quat rotation = check_unit(L, 1);
    api_push_vec3(L, world_quat_rotate(rotation, api_check_vec3(L, 2)));
    return 1;
}

static int multiply(lua_State *L)
{
    if (api_type_of(L, 2) == WORLD_VEC3) {
        return rotate(L);
    }
    world_quat second = api_check_quat(L, 1);
    return give(L, world_quat_multiply(second, api_check_quat(L, 2)));
}

static int normalized(lua_State *L)
{
    return give(L, check_unit(L, 1));
}

static int inverse(lua_State *L)
{
    return give(L, world_quat_conjugate(check_unit(L, 1)));
}

// The angle is the shorter way round.
static float split(world_quat rotation, world_vec3 *axis)
{
    float sign = rotation.w < 0 ? -1 : 1;
    world_vec3 along = world_vec3_scale((world_vec3){rotation.x, rotation.y, rotation.z}, sign);
    float sine = world_vec3_length(along);
    *axis = sine > 0 ? world_vec3_normalize(along) : (world_vec3){0, 1, 0};
    return (float)(2 * world_atan2(sine, rotation.w * sign));
}

static int axis_angle(lua_State *L)
{
    world_vec3 axis;
    float angle = split(check_unit(L, 1), &axis);
    api_push_vec3(L, axis);
    lua_pushnumber(L, angle);
    return 2;
}

static int slerp(lua_State *L)
{
    world_quat from = check_unit(L, 1);
    world_vec3 axis;
    float angle = split(world_quat_multiply(check_unit(L, 2), world_quat_conjugate(from)), &axis);
    return give(L, world_quat_multiply(world_quat_from_axis_angle(axis, angle * (float)luaL_checknumber(L, 3)), from));
}

static const luaL_Reg functions[] = {
    {"rotate", rotate},         {"normalized", normalized}, {"inverse", inverse},
    {"axis_angle", axis_angle}, {"slerp", slerp},           {0},
};

static const luaL_Reg operators[] = {{"__mul", multiply}, {0}};

static const api_lanes_def quat_def = {API_QUAT, "xyzw", construct, functions, operators};

void api_furnish_quaternions(lua_State *L)
{
    api_furnish_lanes(L, &quat_def);
}
