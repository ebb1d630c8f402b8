// Goes past the limits in docs/limits.md. The program has little memory and processor time, so a refusal that came
// only after the work would end it.

#include <criterion/criterion.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "replays/state.h"
#include "tests/end_to_end/client.h"

enum { MIB = 1 << 20, MOST_MEMORY_BYTES = 400 * MIB, MOST_SECONDS = 10 };

// A sanitizer needs far more of both.
static bool is_capped(void)
{
#ifdef __SANITIZE_ADDRESS__
    return false;
#else
    return getenv("TESTED_WORLDD") == NULL;
#endif
}

// Whatever the test starts inherits them.
static void impose_caps(void)
{
    if (is_capped()) {
        cr_assert_eq(setrlimit(RLIMIT_DATA, &(struct rlimit){MOST_MEMORY_BYTES, MOST_MEMORY_BYTES}), 0);
        cr_assert_eq(setrlimit(RLIMIT_CPU, &(struct rlimit){MOST_SECONDS, MOST_SECONDS}), 0);
    }
}

TestSuite(limits, .init = impose_caps);

// Threads' stacks count as memory, and each core would add one.
#define SERVE_CAPPED(...)                                                                                              \
    served_start(&(process_def){.arguments = WORDS("--threads=2", "--paused", __VA_ARGS__),                            \
                                .environment = WORDS("UV_THREADPOOL_SIZE=2")})

// Each # becomes the number of the copy.
static const char *repeat(const char *item, const char *separator, size_t count)
{
    world_buffer text = {0};
    size_t before = strcspn(item, "#");
    for (size_t i = 0; i < count; i++) {
        world_buffer_append(&text, separator, i > 0 ? strlen(separator) : 0);
        world_buffer_append(&text, item, before);
        if (item[before] != 0) {
            world_buffer_print(&text, "%zu%s", i, item + before + 1);
        }
    }
    const char *kept = scratch_text("%s", world_buffer_text(&text));
    world_buffer_free(&text);
    return kept;
}

// A request whose params hold `item` over and over, in place of the @.
typedef struct excess {
    const char *method, *params, *item, *separator;
    size_t most;
    const char *complaint;
} excess;

static const excess excesses[] = {
    {"create", "{'key':'@'}", "k", "", 1024, "1024"},
    {"create", "{'name':'@'}", "n", "", 1024, "1024"},
    {"create", "{'tags':['@']}", "t", "", 1024, "1024"},
    {"create", "{'tags':[@]}", "'t#'", ",", 256, "256 tags"},
    {"emit", "{'name':'@'}", "e", "", 1024, "1024"},
    {"emit", "{'name':'e','data':@}", "1", "", 63, "63"},
    {"find", "{'with':[@]}", "'transform'", ",", 16, "16 components"},
    {"join", "{'player':'@'}", "p", "", 1024, "1024"},
    {"input", "{'player':'a','actions':{'@':true}}", "a", "", 64, "64"},
    {"input", "{'player':'b','actions':{@}}", "'a#':true", ",", 64, "64"},
    {"subscribe", "{'events':[@]}", "'e#'", ",", 256, "256 patterns"},
    {"subscribe", "{'events':['@']}", "e", "", 1024, "1024 bytes"},
    {"subscribe", "{'log':{'scopes':['@']}}", "s", "", 1024, "1024 bytes"},
    {"subscribe", "{'log':{'scopes':[@]}}", "'s#'", ",", 64, "64 scopes"},
    {"subscribe", "{'state':{'components':[@]}}", "'transform'", ",", 256, "256"},
    {"createWorld", "{'world':'@'}", "w", "", 64, "64"},
    {"loadLevel", "{'document':{'schemas':{'wide':{@}}}}", "'f#':{'type':'f32'}", ",", 64, "64"},
    {"loadLevel", "{'document':{'assets':{@}}}", "'a#':{'data':1}", ",", 65536, "65536 assets"},
    {"loadLevel", "{'document':{'prefabs':{'p':{'children':[@]}}}}", "{}", ",", 9999, "10000 entities"},
#ifdef WITH_LUA
    {"loadLevel", "{'document':{'scripts':{@}}}", "'s#':{'source':'return {}'}", ",", 1024, "1024 scripts"},
    {"loadLevel", "{'document':{'scripts':{'@':{'source':'return {}'}}}}", "s", "", 100, "1 to 100"},
#endif
};

