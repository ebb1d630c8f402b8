// Fields from their defaults. Each becomes what a level would write under `schemas`, and is then read as that is.

#include "script/program.h"
#include "store/field.h"

// Under this key, a table holds a field's description and is not its default.
#define DESCRIBED "world.field"

typedef struct inference {
    int declaration; // a table on the stack
    size_t count;
    const char *integral[WORLD_MAX_FIELDS];
} inference;

int fields_describe(lua_State *L)
{
    lua_settop(L, 2);
    lua_newtable(L);
    if (lua_type(L, 1) == LUA_TSTRING) {
        lua_newtable(L);
        lua_pushvalue(L, 1);
        lua_setfield(L, -2, "type");
        lua_pushvalue(L, 2);
        lua_setfield(L, -2, "default");
    } else {
        luaL_argexpected(L, lua_istable(L, 1), 1, "a type's name or a table");
        lua_pushvalue(L, 1);
    }
    lua_setfield(L, -2, DESCRIBED);
    return 1;
}

void fields_push_number(lua_State *L, double number)
{
    if (number >= -(double)WORLD_MAX_INTEGER && number <= (double)WORLD_MAX_INTEGER &&
        (double)(lua_Integer)number == number) {
        lua_pushinteger(L, (lua_Integer)number);
    } else {
        lua_pushnumber(L, number);
    }
}

static world_type type_of_default(lua_State *L, int index, const char *place)
{
    world_type special = api_type_of(L, index);
    if (special != 0) {
        return special;
    }
    switch (lua_type(L, index)) {
    case LUA_TBOOLEAN:
        return WORLD_BOOL;
    case LUA_TNUMBER:
        return WORLD_F64;
    case LUA_TSTRING:
        return WORLD_STRING;
    case LUA_TTABLE:
        return WORLD_VALUE;
    default:
        return (world_type)luaL_error(L, "%s: a field holds plain data, not a %s", place, luaL_typename(L, index));
    }
}

static void infer_field(lua_State *L, const char *name, const char *place, void *context)
{
    inference *self = context;
    int initial = lua_gettop(L);
    if (self->count == WORLD_MAX_FIELDS) {
        luaL_error(L, "%s: the limit is %d fields", place, WORLD_MAX_FIELDS);
    }
    self->integral[self->count++] = lua_isinteger(L, initial) ? name : NULL;
    world_type type = type_of_default(L, initial, place);
    if (type != WORLD_VALUE || lua_getfield(L, initial, DESCRIBED) == LUA_TNIL) {
        lua_newtable(L);
        lua_pushstring(L, type_infos[type].name);
        lua_setfield(L, -2, "type");
        lua_pushvalue(L, initial);
        lua_setfield(L, -2, "default");
    }
    lua_setfield(L, self->declaration, name);
}

static world_value keep_canonical(script_program *program, world_value value)
{
    world_writer scratch = {0};
    if (world_value_count(value) == 0) {
        world_write_object(&scratch, NULL);
        world_write_end(&scratch);
        value = world_writer_value(&scratch);
    }
    bool accepted = runtime_accept_value(program->api.world, &value, &scratch);
    value = accepted ? arena_copy_value(&program->memory, value) : (world_value){0};
    world_writer_free(&scratch);
    return value;
}

world_value fields_infer(lua_State *L, const char *place, script_fields *out)
{
    script_program *program = sandbox_context(L);
    world_error *error = &program->api.world->error;
    int top = lua_gettop(L);
    lua_newtable(L);
    inference found = {.declaration = top + 1};
    lua_pushvalue(L, top);
    module_each_member(L, place, infer_field, &found);
    world_value declaration = keep_canonical(program, api_check_value(L, found.declaration));
    if (declaration.bytes == NULL || !declarations_read_fields(declaration, &out->fields, &program->memory, error) ||
        !fields_check(out->fields, error)) {
        world_error_within(error, "%s", place);
        luaL_error(L, "%s", error->message);
    }
    for (size_t i = 0; i < found.count; i++) {
        if (found.integral[i] != NULL) {
            out->integral |= bit_of(fields_find(out->fields, found.integral[i], NULL));
        }
    }
    lua_settop(L, top);
    return declaration;
}
