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

Test(program, bad_usage_is_named)
{
    const struct {
        const char *const *words;
        const char *message;
    } cases[] = {
        {WORDS("wacth"), "did you mean \"watch\"?"},
        {WORDS("watch", "--hashs=1"), "no option --hashs; did you mean \"--hashes\"?"},
        {WORDS("watch", "--hashes"), "--hashes needs a value"},
        {WORDS("watch", "--hashes=1", "--hashes=2"), "--hashes is given twice"},
        {WORDS("watch", "--hashes", "-1"), "--hashes: expected a whole number from 1 to"},
        {WORDS("watch", "--hashes", "5x"), "not \"5x\""},
        {WORDS("watch", "a", "b"), "unexpected argument \"b\""},
        {WORDS("watch", "--log=warn"), "--log: expected debug, info, warning or error, not \"warn\""},
        {WORDS("run", "--log-format=text|json"), "--log-format: expected text or json, not \"text|json\""},
        {WORDS("completion", "ksh"), "completion: expected bash, zsh or fish, not \"ksh\""},
        {WORDS("call"), "call needs METHOD"},
        {WORDS("call", "get", "{entity:1}"), "the parameters: line 1, column 2"},
        {WORDS("call", "status", "--connect=7777"), "--connect: expected HOST:PORT"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        process_result result = process_run(&(process_def){.arguments = cases[i].words});
        cr_assert_eq(result.status, 2);
        assert_contains(result.err, cases[i].message);
    }
}

Test(program, a_commands_help_comes_from_its_declaration)
{
    process_result result = WORLDD("call", "--help");
    cr_assert_eq(result.status, 0);
    assert_contains(result.out, "Usage: worldd call METHOD [JSON] [OPTIONS]");
    assert_contains(result.out, "WORLDD_CONNECT");
    cr_assert_str_eq(WORLDD("help", "call").out, result.out);
}

Test(program, the_man_page_takes_its_date_from_a_reproducible_build)
{
    process_def printing = {.arguments = WORDS("manual"), .environment = WORDS("SOURCE_DATE_EPOCH=1000000000")};
    assert_contains(process_run(&printing).out, ".TH WORLDD 1 2001-09-09 ");

    printing.environment = WORDS("SOURCE_DATE_EPOCH=today");
    process_result refused = process_run(&printing);
    cr_assert_eq(refused.status, 2);
    assert_contains(refused.err, "SOURCE_DATE_EPOCH: expected");
}
