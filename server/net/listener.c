// Out of descriptors, no peer can be told anything and no recording can be opened, so the cap is below that. Should
// they run out all the same, peers wait to be accepted. That is why it accepts for itself: libuv drops them, and some
// of its versions then try again without end, serving nobody.

#include "server/net/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>

#include "base/memory.h"
#include "server/net/framing.h"

enum { SPARE_DESCRIPTORS = 64, WAITING_PEERS = 4096, OPENING_BYTES = 32 << 10, PEERS_PER_TURN = 64, REST_MS = 100 };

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

static void admit(listener *door, connection *link)
{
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

static void on_peers(uv_poll_t *knocks, int status, int events);

static void on_rested(uv_timer_t *rest)
{
    listener *door = rest->data;
    uv_poll_start(&door->knocks, UV_READABLE, on_peers);
}

static void on_peers(uv_poll_t *knocks, int status, int events)
{
    listener *door = knocks->data;
    for (int i = 0; i < PEERS_PER_TURN; i++) {
        int descriptor = accept(door->descriptor, NULL, NULL);
        if (descriptor < 0) {
            if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
                uv_poll_stop(knocks);
                uv_timer_start(&door->rest, on_rested, REST_MS, 0);
            }
            return;
        }
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
        connection *link = connection_accept(door, descriptor);
        if (link != NULL) {
            admit(door, link);
        }
    }
}

// Returns a status of libuv's.
static int start_listening(listener *door, uv_loop_t *loop)
{
    INVARIANT(uv_fileno((uv_handle_t *)&door->socket, &door->descriptor) == 0);
    if (listen(door->descriptor, WAITING_PEERS) != 0) {
        return uv_translate_sys_error(errno);
    }
    INVARIANT(uv_poll_init_socket(loop, &door->knocks, door->descriptor) == 0);
    uv_timer_init(loop, &door->rest);
    door->knocks.data = door;
    door->rest.data = door;
    return uv_poll_start(&door->knocks, UV_READABLE, on_peers);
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
        status = uv_tcp_getsockname(&door->socket, (struct sockaddr *)&bound, &bound_size);
    }
    if (status == 0) {
        status = start_listening(door, loop);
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
    if (uv_is_closing((uv_handle_t *)&door->socket)) {
        return;
    }
    if (door->knocks.data != NULL) {
        uv_close((uv_handle_t *)&door->knocks, NULL);
        uv_close((uv_handle_t *)&door->rest, NULL);
    }
    uv_close((uv_handle_t *)&door->socket, NULL);
}
