// An object's keys are text, and a table's may also be integers or entities. Those are held as "$3" and "$@17".
// A string that could be mistaken for either, or for the mark of an entity, gets one more "$" in front.

#include <stdlib.h>

#include "script/api/parts.h"

enum { MOST_DIGITS = 16 };

static bool is_count(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return digits > 0 && digits <= MOST_DIGITS && text[digits] == 0 && text[0] != '0';
}

// How many "$" stand before a reserved ending. 0 for an ordinary key.
static size_t count_marks(const char *text)
{
    size_t marks = strspn(text, "$");
    const char *rest = text + marks;
    bool is_reserved = marks > 0 && (is_count(rest + (rest[0] == '-' || rest[0] == '@')) || text_equal(rest, "0") ||
                                     text_equal(rest - 1, API_ENTITY_MARK));
    return is_reserved ? marks : 0;
}

const char *api_push_key_text(lua_State *L, int index)
{
    if (lua_type(L, index) == LUA_TSTRING) {
        const char *text = api_check_text(L, index);
        if (count_marks(text) > 0) {
            return lua_pushfstring(L, "$%s", text);
        }
        lua_pushvalue(L, index);
        return text;
    }
    if (api_to_entity(L, index) != 0) {
        return lua_pushfstring(L, "$@%I", (lua_Integer)api_to_entity(L, index));
    }
    int is_whole = 0;
    lua_Integer number = lua_tointegerx(L, index, &is_whole);
    if (!is_whole || number > (lua_Integer)WORLD_MAX_INTEGER || number < -(lua_Integer)WORLD_MAX_INTEGER) {
        luaL_error(L, "a key must be a string, an entity or a whole number within 2^53; this %s is not",
                   luaL_typename(L, index));
    }
    return lua_pushfstring(L, "$%I", number);
}

void api_push_key(lua_State *L, const char *text)
{
    size_t marks = count_marks(text);
    if (marks != 1 || text_equal(text, API_ENTITY_MARK)) {
        lua_pushstring(L, text + (marks > 1));
    } else if (text[1] == '@') {
        api_push_entity(L, strtoull(text + 2, NULL, 10));
    } else {
        lua_pushinteger(L, strtoll(text + 1, NULL, 10));
    }
}

world_entity api_marked_entity(world_value value)
{
    world_item item = world_value_first(value);
    if (item.key == NULL || !text_equal(item.key, API_ENTITY_MARK)) {
        return 0;
    }
    double id = world_value_number(item.value);
    world_value_next(&item);
    return item.value.bytes == NULL && id >= 1 && id <= (double)WORLD_MAX_INTEGER ? (world_entity)id : 0;
}
