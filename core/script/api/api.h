// What scripts can do with a world, and how its values look to them.

#ifndef SCRIPT_API_API_H
#define SCRIPT_API_API_H

#include <world/world.h>

#include "runtime/runtime.h"
#include "script/sandbox/sandbox.h"
#include "store/store.h"

// The first member of the sandbox's context.
typedef struct script_api {
    world *world;
    void (*drop_copies)(lua_State *L); // set while a hook holds copies of state, which using the world may outdate
} script_api;

// Raises an error at a module's top level.
world *api_world(lua_State *L);

// The same, for what runs no listener and changes no behaviour's params.
static inline world *api_world_quietly(lua_State *L)
{
    const script_api *api = sandbox_context(L);
    return api->drop_copies != NULL ? api->world : api_world(L);
}

// Raises the world's last error as the script's.
int api_fail(lua_State *L);

// Ends each call that may have written: tells the probe, and raises the world's error unless it succeeded.
static inline int api_done(lua_State *L, bool succeeded)
{
    world *w = ((script_api *)sandbox_context(L))->world;
    if (__builtin_expect(w->probe.detailed, 0)) {
        probe_script_wrote(w);
    }
    return succeeded ? 0 : api_fail(L);
}

// As api_fail, after a property could not be set. An instance's field is named as its script writes it: `state.n`.
int api_fail_to_set(lua_State *L, world_property property);

static inline int api_done_setting(lua_State *L, world_property property, bool succeeded)
{
    api_done(L, true);
    return succeeded ? 0 : api_fail_to_set(L, property);
}

// For sandbox_def: the `world` table, vectors, quaternions, and entities' methods.
void api_furnish(lua_State *L);

// The name under which the registry holds the table of entities' methods.
#define API_ENTITY_METHODS "entity methods"

// An entity is its id as a light userdata, so it costs no memory and compares by value. 0 is nil.
static inline void api_push_entity(lua_State *L, world_entity entity)
{
    if (entity == 0) {
        lua_pushnil(L);
    } else {
        lua_pushlightuserdata(L, (void *)(uintptr_t)entity); // NOLINT(performance-no-int-to-ptr): never followed
    }
}

// Also takes an id, a key or a name.
world_entity api_check_entity(lua_State *L, int index);

// Plain data, copied. What cannot be copied raises an error. Objects are written in canonical order.
void api_push_value(lua_State *L, world_value value);
void api_write_value(lua_State *L, int index, world_writer *writer, const char *key);

// As api_write_value, into memory that Lua owns and that stays on the stack, so that an error leaks nothing.
world_value api_check_value(lua_State *L, int index);

// The same, for data that a script will read again, such as a timer's argument. An entity is written as
// {"$entity": id}, which api_push_value turns back into one; above, it is its bare id.
world_value api_check_kept_value(lua_State *L, int index);

// 0 unless the value is {"$entity": id}.
world_entity api_marked_entity(world_value value);

// An event's data, in which `entity`, and the other ids in the engine's own events, are entities.
void api_push_event_data(lua_State *L, const world_event *event);

// A field as its type has it: a number, a vector, an entity and so on. A free-form one is a live view, through which
// `self.state.scores[player] = 1` and `table.insert(self.state.queue, x)` write to the world.
void api_push_field(lua_State *L, world_schema *schema, world_id id, size_t field);
void api_set_field(lua_State *L, world_schema *schema, world_id id, size_t field, int index);
void api_push_datum(lua_State *L, const world_field *field, const world_datum *datum);

// WORLD_VEC3, WORLD_QUAT or WORLD_ENTITY for one of those, and otherwise 0.
world_type api_type_of(lua_State *L, int index);

#endif
