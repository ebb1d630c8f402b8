// The watchdog that every subcommand gives its worlds.

#ifndef SERVER_WATCHDOG_H
#define SERVER_WATCHDOG_H

#include <world/world.h>

// One limit serves the whole process. 0 is none.
void watchdog_guard(world *w, double seconds);

#endif