static world_value ask_with(client *peer, const excess *tried, size_t count)
{
    int before = (int)strcspn(tried->params, "@");
    client_send(peer, scratch_text("{'id':1,'method':'%s','params':%.*s%s%s}", tried->method, before, tried->params,
                                   repeat(tried->item, tried->separator, count), tried->params + before + 1));
    world_value reply = client_read(peer);
    while (member_at(reply, "method").bytes != NULL) {
        reply = client_read(peer);
    }
    return reply;
}

static void assert_refused(world_value reply, const char *complaint)
{
    const char *message = text_at(reply, "error.message");
    assert_contains(message, complaint);
    cr_assert_lt(strlen(message), 1000);
}

Test(limits, a_request_is_taken_at_each_limit_and_refused_just_past_it_and_far_past_it)
{
    served daemon = SERVE_CAPPED("--no-record");
    for (size_t i = 0; i < WORLD_COUNT(excesses); i++) {
        const excess *tried = &excesses[i];
        client *peer = client_connect(&daemon);
        assert_refused(ask_with(peer, tried, tried->most + 1), tried->complaint);
        assert_refused(ask_with(peer, tried, 100000), tried->complaint);
        world_value reply = ask_with(peer, tried, tried->most);
        cr_assert_not_null(member_at(reply, "result").bytes, "%s: %s", tried->params, json_of(reply));
        client_close(peer);
    }
}

Test(limits, a_number_is_taken_at_its_limit_and_refused_just_past_it)
{
    static const excess numbers[] = {
        {"createWorld", "{'paused':true,'document':{'settings':{'rate':@}}}", .most = 10000},
        {"createWorld", "{'paused':true,'maxPlayers':@}", .most = 65536},
        {"input", "{'player':'a','actions':{'x':@}}", .most = 1000000000},
        {"worlds", "{'limit':@}", .most = 1000},
    };
    served daemon = SERVE_CAPPED("--no-record");
    client *peer = client_connect(&daemon);
    for (size_t i = 0; i < WORLD_COUNT(numbers); i++) {
        excess tried = numbers[i];
        const char *most = scratch_text("%zu", tried.most);
        tried.separator = "";
        tried.item = scratch_text("%zu", tried.most + 1 + tried.most / 1000000); // an axis is rounded to a float first
        assert_refused(ask_with(peer, &tried, 1), scratch_text("at most %s,", most));
        tried.item = most;
        cr_assert_not_null(member_at(ask_with(peer, &tried, 1), "result").bytes, "%s", tried.params);
    }
    assert_refused(client_ask(peer, "run", "{'seconds':1000000001}"), "at most 1000000000,");
}

Test(limits, a_level_past_a_limit_is_refused_and_the_old_one_stays)
{
    const char *heavy = scratch_text("'prefabs':{'leaf':{'components':{'note':{'text':'%*s'}}},'p':{'children':[%s]}},"
                                     "'schemas':{'note':{'text':{'type':'string'}}}",
                                     MIB, "", repeat("{'kind':'leaf'}", ",", 65));
    const char *many = scratch_text("'prefabs':{'p':{'children':[%s]},%s}", repeat("{}", ",", 9000),
                                    repeat("'q#':{'kind':'p'}", ",", 56));
    const char *const cases[][2] = {
        {heavy, "64 MiB"},
        {many, "500000"},
        {scratch_text("'schemas':{%s}", repeat("'s#':{}", ",", 4097)), "4096 components"},
#ifdef WITH_LUA
        {scratch_text("'scripts':{'s':{'source':'%*s'}}", MIB + 1, "return {}"), "1 MiB"},
        {scratch_text("'scripts':{%s},'entities':[{'components':{'script':[%s]}}]",
                      repeat("'s#':{'source':'return {}'}", ",", 257), repeat("{'name':'s#'}", ",", 257)),
         "256 behaviours"},
#endif
    };
    served daemon = SERVE_CAPPED(scratch_write("level.json", quoted("{'entities':[{'key':'old'}]}")), "--no-record");
    client *peer = client_connect(&daemon);
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        assert_refused(client_ask(peer, "loadLevel", scratch_text("{'document':{%s}}", cases[i][0])), cases[i][1]);
    }
    assert_refused(client_ask(peer, "loadLevel", scratch_text("{'path':'%s'}", repeat("p", "", 1025))), "1024 bytes");
    client_call(peer, "get", "{'entity':'old'}");
}

