// `call` and `watch` against the real daemon, and through them the command line's parsing.

#include <arpa/inet.h>
#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "tests/end_to_end/client.h"

static const char *address;

static process start_daemon(void)
{
    address = reserve_address();
    process daemon = process_start(&(process_def){
        .arguments = WORDS("serve", "--no-record"),
        .environment = WORDS(scratch_text("WORLDD_LISTEN=%s", address), "WORLDD_PAUSED=1"),
    });
    process_await_out(&daemon, scratch_text("listening on %s", address));
    return daemon;
}

Test(call, prints_a_result_and_reports_a_refusal_or_a_missing_daemon)
{
    process daemon = start_daemon();
    process_result created = process_run(&(process_def){
        .arguments = WORDS("call", "create", "-"),
        .environment = WORDS(scratch_text("WORLDD_CONNECT=%s", address)),
        .input = "{\n\"key\": \"a\"\n}\n",
    });
    cr_assert_eq(created.status, 0, "%s", created.err);
    assert_contains(created.out, "{\"tick\":1,\"entity\":");

    process_result refused = WORLDD("call", "--connect", address, "--", "get", "{\"entity\":\"b\"}");
    cr_assert_eq(refused.status, 2);
    cr_assert_str_empty(refused.out);
    assert_contains(refused.err, "not_found");

    process_stop(&daemon, SIGTERM);
    assert_contains(WORLDD("call", "status", "--connect", address).err, "nothing listens there");
}

Test(call, watch_prints_events_and_hashes_until_the_daemon_stops)
{
    process daemon = start_daemon();
    process watcher =
        process_start(&(process_def){.arguments = WORDS("watch", "bell", "--hashes=2", "--connect", address)});
    process_await_err(&watcher, "watching");
    cr_assert_eq(WORLDD("call", "emit", "{\"name\":\"bell\",\"data\":{\"n\":1}}", "--connect", address).status, 0);
    process_result stepped = WORLDD("call", "step", "{\"ticks\":2}", "--connect", address);
    process_await_out(&watcher, "\"hash\"");
    process_stop(&daemon, SIGTERM);

    process_result watched = process_wait(&watcher);
    cr_assert_eq(watched.status, 0, "%s", watched.err);
    cr_assert_str_eq(watched.out, scratch_text("{\"tick\":1,\"name\":\"bell\",\"data\":{\"n\":1}}\n%s", stepped.out));
}

Test(call, and_watch_give_up_on_a_port_that_neither_accepts_nor_refuses)
{
    // Once a listener's queue is full, further attempts go unanswered.
    struct sockaddr_in place = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof place;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    int queued = socket(AF_INET, SOCK_STREAM, 0);
    cr_assert(bind(listener, (struct sockaddr *)&place, size) == 0 && listen(listener, 0) == 0 &&
              getsockname(listener, (struct sockaddr *)&place, &size) == 0 &&
              connect(queued, (struct sockaddr *)&place, size) == 0);
    address = scratch_text("127.0.0.1:%d", ntohs(place.sin_port));
    for (int i = 0; i < 2; i++) {
        process_result result =
            WORLDD(i == 0 ? "call" : "watch", "status", "--connect", address, "--connect-timeout=0.05");
        cr_assert_eq(result.status, 2);
        assert_contains(result.err, scratch_text("%s: no connection within 0.05 s", address));
    }
    close(queued);
    close(listener);
}
