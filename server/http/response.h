// An HTTP response, and how it is written.

#ifndef SERVER_HTTP_RESPONSE_H
#define SERVER_HTTP_RESPONSE_H

#include <world/error.h>

#include "server/http/request.h"

typedef struct http_response {
    int status;               // 200 by default
    const char *content_type; // plain text by default
    const char *headers;      // further lines, each ending with CRLF; may be NULL
    const void *body;
    uint64_t size_bytes;
} http_response;

// What the request decides about its response.
typedef struct http_manner {
    const char *foreign_origin; // the admitted origin that may read it, or NULL
    bool closes;
    bool head_only;
} http_manner;

void http_write_head(world_buffer *out, const http_manner *manner, const http_response *response);
void http_write_response(world_buffer *out, const http_manner *manner, const http_response *response);

int http_status_of(world_reason reason);

#endif
