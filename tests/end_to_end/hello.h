// A daemon with tokens and a level for players, and clients that have said hello to it.

#ifndef TESTS_HELLO_H
#define TESTS_HELLO_H

#include "tests/end_to_end/client.h"

#define ADMIN_TOKEN "the-admins-own-token"
#define JWT_KEY "a key for tests, of 32 bytes or more"

// `serve` with both secrets, the level, and these further arguments.
#define SERVE_GUARDED(...)                                                                                             \
    (write_guarded_files(),                                                                                            \
     SERVE("level.json", "--token-file", "admin.token", "--jwt-key-file", "jwt.key", __VA_ARGS__))

void write_guarded_files(void);

// From `worldd token`.
const char *token_for(const char *player, const char *world_name);

typedef struct guest {
    client *peer;
    world_value welcome;
    const char *session;
} guest;

// Connects, and says a hello that must succeed.
guest greeted(const served *daemon, const char *params);
client *greeted_admin(const served *daemon);
guest greeted_player(const served *daemon, const char *player);

// Connects, and returns the reply to a hello.
world_value try_hello(const served *daemon, const char *params);

// Reads on to the next notification of this method, and returns its params.
world_value await_notice(client *peer, const char *method);

#define assert_refused(reply, reason) cr_assert_str_eq(text_at(reply, "error.data.reason"), reason)

#endif
