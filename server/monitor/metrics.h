// The daemon's figures, in Prometheus's text format.

#ifndef SERVER_METRICS_H
#define SERVER_METRICS_H

#include "server/rooms/roster.h"

#define METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

// Worlds come and go by the thousand, and a database keeps every series that it has ever seen.
enum { METRICS_NAMED_WORLDS = 16 };

// On the roster's thread.
void metrics_write(const roster *worlds, world_buffer *out);

#endif
