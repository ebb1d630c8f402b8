#include "server/simulation/plugin_option.h"

#include <world/plugin_file.h>

#include "base/memory.h"
#include "base/text.h"
#include "runtime/command.h"

typedef struct opened_plugins {
    world_plugin plugins[WORLD_MAX_PLUGINS];
    char *paths[WORLD_MAX_PLUGINS];
    size_t count;
} opened_plugins;

static bool open_one(opened_plugins *opened, const char *path, size_t size, world_error *error)
{
    if (opened->count == WORLD_MAX_PLUGINS) {
        return world_error_set(error, WORLD_LIMIT, "at most %d plug-ins can be given", WORLD_MAX_PLUGINS);
    }
    size_t last = opened->count++;
    opened->paths[last] = memcpy(memory_zeroed(size + 1, 1), path, size);
    if (!world_open_plugin(opened->paths[last], &opened->plugins[last], error)) {
        return false;
    }
    const char *name = opened->plugins[last].def->name;
    for (size_t i = 0; i < last; i++) {
        if (text_equal(opened->plugins[i].def->name, name)) {
            return world_error_set(error, WORLD_EXISTS, "the plug-in \"%.100s\" is given twice: %.150s and %.150s",
                                   name, opened->paths[i], opened->paths[last]);
        }
    }
    return true;
}

// A variable cannot be repeated, so it holds a list, as PATH does.
static bool open_setting(opened_plugins *opened, const cli_setting *setting, world_error *error)
{
    for (const char *rest = setting->value; *rest != 0;) {
        size_t size = strcspn(rest, setting->from_environment ? ":" : "");
        if (size > 0 && !open_one(opened, rest, size, error)) {
            return false;
        }
        rest += size + (rest[size] != 0);
    }
    return true;
}

static bool open_all(const cli_call *given, opened_plugins *opened, world_error *error)
{
    ARRAY_EACH(&given->settings, setting) {
        if (text_equal(setting->option->name, "plugin") && !open_setting(opened, setting, error)) {
            return false;
        }
    }
    return true;
}

// Every command checks this, so that what works under `run` works under `serve`.
static bool check_commands(const world *w, size_t first, world_error *error)
{
    const world_command_def *command = NULL;
    for (size_t i = first; (command = world_command_at(w, i)) != NULL; i++) {
        if (commands_is_host_method(command->name)) {
            return world_error_set(error, WORLD_EXISTS,
                                   "a plug-in's command is named \"%s\", like a method of the daemon; rename it",
                                   command->name);
        }
    }
    return true;
}

static bool install(world *w, const opened_plugins *opened, world_error *error)
{
    size_t built_in = 0;
    while (world_command_at(w, built_in) != NULL) {
        built_in++;
    }
    if (!world_install_plugins(w, opened->plugins, opened->count)) {
        *error = *world_last_error(w);
        return false;
    }
    return check_commands(w, built_in, error);
}

bool plugin_option_install(const cli_call *given, world *w, world_error *error)
{
    opened_plugins opened = {0};
    bool installed = open_all(given, &opened, error) && install(w, &opened, error);
    for (size_t i = 0; i < opened.count; i++) {
        free(opened.paths[i]);
    }
    return installed || cli_blame(given, "plugin", error);
}
