// What a module declares, and what `self` can do.

#include <world/level.h>

#include "runtime/command.h"
#include "tests/core/script/scripted.h"
#include "tests/end_to_end/process.h"

Test(script_module, hooks_run_in_their_order_with_the_ticks_length)
{
    world *w = scripted_world(
        SCRIPTS("s", "local function note(word) return function(self) self.state.log = self.state.log .. word end end\n"
                     "return { state = { log = '', time = 0.0 }, attach = note 'a', start = note 's',\n"
                     "  pre_update = note '1', post_update = note '3',\n"
                     "  update = function(self, dt) note '2' (self) self.state.time = self.state.time + dt end,\n"
                     "  detach = function(self) world.create { key = self.state.log } end }"),
        ONE_ENTITY);
    test_step(w, 2);
    cr_assert_str_eq(scripted_part(w, "a", "state"),
                     test_print(test_json("{'log':'as123123','time':%.17g}", 2.0 / 60)));
    test_call(w, "remove", "{'entity':'a','component':'script'}");
    test_call(w, "get", "{'entity':'as123123'}");
    test_finish(w);
}

Test(script_module, is_restored_onto_an_existing_entity_with_its_state)
{
    world *w = scripted_world(
        SCRIPTS("s", "return { state = { n = 0 }, update = function(self) self.state.n = self.state.n + 1 end }"),
        "{'entities':[{'key':'a'}]}");
    test_step(w, 1);
    assert_ok(
        w, world_create_component_now(w, "script", world_lookup(w, "a"), test_json("{'name':'s','state':{'n':40}}")));
    test_step(w, 2);
    assert_state(w, "a", "{'n':42}");
    test_finish(w);
}

Test(script_module, fields_take_their_types_from_their_defaults)
{
    world *w = scripted_world(
        SCRIPTS("s",
                "return { params = { speed = 1, count = 2, scale = 2.0, at = vec3(1, 2, 3), on = true,\n"
                "    target = world.field 'entity', hp = world.field { type = 'i32', default = 5, max = 9 } },\n"
                "  state = { text = '', list = { 1 } },\n"
                "  start = function(self) local p = self.params\n"
                "    self.state.text = p.speed .. ' ' .. p.count .. ' ' .. p.scale .. ' ' .. p.at.y .. ' ' .. p.hp\n"
                "    assert(p.target == self.entity and p.on) table.insert(self.state.list, 2) end }"),
        "{'entities':[{'key':'a','components':{'script':{'name':'s','params':{'speed':1.5,'target':'a'}}}}]}");
    test_step(w, 1);
    assert_state(w, "a", "{'list':[1,2],'text':'1.5 2 2.0 2.0 5'}");
    test_refusal(w, "set", "{'entity':'a','component':'script','value':{'name':'s','params':{'hp':10}}}");
    test_refusal(w, "set", "{'entity':'a','component':'script','value':{'name':'s','params':{'sped':1}}}");
    assert_error_has(w, "did you mean \"speed\"");
    test_finish(w);
}

// The error with which a script's `start` ends.
static const char *fault_of(const char *body)
{
    world *w = scripted_world(SCRIPTS("s", scratch_text("return { params = { p = 1 }, state = { n = 0, t = { 1 } },\n"
                                                        "  start = function(self) %s end }",
                                                        body)),
                              ONE_ENTITY);
    test_step(w, 1);
    const char *message = scratch_text("%s", world_last_error(w)->message);
    test_finish(w);
    return message;
}

Test(script_module, an_error_names_a_field_as_the_script_does)
{
    cr_expect_str_eq(fault_of("self.state.n = 'x'"), "s:2: state.n: expected a number, not a string");
    cr_expect_str_eq(fault_of("self.state.n = 1 / 0"), "s:2: state.n: holds only finite numbers");
    cr_expect_str_eq(fault_of("self.params.p = 'x'"), "s:2: params.p: expected a number, not a string");
    assert_contains(fault_of("self.entity:set('transform.scale', 'x')"), "s:2: transform.scale: expected");
    assert_contains(fault_of("local t = self.state.t self:detach() return t[1]"), "was part of \"s\",");
}

