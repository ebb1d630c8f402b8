// The first promise of docs/compatibility.md, and the pages that list what is promised.

#include <criterion/criterion.h>
#include <string.h>

#include "tests/end_to_end/process.h"

static void assert_agrees_with_the_build(const char *script)
{
    const char *build = scratch_text("%.*s", (int)(strlen(WORLDD_PATH) - strlen("/worldd")), WORLDD_PATH);
    process_result compared = process_run(&(process_def){.program = script, .arguments = WORDS(build)});
    cr_assert_eq(compared.status, 0, "\n%s", compared.err);
}

Test(interface, the_build_offers_exactly_what_is_pinned)
{
    assert_agrees_with_the_build(SOURCE_ROOT "/scripts/pin-interface");
}

Test(interface, the_reference_pages_say_what_the_build_declares)
{
    assert_agrees_with_the_build(SOURCE_ROOT "/scripts/write-reference");
}
