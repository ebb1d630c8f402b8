// The one file that knows of libsodium.

#include "server/auth/crypto.h"

#include <string.h>
#include <uv.h>

#include "base/memory.h"

void crypto_random(void *bytes, size_t size)
{
    INVARIANT(uv_random(NULL, NULL, bytes, size, 0, NULL) == 0);
}

#ifdef WITH_AUTH

#include <sodium.h>

enum { ALPHABET = sodium_base64_VARIANT_URLSAFE_NO_PADDING };

bool crypto_start(world_error *error)
{
    return sodium_init() >= 0 || world_error_set(error, WORLD_UNAVAILABLE, "libsodium did not start");
}

crypto_digest crypto_hmac(const void *key, size_t key_size, const void *message, size_t size)
{
    crypto_digest digest;
    crypto_auth_hmacsha256_state state;
    crypto_auth_hmacsha256_init(&state, key, key_size);
    crypto_auth_hmacsha256_update(&state, message, size);
    crypto_auth_hmacsha256_final(&state, digest.bytes);
    return digest;
}

bool crypto_matches(const char *given, const char *secret)
{
    crypto_digest a;
    crypto_digest b;
    crypto_hash_sha256(a.bytes, (const uint8_t *)given, strlen(given));
    crypto_hash_sha256(b.bytes, (const uint8_t *)secret, strlen(secret));
    return sodium_memcmp(a.bytes, b.bytes, sizeof a.bytes) == 0;
}

void crypto_encode(const void *bytes, size_t size, world_buffer *out)
{
    size_t room = sodium_base64_encoded_len(size, ALPHABET);
    sodium_bin2base64((char *)world_buffer_reserve(out, room), room, bytes, size, ALPHABET);
    out->size += room - 1;
}

bool crypto_decode(const char *text, size_t size, world_buffer *out)
{
    size_t decoded = 0;
    if (sodium_base642bin(world_buffer_reserve(out, size + 1), size, text, size, NULL, &decoded, NULL, ALPHABET) != 0) {
        return false;
    }
    out->size += decoded;
    return true;
}

#else

bool crypto_start(world_error *error)
{
    return world_error_set(error, WORLD_UNSUPPORTED, "this worldd was built with -Dauth=disabled");
}

crypto_digest crypto_hmac(const void *key, size_t key_size, const void *message, size_t size)
{
    memory_panic(__FILE__, __LINE__, "no libsodium");
}

bool crypto_matches(const char *given, const char *secret)
{
    return false;
}

void crypto_encode(const void *bytes, size_t size, world_buffer *out)
{
    memory_panic(__FILE__, __LINE__, "no libsodium");
}

bool crypto_decode(const char *text, size_t size, world_buffer *out)
{
    return false;
}

#endif
