// What one worker counts. Only its own thread writes, so a scrape takes no lock and never waits for a busy loop.

#ifndef SERVER_METERS_H
#define SERVER_METERS_H

#include <uv.h>
#include <world/error.h>

#include "server/net/counter.h"

enum { HISTOGRAM_BOUNDS = 14, METERS_REASONS = WORLD_UNSUPPORTED + 1 };

extern const uint64_t histogram_bounds_ns[HISTOGRAM_BOUNDS];

typedef struct histogram {
    counter buckets[HISTOGRAM_BOUNDS + 1]; // each alone, and not with those below it
    counter sum_ns;
} histogram;

// The roles follow in the order of world_role.
typedef enum client_kind {
    CLIENT_UNCOUNTED,
    CLIENT_STRANGER,
    CLIENT_ADMIN,
    CLIENT_PLAYER,
    CLIENT_SPECTATOR,
    CLIENT_KINDS
} client_kind;

typedef enum request_kind { REQUEST_WRITE, REQUEST_READ, REQUEST_HOST, REQUEST_REFUSED, REQUEST_KINDS } request_kind;

typedef struct meters {
    histogram tick_time, tick_lateness;
    counter skipped_ticks;
    counter clients[CLIENT_KINDS];
    counter requests[REQUEST_KINDS];
    counter errors[METERS_REASONS];
    counter beat_ns; // when the loop last showed that it turns; 0 until it does
    uv_timer_t heart;
} meters;

// The timer does not keep the loop alive, and is closed with it.
void meters_open(meters *self, uv_loop_t *loop);

// How long the loop has been overdue. From any thread.
uint64_t meters_stall_ns(const meters *self);

void meters_count_error(meters *self, const world_error *error);

// Moves a client from the kind that it has been `counted` as.
void meters_count_client(meters *self, client_kind *counted, client_kind kind);

void histogram_add(histogram *self, uint64_t ns);

#endif
