// Runs Lua text in a sandbox that has no world.

#ifndef TESTS_CORE_SCRIPT_SANDBOX_SUPPORT_H
#define TESTS_CORE_SCRIPT_SANDBOX_SUPPORT_H

#include <criterion/criterion.h>
#include <string.h>

#include "script/sandbox/sandbox.h"

// The context is a list of names and sources in turn, up to a NULL.
static inline const char *find_listed(void *context, const char *name, const char **path)
{
    for (const char **list = context; *list != NULL; list += 2) {
        if (strcmp(*list, name) == 0) {
            *path = *list;
            return list[1];
        }
    }
    return NULL;
}

// nested(f) calls f as the engine would, and gives its fault.
static inline int call_nested(lua_State *L)
{
    void *box = NULL;
    lua_getallocf(L, &box);
    const sandbox_fault *fault = sandbox_call(box, 0, 0);
    lua_pushstring(L, fault != NULL ? fault->message : "no fault");
    return 1;
}

static inline void furnish_nested(lua_State *L)
{
    lua_pushcfunction(L, call_nested);
    lua_setfield(L, -2, "nested");
}

static inline sandbox *sandbox_of_listed(const char **list)
{
    return sandbox_create(&(sandbox_def){furnish_nested, find_listed, (void *)list});
}

// Calls the function that a module returns, and gives its result or what went wrong.
static inline const char *outcome_in(sandbox *box, const char *name)
{
    static char text[70000];
    world_error error;
    if (!sandbox_require(box, name, &error)) {
        snprintf(text, sizeof text, "%s", error.message);
        return text;
    }
    const sandbox_fault *fault = sandbox_call(box, 0, 1);
    snprintf(text, sizeof text, "%s", fault != NULL ? fault->message : sandbox_to_text(sandbox_state(box), -1, NULL));
    lua_settop(sandbox_state(box), 1);
    return text;
}

static inline const char *outcome_of_module(const char *source)
{
    const char *list[] = {"m", source, NULL};
    sandbox *box = sandbox_of_listed(list);
    const char *outcome = outcome_in(box, "m");
    sandbox_destroy(box);
    return outcome;
}

static inline const char *outcome_of(const char *body)
{
    char source[4096];
    snprintf(source, sizeof source, "return function() %s end", body);
    return outcome_of_module(source);
}

static inline void expect_within(const char *outcome, const char *part)
{
    cr_expect(strstr(outcome, part) != NULL, "\"%s\" lacks \"%s\"", outcome, part);
}

#endif
