// /metrics, /healthz and /readyz. scripts/check-metrics has promtool check the format.

#include <criterion/criterion.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "replays/format.h"
#include "tests/end_to_end/client.h"

enum {
    POLL_MS = 20,
    LAST_MARKS_BYTES = 2 * FORMAT_MARK_BYTES, // two syncs may end after the last write, and are not counted
};

// The status line, and then the body.
static const char *get_with(const served *daemon, const char *path, const char *token)
{
    client *peer = client_connect(daemon);
    client_send(peer, scratch_text("GET %s HTTP/1.1\r\nHost: localhost\r\n%s\r", path,
                                   token != NULL ? scratch_text("Authorization: Bearer %s\r\n", token) : ""));
    const char *status = scratch_text("%s", client_read_line(peer) + strlen("HTTP/1.1 "));
    size_t size = 0;
    for (const char *line; strcmp(line = client_read_line(peer), "\r") != 0;) {
        size = strstr(line, "Content-Length:") == line ? strtoul(strchr(line, ' '), NULL, 10) : size;
    }
    const char *whole = scratch_text("%s\n%s", status, client_read_bytes(peer, size));
    client_close(peer);
    return whole;
}

static const char *scrape(const served *daemon)
{
    return get_with(daemon, "/metrics", NULL);
}

static double value_of(const char *page, const char *series)
{
    const char *opening = scratch_text("\n%s ", quoted(series));
    assert_contains(page, opening);
    return strtod(strstr(page, opening) + strlen(opening), NULL);
}

static void await_text(const served *daemon, const char *path, const char *text)
{
    for (int waited_ms = 0; strstr(get_with(daemon, path, NULL), quoted(text)) == NULL; waited_ms += POLL_MS) {
        cr_assert_lt(waited_ms, PROCESS_PATIENCE_SECONDS * 1000, "%s never said %s", path, text);
        nanosleep(&(struct timespec){.tv_nsec = POLL_MS * 1000000L}, NULL);
    }
}

Test(monitor, series_move_by_what_clients_do_on_every_thread)
{
    served daemon = SERVE("--paused", "--threads", "2");
    const char *before = scrape(&daemon);
    client *peer = client_connect(&daemon);
    for (int i = 0; i < 200; i++) {
        client_call(peer, "create", NULL);
    }
    client_ask(peer, "get", "{'entity':'nobody'}");
    client_ask(peer, "nonsense", NULL);
    client_call(peer, "step", "{'ticks':50}");
    const char *after = scrape(&daemon);
    static const struct {
        const char *series;
        double rise;
    } expected[] = {
        {"worldd_tick_duration_seconds_count", 50},
        {"worldd_tick_duration_seconds_bucket{le='+Inf'}", 50},
        {"worldd_tick_lateness_seconds_count", 0},
        {"worldd_entities", 200},
        {"worldd_world_tick{world='main'}", 50},
        {"worldd_clients{role='admin'}", 1},
        {"worldd_commands_total{kind='write'}", 200},
        {"worldd_commands_total{kind='read'}", 1},
        {"worldd_commands_total{kind='host'}", 1},
        {"worldd_commands_total{kind='refused'}", 1},
        {"worldd_command_errors_total{reason='not_found'}", 1},
    };
    for (size_t i = 0; i < WORLD_COUNT(expected); i++) {
        const char *series = expected[i].series;
        cr_assert_eq(value_of(after, series) - value_of(before, series), expected[i].rise, "%s in %s", series, after);
    }
    cr_assert_gt(value_of(after, "worldd_received_bytes_total"), 200 * strlen("{'method':'create'}"));
    cr_assert_gt(value_of(after, "worldd_sent_bytes_total"), (double)(strlen(before) + 200 * strlen("{'result':{}}")));
    cr_assert_gt(value_of(after, "process_resident_memory_bytes"), 1 << 20);
    size_t file_bytes = 0;
    scratch_read("worldd-data/main/latest", &file_bytes);
    double uncounted_bytes = (double)file_bytes - value_of(after, "worldd_recording_bytes");
    cr_assert(uncounted_bytes >= 0 && uncounted_bytes <= LAST_MARKS_BYTES, "%g", uncounted_bytes);
    await_text(&daemon, "/metrics", "\nworldd_recording_unsynced_bytes 0\n");
    await_text(&daemon, "/metrics", "\nworldd_recording_lag_seconds 0\n");

    client_call(peer, "createWorld", "{'world':'other','document':{}}");
    client_call(peer, "hello", "{'world':'other','role':'spectator'}");
    client_call(peer, "subscribe", "{'events':['world:step']}");
    client_read(peer);
    after = scrape(&daemon);
    cr_assert_eq(value_of(after, "worldd_clients{role='admin'}"), 0);
    cr_assert_eq(value_of(after, "worldd_clients{role='spectator'}"), 1);
    cr_assert_gt(value_of(after, "worldd_tick_lateness_seconds_count"), 0);
    client_reset(peer);
    await_text(&daemon, "/metrics", "worldd_clients{role='spectator'} 0\n");
}

