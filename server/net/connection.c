// A connection's life, from being accepted to each way of ending. Its bytes are in input.c and output.c.

#include "server/net/connection.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "server/cli/cli.h"
#include "server/net/framing.h"
#include "server/net/gate.h"
#include "server/net/listener.h"
#include "server/net/private.h"

enum {
    KEEPALIVE_PROBES = 3,
    // Closing a socket that is still receiving resets it, which can destroy its last replies. So it lingers.
    LINGER_QUIET_MS = 100,
    LINGER_MAX_MS = 2000,
};

// Closing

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
    if (!connection_is_closed(link)) {
        uv_close((uv_handle_t *)&link->socket, on_closed);
    }
}

void connection_cut_off(connection *link, const char *why)
{
    if (!connection_is_closed(link)) {
        cli_warn("cut off %s: %s", link->peer.text, why);
        // A reset frees the system's buffers too, and tells the peer that it has missed something.
        setsockopt(connection_descriptor(link), SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1},
                   sizeof(struct linger));
        connection_close(link);
    }
}

void connection_close_if_finished(connection *link)
{
    if (!link->finishing || connection_backlog_bytes(link) > 0 || connection_is_closed(link)) {
        return;
    }
    uint64_t now = connection_now_ms(link);
    if (link->finished_ms == 0) {
        link->finished_ms = now;
        shutdown(connection_descriptor(link), SHUT_WR);
    }
    if (link->peer_ended || now - link->heard_ms >= LINGER_QUIET_MS || now - link->finished_ms >= LINGER_MAX_MS) {
        connection_close(link);
    }
}

// Ending

void connection_hang_up(connection *link)
{
    link->parted = NULL;
    link->detached = NULL;
    link->finishing = true;
    link->deaf = true;
    connection_read_on(link);
    connection_close_if_finished(link);
}

static void end(connection *link, framing_ending ending)
{
    if (link->finishing || link->parted != NULL || connection_is_closed(link)) {
        return;
    }
    size_t size = link->output.size;
    link->framing->append_ending(link, &ending);
    if (link->output.size > size) {
        connection_hold_output(link);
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
    uv_try_write(connection_stream(link), &(uv_buf_t){.base = (char *)link->output.bytes, .len = link->output.size}, 1);
    connection_close(link);
}

// Its life

// Probes begin after half the time in silence, and end with it.
static void watch_for_death(connection *link)
{
    int timeout_ms = (int)link->listener->rules.peer_timeout_ms;
    uv_tcp_keepalive(&link->socket, 1, (unsigned)(timeout_ms + 1999) / 2000);
#ifdef __linux__
    int interval_seconds = 1 + (timeout_ms - 1) / (2000 * KEEPALIVE_PROBES);
    setsockopt(connection_descriptor(link), IPPROTO_TCP, TCP_KEEPINTVL, &interval_seconds, sizeof interval_seconds);
    setsockopt(connection_descriptor(link), IPPROTO_TCP, TCP_USER_TIMEOUT, &timeout_ms, sizeof timeout_ms);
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
    link->deadline_ms = after_ms != 0 ? connection_now_ms(link) + after_ms : 0;
}

void connection_wake(connection *link)
{
    if (!connection_is_closed(link)) {
        hub_wake(link->hub, link);
    }
}

void connection_serve(connection *link)
{
    if (connection_is_leaving(link)) {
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
           getsockopt(connection_descriptor(link), SOL_SOCKET, SO_ERROR, &problem, &size) == 0 && problem != 0;
}

void connection_inspect(connection *link)
{
    if (has_broken_unseen(link)) {
        connection_close(link);
    }
    if (link->deadline_ms != 0 && connection_now_ms(link) >= link->deadline_ms) {
        world_error why;
        listener_explain_refusal(link, &why);
        link->deadline_ms = 0;
        connection_refuse(link, &why);
    }
    if (link->framing->inspect != NULL && !link->finishing && !connection_is_leaving(link) &&
        !connection_is_closed(link)) {
        link->framing->inspect(link);
    }
    connection_cut_off_if_stalled(link);
    connection_close_if_finished(link);
}
