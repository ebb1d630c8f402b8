// One write is in flight at a time, and what is released meanwhile goes out as the next, so a busy connection makes
// few, large system calls. Buffers are freed as they empty, so an idle one holds no memory but its own.

#include "server/net/connection.h"

#include <string.h>
#ifdef __linux__
#include <sys/ioctl.h>
#endif

#include "base/memory.h"
#include "protocol/rpc.h"
#include "server/cli/cli.h"
#include "server/net/gate.h"
#include "server/net/hub.h"

enum {
    READ_AHEAD_BYTES = 256 << 10,
    KEEPALIVE_SECONDS = 60,
    // Closing a socket that is still receiving resets it, which can destroy its last replies. So it lingers.
    LINGER_QUIET_MS = 100,
    LINGER_MAX_MS = 2000,
};

static uv_stream_t *stream_of(connection *link)
{
    return (uv_stream_t *)&link->socket;
}

static int descriptor_of(const connection *link)
{
    uv_os_fd_t descriptor = -1;
    uv_fileno((const uv_handle_t *)&link->socket, &descriptor);
    return descriptor;
}

static bool is_closed(const connection *link)
{
    return uv_is_closing((const uv_handle_t *)&link->socket) != 0;
}

static uint64_t now_ms(const connection *link)
{
    return uv_now(link->socket.loop);
}

// Closing

static void on_closed(uv_handle_t *handle)
{
    connection *link = handle->data;
    if (link->owner.closed != NULL) {
        link->owner.closed(link->owner.context);
    }
    gate_forget(link);
    hub_forget(link->hub, link);
    lines_free(&link->input);
    world_buffer_free(&link->output);
    world_buffer_free(&link->flight);
    free(link);
}

void connection_close(connection *link)
{
    if (!is_closed(link)) {
        uv_close((uv_handle_t *)&link->socket, on_closed);
    }
}

