// The order of registration decides the order of a tick, so plug-ins are installed in an order that depends on nothing
// but themselves.

#include <inttypes.h>
#include <world/plugin.h>

#include "base/memory.h"
#include "runtime/runtime.h"

typedef struct installed_plugin {
    world_plugin plugin;
    void *context;
} installed_plugin;

bool plugin_check(const world_plugin_def *def, world_error *error)
{
    if (def->abi < 1 || def->abi > WORLD_PLUGIN_ABI) {
        return world_error_set(error, WORLD_UNSUPPORTED,
                               "was built for plug-in ABI %" PRIu32
                               ", and release %s has up to %d; build it again with "
                               "this release's headers",
                               def->abi, world_version(), WORLD_PLUGIN_ABI);
    }
    if (!entity_check_name(def->name, error)) {
        return world_error_at(error, "the plug-in's name");
    }
    return def->install != NULL || world_error_set(error, WORLD_INVALID, "has no install function");
}

const world_plugin *plugins_at(const world *w, size_t index)
{
    return index < w->plugins.count ? &w->plugins.items[index].plugin : NULL;
}

const world_plugin *world_find_plugin(const world *w, const char *name)
{
    ARRAY_EACH(&w->plugins, each) {
        if (text_equal(each->plugin.def->name, name)) {
            return &each->plugin;
        }
    }
    return NULL;
}

static bool is_among(const world_plugin *plugins, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (text_equal(plugins[i].def->name, name)) {
            return true;
        }
    }
    return false;
}

// The first of its needs that is not among the plug-ins, or NULL.
static const char *unmet_need(const world_plugin_def *def, const world_plugin *plugins, size_t count)
{
    for (size_t i = 0; i < WORLD_MAX_PLUGIN_NEEDS && def->needs[i] != NULL; i++) {
        if (!is_among(plugins, count, def->needs[i])) {
            return def->needs[i];
        }
    }
    return NULL;
}

static bool check_all(world *w, const world_plugin *plugins, size_t count)
{
    if (!runtime_is_setting_up(w) || w->plugins.count > 0) {
        return world_fail(w, WORLD_FORBIDDEN,
                          "plug-ins are installed in one call, before the first step, restore or recording");
    }
    if (count > WORLD_MAX_PLUGINS) {
        return world_fail(w, WORLD_LIMIT, "a world can have at most %d plug-ins", WORLD_MAX_PLUGINS);
    }
    for (size_t i = 0; i < count; i++) {
        if (!plugin_check(plugins[i].def, &w->error)) {
            return world_error_at(&w->error, "plugins[%zu]", i);
        }
        if (is_among(plugins, i, plugins[i].def->name)) {
            return world_fail(w, WORLD_EXISTS, "the plug-in \"%.100s\" is given twice", plugins[i].def->name);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const char *missing = unmet_need(plugins[i].def, plugins, count);
        if (missing != NULL) {
            return world_fail(w, WORLD_NOT_FOUND, "the plug-in \"%.100s\" needs the plug-in \"%.100s\"; give both",
                              plugins[i].def->name, missing);
        }
    }
    return true;
}

static bool put_in_order(world *w, const world_plugin *plugins, size_t count, world_plugin *ordered)
{
    for (size_t placed = 0; placed < count; placed++) {
        const world_plugin *next = NULL;
        const char *waiting = "";
        for (const world_plugin *each = plugins; each < plugins + count; each++) {
            if (is_among(ordered, placed, each->def->name)) {
                continue;
            }
            if (unmet_need(each->def, ordered, placed) != NULL) {
                waiting = each->def->name;
            } else if (next == NULL || strcmp(each->def->name, next->def->name) < 0) {
                next = each;
            }
        }
        if (next == NULL) {
            world_fail(w, WORLD_CYCLE, "the needs of the plug-in \"%.100s\" lead into a circle", waiting);
            return false;
        }
        ordered[placed] = *next;
    }
    return true;
}

static bool install(world *w, const world_plugin *plugin)
{
    const world_plugin_def *def = plugin->def;
    void *context = def->context_bytes > 0 ? memory_zeroed(1, def->context_bytes) : NULL;
    array_push(&w->plugins, (installed_plugin){*plugin, context});

    world_error before = w->error;
    world_fail(w, WORLD_INVALID, "its install function gave no reason; use `return world_fail(w, ...)`");
    if (!def->install(w, context)) {
        return world_error_at(&w->error, "the plug-in \"%.100s\" failed to install", def->name);
    }
    if (!runtime_floating_point_is_standard()) {
        return world_fail(w, WORLD_UNSUPPORTED, "the plug-in \"%.100s\" changed the floating-point mode", def->name);
    }
    w->error = before;
    return true;
}

bool world_install_plugins(world *w, const world_plugin *plugins, size_t count)
{
    world_plugin ordered[WORLD_MAX_PLUGINS];
    bool installed = check_all(w, plugins, count) && put_in_order(w, plugins, count, ordered);
    for (size_t i = 0; installed && i < count; i++) {
        installed = install(w, &ordered[i]);
    }
    return installed;
}

void plugins_free(plugin_list *self)
{
    while (self->count > 0) {
        installed_plugin last = array_pop(self);
        if (last.plugin.def->release != NULL) {
            last.plugin.def->release(last.context);
        }
        free(last.context);
    }
    array_free(self);
}
