// What a client sends, as JSON lines, a POST or a WebSocket, is cut into messages and run as commands of a world.
// A request whose id is text comes from a player, and any other from an admin. A tick follows each notification.

#include <stdlib.h>
#include <world/level_file.h>

#include "base/text.h"
#include "protocol/lines.h"
#include "protocol/rpc.h"
#include "server/http/handshake.h"
#include "server/http/origin.h"
#include "server/http/reader.h"
#include "server/http/websocket.h"
#include "tests/fuzz/fuzz.h"

enum { MAX_MESSAGE_BYTES = 16 << 10, PIECE_BYTES = 61 };

typedef struct server {
    world *world; // made at the first sound request
    uint64_t loads_seen;
} server;

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    return fuzz_mutate_json(bytes, size, room, seed);
}

static void call(server *self, const rpc_request *given, world_buffer *outcome)
{
    world *w = self->world = self->world != NULL ? self->world : fuzz_world();
    world_request request = {.method = given->method, .params = given->params};
    if (given->envelope.id != NULL && given->envelope.id[0] == '"') {
        request.player = "ann";
        request.role = WORLD_PLAYER;
    }
    world_writer result = {0};
    if (world_call_with_files(w, SOURCE_ROOT, &request, &result)) {
        rpc_write_result(outcome, world_writer_value(&result));
    } else {
        rpc_write_outcome(outcome, (world_value){0}, world_last_error(w));
    }
    world_writer_free(&result);
    if (given->envelope.id == NULL) {
        world_deliver_loads(w, SOURCE_ROOT, &self->loads_seen);
        world_step(w);
    }
}

static void answer(server *self, const char *text, size_t size)
{
    rpc_message message = {0};
    world_buffer outcome = {0};
    world_buffer reply = {0};
    rpc_message_parse(&message, text, size);
    for (rpc_request request; rpc_message_next(&message, &request); outcome.size = 0) {
        if (request.code != 0) {
            rpc_write_error(&outcome, request.code, request.error);
        } else {
            call(self, &request, &outcome);
        }
        if (rpc_write_reply(&reply, &request.envelope, world_buffer_text(&outcome))) {
            INVARIANT(text_valid_prefix((const char *)reply.bytes, reply.size) == reply.size);
        }
    }
    world_buffer_free(&reply);
    world_buffer_free(&outcome);
    rpc_message_free(&message);
}

static size_t piece_of(size_t left_bytes)
{
    return left_bytes < PIECE_BYTES ? left_bytes : PIECE_BYTES;
}

static void serve_websocket(server *self, const char *bytes, size_t size)
{
    websocket_reader reader = {.max_message_bytes = MAX_MESSAGE_BYTES};
    websocket_event event = WEBSOCKET_NOTHING;
    for (size_t at = 0; at < size && event != WEBSOCKET_CLOSE; at += PIECE_BYTES) {
        reader.bytes = bytes + at;
        reader.size = piece_of(size - at);
        do {
            event = websocket_read(&reader);
            if (event == WEBSOCKET_MESSAGE) {
                answer(self, world_buffer_text(&reader.message), reader.message.size);
            }
        } while (event == WEBSOCKET_MESSAGE || event == WEBSOCKET_PING);
    }
    websocket_reader_free(&reader);
}

static void serve_http(server *self, const char *bytes, size_t size)
{
    http_reader reader = {.max_body_bytes = MAX_MESSAGE_BYTES};
    size_t at = 0;
    while (at < size && reader.progress < HTTP_COMPLETE) {
        at += http_reader_read(&reader, bytes + at, piece_of(size - at));
    }
    const http_request *request = &reader.request;
    world_error error;
    if (reader.progress == HTTP_COMPLETE &&
        origin_judge(&(origin_list){0}, http_bearer_token(request) != NULL, request, &(origin_verdict){0}, &error)) {
        free(http_query(request, "world"));
        const char *key = http_header(request, "Sec-WebSocket-Key");
        if (http_header_lists(request, "Connection", "upgrade") && handshake_key_is_valid(key)) {
            handshake_prove(key);
            serve_websocket(self, bytes + at, size - at);
        } else {
            answer(self, world_buffer_text(&reader.body), reader.body.size);
        }
    }
    http_reader_free(&reader);
}

static lines_status answer_lines(server *self, lines *splitter)
{
    const char *text = NULL;
    size_t size = 0;
    lines_status status = lines_next(splitter, &text, &size);
    for (; status == LINES_LINE || status == LINES_TOO_LONG; status = lines_next(splitter, &text, &size)) {
        if (status == LINES_LINE) {
            answer(self, text, size);
        }
    }
    return status;
}

void fuzz_one(const uint8_t *bytes, size_t size)
{
    server self = {0};
    lines splitter = {.max_bytes = MAX_MESSAGE_BYTES};
    for (size_t at = 0; at < size && answer_lines(&self, &splitter) != LINES_HTTP; at += PIECE_BYTES) {
        lines_feed(&splitter, (const char *)bytes + at, piece_of(size - at));
    }
    lines_end(&splitter);
    if (answer_lines(&self, &splitter) == LINES_HTTP) {
        serve_http(&self, (const char *)bytes, size);
    }
    lines_free(&splitter);
    if (self.world != NULL) {
        fuzz_play(self.world);
        world_destroy(self.world);
    }
}
