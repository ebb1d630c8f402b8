// The first promise of docs/compatibility.md.

#include <criterion/criterion.h>
#include <string.h>

#include "tests/end_to_end/process.h"

Test(interface, the_build_offers_exactly_what_is_pinned)
{
    const char *build = scratch_text("%.*s", (int)(strlen(WORLDD_PATH) - strlen("/worldd")), WORLDD_PATH);
    process_result compared =
        process_run(&(process_def){.program = SOURCE_ROOT "/scripts/pin-interface", .arguments = WORDS(build)});
    cr_assert_eq(compared.status, 0, "\n%s", compared.err);
}
