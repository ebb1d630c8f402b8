// Shutting down goes inward and then outward: the listener closes, the room answers what is pending and completes its
// recording, and only then do the last replies go out and the connections close. The loop ends when they have.

#include "server/daemon/host.h"

#include <inttypes.h>
#include <signal.h>

#include "base/memory.h"
#include "base/text.h"
#include "server/daemon/caller.h"
#include "server/http/site.h"

static const int stop_signals[] = {SIGINT, SIGTERM};

struct host {
    uv_loop_t loop;
    uv_signal_t signals[WORLD_COUNT(stop_signals)];
    listener listener;
    http_site site;
    hub hub;
    room room;
    data_folder *folder;
};

static void on_accepted(connection *link, void *context)
{
    host *daemon = context;
    const char *name = connection_introduce(link)->world;
    if (name != NULL && !text_equal(name, "main")) {
        connection_refuse(link, &(world_error){.reason = WORLD_NOT_FOUND, .message = "there is no such world"});
        return;
    }
    caller_start(&daemon->room, link);
}

static void shut_down(void *context)
{
    host *daemon = context;
    listener_close(&daemon->listener);
    room_close(&daemon->room);
}

static void on_room_closed(void *context)
{
    host *daemon = context;
    data_folder_close(daemon->folder);
    hub_close(&daemon->hub);
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    shut_down(handle->data);
}

static void watch_signals(host *daemon)
{
    for (size_t i = 0; i < WORLD_COUNT(stop_signals); i++) {
        INVARIANT(uv_signal_init(&daemon->loop, &daemon->signals[i]) == 0);
        daemon->signals[i].data = daemon;
        uv_signal_start(&daemon->signals[i], on_signal, stop_signals[i]);
        uv_unref((uv_handle_t *)&daemon->signals[i]);
    }
}

bool host_read_address(const cli_call *given, struct sockaddr_storage *address, world_error *error)
{
    if (!address_resolve(cli_text(given, "listen"), address, error)) {
        return cli_blame(given, "listen", error);
    }
    if (!address_is_loopback(address)) {
        world_error_set(error, WORLD_FORBIDDEN,
                        "%s is not a loopback address, and with no token anyone who connects is an admin; use %s",
                        address_format(address).text, ADDRESS_DEFAULT);
        return cli_blame(given, "listen", error);
    }
    return true;
}

host *host_create(const cli_call *given, const struct sockaddr_storage *address, world_error *error)
{
    // A peer that has gone and a file that cannot grow are errors to handle, not reasons to die.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    host *daemon = memory_zeroed(1, sizeof *daemon);
    int status = uv_loop_init(&daemon->loop);
    if (status < 0) {
        world_error_set(error, WORLD_UNAVAILABLE, "cannot start the event loop: %s", uv_strerror(status));
        free(daemon);
        return NULL;
    }
    daemon->listener = (listener){.hub = &daemon->hub, .accepted = on_accepted, .context = daemon};
    if (!site_open(&daemon->site, given, &daemon->listener.rules, error) ||
        !listener_open(&daemon->listener, &daemon->loop, address, error)) {
        host_destroy(daemon);
        return NULL;
    }
    return daemon;
}

bool host_serve(host *daemon, room_contents *contents, const host_options *options, world_error *error)
{
    room *place = &daemon->room;
    room_def def = {options->paused,       options->speed, options->sync_always, options->watch,
                    options->level_folder, shut_down,      on_room_closed,       daemon};
    daemon->folder = options->folder;
    uv_update_time(&daemon->loop);
    if (!room_open(place, &daemon->loop, contents, &def, error)) {
        return false;
    }
    hub_open(&daemon->hub, &daemon->loop);
    watch_signals(daemon);
    if (daemon->listener.max_connections < LISTENER_MAX_CONNECTIONS) {
        cli_note("the limit on open files allows %zu connections", daemon->listener.max_connections);
    }
    printf("listening on %s\n", daemon->listener.address.text);
    fflush(stdout);

    uv_run(&daemon->loop, UV_RUN_DEFAULT);

    *error = place->ledger.failure;
    if (error->reason == WORLD_OK) {
        cli_note("stopped at tick %" PRIu64 ", with hash %016" PRIx64, world_tick(place->world), place->hash);
    } else {
        world_error_at(error, "stopped, because the recording failed");
    }
    room_free(place);
    return error->reason == WORLD_OK;
}

static void close_handle(uv_handle_t *handle, void *context)
{
    (void)context;
    if (!uv_is_closing(handle)) {
        uv_close(handle, NULL);
    }
}

void host_destroy(host *daemon)
{
    if (daemon != NULL) {
        uv_walk(&daemon->loop, close_handle, NULL);
        uv_run(&daemon->loop, UV_RUN_DEFAULT);
        INVARIANT(uv_loop_close(&daemon->loop) == 0);
        site_free(&daemon->site);
        free(daemon);
    }
}
