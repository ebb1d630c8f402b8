// Allowed origins are kept as a browser writes them, so that judging one is comparing text.

#include "server/http/origin.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

enum { LOOPBACK_NETWORK = 127 };

// What follows the prefix, or NULL.
static const char *after(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static void drop_suffix(char *text, const char *suffix)
{
    size_t size = strlen(text);
    if (size > strlen(suffix) && text_equal(text + size - strlen(suffix), suffix)) {
        text[size - strlen(suffix)] = 0;
    }
}

static bool is_origin(const char *text)
{
    size_t scheme_size = strspn(text, LETTERS_AND_DIGITS "+-.");
    const char *host = scheme_size > 0 ? after(text + scheme_size, "://") : NULL;
    return host != NULL && host[0] != 0 && host[strspn(host, LETTERS_AND_DIGITS "-._:[]")] == 0;
}

bool origin_allow(origin_list *origins, const char *text, world_error *error)
{
    char *origin = memory_copy_text(text);
    array_push(&origins->allowed, origin);
    drop_suffix(origin, "/");
    if (after(origin, "http://") != NULL) {
        drop_suffix(origin, ":80");
    } else if (after(origin, "https://") != NULL) {
        drop_suffix(origin, ":443");
    }
    return is_origin(origin) || text_equal(origin, "*") ||
           world_error_set(error, WORLD_INVALID,
                           "expected an origin with no path, such as https://game.example or http://localhost:5173, "
                           "or *, not \"%.100s\"",
                           text);
}

void origin_list_free(origin_list *origins)
{
    ARRAY_EACH(&origins->allowed, origin) {
        free(*origin);
    }
    array_free(&origins->allowed);
}

static bool is_allowed(const origin_list *origins, const char *origin)
{
    ARRAY_EACH(&origins->allowed, allowed) {
        if (strcasecmp(*allowed, origin) == 0 || text_equal(*allowed, "*")) {
            return is_origin(origin);
        }
    }
    return false;
}

// The daemon has no TLS, so a page of its own is https only behind a proxy.
static bool is_own(const char *origin, const char *host, bool may_be_proxied)
{
    const char *authority = after(origin, "http://");
    if (authority == NULL && may_be_proxied) {
        authority = after(origin, "https://");
    }
    return authority != NULL && host != NULL && strcasecmp(authority, host) == 0;
}

static bool names_loopback(const char *host)
{
    size_t size = host[0] == '[' ? strcspn(host, "]") + (strchr(host, ']') != NULL) : strcspn(host, ":");
    const char *port = host + size;
    char name[INET_ADDRSTRLEN];
    if (size >= sizeof name || (port[0] != 0 && (port[0] != ':' || port[1 + strspn(port + 1, "0123456789")] != 0))) {
        return false;
    }
    snprintf(name, sizeof name, "%.*s", (int)size, host);
    uint8_t address[4];
    return strcasecmp(name, "localhost") == 0 || text_equal(name, "[::1]") ||
           (inet_pton(AF_INET, name, address) == 1 && address[0] == LOOPBACK_NETWORK);
}

static bool is_proxied(const http_request *request)
{
    static const char *const traces[] = {"Forwarded",         "Via",      "X-Forwarded-For", "X-Forwarded-Host",
                                         "X-Forwarded-Proto", "X-Real-IP"};
    for (size_t i = 0; i < WORLD_COUNT(traces); i++) {
        if (http_header(request, traces[i]) != NULL) {
            return true;
        }
    }
    return false;
}

static bool check_headers(const http_request *request, world_error *error)
{
    static const char *const single[] = {"Host", "Origin", "Authorization"};
    for (size_t i = 0; i < WORLD_COUNT(single); i++) {
        if (http_header_count(request, single[i]) > 1) {
            return world_error_set(error, WORLD_INVALID, "the request has more than one %s header", single[i]);
        }
    }
    return request->is_old || http_header(request, "Host") != NULL ||
           world_error_set(error, WORLD_INVALID, "the request has no Host header");
}

bool origin_judge(const origin_list *origins, bool tokens_configured, const http_request *request,
                  origin_verdict *verdict, world_error *error)
{
    const char *host = http_header(request, "Host");
    const char *origin = http_header(request, "Origin");
    verdict->proxied = is_proxied(request);
    verdict->foreign = origin != NULL && !is_own(origin, host, tokens_configured);
    if (!check_headers(request, error)) {
        return false;
    }
    if (!tokens_configured && verdict->proxied) {
        return world_error_set(error, WORLD_FORBIDDEN,
                               "the request came through a proxy, which needs a daemon with --token-file");
    }
    if (!tokens_configured && host != NULL && !names_loopback(host)) {
        return world_error_set(error, WORLD_FORBIDDEN,
                               "the host \"%.100s\" needs a daemon with --token-file; use localhost or 127.0.0.1",
                               host);
    }
    if (verdict->foreign && !is_allowed(origins, origin)) {
        return world_error_set(error, WORLD_FORBIDDEN, "pages from \"%.100s\" are not admitted; %s", origin,
                               is_origin(origin) ? "see --allow-origin" : "serve the page over HTTP, as with --static");
    }
    return true;
}
