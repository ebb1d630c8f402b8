// Where a client goes: HOST:PORT, as users type it and as it is shown to them, and a world's name there. An IPv6 host
// goes in brackets.

#ifndef SERVER_ADDRESS_H
#define SERVER_ADDRESS_H

#include <sys/socket.h>
#include <world/error.h>

#define ADDRESS_DEFAULT "127.0.0.1:7777"

#define ADDRESS_WORLD_FORM "1 to 64 of a-z, 0-9, _ and -"

enum { ADDRESS_MAX_WORLD_BYTES = 64 };

typedef struct address_text {
    char text[64];
} address_text;

// Looks a name up, which may block. Of several addresses it prefers IPv4, so that both ends pick the same one.
bool address_resolve(const char *text, struct sockaddr_storage *address, world_error *error);

bool address_is_loopback(const struct sockaddr_storage *address);
address_text address_format(const struct sockaddr_storage *address);

// Whether it has ADDRESS_WORLD_FORM, which is safe in a URL and as a folder's name.
bool address_is_world_name(const char *name);

#endif
