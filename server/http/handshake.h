// The proof that a server has understood a WebSocket request (RFC 6455, section 4.2.2).

#ifndef SERVER_HTTP_HANDSHAKE_H
#define SERVER_HTTP_HANDSHAKE_H

#include <stdbool.h>

typedef struct handshake_proof {
    char text[29];
} handshake_proof;

// Whether it is 16 bytes in base64. Accepts NULL.
bool handshake_key_is_valid(const char *key);

// The Sec-WebSocket-Accept for a valid Sec-WebSocket-Key.
handshake_proof handshake_prove(const char *key);

#endif
