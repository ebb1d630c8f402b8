// Requests are taken one at a time, and the next only when the last answer has left, so a peer that sends without
// reading is slowed by TCP. A body that nobody wants is not read, and the connection closes after the answer.

#include "server/http/service.h"

#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "server/http/handshake.h"
#include "server/http/peer.h"
#include "server/http/site.h"
#include "server/net/address.h"

// Answering

static void await_request(connection *link)
{
    http_peer *peer = link->framing_state;
    if (peer->manner.closes) {
        connection_hang_up(link);
        return;
    }
    http_reader_free(&peer->reader);
    free(peer->world);
    *peer =
        (http_peer){.input = peer->input, .taken_bytes = peer->taken_bytes, .started_ms = uv_now(link->socket.loop)};
    link->introduction = (connection_introduction){0};
    connection_wake(link);
}

static void answer(connection *link, int status, const char *headers, const char *message)
{
    http_peer *peer = link->framing_state;
    world_buffer text = {0};
    if (message != NULL) {
        world_buffer_print(&text, "%s\n", message);
    }
    peer->manner.closes |= peer->reader.progress != HTTP_COMPLETE;
    http_write_response(
        &link->output, &peer->manner,
        &(http_response){.status = status, .headers = headers, .body = text.bytes, .size_bytes = text.size});
    world_buffer_free(&text);
    connection_flush(link);
    await_request(link);
}

// If the path matches, what the pattern's * stands for, which the caller frees.
static char *match(const char *pattern, const char *path)
{
    size_t before = strcspn(pattern, "*");
    if (pattern[before] == 0) {
        return text_equal(pattern, path) ? memory_copy_text("") : NULL;
    }
    const char *ending = pattern + before + 1;
    size_t size = strlen(path);
    if (size < before + strlen(ending) || strncmp(pattern, path, before) != 0 ||
        strcmp(path + size - strlen(ending), ending) != 0) {
        return NULL;
    }
    char *rest = memory_copy_text(path + before);
    rest[size - before - strlen(ending)] = 0;
    return rest;
}

// Calls and WebSockets

static void hand_over(connection *link, connection_transport transport)
{
    http_peer *peer = link->framing_state;
    if (peer->world == NULL) {
        peer->world = http_query(&peer->reader.request, "world");
    }
    if (peer->world != NULL && !address_is_world_name(peer->world)) {
        answer(link, HTTP_STATUS_NOT_FOUND, NULL, "a world's name is " ADDRESS_WORLD_FORM);
        return;
    }
    link->introduction.transport = transport;
    link->introduction.world = peer->world;
    link->introduction.token = http_bearer_token(&peer->reader.request);
    link->framing = transport == CONNECTION_POST ? &post_framing : &upgraded_framing;
    connection_set_deadline(link, transport == CONNECTION_POST ? 0 : link->listener->rules.deadline_ms);
    listener_hand_over(link);
}

// No form can send a token or JSON's type, so this holds even for a browser that leaves out Origin.
static void take_call(connection *link, const http_request *request)
{
    const char *type = text_or_empty(http_header(request, "Content-Type"));
    if (!text_equal(request->method, "POST")) {
        answer(link, HTTP_STATUS_METHOD_NOT_ALLOWED, "Allow: POST\r\n", "send JSON-RPC here with POST");
    } else if (strncasecmp(type, "application/json", strlen("application/json")) != 0 &&
               http_bearer_token(request) == NULL && !link->listener->rules.tokens_configured) {
        answer(link, HTTP_STATUS_UNSUPPORTED_MEDIA_TYPE, NULL, "send the header Content-Type: application/json");
    } else {
        hand_over(link, CONNECTION_POST);
    }
}

static void take_websocket(connection *link, const http_request *request)
{
    if (!http_header_lists(request, "Upgrade", "websocket") || !http_header_lists(request, "Connection", "upgrade") ||
        !http_header_lists(request, "Sec-WebSocket-Version", "13")) {
        answer(link, HTTP_STATUS_UPGRADE_REQUIRED, "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n",
               "open a WebSocket here, of version 13");
    } else if (!text_equal(request->method, "GET") || request->has_body || request->is_old ||
               !handshake_key_is_valid(http_header(request, "Sec-WebSocket-Key"))) {
        answer(link, HTTP_STATUS_BAD_REQUEST, NULL,
               "a WebSocket opens with an HTTP/1.1 GET, with no body and a Sec-WebSocket-Key of 16 bytes");
    } else {
        hand_over(link, CONNECTION_WEBSOCKET);
    }
}

static bool take_conversation(connection *link, const http_request *request)
{
    http_peer *peer = link->framing_state;
    bool upgrades = http_header_lists(request, "Upgrade", "websocket");
    peer->world = match("/worlds/*/rpc", request->path);
    bool is_call = peer->world != NULL || text_equal(request->path, "/rpc");
    if (is_call && !upgrades) {
        take_call(link, request);
        return true;
    }
    if (!is_call) {
        peer->world = match("/worlds/*", request->path);
    }
    bool names_world = peer->world != NULL && strchr(peer->world, '/') == NULL;
    if (is_call || names_world || (upgrades && text_equal(request->path, "/"))) {
        take_websocket(link, request);
        return true;
    }
    return false;
}

// Routes

