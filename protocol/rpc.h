// JSON-RPC 2.0, from the server's side: a message's text to requests, and outcomes to replies' text.
//
// A reply is an id and an outcome. The outcome is the text of its `result` or `error` member, kept apart so that it
// can be decided before its turn comes, or given again under another id.

#ifndef PROTOCOL_RPC_H
#define PROTOCOL_RPC_H

#include <world/value.h>

#include "protocol/rpc_ids.h"

enum {
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_METHOD_NOT_FOUND = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_REFUSED = -32000, // with a `data.reason`
};

enum { RPC_MAX_BATCH = 65536 };

// Whether and how a request is answered.
typedef struct rpc_envelope {
    const char *id; // as JSON text; NULL for a notification, which gets no reply
    bool in_batch, ends_batch;
} rpc_envelope;

// Its pointers last until the next call on its message.
typedef struct rpc_request {
    rpc_envelope envelope;
    const char *method;
    world_value params; // an object, or absent
    int code;           // 0, or the error that is its answer
    const world_error *error;
} rpc_request;

// One request or a batch of them. A zeroed message is empty, and one can be used again. All of it is private.
typedef struct rpc_message {
    world_writer parsed;
    world_item next;
    size_t remaining;
    bool is_batch;
    int code; // set if the message is refused as a whole
    world_error error;
    rpc_ids ids;
} rpc_message;

// Whatever the text, the message then holds at least one request. It keeps no pointer into the text.
void rpc_message_parse(rpc_message *message, const char *text, size_t size);

// Makes it one request with a null id, whose answer is this error.
void rpc_message_refuse(rpc_message *message, const world_error *error);

// False once every request has been taken.
bool rpc_message_next(rpc_message *message, rpc_request *request);

void rpc_message_free(rpc_message *message);

int rpc_code_of(world_reason reason);

// Outcomes
void rpc_write_result(world_buffer *out, world_value result);
void rpc_write_error(world_buffer *out, int code, const world_error *error);
void rpc_write_outcome(world_buffer *out, world_value result, const world_error *error); // the result if that is NULL

// Appends a request's part of the reply to its message; in a batch, `out` must hold the earlier parts and no more.
// Returns true if `out` is then a whole message to send.
bool rpc_write_reply(world_buffer *out, const rpc_envelope *envelope, const char *outcome);

// A whole message: an error that answers no request in particular.
void rpc_write_complaint(world_buffer *out, const world_error *error);

// `method` must need no escaping.
void rpc_write_notification(world_buffer *out, const char *method, world_value params);

#endif
