// What the files of the API share.
//
// Any Lua call may raise an error, so none is made while C owns memory or a store loop is running.

#ifndef SCRIPT_API_PARTS_H
#define SCRIPT_API_PARTS_H

#include "script/api/api.h"

enum {
    API_MAX_DEPTH = 64,            // tables inside one another
    API_MAX_VALUE_BYTES = 1 << 20, // one value, encoded

    // What work costs, in instructions of the budget.
    API_BYTES_PER_INSTRUCTION = 16,
    API_ITEM_COST = 8,
    API_CALL_COST = 100,
};

static inline void api_charge_bytes(lua_State *L, size_t size)
{
    sandbox_charge(L, size / API_BYTES_PER_INSTRUCTION);
}

static inline world_entity api_to_entity(lua_State *L, int index)
{
    return lua_islightuserdata(L, index) ? (world_entity)(uintptr_t)lua_touserdata(L, index) : 0;
}

// As api_check_entity, and it must exist.
world_entity api_check_living(lua_State *L, int index);

// Makes it an error to read what the table at the top of the stack lacks. `label` is what the message calls it.
void api_refuse_unknown_members(lua_State *L, const char *label);

// Values (value_write.c, value_push.c)

// A string that is UTF-8 without NUL.
const char *api_check_text(lua_State *L, int index);

// One writer that the state owns, emptied. It is good until the next value is written or script runs.
world_writer *api_scratch(lua_State *L);

// Copies a value into memory that Lua owns, and leaves that on the stack.
world_value api_keep(lua_State *L, world_value value);

// Pushes what a writer holds, and frees the writer even if that raises an error.
void api_push_written(lua_State *L, world_writer *writer);

// As api_check_kept_value, but the data's own `entity` is a bare id, as the bus expects.
world_value api_check_event_data(lua_State *L, int index);

// In the table at the top of the stack, turns a member that is an id into an entity.
void api_make_member_entity(lua_State *L, const char *name);

// Likewise a list of three numbers into a vector.
void api_make_member_vector(lua_State *L, const char *name);

// Keys (key.c)

#define API_ENTITY_MARK "$entity"

// Pushes the text under which an object holds a table's key.
const char *api_push_key_text(lua_State *L, int index);

// The reverse.
void api_push_key(lua_State *L, const char *text);

// Views (view.c)

// Pushes what a free-form field holds: a view if that is an array or an object.
void api_push_view(lua_State *L, world_property property, world_id id);

// Before a field is replaced: its view, if a script holds one, keeps the old contents.
void api_release_view(lua_State *L, world_property property, world_id id);

// What a view shows. Absent for anything but a view.
world_value api_view_contents(lua_State *L, int index);

// Pushes a line that shows what a table or a view holds, and returns true; for anything else, nothing (sketch.c).
bool api_push_sketch(lua_State *L, int index);

// Writes a copy of `root` in which `item` stands for the item of `container` that has this key, or else this index.
// An absent item removes it (splice.c).
typedef struct api_splice {
    world_value root, container, item;
    const char *key;
    size_t index;
} api_splice;

void api_write_spliced(world_writer *writer, const api_splice *splice);
void api_write_replaced(world_writer *writer, world_value root, world_value old, world_value fresh);

// Fields (field.c)

void api_push_property(lua_State *L, world_property property, world_id id);
void api_set_property(lua_State *L, world_property property, world_id id, int index);

// Vectors (vector.c, quaternion.c)

#define API_VEC3 "vec3"
#define API_QUAT "quat"

void api_push_vec3(lua_State *L, world_vec3 vector);
void api_push_quat(lua_State *L, world_quat rotation);

// Each takes its own type, or a table with the lanes by name or in order.
world_vec3 api_check_vec3(lua_State *L, int index);
world_quat api_check_quat(lua_State *L, int index);

static inline float api_check_float(lua_State *L, int index)
{
    // One call into Lua where luaL_checknumber makes two, which shows in set_position.
    int is_number;
    lua_Number number = lua_tonumberx(L, index, &is_number);
    return (float)(is_number ? number : luaL_checknumber(L, index));
}

// These also take the lanes as separate arguments.
static inline world_vec3 api_check_vec3_arguments(lua_State *L, int index)
{
    int is_number;
    world_vec3 vector = {(float)lua_tonumberx(L, index, &is_number)};
    if (!is_number) {
        return api_check_vec3(L, index);
    }
    vector.y = api_check_float(L, index + 1);
    vector.z = api_check_float(L, index + 2);
    return vector;
}

world_quat api_check_quat_arguments(lua_State *L, int index);

typedef struct api_lanes_def {
    const char *name;
    const char *lanes; // "xyz"
    lua_CFunction construct;
    const luaL_Reg *functions, *operators;
} api_lanes_def;

// What both types are made of (lanes.c).
void api_furnish_lanes(lua_State *L, const api_lanes_def *def);
void api_push_lanes(lua_State *L, const api_lanes_def *def, const void *lanes);
void api_check_lanes(lua_State *L, int index, const api_lanes_def *def, void *lanes);

// Each adds its part, and finds the globals at the top of the stack.
void api_furnish_values(lua_State *L);
void api_furnish_views(lua_State *L);
void api_furnish_vectors(lua_State *L);
void api_furnish_quaternions(lua_State *L);
void api_furnish_log(lua_State *L);

extern const luaL_Reg api_identity_methods[], api_transform_methods[], api_component_methods[], api_physics_methods[];
extern const luaL_Reg api_world_functions[], api_player_functions[], api_input_functions[], api_physics_functions[];

int api_random(lua_State *L);

// Calls a command with the params at an index, and pushes its result.
void api_run_command(lua_State *L, const char *method, int params_index);

// Pushes a copy of optional params, which may be frozen, for a function to add to.
void api_push_params(lua_State *L, int index);

// An entity's method that gives it to a command as `param`, and returns the result's `entities`.
int api_list_related(lua_State *L, const char *method, const char *param);

#endif
