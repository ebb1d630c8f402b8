// A session remembers the answers to its latest numbered writes, so that a resend is applied once.
// A zeroed one is new.

#ifndef SERVER_SESSION_H
#define SERVER_SESSION_H

#include <world/api.h>

#include "base/array.h"

enum { SESSION_KEPT_ANSWERS = 4096 };

typedef struct session_answer {
    uint64_t seq;
    char *outcome;
} session_answer;

typedef struct session {
    uint64_t number;               // for the recording; 0 until it has a numbered write
    uint64_t next_seq;             // the least that is not a resend
    ARRAY(session_answer) answers; // a ring, in rising order from `oldest`
    size_t oldest;
} session;

// True if `seq` is new, and from then on it is not.
bool session_admit(session *memory, uint64_t seq);

// Call it for each admitted write, in order.
void session_remember(session *memory, uint64_t seq, const char *outcome);

// NULL if it was skipped or has been forgotten.
const char *session_recall(const session *memory, uint64_t seq);

void session_free(session *memory);

#endif
