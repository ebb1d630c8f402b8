// Loads each module once, with globals and a budget of its own, so that it is the same whoever asks for it first.

#include "base/text.h"
#include "script/bounds.h"
#include "script/sandbox/private.h"

bool sandbox_is_loading(lua_State *L)
{
    return sandbox_of(L)->loading_count > 0;
}

// Keeps the end of a #! line, and so the numbers of the others.
static const char *skip_preamble(const char *source)
{
    if (strncmp(source, "\xEF\xBB\xBF", 3) == 0) {
        source += 3;
    }
    return source[0] == '#' ? source + strcspn(source, "\r\n") : source;
}

static void push_compiled(lua_State *L, const char *text, size_t size, const char *chunk_name)
{
    if (luaL_loadbufferx(L, text, size, chunk_name, "t") == LUA_OK) {
        return;
    }
    const char *path = chunk_name + 1;
    const char *message = lua_tostring(L, -1);
    size_t shown = strlen(path) < LUA_IDSIZE ? strlen(path) : LUA_IDSIZE - 1;
    bool has_line = strncmp(message, path, shown) == 0;
    lua_pushfstring(L, has_line ? "%s%s" : "%s:1: %s", path, has_line ? message + shown : message);
    sandbox_of(L)->has_syntax_error = true;
    fault_raise_placed(L);
}

static void push_top_level(lua_State *L, const char *source, const char *path)
{
    size_t size = strlen(source);
    if (size > SCRIPT_MAX_SOURCE_BYTES) {
        lua_pushfstring(L, "%s:1: a script can have at most %d bytes", path, SCRIPT_MAX_SOURCE_BYTES);
        fault_raise_placed(L);
    }
    // First as it was written, so that a syntax error quotes the author's text.
    const char *chunk_name = lua_pushfstring(L, "=%s", path);
    push_compiled(L, source, size, chunk_name);
    int line = bytecode_find_bad_string(L);
    if (line != 0) {
        lua_pushfstring(L, "%s:%d: a string in the code that begins here has a zero byte, or more than %d bytes", path,
                        line, SANDBOX_MAX_STRING_BYTES);
        fault_raise_placed(L);
    }
    world_buffer *rewritten = &sandbox_of(L)->scratch;
    rewritten->size = 0;
    rewrite_source(source, rewritten);
    push_compiled(L, world_buffer_text(rewritten), rewritten->size, chunk_name);
}

static int push_new_globals(lua_State *L)
{
    lua_newtable(L);
    int globals = lua_gettop(L);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &sandbox_key.globals);
    freeze_copy_entries(L, globals + 1, globals);
    lua_createtable(L, 0, 1);
    lua_pushcfunction(L, library_unknown_global);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, globals);
    lua_settop(L, globals);
    return globals;
}

// Takes the name, and the source and path as light userdata.
static int run_top_level(lua_State *L)
{
    int globals = push_new_globals(L);
    push_top_level(L, skip_preamble(lua_touserdata(L, 2)), lua_touserdata(L, 3));
    lua_pushvalue(L, globals);
    lua_setupvalue(L, -2, 1);
    lua_pushvalue(L, 1);
    lua_call(L, 1, 1);
    if (lua_isnil(L, -1)) {
        lua_pushboolean(L, true);
    }
    // Freezing goes in no fixed order, but its total cost is fixed, and has a budget of its own.
    sandbox_of(L)->budget.left = SANDBOX_CALL_BUDGET;
    freeze_module(L, globals);
    return 1;
}

static bool check_no_cycle(const sandbox *self, const char *name, world_error *error)
{
    for (int first = 0; first < self->loading_count; first++) {
        if (text_equal(self->loading[first], name)) {
            world_buffer chain = {0};
            for (int i = first; i < self->loading_count; i++) {
                world_buffer_print(&chain, "%s -> ", self->loading[i]);
            }
            world_error_set(error, WORLD_CYCLE, "scripts require each other: %s%s", world_buffer_text(&chain), name);
            world_buffer_free(&chain);
            return false;
        }
    }
    return true;
}

