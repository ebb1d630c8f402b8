// Lua's values into plain data. For each table that is open, the stack holds it and then the list of its keys.

#include <math.h>

#include "script/api/parts.h"

static const char scratch_key = 0;

typedef enum entity_form { ENTITIES_BARE, ENTITIES_MARKED, ENTITIES_AS_IN_EVENTS } entity_form;

typedef struct open_table {
    const void *identity;
    lua_Integer count, done;
    bool is_list;
} open_table;

typedef struct scratch {
    world_writer writer;
    uint64_t uses;
} scratch;

typedef struct encoder {
    world_writer *writer;
    uint64_t use; // of the scratch writer
    entity_form form;
    size_t depth;
    open_table open[API_MAX_DEPTH];
} encoder;

static int free_scratch(lua_State *L)
{
    world_writer_free(lua_touserdata(L, 1));
    return 0;
}

void api_furnish_values(lua_State *L)
{
    *(scratch *)lua_newuserdatauv(L, sizeof(scratch), 0) = (scratch){0};
    lua_newtable(L);
    lua_pushcfunction(L, free_scratch);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &scratch_key);
}

world_writer *api_scratch(lua_State *L)
{
    lua_rawgetp(L, LUA_REGISTRYINDEX, &scratch_key);
    scratch *self = lua_touserdata(L, -1);
    lua_pop(L, 1);
    self->uses++;
    world_writer_clear(&self->writer);
    return &self->writer;
}

// Follows whatever may have run a script's metamethod.
static void check_undisturbed(lua_State *L, const encoder *self)
{
    if (((const scratch *)self->writer)->uses != self->use) {
        luaL_error(L, "a table's __index or __pairs cannot use the world while that table is being stored");
    }
}

const char *api_check_text(lua_State *L, int index)
{
    size_t size;
    luaL_checktype(L, index, LUA_TSTRING);
    const char *text = lua_tolstring(L, index, &size);
    api_charge_bytes(L, size);
    size_t valid = text_valid_prefix(text, size);
    if (valid < size) {
        luaL_error(L, "text must be UTF-8 without NUL, and byte %I of this string is not", (lua_Integer)valid + 1);
    }
    return text;
}

static void write_number(lua_State *L, encoder *self, const char *key)
{
    double number = lua_tonumber(L, -1);
    if (!isfinite(number)) {
        luaL_error(L, "the world holds only finite numbers, not %s", isnan(number) ? "NaN" : "infinity");
    }
    if (lua_isinteger(L, -1) && fabs(number) > (double)WORLD_MAX_INTEGER) {
        luaL_error(L, "the world holds integers within 2^53, and %I is not", lua_tointeger(L, -1));
    }
    world_write_number(self->writer, key, number);
}

static void write_entity(encoder *self, const char *key, world_entity entity)
{
    bool is_subject = self->form == ENTITIES_AS_IN_EVENTS && self->depth == 1 && key && text_equal(key, "entity");
    if (entity == 0 || self->form == ENTITIES_BARE || is_subject) {
        world_write_id(self->writer, key, entity);
        return;
    }
    world_write_object(self->writer, key);
    world_write_id(self->writer, API_ENTITY_MARK, entity);
    world_write_end(self->writer);
}

// By name, so that `.x` still works on what comes back.
static void write_lanes(encoder *self, const char *key, const float *lanes, size_t count)
{
    static const char *const names[] = {"x", "y", "z", "w"};
    world_write_object(self->writer, key);
    for (size_t i = 0; i < count; i++) {
        world_write_number(self->writer, names[i], lanes[i]);
    }
    world_write_end_sorted(self->writer);
}

static bool keys_count_up(lua_State *L, lua_Integer count)
{
    bool counts = true;
    for (lua_Integer i = 1; counts && i <= count; i++) {
        lua_rawgeti(L, -1, i);
        counts = lua_isinteger(L, -1) && lua_tointeger(L, -1) == i;
        lua_pop(L, 1);
    }
    return counts;
}

static void open_container(lua_State *L, encoder *self, const char *key)
{
    const void *identity = lua_topointer(L, -1);
    for (size_t i = 0; i < self->depth; i++) {
        if (self->open[i].identity == identity) {
            luaL_error(L, "a table that contains itself is not plain data");
        }
    }
    if (self->depth == API_MAX_DEPTH) {
        luaL_error(L, "tables may be nested %d deep at most", API_MAX_DEPTH);
    }
    luaL_checkstack(L, LUA_MINSTACK, "a value is nested too deeply");
    lua_Integer count = sandbox_keys(L, lua_gettop(L));
    check_undisturbed(L, self);

    // An empty table could be either. Whatever the engine reads takes an object there, except for tags.
    bool is_list = count > 0 ? keys_count_up(L, count) : key != NULL && text_equal(key, "tags");
    self->open[self->depth++] = (open_table){identity, count, 0, is_list};
    (is_list ? world_write_array : world_write_object)(self->writer, key);
}

