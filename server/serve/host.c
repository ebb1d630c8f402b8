// While it starts, the first loop already answers over HTTP, so the slow work is done in the pool. No room opens until
// all can.
//
// Shutting down goes inward and then outward: the listener closes, each room answers what is pending and completes its
// recording, the data folder is given up, and only then do the connections close. Each loop ends when its own have.

#include "server/serve/host.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/memory.h"
#include "server/daemon/caller.h"
#include "server/http/site.h"
#include "server/inspector/page.h"
#include "server/monitor/monitor.h"
#include "server/net/pool.h"
#include "server/rooms/archive.h"
#include "server/rooms/entrance.h"
#include "server/serve/anteroom.h"

enum { DESCRIPTORS_PER_THREAD = 4, SLOW_START_MS = 1000, SIGNALLED_STATUS = 128 };

// Syncs wait for the disk and not for a core, so many worlds want more threads than libuv's four.
static const char pool_size[] = "16";

static const int stop_signals[] = {SIGINT, SIGTERM};

struct host {
    uv_signal_t signals[WORLD_COUNT(stop_signals)];
    listener listener;
    http_site site;
    authority authority;
    roster roster;
    monitor monitor;
    anteroom anteroom;
    uv_timer_t slow_start;
    bool has_port;
};

static void on_arrived(caller *client, const world_error *failure)
{
    if (failure != NULL) {
        connection_refuse(client->link, failure);
    }
}

static void on_accepted(connection *link, void *context)
{
    host *daemon = context;
    if (!daemon->roster.started) {
        anteroom_enter(&daemon->anteroom, link);
        return;
    }
    caller *client = caller_start(roster_first_room(&daemon->roster), link);
    const char *name = connection_introduce(link)->world;
    world_error error;
    if (name != NULL && !client->expelled && entrance_move(client, name, on_arrived, &error) == JOURNEY_REFUSED) {
        connection_refuse(link, &error);
    }
}

static void on_stopping(void *context)
{
    host *daemon = context;
    listener_close(&daemon->listener);
}

static void on_signal(uv_signal_t *handle, int number)
{
    host *daemon = handle->data;
    // A start cannot be interrupted, but is safe to kill. The first process of a container survives the `raise`.
    if (!daemon->roster.started) {
        signal(number, SIG_DFL);
        raise(number);
        _exit(SIGNALLED_STATUS + number);
    }
    double drain_seconds = daemon->roster.options->drain_seconds;
    // A second one does not cut the drain short, since supervisors may repeat themselves.
    if (number == SIGTERM && drain_seconds > 0) {
        drain_begin(&daemon->roster, drain_seconds);
    } else {
        roster_shut_down(&daemon->roster, NULL);
    }
}

static void watch_signals(host *daemon)
{
    for (size_t i = 0; i < WORLD_COUNT(stop_signals) && daemon->signals[i].data == NULL; i++) {
        INVARIANT(uv_signal_init(&daemon->roster.home->loop, &daemon->signals[i]) == 0);
        daemon->signals[i].data = daemon;
        uv_signal_start(&daemon->signals[i], on_signal, stop_signals[i]);
        uv_unref((uv_handle_t *)&daemon->signals[i]);
    }
}

static void on_slow_start(uv_timer_t *timer)
{
    const host *daemon = timer->data;
    cli_note("still starting; clients of %s wait", daemon->listener.address.text);
}

bool host_read_address(const cli_call *given, struct sockaddr_storage *address, world_error *error)
{
    if (!address_resolve(cli_text(given, "listen"), address, error)) {
        return cli_blame(given, "listen", error);
    }
    if (!address_is_loopback(address) && !cli_given(given, "token-file")) {
        world_error_set(error, WORLD_FORBIDDEN,
                        "%s is not a loopback address, and with no token anyone who connects is an admin; use %s, or "
                        "--token-file",
                        address_format(address).text, ADDRESS_DEFAULT);
        return cli_blame(given, "listen", error);
    }
    return true;
}

