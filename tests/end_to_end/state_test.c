// The state stream, from the real daemon.

#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>

#include "tests/end_to_end/client.h"
#include "tests/replica/replica.h"

// Each entity's x is its time in seconds.
static const char *level_of(int count)
{
    world_buffer text = {0};
    for (int i = 0; i < count; i++) {
        world_buffer_print(&text, "%s{'key':'e%d','components':{'velocity':{'linear':[1,0,0]}}}", i > 0 ? "," : "", i);
    }
    scratch_write("level.json", quoted(scratch_text("{'entities':[%s]}", world_buffer_text(&text))));
    world_buffer_free(&text);
    return "level.json";
}

static void take_frame(client *peer, replica *copy)
{
    world_value message = client_read(peer);
    while (member_at(message, "method").bytes == NULL || strcmp(text_at(message, "method"), "state") != 0) {
        message = client_read(peer);
    }
    world_error error;
    if (member_at(message, "params.binary").bytes == NULL) {
        cr_assert(replica_apply_json(copy, member_at(message, "params"), &error));
        return;
    }
    process_result decoded = process_run(
        &(process_def){.program = "base64", .arguments = WORDS("-d"), .input = text_at(message, "params.binary")});
    cr_assert(decoded.status == 0 && replica_apply_binary(copy, decoded.out, decoded.out_size, &error));
}

static double x_of(const replica *copy, world_entity id)
{
    return world_value_number(
        world_value_at(member_at(replica_get(replica_find(copy, id), "transform"), "position"), 0));
}

Test(state, follows_writes_and_steps_while_paused_and_names_the_last_input)
{
    served daemon = SERVE(level_of(2), "--paused");
    for (int64_t round = 0; round < 2; round++) {
        client *peer = client_connect(&daemon);
        replica copy = {0};
        client_call(peer, "subscribe",
                    round == 0 ? "{'state':true}" : "{'state':{'format':'binary','precision':0.001}}");
        take_frame(peer, &copy);
        cr_assert(copy.whole && copy.entities.count == 2 && !copy.input.exists);
        world_value set =
            client_call(peer, "set", "{'seq':7,'entity':1,'component':'transform','value':{'position':[5,0,0]}}");
        take_frame(peer, &copy);
        cr_assert_float_eq(x_of(&copy, 1), 5, 1e-9);
        cr_assert(copy.input.seq == 7 && (int64_t)copy.input.tick == integer_at(set, "tick"));
        client_send(peer, "{'method':'step','params':{'ticks':61}}");
        while ((int64_t)copy.tick != 61 * (round + 1)) {
            take_frame(peer, &copy);
        }
        cr_assert_float_eq(x_of(&copy, 1), 5 + 61.0 / 60, 1e-3);
        client_close(peer);
        replica_free(&copy);
    }
}

Test(state, arrives_in_slices_and_a_client_that_does_not_read_gets_merged_frames)
{
    served daemon = SERVE(level_of(3000), "--paused", "--no-record", "--peer-timeout=3600");
    client *slow = client_connect(&daemon);
    client *admin = client_connect(&daemon);
    replica copy = {0};
    client_call(slow, "subscribe", "{'state':{'rate':60}}");
    int frames = 0;
    for (; !copy.whole; frames++) {
        take_frame(slow, &copy);
    }
    cr_assert(frames > 2 && copy.entities.count == 3000);
    enum { STEPS = 200 };
    for (int i = 0; i < STEPS; i++) {
        client_call(admin, "step", NULL);
    }
    for (frames = 0; copy.tick != STEPS; frames++) {
        take_frame(slow, &copy);
    }
    cr_assert_lt(frames, STEPS / 2);
    cr_assert_float_eq(x_of(&copy, 3000), STEPS / 60.0, 1e-4);
    replica_free(&copy);
}

Test(state, follows_a_replay_back_to_before_a_deletion)
{
    scratch_write("inputs.jsonl", quoted("{'tick':90,'method':'delete','params':{'entity':'e0'}}\n"));
    cr_assert_eq(
        WORLDD("run", level_of(2), "--ticks", "120", "--inputs", "inputs.jsonl", "--record", "a.replay").status, 0);
    served daemon = served_start_as(
        &(process_def){.arguments = WORDS("replay", "a.replay", "--serve", "--paused", "--listen", "127.0.0.1:0")});
    client *peer = client_connect(&daemon);
    client *admin = client_connect(&daemon);
    replica copy = {0};
    client_call(peer, "subscribe", "{'state':true}");
    for (uint64_t tick = 120; tick > 0; tick -= 60) {
        client_call(admin, "seek", scratch_text("{'tick':%d}", (int)tick));
        while (copy.tick != tick) {
            take_frame(peer, &copy);
        }
        cr_assert_eq(copy.entities.count, tick < 90 ? 2 : 1);
    }
    cr_assert_float_eq(x_of(&copy, 1), 1, 1e-4);
    replica_free(&copy);
}

Test(state, refuses_wrong_options_by_name)
{
    served daemon = SERVE(level_of(1), "--paused");
    client *peer = client_connect(&daemon);
    static const char *const cases[][2] = {
        {"{'radios':1}", "radius"},
        {"{'rate':0}", "state.rate"},
        {"{'format':'xml'}", "state.format"},
        {"{'precision':1e-9}", "state.precision"},
        {"{'radius':5}", "around"},
        {"{'around':'nobody','radius':5}", "state.around"},
        {"{'components':[1]}", "state.components[0]"},
        {"7", "state"},
    };
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        world_value reply = client_ask(peer, "subscribe", scratch_text("{'state':%s}", cases[i][0]));
        assert_contains(text_at(reply, "error.message"), cases[i][1]);
    }
}

Test(state, is_printed_by_watch)
{
    served daemon = SERVE(level_of(1), "--paused");
    process watcher =
        process_start(&(process_def){.arguments = WORDS("watch", "--state", "--connect", daemon.address)});
    assert_contains(process_await_out(&watcher, "{"), "\"key\":\"e0\"");
    client_call(client_connect(&daemon), "resume", NULL);
    process_await_out(&watcher, "\"changes\":{\"transform\"");
    process_stop(&daemon.process, SIGTERM);
    cr_assert_eq(process_wait(&watcher).status, 0);
}

Test(state, names_an_input_for_a_later_tick_only_from_then)
{
    served daemon = SERVE(level_of(1), "--paused");
    client *peer = client_connect(&daemon);
    replica copy = {0};
    client_call(peer, "input", "{'seq':1,'player':'p','actions':{'x':1}}");
    client_call(peer, "input", "{'seq':2,'player':'p','tick':3,'actions':{'x':0}}");
    client_call(peer, "subscribe", "{'state':true}");
    for (uint64_t tick = 0; tick <= 3; tick++) {
        take_frame(peer, &copy);
        cr_assert(copy.tick == tick && copy.input.seq == (tick < 3 ? 1 : 2) && copy.input.tick == (tick < 3 ? 1 : 3));
        client_send(peer, "{'method':'step'}");
    }
    replica_free(&copy);
}
