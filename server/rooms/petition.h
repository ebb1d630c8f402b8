// A petition carries a call from a caller's thread to the roster's, and its answer back.

#ifndef SERVER_PETITION_H
#define SERVER_PETITION_H

#include "server/daemon/methods.h"

typedef struct petition {
    struct roster *roster;
    world_value params;  // checked
    world_writer result; // an open object
    bool wants_seal;     // to have the tick and hash of the caller's world added to that
    bool declined;       // its error is one that another daemon might not give

    // Private
    call call;
    struct worker *origin;
    void (*hear)(struct petition *asked);
    world_error error;
} petition;

// For a method that is `between_ticks`. `hear` runs on the roster's thread, and must see that it is answered.
host_outcome petition_send(const host_invocation *invoked, void (*hear)(petition *asked));

// With its result, unless there is an error. Frees it.
void petition_answer(petition *asked, const world_error *error);

#endif
