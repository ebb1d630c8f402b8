#include "server/monitor/monitor.h"

#include "server/auth/secret_file.h"
#include "server/monitor/metrics.h"
#include "server/monitor/options.h"

enum { DEFAULT_STUCK_SECONDS = 10 }; // for a command without these options

const cli_option monitor_options[] = {
    {.name = "metrics-token-file", .value = "FILE", .description = "A token that may read /metrics, and nothing else."},
    {.name = "stuck-after",
     .value = "SECONDS",
     .initial = "10",
     .description = "Fail /healthz while a thread's loop has been overdue for this long."},
    {0},
};

static void answer_check(http_exchange *exchange, const char *trouble)
{
    exchange_answer_text(exchange, trouble != NULL ? 503 : 200, NULL, trouble != NULL ? trouble : "ok\n");
}

// If the listener's own loop is stuck, nothing answers, which fails a probe as well.
static const char *why_unhealthy(const monitor *self)
{
    ARRAY_EACH(&self->worlds->workers, each) {
        if ((double)meters_stall_ns(&(*each)->meters) / 1e9 > self->stuck_seconds) {
            return "a thread is stuck\n";
        }
    }
    return NULL;
}

static bool has_stalled_world(const roster *worlds)
{
    ARRAY_EACH(&worlds->listings, each) {
        if ((*each)->hosted && (*each)->gauges.recording.stalled) {
            return true;
        }
    }
    return false;
}

static const char *why_not_ready(const monitor *self)
{
    const struct {
        bool holds;
        const char *why;
    } obstacles[] = {
        {self->worlds->stopping, "shutting down\n"},
        {self->worlds->drain.begun, "draining\n"},
        {!self->worlds->started, "starting\n"},
        {has_stalled_world(self->worlds), "a recording cannot be written\n"},
    };
    for (size_t i = 0; i < WORLD_COUNT(obstacles); i++) {
        if (obstacles[i].holds) {
            return obstacles[i].why;
        }
    }
    return why_unhealthy(self);
}

static void serve_health(http_exchange *exchange, const char *rest, void *context)
{
    answer_check(exchange, why_unhealthy(context));
}

static void serve_readiness(http_exchange *exchange, const char *rest, void *context)
{
    answer_check(exchange, why_not_ready(context));
}

static bool may_scrape(const monitor *self, const http_exchange *exchange)
{
    connection_introduction how = exchange_introduce(exchange);
    return authority_trusts(self->worlds->authority, &how) ||
           (self->scraper.admin_token != NULL && authority_trusts(&self->scraper, &how));
}

static void serve_metrics(http_exchange *exchange, const char *rest, void *context)
{
    const monitor *self = context;
    if (!may_scrape(self, exchange)) {
        exchange_answer_text(exchange, 401, "WWW-Authenticate: Bearer\r\n",
                             "give the metrics token or the admin token as a bearer token\n");
        return;
    }
    world_buffer text = {0};
    metrics_write(self->worlds, &text);
    exchange_answer(
        exchange, &(http_response){.content_type = METRICS_CONTENT_TYPE, .body = text.bytes, .size_bytes = text.size});
    world_buffer_free(&text);
}

bool monitor_open(monitor *self, const roster *worlds, http_site *site, world_error *error)
{
    *self = (monitor){.worlds = worlds, .stuck_seconds = DEFAULT_STUCK_SECONDS};
    site_add_route(site, (http_route){"/metrics", serve_metrics, self});
    site_add_route(site, (http_route){"/healthz", serve_health, self});
    site_add_route(site, (http_route){"/readyz", serve_readiness, self});
    return (worlds->authority->admin_token != NULL ||
            cli_refuse_given(worlds->given, (const char *const[]){"metrics-token-file", NULL},
                             "needs --token-file, without which local clients are admins anyway", error)) &&
           cli_number(worlds->given, "stuck-after", 0.1, 86400, &self->stuck_seconds, error) &&
           secret_file_read(worlds->given, "metrics-token-file", &self->scraper.admin_token, error);
}

void monitor_close(monitor *self)
{
    authority_close(&self->scraper);
}
