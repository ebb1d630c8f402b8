// `self`, `self.params` and `self.state`: empty tables whose metamethods reach an instance's row.
//
// The members that every hook reads lie in a hidden table behind `self`, so reading them calls no C.

#include "script/program.h"
#include "store/field.h"

#define INSTANCE_TYPE "script instance"

enum { INSTANCE = 1, IS_STATE = 2 }; // upvalues; the first is also where a metatable has the instance

static script_instance *own_instance(lua_State *L)
{
    return lua_touserdata(L, lua_upvalueindex(INSTANCE));
}

static inline const script_instance *check_exists(lua_State *L, const script_instance *instance)
{
    if (!schema_has_id(instance->row.schema, instance->row.id)) {
        luaL_error(L, "\"%s\" has been detached, or its entity deleted; use its self before that",
                   instance->script->kind.def.name);
    }
    return instance;
}

static const script_instance *instance_at(lua_State *L, int index)
{
    int top = lua_gettop(L);
    bool has_one = lua_istable(L, index) && lua_getmetatable(L, index) && lua_rawgeti(L, -1, INSTANCE) != LUA_TNIL;
    const script_instance *instance = has_one ? luaL_testudata(L, -1, INSTANCE_TYPE) : NULL;
    lua_settop(L, top);
    return instance;
}

const script_instance *self_check(lua_State *L, int index)
{
    const script_instance *instance = instance_at(L, index);
    if (instance == NULL) {
        luaL_error(L, "expected a script's self; call its methods with a colon, as in self:after(...)");
    }
    return check_exists(L, instance);
}

static inline const char *key_at(lua_State *L, int index)
{
    return lua_type(L, index) == LUA_TSTRING ? lua_tostring(L, index) : "?";
}

// Params and state

typedef struct part {
    const script_fields *declared;
    size_t first; // column
    const char *name;
} part;

static inline part part_of(const script *owner, bool is_state)
{
    return is_state ? (part){&owner->state, behaviour_first_state(&owner->kind), "state"}
                    : (part){&owner->params, BEHAVIOUR_FIRST_PARAM, "params"};
}

static int fail_undeclared(lua_State *L, part where, const char *name)
{
    text_guess guess = {.wanted = name};
    for (size_t i = 0; i < where.declared->fields.count; i++) {
        text_guess_offer(&guess, where.declared->fields.items[i].name);
    }
    world_error error;
    world_error_set(&error, WORLD_INVALID, "%s has no field \"%.100s\": declare it with a default in the module's `%s`",
                    where.name, name, where.name);
    text_guess_suggest(&guess, &error);
    return luaL_error(L, "%s", error.message);
}

static inline size_t check_field(lua_State *L, part where)
{
    const char *name = key_at(L, 2);
    const world_fields *fields = &where.declared->fields;
    for (size_t i = 0; i < fields->count; i++) {
        if (text_equal(fields->items[i].name, name)) {
            return i;
        }
    }
    return (size_t)fail_undeclared(L, where, name);
}

static inline void push_field(lua_State *L, world_instance row, part where, size_t field)
{
    const column *values = &row.schema->columns[where.first + field];
    if (values->type != WORLD_F64) {
        api_push_field(L, row.schema, row.id, where.first + field);
    } else if ((where.declared->integral & bit_of(field)) != 0) {
        fields_push_number(L, COLUMN_GET(values, double, id_slot(row.id)));
    } else {
        lua_pushnumber(L, COLUMN_GET(values, double, id_slot(row.id)));
    }
}

static inline int get_field(lua_State *L, bool is_state)
{
    const script_instance *instance = check_exists(L, own_instance(L));
    part where = part_of(instance->script, is_state);
    push_field(L, instance->row, where, check_field(L, where));
    return 1;
}

static int get_param(lua_State *L)
{
    return get_field(L, false);
}

static int get_state(lua_State *L)
{
    return get_field(L, true);
}

static part own_part(lua_State *L)
{
    return part_of(check_exists(L, own_instance(L))->script, lua_toboolean(L, lua_upvalueindex(IS_STATE)));
}

