// string.find, match, gmatch and gsub.

#include <string.h>

#include "script/sandbox/pattern.h"

#define NO_END SIZE_MAX

enum { SUBJECT = 1, TEXT, REPLACEMENT };

// Returns the subject's size.
static size_t check_strings(lua_State *L)
{
    for (int i = SUBJECT; i <= TEXT; i++) {
        library_settle_nan(L, i);
        luaL_checkstring(L, i);
    }
    return (size_t)lua_rawlen(L, SUBJECT);
}

// From 0, and one past the subject's size if it lies beyond.
static size_t check_start(lua_State *L)
{
    lua_Integer size = (lua_Integer)check_strings(L);
    lua_Integer position = luaL_optinteger(L, 3, 1);
    if (position > 0) {
        return (size_t)(position > size + 1 ? size + 1 : position - 1);
    }
    return position == 0 || position < -size ? 0 : (size_t)(size + position);
}

static void push_span(const pattern *self, const pattern_span *span)
{
    if (span->is_position) {
        lua_pushinteger(self->L, (lua_Integer)span->start + 1);
    } else {
        sandbox_charge_string(self->L, span->end - span->start);
        lua_pushlstring(self->L, self->subject + span->start, span->end - span->start);
    }
}

static const pattern_span *capture_or_whole(const pattern *self, int index)
{
    return self->capture_count > 0 ? &self->captures[index] : &self->whole;
}

static int push_captures(const pattern *self)
{
    int count = self->capture_count > 0 ? self->capture_count : 1;
    luaL_checkstack(self->L, count + 1, NULL);
    for (int i = 0; i < count; i++) {
        push_span(self, capture_or_whole(self, i));
    }
    return count;
}

static int find_plain(lua_State *L, size_t start)
{
    size_t size = 0;
    size_t text_size = 0;
    const char *subject = lua_tolstring(L, SUBJECT, &size);
    const char *text = lua_tolstring(L, TEXT, &text_size);
    const char *found = start <= size ? strstr(subject + start, text) : NULL;
    size_t end = found != NULL ? (size_t)(found - subject) : size;
    sandbox_charge(L, 4 + ((end > start ? end - start : 0) + text_size) / SANDBOX_BYTES_PER_INSTRUCTION);
    if (found == NULL) {
        lua_pushnil(L);
        return 1;
    }
    lua_pushinteger(L, (lua_Integer)end + 1);
    lua_pushinteger(L, (lua_Integer)end + (lua_Integer)text_size);
    return 2;
}

static int find(lua_State *L)
{
    size_t start = check_start(L);
    if (lua_toboolean(L, 4) || strpbrk(lua_tostring(L, TEXT), "^$*+?.([%-") == NULL) {
        return find_plain(L, start);
    }
    pattern self;
    pattern_begin(&self, L, SUBJECT, TEXT, true);
    if (!pattern_search(&self, start, NO_END)) {
        lua_pushnil(L);
        return 1;
    }
    lua_pushinteger(L, (lua_Integer)self.whole.start + 1);
    lua_pushinteger(L, (lua_Integer)self.whole.end);
    return 2 + (self.capture_count > 0 ? push_captures(&self) : 0);
}

static int match(lua_State *L)
{
    size_t start = check_start(L);
    pattern self;
    pattern_begin(&self, L, SUBJECT, TEXT, true);
    if (!pattern_search(&self, start, NO_END)) {
        lua_pushnil(L);
        return 1;
    }
    return push_captures(&self);
}

static int step_matches(lua_State *L)
{
    enum { KEPT_SUBJECT = 2, KEPT_TEXT, START, HAS_MATCHED };
    size_t start = (size_t)lua_tointeger(L, lua_upvalueindex(START));
    pattern self;
    pattern_begin(&self, L, lua_upvalueindex(KEPT_SUBJECT), lua_upvalueindex(KEPT_TEXT), false);
    if (!pattern_search(&self, start, lua_toboolean(L, lua_upvalueindex(HAS_MATCHED)) ? start : NO_END)) {
        return 0;
    }
    lua_pushinteger(L, (lua_Integer)self.whole.end);
    lua_replace(L, lua_upvalueindex(START));
    lua_pushboolean(L, true);
    lua_replace(L, lua_upvalueindex(HAS_MATCHED));
    return push_captures(&self);
}

