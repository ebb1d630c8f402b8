// Puts the clock by which a daemon judges its peers in the test's hands, so that no stall of the machine can run out a
// timeout or refill an allowance. See tests/plugins/held_clock.c.

#ifndef TESTS_CLOCK_H
#define TESTS_CLOCK_H

#include "tests/end_to_end/client.h"

// For every process that is started from now on.
void clock_hold(void);

void clock_advance(unsigned ms);

// Lets time race until the peer has something to read, or has been closed.
void clock_run_until_heard(client *peer);

#endif
