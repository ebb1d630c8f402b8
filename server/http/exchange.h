// One request that a route has been given, and its answer.
//
// Answer exactly once, at once or later, from any thread. The exchange and its request last until then, even if the
// peer has gone.

#ifndef SERVER_HTTP_EXCHANGE_H
#define SERVER_HTTP_EXCHANGE_H

#include "server/http/response.h"
#include "server/net/connection.h"

typedef struct http_exchange http_exchange;

const http_request *exchange_request(const http_exchange *exchange);

// The listener's loop, on which the route was called.
uv_loop_t *exchange_loop(const http_exchange *exchange);

// Who sent it: its token, and whether it came from a page of another origin.
connection_introduction exchange_introduce(const http_exchange *exchange);

// Copies the response.
void exchange_answer(http_exchange *exchange, const http_response *response);

// `headers` may be NULL.
void exchange_answer_text(http_exchange *exchange, int status, const char *headers, const char *text);

// The body is the first `size_bytes` of the file, which is read off the loop as the peer takes it, and then closed.
void exchange_answer_file(http_exchange *exchange, const http_response *response, int descriptor);

// Answers with the message, and a status to suit the reason.
void exchange_fail(http_exchange *exchange, const world_error *why);

// For the connection's owner

// Takes over the request.
http_exchange *exchange_begin(connection *link, http_request *request, const http_manner *manner);

// Sends what it can. Returns true, and frees the exchange, once all has been sent; until then it wakes the connection.
bool exchange_advance(http_exchange *exchange);

// The connection has closed.
void exchange_abandon(http_exchange *exchange);

#endif