static int each_match(lua_State *L)
{
    size_t start = check_start(L);
    lua_pushlightuserdata(L, (void *)&sandbox_key.iterator);
    lua_pushvalue(L, SUBJECT);
    lua_pushvalue(L, TEXT);
    lua_pushinteger(L, (lua_Integer)start);
    lua_pushboolean(L, false);
    lua_pushcclosure(L, step_matches, 5);
    return 1;
}

static void add_template(const pattern *self, luaL_Buffer *out)
{
    lua_State *L = self->L;
    sandbox_charge(L, (size_t)lua_rawlen(L, REPLACEMENT));
    for (const char *at = lua_tostring(L, REPLACEMENT); *at != '\0'; at++) {
        bool is_escape = *at == '%';
        at += is_escape;
        if (!is_escape || *at == '%') {
            luaL_addchar(out, *at);
        } else if (*at < '0' || *at > '9') {
            luaL_error(L, "invalid use of '%%' in replacement string");
        } else if (*at > '1' && *at - '0' > self->capture_count) {
            luaL_error(L, "invalid capture index %%%c in replacement string", *at);
        } else {
            push_span(self, *at == '0' ? &self->whole : capture_or_whole(self, *at - '1'));
            luaL_addvalue(out);
        }
    }
}

static void add_looked_up(const pattern *self, luaL_Buffer *out)
{
    lua_State *L = self->L;
    if (lua_isfunction(L, REPLACEMENT)) {
        lua_pushvalue(L, REPLACEMENT);
        lua_call(L, push_captures(self), 1);
    } else {
        push_span(self, capture_or_whole(self, 0));
        lua_gettable(L, REPLACEMENT);
    }
    if (!lua_toboolean(L, -1)) {
        push_span(self, &self->whole);
    } else if (lua_isstring(L, -1)) {
        sandbox_to_text(L, -1, NULL);
    } else {
        luaL_error(L, "invalid replacement value (a %s)", luaL_typename(L, -1));
    }
    lua_remove(L, -2);
    luaL_addvalue(out);
}

static int substitute(lua_State *L)
{
    size_t size = check_strings(L);
    lua_Integer most = luaL_optinteger(L, 4, LUA_MAXINTEGER);
    library_settle_nan(L, REPLACEMENT);
    bool is_template = lua_tostring(L, REPLACEMENT) != NULL;
    luaL_argexpected(L, lua_type(L, REPLACEMENT) >= LUA_TSTRING, REPLACEMENT, "string/function/table");
    pattern self;
    pattern_begin(&self, L, SUBJECT, TEXT, true);
    most = self.is_anchored && most > 1 ? 1 : most;

    luaL_Buffer out;
    luaL_buffinit(L, &out);
    size_t done = 0;
    lua_Integer count = 0;
    while (count < most && luaL_bufflen(&out) <= SANDBOX_MAX_STRING_BYTES &&
           pattern_search(&self, done, count > 0 ? done : NO_END)) {
        sandbox_charge(L, 4);
        luaL_addlstring(&out, self.subject + done, self.whole.start - done);
        (is_template ? add_template : add_looked_up)(&self, &out);
        done = self.whole.end;
        count++;
    }
    luaL_addlstring(&out, self.subject + done, size - done);
    sandbox_charge_string(L, luaL_bufflen(&out));
    luaL_pushresult(&out);
    lua_pushinteger(L, count);
    return 2;
}

void library_open_patterns(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"find", find}, {"gmatch", each_match}, {"gsub", substitute}, {"match", match}, {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