static void follow_route(connection *link, const http_route *route, const char *rest)
{
    http_peer *peer = link->framing_state;
    http_request *request = &peer->reader.request;
    if (!text_equal(request->method, "GET") && !peer->manner.head_only) {
        answer(link, HTTP_STATUS_METHOD_NOT_ALLOWED, "Allow: GET, HEAD\r\n", "this path takes GET and HEAD");
        return;
    }
    peer->manner.closes |= request->has_body;
    peer->exchange = exchange_begin(link, request, &peer->manner);
    route->handle(peer->exchange, rest, route->context);
}

static void take_route(connection *link, const http_request *request)
{
    ARRAY_EACH(&link->listener->rules.site->routes, route) {
        char *rest = match(route->path, request->path);
        if (rest != NULL) {
            follow_route(link, route, rest);
            free(rest);
            return;
        }
    }
    answer(link, HTTP_STATUS_NOT_FOUND, NULL, "nothing is here; POST to /rpc, or open a WebSocket at /worlds/NAME");
}

// A full daemon is still healthy, and worth watching: a supervisor that heard otherwise would restart it.
static void take_surplus(connection *link, const http_request *request)
{
    http_peer *peer = link->framing_state;
    peer->manner.closes = true;
    if (text_equal(request->path, "/healthz") || text_equal(request->path, "/metrics")) {
        take_route(link, request);
        return;
    }
    world_error why;
    listener_explain_refusal(link, &why);
    answer(link, HTTP_STATUS_SERVICE_UNAVAILABLE, "Retry-After: 1\r\n", why.message);
}

static void take_request(connection *link)
{
    static const char permissions[] = "Access-Control-Allow-Methods: GET, HEAD, POST\r\n"
                                      "Access-Control-Allow-Headers: Authorization, Content-Type\r\n"
                                      "Access-Control-Allow-Private-Network: true\r\n"
                                      "Access-Control-Max-Age: 600\r\n";
    http_peer *peer = link->framing_state;
    const http_request *request = &peer->reader.request;
    const listener_rules *rules = &link->listener->rules;
    peer->manner = (http_manner){.closes = !request->keep_alive, .head_only = text_equal(request->method, "HEAD")};
    origin_verdict verdict;
    world_error error;
    if (!origin_judge(&rules->site->origins, rules->tokens_configured, request, &verdict, &error)) {
        text_mend(error.message);
        peer->manner.closes = true;
        answer(link, http_status_of(error.reason), NULL, error.message);
        return;
    }
    link->introduction = (connection_introduction){.foreign = verdict.foreign, .proxied = verdict.proxied};
    peer->manner.foreign_origin = verdict.foreign ? http_header(request, "Origin") : NULL;
    if (link->surplus) {
        take_surplus(link, request);
    } else if (text_equal(request->method, "OPTIONS")) {
        answer(link, HTTP_STATUS_NO_CONTENT, permissions, NULL);
    } else if (!take_conversation(link, request)) {
        take_route(link, request);
    }
}

// The owner

static void read_request(connection *link)
{
    http_peer *peer = link->framing_state;
    peer_read(peer);
    if (peer->reader.progress == HTTP_FAILED) {
        answer(link, peer->reader.status, NULL, peer->reader.problem);
    } else if (peer->reader.progress != HTTP_READING_HEAD) {
        take_request(link);
    } else if (link->peer_ended) {
        connection_hang_up(link);
    } else {
        connection_read_on(link);
    }
}

static void serve(void *context)
{
    connection *link = context;
    http_peer *peer = link->framing_state;
    if (peer->exchange != NULL) {
        if (exchange_advance(peer->exchange)) {
            peer->exchange = NULL;
            await_request(link);
        }
    } else if (link->deaf) {
        connection_hang_up(link);
    } else if (connection_backlog_bytes(link) == 0 && !uv_is_closing((uv_handle_t *)&link->socket)) {
        read_request(link);
    }
}

static void on_closed(void *context)
{
    const connection *link = context;
    const http_peer *peer = link->framing_state;
    if (peer->exchange != NULL) {
        exchange_abandon(peer->exchange);
    }
}

static void inspect(connection *link)
{
    http_peer *peer = link->framing_state;
    uint64_t now_ms = uv_now(link->socket.loop);
    uint64_t patience_ms = link->surplus ? LISTENER_SURPLUS_MS : link->listener->rules.peer_timeout_ms;
    if (peer->exchange != NULL || connection_backlog_bytes(link) > 0) {
        peer->started_ms = now_ms;
    } else if (now_ms < peer->started_ms + patience_ms) {
        return;
    } else if (peer->reader.head_bytes > 0) {
        answer(link, HTTP_STATUS_REQUEST_TIMEOUT, NULL, "the request came too slowly");
    } else {
        connection_hang_up(link);
    }
}

// The service sends and receives no message, so this has no more than these.
static const framing service_framing = {
    .feed = peer_feed, .inspect = inspect, .free_state = peer_free, .streams = true};

void service_resume(connection *link)
{
    link->framing = &service_framing;
    connection_set_deadline(link, 0);
    connection_adopt(link, (connection_owner){serve, on_closed, link}, NULL);
    await_request(link);
}

void service_take(connection *link)
{
    http_peer *peer = memory_zeroed(1, sizeof *peer);
    peer->input = link->input.buffer;
    peer->input.size -= link->peer_ended; // the newline that the splitter adds to a last line
    link->input = (lines){0};
    link->framing_state = peer;
    service_resume(link);
}
