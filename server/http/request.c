// A request has few headers, so they are searched in order.

#include "server/http/request.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

// The value of the next header of that name from `offset` on, which it moves past the value.
static const char *next_header(const http_request *request, const char *name, size_t *offset)
{
    while (*offset < request->headers.size) {
        const char *found = (const char *)request->headers.bytes + *offset;
        const char *value = found + strlen(found) + 1;
        *offset += (size_t)(value - found) + strlen(value) + 1;
        if (strcasecmp(found, name) == 0) {
            return value;
        }
    }
    return NULL;
}

const char *http_header(const http_request *request, const char *name)
{
    return next_header(request, name, &(size_t){0});
}

size_t http_header_count(const http_request *request, const char *name)
{
    size_t count = 0;
    for (size_t offset = 0; next_header(request, name, &offset) != NULL;) {
        count++;
    }
    return count;
}

bool http_header_lists(const http_request *request, const char *name, const char *item)
{
    static const char separators[] = ",; \t";
    size_t offset = 0;
    for (const char *at = next_header(request, name, &offset); at != NULL; at = next_header(request, name, &offset)) {
        while (*at != 0) {
            size_t size = strcspn(at, separators);
            if (size == strlen(item) && strncasecmp(at, item, size) == 0) {
                return true;
            }
            at += size + strspn(at + size, separators);
        }
    }
    return false;
}

const char *http_bearer_token(const http_request *request)
{
    static const char scheme[] = "Bearer ";
    const char *value = http_header(request, "Authorization");
    if (value == NULL || strncasecmp(value, scheme, strlen(scheme)) != 0) {
        return NULL;
    }
    value += strlen(scheme);
    return value + strspn(value, " ");
}

char *http_query(const http_request *request, const char *name)
{
    size_t name_size = strlen(name);
    for (const char *at = request->query; at != NULL && *at != 0;) {
        size_t size = strcspn(at, "&");
        if (strncmp(at, name, name_size) == 0 && at[name_size] == '=') {
            char *value = http_decode(at + name_size + 1, size - name_size - 1);
            return value != NULL ? value : memory_copy_text("");
        }
        at += size + (at[size] == '&');
    }
    return NULL;
}

char *http_decode(const char *text, size_t size)
{
    char *decoded = memory_zeroed(size + 1, 1);
    for (size_t from = 0, to = 0; from < size; from++, to++) {
        if (text[from] != '%') {
            decoded[to] = text[from];
        } else if (from + 2 < size && isxdigit((uint8_t)text[from + 1]) && isxdigit((uint8_t)text[from + 2])) {
            decoded[to] = (char)strtoul((char[]){text[from + 1], text[from + 2], 0}, NULL, 16);
            from += 2;
        }
        if (decoded[to] == 0) {
            free(decoded);
            return NULL;
        }
    }
    return decoded;
}

void http_request_free(http_request *request)
{
    free(request->path);
    free(request->query);
    world_buffer_free(&request->headers);
    *request = (http_request){0};
}
