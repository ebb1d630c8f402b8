#include "tests/end_to_end/clock.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <unistd.h>

enum { LOOK_MS = 10, LEAP_MS = 1000, MOST_LOOKS = PROCESS_PATIENCE_SECONDS * 1000 / LOOK_MS };

// Criterion gives each test a process of its own, so this belongs to one test.
static off_t now_ms;

void clock_hold(void)
{
    setenv("HELD_CLOCK", scratch_write(".clock", ""), true);
    setenv("LD_PRELOAD", built_plugin("held_clock"), true);
    setenv("ASAN_OPTIONS", "verify_asan_link_order=0:abort_on_error=1", true);
}

void clock_advance(unsigned ms)
{
    now_ms += ms;
    cr_assert_eq(truncate(scratch_path(".clock"), now_ms), 0);
}

void clock_run_until_heard(client *peer)
{
    for (int looks = 0; !client_await_input(peer, LOOK_MS); looks++) {
        cr_assert_lt(looks, MOST_LOOKS, "gave up waiting for the daemon to speak");
        clock_advance(LEAP_MS);
    }
}
