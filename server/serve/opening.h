// The worlds that `serve` begins with: `main`, new or resumed, and whatever else the data folder holds.

#ifndef SERVER_OPENING_H
#define SERVER_OPENING_H

#include "server/serve/host.h"

// Opens the data folder too, unless nothing is recorded.
bool opening_fill_roster(const cli_call *given, host *daemon, world_error *error);

#endif
