// The daemon as a whole: a listener, the threads that host its worlds, and the roster of those.

#ifndef SERVER_HOST_H
#define SERVER_HOST_H

#include "server/rooms/roster.h"

typedef struct host host;

// Reads --listen.
bool host_read_address(const cli_call *given, struct sockaddr_storage *address, world_error *error);

// Takes the address first, so that a start that is bound to fail leaves no recording behind. The options outlive it.
host *host_create(const cli_call *given, const struct sockaddr_storage *address, host_options *options,
                  world_error *error);

// For adding the worlds that it starts with, as listings that are starting and have their contents.
roster *host_roster(host *daemon);

// Before it serves: runs slow work on another thread, and answers the probes meanwhile. The work must leave the roster
// alone, but for the contents and manifest of a listing that is starting.
void host_await(host *daemon, void (*run)(void *context), void *context);

// Opens those worlds, says that it is listening, and serves until a signal, a client or the failure of its only world
// ends it.
bool host_serve(host *daemon, world_error *error);

// Accepts NULL.
void host_destroy(host *daemon);

#endif
