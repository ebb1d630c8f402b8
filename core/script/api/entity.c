// Entities: who they are, and their place in the hierarchy.

#include "runtime/runtime.h"
#include "script/api/parts.h"

world_entity api_check_entity(lua_State *L, int index)
{
    world_entity entity = api_to_entity(L, index);
    if (entity != 0) {
        return entity;
    }
    if (lua_type(L, index) == LUA_TSTRING) {
        entity = world_lookup(api_world(L), api_check_text(L, index));
        api_done(L, entity != 0);
        return entity;
    }
    lua_Integer id = lua_tointeger(L, index);
    if (id <= 0) {
        luaL_argcheck(L, lua_gettop(L) > 0, index,
                      "entity expected; call a method with a colon, as in entity:position()");
        luaL_typeerror(L, index, "entity");
    }
    return (world_entity)id;
}

world_entity api_check_living(lua_State *L, int index)
{
    world *w = api_world_quietly(L);
    world_entity entity = api_check_entity(L, index);
    api_done(L, world_exists(w, entity) || entity_fail_missing(entity, world_last_error(w)));
    return entity;
}

static int id(lua_State *L)
{
    lua_pushinteger(L, (lua_Integer)api_check_entity(L, 1));
    return 1;
}

static int exists(lua_State *L)
{
    lua_pushboolean(L, world_exists(api_world(L), api_check_entity(L, 1)));
    return 1;
}

static int give_label(lua_State *L, const char *text)
{
    lua_pushstring(L, text[0] != 0 ? text : NULL);
    return 1;
}

static int key(lua_State *L)
{
    return give_label(L, world_get_key(api_world(L), api_check_living(L, 1)));
}

static int name(lua_State *L)
{
    return give_label(L, world_get_name(api_world(L), api_check_living(L, 1)));
}

static int set_name(lua_State *L)
{
    world_entity entity = api_check_entity(L, 1);
    return api_done(L, world_set_name(api_world(L), entity, lua_isnil(L, 2) ? NULL : api_check_text(L, 2)));
}

static int tags(lua_State *L)
{
    api_push_value(L, world_get_tags(api_world(L), api_check_living(L, 1)));
    if (lua_isnil(L, -1)) {
        lua_newtable(L);
    }
    return 1;
}

static int has_tag(lua_State *L)
{
    world_entity entity = api_check_entity(L, 1);
    lua_pushboolean(L, world_has_tag(api_world(L), entity, api_check_text(L, 2)));
    return 1;
}

static int change_tags(lua_State *L, bool (*change)(world *w, world_entity entity, const char *tag))
{
    world *w = api_world(L);
    world_entity entity = api_check_entity(L, 1);
    api_charge_bytes(L, world_value_size(world_get_tags(w, entity)));
    return api_done(L, change(w, entity, api_check_text(L, 2)));
}

static int add_tag(lua_State *L)
{
    return change_tags(L, world_add_tag);
}

static int remove_tag(lua_State *L)
{
    return change_tags(L, world_remove_tag);
}

static int parent(lua_State *L)
{
    api_push_entity(L, world_get_parent(api_world(L), api_check_living(L, 1)));
    return 1;
}

static int children(lua_State *L)
{
    return api_list_related(L, "find", "parent");
}

static int set_parent(lua_State *L)
{
    world_entity entity = api_check_entity(L, 1);
    world_entity above = lua_isnoneornil(L, 2) ? 0 : api_check_entity(L, 2);
    sandbox_charge(L, API_CALL_COST);
    return api_done(L, world_set_parent(api_world(L), entity, above, lua_isnoneornil(L, 3) || lua_toboolean(L, 3)));
}

// Two scripts often decide to delete the same thing in one tick, so one that is gone is no error.
static int delete_entity(lua_State *L)
{
    world *w = api_world(L);
    world_entity entity = api_check_entity(L, 1);
    api_done(L, runtime_may_write(w));
    size_t count = runtime_is_alive(w, entity) ? world_delete_entity(w, entity, lua_toboolean(L, 2)) : 0;
    sandbox_charge(L, count * API_ITEM_COST);
    lua_pushinteger(L, (lua_Integer)count);
    return 1;
}

const luaL_Reg api_identity_methods[] = {
    {"id", id},
    {"exists", exists},
    {"key", key},
    {"name", name},
    {"set_name", set_name},
    {"tags", tags},
    {"has_tag", has_tag},
    {"add_tag", add_tag},
    {"remove_tag", remove_tag},
    {"parent", parent},
    {"children", children},
    {"set_parent", set_parent},
    {"delete", delete_entity},
    {0},
};
