// The little cryptography that the daemon needs, from libsodium. Any thread may call it.

#ifndef SERVER_CRYPTO_H
#define SERVER_CRYPTO_H

#include <world/buffer.h>
#include <world/error.h>

typedef struct crypto_digest {
    uint8_t bytes[32];
} crypto_digest;

// Fails in a build without libsodium. The other functions are only for after it has succeeded.
bool crypto_start(world_error *error);

// HMAC-SHA-256.
crypto_digest crypto_hmac(const void *key, size_t key_size, const void *message, size_t size);

// Takes a time that tells nothing of the secret, not even its length.
bool crypto_matches(const char *given, const char *secret);

// Base64url without padding. Both append.
void crypto_encode(const void *bytes, size_t size, world_buffer *out);
bool crypto_decode(const char *text, size_t size, world_buffer *out);

// From the system, in any build.
void crypto_random(void *bytes, size_t size);

#endif
