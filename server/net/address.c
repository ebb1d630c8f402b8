// The text is split here, so that its errors are plain; the system's resolver does the rest.

#include "server/net/address.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HOST_BYTES = 256, MAX_PORT = 65535, LOOPBACK_NETWORK = 127 };

static bool split(const char *text, char host[HOST_BYTES], const char **port, world_error *error)
{
    const char *colon = strrchr(text, ':');
    size_t size = colon != NULL ? (size_t)(colon - text) : 0;
    bool bracketed = size > 2 && text[0] == '[' && text[size - 1] == ']';
    if (size == 0 || size >= HOST_BYTES || (!bracketed && memchr(text, ':', size) != NULL)) {
        return world_error_set(error, WORLD_INVALID, "expected HOST:PORT, such as %s or [::1]:7777, not \"%.100s\"",
                               ADDRESS_DEFAULT, text);
    }
    snprintf(host, HOST_BYTES, "%.*s", (int)(bracketed ? size - 2 : size), text + bracketed);
    *port = colon + 1;
    if (**port == 0 || (*port)[strspn(*port, "0123456789")] != 0 || strtoul(*port, NULL, 10) > MAX_PORT) {
        return world_error_set(error, WORLD_INVALID, "expected a port from 0 to %d, not \"%.100s\"", MAX_PORT, *port);
    }
    return true;
}

bool address_resolve(const char *text, struct sockaddr_storage *address, world_error *error)
{
    char host[HOST_BYTES];
    const char *port = NULL;
    if (!split(text, host, &port, error)) {
        return false;
    }
    struct addrinfo *found = NULL;
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int status = getaddrinfo(host, port, &hints, &found);
    if (status != 0) {
        return world_error_set(error, WORLD_NOT_FOUND, "cannot find the host \"%s\": %s", host, gai_strerror(status));
    }
    const struct addrinfo *chosen = found;
    while (chosen->ai_family != AF_INET && chosen->ai_next != NULL) {
        chosen = chosen->ai_next;
    }
    *address = (struct sockaddr_storage){0};
    memcpy(address, chosen->ai_addr, chosen->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

bool address_is_loopback(const struct sockaddr_storage *address)
{
    if (address->ss_family == AF_INET6) {
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    }
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == LOOPBACK_NETWORK;
}

address_text address_format(const struct sockaddr_storage *address)
{
    address_text shown;
    char host[INET6_ADDRSTRLEN] = "";
    if (address->ss_family == AF_INET6) {
        const struct sockaddr_in6 *six = (const struct sockaddr_in6 *)address;
        inet_ntop(AF_INET6, &six->sin6_addr, host, sizeof host);
        snprintf(shown.text, sizeof shown.text, "[%s]:%d", host, ntohs(six->sin6_port));
    } else {
        const struct sockaddr_in *four = (const struct sockaddr_in *)address;
        inet_ntop(AF_INET, &four->sin_addr, host, sizeof host);
        snprintf(shown.text, sizeof shown.text, "%s:%d", host, ntohs(four->sin_port));
    }
    return shown;
}

bool address_is_world_name(const char *name)
{
    size_t size = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-");
    return size > 0 && size <= ADDRESS_MAX_WORLD_BYTES && name[size] == 0;
}
