// The routes that supervisors and Prometheus poll: /metrics, /healthz and /readyz.

#ifndef SERVER_MONITOR_H
#define SERVER_MONITOR_H

#include "server/http/site.h"
#include "server/rooms/roster.h"

typedef struct monitor {
    const roster *worlds;
    authority scraper; // has only an admin token: the one that opens /metrics and nothing else
    double stuck_seconds;
} monitor;

// Close it even if this fails.
bool monitor_open(monitor *self, const roster *worlds, http_site *site, world_error *error);
void monitor_close(monitor *self);

#endif
