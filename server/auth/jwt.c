// The signature is checked first, and always as HS256, so nothing that a stranger wrote is parsed and no header can
// choose how it is checked.

#include "server/auth/jwt.h"

#include <world/json.h>

#include "base/text.h"
#include "base/value.h"
#include "server/auth/crypto.h"
#include "server/auth/secret_file.h"

bool jwt_read_key(const cli_call *given, char **key, world_error *error)
{
    if (!secret_file_read(given, "jwt-key-file", key, error)) {
        return false;
    }
    if (*key != NULL && strlen(*key) < JWT_MIN_KEY_BYTES) {
        cli_warn("the key for players' tokens has under %d bytes, so one token may be enough to guess it",
                 JWT_MIN_KEY_BYTES);
    }
    return *key == NULL || crypto_start(error) || cli_blame(given, "jwt-key-file", error);
}

static void append_signature(const char *key, const void *signed_part, size_t size, world_buffer *out)
{
    crypto_digest digest = crypto_hmac(key, strlen(key), signed_part, size);
    crypto_encode(digest.bytes, sizeof digest.bytes, out);
}

void jwt_sign(const char *key, world_value claims, world_buffer *out)
{
    static const char header[] = "{\"alg\":\"HS256\",\"typ\":\"JWT\"}";
    size_t start = out->size;
    world_buffer json = {0};
    world_json_print(claims, &json);
    crypto_encode(header, sizeof header - 1, out);
    world_buffer_append(out, ".", 1);
    crypto_encode(json.bytes, json.size, out);
    world_buffer_append(out, ".", 1);
    append_signature(key, out->bytes + start, out->size - start - 1, out);
    world_buffer_free(&json);
}

static bool refuse(const char *why, world_error *error)
{
    return world_error_set(error, WORLD_FORBIDDEN, "the token %s", why);
}

static bool is_signed(const char *key, const char *token, const char *last_dot)
{
    world_buffer expected = {0};
    append_signature(key, token, (size_t)(last_dot - token), &expected);
    bool matches = crypto_matches(last_dot + 1, world_buffer_text(&expected));
    world_buffer_free(&expected);
    return matches;
}

static bool parse_part(const char *start, const char *end, world_writer *parsed)
{
    world_buffer json = {0};
    bool ok = crypto_decode(start, (size_t)(end - start), &json) &&
              world_value_shape(world_json_parse(world_buffer_text(&json), json.size, parsed, NULL)) == WORLD_OBJECT;
    world_buffer_free(&json);
    return ok;
}

static bool is_plain_hs256(world_value header)
{
    return text_equal(text_or_empty(world_value_text(world_value_get(header, "alg"))), "HS256") &&
           world_value_get(header, "crit").bytes == NULL;
}

bool jwt_open(const char *key, const char *token, world_writer *parsed, world_error *error)
{
    if (strlen(token) > JWT_MAX_BYTES) {
        return world_error_set(error, WORLD_FORBIDDEN, "the token is longer than the limit of %d bytes", JWT_MAX_BYTES);
    }
    const char *first_dot = strchr(token, '.');
    const char *last_dot = strrchr(token, '.');
    if (first_dot == last_dot || !is_signed(key, token, last_dot)) {
        return refuse("is neither the admin's nor a JWT signed with this daemon's key and HS256", error);
    }
    if (!parse_part(token, first_dot, parsed) || !is_plain_hs256(world_writer_value(parsed))) {
        return refuse("needs a header with \"alg\":\"HS256\" and no \"crit\"", error);
    }
    return parse_part(first_dot + 1, last_dot, parsed) || refuse("has claims that are not a JSON object", error);
}

static bool check_times(world_value given, double now, world_error *error)
{
    world_value expiry = world_value_get(given, "exp");
    world_value start = world_value_get(given, "nbf");
    if (world_value_shape(expiry) != WORLD_NUMBER) {
        return refuse("needs \"exp\", a number of seconds since 1970", error);
    }
    if (start.bytes != NULL && world_value_shape(start) != WORLD_NUMBER) {
        return refuse("has an \"nbf\" that is not a number of seconds since 1970", error);
    }
    if (now >= world_value_number(expiry)) {
        return refuse("has expired", error);
    }
    return now + JWT_EARLY_SECONDS >= world_value_number(start) || refuse("is not valid yet", error);
}

// NULL if the claim is there and is not text.
static const char *text_claim(world_value given, const char *name, const char *otherwise)
{
    world_value claim = world_value_get(given, name);
    return value_is_nothing(claim) ? otherwise : world_value_text(claim);
}

bool jwt_read_claims(world_value given, double now, jwt_claims *claims, world_error *error)
{
    const char *role = text_or_empty(text_claim(given, "role", "player"));
    *claims = (jwt_claims){
        .player = text_or_empty(text_claim(given, "sub", NULL)),
        .world = text_claim(given, "world", "main"),
        .role = text_equal(role, "player") ? WORLD_PLAYER : WORLD_SPECTATOR,
        .data = world_value_get(given, "data"),
    };
    if (!check_times(given, now, error)) {
        return false;
    }
    if (claims->role != WORLD_PLAYER && !text_equal(role, "spectator")) {
        return refuse("has a \"role\" other than \"player\" or \"spectator\"", error);
    }
    if (claims->role == WORLD_PLAYER && (claims->player[0] == 0 || strlen(claims->player) > WORLD_MAX_NAME_BYTES)) {
        return world_error_set(error, WORLD_FORBIDDEN,
                               "the token needs \"sub\", the player's name, as 1 to %d bytes of text",
                               WORLD_MAX_NAME_BYTES);
    }
    return claims->world != NULL || refuse("has a \"world\" that is not text", error);
}
