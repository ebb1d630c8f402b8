// A host in C: prepare steps, and the files that a world waits for.

#include <world/level_file.h>

#include "tests/end_to_end/process.h"
#include "tests/support.h"

static bool measure_file(const world_preparation *job)
{
    world_buffer bytes = {0};
    bool done =
        world_read_file(job->folder, world_value_text(world_value_get(job->params, "path")), 8, &bytes, job->error);
    world_write_value(job->prepared, NULL, test_json("{'size':%zu}", bytes.size));
    world_buffer_free(&bytes);
    return done;
}

static bool echo(world *w, const world_invocation *call)
{
    world_write_value(call->result, "given", call->given);
    return true;
}

Test(prepare, any_command_can_have_a_step_and_runs_with_what_it_made)
{
    static const world_field params[] = {{.name = "size", .type = WORLD_U32}};
    world *w = test_world(NULL);
    assert_ok(w, world_register_command(w, &(world_command_def){"measure", .params = WORLD_FIELDS(params), .run = echo,
                                                                .prepare = measure_file}));
    const char *folder = scratch_folder("files");
    scratch_write("files/short", "12345");
    scratch_write("files/long", "123456789");
    world_writer result = {0};
    world_request request = {"measure", test_json("{'path':'short'}")};
    assert_ok(w, world_call_with_files(w, folder, &request, &result));
    cr_assert_str_eq(test_print(world_writer_value(&result)), "{'given':{'size':5}}");
    request.params = test_json("{'path':'long'}");
    assert_fails(w, world_call_with_files(w, folder, &request, &result), WORLD_LIMIT);
    request.role = WORLD_PLAYER;
    assert_fails(w, world_call_with_files(w, folder, &request, &result), WORLD_FORBIDDEN);
    world_writer_free(&result);
    test_finish(w);
}

static void keep_message(world *w, const world_event *event, void *context)
{
    *(const char **)context = test_print(event->data);
}

Test(prepare, a_requested_level_is_read_with_its_critical_assets_or_fails)
{
    world *w = test_world(NULL);
    const char *failure = "";
    world_observe(w, "level:failed", keep_message, (void *)&failure);
    const char *folder = scratch_folder("game");
    scratch_write("game/next.json", "{\"assets\":{\"n\":\"n.json\"},\"entities\":[{}]}");
    uint64_t seen = 0;
    assert_ok(w, world_request_level(w, "next.json", (world_value){0}));
    cr_assert_eq(world_deliver_loads(w, folder, &seen), 1);
    cr_assert_str_eq(failure, "{'path':'next.json','reason':'not_found','message':'next.json: assets.n: n.json: no "
                              "such file'}");
    scratch_write("game/n.json", "42");
    assert_ok(w, world_request_level(w, "next.json", (world_value){0}));
    cr_assert_eq(world_deliver_loads(w, folder, &seen), 1);
    test_step(w, 1);
    cr_assert_eq(world_deliver_loads(w, folder, &seen), 0);
    cr_assert_eq(world_entity_count(w), 1);
    cr_assert_eq(world_value_number(world_find_asset(w, "n").data), 42);
    test_finish(w);
}

Test(prepare, an_asset_that_cannot_be_held_fails_instead_of_loading_for_ever)
{
    char deep[2 * WORLD_MAX_DEPTH];
    memset(deep, '[', WORLD_MAX_DEPTH);
    memset(deep + WORLD_MAX_DEPTH, ']', WORLD_MAX_DEPTH);
    scratch_write_bytes("deep.json", deep, sizeof deep);
    scratch_write("latin.txt", "one\ncaf\xe9 au lait");
    world *w = test_world(NULL);
    assert_ok(w, world_load_level(w, test_json("{'assets':{'deep':{'path':'deep.json','priority':'background'},"
                                               "'latin':{'path':'latin.txt','priority':'background'}}}")));
    cr_assert_eq(world_deliver_loads(w, scratch_path("."), &(uint64_t){0}), 2);
    assert_contains(world_find_asset(w, "deep").failure, "deep.json: ");
    assert_contains(world_find_asset(w, "latin").failure, "latin.txt: line 2, column 4: is not text");
    test_finish(w);
}
