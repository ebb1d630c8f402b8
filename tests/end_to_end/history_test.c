// `worldd history`, on recordings that the real program has made.

#include <criterion/criterion.h>
#include <string.h>

#include "tests/end_to_end/process.h"

#define MEDDLER "--plugin", built_plugin("meddler")
#define HISTORY(...) succeeded(WORLDD("history", "a.replay", MEDDLER, __VA_ARGS__))
#define INPUT(tick, method, params) "{'tick':" #tick ",'method':'" method "','params':" params "}\n"

#define assert_lacks(text, part) cr_assert(strstr(text, part) == NULL, "\"%s\" is in:\n%s", part, text)

static const char box_level[] = "{'entities':[{'key':'box','components':{'dial':{}}}]}";

// In what is given and in what comes back, ' stands for ".
static const char *swapped(const char *text, char from, char to)
{
    char *copy = (char *)scratch_text("%s", text);
    for (char *at = strchr(copy, from); at != NULL; at = strchr(at, from)) {
        *at = to;
    }
    return copy;
}

static const char *succeeded(process_result result)
{
    cr_assert_eq(result.status, 0, "%s", result.err);
    return swapped(result.out, '"', '\'');
}

static void record(const char *level, const char *inputs)
{
    scratch_write("level.json", swapped(level, '\'', '"'));
    scratch_write("inputs.jsonl", swapped(inputs, '\'', '"'));
    process_result run =
        WORLDD("run", "level.json", "--inputs=inputs.jsonl", "--ticks=10", "--record=a.replay", MEDDLER);
    succeeded(run);
    cr_assert_str_empty(run.err);
}

static void assert_refused(process_result result, const char *cause)
{
    cr_assert_eq(result.status, 2, "%s", result.err);
    cr_assert_str_empty(result.out);
    assert_contains(result.err, cause);
}

Test(history, gives_the_answers_that_the_debugging_page_shows)
{
    succeeded(WORLDD("run", SOURCE_ROOT "/examples/warehouse/level.json", "--inputs",
                     SOURCE_ROOT "/examples/warehouse/inputs.jsonl", "--ticks=200", "--record=a.replay"));
    const char *page = scratch_read(SOURCE_ROOT "/docs/debugging.md", NULL);
    const char *crate = strstr(WORLDD("history", "a.replay", "crate").out, "tick 100");
    cr_assert_not_null(crate);
    assert_contains(crate, "is deleted with its ancestor");
    const char *load = WORLDD("history", "a.replay", "shelf", "shelf.state.load", "--since=120").out;
    assert_contains(load, "3 → 8");
    char *lines = (char *)scratch_text("%s%s", crate, load);
    char *rest = NULL;
    for (const char *line = strtok_r(lines, "\n", &rest); line != NULL; line = strtok_r(NULL, "\n", &rest)) {
        assert_contains(page, scratch_text("\n    %s\n", line));
    }
}

Test(history, names_each_kind_of_c_code)
{
    record(box_level,
           INPUT(4, "emit", "{'name':'knock'}") INPUT(5, "startTimer", "{'ticks':1,'handler':'turn'}")
               INPUT(6, "startTimer", "{'ticks':1,'event':'knock'}")
                   INPUT(8, "attach", "{'name':'hand','entity':'box'}") INPUT(9, "delete", "{'entity':'box'}"));
    cr_assert_str_eq(HISTORY("box", "dial.value"),
                     "tick 0\n    entity 1 ('box') is there\n    dial.value  0\n\n"
                     "tick 2, by system 'turner'\n    dial.value  0 → 2\n\n"
                     "tick 3, by service 'keeper'\n    dial.value  2 → 3\n\n"
                     "tick 4, by a listener to 'knock', in command 'emit'\n    dial.value  3 → 4\n\n"
                     "tick 5, by timer 'turn'\n  (the timer was started at tick 5, by command 'startTimer')\n"
                     "    dial.value  4 → 5\n\n"
                     "tick 6, by a listener to 'knock', in timer 'knock'\n"
                     "  (the timer was started at tick 6, by command 'startTimer')\n    dial.value  5 → 6\n\n"
                     "tick 8, by attach of 'hand' on entity 1 ('box'), in command 'attach'\n    dial.value  6 → 106\n\n"
                     "tick 8, by start of 'hand' on entity 1 ('box')\n    dial.value  106 → 206\n\n"
                     "tick 9, by detach of 'hand' on entity 1 ('box'), in the deletion of entity 1 ('box'), in command "
                     "'delete'\n    dial.value  206 → 306\n\n"
                     "tick 9, by command 'delete'\n    entity 1 ('box') is deleted\n",
                     "%s", HISTORY("box", "dial.value"));
}

