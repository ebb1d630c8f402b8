// Who a client is, from what it shows. One authority serves every thread: only its count of guests changes.

#ifndef SERVER_AUTHORITY_H
#define SERVER_AUTHORITY_H

#include <stdatomic.h>
#include <world/command.h>

#include "server/cli/cli.h"
#include "server/net/listener.h"

enum { AUTHORITY_SMALL_MESSAGE_BYTES = 32 << 10 }; // for all but admins

extern const cli_option authority_options[];

typedef struct authority {
    char *admin_token, *jwt_key; // or NULL
    bool signs;                  // this build can make sessions' secrets
    bool admits_guests;
    uint64_t max_guests;
    atomic_size_t guests;
    uint64_t grace_ms, hello_timeout_ms;
} authority;

// What a client says of itself. Any of the text may be NULL.
typedef struct credentials {
    const char *token, *world, *role, *session;
    bool is_admin; // already, by its request's header or for want of an admin token
} credentials;

// It owns what it points at. A zeroed one is empty.
typedef struct identity {
    world_role role;
    char *world;
    char *player;      // a JWT's `sub`, or "" if it has none; NULL without a JWT
    world_writer data; // a JWT's
    bool is_guest;     // it has no token, and counts towards the limit on guests
    bool must_resume;  // it has shown nothing but a session's secret, which is still to be checked
} identity;

// Reads the options, and sets the rules that follow from them. Close it even if this fails.
bool authority_open(authority *self, const cli_call *given, listener_rules *rules, world_error *error);
void authority_close(authority *self);

// Whether the connection is an admin before it has said anything.
bool authority_trusts(const authority *self, const connection_introduction *how);

// Free the identity whether or not this succeeds.
bool authority_identify(const authority *self, const credentials *shown, identity *who, world_error *error);
void identity_free(identity *who);

// Each success is undone by one release.
bool authority_count_guest(authority *self, world_error *error);
void authority_release_guest(authority *self);

const char *authority_role_name(world_role role);

#endif