Test(limits, a_line_larger_than_all_its_memory_is_skipped)
{
    static char letters[MIB];
    memset(letters, 'x', sizeof letters);
    served daemon = SERVE_CAPPED("--no-record");
    client *peer = client_connect(&daemon);
    client_send_bytes(peer, "\"", 1);
    for (size_t sent = 0; sent <= MOST_MEMORY_BYTES; sent += sizeof letters) {
        client_send_bytes(peer, letters, sizeof letters);
    }
    client_send(peer, "");
    assert_refused(client_read(peer), "16 MiB");
    client_call(peer, "create", NULL);
}

Test(limits, a_whole_line_of_nesting_or_of_requests_is_refused)
{
    served daemon = SERVE_CAPPED("--no-record");
    client *peer = client_connect(&daemon);
    client_send(peer, repeat("[[[[[[[[[[[[[[[[", "", MIB));
    assert_refused(client_read(peer), "256 deep");
    client_send(peer, scratch_text("[%s]", repeat("{'method':'create'}", ",", 65537)));
    assert_refused(client_read(peer), "65536 requests");
    client_send(peer, scratch_text("[%s]", repeat("0,0,0,0,0,0,0,0", ",", MIB - 1)));
    assert_refused(client_read(peer), "65536 requests");
    cr_assert_eq(integer_at(client_call(peer, "status", NULL), "entities"), 0);
}

Test(limits, a_small_level_that_expands_past_the_most_entities_is_refused_before_any_is_made)
{
    served daemon = SERVE_CAPPED("--no-record");
    client *peer = client_connect(&daemon);
    client_call(peer, "create", NULL);
    const char *level = scratch_text("{'document':{'prefabs':{'p':{'children':[%s]}},'entities':[%s]}}",
                                     repeat("{}", ",", 9999), repeat("{'kind':'p'}", ",", 1678));
    assert_refused(client_ask(peer, "loadLevel", level), "16777215");
    cr_assert_eq(integer_at(client_call(peer, "status", NULL), "entities"), 1);
}

Test(limits, a_world_past_the_most_or_with_too_many_params_is_refused)
{
    served daemon = SERVE_CAPPED("--max-worlds=3");
    client *peer = client_connect(&daemon);
    assert_refused(client_ask(peer, "createWorld", scratch_text("{'params':'%*s'}", 16 << 10, "")), "16 KiB");
    client_call(peer, "createWorld", "{'world':'a'}");
    client_call(peer, "createWorld", NULL);
    assert_refused(client_ask(peer, "createWorld", NULL), "the limit is 3");
    client_call(peer, "deleteWorld", "{'world':'a'}");
    client_call(peer, "createWorld", NULL);
}

#ifdef WITH_LUA
// Each tick adds 600 kB, so the run would need far more than the cap. The idle loop keeps the overshoot small.
Test(limits, a_world_whose_script_outgrows_its_memory_is_paused_alone_and_again_after_a_resume)
{
    scratch_write("hog.lua", "return { state = { n = 0 }, update = function(self)\n"
                             "  for i = 1, 10 do\n"
                             "    self.state.n = self.state.n + 1\n"
                             "    for j = 1, 100000 do end\n"
                             "    local text = string.rep('x', 60000) .. self.state.n\n"
                             "    world.create{ parent = 'heap', components = { note = { text = text } } }\n"
                             "  end\n"
                             "end }");
    scratch_write("hog.json", quoted("{'schemas':{'note':{'text':{'type':'string'}}},'scripts':{'hog':'hog.lua'},"
                                     "'entities':[{'key':'heap'},{'components':{'script':{'name':'hog'}}}]}"));
    served daemon = SERVE_CAPPED("hog.json", "--max-world-bytes=3000000");
    client *peer = client_connect(&daemon);
    client_call(peer, "createWorld", "{'world':'modest','document':{}}");
    world_value ran = client_call(peer, "run", "{'seconds':1000}");
    cr_assert(world_value_boolean(member_at(ran, "interrupted")));
    int64_t tick = integer_at(ran, "tick");
    cr_assert_geq(tick, 5);
    process_await_err(&daemon.process, "--max-world-bytes is 3000000");
    world_value listed = member_at(client_call(peer, "worlds", NULL), "worlds");
    WORLD_EACH_ITEM(listed, item) {
        bool is_hog = strcmp(text_at(item.value, "world"), "main") == 0;
        cr_assert_eq(world_value_boolean(member_at(item.value, "paused")), is_hog);
        cr_assert_eq(integer_at(item.value, "entities"), is_hog ? 2 + 10 * tick : 0);
    }
    cr_assert_eq(process_stop(&daemon.process, SIGTERM).status, 0);

    daemon = SERVE_CAPPED("hog.json", "--max-world-bytes=3000000", "--resume");
    peer = client_connect(&daemon);
    cr_assert_eq(integer_at(client_call(peer, "step", NULL), "tick"), tick);
    client_call(peer, "delete", "{'entity':'heap'}");
    cr_assert_eq(integer_at(client_call(peer, "step", NULL), "tick"), tick + 1);
}
#endif

