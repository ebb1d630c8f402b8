// http-parser does the grammar. It delivers everything in pieces, and has no limits of use here.

#include "server/http/reader.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

static int fail(http_reader *reader, int status, const char *problem)
{
    reader->progress = HTTP_FAILED;
    reader->status = status;
    reader->problem = problem;
    return -1;
}

static int on_url(http_parser *parser, const char *text, size_t size)
{
    http_reader *reader = parser->data;
    world_buffer_append(&reader->target, text, size);
    return 0;
}

static void end_value(http_reader *reader)
{
    world_buffer *headers = &reader->request.headers;
    if (reader->in_value) {
        while (headers->bytes[headers->size - 1] == ' ' || headers->bytes[headers->size - 1] == '\t') {
            headers->size--;
        }
        world_buffer_append(headers, "", 1);
        reader->in_value = false;
    }
}

// Fields after a chunked body are passed over, since the head has been judged without them.
static int on_name(http_parser *parser, const char *text, size_t size)
{
    http_reader *reader = parser->data;
    if (reader->progress == HTTP_READING_HEAD) {
        end_value(reader);
        world_buffer_append(&reader->request.headers, text, size);
    }
    return 0;
}

static int on_value(http_parser *parser, const char *text, size_t size)
{
    http_reader *reader = parser->data;
    if (reader->progress != HTTP_READING_HEAD) {
        return 0;
    }
    if (memchr(text, 0, size) != NULL) {
        return fail(reader, HTTP_STATUS_BAD_REQUEST, "a header holds a NUL");
    }
    if (!reader->in_value) {
        world_buffer_append(&reader->request.headers, "", 1);
        reader->in_value = true;
    }
    world_buffer_append(&reader->request.headers, text, size);
    return 0;
}

static bool read_target(http_reader *reader)
{
    const char *target = world_buffer_text(&reader->target);
    struct http_parser_url url = {0};
    if (http_parser_parse_url(target, reader->target.size, 0, &url) != 0) {
        return false;
    }
    http_request *request = &reader->request;
    request->path = url.field_data[UF_PATH].len > 0
                        ? http_decode(target + url.field_data[UF_PATH].off, url.field_data[UF_PATH].len)
                        : memory_copy_text("/");
    if (url.field_data[UF_QUERY].len > 0) {
        request->query = memory_copy_text(target + url.field_data[UF_QUERY].off);
        request->query[url.field_data[UF_QUERY].len] = 0;
    }
    return request->path != NULL && request->path[0] == '/';
}

static int on_head(http_parser *parser)
{
    http_reader *reader = parser->data;
    http_request *request = &reader->request;
    if (!reader->in_value && request->headers.size > 0) {
        return fail(reader, HTTP_STATUS_BAD_REQUEST, "a header has no value");
    }
    end_value(reader);
    request->method = http_method_str((enum http_method)parser->method);
    request->is_old = parser->http_minor == 0;
    request->keep_alive = http_should_keep_alive(parser) != 0 && !request->is_old;
    request->has_body =
        (parser->flags & F_CHUNKED) != 0 || (parser->content_length > 0 && parser->content_length != ULLONG_MAX);
    const char *coding = http_header(request, "Transfer-Encoding");
    if (parser->http_major != 1) {
        return fail(reader, HTTP_STATUS_HTTP_VERSION_NOT_SUPPORTED, "only HTTP/1.0 and HTTP/1.1 are spoken");
    }
    if (coding != NULL && (strcasecmp(coding, "chunked") != 0 || http_header_count(request, "Transfer-Encoding") > 1)) {
        return fail(reader, HTTP_STATUS_NOT_IMPLEMENTED, "the only transfer coding is chunked");
    }
    if (!read_target(reader)) {
        return fail(reader, HTTP_STATUS_BAD_REQUEST, "the path is malformed");
    }
    reader->progress = HTTP_READING_BODY;
    if (request->has_body) {
        http_parser_pause(parser, 1);
    }
    return 0;
}

static int on_body(http_parser *parser, const char *bytes, size_t size)
{
    http_reader *reader = parser->data;
    if (reader->body.size + size > reader->max_body_bytes) {
        return fail(reader, HTTP_STATUS_PAYLOAD_TOO_LARGE, "the body is too long");
    }
    world_buffer_append(&reader->body, bytes, size);
    return 0;
}

static int on_complete(http_parser *parser)
{
    http_reader *reader = parser->data;
    reader->progress = HTTP_COMPLETE;
    http_parser_pause(parser, 1);
    return 0;
}

size_t http_reader_read(http_reader *reader, const char *bytes, size_t size)
{
    static const http_parser_settings settings = {
        .on_url = on_url,
        .on_header_field = on_name,
        .on_header_value = on_value,
        .on_headers_complete = on_head,
        .on_body = on_body,
        .on_message_complete = on_complete,
    };
    if (size == 0 || reader->progress >= HTTP_COMPLETE) {
        return 0;
    }
    if (reader->parser.data == NULL) {
        http_parser_init(&reader->parser, HTTP_REQUEST);
        reader->parser.data = reader;
    }
    if (reader->progress == HTTP_READING_HEAD && size > HTTP_MAX_HEAD_BYTES - reader->head_bytes) {
        size = HTTP_MAX_HEAD_BYTES - reader->head_bytes;
    }
    size_t taken = http_parser_execute(&reader->parser, &settings, bytes, size);
    enum http_errno outcome = HTTP_PARSER_ERRNO(&reader->parser);
    if (outcome == HPE_PAUSED) {
        http_parser_pause(&reader->parser, 0);
    } else if (outcome != HPE_OK && reader->progress != HTTP_FAILED) {
        fail(reader, HTTP_STATUS_BAD_REQUEST, http_errno_description(outcome));
    }
    if (reader->progress == HTTP_READING_HEAD) {
        reader->head_bytes += taken;
        if (reader->head_bytes == HTTP_MAX_HEAD_BYTES) {
            fail(reader, HTTP_STATUS_REQUEST_HEADER_FIELDS_TOO_LARGE, "the request line and headers are over 16 KiB");
        }
    }
    return taken;
}

bool http_reader_expects_too_much(const http_reader *reader)
{
    return reader->request.has_body && (reader->parser.flags & F_CHUNKED) == 0 &&
           reader->parser.content_length > reader->max_body_bytes;
}

void http_reader_free(http_reader *reader)
{
    http_request_free(&reader->request);
    world_buffer_free(&reader->body);
    world_buffer_free(&reader->target);
    *reader = (http_reader){0};
}