// Its text would have a sign on some CPUs only.
Test(script_module, a_nan_is_never_taken_as_a_name)
{
    assert_contains(fault_of("self:subscribe(0 / 0, 'start')"), "string expected");
    assert_contains(fault_of("self.entity:attach(0 / 0)"), "string expected");
    assert_contains(fault_of("world.script(0 / 0)"), "string expected");
    assert_contains(fault_of("return self.state[0 / 0]"), "state has no field \"?\"");
}

Test(script_module, an_ill_formed_module_refuses_the_level_and_says_where)
{
    static const char *const cases[][2] = {
        {"return {\n update = = }", "s:2:"},
        {"return { updat = function() end }", "did you mean \"update\""},
        {"return { parms = {} }", "did you mean \"params\""},
        {"return { update = 3 }", "update: expected a function"},
        {"return { state = { f = function() end } }", "state.f: a field holds plain data"},
        {"return { state = { 1, 2 } }", "state: each key must be a name"},
        {"return { state = { ['a.b'] = 1 } }", "cannot have a '.'"},
        {"return { state = { x = world.field 'entty' } }", "state.x.type"},
        {"return { needs = { x = {} } }", "needs.x: must name one"},
        {"return { commands = { go = { rol = 'player' } } }", "did you mean \"role\""},
        {"return { commands = { go = { role = 'king', run = function() end } } }", "commands.go.role"},
        {"return { commands = { go = {} } }", "commands.go.run: expected a function"},
        {"return { commands = { create = { run = function() end } } }", "already a command named \"create\""},
        {"return { events = { x = 1 } }", "events.x: expected a function"},
        {"local t = {} for i = 1, 62 do t['f' .. i] = i end return { state = t }", "61 fields"},
        {"local M = {}", "s: returns nothing"},
        {"return 1", "unknown behaviour \"s\""},
    };
    world *w = test_world(NULL);
    uint64_t hash = world_hash(w);
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        cr_assert_not(scripted_load(w, SCRIPTS("s", cases[i][0]), ONE_ENTITY), "%s", cases[i][0]);
        assert_error_has(w, cases[i][1]);
        cr_assert_eq(world_hash(w), hash);
    }
    test_finish(w);
}

Test(script_module, scripts_call_one_another_and_their_own_functions)
{
    world *w = scripted_world(
        SCRIPTS(
            "hp",
            "return { state = { left = 10 }, attack = function(self, n) self.state.left = self.state.left - n end }",
            "s",
            "local rules = require 'rules'\n"
            "return { needs = { boss = { entity = 'b' } }, start = function(self)\n"
            "  local other = self.needs.boss:attach('hp', {})\n"
            "  other:attack(3) self.needs.boss:script('hp'):attack(rules.bite)\n"
            "  assert(self.entity:script('s') == self and self.entity:script('hp') == nil)\n"
            "  self:detach() end }",
            "rules", "return { bite = 2 }"),
        "{'entities':[{'key':'a','components':{'script':{'name':'s'}}},{'key':'b'}]}");
    test_step(w, 1);
    assert_state(w, "b", "{'left':5}");
    cr_assert_eq(world_get_behaviour(w, 1, "s").id, 0);
    test_finish(w);
}

Test(script_module, the_world_hears_every_event_and_an_entity_those_that_name_it)
{
    world *w =
        scripted_world(SCRIPTS("s", "return { state = { heard = '' }, events = { ['x:*'] =\n"
                                    "function(self, data, name) self.state.heard = self.state.heard .. name end } }"),
                       "{'script':{'name':'s'},'entities':[{'key':'a','components':{'script':{'name':'s'}}},"
                       "{'key':'b','components':{'script':{'name':'s'}}}]}");
    world_emit(w, "x:1", test_json("{'entity':1,'a':1}"));
    world_emit(w, "x:2", test_json("{'zone':2}"));
    world_emit(w, "x:3", test_json("{'a':2,'b':1}"));
    world_emit(w, "x:4", (world_value){0});
    assert_state(w, "a", "{'heard':'x:1x:3'}");
    assert_state(w, "b", "{'heard':'x:2x:3'}");
    cr_assert(strstr(test_print(test_call(w, "behaviours", "{}")), "'heard':'x:1x:2x:3x:4'"));
    test_finish(w);
}

