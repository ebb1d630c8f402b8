// Reads the table that a module returns. It all runs in a protected call, and allocates only what the program owns.

#include "script/program.h"

// The hooks come first, in the order of script_hook.
const char *const module_members[] = {"attach", "start", "pre_update", "update", "post_update", "frame",       "detach",
                                      "params", "state", "needs",      "events", "commands",    "description", NULL};

void module_expect(lua_State *L, int type, const char *place)
{
    if (lua_type(L, -1) != type) {
        luaL_error(L, "%s: expected a %s, not %s", place, lua_typename(L, type), luaL_typename(L, -1));
    }
}

// Pushes the member under one of the keys that sandbox_keys has listed, after that key.
static void push_member(lua_State *L, int object, int keys, lua_Integer index)
{
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    lua_geti(L, keys, index);
    lua_pushvalue(L, -1);
    lua_gettable(L, object);
}

void module_each_member(lua_State *L, const char *place, module_reader *read, void *context)
{
    script_program *program = sandbox_context(L);
    if (lua_isnil(L, -1)) {
        return;
    }
    module_expect(L, LUA_TTABLE, place);
    int object = lua_gettop(L);
    lua_Integer count = sandbox_keys(L, object);
    for (lua_Integer i = 1; i <= count; i++) {
        push_member(L, object, object + 1, i);
        size_t size = 0;
        const char *name = lua_type(L, -2) == LUA_TSTRING ? lua_tolstring(L, -2, &size) : "";
        if (size == 0 || size > SCRIPT_MAX_NAME_BYTES || text_valid_prefix(name, size) != size) {
            luaL_error(L, "%s: each key must be a name of 1 to %d bytes, as in { name = ... }", place,
                       SCRIPT_MAX_NAME_BYTES);
        }
        const char *inner = lua_pushfstring(L, "%s.%s", place, name);
        lua_insert(L, -2);
        read(L, arena_copy_text(&program->memory, name), inner, context);
        lua_settop(L, object + 1);
    }
    lua_settop(L, object);
}

static void check_member(lua_State *L, const char *name, const char *place, void *context)
{
    spelling_require_known(L, *(const char *const **)context, name, place);
}

void module_check_members(lua_State *L, const char *const *known, const char *place)
{
    module_expect(L, LUA_TTABLE, place);
    module_each_member(L, place, check_member, (void *)&known);
}

static bool is_library(lua_State *L, const script_program *program, const char *name)
{
    if (!lua_istable(L, -1)) {
        return true;
    }
    bool declares = false;
    for (const char *const *member = module_members; *member != NULL; member++) {
        declares |= lua_getfield(L, -1, *member) != LUA_TNIL;
        lua_pop(L, 1);
    }
    return !declares && spelling_count_quoted(program, name) > 0;
}

// Members

