// One write is in flight at a time, and what is released meanwhile goes out as the next, so a busy connection makes
// few, large system calls. Buffers are freed as they empty, so an idle one holds no memory but its own.

#include "server/net/connection.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/ioctl.h>
#endif

#include "base/memory.h"
#include "server/cli/cli.h"
#include "server/net/framing.h"
#include "server/net/gate.h"
#include "server/net/listener.h"

enum {
    READ_AHEAD_BYTES = 256 << 10,
    KEEPALIVE_PROBES = 3,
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

static bool is_leaving(const connection *link)
{
    return link->parted != NULL || link->detached != NULL;
}

void connection_disown(connection *link)
{
    connection_owner owner = link->owner;
    if (owner.closed != NULL) {
        owner.closed(owner.context);
    }
    gate_forget(link);
    link->owner = (connection_owner){0};
    link->gate = NULL;
}

void connection_discard(connection *link)
{
    if (link->descriptor >= 0) {
        close(link->descriptor);
    }
    if (link->framing->free_state != NULL) {
        link->framing->free_state(link->framing_state);
    }
    listener_forget(link);
    lines_free(&link->input);
    world_buffer_free(&link->output);
    world_buffer_free(&link->flight);
    free(link);
}

static void on_closed(uv_handle_t *handle)
{
    connection *link = handle->data;
    connection_disown(link);
    hub_forget(link->hub, link);
    connection_discard(link);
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

static void on_written(uv_write_t *request, int status)
{
    connection *link = request->handle->data;
    if (is_closed(link)) {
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
    link->flight = (world_buffer){0};
    connection_write_released(link);
    close_if_finished(link);
}

void connection_write_released(connection *link)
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
    counter_add(&link->hub->sent_bytes, size);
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
        connection_write_released(link);
    }
    if (link->detached != NULL) {
        connection_wake(link);
    }
}

static void hold(connection *link)
{
    if (link->gate != NULL) {
        gate_hold(link);
    } else {
        connection_release(link, link->output.size);
    }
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
    } else if (now_ms(link) - link->progress_ms >= link->listener->rules.peer_timeout_ms &&
               connection_has_stalled(link)) {
        connection_cut_off(link, "it has stopped reading");
    }
}

static void send_message(connection *link, const void *bytes, size_t size, bool binary)
{
    if (connection_backlog_bytes(link) > CONNECTION_CEILING_BYTES) {
        connection_cut_off(link, "it reads too slowly, with more than 128 MiB waiting");
    }
    if (!link->finishing && !is_leaving(link) && !is_closed(link)) {
        link->framing->append(link, bytes, size, binary);
        hold(link);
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

// Ending

void connection_hang_up(connection *link)
{
    link->parted = NULL;
    link->detached = NULL;
    link->finishing = true;
    link->deaf = true;
    connection_read_on(link);
    close_if_finished(link);
}

static void end(connection *link, framing_ending ending)
{
    if (link->finishing || link->parted != NULL || is_closed(link)) {
        return;
    }
    size_t size = link->output.size;
    link->framing->append_ending(link, &ending);
    if (link->output.size > size) {
        hold(link);
    }
    if (link->parted != NULL) {
        connection_wake(link);
    } else {
        connection_hang_up(link);
    }
}

void connection_finish(connection *link)
{
    end(link, (framing_ending){0});
}

// The owner's turn is what has its gate looked at.
void connection_refuse(connection *link, const world_error *why)
{
    end(link, (framing_ending){.why = why});
    connection_wake(link);
}

void connection_challenge(connection *link, const world_error *why)
{
    end(link, (framing_ending){.why = why, .wants_token = true});
    connection_wake(link);
}

void connection_retract(connection *link, const world_error *why)
{
    link->output.size = link->released_bytes;
    link->framing->append_ending(link, &(framing_ending){.why = why, .retracts = true});
    connection_release(link, link->output.size);
    connection_hang_up(link);
}

void connection_turn_away(connection *link, const world_error *why)
{
    link->framing->append_ending(link, &(framing_ending){.why = why});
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
    counter_add(&link->hub->received_bytes, size > 0 ? (uint64_t)size : 0);
    if (link->deaf) {
        close_if_finished(link);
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
    if (!link->reading && !link->peer_ended && !is_closed(link)) {
        link->reading = true;
        link->heard_ms = now_ms(link);
        if (uv_read_start(stream_of(link), lend_buffer, on_read) < 0) {
            connection_close(link);
        }
    }
}

connection_input connection_receive(connection *link, const char **text, size_t *size, world_error *error)
{
    if (link->finishing || link->parted != NULL || is_closed(link)) {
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

// Its life

// Probes begin after half the time in silence, and end with it.
static void watch_for_death(connection *link)
{
    int timeout_ms = (int)link->listener->rules.peer_timeout_ms;
    uv_tcp_keepalive(&link->socket, 1, (unsigned)(timeout_ms + 1999) / 2000);
#ifdef __linux__
    int interval_seconds = 1 + (timeout_ms - 1) / (2000 * KEEPALIVE_PROBES);
    setsockopt(descriptor_of(link), IPPROTO_TCP, TCP_KEEPINTVL, &interval_seconds, sizeof interval_seconds);
    setsockopt(descriptor_of(link), IPPROTO_TCP, TCP_USER_TIMEOUT, &timeout_ms, sizeof timeout_ms);
#endif
}

connection *connection_accept(listener *door, int descriptor)
{
    connection *link = memory_zeroed(1, sizeof *link);
    INVARIANT(uv_tcp_init(door->socket.loop, &link->socket) == 0);
    link->socket.data = link;
    link->listener = door;
    link->framing = &line_framing;
    link->descriptor = -1;
    door->connections++;
    hub_add(door->hub, link);

    struct sockaddr_storage peer;
    int peer_size = sizeof peer;
    INVARIANT(uv_tcp_open(&link->socket, descriptor) == 0);
    if (uv_tcp_getpeername(&link->socket, (struct sockaddr *)&peer, &peer_size) < 0) {
        connection_close(link);
        return NULL;
    }
    link->peer = address_format(&peer);
    uv_tcp_nodelay(&link->socket, 1);
    watch_for_death(link);
    return link;
}

const connection_introduction *connection_introduce(const connection *link)
{
    return &link->introduction;
}

void connection_adopt(connection *link, connection_owner owner, struct gate *keeper)
{
    INVARIANT(!link->gated || link->gate == keeper);
    link->owner = owner;
    link->gate = keeper;
    connection_wake(link);
}

void connection_set_deadline(connection *link, uint64_t after_ms)
{
    link->deadline_ms = after_ms != 0 ? now_ms(link) + after_ms : 0;
}

void connection_wake(connection *link)
{
    if (!is_closed(link)) {
        hub_wake(link->hub, link);
    }
}

void connection_serve(connection *link)
{
    if (is_leaving(link)) {
        connection_leave_if_ready(link);
    } else if (link->owner.serve != NULL) {
        link->owner.serve(link->owner.context);
    }
}

void connection_stop_listening(connection *link)
{
    link->deaf = true;
    connection_read_on(link);
    connection_wake(link);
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
    if (link->deadline_ms != 0 && now_ms(link) >= link->deadline_ms) {
        world_error why;
        listener_explain_refusal(link, &why);
        link->deadline_ms = 0;
        connection_refuse(link, &why);
    }
    if (link->framing->inspect != NULL && !link->finishing && !is_leaving(link) && !is_closed(link)) {
        link->framing->inspect(link);
    }
    cut_off_if_stalled(link);
    close_if_finished(link);
}
