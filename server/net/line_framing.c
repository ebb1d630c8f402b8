// JSON lines, which every connection starts with.

#include <string.h>

#include "base/buffer.h"
#include "protocol/rpc.h"
#include "server/net/framing.h"
#include "server/net/listener.h"

enum { MIB = 1 << 20 };

void framing_explain_size(const connection *link, const char *what, world_error *error)
{
    size_t limit = link->max_message_bytes;
    bool whole = limit % MIB == 0;
    world_error_set(error, WORLD_LIMIT, "the %s is too long: the limit is %zu %s", what, whole ? limit / MIB : limit,
                    whole ? "MiB" : "bytes");
}

static size_t feed(connection *link, const char *bytes, size_t size)
{
    if (link->peer_ended) {
        lines_end(&link->input);
    } else if (size > 0) {
        lines_feed(&link->input, bytes, size);
    }
    return lines_waiting_bytes(&link->input);
}

static void refuse_http(connection *link, const char *status)
{
    static const char body[] = "This connection is read as JSON-RPC 2.0, one message a line, and not as HTTP.\n";
    world_buffer_print(&link->output,
                       "HTTP/1.1 %s\r\nContent-Type: text/plain\r\nContent-Length: %zu\r\n"
                       "Connection: close\r\n\r\n%s",
                       status, strlen(body), body);
    connection_flush(link);
    connection_hang_up(link);
}

static connection_input receive(connection *link, const char **text, size_t *size, world_error *error)
{
    link->input.max_bytes = link->max_message_bytes;
    switch (lines_next(&link->input, text, size)) {
    case LINES_LINE:
        return CONNECTION_MESSAGE;
    case LINES_TOO_LONG:
        framing_explain_size(link, "line", error);
        return CONNECTION_REFUSED;
    case LINES_HTTP:
        refuse_http(link, "400 Bad Request");
        return CONNECTION_ENDED;
    default:
        return CONNECTION_WAITING;
    }
}

static void append(connection *link, const void *bytes, size_t size, bool binary)
{
    world_buffer_append(&link->output, bytes, size);
    buffer_put_byte(&link->output, '\n');
}

static void append_ending(connection *link, const framing_ending *ending)
{
    if (ending->why != NULL) {
        world_buffer complaint = {0};
        rpc_write_complaint(&complaint, ending->why);
        append(link, complaint.bytes, complaint.size, false);
        world_buffer_free(&complaint);
    }
}

// No request in JSON opens with a word, so a peer that stops in one is slow with a request line.
static void inspect(connection *link)
{
    uint64_t now_ms = uv_now(link->socket.loop);
    if (link->input.opening != LINES_OPENING_WORD && link->input.opening != LINES_OPENING_WORDS) {
        return;
    }
    if (link->doubted_ms == 0) {
        link->doubted_ms = now_ms;
    } else if (now_ms - link->doubted_ms >= link->listener->rules.peer_timeout_ms) {
        refuse_http(link, "408 Request Timeout");
    }
}

const framing line_framing = {
    .feed = feed,
    .receive = receive,
    .append = append,
    .append_ending = append_ending,
    .inspect = inspect,
};