Test(monitor, names_only_the_oldest_worlds_and_sums_them_all)
{
    served daemon = SERVE("--no-record");
    client *peer = client_connect(&daemon);
    for (int i = 40; i > 0; i--) {
        client_call(peer, "createWorld", scratch_text("{'world':'w%d','document':{'entities':[{}]}}", i));
    }
    await_text(&daemon, "/metrics", "\nworldd_entities 40\n");
    const char *page = scrape(&daemon);
    cr_assert_eq(value_of(page, "worldd_worlds{status='running'}"), 41);
    cr_assert_eq(value_of(page, "worldd_world_entities{world='w26'}"), 1);
    cr_assert_null(strstr(page, "w25"));
}

#ifdef WITH_AUTH
Test(monitor, metrics_need_a_token_once_there_is_one_and_the_probes_do_not)
{
    scratch_write("admin", "the-admin-token-of-this-test\n");
    scratch_write("scraper", "the-metrics-token-of-this-test\n");
    assert_contains(WORLDD("serve", "--listen=127.0.0.1:0", "--metrics-token-file=scraper").err, "needs --token-file");
    served daemon = SERVE("--no-record", "--token-file", "admin", "--metrics-token-file", "scraper");
    assert_contains(scrape(&daemon), "401 Unauthorized");
    assert_contains(get_with(&daemon, "/metrics", "wrong"), "401 Unauthorized");
    assert_contains(get_with(&daemon, "/metrics", "the-admin-token-of-this-test"), "worldd_entities");
    assert_contains(get_with(&daemon, "/metrics", "the-metrics-token-of-this-test"), "worldd_entities");
    assert_contains(get_with(&daemon, "/recordings/main", "the-metrics-token-of-this-test"), "401 Unauthorized");
    assert_contains(get_with(&daemon, "/healthz", NULL), "200 OK");
    await_text(&daemon, "/readyz", "200 OK");
}
#endif

// Returns once the thread is held, with a descriptor whose closing lets it go.
static int stall(client *peer)
{
    client_send(peer, "{'method':'stall'}");
    return open(scratch_path("gate"), O_WRONLY | O_CLOEXEC);
}

Test(monitor, a_stuck_thread_fails_both_probes_and_a_shutdown_fails_readiness)
{
    cr_assert_eq(mkfifo(scratch_path("gate"), 0600), 0);
    served daemon = SERVE("--no-record", "--threads", "2", "--stuck-after", "0.1", "--plugin", built_plugin("staller"));
    client *peer = client_connect(&daemon);
    client_call(peer, "createWorld", "{'world':'other','document':{}}");
    client_call(peer, "hello", "{'world':'other'}");
    int gate = stall(peer);
    await_text(&daemon, "/healthz", "503 Service Unavailable\r\na thread is stuck");
    await_text(&daemon, "/readyz", "503");
    // On a busy machine, the thread that failed the probes may have been the other.
    while (value_of(scrape(&daemon), "worldd_loop_stall_seconds{thread='1'}") <= 0.1) {
    }
    close(gate);
    client_call(peer, "ping", NULL);
    await_text(&daemon, "/healthz", "200 OK");

    // The stalled thread holds the shutdown open, and only a connection from before it is still heard.
    gate = stall(peer);
    client *prober = client_connect(&daemon);
    const char *line = "";
    for (int asked = 0; strcmp(line, "shutting down") != 0; asked++) {
        cr_assert(client_send(prober, "GET /readyz HTTP/1.1\r\nHost: localhost\r\n\r"));
        while (strcmp(client_read_line(prober), "\r") != 0) {
        }
        line = client_read_line(prober);
        if (asked == 0) {
            kill(daemon.process.id, SIGTERM);
        }
    }
    close(gate);
    cr_assert_eq(process_wait(&daemon.process).status, 0);
}

