// The program as a whole, before any command runs.

#include <criterion/criterion.h>
#include <string.h>

#include "tests/end_to_end/process.h"

Test(program, version_names_the_release)
{
    process_result result = WORLDD("--version");
    cr_assert_eq(result.status, 0);
    cr_assert_str_eq(result.out, "worldd " WORLD_VERSION "\n");
}

Test(program, help_is_a_result_but_no_command_is_bad_usage)
{
    process_result help = WORLDD("--help");
    cr_assert_eq(help.status, 0);
    assert_contains(help.out, "Usage: worldd COMMAND");

    process_result bare = process_run(&(process_def){0});
    cr_assert_eq(bare.status, 2);
    cr_assert_str_empty(bare.out);
    cr_assert_str_eq(bare.err, help.out);
}

Test(program, control_characters_in_an_error_are_escaped)
{
    process_result result = WORLDD("a\nb\x1b[2J\xc2\x9b");
    cr_assert_eq(result.status, 2);
    assert_contains(result.err, "unknown command \"a\\nb\\u001b[2J\\u009b\"\n");
}
