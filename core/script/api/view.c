// Live views of the arrays and objects in a free-form field.
//
// A view is a place, looked up at each use: a field, or a key of another view. There is one view of each place. When a
// place is assigned to, its view is set loose with a copy of what it showed, just as a Lua table outlives the slot that
// held it. That is what lets `table.remove` return the item, and two items be swapped.

#include "base/value.h"
#include "script/api/parts.h"

#define VIEW "state table"

static const char fields_key = 0; // of the views of whole fields, held weakly

typedef struct view {
    const struct view *parent;
    const char *key;   // in the parent, if that is an object
    lua_Integer index; // or if it is an array
    world_property property;
    world_id id;
    world_value own; // once it is loose
} view;

// The user values, which keep alive what the members above point to.
enum { HELD_PARENT = 1, HELD_KEY, HELD_OWN, HELD_CHILDREN, HELD_COUNT = HELD_CHILDREN };

static bool is_container(world_value value)
{
    world_shape shape = world_value_shape(value);
    return shape == WORLD_ARRAY || (shape == WORLD_OBJECT && api_marked_entity(value) == 0);
}

static world_value find_item(lua_State *L, world_value container, const char *key, lua_Integer index)
{
    world_item item = world_value_first(container);
    while (item.value.bytes != NULL &&
           (item.key != NULL ? !text_equal(item.key, key) : (lua_Integer)item.index + 1 != index)) {
        world_value_next(&item);
    }
    sandbox_charge(L, 1 + item.index / 2);
    return item.value;
}

static world_value contents_of_root(lua_State *L, const view *root)
{
    if (root->own.bytes != NULL) {
        return root->own;
    }
    if (!schema_has_id(root->property.schema, root->id)) {
        const char *name = root->property.schema->def.name;
        const char *colon = strchr(name, ':'); // as in "behaviour:bob"
        luaL_error(L, "this table was part of \"%s\", which has since been removed", colon != NULL ? colon + 1 : name);
    }
    return world_get_value(api_world(L), root->id, root->property);
}

// `root`, unless NULL, gets the whole value that the result lies in.
static world_value contents_of(lua_State *L, const view *self, world_value *root)
{
    const view *path[API_MAX_DEPTH];
    size_t depth = 0;
    for (; self->parent != NULL; self = self->parent) {
        if (depth == API_MAX_DEPTH) {
            luaL_error(L, "tables may be nested %d deep at most", API_MAX_DEPTH);
        }
        path[depth++] = self;
    }
    world_value value = contents_of_root(L, self);
    if (root != NULL) {
        *root = value;
    }
    while (depth-- > 0) {
        value = find_item(L, value, path[depth]->key, path[depth]->index);
    }
    if (!is_container(value)) {
        luaL_error(L, "this table is no longer in the world");
    }
    return value;
}

world_value api_view_contents(lua_State *L, int index)
{
    const view *self = luaL_testudata(L, index, VIEW);
    return self != NULL ? contents_of(L, self, NULL) : (world_value){0};
}

static void push_new(lua_State *L, view place)
{
    *(view *)lua_newuserdatauv(L, sizeof place, HELD_COUNT) = place;
    luaL_setmetatable(L, VIEW);
}

// Finds a table of views and a key on the stack, and pops both. Whether a view is still there may depend on the
// collector, so nothing here is charged.
static void set_loose(lua_State *L, world_value contents)
{
    int views = lua_gettop(L) - 1;
    lua_pushvalue(L, -1);
    if (lua_istable(L, views) && lua_rawget(L, views) != LUA_TNIL && is_container(contents)) {
        view *self = lua_touserdata(L, -1);
        *self = (view){.own = api_keep(L, contents)};
        lua_setiuservalue(L, -2, HELD_OWN);
        lua_pop(L, 1);
        lua_pushnil(L);
        lua_rawset(L, views);
    }
    lua_settop(L, views - 1);
}

static void push_views_and_key(lua_State *L, world_property property, world_id id)
{
    const uint64_t key[] = {(uintptr_t)property.schema, property.field, id};
    lua_rawgetp(L, LUA_REGISTRYINDEX, &fields_key);
    lua_pushlstring(L, (const char *)key, sizeof key);
}

