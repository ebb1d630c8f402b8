// Clients that are odd, slow or gone, and what the others see meanwhile.

#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

#include "tests/end_to_end/client.h"
#include "tests/end_to_end/clock.h"

enum { MIB = 1 << 20 };

static void send_letters(client *peer, size_t mebibytes)
{
    static char letters[MIB];
    memset(letters, 'x', sizeof letters);
    for (size_t i = 0; i < mebibytes; i++) {
        client_send_bytes(peer, letters, sizeof letters);
    }
}

static void send_unended(client *peer, const char *text)
{
    client_send_bytes(peer, quoted(text), strlen(text));
}

Test(serve_network, a_half_closed_client_gets_every_reply_however_its_lines_end)
{
    served daemon = SERVE("--fsync", "always");
    client *peer = client_connect(&daemon);
    send_unended(peer, "\xEF\xBB\xBF{'id':1,'method':'create'}\r\n\r\n \n{'id':2,'method':'step'}\n"
                       "{'id':3,'method':'create'}");
    client_end_sending(peer);
    for (int id = 1; id <= 3; id++) {
        world_value reply = client_read(peer);
        cr_assert_eq(integer_at(reply, "id"), id);
        cr_assert_gt(integer_at(reply, "result.tick"), 0);
    }
    cr_assert_null(client_read_line(peer));
}

Test(serve_network, a_half_closed_subscriber_goes_on_receiving)
{
    served daemon = SERVE("--rate", "500");
    client *peer = client_connect(&daemon);
    client_send(peer, "{'id':1,'method':'subscribe','params':{'hashes':1}}");
    client_end_sending(peer);
    int64_t tick = integer_at(client_read(peer), "result.tick");
    for (int i = 1; i <= 100; i++) {
        cr_assert_eq(integer_at(client_read(peer), "params.tick"), tick + i);
    }
    cr_assert_eq(process_stop(&daemon.process, SIGINT).status, 0);
}

Test(serve_network, a_line_that_is_too_long_is_refused_and_the_next_is_served)
{
    served daemon = SERVE("--paused");
    client *peer = client_connect(&daemon);
    send_letters(peer, 17);
    cr_assert_str_eq(text_at(client_read(peer), "error.data.reason"), "limit");
    client_send(peer, "{'id':7,'method':'create'}");
    cr_assert_eq(integer_at(client_call(peer, "status", NULL), "entities"), 0);
}

Test(serve_network, the_body_of_an_http_request_is_never_run)
{
    served daemon = SERVE("--paused");
    const size_t target_mebibytes[] = {0, 17};
    for (size_t i = 0; i < WORLD_COUNT(target_mebibytes); i++) {
        client *browser = client_connect(&daemon);
        send_unended(browser, "POST /");
        send_letters(browser, target_mebibytes[i]);
        client_send(browser, " HTTP/1.1\r\nContent-Type: text/plain\r\n\r\n{'id':1,'method':'create'}");
        cr_assert_str_eq(client_read_line(browser), "HTTP/1.1 400 Bad Request\r");
        for (const char *line = ""; line != NULL; line = client_read_line(browser)) {
            cr_assert_null(strstr(line, "jsonrpc"));
        }
    }
    cr_assert_eq(integer_at(client_call(client_connect(&daemon), "status", NULL), "entities"), 0);
}

Test(serve_network, subscribers_that_stall_or_reset_are_dropped_and_a_healthy_one_misses_no_tick)
{
    // Hashes alone come to under 16 MiB, so that the healthy one is safe even if the machine holds it up.
    enum { TICKS = 190000 };
    served daemon = SERVE("--paused", "--no-record", "--peer-timeout=3600");
    client *stalled = client_connect(&daemon);
    client *resetting = client_connect(&daemon);
    client *healthy = client_connect(&daemon);
    client_call(stalled, "subscribe", "{'hashes':1,'events':['world:step']}");
    client_call(resetting, "subscribe", "{'hashes':1}");
    client_call(healthy, "subscribe", "{'hashes':1}");
    client_send(healthy, scratch_text("{'id':1,'method':'step','params':{'ticks':%d}}", TICKS));
    client_read(resetting);
    client_reset(resetting);
    for (long tick = 1; tick <= TICKS; tick++) {
        const char *line = client_read_line(healthy);
        const char *number = line != NULL ? strstr(line, "\"tick\":") : NULL;
        if (number == NULL || strtol(number + strlen("\"tick\":"), NULL, 10) != tick) {
            cr_assert_fail("missed tick %ld", tick);
        }
    }
    cr_assert_eq(integer_at(client_read(healthy), "result.tick"), TICKS);
    process_await_err(&daemon.process, "it has stopped reading");
    cr_assert_eq(process_stop(&daemon.process, SIGINT).status, 0);
}