// A recording needs a descriptor. Where there are too few for everything, worlds get a quarter, so that neither they
// nor connections can shut the other out.
static void share_descriptors(listener *door, host_options *options)
{
    struct rlimit limit;
    INVARIANT(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    size_t for_threads = (options->threads - 1) * DESCRIPTORS_PER_THREAD;
    rlim_t wanted = limit.rlim_cur + options->max_worlds + for_threads;
    if (limit.rlim_cur == RLIM_INFINITY || setrlimit(RLIMIT_NOFILE, &(struct rlimit){wanted, limit.rlim_max}) == 0) {
        return;
    }
    door->max_connections -= for_threads < door->max_connections / 2 ? for_threads : door->max_connections / 2;
    if (options->max_worlds > door->max_connections / 4 + 1) {
        options->max_worlds = door->max_connections / 4 + 1;
        cli_note("the limit on open files allows %zu worlds", options->max_worlds);
    }
    door->max_connections -= options->max_worlds - 1;
}

host *host_create(const cli_call *given, const struct sockaddr_storage *address, host_options *options,
                  world_error *error)
{
    // A peer that has gone and a file that cannot grow are errors to handle, not reasons to die.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    setenv("UV_THREADPOOL_SIZE", pool_size, false);

    host *daemon = memory_zeroed(1, sizeof *daemon);
    daemon->roster = (roster){.given = given,
                              .options = options,
                              .on_stopping = on_stopping,
                              .context = daemon,
                              .authority = &daemon->authority};
    listener_rules rules = {0};
    if (!authority_open(&daemon->authority, given, &rules, error)) {
        authority_close(&daemon->authority);
        free(daemon);
        return NULL;
    }
    if (!roster_open(&daemon->roster, error)) {
        host_destroy(daemon);
        return NULL;
    }
    worker *home = daemon->roster.home;
    daemon->listener = (listener){.hub = &home->hub, .rules = rules, .accepted = on_accepted, .context = daemon};
    if (!site_open(&daemon->site, given, &daemon->listener.rules, error) ||
        !monitor_open(&daemon->monitor, &daemon->roster, &daemon->site, error) ||
        !listener_open(&daemon->listener, &home->loop, address, error)) {
        host_destroy(daemon);
        return NULL;
    }
    daemon->has_port = true;
    uv_timer_init(&home->loop, &daemon->slow_start);
    daemon->slow_start.data = daemon;
    uv_timer_start(&daemon->slow_start, on_slow_start, SLOW_START_MS, 0);
    archive_serve(&daemon->site, &daemon->roster);
    inspector_serve(&daemon->site);
    share_descriptors(&daemon->listener, options);
    return daemon;
}

roster *host_roster(host *daemon)
{
    return &daemon->roster;
}

typedef struct chore {
    void (*run)(void *context);
    void *context;
    bool done;
} chore;

static void run_chore(void *context)
{
    const chore *job = context;
    job->run(job->context);
}

static void finish_chore(void *context)
{
    ((chore *)context)->done = true;
}

void host_await(host *daemon, void (*run)(void *context), void *context)
{
    uv_loop_t *loop = &daemon->roster.home->loop;
    chore job = {.run = run, .context = context};
    watch_signals(daemon);
    pool_work(loop, run_chore, finish_chore, &job);
    while (!job.done) {
        uv_run(loop, UV_RUN_ONCE);
    }
}

bool host_serve(host *daemon, world_error *error)
{
    watch_signals(daemon);
    uv_timer_stop(&daemon->slow_start);
    roster_start(&daemon->roster);
    anteroom_admit_all(&daemon->anteroom, &daemon->listener);
    if (daemon->listener.max_connections < LISTENER_MAX_CONNECTIONS) {
        cli_note("the limit on open files allows %zu connections", daemon->listener.max_connections);
    }
    printf("listening on %s\n", daemon->listener.address.text);
    fflush(stdout);
    return roster_run(&daemon->roster, error);
}

// Sees off whoever came during a start that has failed.
static void give_up(host *daemon)
{
    uv_timer_stop(&daemon->slow_start);
    listener_close(&daemon->listener);
    anteroom_refuse_all(&daemon->anteroom);
    worker_stop(daemon->roster.home);
    worker_run(daemon->roster.home);
}

void host_destroy(host *daemon)
{
    if (daemon != NULL) {
        if (daemon->has_port && !daemon->roster.started) {
            give_up(daemon);
        }
        roster_free(&daemon->roster);
        monitor_close(&daemon->monitor);
        site_free(&daemon->site);
        authority_close(&daemon->authority);
        free(daemon);
    }
}
