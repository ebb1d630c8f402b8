// What a connection sends. One write is in flight at a time, and what is released meanwhile goes out as the next, so a
// busy connection makes few, large system calls. Buffers are freed as they empty, so an idle one holds no memory but
// its own.

#ifdef __linux__
#include <sys/ioctl.h>
#endif

#include "base/memory.h"
#include "server/net/framing.h"
#include "server/net/gate.h"
#include "server/net/listener.h"
#include "server/net/private.h"

static void on_written(uv_write_t *request, int status)
{
    connection *link = request->handle->data;
    if (connection_is_closed(link)) {
        return;
    }
    if (status < 0) {
        connection_close(link);
        return;
    }
    if (connection_backlog_bytes(link) > CONNECTION_BACKLOG_BYTES || link->parted != NULL || link->framing->streams) {
        connection_wake(link);
    }
    world_buffer_free(&link->flight);
    connection_write_released(link);
    connection_close_if_finished(link);
}

void connection_write_released(connection *link)
{
    size_t size = link->released_bytes;
    if (size == 0 || link->flight.size > 0 || connection_is_closed(link)) {
        return;
    }
    link->flight = link->output;
    link->output = (world_buffer){0};
    if (link->flight.size > size) {
        world_buffer_append(&link->output, link->flight.bytes + size, link->flight.size - size);
    }
    link->flight.size = size;
    link->released_bytes = 0;
    link->marked_bytes -= link->marked_bytes < size ? link->marked_bytes : size;
    link->handed_bytes += size;
    counter_add(&link->hub->sent_bytes, size);
    link->progress_ms = connection_now_ms(link);

    uv_buf_t bytes = {.base = (char *)link->flight.bytes, .len = size};
    if (uv_write(&link->write, connection_stream(link), &bytes, 1, on_written) < 0) {
        connection_close(link);
    }
}

void connection_release(connection *link, size_t size_bytes)
{
    if (size_bytes > link->released_bytes) {
        link->released_bytes = size_bytes;
        connection_write_released(link);
    }
    if (link->detached != NULL) {
        connection_wake(link);
    }
}

void connection_hold_output(connection *link)
{
    if (link->gate != NULL) {
        gate_hold(link);
    } else {
        connection_release(link, link->output.size);
    }
}

void connection_await_gate(connection *link)
{
    link->awaits_mark = true;
    gate_hold(link);
}

void connection_flush(connection *link)
{
    if (link->gated) {
        connection_wake(link);
    } else {
        connection_release(link, link->output.size);
    }
}

size_t connection_backlog_bytes(const connection *link)
{
    return link->output.size + link->flight.size;
}

// The system makes room in a socket megabytes at a time, so a slow reader shows only in what is acknowledged.
static size_t unacknowledged_bytes(const connection *link)
{
    int size = 0;
#ifdef __linux__
    ioctl(connection_descriptor(link), TIOCOUTQ, &size);
#endif
    return uv_stream_get_write_queue_size((const uv_stream_t *)&link->socket) + (size_t)size;
}

bool connection_has_stalled(connection *link)
{
    if (connection_is_closed(link)) {
        return true;
    }
    if (link->flight.size == 0 || connection_now_ms(link) - link->progress_ms < CONNECTION_STALL_MS / 8) {
        return false;
    }
    uint64_t taken_bytes = link->handed_bytes - unacknowledged_bytes(link);
    if (taken_bytes != link->taken_bytes) {
        link->taken_bytes = taken_bytes;
        link->progress_ms = connection_now_ms(link);
    }
    return connection_now_ms(link) - link->progress_ms >= CONNECTION_STALL_MS;
}

void connection_cut_off_if_stalled(connection *link)
{
    if (connection_backlog_bytes(link) > CONNECTION_BACKLOG_BYTES && connection_has_stalled(link)) {
        connection_cut_off(link, "it has stopped reading, with more than 16 MiB waiting");
    } else if (connection_now_ms(link) - link->progress_ms >= link->listener->rules.peer_timeout_ms &&
               connection_has_stalled(link)) {
        connection_cut_off(link, "it has stopped reading");
    }
}

static void send_message(connection *link, const void *bytes, size_t size, bool binary)
{
    if (connection_backlog_bytes(link) > CONNECTION_CEILING_BYTES) {
        connection_cut_off(link, "it reads too slowly, with more than 128 MiB waiting");
    }
    if (!link->finishing && !connection_is_leaving(link) && !connection_is_closed(link)) {
        link->framing->append(link, bytes, size, binary);
        connection_hold_output(link);
    }
}

void connection_send(connection *link, const world_buffer *message)
{
    send_message(link, message->bytes, message->size, false);
}

void connection_send_binary(connection *link, const void *bytes, size_t size)
{
    INVARIANT(link->introduction.transport == CONNECTION_WEBSOCKET);
    send_message(link, bytes, size, true);
}
