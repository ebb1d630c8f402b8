// Turns are given from an idle handle, which runs once between two polls, and they stop when a slice of time is up.
// So however many connections are busy, ticks and signals are noticed in good time.

#include "server/net/hub.h"

#include <string.h>

#include "base/memory.h"

enum { INSPECTION_MS = 100, SLICE_NS = 2000000 };

static void give_turns(uv_idle_t *turns)
{
    hub *connections = turns->data;
    uint64_t until_ns = uv_hrtime() + SLICE_NS;
    size_t waiting = connections->awake.count;
    size_t served = 0;
    do {
        connection *link = connections->awake.items[served++];
        if (link != NULL) {
            link->awake = false;
            connection_serve(link);
        }
    } while (served < waiting && uv_hrtime() < until_ns);

    connections->awake.count -= served;
    memmove(connections->awake.items, connections->awake.items + served,
            connections->awake.count * sizeof(connection *));
    if (connections->awake.count == 0) {
        uv_idle_stop(turns);
    }
}

// After the loop has been held up, what peers sent in good time is still unread. So they are judged at the next
// inspection, however late that one is.
static bool defers_inspection(hub *connections, uint64_t now_ms)
{
    bool is_late = now_ms - connections->inspected_ms > 2 * INSPECTION_MS;
    connections->inspected_ms = now_ms;
    connections->has_deferred = is_late && !connections->has_deferred;
    return connections->has_deferred;
}

static void inspect(uv_timer_t *inspection)
{
    hub *connections = inspection->data;
    if (defers_inspection(connections, uv_now(inspection->loop))) {
        return;
    }
    uint64_t closing_ms = connections->closing_ms;
    bool time_is_up = closing_ms != 0 && uv_now(inspection->loop) - closing_ms >= HUB_FAREWELL_MS;
    ARRAY_EACH(&connections->connections, link) {
        if (time_is_up) {
            connection_close(*link);
        } else {
            connection_inspect(*link);
        }
    }
}

static void run_errands(uv_async_t *bell)
{
    hub *connections = bell->data;
    uv_mutex_lock(&connections->lock);
    __typeof__(connections->errands) errands = connections->errands;
    memset(&connections->errands, 0, sizeof errands);
    uv_mutex_unlock(&connections->lock);
    ARRAY_EACH(&errands, errand) {
        errand->run(errand->context);
    }
    array_free(&errands);
}

bool hub_post(hub *connections, hub_errand errand)
{
    uv_mutex_lock(&connections->lock);
    bool open = !connections->closed;
    if (open) {
        array_push(&connections->errands, errand);
        uv_async_send(&connections->bell);
    }
    uv_mutex_unlock(&connections->lock);
    return open;
}

static void rest_if_empty(hub *connections)
{
    if (connections->connections.count > 0) {
        return;
    }
    uv_timer_stop(&connections->inspection);
    if (connections->closing_ms != 0) {
        uv_mutex_lock(&connections->lock);
        connections->closed = true;
        uv_mutex_unlock(&connections->lock);
        run_errands(&connections->bell);
        uv_close((uv_handle_t *)&connections->bell, NULL);
        uv_close((uv_handle_t *)&connections->turns, NULL);
        uv_close((uv_handle_t *)&connections->inspection, NULL);
        array_free(&connections->connections);
        array_free(&connections->awake);
    }
}

void hub_open(hub *connections, uv_loop_t *loop)
{
    uv_idle_init(loop, &connections->turns);
    uv_timer_init(loop, &connections->inspection);
    INVARIANT(uv_mutex_init(&connections->lock) == 0 && uv_async_init(loop, &connections->bell, run_errands) == 0);
    uv_unref((uv_handle_t *)&connections->bell);
    connections->bell.data = connections;
    connections->turns.data = connections;
    connections->inspection.data = connections;
}

void hub_close(hub *connections)
{
    connections->closing_ms = uv_now(connections->turns.loop);
    ARRAY_EACH(&connections->connections, link) {
        connection_stop_listening(*link);
    }
    rest_if_empty(connections);
}

void hub_add(hub *connections, connection *link)
{
    if (connections->connections.count == 0) {
        connections->inspected_ms = uv_now(connections->inspection.loop);
        connections->has_deferred = false;
        uv_timer_start(&connections->inspection, inspect, INSPECTION_MS, INSPECTION_MS);
    }
    link->hub = connections;
    link->hub_index = connections->connections.count;
    array_push(&connections->connections, link);
}

void hub_wake(hub *connections, connection *link)
{
    if (!link->awake) {
        link->awake = true;
        array_push(&connections->awake, link);
        uv_idle_start(&connections->turns, give_turns);
    }
}

void hub_forget(hub *connections, connection *link)
{
    for (size_t i = 0; link->awake; i++) {
        if (connections->awake.items[i] == link) {
            connections->awake.items[i] = NULL;
            link->awake = false;
        }
    }
    connection *last = array_pop(&connections->connections);
    last->hub_index = link->hub_index;
    connections->connections.items[link->hub_index] = last;
    rest_if_empty(connections);
}
