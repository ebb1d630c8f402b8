// The commands that scripts declare.

#include "runtime/command.h"
#include "script/program.h"
#include "store/field.h"

typedef struct invocation {
    const script_command *command;
    const world_invocation *call;
    bool refused;
} invocation;

static int push_call(lua_State *L, void *context)
{
    const invocation *self = context;
    const script_fields *params = &self->command->params;
    lua_rawgeti(L, LUA_REGISTRYINDEX, self->command->function);
    lua_pushvalue(L, 1);
    lua_newtable(L);
    for (size_t i = 0; i < params->fields.count; i++) {
        if ((params->integral & bit_of(i)) != 0) {
            fields_push_number(L, self->call->params[i].number);
        } else {
            api_push_datum(L, &params->fields.items[i], &self->call->params[i]);
        }
        lua_setfield(L, -2, params->fields.items[i].name);
    }
    lua_pushstring(L, self->call->player[0] != 0 ? self->call->player : NULL);
    return 3;
}

static void take_results(lua_State *L, void *context)
{
    invocation *self = context;
    int first = lua_gettop(L) - 1;
    if (!lua_toboolean(L, first) && lua_type(L, first + 1) == LUA_TSTRING) {
        world_fail(api_world(L), WORLD_INVALID, "%s", world_value_text(api_check_value(L, first + 1)));
        self->refused = true;
        return;
    }
    if (lua_isnil(L, first)) {
        return;
    }
    world_value result = api_check_value(L, first);
    if (world_value_shape(result) != WORLD_OBJECT) {
        world_write_value(self->call->result, "value", result);
        return;
    }
    WORLD_EACH_ITEM(result, member) {
        if (!self->command->def.writes || !text_equal(member.key, "tick")) {
            world_write_value(self->call->result, member.key, member.value);
        }
    }
}

// A fault fails the call and disables nothing, or any caller who found one could stop the game.
static bool run(world *w, const world_invocation *call)
{
    script_command *command = call->context;
    world_instance row = behaviour_find(&command->owner->kind, 0, 0);
    if (row.id != 0 && !world_is_enabled(w, row)) {
        return world_fail(w, WORLD_FORBIDDEN, "the script \"%s\" is disabled", command->owner->kind.def.name);
    }
    // Each further call could hold the thread as long. Reads are not recorded, so refusing one changes no result.
    if (command->has_overrun && call->role != WORLD_ADMIN) {
        return world_fail(w, WORLD_UNAVAILABLE, "\"%s\" has run for too long, and is closed until the scripts change",
                          command->def.name);
    }
    invocation self = {command, call};
    script_call wanted = {{command->owner, row},
                          push_call,
                          take_results,
                          &self,
                          .spares_instance = true,
                          .has_overrun = command->def.writes ? NULL : &command->has_overrun};
    if (command->def.writes ? calls_run(&wanted) : calls_run_aside(&wanted)) {
        return !self.refused;
    }
    // A fault's message may quote any state.
    return call->role != WORLD_ADMIN &&
           world_fail(w, w->error.reason, "\"%s\" failed inside the game", command->def.name);
}

static void read_options(lua_State *L, const char *place, world_command_def *def)
{
    enum { DESCRIPTION, ROLE, WRITES };
    static const char *const roles[] = {"admin", "player", "spectator", NULL};
    static const world_field fields[] = {
        [DESCRIPTION] = {"description", WORLD_STRING},
        [ROLE] = {"role", WORLD_ENUM, .choices = roles},
        [WRITES] = {"writes", WORLD_BOOL, .initial = {1}},
    };
    int command = lua_gettop(L);
    world_datum data[WORLD_COUNT(fields)];
    for (size_t i = 0; i < WORLD_COUNT(fields); i++) {
        world_error error;
        data[i] = field_initial(&fields[i]);
        if (lua_getfield(L, command, fields[i].name) != LUA_TNIL &&
            !field_read(NULL, &fields[i], api_check_value(L, lua_gettop(L)), &data[i], &error)) {
            luaL_error(L, "%s.%s: %s", place, fields[i].name, error.message);
        }
    }
    def->description = arena_copy_text(&((script_program *)sandbox_context(L))->memory, data[DESCRIPTION].text);
    def->role = data[ROLE].choice;
    def->writes = data[WRITES].boolean;
    lua_settop(L, command);
}

void script_commands_read(lua_State *L, const char *name, const char *place, void *context)
{
    static const char *const known[] = {"description", "params", "role", "writes", "run", NULL};
    script_program *program = sandbox_context(L);
    script_command *command = arena_allocate(&program->memory, sizeof *command);
    *command = (script_command){.def = {.name = name, .run = run, .context = command}, .owner = context};
    int object = lua_gettop(L);
    if (commands_is_host_method(name)) {
        luaL_error(L, "%s: the daemon has a method of that name; choose another", place);
    }
    module_check_members(L, known, place);
    read_options(L, place, &command->def);

    const char *inner = lua_pushfstring(L, "%s.params", place);
    lua_getfield(L, object, "params");
    fields_infer(L, inner, &command->params);
    command->def.params = command->params.fields;
    if (fields_find(command->def.params, "seq", NULL) != NO_SLOT) {
        luaL_error(L, "%s: \"seq\" is the protocol's", inner);
    }

    inner = lua_pushfstring(L, "%s.run", place);
    lua_getfield(L, object, "run");
    module_expect(L, LUA_TFUNCTION, inner);
    command->function = luaL_ref(L, LUA_REGISTRYINDEX);
    if (!registry_add(&program->commands, name, command)) {
        luaL_error(L, "%s: the script \"%s\" declares that command too", place,
                   ((const script_command *)registry_find(&program->commands, name))->owner->kind.def.name);
    }
}
