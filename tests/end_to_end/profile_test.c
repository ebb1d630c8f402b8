// `profile`. Times vary, so these check what holds whatever they are.

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "tests/end_to_end/client.h"

static world_value part_of(world_value profile, const char *kind, const char *name)
{
    WORLD_EACH_ITEM(member_at(profile, "parts"), item) {
        if (strcmp(text_at(item.value, "kind"), kind) == 0 && strcmp(text_at(item.value, "name"), name) == 0) {
            return item.value;
        }
    }
    return (world_value){0};
}

static double time_at(world_value part, size_t index)
{
    return world_value_number(world_value_at(member_at(part, "series"), index));
}

#define LEVEL                                                                                                          \
    "{'entities':[{'key':'box','components':{'dial':{},'behaviours':[{'name':'counter'}],'velocity':{'linear':[1,0,0]" \
    "}}}]}"

static client *start(void)
{
    scratch_write("level.json", quoted(LEVEL));
    served daemon = SERVE("level.json", "--paused", "--no-record", "--plugin", built_plugin("meddler"));
    return client_connect(&daemon);
}

Test(profile, splits_each_tick_into_parts_that_add_up)
{
    client *peer = start();
    client_call(peer, "step", "{'ticks':2}");
    client_call(peer, "create", NULL);
    client_call(peer, "get", "{'entity':'box'}");
    client_call(peer, "step", "{'ticks':2}");
    world_value profile = client_call(peer, "profile", "{'series':true}");
    cr_assert_eq(integer_at(profile, "tick"), 4);
    cr_assert_eq(integer_at(profile, "ticks"), 4);
    cr_assert_null(part_of(profile, "command", "get").bytes);
    static const char *const parts[][2] = {
        {"system", "turner"}, {"service", "keeper"}, {"behaviours", "counter"}, {"engine", "hash"}};
    for (size_t i = 0; i < WORLD_COUNT(parts); i++) {
        cr_assert_gt(world_value_number(member_at(part_of(profile, parts[i][0], parts[i][1]), "max")), 0, "%s in %s",
                     parts[i][1], json_of(profile));
    }
    for (size_t i = 0; i < 4; i++) {
        cr_assert_eq(time_at(part_of(profile, "command", "create"), i) > 0, i == 2);
        double sum = 0;
        WORLD_EACH_ITEM(member_at(profile, "parts"), item) {
            sum += time_at(item.value, i);
        }
        cr_assert_lt(fabs(sum / time_at(member_at(profile, "total"), i) - 1), 1e-5);
    }
}

Test(profile, counts_a_flood_of_one_method_towards_its_own_tick)
{
    client *peer = start();
    for (int i = 0; i < 600; i++) {
        client_call(peer, "create", NULL);
    }
    client_call(peer, "step", "{'ticks':2}");
    world_value profile = client_call(peer, "profile", "{'series':true}");
    world_value flood = part_of(profile, "command", "create");
    cr_assert_gt(time_at(flood, 0), 0);
    cr_assert_lt(time_at(flood, 0), time_at(member_at(profile, "total"), 0));
    cr_assert_eq(time_at(flood, 1), 0);
}

Test(profile, gives_a_poller_each_tick_once_and_keeps_the_last_600)
{
    client *peer = start();
    client_call(peer, "create", NULL);
    client_call(peer, "step", "{'ticks':1000}");
    world_value all = client_call(peer, "profile", "{'ticks':600,'series':true}");
    cr_assert_eq(world_value_count(member_at(all, "total.series")), 600);
    cr_assert_null(part_of(all, "command", "create").bytes);
    world_value rest = client_call(peer, "profile", "{'after':997,'series':true}");
    cr_assert_eq(integer_at(rest, "ticks"), 3);
    cr_assert_eq(time_at(member_at(rest, "total"), 0), time_at(member_at(all, "total"), 597));
    cr_assert_eq(integer_at(client_call(peer, "profile", "{'after':1000}"), "ticks"), 0);
    cr_assert_eq(integer_at(client_ask(peer, "profile", "{'ticks':601}"), "error.code"), -32602);
}

Test(profile, changes_no_hash)
{
    client *peer = start();
    cr_assert_eq(
        WORLDD("run", "level.json", "--ticks", "30", "--hashes", "untimed", "--plugin", built_plugin("meddler")).status,
        0);
    const char *untimed = scratch_read("untimed", NULL);
    for (int tick = 1; tick <= 30; tick++) {
        const char *line = scratch_text("\n%d %s\n", tick, text_at(client_call(peer, "step", NULL), "hash"));
        assert_contains(untimed, line);
        cr_assert_eq(integer_at(client_call(peer, "profile", NULL), "ticks"), tick);
    }
}

Test(profile, begins_in_another_world_when_it_is_first_asked_for)
{
    client *peer = start();
    client_call(peer, "createWorld", "{'world':'other','document':{}}");
    client_call(peer, "hello", "{'world':'other'}");
    client_call(peer, "pause", NULL);
    client_call(peer, "step", NULL);
    cr_assert_eq(integer_at(client_call(peer, "profile", NULL), "ticks"), 0);
    client_call(peer, "step", "{'ticks':5}");
    cr_assert_eq(integer_at(client_call(peer, "profile", NULL), "ticks"), 5);
}
