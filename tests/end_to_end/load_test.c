// Clients that are a burden, on every transport, and that the others are served meanwhile.

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for prlimit

#include <criterion/criterion.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "tests/end_to_end/clock.h"
#include "tests/end_to_end/web.h"

#define HANDSHAKE "GET /worlds/main HTTP/1.1\r\n" LOCAL UPGRADE "\r\n"
#define PATIENT "--peer-timeout=3600"

enum { TCP, WEBSOCKET, POST, TRANSPORTS };

static client *open_by(const served *daemon, int transport)
{
    return transport == WEBSOCKET ? open_websocket(daemon) : client_connect(daemon);
}

// A mask of zeros would end the text, so this one flips each byte's top bit.
static const char *frame_text(const char *message)
{
    char *masked = (char *)quoted(message);
    size_t size = strlen(masked);
    cr_assert_lt(size, 126);
    for (size_t i = 0; i < size; i++) {
        masked[i] = (char)(masked[i] ^ 0x80);
    }
    return scratch_text("\x81%c\x80\x80\x80\x80%s", (int)(0x80 | size), masked);
}

static const char *wrap(int transport, const char *message)
{
    if (transport == TCP) {
        return quoted(scratch_text("%s\n", message));
    }
    return transport == WEBSOCKET ? frame_text(message) : quoted(post_text("/rpc", JSON, message));
}

static const char *read_by(client *peer, int transport)
{
    if (transport == TCP) {
        const char *line = client_read_line(peer);
        cr_assert_not_null(line);
        return line;
    }
    return transport == WEBSOCKET ? read_frame(peer, 1) : read_response(peer).body;
}

static void assert_writes(client *peer, int transport)
{
    say(peer, wrap(transport, "{'id':1,'method':'create'}"));
    const char *reply = read_by(peer, transport);
    assert_contains(reply, "\"entity\":");
}

static void assert_newcomers_are_served(const served *daemon)
{
    for (int transport = 0; transport < TRANSPORTS; transport++) {
        client *peer = open_by(daemon, transport);
        assert_writes(peer, transport);
        client_close(peer);
    }
}

static void assert_stops_cleanly(const served *daemon)
{
    process_result ended = process_stop(&daemon->process, SIGINT);
    cr_assert_eq(ended.status, 0, "%s", ended.err);
}

Test(load, a_request_that_comes_a_byte_at_a_time_holds_nobody_up_and_is_answered)
{
    served daemon = SERVE(PATIENT);
    client *other = client_connect(&daemon);
    for (int transport = 0; transport < TRANSPORTS; transport++) {
        client *slow = client_connect(&daemon);
        const char *bytes = scratch_text("%s%s", transport == WEBSOCKET ? HANDSHAKE : "",
                                         wrap(transport, "{'id':'slow','method':'status'}"));
        for (size_t i = 0; bytes[i] != 0; i++) {
            client_send_bytes(slow, &bytes[i], 1);
            client_call(other, "ping", NULL);
            if (i == strlen(bytes) - 2) {
                assert_newcomers_are_served(&daemon);
            }
        }
        cr_assert(transport != WEBSOCKET || read_head(slow).status == 101);
        const char *reply = read_by(slow, transport);
        assert_contains(reply, "\"id\":\"slow\",\"result\"");
    }
}

// The reply is more than the system's buffers hold, and less than gets a client cut off.
Test(load, a_client_that_stops_reading_a_reply_or_resets_in_it_holds_nobody_up)
{
    enum { REPLY_BYTES = 12 << 20 };
    const char *level = scratch_text("{'schemas':{'note':{'text':{'type':'string'}}},"
                                     "'entities':[{'key':'a','components':{'note':{'text':'%*s'}}}]}",
                                     REPLY_BYTES, "");
    served daemon = SERVE(scratch_write("level.json", quoted(level)), PATIENT, "--no-record");
    for (int transport = 0; transport < TRANSPORTS; transport++) {
        client *slow = open_by(&daemon, transport);
        say(slow, wrap(transport, "{'id':1,'method':'get','params':{'entity':'a'}}"));
        client_read_bytes(slow, 1000);
        assert_newcomers_are_served(&daemon);
        client_reset(slow);
        assert_newcomers_are_served(&daemon);
    }
    assert_stops_cleanly(&daemon);
}

Test(load, ten_thousand_idle_connections_hold_nobody_up_and_are_kept)
{
    enum { IDLE = 10000, WAVE = 1000, NEEDED = 14000 }; // worlds get a quarter of the descriptors
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 ||
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){NEEDED, limit.rlim_max}) != 0) {
        cr_skip_test("the limit on open files is under %d", NEEDED);
    }
    static const char *const openings[] = {"", HANDSHAKE, "GET /healthz HTTP/1.1\r\n" LOCAL "\r\n"};
    static client *idle[IDLE];
    served daemon = SERVE(PATIENT);
    for (int i = 0; i < IDLE; i++) {
        idle[i] = client_connect(&daemon);
        say(idle[i], openings[i % TRANSPORTS]);
        if (i % WAVE == WAVE - 1) {
            assert_newcomers_are_served(&daemon);
        }
    }
    for (int i = 0; i < IDLE; i += WAVE) {
        int transport = i % TRANSPORTS;
        cr_assert(transport == TCP || read_response(idle[i]).status == (transport == WEBSOCKET ? 101 : 200));
        assert_writes(idle[i], transport);
    }
    for (int i = 0; i < IDLE; i++) {
        client_reset(idle[i]);
    }
    assert_newcomers_are_served(&daemon);
    assert_stops_cleanly(&daemon);
}

