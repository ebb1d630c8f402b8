// A POST as a connection. Its body is read only when the owner first asks for a message, by which time the owner has
// seen the token and set the limit.

#include "server/http/peer.h"

enum { LEAST_BYTES_PER_MS = 64 };

static connection_input refuse(connection *link, int status, const world_error *why)
{
    http_peer *peer = link->framing_state;
    peer->refusal_status = status;
    connection_refuse(link, why);
    return CONNECTION_ENDED;
}

static connection_input refuse_size(connection *link, world_error *error)
{
    framing_explain_size(link, "body", error);
    return refuse(link, HTTP_STATUS_PAYLOAD_TOO_LARGE, error);
}

static void begin_body(connection *link)
{
    http_peer *peer = link->framing_state;
    const http_request *request = &peer->reader.request;
    peer->began = true;
    peer->started_ms = uv_now(link->socket.loop);
    if (request->has_body && !request->is_old && http_header_lists(request, "Expect", "100-continue")) {
        world_buffer_print(&link->output, "HTTP/1.1 100 Continue\r\n\r\n");
        connection_flush(link);
    }
}

static connection_input receive(connection *link, const char **text, size_t *size, world_error *error)
{
    http_peer *peer = link->framing_state;
    http_reader *reader = &peer->reader;
    if (peer->delivered || peer->answered) {
        return CONNECTION_ENDED;
    }
    reader->max_body_bytes = link->max_message_bytes;
    if (!peer->began) {
        if (http_reader_expects_too_much(reader)) {
            return refuse_size(link, error);
        }
        begin_body(link);
    }
    peer_read(peer);
    if (reader->progress == HTTP_FAILED) {
        world_error_set(error, WORLD_INVALID, "%s", reader->problem);
        return reader->status == HTTP_STATUS_PAYLOAD_TOO_LARGE ? refuse_size(link, error)
                                                               : refuse(link, reader->status, error);
    }
    if (reader->progress != HTTP_COMPLETE) {
        return CONNECTION_WAITING;
    }
    peer->delivered = true;
    *text = world_buffer_text(&reader->body);
    *size = reader->body.size;
    return CONNECTION_MESSAGE;
}

static void answer(connection *link, const http_response *response)
{
    http_peer *peer = link->framing_state;
    if (!peer->answered) {
        peer->answered = true;
        peer->manner.closes |= !peer->delivered || link->deaf;
        http_response sent = *response;
        sent.status = link->declined ? HTTP_STATUS_SERVICE_UNAVAILABLE : sent.status;
        link->declined = false;
        http_write_response(&link->output, &peer->manner, &sent);
    }
}

static void append(connection *link, const void *bytes, size_t size, bool binary)
{
    answer(link, &(http_response){.content_type = "application/json", .body = bytes, .size_bytes = size});
}

static void append_ending(connection *link, const framing_ending *ending)
{
    static const world_error cut_short = {.reason = WORLD_INVALID, .message = "the body ends too soon"};
    static const world_error closing = {.reason = WORLD_UNAVAILABLE, .message = "the daemon is shutting down"};

    http_peer *peer = link->framing_state;
    if (ending->why != NULL && (!peer->answered || ending->retracts)) {
        peer_append_refusal(link, ending);
    } else if (!peer->delivered && !peer->answered) {
        peer_append_refusal(link, &(framing_ending){.why = link->peer_ended ? &cut_short : &closing});
    } else {
        answer(link, &(http_response){.status = HTTP_STATUS_NO_CONTENT});
    }
    if (!peer->manner.closes) {
        link->parted = service_resume;
    }
}

static void inspect(connection *link)
{
    http_peer *peer = link->framing_state;
    uint64_t allowed_ms = link->listener->rules.peer_timeout_ms + peer->reader.body.size / LEAST_BYTES_PER_MS;
    if (peer->began && !peer->delivered && link->reading && uv_now(link->socket.loop) > peer->started_ms + allowed_ms) {
        refuse(link, HTTP_STATUS_REQUEST_TIMEOUT,
               &(world_error){.reason = WORLD_LIMIT, .message = "the body came too slowly"});
    }
}

const framing post_framing = {
    .feed = peer_feed,
    .receive = receive,
    .append = append,
    .append_ending = append_ending,
    .inspect = inspect,
    .free_state = peer_free,
};
