// Physics: entities' methods for bodies and zones, and the world's questions about what is where.

#include <world/physics.h>

#include "runtime/runtime.h"
#include "script/api/parts.h"
#include "store/query.h"

typedef bool vector_setter(world *w, world_entity body, world_vec3 vector);
typedef bool vector_applier(world *w, world_entity body, world_vec3 vector, const world_vec3 *point);

// Where an entity's velocity is kept, if not in its rigid body. A character has a body too, but does not obey it.
static world_property find_velocity(lua_State *L, world_entity entity, bool angular)
{
    world *w = api_world(L);
    world_schema *character = store_find_component(&w->store, "character");
    if (!angular && character != NULL && character->declaration == NULL && schema_has_id(character, entity)) {
        return store_find_property(&w->store, "character.velocity", &w->error);
    }
    if (world_has(w, entity, store_find_component(&w->store, "physics.rigidbody"))) {
        return (world_property){0};
    }
    return store_find_property(&w->store, angular ? "velocity.angular" : "velocity.linear", &w->error);
}

static int get_either_velocity(lua_State *L, bool angular, world_vec3 (*of_body)(world *w, world_entity body))
{
    world *w = api_world(L);
    world_entity entity = api_check_living(L, 1);
    world_property held = find_velocity(L, entity, angular);
    api_push_vec3(L, held.schema != NULL ? world_get_vec3(w, entity, held) : of_body(w, entity));
    return 1;
}

static int set_either_velocity(lua_State *L, bool angular, vector_setter *of_body)
{
    world *w = api_world(L);
    world_entity entity = api_check_living(L, 1);
    world_vec3 wanted = api_check_vec3_arguments(L, 2);
    world_property held = find_velocity(L, entity, angular);
    return api_done(L, held.schema != NULL
                           ? world_add(w, entity, held.schema) && world_set_vec3(w, entity, held, wanted)
                           : of_body(w, entity, wanted));
}

static int velocity(lua_State *L)
{
    return get_either_velocity(L, false, world_get_linear_velocity);
}

static int angular_velocity(lua_State *L)
{
    return get_either_velocity(L, true, world_get_angular_velocity);
}

static int set_velocity(lua_State *L)
{
    return set_either_velocity(L, false, world_set_linear_velocity);
}

static int set_angular_velocity(lua_State *L)
{
    return set_either_velocity(L, true, world_set_angular_velocity);
}

static int mass(lua_State *L)
{
    lua_pushnumber(L, world_get_mass(api_world(L), api_check_living(L, 1)));
    return 1;
}

// Where the arguments go on after a vector that is the second.
static int after_vector(lua_State *L)
{
    return lua_type(L, 2) == LUA_TNUMBER ? 5 : 3;
}

static int push_body(lua_State *L, vector_applier *apply)
{
    world_entity body = api_check_entity(L, 1);
    world_vec3 push = api_check_vec3_arguments(L, 2);
    bool has_point = !lua_isnoneornil(L, after_vector(L));
    world_vec3 point = has_point ? api_check_vec3_arguments(L, after_vector(L)) : (world_vec3){0};
    return api_done(L, apply(api_world(L), body, push, has_point ? &point : NULL));
}

static int turn_body(lua_State *L, vector_setter *apply)
{
    world_entity body = api_check_entity(L, 1);
    world_vec3 turn = api_check_vec3_arguments(L, 2);
    return api_done(L, apply(api_world(L), body, turn));
}

static int apply_force(lua_State *L)
{
    return push_body(L, world_apply_force);
}

static int apply_impulse(lua_State *L)
{
    return push_body(L, world_apply_impulse);
}

static int apply_torque(lua_State *L)
{
    return turn_body(L, world_apply_torque);
}

static int apply_angular_impulse(lua_State *L)
{
    return turn_body(L, world_apply_angular_impulse);
}

static int teleport(lua_State *L)
{
    world_entity entity = api_check_entity(L, 1);
    world_vec3 position = api_check_vec3_arguments(L, 2);
    int next = after_vector(L);
    bool turns = !lua_isnoneornil(L, next);
    world_quat rotation = turns ? api_check_quat(L, next) : world_quat_identity();
    sandbox_charge(L, API_CALL_COST);
    return api_done(
        L, world_teleport(api_world(L), entity, position, turns ? &rotation : NULL, lua_toboolean(L, next + 1)));
}

static int occupants(lua_State *L)
{
    return api_list_related(L, "occupants", "zone");
}

const luaL_Reg api_physics_methods[] = {
    {"velocity", velocity},
    {"set_velocity", set_velocity},
    {"angular_velocity", angular_velocity},
    {"set_angular_velocity", set_angular_velocity},
    {"mass", mass},
    {"apply_force", apply_force},
    {"apply_impulse", apply_impulse},
    {"apply_torque", apply_torque},
    {"apply_angular_impulse", apply_angular_impulse},
    {"teleport", teleport},
    {"occupants", occupants},
    {0},
};

// Questions go through the commands, so they have the same options and the same errors.

static void finish_hit(lua_State *L)
{
    static const char *const entities[] = {"collider", "zone", "body"};
    static const char *const vectors[] = {"point", "normal"};
    for (size_t i = 0; i < WORLD_COUNT(entities); i++) {
        api_make_member_entity(L, entities[i]);
        if (lua_getfield(L, -1, entities[i]) != LUA_TNIL) {
            lua_setfield(L, -2, "entity");
        } else {
            lua_pop(L, 1);
        }
    }
    for (size_t i = 0; i < WORLD_COUNT(vectors); i++) {
        api_make_member_vector(L, vectors[i]);
    }
}

// Finds the params at the top of the stack.
static int ask(lua_State *L, const char *method, bool gives_all)
{
    lua_getfield(L, -1, "all");
    gives_all |= lua_toboolean(L, -1);
    api_run_command(L, method, -2);
    lua_getfield(L, -1, "hits");
    for (lua_Integer i = 1; lua_rawgeti(L, -1, i) != LUA_TNIL; i++) {
        finish_hit(L);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    if (!gives_all) {
        lua_rawgeti(L, -1, 1);
    }
    return 1;
}

static void add_vector(lua_State *L, const char *name, int index)
{
    api_push_vec3(L, api_check_vec3(L, index));
    lua_setfield(L, -2, name);
}

static int raycast(lua_State *L)
{
    lua_settop(L, 4);
    api_push_params(L, 4);
    add_vector(L, "origin", 1);
    add_vector(L, "direction", 2);
    if (!lua_isnil(L, 3)) {
        lua_pushvalue(L, 3);
        lua_setfield(L, -2, "maxDistance");
    }
    return ask(L, "raycast", false);
}

static int shape_cast(lua_State *L)
{
    api_push_params(L, 1);
    return ask(L, "shapeCast", false);
}

static int overlap(lua_State *L)
{
    api_push_params(L, 1);
    return ask(L, "overlap", true);
}

const luaL_Reg api_physics_functions[] = {{"raycast", raycast}, {"shape_cast", shape_cast}, {"overlap", overlap}, {0}};
