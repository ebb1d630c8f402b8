#include "replays/plugins.h"

#include <inttypes.h>
#include <stdio.h>
#include <world/plugin.h>

#include "base/text.h"
#include "runtime/plugin.h"

typedef struct digest_text {
    char digits[17];
} digest_text;

static digest_text digest_of(const world_plugin *plugin)
{
    digest_text text;
    snprintf(text.digits, sizeof text.digits, "%016" PRIx64, plugin->digest);
    return text;
}

static const char *text_member(world_value entry, const char *key)
{
    return text_or_empty(world_value_text(world_value_get(entry, key)));
}

void plugins_describe(const world *w, world_writer *writer, const char *key)
{
    world_write_array(writer, key);
    const world_plugin *plugin = NULL;
    for (size_t i = 0; (plugin = plugins_at(w, i)) != NULL; i++) {
        digest_text digest = digest_of(plugin);
        world_write_object(writer, NULL);
        world_write_text(writer, "digest", digest.digits);
        world_write_text(writer, "name", plugin->def->name);
        world_write_end(writer);
    }
    world_write_end(writer);
}

bool plugins_require(const world *w, world_value recorded, world_error *error)
{
    world_buffer names = {0};
    size_t missing = 0;
    WORLD_EACH_ITEM(recorded, entry) {
        const char *name = text_member(entry.value, "name");
        if (world_find_plugin(w, name) == NULL) {
            world_buffer_print(&names, "%s\"%.100s\" (build %.16s)", missing++ > 0 ? ", " : "", name,
                               text_member(entry.value, "digest"));
        }
    }
    if (missing > 0) {
        world_error_set(error, WORLD_UNSUPPORTED,
                        "needs the plug-in%s %.250s; give %s with --plugin FILE.so, or in C with world_install_plugins",
                        missing > 1 ? "s" : "", world_buffer_text(&names), missing > 1 ? "each" : "it");
    }
    world_buffer_free(&names);
    return missing == 0;
}

// NULL if it was not recorded.
static const char *recorded_digest(world_value recorded, const char *name)
{
    WORLD_EACH_ITEM(recorded, entry) {
        if (text_equal(text_member(entry.value, "name"), name)) {
            return text_member(entry.value, "digest");
        }
    }
    return NULL;
}

bool plugins_refuse_others(const world *w, world_value recorded, world_error *error)
{
    const world_plugin *plugin = NULL;
    for (size_t i = 0; (plugin = plugins_at(w, i)) != NULL; i++) {
        if (recorded_digest(recorded, plugin->def->name) == NULL) {
            return world_error_set(error, WORLD_UNSUPPORTED,
                                   "began without the plug-in \"%.100s\", and cannot go on with one that it does not "
                                   "name; leave the plug-in out, or begin a new recording",
                                   plugin->def->name);
        }
    }
    return true;
}

void plugins_warn(world *w, world_value recorded)
{
    const world_plugin *plugin = NULL;
    for (size_t i = 0; (plugin = plugins_at(w, i)) != NULL; i++) {
        const char *name = plugin->def->name;
        const char *expected = recorded_digest(recorded, name);
        digest_text digest = digest_of(plugin);
        if (expected == NULL) {
            world_log(w, WORLD_WARNING, "plugin",
                      "the recording began without \"%s\" and does not name it; the hashes decide", name);
        } else if (!text_equal(expected, digest.digits)) {
            world_log(w, WORLD_WARNING, "plugin", "\"%s\" is build %s, and the recorded one %s; the hashes decide",
                      name, digest.digits, expected);
        }
    }
}