// Starting

// It says its address once the start has taken a second.
static served start_slowly(const process_def *def)
{
    served daemon = {.process = process_start(def)};
    const char *said = process_await_err(&daemon.process, "still starting; clients of 127.0.0.1:");
    daemon.port = (uint16_t)strtoul(strchr(said, ':') + 1, NULL, 10);
    return daemon;
}

static void assert_is_starting(const served *daemon)
{
    assert_contains(get_with(daemon, "/healthz", NULL), "200 OK");
    assert_contains(get_with(daemon, "/readyz", NULL), "503 Service Unavailable\r\nstarting");
    assert_contains(get_with(daemon, "/recordings/main", NULL), "503");
    cr_assert_geq(value_of(scrape(daemon), "worldd_worlds{status='starting'}"), 1);
    client *backend = client_connect(daemon);
    client_send(backend, "POST /rpc HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
                         "Content-Length: 25\r\n\r\n{'method':'createWorld'}");
    assert_contains(client_read_line(backend), "503");
}

Test(monitor, a_long_resume_is_healthy_and_not_ready_and_its_clients_wait_for_it)
{
    scratch_write("gate", "");
    served first = SERVE("--paused", "--plugin", built_plugin("staller"));
    client *admin = client_connect(&first);
    client_call(admin, "createWorld", "{'world':'slow','paused':true}");
    client_call(admin, "hello", "{'world':'slow'}");
    client_call(admin, "stallAndWrite", NULL);
    client_call(admin, "step", NULL);
    client_call(admin, "create", NULL);
    cr_assert_eq(process_stop(&first.process, SIGTERM).status, 0);
    cr_assert_eq(unlink(scratch_path("gate")), 0);
    cr_assert_eq(mkfifo(scratch_path("gate"), 0600), 0);

    const process_def resuming = {.arguments = WORDS("serve", "--listen=127.0.0.1:0", "--resume", "--paused",
                                                     "--plugin", built_plugin("staller"))};
    served stopped = start_slowly(&resuming);
    cr_assert_eq(process_stop(&stopped.process, SIGTERM).status, 128 + SIGTERM);

    served daemon = start_slowly(&resuming);
    client_reset(client_connect(&daemon));
    client *early = client_connect(&daemon);
    client_send(early, "{'method':'hello','params':{'world':'slow'}}\n{'id':1,'method':'status'}");
    assert_is_starting(&daemon);
    close(open(scratch_path("gate"), O_WRONLY));
    cr_assert_eq(integer_at(client_read(early), "result.entities"), 1);
    assert_contains(get_with(&daemon, "/readyz", NULL), "200 OK");
    cr_assert_eq(integer_at(client_call(early, "worlds", NULL), "total"), 2);
}

Test(monitor, a_start_that_fails_after_a_while_tells_those_who_waited)
{
    cr_assert_eq(mkfifo(scratch_path("level"), 0600), 0);
    int level = open(scratch_path("level"), O_RDWR | O_CLOEXEC);
    served daemon = start_slowly(
        &(process_def){.arguments = WORDS("serve", "-", "--listen=127.0.0.1:0"), .input_path = scratch_path("level")});
    client *early = client_connect(&daemon);
    client_send(early, "{'id':1,'method':'status'}");
    assert_is_starting(&daemon);
    cr_assert_eq(write(level, "{", 1), 1);
    close(level);
    assert_contains(client_read_line(early), "could not start");
    client_close(early);
    cr_assert_eq(process_wait(&daemon.process).status, 2);
}