void api_release_view(lua_State *L, world_property property, world_id id)
{
    world_value old = world_get_value(api_world(L), id, property);
    if (is_container(old)) {
        api_charge_bytes(L, world_value_size(old));
        push_views_and_key(L, property, id);
        set_loose(L, old);
    }
}

void api_push_view(lua_State *L, world_property property, world_id id)
{
    world_value value = world_get_value(api_world(L), id, property);
    if (!is_container(value)) {
        api_push_value(L, value);
        return;
    }
    push_views_and_key(L, property, id);
    lua_pushvalue(L, -1);
    if (lua_rawget(L, -3) == LUA_TNIL) {
        lua_pop(L, 1);
        push_new(L, (view){.property = property, .id = id});
        lua_pushvalue(L, -2);
        lua_pushvalue(L, -2);
        lua_rawset(L, -5);
    }
    lua_replace(L, -3);
    lua_pop(L, 1);
}

// In the metamethods, the stack is laid out like this.
enum { SELF = 1, KEY, VALUE, KEY_TEXT };

static view check_place(lua_State *L)
{
    const view *self = luaL_checkudata(L, SELF, VIEW);
    lua_settop(L, VALUE);
    const char *key = api_push_key_text(L, KEY);
    return (view){self, key, lua_type(L, KEY) == LUA_TNUMBER ? lua_tointeger(L, KEY) : 0};
}

static void push_child(lua_State *L, view place)
{
    if (lua_getiuservalue(L, SELF, HELD_CHILDREN) == LUA_TNIL) {
        lua_newtable(L);
        lua_pushvalue(L, -1);
        lua_setiuservalue(L, SELF, HELD_CHILDREN);
    }
    lua_pushvalue(L, KEY_TEXT);
    if (lua_rawget(L, -2) != LUA_TNIL) {
        return;
    }
    lua_pop(L, 1);
    push_new(L, place);
    lua_pushvalue(L, SELF);
    lua_setiuservalue(L, -2, HELD_PARENT);
    lua_pushvalue(L, KEY_TEXT);
    lua_setiuservalue(L, -2, HELD_KEY);
    lua_pushvalue(L, KEY_TEXT);
    lua_pushvalue(L, -2);
    lua_rawset(L, -4);
}

static int view_index(lua_State *L)
{
    if (lua_isnil(L, KEY)) {
        return 1;
    }
    view place = check_place(L);
    world_value item = find_item(L, contents_of(L, place.parent, NULL), place.key, place.index);
    if (is_container(item)) {
        push_child(L, place);
    } else {
        api_push_value(L, item);
    }
    return 1;
}

// Whether the container stays what it is, an array or an object, and so can be changed as bytes.
static bool keeps_shape(lua_State *L, const api_splice *splice, lua_Integer index)
{
    if (world_value_shape(splice->container) == WORLD_OBJECT) {
        return lua_type(L, KEY) != LUA_TNUMBER;
    }
    lua_Integer count = (lua_Integer)world_value_count(splice->container);
    return splice->item.bytes != NULL ? index >= 1 && index <= count + 1 : index < 1 || index >= count;
}

static world_value with_assignment(lua_State *L, const view *place, api_splice *splice)
{
    world_writer *writer;
    if (keeps_shape(L, splice, place->index)) {
        splice->key = world_value_shape(splice->container) == WORLD_OBJECT ? place->key : NULL;
        splice->index = (size_t)place->index - 1;
        writer = api_scratch(L);
        api_write_spliced(writer, splice);
    } else {
        api_push_value(L, splice->container);
        lua_pushvalue(L, KEY);
        api_push_value(L, splice->item);
        lua_rawset(L, -3);
        world_value fresh = api_check_kept_value(L, -1);
        writer = api_scratch(L);
        api_write_replaced(writer, splice->root, splice->container, fresh);
    }
    if (writer->buffer.size > API_MAX_VALUE_BYTES) {
        luaL_error(L, "a value may take %d bytes at most", API_MAX_VALUE_BYTES);
    }
    api_charge_bytes(L, writer->buffer.size * 4);
    return world_writer_value(writer);
}