Test(script_module, timers_and_subscriptions_call_the_modules_functions)
{
    world *w = scripted_world(
        SCRIPTS("s",
                "local M = { state = { sum = 0, timer = 0, listener = 0 } }\n"
                "function M:add(n) self.state.sum = self.state.sum + n end\n"
                "function M:hear(data, name, n) self:add(data.n * n) self:unsubscribe(self.state.listener) end\n"
                "function M:finish() assert(self:cancel(self.state.timer) and not self:cancel(self.state.timer)) end\n"
                "function M:attach() self.state.timer = self:every(0.1, M.add, 1) self:after(0.35, 'finish')\n"
                "  self.state.listener = self:subscribe('ping', 'hear', 10) end\n"
                "return M"),
        ONE_ENTITY);
    test_step(w, 60);
    world_emit(w, "ping", test_json("{'n':2}"));
    world_emit(w, "ping", test_json("{'n':2}"));
    cr_assert(strstr(scripted_part(w, "a", "state"), "'sum':23"));
    cr_assert_str_eq(scripted_part(w, "a", "enabled"), "true");
    test_finish(w);
}

static const char shop[] = "return { state = { gold = 5 }, commands = {\n"
                           "  buy = { role = 'player', params = { price = 1 }, run = function(self, params, player)\n"
                           "    if params.price > self.state.gold then return nil, 'too dear' end\n"
                           "    self.state.gold = self.state.gold - params.price\n"
                           "    return { left = self.state.gold, who = player } end },\n"
                           "  cheat = { writes = false, run = function(self) self.state.gold = 9 end },\n"
                           "  crash = { run = function() error 'oops' end } } }";

Test(script_module, commands_come_and_go_with_their_script)
{
    world *w = scripted_world(SCRIPTS("shop", shop), "{'script':{'name':'shop'}}");
    world_writer result = {0};
    assert_ok(w, world_call(w, &(world_request){"buy", test_json("{'price':2}"), "ann", WORLD_PLAYER}, &result));
    cr_assert_str_eq(test_print(world_writer_value(&result)), "{'tick':1,'left':3,'who':'ann'}");
    world_writer_free(&result);
    cr_assert_str_eq(test_refusal(w, "buy", "{'price':4}")->message, "too dear");
    cr_assert(strstr(test_refusal(w, "cheat", "{}")->message, "read-only"));
    cr_assert(strstr(test_refusal(w, "crash", "{}")->message, "shop:7: oops"));
    assert_fails(w, world_call(w, &(world_request){"crash", .role = WORLD_PLAYER}, NULL), WORLD_FORBIDDEN);
    test_call(w, "buy", "{}");

    const world_request batch[] = {{"loadLevel", test_json("{'document':{}}")}, {"buy"}};
    commands_call_many(w, batch, WORLD_COUNT(batch), NULL, NULL);
    cr_assert_eq(world_last_error(w)->reason, WORLD_NO_COMMAND);
    test_finish(w);
}

static void keep_event(world *w, const world_event *event, void *context)
{
    *(const char **)context = test_print(event->data);
}

Test(script_module, a_fault_disables_that_one_behaviour_and_says_why)
{
    static const char *const cases[][2] = {
        {"error 'oops'", "s:2: oops"},
        {"while true do end", "budget"},
        {"self.foo = 1", "declare a field in the module"},
        {"self.state.m = 1", "state has no field"},
        {"local x = self.n", "did you mean self.state.n?"},
        {"self:after(1, function() end)", "a snapshot could not hold it"},
        {"self:after(1, 'nothing')", "has no function"},
        {"self.after(1, 'update')", "with a colon"},
        {"self.state.n = 1 << 60", "2^53"},
    };
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        world_buffer source = {0};
        world_buffer_print(&source,
                           "return { params = { bad = false }, state = { n = 0 }, update = function(self)\n"
                           "self.state.n = self.state.n + 1 if self.params.bad then %s end end }",
                           cases[i][0]);
        world *w = scripted_world(SCRIPTS("s", world_buffer_text(&source)),
                                  "{'entities':[{'key':'a','components':{'script':{'name':'s','params':{'bad':true}}}},"
                                  "{'key':'b','components':{'script':{'name':'s'}}}]}");
        const char *event = "";
        world_observe(w, "script:error", keep_event, (void *)&event);
        test_step(w, 3);
        cr_assert(strstr(event, cases[i][1]) && strstr(event, "'entity':1") && strstr(event, "'script':'s'") &&
                      strstr(event, "'traceback':'"),
                  "%s gave %s", cases[i][0], event);
        assert_state(w, "a", "{'n':1}");
        assert_state(w, "b", "{'n':3}");
        world_buffer_free(&source);
        test_finish(w);
    }
}

