// The numbers that docs/compatibility.md lists: each is kept with what it describes, and a newer one is refused.

#include "runtime/runtime.h"
#include "tests/support.h"

static void assert_needs_newer(const world_error *error, const char *what)
{
    cr_assert(error->reason == WORLD_UNSUPPORTED && strstr(error->message, what) != NULL, "%s", error->message);
}

Test(versions, a_world_has_the_newest_rules_unless_it_is_given_others)
{
    for (uint32_t given = 0; given <= WORLD_RULES; given++) {
        world *w = test_world(&(world_settings){.rules = given});
        assert_ok(w, world_load_level(w, test_json("{}")));
        cr_assert_eq(world_rules(w), given != 0 ? given : WORLD_RULES);
        test_finish(w);
    }
    world_error error;
    cr_assert_null(world_create(&(world_settings){.rules = WORLD_RULES + 1}, &error));
    assert_needs_newer(&error, "needs rules");
}

Test(versions, a_levels_rules_outlast_later_levels_and_go_with_snapshots_and_exports)
{
    for (uint32_t rules = 1; rules <= WORLD_RULES; rules++) {
        world *w = test_world(NULL);
        world *copy = test_world(NULL);
        assert_ok(w, world_load_level(w, test_json("{'settings':{'rules':%u}}", rules)));
        test_call(w, "loadLevel", "{'document':{}}");
        test_copy_state(w, copy);
        cr_assert_eq(world_rules(copy), rules);

        world_writer level = {0};
        world_describe_level(copy, &level);
        world_value settings = world_value_get(world_writer_value(&level), "settings");
        cr_assert_eq(world_value_number(world_value_get(settings, "rules")), rules);
        world_writer_free(&level);
        test_finish(copy);
        test_finish(w);
    }
}

Test(versions, a_level_of_a_later_release_is_refused_for_its_version_whatever_else_it_holds)
{
    world *w = test_world(NULL);
    cr_assert_not(world_load_level(w, test_json("{'version':%d,'weather':{}}", WORLD_LEVEL_VERSION + 1)));
    assert_needs_newer(world_last_error(w), "version: is");
    cr_assert_not(world_load_level(w, test_json("{'settings':{'rules':%d,'wind':1},'weather':{}}", WORLD_RULES + 1)));
    assert_needs_newer(world_last_error(w), "settings.rules: needs rules");
    test_finish(w);
}

Test(versions, a_snapshot_of_a_later_release_is_refused_for_its_version_whatever_else_it_holds)
{
    world *later = test_world(NULL);
    world_schema *weather = world_register_table(later, &(world_schema_def){.name = "weather"});
    world_add_row(later, weather);
    COLUMN_EDIT(&later->globals->columns[GLOBAL_RULES], uint32_t, 0) = WORLD_RULES + 1;
    world_snapshot *snapshot = world_snapshot_take(later);
    world_destroy(later);

    world *w = test_world(NULL);
    cr_assert_not(world_restore(w, snapshot));
    assert_needs_newer(world_last_error(w), "needs rules");
    cr_assert_eq(world_rules(w), WORLD_RULES);
    test_finish(w);

    world_buffer bytes = {0};
    world_error error;
    world_snapshot_encode(snapshot, &bytes);
    bytes.bytes[strlen("WSNP")]++;
    cr_assert_null(world_snapshot_decode(bytes.bytes, bytes.size, &error));
    assert_needs_newer(&error, "version");
    world_buffer_free(&bytes);
    world_snapshot_release(snapshot);
}
