// The daemon as a whole: a loop, a listener, and the room that its callers enter.

#ifndef SERVER_HOST_H
#define SERVER_HOST_H

#include "server/cli/cli.h"
#include "server/daemon/data_folder.h"
#include "server/daemon/room.h"

typedef struct host host;

// Reads --listen.
bool host_read_address(const cli_call *given, struct sockaddr_storage *address, world_error *error);

// Takes the address first, so that a start that is bound to fail leaves no recording behind.
host *host_create(const cli_call *given, const struct sockaddr_storage *address, world_error *error);

typedef struct host_options {
    bool paused;
    double speed; // 0 is 1
    bool sync_always;
    bool watch;
    const char *level_folder; // NULL if no level file is served
    data_folder *folder;      // closed as soon as the recording is, so that a successor need not wait for slow clients
} host_options;

// Says that it is listening, and serves until a signal, a client or a failed recording ends it. Takes over the
// contents.
bool host_serve(host *daemon, room_contents *contents, const host_options *options, world_error *error);

// Accepts NULL.
void host_destroy(host *daemon);

#endif
