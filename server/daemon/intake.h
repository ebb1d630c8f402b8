// Turns a caller's messages into calls, one at a time. Parsing a large message and running a prepare step happen off
// the loop, after which the caller is woken. A zeroed intake is empty.

#ifndef SERVER_INTAKE_H
#define SERVER_INTAKE_H

#include "server/daemon/call.h"

typedef struct intake {
    call next; // taken from the message, but not yet submitted if `from` is set
    rpc_message message;

    // Private
    rpc_request request;         // the last that was taken from the message
    bool is_put_off;             // it becomes `next` once its caller's queued calls have run
    bool commands_may_change;    // by one of those
    world_buffer *parsing;       // has the message, off the loop
    struct preparing *preparing; // the prepare step of `next`, from when it begins until that is submitted
    world_writer params;         // of `next`, where they differ from what was sent
    world_buffer refusal;        // likewise its refusal
} intake;

// Call it once the last message has no request left. It keeps no pointer into the text.
void intake_parse(struct caller *client, const char *text, size_t size);

// Fills `next`, unless it is then waiting. False if the message has no request left.
bool intake_take_request(struct caller *client);

// Makes this error the answer of `next`.
void intake_refuse(struct caller *client, int code, const world_error *error);

// While it is, nothing else here may be called.
bool intake_is_off_the_loop(const intake *self);

// Off the loop, or for the caller's queued calls. Either wakes the caller.
bool intake_is_waiting(const struct caller *client);

void intake_note_submitted(intake *self);

// So that one large message does not leave an idle client holding its size for good.
void intake_shed_memory(intake *self);

void intake_free(intake *self);

#endif