static int set_field(lua_State *L)
{
    part where = own_part(L);
    size_t field = check_field(L, where);
    lua_Integer whole = lua_isinteger(L, 3) ? lua_tointeger(L, 3) : 0;
    if (whole > (lua_Integer)WORLD_MAX_INTEGER || whole < -(lua_Integer)WORLD_MAX_INTEGER) {
        return luaL_error(L, "%s.%s: integers are kept exactly up to 2^53, and %I is past that", where.name,
                          key_at(L, 2), whole);
    }
    world_instance row = own_instance(L)->row;
    if (where.first != BEHAVIOUR_FIRST_PARAM && lua_type(L, 3) == LUA_TNUMBER &&
        where.declared->fields.items[field].type == WORLD_F64) {
        world_property property = world_field_of(row.schema, where.first + field);
        return api_done_setting(L, property,
                                world_set_number(api_world_quietly(L), row.id, property, lua_tonumber(L, 3)));
    }
    api_set_field(L, row.schema, row.id, where.first + field, 3);
    return 0;
}

static int next_field(lua_State *L)
{
    part where = own_part(L);
    for (size_t i = lua_isnoneornil(L, 2) ? 0 : check_field(L, where) + 1; i < where.declared->fields.count; i++) {
        lua_pushstring(L, where.declared->fields.items[i].name);
        push_field(L, own_instance(L)->row, where, i);
        if (!lua_isnil(L, -1)) {
            return 2;
        }
        lua_pop(L, 2);
    }
    return 0;
}

static int list_fields(lua_State *L)
{
    lua_pushvalue(L, lua_upvalueindex(INSTANCE));
    lua_pushvalue(L, lua_upvalueindex(IS_STATE));
    lua_pushcclosure(L, next_field, 2);
    lua_pushvalue(L, 1);
    lua_pushnil(L);
    return 3;
}

static int count_nothing(lua_State *L)
{
    lua_pushinteger(L, 0);
    return 1;
}

// Pushes an empty table, and then its metatable.
static void push_proxy(lua_State *L, int instance, bool is_state, const luaL_Reg *metamethods)
{
    lua_newtable(L);
    lua_newtable(L);
    lua_pushvalue(L, instance);
    lua_pushboolean(L, is_state);
    luaL_setfuncs(L, metamethods, 2);
    lua_pushvalue(L, -1);
    lua_setmetatable(L, -3);
}

static void push_part(lua_State *L, int instance, bool is_state)
{
    const luaL_Reg metamethods[] = {
        {"__index", is_state ? get_state : get_param},
        {"__newindex", set_field},
        {"__pairs", list_fields},
        {"__len", count_nothing},
        {0},
    };
    push_proxy(L, instance, is_state, metamethods);
    lua_pop(L, 1);
}

// Self

static void push_needs(lua_State *L, const script_instance *instance)
{
    world *w = api_world(L);
    behaviour_kind *kind = &instance->script->kind;
    world_dependency needs[WORLD_MAX_NEEDS] = {0};
    behaviour_resolve_needs(w, kind, behaviour_entity(instance->row), needs);
    lua_newtable(L);
    for (size_t i = 0; i < kind->need_count; i++) {
        script *other = script_of(w, needs[i].instance);
        if (other != NULL) {
            self_push(L, other, needs[i].instance);
        } else if (needs[i].component != NULL || needs[i].instance.id != 0) {
            lua_pushboolean(L, true);
        } else {
            api_push_entity(L, needs[i].entity);
        }
        lua_setfield(L, -2, instance->script->need_names[i]);
    }
}

