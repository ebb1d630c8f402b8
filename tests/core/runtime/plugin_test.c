#include <world/plugin.h>

#include "runtime/plugin.h"
#include "tests/support.h"

static world *w;
static char story[64];

static void set_up(void)
{
    w = test_world(NULL);
}

static void tear_down(void)
{
    world_destroy(w);
}

TestSuite(plugins, .init = set_up, .fini = tear_down);

// Keeps the first letter of its name, which is that of the last one listed.
static bool note_install(world *host, void *context)
{
    char *letter = context;
    cr_assert_eq(*letter, 0);
    for (size_t i = 0; plugins_at(host, i) != NULL; i++) {
        *letter = plugins_at(host, i)->def->name[0];
    }
    story[strlen(story)] = *letter;
    return true;
}

static void note_release(void *context)
{
    story[strlen(story)] = (char)(*(char *)context - 'a' + 'A');
}

static world_plugin_def noting(const char *name, const char *need)
{
    return (world_plugin_def){WORLD_PLUGIN_ABI, name, {need}, 1, note_install, note_release};
}

Test(plugins, install_by_name_after_their_needs_and_are_released_in_reverse)
{
    const world_plugin_def defs[] = {noting("d", NULL), noting("a", "c"), noting("c", NULL), noting("b", NULL)};
    const world_plugin plugins[] = {{&defs[0], 4}, {&defs[1], 1}, {&defs[2], 3}, {&defs[3], 2}};
    uint64_t hash = world_hash(w);
    assert_ok(w, world_install_plugins(w, plugins, WORLD_COUNT(plugins)));
    cr_assert_eq(world_hash(w), hash);
    cr_assert_eq(world_find_plugin(w, "c")->digest, 3);
    cr_assert_null(world_find_plugin(w, "e"));
    world_destroy(w);
    w = NULL;
    cr_assert_str_eq(story, "bcadDACB");
}

Test(plugins, are_all_checked_before_any_is_installed)
{
    world_plugin_def first = noting("a", NULL);
    world_plugin_def second = noting("a", NULL);
    const world_plugin plugins[] = {{&first}, {&second}};
    assert_fails(w, world_install_plugins(w, plugins, 2), WORLD_EXISTS);
    second = noting("b", "absent");
    assert_fails(w, world_install_plugins(w, plugins, 2), WORLD_NOT_FOUND);
    second = noting("b", "b");
    assert_fails(w, world_install_plugins(w, plugins, 2), WORLD_CYCLE);
    second = noting(NULL, NULL);
    assert_fails(w, world_install_plugins(w, plugins, 2), WORLD_INVALID);
    second = (world_plugin_def){.abi = WORLD_PLUGIN_ABI, .name = "b"};
    assert_fails(w, world_install_plugins(w, plugins, 2), WORLD_INVALID);
    second.abi++;
    assert_fails(w, world_install_plugins(w, plugins, 2), WORLD_UNSUPPORTED);
    test_step(w, 1);
    assert_fails(w, world_install_plugins(w, plugins, 1), WORLD_FORBIDDEN);
    cr_assert_str_empty(story);
}

static bool fail_silently(world *host, void *context)
{
    note_install(host, context);
    return false;
}

Test(plugins, that_fail_are_named_and_released_and_stop_the_rest)
{
    world_plugin_def defs[] = {noting("a", NULL), noting("b", NULL), noting("c", NULL)};
    defs[1].install = fail_silently;
    const world_plugin plugins[] = {{&defs[0]}, {&defs[1]}, {&defs[2]}};
    assert_fails(w, world_install_plugins(w, plugins, 3), WORLD_INVALID);
    cr_assert_not_null(strstr(world_last_error(w)->message, "\"b\" failed to install: its install function gave no"));
    world_destroy(w);
    w = NULL;
    cr_assert_str_eq(story, "abBA");
}