static bool has_pairs(lua_State *L)
{
    bool has = luaL_getmetafield(L, -1, "__pairs") != LUA_TNIL;
    lua_pop(L, has ? 1 : 0);
    return has;
}

// Takes the value at the top of the stack. A table stays there, open.
static void write_one(lua_State *L, encoder *self, const char *key)
{
    int type = lua_type(L, -1);
    world_type own = api_type_of(L, -1);
    if (type == LUA_TNUMBER) {
        write_number(L, self, key);
    } else if (type == LUA_TSTRING) {
        world_write_text(self->writer, key, api_check_text(L, -1));
    } else if (type == LUA_TBOOLEAN) {
        world_write_boolean(self->writer, key, lua_toboolean(L, -1));
    } else if (type == LUA_TNIL || type == LUA_TLIGHTUSERDATA) {
        write_entity(self, key, api_to_entity(L, -1));
    } else if (own != 0) {
        write_lanes(self, key, lua_touserdata(L, -1), type_infos[own].float_lanes);
    } else if (type == LUA_TTABLE || has_pairs(L)) {
        world_value viewed = api_view_contents(L, -1);
        if (viewed.bytes != NULL) {
            api_push_value(L, viewed);
            lua_replace(L, -2);
        }
        open_container(L, self, key);
        return;
    } else {
        luaL_error(L, "a %s is not plain data, so the world cannot hold it", luaL_typename(L, -1));
    }
    lua_pop(L, 1);
}

static void write_next(lua_State *L, encoder *self)
{
    open_table *current = &self->open[self->depth - 1];
    int keys = lua_gettop(L);
    lua_rawgeti(L, keys, ++current->done);
    const char *key = NULL;
    if (!current->is_list) {
        // The list has done with this key, and keeps its text alive instead.
        key = api_push_key_text(L, keys + 1);
        lua_rawseti(L, keys, current->done);
    }
    lua_gettable(L, keys - 1);
    check_undisturbed(L, self);
    sandbox_charge(L, API_ITEM_COST);
    write_one(L, self, key);
}

static world_value encode(lua_State *L, int index, entity_form form)
{
    encoder self = {api_scratch(L), .form = form};
    self.use = ((const scratch *)self.writer)->uses;
    lua_pushvalue(L, index);
    write_one(L, &self, NULL);
    while (self.depth > 0 && self.writer->buffer.size <= API_MAX_VALUE_BYTES) {
        const open_table *current = &self.open[self.depth - 1];
        if (current->done < current->count) {
            write_next(L, &self);
            continue;
        }
        if (current->is_list) {
            world_write_end(self.writer);
        } else if (world_write_end_sorted(self.writer) != NULL) {
            luaL_error(L, "a table's __pairs gave one key twice");
        }
        self.depth--;
        lua_pop(L, 2);
    }
    if (self.writer->buffer.size > API_MAX_VALUE_BYTES) {
        luaL_error(L, "a value may take %d bytes at most", API_MAX_VALUE_BYTES);
    }
    return world_writer_value(self.writer);
}

void api_write_value(lua_State *L, int index, world_writer *writer, const char *key)
{
    world_write_value(writer, key, encode(L, index, ENTITIES_BARE));
}

world_value api_keep(lua_State *L, world_value value)
{
    size_t size = world_value_size(value);
    if (value.bytes == NULL) {
        lua_pushnil(L);
        return value;
    }
    return (world_value){memcpy(lua_newuserdatauv(L, size, 0), value.bytes, size)};
}

static world_value check(lua_State *L, int index, entity_form form)
{
    return api_keep(L, lua_isnoneornil(L, index) ? (world_value){0} : encode(L, index, form));
}

world_value api_check_value(lua_State *L, int index)
{
    return check(L, index, ENTITIES_BARE);
}

world_value api_check_kept_value(lua_State *L, int index)
{
    return check(L, index, ENTITIES_MARKED);
}

world_value api_check_event_data(lua_State *L, int index)
{
    return check(L, index, ENTITIES_AS_IN_EVENTS);
}