static int fail_no_member(lua_State *L, const script *owner, const char *name)
{
    if (fields_find(owner->state.fields, name, NULL) != NO_SLOT) {
        return luaL_error(L, "self has no \"%s\"; did you mean self.state.%s?", name, name);
    }
    if (fields_find(owner->params.fields, name, NULL) != NO_SLOT) {
        return luaL_error(L, "self has no \"%s\"; did you mean self.params.%s?", name, name);
    }
    text_guess guess = {.wanted = name};
    script_methods_offer(&guess);
    world_error error;
    world_error_set(&error, WORLD_INVALID, "neither self nor the module \"%s\" has \"%.100s\"", owner->kind.def.name,
                    name);
    text_guess_suggest(&guess, &error);
    return luaL_error(L, "%s", error.message);
}

// Behind the hidden table.
static int get_member(lua_State *L)
{
    const script_instance *instance = own_instance(L);
    const char *name = key_at(L, 2);
    if (text_equal(name, "entity")) {
        lua_pushnil(L);
    } else if (text_equal(name, "enabled")) {
        lua_pushboolean(L, world_is_enabled(api_world(L), instance->row));
    } else if (text_equal(name, "needs")) {
        push_needs(L, check_exists(L, instance));
    } else if (script_methods_find(name) != NULL) {
        lua_pushcfunction(L, script_methods_find(name));
    } else {
        exposure_cover(L);
        lua_rawgeti(L, LUA_REGISTRYINDEX, instance->script->table);
        if (lua_getfield(L, -1, name) == LUA_TNIL) {
            return fail_no_member(L, instance->script, name);
        }
    }
    return 1;
}

static int set_member(lua_State *L)
{
    const char *name = key_at(L, 2);
    if (!text_equal(name, "enabled")) {
        return luaL_error(
            L, "self.%s cannot be assigned; declare a field in the module's `state`, and set self.state.NAME", name);
    }
    luaL_checktype(L, 3, LUA_TBOOLEAN);
    return api_done(L, world_set_enabled(api_world(L), own_instance(L)->row, lua_toboolean(L, 3)));
}

static int refuse_listing(lua_State *L)
{
    return luaL_error(L, "self is not plain data; use self.entity, self.params or self.state");
}

static int compare(lua_State *L)
{
    const script_instance *a = instance_at(L, 1);
    const script_instance *b = instance_at(L, 2);
    lua_pushboolean(L, a != NULL && b != NULL && a->row.schema == b->row.schema && a->row.id == b->row.id);
    return 1;
}

// Pushes a self, and then its hidden table.
static script_instance *push_self(lua_State *L)
{
    static const luaL_Reg outer[] = {{"__newindex", set_member}, {"__pairs", refuse_listing}, {"__eq", compare}, {0}};
    static const luaL_Reg inner[] = {{"__index", get_member}, {0}};
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    script_instance *instance = lua_newuserdatauv(L, sizeof *instance, 0);
    int place = lua_gettop(L);
    luaL_newmetatable(L, INSTANCE_TYPE);
    lua_setmetatable(L, place);

    push_proxy(L, place, false, outer);
    lua_pushvalue(L, place);
    lua_rawseti(L, -2, INSTANCE);
    push_proxy(L, place, false, inner);
    lua_pop(L, 1);
    push_part(L, place, false);
    lua_setfield(L, -2, "params");
    push_part(L, place, true);
    lua_setfield(L, -2, "state");
    lua_pushboolean(L, false); // makes room for the entity
    lua_setfield(L, -2, "entity");
    lua_pushvalue(L, -1);
    lua_setfield(L, -3, "__index");
    lua_remove(L, -2);
    lua_remove(L, place);
    return instance;
}

void self_make_frame(lua_State *L, script_frame *frame)
{
    frame->instance = push_self(L);
    frame->members = luaL_ref(L, LUA_REGISTRYINDEX);
    frame->self = luaL_ref(L, LUA_REGISTRYINDEX);
}

void self_push(lua_State *L, script *owner, world_instance row)
{
    enum { COST_INSTRUCTIONS = 200 };
    sandbox_charge(L, COST_INSTRUCTIONS);
    *push_self(L) = (script_instance){owner, row};
    api_push_entity(L, behaviour_entity(row));
    lua_setfield(L, -2, "entity");
    lua_pop(L, 1);
}
