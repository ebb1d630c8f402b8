// The bytes are shown as a token, which must be refused. Then they are signed, as claims and as a header, so that they
// reach what lies behind the signature.

#include <string.h>

#include "server/auth/crypto.h"
#include "server/auth/jwt.h"
#include "tests/fuzz/fuzz.h"

enum { NOW_SECONDS = 1000 };

static const char key[] = "a key that is long enough for HS256";
static const char plain_header[] = "{\"alg\":\"HS256\"}";
static const char plain_claims[] = "{\"sub\":\"ann\",\"exp\":2000}";

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    return fuzz_mutate_json(bytes, size, room, seed);
}

static bool admits(world_buffer *token)
{
    world_writer parsed = {0};
    world_error error;
    jwt_claims claims;
    bool admitted = jwt_open(key, world_buffer_text(token), &parsed, &error) &&
                    jwt_read_claims(world_writer_value(&parsed), NOW_SECONDS, &claims, &error);
    if (admitted) {
        INVARIANT(claims.role != WORLD_ADMIN && claims.world != NULL);
        INVARIANT(claims.role == WORLD_SPECTATOR ||
                  (claims.player[0] != 0 && strlen(claims.player) <= WORLD_MAX_NAME_BYTES));
        INVARIANT(world_value_number(world_value_get(world_writer_value(&parsed), "exp")) > NOW_SECONDS);
    }
    world_writer_free(&parsed);
    return admitted;
}

static void sign_and_show(world_buffer *token)
{
    crypto_digest digest = crypto_hmac(key, strlen(key), world_buffer_text(token), token->size);
    world_buffer_append(token, ".", 1);
    crypto_encode(digest.bytes, sizeof digest.bytes, token);
    admits(token);
    world_buffer_free(token);
}

static void show_parts(const void *header, size_t header_size, const void *claims, size_t claims_size)
{
    world_buffer token = {0};
    crypto_encode(header, header_size, &token);
    world_buffer_append(&token, ".", 1);
    crypto_encode(claims, claims_size, &token);
    sign_and_show(&token);
}

void fuzz_one(const uint8_t *bytes, size_t size)
{
    world_error error;
    static bool started;
    started = started || crypto_start(&error);

    world_buffer token = {0};
    world_buffer_append(&token, bytes, size);
    INVARIANT(!admits(&token));
    sign_and_show(&token);
    show_parts(plain_header, strlen(plain_header), bytes, size);
    show_parts(bytes, size, plain_claims, strlen(plain_claims));
}
