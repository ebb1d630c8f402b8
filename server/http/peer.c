// Input is freed whenever it has all been taken, so that an idle peer holds none.

#include "server/http/peer.h"

#include <string.h>

#include "protocol/rpc.h"

size_t peer_feed(connection *link, const char *bytes, size_t size)
{
    http_peer *peer = link->framing_state;
    world_buffer *input = &peer->input;
    if (size > 0) {
        if (peer->taken_bytes > 0) {
            input->size -= peer->taken_bytes;
            memmove(input->bytes, input->bytes + peer->taken_bytes, input->size);
            peer->taken_bytes = 0;
        }
        world_buffer_append(input, bytes, size);
        peer->pinged_ms = 0;
    }
    return input->size - peer->taken_bytes;
}

void peer_take(http_peer *peer, size_t size)
{
    peer->taken_bytes += size;
    if (peer->taken_bytes == peer->input.size) {
        world_buffer_free(&peer->input);
        peer->input = (world_buffer){0};
        peer->taken_bytes = 0;
    }
}

void peer_read(http_peer *peer)
{
    if (peer->input.size > 0) {
        const char *bytes = (const char *)peer->input.bytes + peer->taken_bytes;
        peer_take(peer, http_reader_read(&peer->reader, bytes, peer->input.size - peer->taken_bytes));
    }
}

void peer_append_refusal(connection *link, const framing_ending *ending)
{
    http_peer *peer = link->framing_state;
    world_buffer complaint = {0};
    rpc_write_complaint(&complaint, ending->why);
    http_response refusal = {
        .status = peer->refusal_status != 0 ? peer->refusal_status : http_status_of(ending->why->reason),
        .content_type = "application/json",
        .body = complaint.bytes,
        .size_bytes = complaint.size,
    };
    if (ending->wants_token) {
        refusal.status = HTTP_STATUS_UNAUTHORIZED;
        refusal.headers = "WWW-Authenticate: Bearer\r\n";
    }
    peer->manner.closes = true;
    peer->answered = true;
    http_write_response(&link->output, &peer->manner, &refusal);
    world_buffer_free(&complaint);
}

void peer_free(void *state)
{
    http_peer *peer = state;
    world_buffer_free(&peer->input);
    http_reader_free(&peer->reader);
    websocket_reader_free(&peer->socket);
    free(peer->world);
    free(peer);
}
