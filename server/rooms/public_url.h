// Where clients find this daemon when it is behind a proxy: an address such as https://play.example.com/hosts/a, or
// only its path. NULL stands for none, which leaves the daemon's own paths.

#ifndef SERVER_PUBLIC_URL_H
#define SERVER_PUBLIC_URL_H

#include "server/cli/cli.h"

bool public_url_check(const char *base, world_error *error);

// Appends it without a final slash, for a path to follow.
void public_url_begin(const char *base, world_buffer *url);

// Appends the URL of a world's WebSocket.
void public_url_of_world(const char *base, const char *name, world_buffer *url);

#endif
