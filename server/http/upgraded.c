// A WebSocket as a connection. The handshake is answered only when the owner first receives or sends, so that until
// then it can be refused with an HTTP status.

#include "protocol/rpc.h"
#include "server/http/handshake.h"
#include "server/http/peer.h"

static void shake_hands(connection *link)
{
    http_peer *peer = link->framing_state;
    if (peer->answered) {
        return;
    }
    peer->answered = true;
    world_buffer_print(&link->output,
                       "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                       "Sec-WebSocket-Accept: %s\r\n\r\n",
                       handshake_prove(http_header(&peer->reader.request, "Sec-WebSocket-Key")).text);
    connection_flush(link);
}

static websocket_event read_event(connection *link)
{
    http_peer *peer = link->framing_state;
    websocket_reader *socket = &peer->socket;
    size_t waiting_bytes = peer->input.size - peer->taken_bytes;
    socket->bytes = waiting_bytes > 0 ? (const char *)peer->input.bytes + peer->taken_bytes : NULL;
    socket->size = waiting_bytes;
    socket->max_message_bytes = link->max_message_bytes;
    websocket_event event = websocket_read(socket);
    peer_take(peer, waiting_bytes - socket->size);
    return event;
}

static connection_input receive(connection *link, const char **text, size_t *size, world_error *error)
{
    http_peer *peer = link->framing_state;
    websocket_reader *socket = &peer->socket;
    shake_hands(link);
    websocket_event event = read_event(link);
    for (; event == WEBSOCKET_PING; event = read_event(link)) {
        websocket_write(&link->output, WSLAY_PONG, socket->control.bytes, socket->control.size);
        connection_flush(link);
    }
    if (event == WEBSOCKET_MESSAGE) {
        *text = world_buffer_text(&socket->message);
        *size = socket->message.size;
        return CONNECTION_MESSAGE;
    }
    if (event == WEBSOCKET_NOTHING && !link->peer_ended) {
        return CONNECTION_WAITING;
    }
    if (socket->close_code == WSLAY_CODE_MESSAGE_TOO_BIG) {
        framing_explain_size(link, "message", error);
        connection_refuse(link, error);
    } else {
        connection_finish(link);
    }
    return CONNECTION_ENDED;
}

static void append(connection *link, const void *bytes, size_t size, bool binary)
{
    shake_hands(link);
    websocket_write(&link->output, binary ? WSLAY_BINARY_FRAME : WSLAY_TEXT_FRAME, bytes, size);
}

static uint16_t close_code_of(const connection *link, const framing_ending *ending)
{
    const http_peer *peer = link->framing_state;
    if (ending->retracts) {
        return WSLAY_CODE_INTERNAL_SERVER_ERROR;
    }
    if (peer->socket.close_code != 0) {
        return peer->socket.close_code;
    }
    if (ending->why != NULL && ending->why->reason != WORLD_UNAVAILABLE) {
        return WSLAY_CODE_POLICY_VIOLATION;
    }
    return ending->why != NULL || link->deaf ? WSLAY_CODE_GOING_AWAY : WSLAY_CODE_NORMAL_CLOSURE;
}

// A browser hides a handshake's status, so a page could not tell a world that has gone from a network that is down.
static bool concerns_world(const world_error *why)
{
    return why->reason == WORLD_NOT_FOUND || why->reason == WORLD_UNAVAILABLE;
}

static void append_ending(connection *link, const framing_ending *ending)
{
    const http_peer *peer = link->framing_state;
    if (ending->why != NULL && !peer->answered && !concerns_world(ending->why)) {
        peer_append_refusal(link, ending);
        return;
    }
    shake_hands(link);
    if (ending->why != NULL) {
        world_buffer complaint = {0};
        rpc_write_complaint(&complaint, ending->why);
        append(link, complaint.bytes, complaint.size, false);
        world_buffer_free(&complaint);
    }
    websocket_write_close(&link->output, close_code_of(link, ending),
                          ending->why != NULL ? world_reason_name(ending->why->reason) : "");
}

// A peer that is not being read cannot be heard, so its silence does not count.
static void inspect(connection *link)
{
    http_peer *peer = link->framing_state;
    uint64_t now_ms = uv_now(link->socket.loop);
    uint64_t half_ms = link->listener->rules.peer_timeout_ms / 2;
    if (!peer->answered || !link->reading) {
        peer->pinged_ms = 0;
    } else if (peer->pinged_ms == 0 && now_ms >= link->heard_ms + half_ms) {
        peer->pinged_ms = now_ms;
        websocket_write(&link->output, WSLAY_PING, NULL, 0);
        connection_flush(link);
    } else if (peer->pinged_ms != 0 && now_ms >= peer->pinged_ms + half_ms) {
        connection_cut_off(link, "it did not answer a ping");
    }
}

const framing upgraded_framing = {
    .feed = peer_feed,
    .receive = receive,
    .append = append,
    .append_ending = append_ending,
    .inspect = inspect,
    .free_state = peer_free,
};
