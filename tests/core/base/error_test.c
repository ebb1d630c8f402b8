// How an error's message gathers its place on the way out.

#include "base/text.h"

#include <criterion/criterion.h>

Test(error, steps_join_into_a_path_and_a_place_goes_before_it)
{
    world_error error;
    cr_assert_not(world_error_set(&error, WORLD_NOT_FOUND, "no such %s", "entity"));
    cr_assert_not(world_error_within(&error, "parent"));
    world_error_within(&error, "[%d]", 3);
    world_error_within(&error, "entities");
    cr_assert_not(world_error_at(&error, "arena.json"));

    cr_assert_str_eq(error.message, "arena.json: entities[3].parent: no such entity");
    cr_assert_str_eq(world_reason_name(error.reason), "not_found");
}

Test(error, a_new_message_may_quote_the_old_one_and_has_no_path)
{
    world_error error;
    world_error_set(&error, WORLD_INVALID, "old");
    world_error_within(&error, "a");
    world_error_set(&error, WORLD_DAMAGED, "new (%s)", error.message);
    world_error_within(&error, "b");
    cr_assert_str_eq(error.message, "b: new (a: old)");
}

Test(error, a_caller_may_do_without_one)
{
    cr_assert_not(world_error_set(NULL, WORLD_INVALID, "lost"));
    cr_assert_not(world_error_within(NULL, "a"));
    cr_assert_not(world_error_at(NULL, "b"));
}

Test(error, a_long_message_is_cut_to_valid_utf8)
{
    world_error error;
    world_error_set(&error, WORLD_INVALID, "%510s€", "");
    cr_assert_eq(text_valid_prefix(error.message, sizeof error.message), sizeof error.message - 1);
}

Test(error, a_path_too_deep_to_fit_loses_its_middle_and_keeps_its_file_and_cause)
{
    const char *start = "levels/arena.json: ...";
    const char *end = ".inner.inner: expected a number";
    world_error error;
    world_error_set(&error, WORLD_INVALID, "expected a number");
    for (int depth = 0; depth < 200; depth++) {
        world_error_within(&error, "inner");
    }
    world_error_at(&error, "levels/arena.json");

    cr_assert_eq(strncmp(error.message, start, strlen(start)), 0, "%s", error.message);
    cr_assert_str_eq(error.message + strlen(error.message) - strlen(end), end);
}

Test(error, every_reason_has_a_name)
{
    for (world_reason reason = WORLD_OK; reason <= WORLD_UNSUPPORTED; reason++) {
        cr_assert_not_null(world_reason_name(reason));
    }
    cr_assert_str_eq(world_reason_name((world_reason)100), "unknown");
}