// A module's height is the longest chain of modules that begins with it, and 1 until it has loaded. The limit counts
// that, so it does not matter which of them had been loaded before.
static bool check_depth(sandbox *self, const char *name, world_error *error)
{
    lua_rawgetp(self->L, LUA_REGISTRYINDEX, &sandbox_key.heights);
    int height = lua_getfield(self->L, -1, name) != LUA_TNIL ? (int)lua_tointeger(self->L, -1) : 1;
    lua_pop(self->L, 2);
    if (self->loading_count > 0 && self->heights[self->loading_count - 1] < height) {
        self->heights[self->loading_count - 1] = height;
    }
    return self->loading_count + height <= SANDBOX_MAX_REQUIRE_DEPTH ||
           world_error_set(error, WORLD_LIMIT, "require is nested more than %d deep", SANDBOX_MAX_REQUIRE_DEPTH);
}

// Takes the value at the top of the stack.
static void remember(lua_State *L, const char *table, const char *name)
{
    lua_rawgetp(L, LUA_REGISTRYINDEX, table);
    lua_insert(L, -2);
    lua_setfield(L, -2, name);
    lua_pop(L, 1);
}

static const char *find_source(sandbox *self, const char *name, const char **path, world_error *error)
{
    if (!check_no_cycle(self, name, error) || !check_depth(self, name, error)) {
        return NULL;
    }
    *path = name;
    const char *source = self->def.find_source(self->def.context, name, path);
    if (source == NULL) {
        world_error_set(error, WORLD_NOT_FOUND, "there is no script \"%s\" among the level's scripts", name);
    }
    return source;
}

static bool push_loaded(lua_State *L, const char *name)
{
    lua_rawgetp(L, LUA_REGISTRYINDEX, &sandbox_key.modules);
    bool is_loaded = lua_getfield(L, -1, name) != LUA_TNIL;
    lua_remove(L, -2);
    if (!is_loaded) {
        lua_pop(L, 1);
    }
    return is_loaded;
}

// Runs as an outermost call, and leaves the budgets of whatever was running as they were.
static const sandbox_fault *load(sandbox *self, const char *name, const char *source, const char *path)
{
    lua_State *L = self->L;
    sandbox_budget budget = self->budget;
    int64_t tick_left = self->tick_left;
    int call_depth = self->call_depth;
    self->call_depth = 0;
    sandbox_begin_tick(self);
    self->heights[self->loading_count] = 0;
    self->loading[self->loading_count++] = name;
    lua_pushlightuserdata(L, (void *)skip_preamble(source));
    remember(L, &sandbox_key.sources, path);
    self->has_syntax_error = false;

    lua_pushcfunction(L, run_top_level);
    lua_pushstring(L, name);
    lua_pushlightuserdata(L, (void *)source);
    lua_pushlightuserdata(L, (void *)path);
    const sandbox_fault *fault = sandbox_call(self, 3, 1);

    self->loading_count--;
    self->call_depth = call_depth;
    self->tick_left = tick_left;
    self->budget = budget;
    if (fault == NULL) {
        lua_pushvalue(L, -1);
        remember(L, &sandbox_key.modules, name);
        lua_pushinteger(L, self->heights[self->loading_count] + 1);
        remember(L, &sandbox_key.heights, name);
    }
    return fault;
}

bool sandbox_require(sandbox *self, const char *name, world_error *error)
{
    const sandbox_fault *fault = NULL;
    if (!push_loaded(self->L, name)) {
        const char *path = NULL;
        const char *source = find_source(self, name, &path, error);
        if (source == NULL) {
            return false;
        }
        fault = load(self, name, source, path);
        if (fault != NULL) {
            world_error_set(error, self->has_syntax_error ? WORLD_SYNTAX : WORLD_INVALID, "%s", fault->message);
            if (!self->has_place) {
                world_error_at(error, "%s:1", path);
            }
        }
    }
    // Loading loses the caller's place in the count, so not loading must lose it too.
    sandbox_restart_count(self);
    return fault == NULL && check_depth(self, name, error);
}

int modules_require(lua_State *L)
{
    const char *name = sandbox_check_string(L, 1);
    if (!sandbox_is_loading(L)) {
        return luaL_error(L, "require works only at a script's top level; move it there");
    }
    world_error error;
    if (sandbox_require(sandbox_of(L), name, &error)) {
        return 1;
    }
    lua_pushstring(L, error.message);
    bool is_from_module = error.reason == WORLD_SYNTAX || error.reason == WORLD_INVALID;
    return is_from_module ? fault_raise_placed(L) : lua_error(L);
}
