// The arena and the scripting guide, run as a reader would run them.

#include <world/level_file.h>

#include "end_to_end/process.h"
#include "support.h"

#define ARENA SOURCE_ROOT "/examples/arena/"

enum { ROUND_TICKS = 720 }; // into the second round

static process_result play(const char *option, const char *file)
{
    process_result run = WORLDD("run", ARENA "level.json", "--inputs", ARENA "inputs.jsonl", "--ticks",
                                scratch_text("%d", ROUND_TICKS), option, file);
    cr_assert(run.status == 0 && strstr(run.err, "warning") == NULL && strstr(run.err, "error") == NULL, "%s", run.err);
    return run;
}

Test(arena, the_inputs_play_a_round_that_ann_wins)
{
    static const char *const story[] = {
        "\"arena:round\",\"data\":{\"round\":1,",
        "{\"player\":\"ann\",\"points\":1,\"score\":1}",
        "entity:reparented",
        "{\"player\":\"ann\",\"points\":3,\"score\":4}",
        "\"arena:fell\",\"data\":{\"player\":\"bob\"}",
        "arena:spawned",
        "\"arena:finished\",\"data\":{\"scores\":{\"ann\":5,\"bob\":1},\"winner\":\"ann\"}",
        "\"arena:round\",\"data\":{\"round\":2,",
    };
    const char *rest = play("--events", "-").out;
    for (size_t i = 0; i < WORLD_COUNT(story); i++) {
        assert_contains(rest, story[i]);
        rest = strstr(rest, story[i]);
    }
}

Test(arena, twenty_processes_agree_on_every_hash)
{
    const char *first = play("--hashes", "-").out;
    cr_assert_gt(strlen(first), (size_t)ROUND_TICKS * 16);
    for (int i = 1; i < 20; i++) {
        cr_assert_str_eq(play("--hashes", "-").out, first);
    }
}

static world *make_empty(void)
{
    return test_world(NULL);
}

static world *make_arena(void)
{
    world *w = make_empty();
    assert_ok(w, world_load_level_file(w, ARENA "level.json"));
    return w;
}

static void feed(world *w)
{
    static const char *inputs;
    inputs = inputs != NULL ? inputs : scratch_read(ARENA "inputs.jsonl", NULL);
    const char *start = scratch_text("{\"tick\":%d,", (int)world_tick(w) + 1);
    for (const char *line = strstr(inputs, start); line != NULL; line = strstr(line + 1, start)) {
        world_value input = test_json("%.*s", (int)strcspn(line, "\n"), line);
        world_request request = {world_value_text(world_value_get(input, "method")), world_value_get(input, "params"),
                                 world_value_text(world_value_get(input, "player"))};
        request.role = request.player != NULL ? WORLD_PLAYER : WORLD_ADMIN;
        assert_ok(w, world_call(w, &request, NULL));
    }
}

Test(arena, a_lua_state_that_is_rebuilt_at_every_tick_gives_the_same_hashes)
{
    world *w = make_arena();
    test_restores(w, make_empty, feed, ROUND_TICKS);
    assert_contains(play("--events", "events").out, scratch_text("%016llx", (unsigned long long)world_hash(w)));
    test_finish(w);
}

Test(arena, a_player_who_leaves_drops_the_gem)
{
    world *w = make_arena();
    world_entity gem = world_lookup(w, "west gem");
    world_entity guest = world_resolve(w, world_value_get(test_call(w, "join", "{'player':'cy'}"), "entity"));
    assert_near(test_position(w, guest), -6, 0.9F, 0);
    test_call(w, "teleport", "{'entity':%d,'position':[-4,0.9,-3]}", (int)guest);
    test_step(w, 2);
    test_call(w, "input", "{'player':'cy','actions':{'action':true}}");
    test_step(w, 1);
    cr_assert_eq(world_get_parent(w, gem), guest);

    test_call(w, "leave", "{'player':'cy'}");
    cr_assert(!world_exists(w, guest) && world_exists(w, gem) && world_get_parent(w, gem) == 0);
    test_finish(w);
}

// Each block of the guide has a file's name after its language.
Test(scripting_guide, its_examples_log_what_it_says)
{
    const char *guide = scratch_read(SOURCE_ROOT "/docs/scripting.md", NULL);
    for (const char *fence = strstr(guide, "\n```"); fence != NULL;) {
        const char *name = strchr(fence, ' ') + 1;
        const char *body = strchr(name, '\n') + 1;
        const char *end = strstr(body, "\n```");
        scratch_write(scratch_text("%.*s", (int)(body - 1 - name), name),
                      scratch_text("%.*s", (int)(end + 1 - body), body));
        fence = strstr(end + 1, "\n```");
    }
    assert_contains(guide, "worldd run level.json --inputs inputs.jsonl --seconds 2\n");
    process_result run = WORLDD("run", "level.json", "--inputs", "inputs.jsonl", "--seconds", "2");
    cr_assert(run.status == 0 && strstr(run.err, "warning") == NULL && strstr(run.err, "error") == NULL, "%s", run.err);
    for (const char *line = scratch_read("log", NULL); *line != 0; line = strchr(line, '\n') + 1) {
        assert_contains(run.err, scratch_text("%.*s", (int)strcspn(line, "\n"), line));
    }
}