Test(script_module, a_fault_in_a_frame_changes_nothing)
{
    world *w = scripted_world(SCRIPTS("s", "return { state = { n = 0 }, frame = function(self) self.state.n = 1 end }"),
                              ONE_ENTITY);
    test_step(w, 1);
    uint64_t hash = world_hash(w);
    world_present(w, 0.01);
    cr_assert_eq(world_hash(w), hash);
    test_finish(w);
}

Test(script_module, events_that_never_end_stop_at_the_depth_limit)
{
    world *w = scripted_world(
        SCRIPTS("s", "return { events = { go = function(self) world.emit('go') assert(self.enabled ~= nil) end } }"),
        "{'script':{'name':'s'}}");
    world_emit(w, "go", (world_value){0});
    cr_assert_not(world_is_enabled(w, world_get_behaviour(w, 0, "s")));
    test_finish(w);
}

Test(script_module, a_described_level_loads_to_the_same_description)
{
    world *w = scripted_world(SCRIPTS("s", "return { params = { n = 1, to = world.field 'entity' } }", "shop", shop),
                              "{'script':[{'name':'shop'}],'prefabs':{'p':{'components':{'script':{'name':'s'}}}},"
                              "'entities':[{'kind':'p','key':'a'},{'components':{'script':"
                              "[{'name':'s','params':{'n':2,'to':'a'}},{'name':'s','enabled':false}]}}]}");
    assert_state(w, "a", "{}");
    world_writer first = {0};
    world_writer second = {0};
    world_describe_level(w, &first);
    world *other = test_world(NULL);
    assert_ok(other, world_load_level(other, world_writer_value(&first)));
    world_describe_level(other, &second);
    cr_assert(strstr(test_print(world_writer_value(&first)), "'params':{'n':2,'to':'a'}"));
    cr_assert(world_value_equal(world_writer_value(&first), world_writer_value(&second)));
    world_writer_free(&first);
    world_writer_free(&second);
    test_finish(other);
    test_finish(w);
}

Test(script_module, a_crowd_of_endless_loops_disables_no_other_script)
{
    world *w = scripted_world(
        SCRIPTS("crowd", "return { start = function() while true do end end }", "s",
                "return { state = { n = 0 }, start = function(self) self.state.n = self.state.n + 1 end }"),
        ONE_ENTITY);
    for (int i = 0; i < 30; i++) {
        world_attach(w, 1, "crowd", (world_value){0});
    }
    world_instance healthy = world_get_behaviour(w, 1, "s");
    world_property count = world_instance_property(w, healthy, "state.n");
    test_step(w, 1);
    cr_assert_eq(world_get_number(w, healthy.id, count), 0);
    test_step(w, 2);
    cr_assert_eq(world_get_number(w, healthy.id, count), 1);
    cr_assert(world_is_enabled(w, healthy));
    test_finish(w);
}

Test(script_module, a_script_sees_a_release_once_and_can_change_the_level)
{
    const char *source = "return { state = { seen = '' }, update = function(self)\n"
                         "  self.state.seen = self.state.seen .. (world.input.released('ann', 'go') and 'R' or '-')\n"
                         "  if world.tick() == 4 then world.load_level { entities = {{ key = 'next' }} } end end }";
    world *w = scripted_world(SCRIPTS("s", source), ONE_ENTITY);
    cr_assert(world_set_input(w, "ann", test_json("{'go':true}")) && world_step(w));
    cr_assert(world_set_input(w, "ann", test_json("{'go':false}")) && world_step(w) && world_step(w));
    assert_state(w, "a", "{'seen':'-R-'}");
    cr_assert(world_step(w) && world_step(w));
    cr_assert(world_lookup(w, "next") != 0 && world_lookup(w, "a") == 0);
    world_destroy(w);
}