void connection_cut_off(connection *link, const char *why)
{
    if (!is_closed(link)) {
        cli_warn("cut off %s: %s", link->peer.text, why);
        // A reset frees the system's buffers too, and tells the peer that it has missed something.
        setsockopt(descriptor_of(link), SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
        connection_close(link);
    }
}

static void close_if_finished(connection *link)
{
    if (!link->finishing || connection_backlog_bytes(link) > 0 || is_closed(link)) {
        return;
    }
    uint64_t now = now_ms(link);
    if (link->finished_ms == 0) {
        link->finished_ms = now;
        shutdown(descriptor_of(link), SHUT_WR);
    }
    if (link->peer_ended || now - link->heard_ms >= LINGER_QUIET_MS || now - link->finished_ms >= LINGER_MAX_MS) {
        connection_close(link);
    }
}

// Writing

static void write_released(connection *link);

static void on_written(uv_write_t *request, int status)
{
    connection *link = request->handle->data;
    if (status < 0) {
        connection_close(link);
        return;
    }
    if (connection_backlog_bytes(link) > CONNECTION_BACKLOG_BYTES) {
        connection_wake(link);
    }
    world_buffer_free(&link->flight);
    link->flight = (world_buffer){0};
    write_released(link);
    close_if_finished(link);
}

static void write_released(connection *link)
{
    size_t size = link->released_bytes;
    if (size == 0 || link->flight.size > 0 || is_closed(link)) {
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
    link->progress_ms = now_ms(link);

    uv_buf_t bytes = {.base = (char *)link->flight.bytes, .len = size};
    if (uv_write(&link->write, stream_of(link), &bytes, 1, on_written) < 0) {
        connection_close(link);
    }
}

void connection_release(connection *link, size_t size_bytes)
{
    if (size_bytes > link->released_bytes) {
        link->released_bytes = size_bytes;
        write_released(link);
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
    ioctl(descriptor_of(link), TIOCOUTQ, &size);
#endif
    return uv_stream_get_write_queue_size((const uv_stream_t *)&link->socket) + (size_t)size;
}

bool connection_has_stalled(connection *link)
{
    if (is_closed(link)) {
        return true;
    }
    if (link->flight.size == 0 || now_ms(link) - link->progress_ms < CONNECTION_STALL_MS / 8) {
        return false;
    }
    uint64_t taken_bytes = link->handed_bytes - unacknowledged_bytes(link);
    if (taken_bytes != link->taken_bytes) {
        link->taken_bytes = taken_bytes;
        link->progress_ms = now_ms(link);
    }
    return now_ms(link) - link->progress_ms >= CONNECTION_STALL_MS;
}

static void cut_off_if_stalled(connection *link)
{
    if (connection_backlog_bytes(link) > CONNECTION_BACKLOG_BYTES && connection_has_stalled(link)) {
        connection_cut_off(link, "it has stopped reading, with more than 16 MiB waiting");
    }
}

static void append_line(connection *link, const world_buffer *message)
{
    world_buffer_append(&link->output, message->bytes, message->size);
    world_buffer_append(&link->output, "\n", 1);
}

void connection_send(connection *link, const world_buffer *message)
{
    if (connection_backlog_bytes(link) > CONNECTION_CEILING_BYTES) {
        connection_cut_off(link, "it reads too slowly, with more than 128 MiB waiting");
    }
    if (!link->finishing && !is_closed(link)) {
        append_line(link, message);
        gate_hold(link);
    }
}

static void append_complaint(connection *link, const world_error *why)
{
    world_buffer complaint = {0};
    rpc_write_complaint(&complaint, why);
    append_line(link, &complaint);
    world_buffer_free(&complaint);
}

void connection_retract(connection *link, const world_error *why)
{
    link->output.size = link->released_bytes;
    append_complaint(link, why);
    connection_release(link, link->output.size);
    connection_finish(link);
}

void connection_turn_away(connection *link, const world_error *why)
{
    append_complaint(link, why);
    uv_try_write(stream_of(link), &(uv_buf_t){.base = (char *)link->output.bytes, .len = link->output.size}, 1);
    connection_close(link);
}

// Reading

static void lend_buffer(uv_handle_t *handle, size_t suggested_size, uv_buf_t *buffer)
{
    (void)suggested_size;
    connection *link = handle->data;
    *buffer = uv_buf_init(link->hub->read_buffer, sizeof link->hub->read_buffer);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    connection *link = stream->data;
    link->heard_ms = now_ms(link);
    if (size < 0 && size != UV_EOF) {
        connection_close(link);
        return;
    }
    link->peer_ended = size == UV_EOF;
    if (link->deaf) {
        close_if_finished(link);
        return;
    }
    if (link->peer_ended) {
        lines_end(&link->input);
    } else if (size > 0) {
        lines_feed(&link->input, buffer->base, (size_t)size);
    }
    if (lines_waiting_bytes(&link->input) >= READ_AHEAD_BYTES) {
        link->reading = false;
        uv_read_stop(stream);
    }
    connection_wake(link);
}

static void read_on(connection *link)
{
    if (!link->reading && !link->peer_ended && !is_closed(link)) {
        link->reading = true;
        link->heard_ms = now_ms(link);
        if (uv_read_start(stream_of(link), lend_buffer, on_read) < 0) {
            connection_close(link);
        }
    }
}

static void refuse_http(connection *link)
{
    static const char body[] = "This port speaks JSON-RPC 2.0, one message a line, and not HTTP.\n";
    world_buffer_print(&link->output,
                       "HTTP/1.1 400 Bad Request\r\nContent-Type: text/plain\r\nContent-Length: %zu\r\n"
                       "Connection: close\r\n\r\n%s",
                       strlen(body), body);
    gate_hold(link);
    connection_finish(link);
}

connection_input connection_receive(connection *link, const char **text, size_t *size, world_error *error)
{
    if (link->finishing || is_closed(link)) {
        return CONNECTION_ENDED;
    }
    switch (lines_next(&link->input, text, size)) {
    case LINES_LINE:
        return CONNECTION_MESSAGE;
    case LINES_TOO_LONG:
        world_error_set(error, WORLD_LIMIT, "the line is too long: the limit is %d MiB", LINES_MAX_BYTES >> 20);
        return CONNECTION_REFUSED;
    case LINES_HTTP:
        refuse_http(link);
        return CONNECTION_ENDED;
    default:
        read_on(link);
        return link->peer_ended || link->deaf ? CONNECTION_ENDED : CONNECTION_WAITING;
    }
}

// Its life

connection *connection_accept(struct hub *connections, uv_stream_t *server)
{
    connection *link = memory_zeroed(1, sizeof *link);
    INVARIANT(uv_tcp_init(server->loop, &link->socket) == 0);
    link->socket.data = link;
    link->hub = connections;
    hub_add(connections, link);

    struct sockaddr_storage peer;
    int peer_size = sizeof peer;
    if (uv_accept(server, stream_of(link)) < 0 ||
        uv_tcp_getpeername(&link->socket, (struct sockaddr *)&peer, &peer_size) < 0) {
        connection_close(link);
        return NULL;
    }
    link->peer = address_format(&peer);
    uv_tcp_nodelay(&link->socket, 1);
    uv_tcp_keepalive(&link->socket, 1, KEEPALIVE_SECONDS);
    return link;
}

void connection_adopt(connection *link, connection_owner owner, struct gate *keeper)
{
    link->owner = owner;
    link->gate = keeper;
    read_on(link);
}

void connection_wake(connection *link)
{
    if (!is_closed(link)) {
        hub_wake(link->hub, link);
    }
}

void connection_stop_listening(connection *link)
{
    link->deaf = true;
    read_on(link);
    connection_wake(link);
}

void connection_finish(connection *link)
{
    link->finishing = true;
    link->deaf = true;
    read_on(link);
    close_if_finished(link);
}

// Nothing polls a socket that is neither read nor written, so nothing else would notice its reset.
static bool has_broken_unseen(const connection *link)
{
    int problem = 0;
    socklen_t size = sizeof problem;
    return (link->peer_ended || !link->reading) &&
           getsockopt(descriptor_of(link), SOL_SOCKET, SO_ERROR, &problem, &size) == 0 && problem != 0;
}

void connection_inspect(connection *link)
{
    if (has_broken_unseen(link)) {
        connection_close(link);
    }
    cut_off_if_stalled(link);
    close_if_finished(link);
}
