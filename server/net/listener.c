// Out of descriptors, libuv drops peers without a word and a recording cannot be opened, so the cap is below that.

#include "server/net/listener.h"

#include <sys/resource.h>

#include "base/memory.h"
#include "server/net/framing.h"

enum { SPARE_DESCRIPTORS = 64, WAITING_PEERS = 4096, OPENING_BYTES = 32 << 10 };

static size_t make_room_for_connections(void)
{
    struct rlimit limit;
    INVARIANT(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    rlim_t wanted = LISTENER_MAX_CONNECTIONS + SPARE_DESCRIPTORS;
    struct rlimit raised = {limit.rlim_max < wanted ? limit.rlim_max : wanted, limit.rlim_max};
    rlim_t usable = raised.rlim_cur;
    if (limit.rlim_cur < usable && setrlimit(RLIMIT_NOFILE, &raised) != 0) {
        usable = limit.rlim_cur;
    }
    return usable > 2 * SPARE_DESCRIPTORS ? usable - SPARE_DESCRIPTORS : usable / 2;
}

void listener_explain_refusal(const connection *link, world_error *why)
{
    if (link->surplus) {
        world_error_set(why, WORLD_LIMIT, "too many connections: the limit is %zu", link->listener->max_connections);
    } else {
        world_error_set(why, WORLD_LIMIT, "the connection did not say hello in time");
    }
}

void listener_forget(const connection *link)
{
    if (link->surplus) {
        link->listener->surplus--;
    } else {
        link->listener->connections--;
    }
}

void listener_hand_over(connection *link)
{
    listener *door = link->listener;
    if (link->surplus) {
        world_error why;
        listener_explain_refusal(link, &why);
        connection_refuse(link, &why);
        return;
    }
    link->owner = (connection_owner){0};
    link->max_message_bytes = door->rules.max_message_bytes;
    door->accepted(link, door->context);
}

// An opening that takes too long to tell is left to the line splitter, which still yields no line of an HTTP request.
static void tell_opening(void *context)
{
    connection *link = context;
    const listener_rules *rules = &link->listener->rules;
    if (link->deaf) {
        connection_hang_up(link);
    } else if (link->input.opening == LINES_OPENING_HTTP && rules->take_http != NULL) {
        rules->take_http(link);
    } else if (link->input.opening >= LINES_OPENING_HTTP || link->peer_ended ||
               link->input.buffer.size > OPENING_BYTES) {
        listener_hand_over(link);
    } else {
        connection_read_on(link);
    }
}

static void on_peer(uv_stream_t *server, int status)
{
    listener *door = server->data;
    connection *link = status == 0 ? connection_accept(door) : NULL;
    if (link == NULL) {
        return;
    }
    if (door->connections > door->max_connections) {
        link->surplus = true;
        door->connections--;
        door->surplus++;
    }
    if (door->surplus > LISTENER_MAX_SURPLUS && link->surplus) {
        world_error why;
        listener_explain_refusal(link, &why);
        connection_turn_away(link, &why);
        return;
    }
    connection_set_deadline(link, link->surplus ? LISTENER_SURPLUS_MS : door->rules.deadline_ms);
    connection_adopt(link, (connection_owner){.serve = tell_opening, .context = link}, NULL);
}

bool listener_open(listener *door, uv_loop_t *loop, const struct sockaddr_storage *address, world_error *error)
{
    INVARIANT(uv_tcp_init(loop, &door->socket) == 0);
    door->socket.data = door;
    door->max_connections = make_room_for_connections();
    if (door->rules.max_message_bytes == 0) {
        door->rules.max_message_bytes = LINES_MAX_BYTES;
    }
    if (door->rules.peer_timeout_ms == 0) {
        door->rules.peer_timeout_ms = LISTENER_PEER_TIMEOUT_MS;
    }

    struct sockaddr_storage bound;
    int bound_size = sizeof bound;
    int status = uv_tcp_bind(&door->socket, (const struct sockaddr *)address, 0);
    if (status == 0) {
        status = uv_listen((uv_stream_t *)&door->socket, WAITING_PEERS, on_peer);
    }
    if (status == 0) {
        status = uv_tcp_getsockname(&door->socket, (struct sockaddr *)&bound, &bound_size);
    }
    if (status < 0) {
        return world_error_set(error, WORLD_UNAVAILABLE, "cannot listen on %s: %s; choose another with --listen",
                               address_format(address).text, uv_strerror(status));
    }
    door->address = address_format(&bound);
    return true;
}

void listener_close(listener *door)
{
    if (!uv_is_closing((uv_handle_t *)&door->socket)) {
        uv_close((uv_handle_t *)&door->socket, NULL);
    }
}
