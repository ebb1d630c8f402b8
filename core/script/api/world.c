// The `world` table.

#include "runtime/runtime.h"
#include "script/api/parts.h"

void api_run_command(lua_State *L, const char *method, int params_index)
{
    world *w = api_world(L);
    const world_command_def *command = world_find_command(w, method);
    if (command == NULL) {
        api_fail(L);
    } else if (command->prepare != NULL) {
        luaL_error(L, "a script cannot call \"%s\", which reads files", method);
    }
    world_request request = {method, api_check_value(L, params_index)};
    size_t before = world_entity_count(w);
    world_writer result = {0};
    if (!world_call(w, &request, &result)) {
        world_writer_free(&result);
        luaL_error(L, "%s: %s", method, w->error.message);
    }
    api_push_written(L, &result);
    api_make_member_entity(L, "entity");
    size_t made = world_entity_count(w) > before ? world_entity_count(w) - before : 0;
    sandbox_charge(L, (1 + made) * API_CALL_COST);
}

void api_push_params(lua_State *L, int index)
{
    if (lua_isnoneornil(L, index)) {
        lua_newtable(L);
        return;
    }
    luaL_argexpected(L, lua_istable(L, index) || api_view_contents(L, index).bytes != NULL, index, "table");
    lua_Integer count = sandbox_keys(L, index);
    lua_newtable(L);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(L, -2, i);
        lua_pushvalue(L, -1);
        lua_gettable(L, index);
        lua_rawset(L, -3);
    }
}

static int call(lua_State *L)
{
    api_run_command(L, api_check_text(L, 1), 2);
    return 1;
}

static int create(lua_State *L)
{
    if (lua_type(L, 1) == LUA_TSTRING) {
        api_push_params(L, 2);
        lua_pushvalue(L, 1);
        lua_setfield(L, -2, "kind");
        lua_replace(L, 1);
    }
    api_run_command(L, "create", 1);
    lua_getfield(L, -1, "entity");
    return 1;
}

static int find(lua_State *L)
{
    world *w = api_world(L);
    if (lua_type(L, 1) != LUA_TSTRING) {
        world_entity entity = api_check_entity(L, 1);
        api_push_entity(L, world_exists(w, entity) ? entity : 0);
        return 1;
    }
    // world_lookup alone would meet a miss by reading every key, for one to suggest.
    const char *text = api_check_text(L, 1);
    world_entity entity = entity_with_key(&w->store, text);
    if (entity == 0 && text[0] != 0 && world_find(w, &(world_filter){.name = text}, &entity, 1) > 0) {
        entity = api_check_entity(L, 1);
    }
    api_push_entity(L, entity);
    return 1;
}

static int take_entities(lua_State *L)
{
    lua_getfield(L, -1, "entities");
    for (lua_Integer i = 1; lua_rawgeti(L, -1, i) != LUA_TNIL; i++) {
        api_push_entity(L, (world_entity)lua_tointeger(L, -1));
        lua_rawseti(L, -3, i);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    return 1;
}

int api_list_related(lua_State *L, const char *method, const char *param)
{
    world_entity entity = api_check_living(L, 1);
    lua_newtable(L);
    api_push_entity(L, entity);
    lua_setfield(L, -2, param);
    api_run_command(L, method, -1);
    return take_entities(L);
}

static int query(lua_State *L)
{
    if (lua_type(L, 1) == LUA_TSTRING) {
        int count = lua_gettop(L);
        lua_newtable(L);
        lua_createtable(L, count, 0);
        for (int i = 1; i <= count; i++) {
            lua_pushvalue(L, i);
            lua_rawseti(L, -2, i);
        }
        lua_setfield(L, -2, "with");
        lua_replace(L, 1);
    }
    sandbox_charge(L, world_entity_count(api_world(L)) / WORLD_PAGE_SLOTS);
    api_run_command(L, "find", 1);
    return take_entities(L);
}

static int emit(lua_State *L)
{
    const char *name = api_check_text(L, 1);
    world_value data = api_check_event_data(L, 2);
    sandbox_charge(L, API_CALL_COST);
    return api_done(L, world_emit(api_world(L), name, data));
}

static int load_level(lua_State *L)
{
    const char *path = lua_istable(L, 1) ? NULL : api_check_text(L, 1);
    world_value document = path == NULL ? api_check_value(L, 1) : (world_value){0};
    return api_done(L, world_request_level(api_world(L), path, document));
}

static int tick(lua_State *L)
{
    lua_pushinteger(L, (lua_Integer)runtime_current_tick(api_world(L)));
    return 1;
}

static int time_now(lua_State *L)
{
    const world *w = api_world(L);
    lua_pushnumber(L, (double)runtime_current_tick(w) / world_rate(w));
    return 1;
}

static int tick_length(lua_State *L)
{
    lua_pushnumber(L, 1.0 / world_rate(api_world(L)));
    return 1;
}

static int gravity(lua_State *L)
{
    api_push_vec3(L, world_gravity(api_world(L)));
    return 1;
}

int api_random(lua_State *L)
{
    world *w = api_world(L);
    int count = lua_gettop(L);
    luaL_argcheck(L, count <= 2, 3, "expected two bounds at most");
    api_done(L, runtime_may_write(w));
    if (count == 0) {
        lua_pushnumber(L, world_random(w));
        return 1;
    }
    lua_Integer low = count == 2 ? luaL_checkinteger(L, 1) : 1;
    lua_Integer high = luaL_checkinteger(L, count);
    luaL_argcheck(L, low <= high, count, "interval is empty");
    uint64_t span = (uint64_t)high - (uint64_t)low + 1;
    uint64_t drawn = (uint64_t)low + (span != 0 ? world_random_below(w, span) : world_random_bits(w));
    lua_pushinteger(L, (lua_Integer)drawn);
    return 1;
}

const luaL_Reg api_world_functions[] = {
    {"create", create},   {"find", find},         {"query", query},
    {"emit", emit},       {"call", call},         {"load_level", load_level},
    {"tick", tick},       {"time", time_now},     {"dt", tick_length},
    {"gravity", gravity}, {"random", api_random}, {0},
};
