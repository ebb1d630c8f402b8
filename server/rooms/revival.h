// Fills a roster, before it runs, with the worlds other than `main` that its data folder holds.

#ifndef SERVER_REVIVAL_H
#define SERVER_REVIVAL_H

#include "server/rooms/roster.h"

// Lists those that have finished, and with `resumes` gives those that were running their contents. One that cannot be
// brought back is listed as failed. Returns how many are ready to run.
size_t revival_run(roster *worlds, bool resumes);

#endif
