// Every response states its length, so none needs chunks or a close to end it.

#include "server/http/response.h"

#include <inttypes.h>

#include "base/text.h"

enum { STATUS_OK = 200, STATUS_NO_CONTENT = 204 };

static const char *phrase_of(int status)
{
    static const struct {
        int status;
        const char *phrase;
    } phrases[] = {
        {200, "OK"},
        {204, "No Content"},
        {302, "Found"},
        {400, "Bad Request"},
        {401, "Unauthorized"},
        {403, "Forbidden"},
        {404, "Not Found"},
        {405, "Method Not Allowed"},
        {408, "Request Timeout"},
        {413, "Content Too Large"},
        {415, "Unsupported Media Type"},
        {426, "Upgrade Required"},
        {429, "Too Many Requests"},
        {431, "Request Header Fields Too Large"},
        {501, "Not Implemented"},
        {503, "Service Unavailable"},
        {505, "HTTP Version Not Supported"},
    };
    for (size_t i = 0; i < WORLD_COUNT(phrases); i++) {
        if (phrases[i].status == status) {
            return phrases[i].phrase;
        }
    }
    return "";
}

int http_status_of(world_reason reason)
{
    switch (reason) {
    case WORLD_FORBIDDEN:
        return 403;
    case WORLD_NOT_FOUND:
        return 404;
    case WORLD_LIMIT:
        return 429;
    case WORLD_UNAVAILABLE:
    case WORLD_DAMAGED:
        return 503;
    default:
        return 400;
    }
}

void http_write_head(world_buffer *out, const http_manner *manner, const http_response *response)
{
    int status = response->status != 0 ? response->status : STATUS_OK;
    world_buffer_print(out, "HTTP/1.1 %d %s\r\n", status, phrase_of(status));
    if (status != STATUS_NO_CONTENT) {
        world_buffer_print(out,
                           "Content-Type: %s\r\nContent-Length: %" PRIu64 "\r\nX-Content-Type-Options: nosniff\r\n",
                           response->content_type != NULL ? response->content_type : "text/plain; charset=utf-8",
                           response->size_bytes);
    }
    if (manner->foreign_origin != NULL) {
        world_buffer_print(out, "Access-Control-Allow-Origin: %s\r\n", manner->foreign_origin);
    }
    world_buffer_print(out, "Cache-Control: no-cache\r\nVary: Origin\r\n%s%s\r\n", text_or_empty(response->headers),
                       manner->closes ? "Connection: close\r\n" : "");
}

void http_write_response(world_buffer *out, const http_manner *manner, const http_response *response)
{
    http_write_head(out, manner, response);
    if (!manner->head_only && response->size_bytes > 0) {
        world_buffer_append(out, response->body, response->size_bytes);
    }
}
