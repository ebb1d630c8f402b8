// Reads one HTTP request from bytes, however they are cut up. It knows no socket.

#ifndef SERVER_HTTP_READER_H
#define SERVER_HTTP_READER_H

#include <http_parser.h>
#include <world/error.h>

#include "server/http/request.h"

enum { HTTP_MAX_HEAD_BYTES = 16 << 10 };

typedef enum http_progress {
    HTTP_READING_HEAD,
    HTTP_READING_BODY,
    HTTP_COMPLETE,
    HTTP_FAILED,
} http_progress;

// A zeroed one is ready, and so is one that has been freed.
typedef struct http_reader {
    http_progress progress;
    http_request request;
    world_buffer body;
    size_t max_body_bytes; // may be set as late as the end of the head
    int status;            // to answer a failure with
    const char *problem;

    http_parser parser;
    world_buffer target;
    size_t head_bytes;
    bool in_value;
} http_reader;

// Returns how many bytes it took. It stops when `progress` changes, so a head can be judged before its body is read.
size_t http_reader_read(http_reader *reader, const char *bytes, size_t size);

// Whether the head promises more than `max_body_bytes`. Ask before any of the body is read.
bool http_reader_expects_too_much(const http_reader *reader);

void http_reader_free(http_reader *reader);

#endif