Test(history, names_a_subscriptions_handler)
{
    record(box_level, INPUT(7, "emit", "{'name':'tap'}"));
    assert_contains(HISTORY("box"), "tick 7, by handler 'turn' of 'tap', in command 'emit'\n    dial.value  3 → 7\n");
}

Test(history, shows_who_wrote_a_nan_and_its_repair)
{
    scratch_write("level.json", "{\"entities\":[{\"components\":{\"behaviours\":[{\"name\":\"spoiler\"}]}}]}");
    succeeded(WORLDD("run", "level.json", "--ticks=1", "--record=a.replay", MEDDLER));
    assert_contains(HISTORY("1", "spoiler.state"),
                    "tick 1, by start of 'spoiler' on entity 1\n    spoiler.state.value  0 → 'NaN'\n\n"
                    "tick 1, by the repair at the end of the tick\n    spoiler.state.value  'NaN' → 0\n");
}

Test(history, follows_a_key_through_creation_deletion_and_creation_again)
{
    record("{'entities':[{'key':'van'}]}",
           "{'tick':4,'method':'create','params':{'key':'box','kind':'gauge','parent':'van'},'player':'ada',"
           "'role':'admin'}\n" INPUT(5, "remove", "{'entity':'box','component':'dial'}")
               INPUT(6, "delete", "{'entity':'van'}") INPUT(8, "create", "{'key':'box','name':'Box'}"));
    const char *out = HISTORY("box");
    assert_contains(out, "tick 4, by command 'create' from player 'ada'\n    entity 2 ('box') is created\n");
    assert_contains(out, "parent  entity 1 ('van')\n");
    assert_contains(out, "tick 4, by factory 'gauge', in command 'create' from player 'ada'\n  + dial\n");
    assert_contains(out, "tick 5, by command 'remove'\n  - dial\n");
    assert_contains(out, "tick 6, by command 'delete'\n    entity 2 ('box') is deleted with its ancestor, "
                         "entity 1 ('van')\n");
    assert_contains(out, "tick 8, by command 'create'\n    entity 16777217 ('box') is created\n");
    assert_lacks(HISTORY("2"), "tick 8");
    assert_lacks(HISTORY("Box"), "tick 6");
    assert_contains(HISTORY("box", "--json"), "{'tick':6,'entity':2,'change':'deleted','ancestor':1,"
                                              "'cause':[{'kind':'command','name':'delete'}]}\n");
}

Test(history, gives_a_scripts_line_in_hooks_timers_events_and_commands)
{
    scratch_write("s.lua", "local s = { state = { seen = {} } }\n"
                           "local function turn(n) world.find('box'):set('dial.value', n) end\n"
                           "function s.start(self)\n"
                           "  self.entity:set('dial.value', 10)\n"
                           "  self.entity:set('dial.value', 11)\n"
                           "  self:after(4 / 60, 'ring')\n"
                           "end\n"
                           "function s.ring(self) self.state.seen.bell = 1 end\n"
                           "s.events = { poke = function(self) self.entity:add_tag('sore') end }\n"
                           "s.commands = { spin = { role = 'player', run = function() turn(12) end } }\n"
                           "return s\n");
    record("{'scripts':{'s':'s.lua'},'entities':[{'key':'box','components':{'dial':{},'script':{'name':'s'}}}]}",
           INPUT(6, "emit", "{'name':'poke','data':{'entity':1}}") "{'tick':7,'method':'spin','player':'bo'}\n");
    const char *out = HISTORY("box");
    assert_contains(out, "tick 1, by object management\n    s.status  'new' → 'running'\n");
    assert_contains(out, "tick 1, by s.lua:4, in start of 's' on entity 1 ('box')\n    dial.value  0 → 10\n");
    assert_contains(out, "tick 1, by s.lua:5, in start of 's' on entity 1 ('box')\n    dial.value  10 → 11\n");
    assert_contains(out, "tick 5, by s.lua:8 for entity 1 ('box'), in a timer\n"
                         "  (the timer was started at tick 1, by s.lua:6, in start of 's' on entity 1 ('box'))\n"
                         "  + s.state.seen.bell  1\n");
    assert_contains(out, "tick 6, by s.lua:9 for entity 1 ('box'), in a handler of 'poke', in command 'emit'\n"
                         "    tags  null → ['sore']\n");
    assert_contains(out,
                    "tick 7, by s.lua:2 from s.lua:10, in command 'spin' from player 'bo'\n    dial.value  3 → 12\n");
    assert_lacks(HISTORY("box", "s.state.seen.other"), "bell");
}

