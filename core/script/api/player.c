// The part of the `world` table that is about players and the match.

#include "script/api/parts.h"

static int names(lua_State *L)
{
    world *w = api_world(L);
    sandbox_charge(L, world_player_count(w) * API_ITEM_COST);
    lua_newtable(L);
    lua_Integer count = 0;
    for (world_player each = {0}; world_next_player(w, each.seat, &each); each.seat++) {
        lua_pushstring(L, each.name);
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

static int player(lua_State *L)
{
    world_player found;
    if (!world_find_player(api_world(L), api_check_text(L, 1), &found)) {
        lua_pushnil(L);
        return 1;
    }
    lua_newtable(L);
    lua_pushstring(L, found.name);
    lua_setfield(L, -2, "name");
    api_push_value(L, found.data);
    lua_setfield(L, -2, "data");
    api_push_entity(L, found.entity);
    lua_setfield(L, -2, "entity");
    lua_pushboolean(L, found.connected);
    lua_setfield(L, -2, "connected");
    lua_pushinteger(L, (lua_Integer)found.seat + 1);
    lua_setfield(L, -2, "seat");
    return 1;
}

static int emit_to(lua_State *L)
{
    const char *hearer = lua_isnil(L, 1) ? NULL : api_check_text(L, 1);
    const char *name = api_check_text(L, 2);
    world_value data = api_check_event_data(L, 3);
    sandbox_charge(L, API_CALL_COST);
    return api_done(L, world_emit_to(api_world(L), hearer, name, data));
}

// `main` has none, and a game that reads them must run there too.
static int params(lua_State *L)
{
    api_push_value(L, world_params(api_world(L)));
    if (lua_isnil(L, -1)) {
        lua_newtable(L);
    }
    return 1;
}

static int finish(lua_State *L)
{
    lua_settop(L, 1);
    return api_done(L, world_finish(api_world(L), api_check_value(L, 1)));
}

static int is_finished(lua_State *L)
{
    lua_pushboolean(L, world_is_finished(api_world(L)));
    return 1;
}

const luaL_Reg api_player_functions[] = {
    {"players", names},
    {"player", player},
    {"emit_to", emit_to},
    {"params", params},
    {"finish", finish},
    {"is_finished", is_finished},
    {0},
};
