// `worldd token`: signs a player's token, as a game's backend would.

#include <string.h>
#include <time.h>
#include <world/json.h>

#include "server/auth/jwt.h"
#include "server/commands.h"

#define LONGEST_LIFE_SECONDS (10ULL * 366 * 24 * 3600)

static const cli_option token_options[] = {
    {.name = "jwt-key-file", .value = "FILE", .description = "The key that `serve` was given.", .environment = true},
    {.name = "world", .value = "NAME", .initial = "main", .description = "The world that it admits to, or * for any."},
    {.name = "role", .value = "player|spectator", .initial = "player", .description = "What it allows."},
    {.name = "expires-in", .value = "SECONDS", .initial = "3600", .description = "How long it can be used to join."},
    {.name = "data", .value = "JSON", .description = "Data for game code, which gets it when the player joins."},
    {0},
};

static bool write_data(const cli_call *given, world_writer *claims, world_error *error)
{
    const char *text = cli_text(given, "data");
    if (text == NULL) {
        return true;
    }
    world_writer parsed = {0};
    world_value data = world_json_parse(text, strlen(text), &parsed, error);
    world_write_value(claims, "data", data);
    world_writer_free(&parsed);
    return data.bytes != NULL || cli_blame(given, "data", error);
}

static bool write_claims(const cli_call *given, world_writer *claims, world_error *error)
{
    uint64_t seconds = 0;
    if (!cli_integer(given, "expires-in", 1, LONGEST_LIFE_SECONDS, &seconds, error)) {
        return false;
    }
    double now = (double)time(NULL);
    world_write_object(claims, NULL);
    world_write_text(claims, "sub", given->arguments[0]);
    world_write_text(claims, "world", cli_text(given, "world"));
    world_write_text(claims, "role", cli_text(given, "role"));
    world_write_number(claims, "exp", now + (double)seconds);
    bool ok = write_data(given, claims, error);
    world_write_end(claims);
    return ok && jwt_read_claims(world_writer_value(claims), now, &(jwt_claims){0}, error);
}

static bool print_token(const char *key, world_writer *claims, world_error *error)
{
    world_buffer token = {0};
    jwt_sign(key, world_writer_value(claims), &token);
    bool is_usable = jwt_open(key, world_buffer_text(&token), claims, error);
    if (is_usable) {
        puts(world_buffer_text(&token));
    }
    world_buffer_free(&token);
    return is_usable;
}

static int sign_token(const cli_call *given)
{
    if (!cli_given(given, "jwt-key-file")) {
        return cli_fail("give --jwt-key-file, the file with the key that `serve` checks tokens against");
    }
    world_error error;
    char *key = NULL;
    world_writer claims = {0};
    bool ok =
        jwt_read_key(given, &key, &error) && write_claims(given, &claims, &error) && print_token(key, &claims, &error);
    world_writer_free(&claims);
    free(key);
    return ok ? CLI_SUCCESS : cli_report(&error);
}

const cli_command token_command = {
    .name = "token",
    .summary = "Signs a token with which a player or spectator can join.",
    .examples = "worldd token red --jwt-key-file jwt.key\n"
                "worldd token blue --jwt-key-file jwt.key --world match-7 --data '{\"team\":2}'",
    .arguments = {{.name = "PLAYER", .description = "The player's name."}},
    .options = {token_options},
    .run = sign_token,
};
