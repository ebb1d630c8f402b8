// What a connection receives. The socket is read only a little ahead of what the owner has taken.

#include "base/memory.h"
#include "server/net/framing.h"
#include "server/net/hub.h"
#include "server/net/private.h"

enum { READ_AHEAD_BYTES = 256 << 10 };

static void lend_buffer(uv_handle_t *handle, size_t suggested_size, uv_buf_t *buffer)
{
    connection *link = handle->data;
    *buffer = uv_buf_init(link->hub->read_buffer, sizeof link->hub->read_buffer);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    connection *link = stream->data;
    link->heard_ms = connection_now_ms(link);
    if (size < 0 && size != UV_EOF) {
        connection_close(link);
        return;
    }
    link->peer_ended = size == UV_EOF;
    counter_add(&link->hub->received_bytes, size > 0 ? (uint64_t)size : 0);
    if (link->deaf) {
        connection_close_if_finished(link);
        return;
    }
    if (link->framing->feed(link, buffer->base, size > 0 ? (size_t)size : 0) >= READ_AHEAD_BYTES) {
        link->reading = false;
        uv_read_stop(stream);
    }
    connection_wake(link);
}

void connection_read_on(connection *link)
{
    if (!link->reading && !link->peer_ended && !connection_is_closed(link)) {
        link->reading = true;
        link->heard_ms = connection_now_ms(link);
        if (uv_read_start(connection_stream(link), lend_buffer, on_read) < 0) {
            connection_close(link);
        }
    }
}

connection_input connection_receive(connection *link, const char **text, size_t *size, world_error *error)
{
    if (link->finishing || link->parted != NULL || connection_is_closed(link)) {
        return CONNECTION_ENDED;
    }
    if (link->detached != NULL) {
        return CONNECTION_WAITING;
    }
    connection_input input = link->framing->receive(link, text, size, error);
    if (input != CONNECTION_WAITING) {
        return input;
    }
    connection_read_on(link);
    return link->peer_ended || link->deaf ? CONNECTION_ENDED : CONNECTION_WAITING;
}

void connection_limit_messages(connection *link, size_t max_bytes)
{
    INVARIANT(max_bytes > 0 && max_bytes <= LINES_MAX_BYTES);
    link->max_message_bytes = max_bytes;
}
