// An exchange is busy while a route or a read of its file has it. The loop then touches nothing in it but `link` and
// `busy`, which nobody else does.

#include "server/http/exchange.h"

#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "server/net/framing.h"
#include "server/net/hub.h"

enum { PIECE_BYTES = 256 << 10 };

struct http_exchange {
    connection *link; // NULL once it has closed
    bool busy;
    hub *home;
    http_request request;
    http_manner manner;

    world_buffer ready; // to send next
    int descriptor;
    uint64_t offset, size_bytes; // of the file
    uv_fs_t read;
};

static void exchange_free(http_exchange *exchange)
{
    if (exchange->descriptor >= 0) {
        close(exchange->descriptor);
    }
    http_request_free(&exchange->request);
    world_buffer_free(&exchange->ready);
    free(exchange);
}

static void take_back(void *context)
{
    http_exchange *exchange = context;
    exchange->busy = false;
    if (exchange->link != NULL) {
        connection_wake(exchange->link);
    } else {
        exchange_free(exchange);
    }
}

static void hand_back(http_exchange *exchange)
{
    if (!hub_post(exchange->home, (hub_errand){take_back, exchange})) {
        exchange_free(exchange);
    }
}

const http_request *exchange_request(const http_exchange *exchange)
{
    return &exchange->request;
}

uv_loop_t *exchange_loop(const http_exchange *exchange)
{
    return exchange->home->turns.loop;
}

connection_introduction exchange_introduce(const http_exchange *exchange)
{
    return (connection_introduction){.token = http_bearer_token(exchange_request(exchange)),
                                     .foreign = exchange->manner.foreign_origin != NULL};
}

void exchange_answer(http_exchange *exchange, const http_response *response)
{
    http_write_response(&exchange->ready, &exchange->manner, response);
    hand_back(exchange);
}

void exchange_answer_file(http_exchange *exchange, const http_response *response, int descriptor)
{
    http_write_head(&exchange->ready, &exchange->manner, response);
    exchange->descriptor = descriptor;
    exchange->size_bytes = exchange->manner.head_only ? 0 : response->size_bytes;
    hand_back(exchange);
}

void exchange_answer_text(http_exchange *exchange, int status, const char *headers, const char *text)
{
    exchange_answer(exchange,
                    &(http_response){.status = status, .headers = headers, .body = text, .size_bytes = strlen(text)});
}

void exchange_fail(http_exchange *exchange, const world_error *why)
{
    world_buffer text = {0};
    world_buffer_print(&text, "%s\n", why->message);
    exchange_answer_text(exchange, http_status_of(why->reason), NULL, world_buffer_text(&text));
    world_buffer_free(&text);
}

http_exchange *exchange_begin(connection *link, http_request *request, const http_manner *manner)
{
    http_exchange *exchange = memory_allocate(sizeof *exchange);
    *exchange = (http_exchange){
        .link = link, .busy = true, .home = link->hub, .request = *request, .manner = *manner, .descriptor = -1};
    *request = (http_request){0};
    return exchange;
}

static void on_piece(uv_fs_t *read)
{
    http_exchange *exchange = read->data;
    if (read->result > 0) {
        exchange->ready.size = (size_t)read->result;
        exchange->offset += exchange->ready.size;
    } else if (exchange->link != NULL) {
        connection_cut_off(exchange->link, "the file that it asked for could not be read to its end");
    }
    uv_fs_req_cleanup(read);
    take_back(exchange);
}

static void read_piece(http_exchange *exchange)
{
    uint64_t left_bytes = exchange->size_bytes - exchange->offset;
    size_t size = left_bytes < PIECE_BYTES ? left_bytes : PIECE_BYTES;
    uv_buf_t piece = {.base = (char *)world_buffer_reserve(&exchange->ready, size), .len = size};
    exchange->busy = true;
    exchange->read.data = exchange;
    INVARIANT(uv_fs_read(exchange_loop(exchange), &exchange->read, exchange->descriptor, &piece, 1,
                         (int64_t)exchange->offset, on_piece) == 0);
}

bool exchange_advance(http_exchange *exchange)
{
    connection *link = exchange->link;
    if (exchange->busy || connection_backlog_bytes(link) > PIECE_BYTES || uv_is_closing((uv_handle_t *)&link->socket)) {
        return false;
    }
    world_buffer_append(&link->output, exchange->ready.bytes, exchange->ready.size);
    exchange->ready.size = 0;
    connection_flush(link);
    if (exchange->offset < exchange->size_bytes) {
        read_piece(exchange);
        return false;
    }
    exchange_free(exchange);
    return true;
}

void exchange_abandon(http_exchange *exchange)
{
    exchange->link = NULL;
    if (!exchange->busy) {
        exchange_free(exchange);
    }
}