// Both timers call the same function. Ada's is cancelled, and Bo's takes its slot.
static void record_fuses(void)
{
    scratch_write("s.lua", "local s = {}\n"
                           "local function remove() world.find('box'):delete() end\n"
                           "function s.burn() remove() end\n"
                           "s.commands = { light = { role = 'player', run = function(self)\n"
                           "  self:after(4 / 60, 'burn')\n"
                           "end } }\n"
                           "return s\n");
    record("{'scripts':{'s':'s.lua'},'behaviours':[{'name':'s'}],'entities':[{'key':'box'}]}",
           "{'tick':2,'method':'light','player':'ada'}\n" INPUT(
               3, "cancelTimer", "{'timer':1}") "{'tick':5,'method':'light','player':'bo'}\n");
}

Test(history, says_who_started_the_timer_that_fired)
{
    record_fuses();
    assert_contains(HISTORY("box"),
                    "tick 8, by s.lua:2 from s.lua:3, in a timer\n"
                    "  (the timer was started at tick 5, by s.lua:5, in command 'light' from player 'bo')\n"
                    "    entity 1 ('box') is deleted\n");
    const char *json = HISTORY("box", "--json");
    assert_contains(json, "'file':'s.lua','line':2,'callers':[{'file':'s.lua','line':3}]}");
    assert_contains(json, "'started':{'tick':5,'cause':[{'kind':'script','name':'s','file':'s.lua','line':5},"
                          "{'kind':'command','name':'light','player':'bo'}]}");
    assert_contains(HISTORY("box", "--since=7"), "in a timer\n  (the timer was already running at tick 6)\n");
    assert_lacks(HISTORY("box", "--since=7", "--json"), "started");
}

Test(history, follows_the_course_that_edited_scripts_take)
{
    record_fuses();
    scratch_folder("fix");
    scratch_write("fix/s.lua", "local s = {}\n"
                               "function s.burn() world.find('box'):add_tag('singed') end\n"
                               "s.commands = { light = { role = 'player', run = function(self) end } }\n"
                               "return s\n");
    const char *out = HISTORY("box", "--scripts=fix", "--scripts-from=6");
    assert_contains(out, "tick 8, by s.lua:2, in a timer\n");
    assert_contains(out, "tags  null → ['singed']\n");
    assert_lacks(out, "deleted");
    assert_lacks(HISTORY("box", "--scripts=fix"), "tick 8");
}

Test(history, leaves_another_scripts_lines_out_of_the_callers)
{
    scratch_write("a.lua", "return { start = function() world.emit('poke') end }\n");
    scratch_write("b.lua", "return { events = { poke = function() world.find('box'):add_tag('sore') end } }\n");
    record("{'scripts':{'a':'a.lua','b':'b.lua'},'behaviours':[{'name':'b'},{'name':'a'}],'entities':[{'key':'box'}]}",
           "");
    assert_contains(HISTORY("box"), "by b.lua:1, in a handler of 'poke', in ");
}

Test(history, folds_a_run_and_breaks_it_at_another_cause)
{
    record("{'entities':[{'key':'box','components':{'behaviours':[{'name':'counter'}]}}]}",
           INPUT(6, "setBehaviour", "{'entity':'box','name':'counter','state':{'count':50}}"));
    assert_contains(HISTORY("box", "counter.state"),
                    "ticks 1 to 5, by post_update of 'counter' on entity 1 ('box')\n"
                    "    counter.state.count  0 → 5  (5 changes)\n\n"
                    "tick 6, by command 'setBehaviour'\n    counter.state.count  5 → 50\n\n"
                    "ticks 6 to 10, by post_update of 'counter' on entity 1 ('box')\n"
                    "    counter.state.count  50 → 55  (5 changes)\n");
    const char *all = HISTORY("box", "counter.state.count", "--all", "--since=3", "--to=4");
    assert_contains(all, "count  2 → 3\n");
    assert_contains(all, "count  3 → 4\n");
    assert_lacks(all, "1 → 2");
    assert_lacks(all, "4 → 5");
    assert_contains(HISTORY("box", "--json"), "{'tick':1,'lastTick':5,'count':5,'entity':1,'change':'set',"
                                              "'property':'counter.state.count','old':0,'new':5,'cause':[{'kind':"
                                              "'behaviour','name':'counter','hook':'post_update','entity':1}]}\n");
}

