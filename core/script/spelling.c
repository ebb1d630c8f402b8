// Slips that would leave a script silently doing nothing. A name that is meant is used somewhere, so most of these
// checks count its mentions in the sources.

#include "script/program.h"

// What LÖVE and Defold call their hooks, and what we do.
static const char *const foreign_hooks[][2] = {
    {"init", "start"}, {"load", "start"}, {"final", "detach"}, {"fixed_update", "update"}, {"on_message", "events"},
};

static bool is_in_word(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static size_t count_in(const char *text, const char *word, bool quoted)
{
    size_t count = 0;
    size_t size = strlen(word);
    for (const char *at = strstr(text, word); at != NULL; at = strstr(at + size, word)) {
        const char *before = at > text ? at - 1 : " ";
        count += quoted ? (*before == '"' || *before == '\'') && at[size] == *before
                        : !is_in_word(*before) && !is_in_word(at[size]);
    }
    return count;
}

static size_t count_mentions(const script_program *program, const char *word, bool quoted)
{
    size_t count = 0;
    ARRAY_EACH(&program->sources, source) {
        count += count_in(blob_text(source->text), word, quoted);
    }
    return count;
}

size_t spelling_count_quoted(const script_program *program, const char *word)
{
    return count_mentions(program, word, true);
}

static text_guess guess_among(const char *const *known, const char *name, bool *is_known)
{
    text_guess guess = {.wanted = name};
    *is_known = false;
    for (; *known != NULL; known++) {
        *is_known |= text_equal(*known, name);
        text_guess_offer(&guess, *known);
    }
    return guess;
}

static void fail_unknown(lua_State *L, const char *place, const text_guess *guess)
{
    world_error error;
    world_error_set(&error, WORLD_INVALID, "%s: unknown member", place);
    text_guess_suggest(guess, &error);
    luaL_error(L, "%s", error.message);
}

void spelling_require_known(lua_State *L, const char *const *known, const char *name, const char *place)
{
    bool is_known = false;
    text_guess guess = guess_among(known, name, &is_known);
    if (!is_known) {
        fail_unknown(L, place, &guess);
    }
}

static void check_not_foreign(lua_State *L, const script_program *program, const char *name)
{
    for (size_t i = 0; i < WORLD_COUNT(foreign_hooks); i++) {
        if (text_equal(name, foreign_hooks[i][0]) && count_mentions(program, name, false) < 2) {
            luaL_error(L, "nothing calls \"%s\"; the hook for that is \"%s\"", name, foreign_hooks[i][1]);
        }
    }
}

// A module may have members of its own, and `attack` is as near to `attach` as a slip would be.
void spelling_check_members(lua_State *L, const script_program *program)
{
    int object = lua_gettop(L);
    lua_Integer count = sandbox_keys(L, object);
    for (lua_Integer i = 1; i <= count; i++) {
        if (lua_geti(L, object + 1, i) == LUA_TSTRING) {
            bool is_known = false;
            const char *name = lua_tostring(L, -1);
            text_guess guess = guess_among(module_members, name, &is_known);
            if (!is_known && guess.nearest != NULL && name[0] != 0 && count_mentions(program, name, false) < 2) {
                fail_unknown(L, name, &guess);
            }
            check_not_foreign(L, program, name);
        }
        lua_pop(L, 1);
    }
    lua_settop(L, object);
}

static bool skip(const char **at, const char *start)
{
    bool found = strncmp(*at, start, strlen(start)) == 0;
    *at += found ? strlen(start) : 0;
    return found;
}

// Whether a line begins by defining a global or local function of this name.
static bool defines_function(const char *text, const char *name)
{
    for (const char *line = text; *line != 0; line += strcspn(line, "\n"), line += *line == '\n') {
        const char *at = line;
        skip(&at, "local ");
        if (skip(&at, "function ") && skip(&at, name) && !is_in_word(*at)) {
            return true;
        }
    }
    return false;
}

// Only a warning, since the line may lie in a long comment.
static void check_stray(const script_program *program, const char *script_name, const char *name, const char *hook)
{
    const char *text = blob_text(sources_find(&program->sources, script_name)->text);
    if (count_in(text, name, false) == 1 && defines_function(text, name)) {
        world_log(program->api.world, WORLD_WARNING, "script",
                  "\"%s\" defines the function %s, which nothing calls; make it `%s` in the table that it returns",
                  script_name, name, hook);
    }
}

void spelling_check_stray_hooks(const script_program *program, const char *script_name)
{
    for (size_t i = 0; i < SCRIPT_HOOK_COUNT; i++) {
        check_stray(program, script_name, module_members[i], module_members[i]);
    }
    for (size_t i = 0; i < WORLD_COUNT(foreign_hooks); i++) {
        check_stray(program, script_name, foreign_hooks[i][0], foreign_hooks[i][1]);
    }
}

// Only a warning, since a plug-in or a client may emit any name.
void spelling_check_event(const script_program *program, const char *script_name, const char *name)
{
    size_t family = strcspn(name, ":") + 1;
    if (name[family - 1] == 0 || strchr(name, '*') != NULL) {
        return;
    }
    text_guess guess = {.wanted = name + family};
    ARRAY_EACH(&program->api.world->events.declared, each) {
        if (text_equal((*each)->name, name)) {
            return;
        }
        if (strncmp((*each)->name, name, family) == 0) {
            text_guess_offer(&guess, (*each)->name + family);
        }
    }
    if (guess.nearest != NULL && count_mentions(program, name, true) < 2) {
        world_log(program->api.world, WORLD_WARNING, "script",
                  "\"%s\" listens for \"%s\", which no script emits; did you mean \"%.*s%s\"?", script_name, name,
                  (int)family, name, guess.nearest);
    }
}
