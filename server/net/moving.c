// A libuv handle cannot change loops, so a connection that moves closes its handle, and keeps the socket open through
// a second descriptor. A socket that is kept alive after a POST goes back to its listener's loop in the same way.

#include <fcntl.h>

#include "base/memory.h"
#include "server/net/framing.h"
#include "server/net/listener.h"
#include "server/net/private.h"

void connection_detach(connection *link, void (*detached)(void *context), void *context)
{
    if (!link->finishing && link->parted == NULL) {
        link->detached = detached;
        link->detached_context = context;
        connection_wake(link);
    }
}

// Closing the handle cancels its write, so what the system has not taken goes back in front of the output.
static void take_back_flight(connection *link, size_t unsent_bytes)
{
    world_buffer output = {0};
    if (unsent_bytes > 0) {
        world_buffer_append(&output, link->flight.bytes + link->flight.size - unsent_bytes, unsent_bytes);
    }
    if (link->output.size > 0) {
        world_buffer_append(&output, link->output.bytes, link->output.size);
    }
    world_buffer_free(&link->flight);
    world_buffer_free(&link->output);
    link->output = output;
    link->released_bytes = output.size;
    link->marked_bytes = 0;
}

static void on_handle_closed(uv_handle_t *handle)
{
    connection *link = handle->data;
    void (*detached)(void *context) = link->detached;
    hub_forget(link->hub, link);
    link->hub = NULL;
    link->owner = (connection_owner){0};
    link->gate = NULL;
    link->reading = false;
    link->detached = NULL;
    detached(link->detached_context);
}

static void leave_hub(connection *link)
{
    link->descriptor = fcntl(connection_descriptor(link), F_DUPFD_CLOEXEC, 0);
    if (link->descriptor < 0) {
        connection_cut_off(link, "there is no file descriptor left to move it with");
        return;
    }
    size_t unsent_bytes = uv_stream_get_write_queue_size(connection_stream(link));
    uv_close((uv_handle_t *)&link->socket, on_handle_closed);
    link->handed_bytes -= unsent_bytes;
    take_back_flight(link, unsent_bytes);
}

bool connection_attach(connection *link, hub *connections)
{
    if (connections->closing_ms != 0) {
        connection_discard(link);
        return false;
    }
    INVARIANT(uv_tcp_init(connections->turns.loop, &link->socket) == 0);
    link->socket.data = link;
    hub_add(connections, link);
    if (uv_tcp_open(&link->socket, link->descriptor) < 0) {
        connection_close(link);
        return true;
    }
    link->descriptor = -1;
    connection_write_released(link);
    connection_read_on(link);
    return true;
}

// Going home

static void start_afresh(connection *link)
{
    void (*parted)(connection * link) = link->parted;
    link->parted = NULL;
    parted(link);
}

static void arrive_home(void *context)
{
    connection *link = context;
    if (connection_attach(link, link->listener->hub)) {
        start_afresh(link);
    }
}

static void travel_home(void *context)
{
    connection *link = context;
    if (!hub_post(link->listener->hub, (hub_errand){arrive_home, link})) {
        connection_discard(link);
    }
}

static void part_from_owner(connection *link)
{
    connection_disown(link);
    if (link->deaf) {
        connection_hang_up(link);
    } else if (link->hub == link->listener->hub) {
        start_afresh(link);
    } else {
        link->detached = travel_home;
        link->detached_context = link;
        leave_hub(link);
    }
}

void connection_leave_if_ready(connection *link)
{
    if (link->gated || connection_is_closed(link)) {
        return;
    }
    if (link->parted == NULL) {
        leave_hub(link);
    } else if (connection_backlog_bytes(link) == 0) {
        link->detached = NULL;
        part_from_owner(link);
    }
}
