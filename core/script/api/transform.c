// Entities: where they are.

#include "scene/pose.h"
#include "script/api/parts.h"

static world_transform check_local(lua_State *L)
{
    return world_get_transform(api_world_quietly(L), api_check_living(L, 1));
}

static world_transform check_pose(lua_State *L)
{
    return world_get_pose(api_world(L), api_check_living(L, 1));
}

static int position(lua_State *L)
{
    api_push_vec3(L, check_local(L).position);
    return 1;
}

static int rotation(lua_State *L)
{
    api_push_quat(L, check_local(L).rotation);
    return 1;
}

static int scale(lua_State *L)
{
    api_push_vec3(L, check_local(L).scale);
    return 1;
}

static int global_position(lua_State *L)
{
    api_push_vec3(L, check_pose(L).position);
    return 1;
}

static int global_rotation(lua_State *L)
{
    api_push_quat(L, check_pose(L).rotation);
    return 1;
}

static int global_scale(lua_State *L)
{
    api_push_vec3(L, check_pose(L).scale);
    return 1;
}

static int set_position(lua_State *L)
{
    world_entity entity = api_to_entity(L, 1);
    entity = entity != 0 ? entity : api_check_entity(L, 1);
    world_vec3 wanted = api_check_vec3_arguments(L, 2);
    return api_done(L, world_set_position(api_world_quietly(L), entity, wanted));
}

static int set_rotation(lua_State *L)
{
    world_entity entity = api_check_entity(L, 1);
    world_quat wanted = api_check_quat_arguments(L, 2);
    return api_done(L, world_set_rotation(api_world_quietly(L), entity, wanted));
}

static int set_scale(lua_State *L)
{
    world_entity entity = api_check_entity(L, 1);
    bool is_even = lua_gettop(L) == 2 && lua_type(L, 2) == LUA_TNUMBER;
    float even = (float)lua_tonumber(L, 2);
    world_vec3 wanted = is_even ? (world_vec3){even, even, even} : api_check_vec3_arguments(L, 2);
    return api_done(L, world_set_scale(api_world_quietly(L), entity, wanted));
}

// A point of the world in an entity's space, or in the world's own for 0.
static world_vec3 point_under(lua_State *L, world_entity entity, world_vec3 point)
{
    world *w = api_world(L);
    world_transform placed = world_transform_identity();
    placed.position = point;
    world_matrix matrix = world_matrix_from_transform(&placed);
    world_matrix above = world_get_matrix(w, entity);
    orientation unturned = {world_quat_identity()};
    if (entity != 0 && !pose_under(&matrix, &unturned, &above, &unturned, &placed)) {
        luaL_error(L, "entity %I has a scale of zero, so no point lies in its space", (lua_Integer)entity);
    }
    return placed.position;
}

static int set_global_position(lua_State *L)
{
    world *w = api_world(L);
    world_entity entity = api_check_living(L, 1);
    world_vec3 wanted = api_check_vec3_arguments(L, 2);
    return api_done(L, world_set_position(w, entity, point_under(L, world_get_parent(w, entity), wanted)));
}

static int turn_globally(lua_State *L, world_entity entity, world_quat wanted)
{
    world *w = api_world(L);
    world_quat above = world_get_pose(w, world_get_parent(w, entity)).rotation;
    return api_done(L, world_set_rotation(w, entity, world_quat_multiply(world_quat_conjugate(above), wanted)));
}

static int set_global_rotation(lua_State *L)
{
    world_entity entity = api_check_living(L, 1);
    return turn_globally(L, entity, api_check_quat_arguments(L, 2));
}

static int look_at(lua_State *L)
{
    world_vec3 from = check_pose(L).position;
    world_vec3 way = world_vec3_subtract(api_check_vec3_arguments(L, 2), from);
    float level = world_vec3_length((world_vec3){way.x, 0, way.z});
    if (level == 0 && way.y == 0) {
        return 0;
    }
    float yaw = level > 0 ? (float)world_atan2(-way.x, -way.z) : 0;
    world_quat turn = world_quat_from_axis_angle((world_vec3){0, 1, 0}, yaw);
    world_quat tilt = world_quat_from_axis_angle((world_vec3){1, 0, 0}, (float)world_atan2(way.y, level));
    return turn_globally(L, api_check_entity(L, 1), world_quat_multiply(turn, tilt));
}

static int to_world(lua_State *L)
{
    world_matrix matrix = world_get_matrix(api_world(L), api_check_living(L, 1));
    api_push_vec3(L, world_matrix_apply(&matrix, api_check_vec3_arguments(L, 2)));
    return 1;
}

static int to_local(lua_State *L)
{
    world_entity entity = api_check_living(L, 1);
    api_push_vec3(L, point_under(L, entity, api_check_vec3_arguments(L, 2)));
    return 1;
}

const luaL_Reg api_transform_methods[] = {
    {"position", position},
    {"rotation", rotation},
    {"scale", scale},
    {"world_position", global_position},
    {"world_rotation", global_rotation},
    {"world_scale", global_scale},
    {"set_position", set_position},
    {"set_rotation", set_rotation},
    {"set_scale", set_scale},
    {"set_world_position", set_global_position},
    {"set_world_rotation", set_global_rotation},
    {"look_at", look_at},
    {"to_world", to_world},
    {"to_local", to_local},
    {0},
};