static int view_assign(lua_State *L)
{
    view place = check_place(L);
    api_splice splice = {.item = api_check_kept_value(L, VALUE)};
    splice.container = contents_of(L, place.parent, &splice.root);
    world_value old = find_item(L, splice.container, place.key, place.index);
    if (is_container(old) && world_value_equal(old, splice.item)) {
        // As in `t.list = t.list or {}`, after which a view of the list must still be live.
        push_child(L, place);
        if (lua_rawequal(L, -1, VALUE)) {
            return 0;
        }
    }
    world_value changed = with_assignment(L, &place, &splice);
    lua_getiuservalue(L, SELF, HELD_CHILDREN);
    lua_pushvalue(L, KEY_TEXT);
    set_loose(L, old);

    lua_pushvalue(L, SELF);
    view *root = lua_touserdata(L, -1);
    while (root->parent != NULL) {
        lua_getiuservalue(L, -1, HELD_PARENT);
        lua_replace(L, -2);
        root = lua_touserdata(L, -1);
    }
    if (root->own.bytes == NULL) {
        return api_done_setting(L, root->property, world_set_value(api_world(L), root->id, root->property, changed));
    }
    world_error error;
    if (world_value_from_bytes(changed.bytes, world_value_size(changed), &error).bytes == NULL) {
        return luaL_error(L, "%s", error.message);
    }
    root->own = api_keep(L, changed);
    lua_setiuservalue(L, -2, HELD_OWN);
    return 0;
}

// Pushes a table with the same keys.
static void push_outline(lua_State *L, world_value contents)
{
    lua_newtable(L);
    WORLD_EACH_ITEM(contents, item) {
        sandbox_charge(L, API_ITEM_COST + (item.key != NULL ? strlen(item.key) / API_BYTES_PER_INSTRUCTION : 0));
        if (value_is_nothing(item.value)) {
            continue;
        }
        if (item.key != NULL) {
            api_push_key(L, item.key);
        } else {
            lua_pushinteger(L, (lua_Integer)item.index + 1);
        }
        lua_pushboolean(L, true);
        lua_rawset(L, -3);
    }
}

static int view_length(lua_State *L)
{
    world_value contents = contents_of(L, luaL_checkudata(L, SELF, VIEW), NULL);
    if (world_value_shape(contents) == WORLD_ARRAY) {
        size_t count = world_value_count(contents);
        sandbox_charge(L, count / 2);
        lua_pushinteger(L, (lua_Integer)count);
    } else {
        push_outline(L, contents);
        lua_pushinteger(L, sandbox_length(L, lua_gettop(L)));
    }
    return 1;
}

// Its upvalues are the view and a table from each key to the next, so it keeps no position of its own.
static int view_next(lua_State *L)
{
    lua_settop(L, 2);
    if (lua_isnil(L, 2)) {
        lua_pushboolean(L, false);
        lua_replace(L, 2);
    }
    while (lua_rawget(L, lua_upvalueindex(2)) != LUA_TNIL) {
        lua_pushvalue(L, -1);
        if (lua_gettable(L, lua_upvalueindex(1)) != LUA_TNIL) {
            return 2;
        }
        lua_pop(L, 1);
    }
    return 1;
}

static int view_pairs(lua_State *L)
{
    push_outline(L, contents_of(L, luaL_checkudata(L, SELF, VIEW), NULL));
    lua_Integer count = sandbox_keys(L, lua_gettop(L));
    int keys = lua_gettop(L);
    lua_pushboolean(L, false);
    lua_rawseti(L, keys, 0);
    lua_pushvalue(L, SELF);
    lua_newtable(L);
    for (lua_Integer i = 0; i < count; i++) {
        lua_rawgeti(L, keys, i);
        lua_rawgeti(L, keys, i + 1);
        lua_rawset(L, -3);
    }
    lua_pushcclosure(L, view_next, 2);
    lua_pushvalue(L, SELF);
    lua_pushnil(L);
    return 3;
}

void api_furnish_views(lua_State *L)
{
    static const luaL_Reg events[] = {
        {"__index", view_index}, {"__newindex", view_assign}, {"__len", view_length}, {"__pairs", view_pairs}, {0},
    };
    luaL_newmetatable(L, VIEW);
    luaL_setfuncs(L, events, 0);
    lua_pop(L, 1);

    lua_newtable(L);
    lua_newtable(L);
    lua_pushliteral(L, "v");
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &fields_key);
}
