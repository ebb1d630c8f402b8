// A token sets the most that a client may be, and the client may ask for less. A wrong token is always refused, even
// where none was needed, so that a mistake shows.

#include "server/auth/authority.h"

#include <inttypes.h>
#include <time.h>

#include "base/memory.h"
#include "base/text.h"
#include "server/auth/crypto.h"
#include "server/auth/jwt.h"
#include "server/auth/secret_file.h"

enum { DAY_SECONDS = 24 * 3600, MOST_GUESTS = 1 << 20 };

const cli_option authority_options[] = {
    {.name = "token-file", .value = "FILE", .description = "The admin token. Without one, local clients are admins."},
    {.name = "jwt-key-file", .value = "FILE", .description = "The key that players' tokens are signed with."},
    {.name = "guests", .description = "Admit players and spectators who have no token."},
    {.name = "max-guests", .value = "N", .initial = "1024", .description = "How many, in all worlds together."},
    {.name = "grace",
     .value = "SECONDS",
     .initial = "60",
     .description = "How long a session outlives its connection."},
    {.name = "hello-timeout",
     .value = "SECONDS",
     .initial = "10",
     .description = "How long a client that needs a token has to say hello."},
    {0},
};

static const char *const role_names[] = {
    [WORLD_ADMIN] = "admin", [WORLD_PLAYER] = "player", [WORLD_SPECTATOR] = "spectator"};

const char *authority_role_name(world_role role)
{
    return role_names[role];
}

// Options

static bool read_duration(const cli_call *given, const char *option, double least, uint64_t *ms, world_error *error)
{
    double seconds = 0;
    bool ok = cli_number(given, option, least, DAY_SECONDS, &seconds, error);
    *ms = (uint64_t)(seconds * 1000);
    return ok;
}

static bool read_secrets(authority *self, const cli_call *given, world_error *error)
{
    world_error lack;
    self->signs = crypto_start(&lack);
    if (!self->signs &&
        !cli_refuse_given(given, (const char *const[]){"token-file", "guests", NULL}, lack.message, error)) {
        return false;
    }
    if (!secret_file_read(given, "token-file", &self->admin_token, error) ||
        !jwt_read_key(given, &self->jwt_key, error)) {
        return false;
    }
    if (self->admin_token != NULL && self->jwt_key != NULL && text_equal(self->admin_token, self->jwt_key)) {
        world_error_set(error, WORLD_INVALID, "holds the admin token; players' tokens need a key of their own");
        return cli_blame(given, "jwt-key-file", error);
    }
    return true;
}

bool authority_open(authority *self, const cli_call *given, listener_rules *rules, world_error *error)
{
    self->admits_guests = cli_given(given, "guests");
    if (!read_secrets(self, given, error) ||
        !cli_integer(given, "max-guests", 1, MOST_GUESTS, &self->max_guests, error) ||
        !read_duration(given, "grace", 0, &self->grace_ms, error) ||
        !read_duration(given, "hello-timeout", 0.001, &self->hello_timeout_ms, error)) {
        return false;
    }
    if (self->admin_token != NULL) {
        rules->tokens_configured = true;
        rules->max_message_bytes = AUTHORITY_SMALL_MESSAGE_BYTES;
        rules->deadline_ms = self->hello_timeout_ms;
    }
    return true;
}

void authority_close(authority *self)
{
    free(self->admin_token);
    free(self->jwt_key);
}

// Identities

static bool is_admin_token(const authority *self, const char *token)
{
    return self->admin_token != NULL && token != NULL && crypto_matches(token, self->admin_token);
}

bool authority_trusts(const authority *self, const connection_introduction *how)
{
    return is_admin_token(self, how->token) ||
           (self->admin_token == NULL && how->token == NULL && !how->foreign && !how->proxied);
}

static bool take_claims(const jwt_claims *claims, identity *who, world_error *error)
{
    bool is_for_any = text_equal(claims->world, "*");
    if (who->world != NULL && !is_for_any && !text_equal(who->world, claims->world)) {
        return world_error_set(error, WORLD_FORBIDDEN, "the token is for another world");
    }
    if (who->world == NULL && !is_for_any) {
        who->world = memory_copy_text(claims->world);
    }
    who->role = claims->role;
    who->player = memory_copy_text(claims->player);
    world_write_value(&who->data, NULL, claims->data);
    return true;
}

static bool identify_by_token(const authority *self, const char *token, identity *who, world_error *error)
{
    if (is_admin_token(self, token)) {
        who->role = WORLD_ADMIN;
        return true;
    }
    if (self->jwt_key == NULL) {
        return world_error_set(error, WORLD_FORBIDDEN, "%s",
                               self->admin_token != NULL
                                   ? "the token is not the admin's, and there is no --jwt-key-file"
                                   : "the daemon has no --token-file or --jwt-key-file; send no token");
    }
    world_writer parsed = {0};
    jwt_claims claims;
    bool ok = jwt_open(self->jwt_key, token, &parsed, error) &&
              jwt_read_claims(world_writer_value(&parsed), (double)time(NULL), &claims, error) &&
              take_claims(&claims, who, error);
    world_writer_free(&parsed);
    return ok;
}

static bool identify_without_token(const authority *self, const credentials *shown, identity *who, world_error *error)
{
    if (shown->is_admin) {
        who->role = WORLD_ADMIN;
        return true;
    }
    who->role = WORLD_PLAYER;
    who->is_guest = self->admits_guests;
    who->must_resume = !self->admits_guests;
    return self->admits_guests || shown->session != NULL ||
           world_error_set(error, WORLD_FORBIDDEN, "a token is needed, since the daemon admits no guests");
}

static bool lower_role(const char *asked, identity *who, world_error *error)
{
    size_t role = 0;
    while (role < WORLD_COUNT(role_names) && !text_equal(role_names[role], asked)) {
        role++;
    }
    if (role == WORLD_COUNT(role_names)) {
        return world_error_set(error, WORLD_INVALID, "role: expected \"admin\", \"player\" or \"spectator\"");
    }
    if (role < who->role || (who->must_resume && role != WORLD_PLAYER)) {
        return world_error_set(error, WORLD_FORBIDDEN, "the role \"%s\" needs a token that allows it", asked);
    }
    who->role = (world_role)role;
    return true;
}

bool authority_identify(const authority *self, const credentials *shown, identity *who, world_error *error)
{
    *who = (identity){.role = WORLD_SPECTATOR, .world = shown->world != NULL ? memory_copy_text(shown->world) : NULL};
    bool known = shown->token != NULL ? identify_by_token(self, shown->token, who, error)
                                      : identify_without_token(self, shown, who, error);
    return known && (shown->role == NULL || lower_role(shown->role, who, error));
}

void identity_free(identity *who)
{
    free(who->world);
    free(who->player);
    world_writer_free(&who->data);
    *who = (identity){0};
}

// Guests

bool authority_count_guest(authority *self, world_error *error)
{
    if (atomic_fetch_add(&self->guests, 1) < self->max_guests) {
        return true;
    }
    authority_release_guest(self);
    return world_error_set(error, WORLD_LIMIT, "the daemon has its limit of %" PRIu64 " guests", self->max_guests);
}

void authority_release_guest(authority *self)
{
    atomic_fetch_sub(&self->guests, 1);
}
