// The head of an HTTP request. A zeroed one is empty.

#ifndef SERVER_HTTP_REQUEST_H
#define SERVER_HTTP_REQUEST_H

#include <world/buffer.h>

typedef struct http_request {
    const char *method;
    char *path;           // decoded, and beginning with a slash
    char *query;          // as it was sent, or NULL
    world_buffer headers; // each name and each value ends with a NUL
    bool has_body;
    bool keep_alive;
    bool is_old; // HTTP/1.0
} http_request;

// The first value of that name, in any case, or NULL.
const char *http_header(const http_request *request, const char *name);

size_t http_header_count(const http_request *request, const char *name);

// Whether a header that is a list, such as Connection, holds this item, in any case.
bool http_header_lists(const http_request *request, const char *name, const char *item);

// What follows "Authorization: Bearer", or NULL.
const char *http_bearer_token(const http_request *request);

// A parameter of the query, decoded, or NULL. One that does not decode is empty. The caller frees it.
char *http_query(const http_request *request, const char *name);

// Undoes percent-encoding. NULL if that is malformed or gives a NUL. The caller frees it.
char *http_decode(const char *text, size_t size);

void http_request_free(http_request *request);

#endif
