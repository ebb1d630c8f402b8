// Puts the parts of the API together.

#include "base/text.h"
#include "script/api/parts.h"

world *api_world(lua_State *L)
{
    if (sandbox_is_loading(L)) {
        luaL_error(L, "a module's top level cannot reach the world; do this in a hook, such as start");
    }
    const script_api *api = sandbox_context(L);
    if (api->drop_copies != NULL) {
        api->drop_copies(L);
    }
    return api->world;
}

int api_fail(lua_State *L)
{
    return luaL_error(L, "%s", world_last_error(api_world(L))->message);
}

static int refuse_member(lua_State *L)
{
    return luaL_error(L, "an entity has no members to assign; use entity:set(\"component.field\", value)");
}

static int entity_to_text(lua_State *L)
{
    world_entity entity = api_to_entity(L, 1);
    lua_pushfstring(L, entity != 0 ? "entity %I" : "null", (lua_Integer)entity);
    return 1;
}

// What other engines have under a name that no guess by spelling would lead from.
static const char *counterpart_of(const char *label, const char *name)
{
    static const char *const ours[][3] = {
        {"an entity", "destroy", "delete"}, {"world", "spawn", "create"},      {"world", "after", "self:after"},
        {"world", "every", "self:every"},   {"world", "on", "self:subscribe"},
    };
    for (size_t i = 0; i < WORLD_COUNT(ours); i++) {
        if (text_equal(label, ours[i][0]) && text_equal(name, ours[i][1])) {
            return ours[i][2];
        }
    }
    return NULL;
}

// The upvalue is what to call the table.
static int refuse_unknown(lua_State *L)
{
    const char *label = lua_tostring(L, lua_upvalueindex(1));
    text_guess guess = {.wanted = sandbox_to_text(L, 2, NULL)};
    guess.nearest = counterpart_of(label, guess.wanted);
    lua_Integer count = sandbox_keys(L, 1);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(L, -1, i);
        text_guess_offer(&guess, lua_tostring(L, -1));
        lua_pop(L, 1);
    }
    world_error error;
    world_error_set(&error, WORLD_NOT_FOUND, "%s has no \"%.100s\"", label, guess.wanted);
    text_guess_suggest(&guess, &error);
    return luaL_error(L, "%s", error.message);
}

void api_refuse_unknown_members(lua_State *L, const char *label)
{
    lua_newtable(L);
    lua_pushstring(L, label);
    lua_pushcclosure(L, refuse_unknown, 1);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);
}

static void furnish_entities(lua_State *L)
{
    static const luaL_Reg events[] = {{"__newindex", refuse_member}, {"__tostring", entity_to_text}, {0}};
    lua_pushlightuserdata(L, NULL);
    luaL_newmetatable(L, "entity");
    luaL_setfuncs(L, events, 0);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, API_ENTITY_METHODS);
    luaL_setfuncs(L, api_identity_methods, 0);
    luaL_setfuncs(L, api_transform_methods, 0);
    luaL_setfuncs(L, api_component_methods, 0);
    luaL_setfuncs(L, api_physics_methods, 0);
    api_refuse_unknown_members(L, "an entity");
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);
    lua_pop(L, 1);
}

static void furnish_world(lua_State *L)
{
    luaL_getsubtable(L, -1, "world");
    luaL_setfuncs(L, api_world_functions, 0);
    luaL_setfuncs(L, api_physics_functions, 0);
    luaL_setfuncs(L, api_player_functions, 0);
    lua_pushlightuserdata(L, NULL);
    lua_setfield(L, -2, "null");
    luaL_getsubtable(L, -1, "input");
    luaL_setfuncs(L, api_input_functions, 0);
    api_refuse_unknown_members(L, "world.input");
    lua_pop(L, 2);

    luaL_getsubtable(L, -1, "math");
    lua_pushcfunction(L, api_random);
    lua_setfield(L, -2, "random");
    lua_pop(L, 1);
}

void api_furnish(lua_State *L)
{
    api_furnish_values(L);
    api_furnish_views(L);
    api_furnish_vectors(L);
    api_furnish_quaternions(L);
    furnish_entities(L);
    furnish_world(L);
    api_furnish_log(L);
    lua_getfield(L, -1, "world");
    api_refuse_unknown_members(L, "world");
    lua_pop(L, 1);
}

world_type api_type_of(lua_State *L, int index)
{
    if (lua_type(L, index) != LUA_TUSERDATA) {
        return api_to_entity(L, index) != 0 ? WORLD_ENTITY : 0;
    }
    if (luaL_testudata(L, index, API_VEC3) != NULL) {
        return WORLD_VEC3;
    }
    return luaL_testudata(L, index, API_QUAT) != NULL ? WORLD_QUAT : 0;
}
