// A session is what a client keeps from one connection to the next: its player, its allowance, and the answers to its
// latest numbered writes, so that a resend is applied once.
//
// Every caller has one. Only those that `hello` has put in a room's session table can be resumed.

#ifndef SERVER_SESSION_H
#define SERVER_SESSION_H

#include <world/command.h>

#include "base/array.h"
#include "protocol/stream/stream.h"
#include "server/sessions/throttle.h"

// The latest answer is kept whatever its size.
enum {
    SESSION_ADMIN_ANSWERS = 4096,
    SESSION_ADMIN_BYTES = 4 << 20,
    SESSION_PLAYER_ANSWERS = 128,
    SESSION_PLAYER_BYTES = 16 << 10,
};

typedef struct session_answer {
    uint64_t seq;
    char *outcome;
} session_answer;

typedef struct session {
    uint64_t number;               // for the recording; 0 until it needs one
    char *player;                  // or NULL
    uint64_t next_seq;             // the least that is not a resend
    ARRAY(session_answer) answers; // in rising order; those before `oldest` are forgotten
    size_t oldest, answer_bytes;
    stream_input applied;
    ARRAY(stream_input) ahead; // an input that asked for a later tick, and the writes since
    throttle throttle;
    size_t holders;

    // For the table
    struct caller *caller; // NULL while it is away
    uint64_t expires_ms;   // while it is away; 0 until the world has been told
    struct session *alike; // the next whose player has the same digest
    bool is_guest;
    bool has_ended;
} session;

// With one holder. The last release frees it.
session *session_create(uint64_t number, const char *player);
session *session_hold(session *memory);
void session_release(session *memory);

// True if `seq` is new, and from then on it is not.
bool session_admit(session *memory, uint64_t seq);

// Call it for each admitted write, in order.
void session_remember(session *memory, uint64_t seq, const char *outcome);

// NULL if it was skipped or has been forgotten.
const char *session_recall(const session *memory, uint64_t seq);

// Call it for each numbered write that has run, in order. `sealed_tick` is the world's.
void session_note_write(session *memory, stream_input write, uint64_t sealed_tick);

// The same, from the write and its result, which is absent if it failed.
void session_note_request(session *memory, const world_request *write, world_value result, uint64_t sealed_tick);

// The last write that has taken effect, along with all before it.
stream_input session_last_applied(session *memory, uint64_t sealed_tick);

size_t session_max_answers(const session *memory);

#endif