static void note_line(world *w, const world_event *event, void *context)
{
    const char *path = NULL;
    cr_assert(world_script_where(w, &path, context));
    cr_assert_str_eq(path, "s");
}

Test(script_module, the_host_can_ask_which_line_is_running)
{
    world *w = scripted_world(SCRIPTS("s", "return { update = function()\n\n world.emit('here') end }"), ONE_ENTITY);
    int line = 0;
    world_observe(w, "here", note_line, &line);
    cr_assert(world_step(w));
    cr_assert_eq(line, 3);
    cr_assert_not(world_script_where(w, &(const char *){NULL}, &line));
    world_destroy(w);
}

Test(script_module, a_hook_with_another_engines_name_is_refused)
{
    world *w = scripted_world(SCRIPTS("s", "return { update = function() end }"), ONE_ENTITY);
    cr_assert_not(scripted_reload(w, SCRIPTS("s", "return { init = function() end, update = function() end }")));
    assert_error_has(w, "nothing calls \"init\"; the hook for that is \"start\"");
    cr_assert(
        scripted_reload(w, SCRIPTS("s", "return { init = function() end, start = function(self) self:init() end }")));
    world_destroy(w);
}

static void keep_line(const world_log_line *line, void *context)
{
    world_buffer_print(context, "%s\n", line->message);
}

// What a script logs as it is loaded and makes two ticks.
static void assert_logs(const char *source, const char *expected)
{
    world_buffer log = {0};
    world *w = test_world(NULL);
    world_add_sink(w, &(world_sink_def){.write = keep_line, .level = WORLD_INFO, .context = &log});
    assert_ok(w, scripted_load(w, SCRIPTS("s", source), ONE_ENTITY));
    world_step(w);
    world_step(w);
    cr_assert_str_eq(world_buffer_text(&log), expected);
    world_destroy(w);
    world_buffer_free(&log);
}

Test(script_module, print_shows_what_tables_hold)
{
    assert_logs("return { state = { n = 1, t = { 'a', { b = true } } }, start = function(self)\n"
                "  print(self.state, {}, { 5, [3] = vec3(1, 2, 3), who = self.entity })\n"
                "  local loop = {} loop[1] = loop print(loop)\n"
                "  local named = setmetatable({}, { __tostring = function() return 'N' end }) print(named, { named })\n"
                "  print { 1, ('x'):rep(2000) }\n"
                "end }",
                "s:2: {n = 1, t = {\"a\", {b = true}}} {} {5, [3] = vec3(1, 2, 3), who = entity 1}\n"
                "s:3: {{{{{...}}}}}\n"
                "s:4: N {N}\n"
                "s:5: {1, \"...\n");
}

Test(script_module, an_event_that_is_nearly_the_engines_is_warned_of)
{
    assert_logs("local function f() world.emit('player:lift') end\n"
                "return { events = { ['player:join'] = f, ['player:left'] = f, ['player:lift'] = f,\n"
                "  ['player:scored'] = f, ['trigger:e*'] = f } }",
                "\"s\" listens for \"player:join\", which no script emits; did you mean \"player:joined\"?\n");
}

Test(script_module, a_hook_that_is_left_out_of_the_table_is_warned_of)
{
    assert_logs(
        "function update(self) end\r\n"
        "local function init(self) end\n"
        "local function start(self) end\n"
        "-- function detach(self) end\n"
        "local function frames() end\n"
        "return { start = start }",
        "\"s\" defines the function update, which nothing calls; make it `update` in the table that it returns\n"
        "\"s\" defines the function init, which nothing calls; make it `start` in the table that it returns\n");
}

Test(script_module, a_bare_name_is_met_with_the_form_that_attaches)
{
    world *w = test_world(NULL);
    cr_assert_not(scripted_load(w, SCRIPTS("s", "return {}"), "{'script':'s'}"));
    assert_error_has(w, "script: expected {\"name\": ...}");
    world_destroy(w);
}
