// The options of the port.

#include "server/http/site.h"

#include <string.h>

#include "server/http/options.h"
#include "server/http/service.h"
#include "server/http/static_files.h"

enum { SECOND_MS = 1000 };

const cli_option site_options[] = {
    {.name = "allow-origin",
     .value = "ORIGIN",
     .repeatable = true,
     .description = "Admit pages from this site, such as https://game.example. Commas separate several."},
    {.name = "static", .value = "DIR", .description = "Serve this folder's files over HTTP, under /game/."},
    {.name = "peer-timeout",
     .value = "SECONDS",
     .initial = "30",
     .description = "Drop a peer that has been dead, or slow with an HTTP request, for this long."},
    {0},
};

static bool allow_origins(http_site *site, const char *list, world_error *error)
{
    static const char separators[] = ", ";
    world_buffer origin = {0};
    bool allowed = true;
    while (allowed && *list != 0) {
        size_t size = strcspn(list, separators);
        origin.size = 0;
        world_buffer_append(&origin, list, size);
        allowed = origin_allow(&site->origins, world_buffer_text(&origin), error);
        list += size + strspn(list + size, separators);
    }
    world_buffer_free(&origin);
    return allowed;
}

static bool check_available(const cli_call *given, const char *option, const listener_rules *rules, world_error *error)
{
    if (rules->take_http != NULL || !cli_given(given, option)) {
        return true;
    }
    world_error_set(error, WORLD_UNSUPPORTED, "this worldd was built without HTTP");
    return cli_blame(given, option, error);
}

bool site_open(http_site *site, const cli_call *given, listener_rules *rules, world_error *error)
{
#ifdef WITH_HTTP
    rules->take_http = service_take;
#endif
    rules->site = site;
    double seconds = 0;
    if (!cli_number(given, "peer-timeout", 0.2, 3600, &seconds, error) ||
        !check_available(given, "allow-origin", rules, error) || !check_available(given, "static", rules, error)) {
        return false;
    }
    rules->peer_timeout_ms = (uint64_t)(seconds * SECOND_MS);
    for (size_t i = 0; cli_text_at(given, "allow-origin", i) != NULL; i++) {
        if (!allow_origins(site, cli_text_at(given, "allow-origin", i), error)) {
            return cli_blame(given, "allow-origin", error);
        }
    }
    return !cli_given(given, "static") || static_files_serve(site, cli_text(given, "static"), error) ||
           cli_blame(given, "static", error);
}

void site_add_route(http_site *site, http_route route)
{
    array_push(&site->routes, route);
}

void site_free(http_site *site)
{
    origin_list_free(&site->origins);
    array_free(&site->routes);
}
