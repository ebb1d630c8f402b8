// Plain data into Lua.

#include <math.h>

#include "script/api/parts.h"

// Returns true if it pushed a table that is still to be filled.
static bool push_one(lua_State *L, world_value value)
{
    world_shape shape = world_value_shape(value);
    if (shape == WORLD_NUMBER) {
        double number = world_value_number(value);
        if (fabs(number) <= (double)WORLD_MAX_INTEGER && number == floor(number)) {
            lua_pushinteger(L, (lua_Integer)number);
        } else {
            lua_pushnumber(L, number);
        }
    } else if (shape == WORLD_BOOLEAN) {
        lua_pushboolean(L, world_value_boolean(value));
    } else if (shape == WORLD_TEXT) {
        lua_pushstring(L, world_value_text(value));
    } else if (shape == WORLD_ABSENT || shape == WORLD_NULL || api_marked_entity(value) != 0) {
        api_push_entity(L, api_marked_entity(value));
    } else {
        luaL_checkstack(L, 4, "a value is nested too deeply");
        lua_newtable(L);
        return true;
    }
    return false;
}

void api_push_value(lua_State *L, world_value value)
{
    api_charge_bytes(L, world_value_size(value));
    if (!push_one(L, value)) {
        return;
    }
    world_item open[WORLD_MAX_DEPTH + 1];
    size_t depth = 0;
    open[0] = world_value_first(value);
    while (depth > 0 || open[0].value.bytes != NULL) {
        const world_item *item = &open[depth];
        if (item->value.bytes == NULL) {
            depth--;
        } else {
            sandbox_charge(L, API_ITEM_COST);
            if (item->key != NULL) {
                api_push_key(L, item->key);
            } else {
                lua_pushinteger(L, (lua_Integer)item->index + 1);
            }
            if (push_one(L, item->value)) {
                open[++depth] = world_value_first(item->value);
                continue;
            }
        }
        lua_rawset(L, -3);
        world_value_next(&open[depth]);
    }
}

void api_push_written(lua_State *L, world_writer *writer)
{
    world_writer *scratch = api_scratch(L);
    world_writer_free(scratch);
    *scratch = *writer;
    *writer = (world_writer){0};
    api_push_value(L, world_writer_value(scratch));
}

void api_make_member_entity(lua_State *L, const char *name)
{
    if (!lua_istable(L, -1)) {
        return;
    }
    lua_getfield(L, -1, name);
    lua_Integer id = lua_isinteger(L, -1) ? lua_tointeger(L, -1) : 0;
    lua_pop(L, 1);
    if (id > 0) {
        api_push_entity(L, (world_entity)id);
        lua_setfield(L, -2, name);
    }
}

void api_make_member_vector(lua_State *L, const char *name)
{
    if (!lua_istable(L, -1)) {
        return;
    }
    if (lua_getfield(L, -1, name) == LUA_TTABLE) {
        api_push_vec3(L, api_check_vec3(L, -1));
        lua_setfield(L, -3, name);
    }
    lua_pop(L, 1);
}

void api_push_event_data(lua_State *L, const world_event *event)
{
    static const struct {
        const char *pattern, *member;
        void (*make)(lua_State *L, const char *name);
    } members[] = {
        {"*", "entity", api_make_member_entity},
        {"entity:*", "parent", api_make_member_entity},
        {"entity:reparented", "previous", api_make_member_entity},
        {"trigger:*", "zone", api_make_member_entity},
        {"character:*", "ground", api_make_member_entity},
        {"physics:contact", "a", api_make_member_entity},
        {"physics:contact", "b", api_make_member_entity},
        {"physics:contact", "point", api_make_member_vector},
        {"physics:contact", "normal", api_make_member_vector},
    };
    api_push_value(L, event->data);
    for (size_t i = 0; i < WORLD_COUNT(members); i++) {
        if (world_pattern_matches(members[i].pattern, event->name)) {
            members[i].make(L, members[i].member);
        }
    }
}
