// A plug-in for tests of loading and of the log. tests/plugins/meson.build builds it once for each flaw.

#include <fenv.h>
#include <world/plugin.h>

#ifndef NAME
#define NAME "probe"
#endif
#ifndef COMMAND
#define COMMAND "say"
#endif
#ifndef STRIDE
#define STRIDE 1
#endif

static const char *const levels[] = {"debug", "info", "warning", "error", NULL};

static const world_field say_params[] = {
    {.name = "level", .type = WORLD_ENUM, .choices = levels, .initial = {1}},
    {.name = "scope", .type = WORLD_STRING, .initial_text = NAME},
    {.name = "text", .type = WORLD_STRING},
};

static bool say(world *w, const world_invocation *call)
{
    world_log_level level = (world_log_level)((int)call->params[0].choice + WORLD_DEBUG);
    world_log(w, level, call->params[1].text, "%s", call->params[2].text);
    return true;
}

static const world_field counter_state[] = {{.name = "count", .type = WORLD_U32}};

static void count(world *w, const world_self *self)
{
    *(uint32_t *)world_state(self, 0) += STRIDE;
}

static void show(world *w, const world_self *self)
{
    const uint32_t *counted = world_read_state(self, 0);
    world_log(w, WORLD_DEBUG, "frame", "count %u after %.2f s", (unsigned)*counted, self->dt);
}

#ifdef UNRESOLVED
void world_function_of_a_later_release(void);
#endif

#ifdef ROUNDS_UP
__attribute__((constructor)) static void round_up(void)
{
    fesetround(FE_UPWARD);
}
#endif

static bool install(world *w, void *context)
{
#ifdef UNRESOLVED
    world_function_of_a_later_release();
#endif
    const world_command_def command = {.name = COMMAND, .params = WORLD_FIELDS(say_params), .writes = true, .run = say};
    const world_service_def counter = {
        .name = NAME, .state = WORLD_FIELDS(counter_state), .fixed_update = count, .frame = show};
    return world_register_command(w, &command) && world_register_service(w, &counter);
}

#if defined(OTHER_ABI)
const world_plugin_def world_plugin_entry = {.abi = WORLD_PLUGIN_ABI + 1, .name = NAME, .install = install};
#elif defined(NO_ENTRY)
const world_plugin_def another_entry = {.abi = WORLD_PLUGIN_ABI, .name = NAME, .install = install};
#else
WORLD_PLUGIN(.name = NAME, .install = install);
#endif
