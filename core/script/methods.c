// The methods of `self`, and those through which entities and the world reach their scripts.

#include <world/subscription.h>
#include <world/timer.h>

#include "script/program.h"

// Adding a row costs far more than an instruction.
enum { ROW_COST_INSTRUCTIONS = 100 };

// What is called later is state, and state can hold a function's name but not the function.
static const char *check_function(lua_State *L, const script *owner, int index)
{
    sandbox_start_counting(L); // the module may have metamethods
    lua_rawgeti(L, LUA_REGISTRYINDEX, owner->table);
    int module = lua_gettop(L);
    if (lua_type(L, index) == LUA_TSTRING) {
        if (lua_getfield(L, module, lua_tostring(L, index)) != LUA_TFUNCTION) {
            luaL_error(L, "the module \"%s\" has no function \"%s\"", owner->kind.def.name, lua_tostring(L, index));
        }
        return lua_tostring(L, index);
    }
    luaL_argexpected(L, lua_isfunction(L, index), index, "a function of the module, or its name");
    lua_Integer count = sandbox_keys(L, module);
    for (lua_Integer i = 1; i <= count; i++) {
        if (lua_geti(L, module + 1, i) == LUA_TSTRING && lua_getfield(L, module, lua_tostring(L, -1)) != LUA_TNIL &&
            lua_rawequal(L, -1, index)) {
            return lua_tostring(L, -2);
        }
        lua_settop(L, module + 1);
    }
    luaL_error(L, "this function cannot be called later, since a snapshot could not hold it; make it a member of the "
                  "table that the module returns, and pass what it needs as the argument");
    return NULL;
}

// Reads (self, _, function, argument). Nothing that can raise an error may come before `stored` is freed.
static world_instance prepare_callback(lua_State *L, bool is_timer, world_writer *stored)
{
    lua_settop(L, 4);
    const script_instance *self = self_check(L, 1);
    const char *function = check_function(L, self->script, 3);
    world_value argument = api_check_kept_value(L, 4);
    sandbox_charge(L, ROW_COST_INSTRUCTIONS);
    script_events_write_call(stored, function, argument, is_timer);
    return self->row;
}

static int return_id(lua_State *L, world_id id, world_writer *stored)
{
    world_writer_free(stored);
    lua_pushinteger(L, (lua_Integer)id);
    return id != 0 ? 1 : api_fail(L);
}

static int start_timer(lua_State *L, bool repeat)
{
    world *w = api_world(L);
    self_check(L, 1);
    world_timer_def def = {.seconds = luaL_checknumber(L, 2), .repeat = repeat, .handler = SCRIPT_CALLBACK_HANDLER};
    luaL_argcheck(L, def.seconds == def.seconds, 2, "not a number");
    world_writer stored = {0};
    def.owner = prepare_callback(L, true, &stored);
    def.argument = world_writer_value(&stored);
    return return_id(L, world_start_timer(w, &def), &stored);
}

static int after(lua_State *L)
{
    return start_timer(L, false);
}

static int every(lua_State *L)
{
    return start_timer(L, true);
}

static int subscribe(lua_State *L)
{
    world *w = api_world(L);
    self_check(L, 1);
    world_subscription_def def = {.pattern = sandbox_check_string(L, 2), .handler = SCRIPT_CALLBACK_HANDLER};
    world_writer stored = {0};
    def.owner = prepare_callback(L, false, &stored);
    def.argument = world_writer_value(&stored);
    return return_id(L, world_subscribe(w, &def), &stored);
}

// What has ended already is no error, since a script cannot always know.
static int end_callback(lua_State *L, bool (*end)(world *, world_id))
{
    world *w = api_world(L);
    self_check(L, 1);
    lua_Integer id = luaL_optinteger(L, 2, 0);
    if (!runtime_may_write(w)) {
        return api_fail(L);
    }
    lua_pushboolean(L, id > 0 && end(w, (world_id)id));
    return 1;
}

static int cancel(lua_State *L)
{
    return end_callback(L, world_cancel_timer);
}

static int unsubscribe(lua_State *L)
{
    return end_callback(L, world_unsubscribe);
}

static int detach(lua_State *L)
{
    world_instance row = self_check(L, 1)->row;
    return api_done(L, behaviour_status(row) == BEHAVIOUR_LEAVING || world_detach(api_world(L), row));
}

static const luaL_Reg self_methods[] = {
    {"after", after},         {"every", every},   {"cancel", cancel}, {"unsubscribe", unsubscribe},
    {"subscribe", subscribe}, {"detach", detach},
};

lua_CFunction script_methods_find(const char *name)
{
    for (size_t i = 0; i < WORLD_COUNT(self_methods); i++) {
        if (text_equal(self_methods[i].name, name)) {
            return self_methods[i].func;
        }
    }
    return NULL;
}

void script_methods_offer(text_guess *guess)
{
    static const char *const members[] = {"entity", "params", "state", "needs", "enabled"};
    for (size_t i = 0; i < WORLD_COUNT(members); i++) {
        text_guess_offer(guess, members[i]);
    }
    for (size_t i = 0; i < WORLD_COUNT(self_methods); i++) {
        text_guess_offer(guess, self_methods[i].name);
    }
}

// Entities and the world

// Nil for a behaviour in C, and for one that is not there.
static int return_self(lua_State *L, world_instance row)
{
    script *owner = script_of(api_world(L), row);
    if (owner != NULL && schema_has_id(row.schema, row.id)) {
        self_push(L, owner, row);
    } else {
        lua_pushnil(L);
    }
    return 1;
}

static int find_on(lua_State *L, world_entity entity, int name)
{
    const behaviour_kind *kind = behaviour_require_kind(api_world(L), sandbox_check_string(L, name));
    return kind != NULL ? return_self(L, behaviour_find(kind, entity, 0)) : api_fail(L);
}

static int attach_to(lua_State *L, world_entity entity, int name)
{
    const char *kind = sandbox_check_string(L, name);
    world_value params = lua_isnoneornil(L, name + 1) ? (world_value){0} : api_check_value(L, name + 1);
    bool is_empty = world_value_shape(params) == WORLD_ARRAY && world_value_count(params) == 0;
    sandbox_charge(L, ROW_COST_INSTRUCTIONS);
    world_instance row = world_attach(api_world(L), entity, kind, is_empty ? (world_value){0} : params);
    return row.id != 0 ? return_self(L, row) : api_fail(L);
}

static int find_on_entity(lua_State *L)
{
    return find_on(L, api_check_entity(L, 1), 2);
}

static int attach_to_entity(lua_State *L)
{
    return attach_to(L, api_check_entity(L, 1), 2);
}

static int find_on_world(lua_State *L)
{
    return find_on(L, 0, 1);
}

static int attach_to_world(lua_State *L)
{
    return attach_to(L, 0, 1);
}

void script_methods_furnish(lua_State *L)
{
    static const luaL_Reg of_world[] = {
        {"script", find_on_world}, {"attach", attach_to_world}, {"field", fields_describe}, {0}};
    static const luaL_Reg of_entities[] = {{"script", find_on_entity}, {"attach", attach_to_entity}, {0}};
    int globals = lua_gettop(L);
    lua_getfield(L, globals, "world");
    luaL_setfuncs(L, of_world, 0);
    lua_pushlightuserdata(L, L);
    luaL_getmetafield(L, -1, "__index");
    luaL_setfuncs(L, of_entities, 0);
    lua_settop(L, globals);
}
