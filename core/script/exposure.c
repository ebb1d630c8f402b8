// The quickest way to call a hook.
//
// An ordinary `self` is empty, so that every write to it is caught, and each read then costs a metamethod. A straight
// hook whose code assigns to no such member can have `entity`, `params` and its numbers in plain tables instead. They
// are taken out again as soon as it uses the world in a way that could outdate them, or reaches other code. A hook that
// has done so once is likely to again, so its plan changes.

#include "script/program.h"

static const char *const exposed_members[] = {"params", "state", "entity"};

void exposure_make(lua_State *L, script_exposure *self)
{
    self_make_frame(L, &self->frame);
    lua_rawgeti(L, LUA_REGISTRYINDEX, self->frame.self);
    lua_getfield(L, -1, "params");
    self->params = luaL_ref(L, LUA_REGISTRYINDEX);
}

script_plan exposure_plan(lua_State *L, const script *owner)
{
    script_plan plan = {sandbox_straight_cost(L)};
    plan.is_exposed = plan.straight_cost > 0;
    for (size_t i = 0; plan.is_exposed && i < WORLD_COUNT(exposed_members); i++) {
        plan.is_exposed = sandbox_use_of(L, exposed_members[i]) != SANDBOX_MAY_ASSIGN;
    }
    for (size_t i = 0; plan.is_exposed && i < owner->params.fields.count; i++) {
        const world_field *field = &owner->params.fields.items[i];
        bool may_be_metamethod = field->name[0] == '_';
        if (field->type == WORLD_F64 && !may_be_metamethod && sandbox_use_of(L, field->name) == SANDBOX_READ) {
            plan.params |= bit_of(i);
        }
    }
    return plan;
}

// Takes the value at the top of the stack.
static void put(lua_State *L, int reference, const char *name)
{
    lua_rawgeti(L, LUA_REGISTRYINDEX, reference);
    lua_pushstring(L, name);
    lua_pushvalue(L, -3);
    lua_rawset(L, -3);
    lua_pop(L, 2);
}

static void remove_copies(lua_State *L, script_exposure *self)
{
    EACH_BIT(self->copied, i) {
        lua_pushnil(L);
        put(L, self->params, self->owner->params.fields.items[i].name);
    }
    self->copied = 0;
}

static void drop_copies(lua_State *L)
{
    script_program *program = sandbox_context(L);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    remove_copies(L, &program->exposure);
    program->exposure.plan->params = 0;
    program->api.drop_copies = NULL;
}

// Moves the members between the table and the hidden one behind it.
static void move_members(lua_State *L, int from, int to)
{
    for (size_t i = 0; i < WORLD_COUNT(exposed_members); i++) {
        lua_rawgeti(L, LUA_REGISTRYINDEX, from);
        lua_getfield(L, -1, exposed_members[i]);
        put(L, to, exposed_members[i]);
        lua_pushnil(L);
        put(L, from, exposed_members[i]);
        lua_pop(L, 1);
    }
}

__attribute__((noinline)) static void lay_out(lua_State *L, script_exposure *self, script_plan *plan,
                                              const script *owner)
{
    remove_copies(L, self);
    if (self->plan == NULL) {
        move_members(L, self->frame.members, self->frame.self);
    }
    self->plan = plan;
    self->owner = owner;
}

__attribute__((noinline)) static void copy_param(lua_State *L, script_exposure *self, size_t field, double number)
{
    if ((self->owner->params.integral & bit_of(field)) != 0) {
        fields_push_number(L, number);
    } else {
        lua_pushnumber(L, number);
    }
    put(L, self->params, self->owner->params.fields.items[field].name);
    memcpy(&self->copies[field], &number, sizeof number);
    self->copied |= bit_of(field);
}

void exposure_begin(script_program *program, script_plan *plan, script_instance instance, world_entity entity)
{
    lua_State *L = program->lua;
    script_exposure *self = &program->exposure;
    if (self->plan != plan) {
        lay_out(L, self, plan, instance.script);
    }
    *self->frame.instance = instance;
    self->is_running = true;
    program->api.drop_copies = plan->params != 0 ? drop_copies : NULL;
    EACH_BIT(plan->params, i) {
        double number =
            COLUMN_GET(&instance.row.schema->columns[BEHAVIOUR_FIRST_PARAM + i], double, id_slot(instance.row.id));
        uint64_t bits = 0;
        memcpy(&bits, &number, sizeof bits);
        if ((self->copied & bit_of(i)) == 0 || self->copies[i] != bits) {
            copy_param(L, self, i, number);
        }
    }
    lua_pushvalue(L, program->outermost + OUTERMOST_EXPOSED);
    lua_pushvalue(L, program->outermost + OUTERMOST_KEY);
    api_push_entity(L, entity);
    lua_rawset(L, -3);
}

void exposure_cover(lua_State *L)
{
    script_program *program = sandbox_context(L);
    script_exposure *self = &program->exposure;
    sandbox_start_counting(L);
    if (self->is_running) {
        drop_copies(L);
        move_members(L, self->frame.self, self->frame.members);
        self->plan->is_exposed = self->is_running = false;
        self->plan = NULL;
    }
}
