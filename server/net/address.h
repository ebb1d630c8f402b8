// HOST:PORT, as users type it and as it is shown to them. An IPv6 host goes in brackets.

#ifndef SERVER_ADDRESS_H
#define SERVER_ADDRESS_H

#include <sys/socket.h>
#include <world/error.h>

#define ADDRESS_DEFAULT "127.0.0.1:7777"

typedef struct address_text {
    char text[64];
} address_text;

// Looks a name up, which may block. Of several addresses it prefers IPv4, so that both ends pick the same one.
bool address_resolve(const char *text, struct sockaddr_storage *address, world_error *error);

bool address_is_loopback(const struct sockaddr_storage *address);
address_text address_format(const struct sockaddr_storage *address);

#endif
