// Stands in for the module in a build without Lua.

#include "scene/level.h"
#include "script/script.h"

static bool refuse(world *w, world_value scripts)
{
    return world_value_count(scripts) == 0 ||
           world_fail(w, WORLD_UNSUPPORTED, "this build has no Lua; configure it with -Dlua=enabled");
}

static void install(world *w, void *state)
{
    static const level_section section = {"scripts", WORLD_OBJECT, .before = refuse, .first = true};
    level_add_section(w, &section);
}

const runtime_module script_module = {.state_bytes = 1, .install = install};

bool world_script_where(const world *w, const char **path, int *line)
{
    return false;
}

size_t script_trace(const world *w, script_place *places, size_t most)
{
    return 0;
}

struct lua_State *script_lua_state(const world *w)
{
    return NULL;
}
