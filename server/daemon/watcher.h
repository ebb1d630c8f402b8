// `serve --watch`: reloads the scripts when their files differ from what the world runs.
//
// It reads the files by name a few times a second, off the loop. That is cheap, and unlike the system's notifications
// it works for editors that save by renaming, and in folders mounted into a container.

#ifndef SERVER_WATCHER_H
#define SERVER_WATCHER_H

#include <uv.h>

#include "protocol/levels/prepare.h"

// Set the first four, and zero the rest.
typedef struct watcher {
    world *world;
    const char *folder;
    void (*ready)(void *context); // there is something to deliver
    void *context;

    uv_timer_t timer;
    preparation job;
    enum { WATCHER_OFF, WATCHER_WAITING, WATCHER_READING, WATCHER_READY } phase;
    bool reading;         // which it may still be once it is off
    uint64_t paths;       // a digest of those being read
    uint64_t seen, tried; // digests of what was read last, and of what was last acted on
} watcher;

void watcher_start(watcher *self, uv_loop_t *loop);

// Gives the world a reload as an input, if one is due.
void watcher_deliver(watcher *self);

// These do nothing to one that was never started. Free it once it is not reading, a turn of the loop later.
void watcher_stop(watcher *self);
void watcher_free(watcher *self);

#endif