Test(history, folds_two_causes_that_take_turns)
{
    scratch_write("s.lua", "return { update = function(self)\n"
                           "  self.entity:set_position(0, world.tick(), 0)\n"
                           "  self.entity:set_position(0, 0, 0)\n"
                           "end }\n");
    record("{'scripts':{'s':'s.lua'},'entities':[{'key':'box','components':{'script':{'name':'s'}}}]}", "");
    assert_contains(HISTORY("box", "transform.position.y"),
                    "ticks 1 to 10, by s.lua:2, in update of 's' on entity 1 ('box')\n"
                    "    transform.position.y  0 → 10  (10 changes)\n\n"
                    "ticks 1 to 10, by s.lua:3, in update of 's' on entity 1 ('box')\n"
                    "    transform.position.y  1 → 0  (10 changes)\n");
}

Test(history, a_lane_leaves_out_the_other_lanes)
{
    record(box_level, INPUT(4, "set", "{'entity':'box','component':'transform','value':{'position':[1,0,0]}}")
                          INPUT(6, "set", "{'entity':'box','component':'transform','value':{'position':[1,2,0]}}"));
    const char *out = HISTORY("box", "transform.position.y");
    assert_lacks(out, "tick 4");
    assert_contains(out, "tick 6, by command 'set'\n    transform.position.y  0 → 2\n");
}

Test(history, knows_a_property_that_a_later_level_declares)
{
    record("{'entities':[{'key':'box'}]}", INPUT(5, "loadLevel",
                                                 "{'document':{'schemas':{'heat':{'degrees':{'type':'f32'}}},"
                                                 "'entities':[{'key':'box','components':{'heat':{'degrees':9}}}]}}"));
    const char *out = HISTORY("box", "heat.degrees");
    assert_contains(out, "tick 5, by command 'loadLevel'\n    entity 1 ('box') is deleted\n");
    assert_contains(out, "  + heat.degrees  9\n");
}

Test(history, refuses_what_it_cannot_find_and_suggests_what_was_meant)
{
    record("{'entities':[{'key':'crate'},{'name':'twin'},{'name':'twin'}]}", "");
    assert_refused(WORLDD("history", "a.replay", MEDDLER, "crat"), "in ticks 0 to 10; did you mean \"crate\"?");
    assert_refused(WORLDD("history", "a.replay", MEDDLER, "99"), "no entity has the id");
    assert_refused(WORLDD("history", "a.replay", MEDDLER, ""), "ENTITY: cannot be empty");
    assert_refused(WORLDD("history", "a.replay", MEDDLER, "twin"), "several entities are named");
    assert_refused(WORLDD("history", "a.replay", MEDDLER, "crate", "dial.valu"), "did you mean \"dial.value\"?");
    assert_refused(WORLDD("history", "a.replay", MEDDLER, "crate", "position.y"), "\"transform.position.y\"?");
    assert_refused(WORLDD("history", "a.replay", MEDDLER, "crate", "transform.position.w"), "unknown property");
    assert_refused(WORLDD("history", "a.replay", MEDDLER, "crate", "--since=11"), "holds ticks 0 to 10, not 11");
    assert_refused(WORLDD("history", "a.replay", MEDDLER, "crate", "--since=5", "--to=4"), "is after --to");
    assert_refused(WORLDD("history", "a.replay", MEDDLER, "crate", "--since=2001-01-01T00:00Z"), "not at 2001-01-01");
    assert_refused(WORLDD("history", "a.replay", "crate"), "meddler");
    assert_refused(WORLDD("history", "level.json", "crate"), "level.json");
}

Test(history, stops_with_status_1_where_the_replay_diverges)
{
    scratch_write("level.json", "{\"entities\":[{\"key\":\"box\"}]}");
    succeeded(WORLDD("run", "level.json", "--ticks=5", "--record=a.replay", "--plugin", built_plugin("probe")));
    process_result result = WORLDD("history", "a.replay", "box", "--plugin", built_plugin("changed"));
    cr_assert_eq(result.status, 1, "%s", result.err);
    assert_contains(result.out, "is there");
    assert_contains(result.err, "tick 1");
}
