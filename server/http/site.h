// What the port offers over HTTP, and to whom. It is set up before the loop runs, and only read from then on.

#ifndef SERVER_HTTP_SITE_H
#define SERVER_HTTP_SITE_H

#include "server/cli/cli.h"
#include "server/http/exchange.h"
#include "server/http/origin.h"
#include "server/net/listener.h"

// Answers GET and HEAD, for requests that have passed the checks of Origin and Host.
typedef struct http_route {
    const char *path; // in which one * stands for any text, such as "/game/*"

    // Called on the listener's loop. `rest` is what the * stood for, and lasts for this call.
    void (*handle)(http_exchange *exchange, const char *rest, void *context);
    void *context;
} http_route;

typedef struct http_site {
    origin_list origins;
    ARRAY(http_route) routes;
} http_site;

// Reads site_options, and puts the site in the rules. Free it even if this fails, and only after the loop has ended.
bool site_open(http_site *site, const cli_call *given, listener_rules *rules, world_error *error);

// The first that matches is used. A build without HTTP never calls one.
void site_add_route(http_site *site, http_route route);

void site_free(http_site *site);

#endif