Test(load, at_the_cap_http_gets_503_and_the_daemon_is_still_healthy)
{
    // The daemon inherits the limit, and keeps 64 descriptors for itself.
    enum { DESCRIPTORS = 200, CAP = DESCRIPTORS - 64 };
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){DESCRIPTORS, DESCRIPTORS}), 0);
    clock_hold(); // one who is past the cap has only 2 s in which to show that it speaks HTTP
    served daemon = SERVE("--threads=1", "--max-worlds=1", PATIENT);
    client *seated[CAP];
    for (int i = 0; i < CAP; i++) {
        seated[i] = open_by(&daemon, i < TRANSPORTS ? i : TCP);
    }
    response refusal = post(&daemon, "/rpc", JSON, "{'id':1,'method':'create'}");
    cr_assert_eq(refusal.status, 503);
    assert_contains(refusal.head, "Retry-After: 1");
    cr_assert_str_eq(refusal.body, "too many connections: the limit is 136\n");
    cr_assert_eq(ask(&daemon, HANDSHAKE).status, 503);
    cr_assert_eq(get(&daemon, "/readyz", LOCAL).status, 503);
    cr_assert_eq(get(&daemon, "/healthz", LOCAL).status, 200);
    cr_assert_eq(get(&daemon, "/metrics", LOCAL).status, 200);
    client *extra = client_connect(&daemon);
    client_send(extra, "{'id':1,'method':'create'}");
    cr_assert_str_eq(text_at(client_read(extra), "error.data.reason"), "limit");

    cr_assert_eq(integer_at(client_call(seated[TCP], "status", NULL), "entities"), 0);
    for (int transport = 0; transport < TRANSPORTS; transport++) {
        assert_writes(seated[transport], transport);
    }
    client_close(seated[CAP - 1]);
    while (get(&daemon, "/readyz", LOCAL).status != 200) {
        client_call(seated[TCP], "ping", NULL);
    }
}

#ifdef __linux__
Test(load, with_no_descriptor_left_those_who_are_connected_are_served_and_the_rest_once_there_are_some)
{
    served daemon = SERVE(PATIENT);
    client *seated[TRANSPORTS];
    for (int transport = 0; transport < TRANSPORTS; transport++) {
        seated[transport] = open_by(&daemon, transport);
        assert_writes(seated[transport], transport);
    }
    struct rlimit usual;
    cr_assert_eq(prlimit(daemon.process.id, RLIMIT_NOFILE, NULL, &usual), 0);
    cr_assert_eq(prlimit(daemon.process.id, RLIMIT_NOFILE, &(struct rlimit){3, usual.rlim_max}, NULL), 0);
    client *unlucky = client_connect(&daemon);
    client_send(unlucky, "{'id':1,'method':'ping'}");
    const char *complaint = text_at(client_ask(seated[TCP], "createWorld", "{'world':'a'}"), "error.message");
    assert_contains(complaint, "Too many open files");
    for (int transport = 0; transport < TRANSPORTS; transport++) {
        assert_writes(seated[transport], transport);
    }
    cr_assert_eq(prlimit(daemon.process.id, RLIMIT_NOFILE, &usual, NULL), 0);
    cr_assert_gt(integer_at(client_read(unlucky), "result.tick"), 0);
    client_call(seated[TCP], "createWorld", "{'world':'a'}");
    assert_newcomers_are_served(&daemon);
    assert_stops_cleanly(&daemon);
}
#endif

Test(load, a_run_of_a_million_seconds_holds_nobody_up)
{
    served daemon = SERVE("--paused", "--rate=10000", "--no-record");
    client *other = client_connect(&daemon);
    for (int transport = 0; transport < TRANSPORTS; transport++) {
        int64_t tick = integer_at(client_call(other, "status", NULL), "tick");
        client *runner = open_by(&daemon, transport);
        say(runner, wrap(transport, "{'id':1,'method':'run','params':{'seconds':1000000}}"));
        while (integer_at(client_call(other, "status", NULL), "tick") == tick) {
        }
        assert_newcomers_are_served(&daemon);
        client_call(other, "pause", NULL);
        const char *reply = read_by(runner, transport);
        assert_contains(reply, "\"interrupted\":true");
    }
}

// No machine steps that many bodies in a tenth of a millisecond.
static const char *write_heavy_level(void)
{
    world_buffer level = {0};
    world_buffer_print(&level, "{'entities':[{}");
    for (int i = 0; i < 3000; i++) {
        world_buffer_print(&level,
                           ",{'transform':{'position':[%d,0,%d]},"
                           "'components':{'physics':{'rigidbody':{},'collider':{}}}}",
                           i % 50 * 2, i / 50 * 2);
    }
    world_buffer_print(&level, "]}");
    const char *path = scratch_write("level.json", quoted(world_buffer_text(&level)));
    world_buffer_free(&level);
    return path;
}

Test(load, an_overloaded_world_slows_says_so_and_replays_exactly)
{
    served daemon = SERVE(write_heavy_level(), "--rate=10000", "--data=data");
    process_await_err(&daemon.process, "overloaded: the world has fallen");
    assert_newcomers_are_served(&daemon);
    client *peer = client_connect(&daemon);
    cr_assert_str_eq(json_of(member_at(client_call(peer, "status", NULL), "overloaded")), "true");
    client_call(peer, "pause", NULL);
    world_value status = client_call(peer, "status", NULL);
    int64_t skipped = integer_at(status, "skippedTicks");
    cr_assert_geq(skipped, 10000);
    const char *metrics = get(&daemon, "/metrics", LOCAL).body;
    assert_contains(metrics, scratch_text("\nworldd_skipped_ticks_total %lld\n", (long long)skipped));
    assert_stops_cleanly(&daemon);

    process_result replayed = WORLDD("replay", "data/main/latest");
    cr_assert_eq(replayed.status, 0, "%s", replayed.err);
    assert_contains(replayed.out, text_at(status, "hash"));
}
