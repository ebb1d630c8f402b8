// The page shows what players wrote to an admin, so it may run nothing but its own script, turn no text into markup,
// reach no other host, and be framed by no other page.

#include "server/inspector/page.h"

#include "base/text.h"
#include "server/http/static_files.h"
#include "server/inspector/files.h"

static const char policy[] = "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
                             "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
                             "frame-ancestors 'none'; require-trusted-types-for 'script'\r\n"
                             "Referrer-Policy: no-referrer\r\n";

static const char how_to_add[] =
    "<!doctype html><html lang=en><meta name=color-scheme content='dark light'><title>worldd</title>\n"
    "<h1>worldd is running, but was built without its inspector</h1>\n"
    "<p>The inspector needs npm, which fetches two packages for it. Install that (on Debian,\n"
    "<code>apt-get install npm</code>), run this in the source folder, and start worldd again:</p>\n"
    "<pre>meson setup --reconfigure -Dinspector=enabled build &amp;&amp; ninja -C build</pre>\n";

static const inspector_file stand_in[] = {{"index.html", sizeof how_to_add - 1, how_to_add}, {0}};

static void serve_file(http_exchange *exchange, const char *rest, void *context)
{
    const char *name = context != NULL ? context : rest;
    const inspector_file *file = inspector_files[0].name != NULL ? inspector_files : stand_in;
    while (file->name != NULL && !text_equal(file->name, name)) {
        file++;
    }
    if (file->name == NULL) {
        exchange_fail(exchange, &(world_error){.reason = WORLD_NOT_FOUND, .message = "the inspector has no such file"});
        return;
    }
    exchange_answer(exchange, &(http_response){.content_type = static_content_type(name),
                                               .headers = policy,
                                               .body = file->bytes,
                                               .size_bytes = file->size_bytes});
}

void inspector_serve(http_site *site)
{
    site_add_route(site, (http_route){"/", serve_file, "index.html"});
    site_add_route(site, (http_route){.path = "/inspector/*", .handle = serve_file});
}
