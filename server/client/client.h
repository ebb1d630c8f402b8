// A blocking connection to a running daemon, for the commands that are its clients.

#ifndef SERVER_CLIENT_H
#define SERVER_CLIENT_H

#include <world/value.h>

#include "server/cli/cli.h"

extern const cli_option client_options[];

// A zeroed client is closed.
typedef struct client {
    const char *address;
    FILE *stream;
    bool ended; // the daemon closed the connection between two messages
    world_buffer line;
    world_writer parsed;
} client;

bool client_connect(client *self, const cli_call *call, world_error *error);

bool client_send_request(client *self, const char *method, world_value params, world_error *error);

// Sends a request, and waits for its result. `params` may be absent. A refusal becomes the error.
// This and the next return a value that lasts until the next call, or an absent one on failure.
world_value client_request(client *self, const char *method, world_value params, world_error *error);

world_value client_receive(client *self, world_error *error);

// Prints the last message's "result" or "params" as the daemon wrote it, and flushes, so that a pipe sees it at once.
bool client_print_member(client *self, const char *key, world_error *error);

void client_close(client *self);

#endif