static const char level_with_notes[] = "{'schemas':{'note':{'text':{'type':'string'}}},'entities':[{'key':'a'}]}";

// Returns a daemon on which `get` of "a" is over half a mebibyte.
static served serve_a_large_entity(void)
{
    served daemon = SERVE(scratch_write("level.json", quoted(level_with_notes)), "--paused");
    client_call(client_connect(&daemon), "set",
                scratch_text("{'entity':'a','component':'note','value':{'text':'%*s'}}", MIB / 2, ""));
    return daemon;
}

Test(serve_network, a_client_that_asks_and_never_reads_is_cut_off)
{
    served daemon = serve_a_large_entity();
    client *peer = client_connect(&daemon);
    for (int i = 0; i < 1000; i++) {
        client_send(peer, "{'id':1,'method':'get','params':{'entity':'a'}}");
    }
    process_await_err(&daemon.process, "more than 16 MiB");
    cr_assert_eq(integer_at(client_call(client_connect(&daemon), "status", NULL), "entities"), 1);
}

Test(serve_network, a_reply_larger_than_the_backlog_reaches_a_client_that_reads)
{
    clock_hold();
    served daemon = serve_a_large_entity();
    client *peer = client_connect(&daemon);
    send_unended(peer, "[");
    for (int i = 0; i < 48; i++) {
        send_unended(peer, "{'id':1,'method':'get','params':{'entity':'a'}},");
    }
    client_send(peer, "{'method':'status'}]\n{'id':2,'method':'status'}");
    cr_assert_gt(strlen(client_read_line(peer)), 24 * MIB);
    cr_assert_eq(integer_at(client_read(peer), "id"), 2);
}

Test(serve_network, more_writes_than_the_queue_holds_are_all_applied)
{
    enum { WRITES = 150000 };
    served daemon = SERVE("--rate", "4");
    client *peer = client_connect(&daemon);
    world_buffer lines = {0};
    for (int i = 0; i < WRITES; i++) {
        world_buffer_print(&lines, "{\"method\":\"create\"}\n");
    }
    client_send_bytes(peer, lines.bytes, lines.size);
    world_buffer_free(&lines);
    cr_assert_eq(integer_at(client_call(peer, "status", NULL), "entities"), WRITES);
}

Test(serve_network, a_client_may_vanish_with_calls_still_waiting)
{
    served daemon = SERVE("--rate", "5");
    client *gone = client_connect(&daemon);
    client_send(gone, "{'id':1,'method':'status'}\n{'id':2,'method':'create'}\n"
                      "{'id':3,'method':'subscribe','params':{'hashes':1,'events':['*']}}");
    client_read(gone);
    // Connections take turns, and a request needs two at most.
    client *other = client_connect(&daemon);
    for (int i = 0; i < 4; i++) {
        client_call(other, "ping", NULL);
    }
    client_reset(gone);
    client_call(other, "create", NULL);
    cr_assert_eq(integer_at(client_call(other, "status", NULL), "entities"), 2);
    cr_assert_eq(process_stop(&daemon.process, SIGINT).status, 0);
}

Test(serve_network, connections_past_the_cap_are_told_so_and_the_rest_are_served)
{
    // The daemon inherits the limit, and keeps 64 descriptors for itself.
    enum { DESCRIPTORS = 200, CAP = DESCRIPTORS - 64 };
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){DESCRIPTORS, DESCRIPTORS}), 0);
    clock_hold();
    served daemon = SERVE("--threads=1", "--max-worlds=1", "--paused");
    client *last = NULL;
    for (int i = 0; i < CAP; i++) {
        last = client_connect(&daemon);
    }
    client *extra = client_connect(&daemon);
    clock_run_until_heard(extra);
    cr_assert_str_eq(text_at(client_read(extra), "error.data.reason"), "limit");
    cr_assert_null(client_read_line(extra));
    cr_assert_eq(integer_at(client_call(last, "step", NULL), "tick"), 1);
}