// The files are holes, and take no room.
Test(limits, a_file_that_is_too_large_is_refused_unread)
{
    cr_assert_eq(truncate(scratch_write("huge.json", "{"), (off_t)1025 * MIB), 0);
    process_result level = WORLDD("run", "huge.json", "--ticks=1");
    cr_assert_eq(level.status, 2, "%s", level.err);
    assert_contains(level.err, "huge.json: is larger than the limit of 1024 MiB");

    process_result asset = WORLDD("run", scratch_write("a.json", quoted("{'assets':{'a':'huge.json'}}")), "--ticks=1");
    cr_assert_eq(asset.status, 2, "%s", asset.err);
    assert_contains(asset.err, "256 MiB");
}

Test(limits, a_client_that_asks_for_more_than_all_its_memory_and_reads_nothing_is_cut_off)
{
    const char *level = scratch_text("{'schemas':{'note':{'text':{'type':'string'}}},"
                                     "'entities':[{'key':'a','components':{'note':{'text':'%*s'}}}]}",
                                     MIB, "");
    served daemon = SERVE_CAPPED(scratch_write("level.json", quoted(level)), "--no-record");
    const char *const request = "{'id':1,'method':'get','params':{'entity':'a'}}";
    client_send(client_connect(&daemon), repeat(request, "\n", 4000));
    process_await_err(&daemon.process, "more than 16 MiB");
    cr_assert_eq(integer_at(client_call(client_connect(&daemon), "status", NULL), "entities"), 1);

    client *batcher = client_connect(&daemon);
    client_send(batcher, scratch_text("[%s]", repeat(request, ",", 4000)));
    cr_assert_null(client_read_line(batcher));
    cr_assert_eq(integer_at(client_call(client_connect(&daemon), "status", NULL), "entities"), 1);
}

// A frame as in RFC 8878, of blocks that each repeat a zero 128 Ki times.
Test(limits, a_state_that_decompresses_to_gigabytes_is_refused_whatever_size_it_claims)
{
    enum { BLOCKS = 5 * 8192 };
    world_buffer frame = {0};
    world_buffer_append(&frame, (uint8_t[]){0x28, 0xB5, 0x2F, 0xFD, 0, 0x38}, 6);
    for (int i = 1; i <= BLOCKS; i++) {
        world_buffer_append(&frame, (uint8_t[]){i < BLOCKS ? 2 : 3, 0, 0x10, 0}, 4);
    }
    bytes_reader payload = bytes_reader_of(frame.bytes, frame.size);
    world_writer host = {0};
    world_error error;
    cr_assert_null(state_unpack(payload, UINT64_C(5) << 30, &host, &error));
    assert_contains(error.message, "limit of 4 GiB");
    cr_assert_null(state_unpack(payload, MIB, &host, &error));
    assert_contains(error.message, "does not decompress to its stated");
    if (is_capped()) {
        cr_assert_null(state_unpack(payload, UINT64_C(3) << 30, &host, &error));
        assert_contains(error.message, "no memory");
    }
    world_buffer_free(&frame);
}
