// A server of two threads, for testing what worldd's connections can do apart from any world. It moves a connection to
// the other thread before it echoes each message, with that thread's number in front.
//
// "flood" is answered with many lines before the move, "bytes" with a binary message, and "trust" lifts the limits.

#include <signal.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"
#include "server/http/service.h"
#include "server/http/site.h"

enum { FLOOD_LINES = 1000000 };

typedef struct guest {
    connection *link;
    size_t side;
    world_buffer message;
} guest;

static uv_loop_t loops[2];
static hub hubs[2];

void cli_warn(const char *format, ...)
{
    fprintf(stderr, "%s\n", format);
}

static void serve(void *context);

static void forget(void *context)
{
    guest *visitor = context;
    world_buffer_free(&visitor->message);
    free(visitor);
}

static void arrive(void *context)
{
    guest *visitor = context;
    INVARIANT(connection_attach(visitor->link, &hubs[visitor->side]));
    connection_adopt(visitor->link, (connection_owner){serve, forget, visitor}, NULL);
    connection_send(visitor->link, &visitor->message);
}

static void depart(void *context)
{
    guest *visitor = context;
    INVARIANT(hub_post(&hubs[visitor->side], (hub_errand){arrive, visitor}));
}

static void obey(connection *link, const char *order)
{
    if (text_equal(order, "trust")) {
        connection_limit_messages(link, LINES_MAX_BYTES);
        connection_set_deadline(link, 0);
    } else if (text_equal(order, "bytes")) {
        connection_send_binary(link, "\x00\xFF", 2);
    } else if (text_equal(order, "flood")) {
        world_buffer line = {0};
        for (int i = 0; i < FLOOD_LINES; i++) {
            line.size = 0;
            world_buffer_print(&line, "%09d", i);
            connection_send(link, &line);
        }
        world_buffer_free(&line);
    }
}

static void serve(void *context)
{
    guest *visitor = context;
    const char *text = NULL;
    size_t size = 0;
    world_error error;
    connection_input input = connection_receive(visitor->link, &text, &size, &error);
    if (input == CONNECTION_MESSAGE) {
        visitor->side ^= 1;
        visitor->message.size = 0;
        world_buffer_print(&visitor->message, "%zu %.*s", visitor->side, (int)size, text);
        obey(visitor->link, world_buffer_text(&visitor->message) + 2);
        connection_detach(visitor->link, depart, visitor);
    } else if (input == CONNECTION_REFUSED) {
        connection_refuse(visitor->link, &error);
    } else if (input == CONNECTION_ENDED) {
        connection_finish(visitor->link);
    }
}

static void admit(connection *link, void *context)
{
    if (text_equal(text_or_empty(connection_introduce(link)->token), "wrong")) {
        connection_challenge(link, &(world_error){.reason = WORLD_FORBIDDEN, .message = "wrong token"});
        return;
    }
    guest *visitor = memory_zeroed(1, sizeof *visitor);
    visitor->link = link;
    connection_adopt(link, (connection_owner){serve, forget, visitor}, NULL);
}

static void count(http_exchange *exchange, const char *rest, void *context)
{
    const listener *door = context;
    char text[32];
    int size = snprintf(text, sizeof text, "%zu\n", (size_t)door->connections);
    exchange_answer(exchange, &(http_response){.body = text, .size_bytes = (uint64_t)size});
}

static void run_loop(void *loop)
{
    uv_run(loop, UV_RUN_DEFAULT);
}

int main(void)
{
    static http_site site;
    static listener door = {
        .hub = &hubs[0],
        .accepted = admit,
        .rules = {.tokens_configured = true,
                  .max_message_bytes = 100,
                  .deadline_ms = 1000,
                  .take_http = service_take,
                  .site = &site},
    };
    signal(SIGPIPE, SIG_IGN);
    array_push(&site.routes, (http_route){"/count", count, &door});
    for (size_t i = 0; i < WORLD_COUNT(loops); i++) {
        INVARIANT(uv_loop_init(&loops[i]) == 0);
        hub_open(&hubs[i], &loops[i]);
        uv_ref((uv_handle_t *)&hubs[i].bell);
    }
    struct sockaddr_storage address;
    world_error error;
    uv_thread_t other;
    INVARIANT(address_resolve("127.0.0.1:0", &address, &error) && listener_open(&door, &loops[0], &address, &error));
    INVARIANT(uv_thread_create(&other, run_loop, &loops[1]) == 0);
    printf("listening on %s\n", door.address.text);
    fflush(stdout);
    run_loop(&loops[0]);
}
