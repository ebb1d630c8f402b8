// Who a caller is, and what that lets it send. `hello` is how it changes.
//
// A hello has two halves. The first needs no world: it checks the token, and says which world is wanted. The second is
// a host method of that world, and waits for a tick as a write does if it may seat a player.

#ifndef SERVER_STANDING_H
#define SERVER_STANDING_H

#include "server/auth/authority.h"
#include "server/daemon/methods.h"
#include "server/sessions/gallery.h"

// What a request costs of the throttle's points. Writes, `get`, `ping` and `status` cost 1.
enum {
    STANDING_READ_POINTS = 10,
    STANDING_DEAR_POINTS = 50, // `hello`, `subscribe`, `commands` and `schemas`
    STANDING_MAX_FAILED_HELLOS = 3,
};

typedef struct standing {
    authority *authority;
    world_viewer viewer; // a stranger's is a spectator's
    bool is_stranger;    // it may only say hello
    bool has_greeted;
    spectator *named; // for a spectator whose token has a name
    bool is_guest;    // a spectator that counts towards the limit; a player's session counts for itself
    bool is_greeting; // between the halves of a hello, or waiting for the second
    identity claim;   // meanwhile
    bool claims_session;
    bool has_set_out; // for the claim's world
    unsigned failed_hellos;
} standing;

// From what the connection's HTTP request said. If that is refused, so is the connection.
bool standing_begin(standing *self, authority *rules, connection *link);
void standing_free(standing *self);

// Charges for a request of any kind; `method` is NULL if it is malformed. A flood also loses its connection.
bool standing_charge(struct caller *client, const char *method, bool writes, world_error *error);

// Fails for a stranger, and for a role that the method is not for. NULL stands for a world command, whose role is the
// world's to check.
bool standing_allows(const standing *self, const host_method *method, world_error *error);

// The first half. On success, `claim.world` is the world wanted, or NULL for the default.
bool standing_identify(struct caller *client, world_value params, world_error *error);

// For a hello that fails, in either half. Call it once that has been answered: too many end the connection.
void standing_note_failure(struct caller *client);

extern const host_method hello_method;

#endif
