// Players' tokens: JSON Web Tokens (RFC 7519), signed with HS256 and nothing else.

#ifndef SERVER_JWT_H
#define SERVER_JWT_H

#include <world/command.h>

#include "server/cli/cli.h"

enum {
    JWT_MAX_BYTES = 8192,
    JWT_MIN_KEY_BYTES = 32, // as RFC 7518 requires of HS256
    JWT_EARLY_SECONDS = 60, // how far the signer's clock may be ahead, for `nbf`
};

// Its pointers are into the claims that it was read from.
typedef struct jwt_claims {
    const char *player;
    const char *world; // "*" for any
    world_role role;
    world_value data;
} jwt_claims;

// Reads --jwt-key-file, as secret_file_read does.
bool jwt_read_key(const cli_call *given, char **key, world_error *error);

// Appends the token.
void jwt_sign(const char *key, world_value claims, world_buffer *out);

// Checks the signature, and parses the claims into `parsed`. No error quotes the token.
bool jwt_open(const char *key, const char *token, world_writer *parsed, world_error *error);

// `now` is in seconds since 1970.
bool jwt_read_claims(world_value given, double now, jwt_claims *claims, world_error *error);

#endif