static const char *optional_text(lua_State *L, const char *member, const char *place)
{
    const char *text = NULL;
    if (lua_getfield(L, -1, member) != LUA_TNIL) {
        module_expect(L, LUA_TSTRING, place);
        text = world_value_text(api_check_value(L, lua_gettop(L)));
        text = arena_copy_text(&((script_program *)sandbox_context(L))->memory, text);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    return text;
}

static void read_need(lua_State *L, const char *name, const char *place, void *context)
{
    static const char *const known[] = {"component", "script", "behaviour", "service", "entity", "optional", NULL};
    script *self = context;
    if (self->kind.need_count == WORLD_MAX_NEEDS) {
        luaL_error(L, "needs: the limit is %d", WORLD_MAX_NEEDS);
    }
    module_check_members(L, known, place);
    const char *other = optional_text(L, "script", place);
    world_need need = {optional_text(L, "component", place), optional_text(L, "behaviour", place),
                       optional_text(L, "service", place), optional_text(L, "entity", place)};
    if ((other != NULL) + (need.component != NULL) + (need.behaviour != NULL) + (need.service != NULL) +
            (need.entity != NULL) !=
        1) {
        luaL_error(L, "%s: must name one component, script, behaviour, service or entity", place);
    }
    need.behaviour = other != NULL ? other : need.behaviour;
    lua_getfield(L, -1, "optional");
    need.optional = lua_toboolean(L, -1);
    self->need_names[self->kind.need_count] = name;
    self->kind.def.needs[self->kind.need_count++] = need;
}

static void read_listener(lua_State *L, const char *name, const char *place, void *context)
{
    world_error error;
    if (!entity_check_name(name, &error)) {
        luaL_error(L, "%s: %s", place, error.message);
    }
    module_expect(L, LUA_TFUNCTION, place);
    const script_program *program = sandbox_context(L);
    if (program->is_watched) { // and so new, not rebuilt
        spelling_check_event(program, ((script *)context)->kind.def.name, name);
    }
    script_listener fresh = {name, luaL_ref(L, LUA_REGISTRYINDEX)};
    array_push(&((script *)context)->listeners, fresh);
}

static void read_hooks(lua_State *L, script *self)
{
    world_behaviour_def *def = &self->kind.def;
    world_hook **places[SCRIPT_HOOK_COUNT] = {&def->attach,      &def->start, &def->pre_update, &def->update,
                                              &def->post_update, &def->frame, &def->detach};
    for (size_t i = 0; i < SCRIPT_HOOK_COUNT; i++) {
        if (lua_getfield(L, -1, module_members[i]) != LUA_TNIL) {
            module_expect(L, LUA_TFUNCTION, module_members[i]);
            *places[i] = calls_hooks[i];
        }
        self->plans[i] = exposure_plan(L, self);
        self->hooks[i] = luaL_ref(L, LUA_REGISTRYINDEX);
    }
}

static void read_fields(lua_State *L, script *self)
{
    int object = lua_gettop(L);
    lua_getfield(L, object, "params");
    world_value params = fields_infer(L, "params", &self->params);
    lua_getfield(L, object, "state");
    world_value state = fields_infer(L, "state", &self->state);
    lua_settop(L, object);
    if (self->params.fields.count + self->state.fields.count > WORLD_MAX_FIELDS - BEHAVIOUR_FIRST_PARAM) {
        luaL_error(L, "params and state may have %d fields together; put more in a table",
                   WORLD_MAX_FIELDS - BEHAVIOUR_FIRST_PARAM);
    }
    self->kind.def.params = self->params.fields;
    self->kind.def.state = self->state.fields;

    world_writer both = {0};
    world_write_array(&both, NULL);
    world_write_value(&both, NULL, params);
    world_write_value(&both, NULL, state);
    world_write_end(&both);
    self->kind.declaration = blob_of_value(world_writer_value(&both));
    world_writer_free(&both);
}

void module_read(lua_State *L, const char *name)
{
    static const struct {
        const char *member;
        module_reader *read;
    } lists[] = {{"needs", read_need}, {"events", read_listener}, {"commands", script_commands_read}};

    script_program *program = sandbox_context(L);
    if (lua_isnil(L, -1) || lua_isboolean(L, -1)) {
        luaL_error(L, "returns nothing; end it by returning its table, as in `return { update = ... }`");
    }
    if (is_library(L, program, name)) {
        return;
    }
    spelling_check_members(L, program);
    if (program->is_watched) {
        spelling_check_stray_hooks(program, name);
    }
    script *self = arena_allocate(&program->memory, sizeof *self);
    registry_add(&program->scripts, name, self);
    self->program = program;
    self->kind.def = (world_behaviour_def){.name = name, .context = self};
    self->kind.def.description = text_or_empty(optional_text(L, "description", "description"));
    read_fields(L, self);
    read_hooks(L, self);
    for (size_t i = 0; i < WORLD_COUNT(lists); i++) {
        lua_getfield(L, -1, lists[i].member);
        module_each_member(L, lists[i].member, lists[i].read, self);
        lua_pop(L, 1);
    }
    self->table = luaL_ref(L, LUA_REGISTRYINDEX);
}
