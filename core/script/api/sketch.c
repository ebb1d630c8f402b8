// A table's contents on one line, for the log. For each table that is open, the stack holds it and then its keys.

#include "script/api/parts.h"

enum { MAX_SKETCH_BYTES = 1000, MAX_SKETCH_DEPTH = 4 };

typedef struct open_table {
    lua_Integer count, done;
} open_table;

typedef struct sketch {
    char text[MAX_SKETCH_BYTES];
    size_t size;
    bool is_cut;
    open_table open[MAX_SKETCH_DEPTH];
    size_t depth;
} sketch;

// A piece goes in whole or not at all, so no character is cut in two.
static void append(sketch *self, const char *piece)
{
    size_t size = strlen(piece);
    self->is_cut |= size > sizeof self->text - self->size;
    if (!self->is_cut) {
        memcpy(self->text + self->size, piece, size); // NOLINT(bugprone-not-null-terminated-result): it has a size
        self->size += size;
    }
}

static bool has_members(lua_State *L, int index)
{
    if (luaL_getmetafield(L, index, "__tostring") != LUA_TNIL) {
        lua_pop(L, 1);
        return false;
    }
    return lua_istable(L, index) || api_view_contents(L, index).bytes != NULL;
}

static void append_plain(lua_State *L, sketch *self, int index, const char *before, const char *after)
{
    append(self, before);
    append(self, sandbox_to_text(L, index, NULL));
    append(self, after);
    lua_pop(L, 1);
}

// Takes the value at the top of the stack.
static void append_value(lua_State *L, sketch *self)
{
    int value = lua_gettop(L);
    if (!has_members(L, value)) {
        const char *quote = lua_type(L, value) == LUA_TSTRING ? "\"" : "";
        append_plain(L, self, value, quote, quote);
    } else if (self->depth == MAX_SKETCH_DEPTH) {
        append(self, "{...}");
    } else {
        append(self, "{");
        self->open[self->depth++] = (open_table){sandbox_keys(L, value)};
        return;
    }
    lua_pop(L, 1);
}

static void append_member(lua_State *L, sketch *self, lua_Integer place)
{
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    sandbox_charge(L, API_ITEM_COST);
    append(self, place > 1 ? ", " : "");
    int key = lua_gettop(L) + 1;
    if (lua_rawgeti(L, -1, place) == LUA_TSTRING) {
        append_plain(L, self, key, "", " = ");
    } else if (!lua_isinteger(L, key) || lua_tointeger(L, key) != place) {
        append_plain(L, self, key, "[", "] = ");
    }
    lua_gettable(L, key - 2);
    append_value(L, self);
}

bool api_push_sketch(lua_State *L, int index)
{
    if (!has_members(L, index)) {
        return false;
    }
    int top = lua_gettop(L);
    sketch self = {0};
    sandbox_start_counting(L); // a member's __tostring may be in Lua
    lua_pushvalue(L, index);
    append_value(L, &self);
    while (self.depth > 0 && !self.is_cut) {
        open_table *current = &self.open[self.depth - 1];
        if (current->done < current->count) {
            append_member(L, &self, ++current->done);
        } else {
            append(&self, "}");
            self.depth--;
            lua_pop(L, 2);
        }
    }
    lua_settop(L, top);
    lua_pushlstring(L, self.text, self.size);
    lua_pushstring(L, self.is_cut ? "..." : "");
    lua_concat(L, 2);
    return true;
}
