// Each way of hiding state, reaching outside or stalling is stopped.

#include "sandbox_support.h"

Test(sandbox, state_in_an_upvalue_refuses_the_module)
{
    const char *sources[] = {
        "local n = 0\nreturn function()\n n = n + 1 end",
        "local function make() local n = 0\nreturn function()\n n = n + 1 end end return make()",
        "local n\nreturn function() return function()\n if false then n = 1 end end end",
        "local n\nfunction global()\n n = 1 end return type",
        "local n\nreturn {[function()\n n = 1 end] = true}",
        "local n\nreturn setmetatable({}, {__call = function()\n n = 1 end})",
        "local n\nlocal mt = {other = function()\n n = 1 end} return setmetatable({}, mt)",
        "local n, z\nreturn {a = function()\n n = 1 end, b = function()\n z = 1 end}",
    };
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
        cr_expect_str_eq(
            outcome_of_module(sources[i]),
            "m:3: cannot assign to \"n\", a variable that outlives the call; keep it in self.state instead");
    }
}

Test(sandbox, state_in_a_table_or_a_global_is_an_error)
{
    const char *cases[][2] = {
        {"return function()\n score = 1 end", "m:2: cannot set the global \"score\""},
        {"score = 0 return function()\n score = 1 end", "m:2: cannot set the global \"score\""},
        {"local t = {a = {b = 1}} return function()\n t.a.b = 2 end", "m:2: cannot set \"b\""},
        {"local t = {} return function() table.insert(t, 1) end", "m:1: cannot set 1"},
        {"local t = {2, 1} return function() table.sort(t) end", "self.state"},
        {"local t = {1} return function() table.remove(t) end", "self.state"},
        {"local t = {} return function() table.move({1}, 1, 1, 1, t) end", "self.state"},
        {"math.kept = 1", "m:1: cannot set \"kept\""},
        {"local t = {} return function() setmetatable(t, {}) end", "frozen"},
        {"local t = setmetatable({}, {}) return function() getmetatable(t).x = 1 end", "frozen"},
        {"local t = setmetatable({}, {__index = function(t) t.x = 1 end}) return function() return t.y end", "frozen"},
        {"local t = {} return function() local _, inner = pairs(t) inner.x = 1 end", "frozen"},
        {"return function() _ENV = {} end", "\"_ENV\""},
        {"local step = pairs({1, 2}) return step", "m:1: the script keeps an iterator"},
        {"local step = ('ab'):gmatch('.') return function() return step() end", "keeps an iterator"},
        {"getmetatable('').x = 1", "attempt to index a nil value"},
        {"setmetatable(_ENV, nil)", "protected"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        expect_within(outcome_of_module(cases[i][0]), cases[i][1]);
    }
}

Test(sandbox, a_top_level_may_change_what_is_its_own_and_a_call_its_locals)
{
    cr_expect_str_eq(outcome_of_module("local t, n = {}, 0 local function add() n = n + 1 t[n] = n * n end add() add() "
                                       "G = 5 return function() local sum = 0 local function f(x) sum = sum + x end "
                                       "for _, v in ipairs(t) do f(v) end return sum + G + #t end"),
                     "12");
}

Test(sandbox, nothing_outside_can_be_reached)
{
    const char *names[] = {"io",    "os",     "debug",     "package", "load",   "loadfile", "dofile",
                           "pcall", "xpcall", "coroutine", "_G",      "rawget", "rawset",   "collectgarbage"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char body[64];
        snprintf(body, sizeof body, "return %s", names[i]);
        expect_within(outcome_of(body), "m:1: scripts do not have");
    }
    const char *cases[][2] = {
        {"return tostring({}) .. tostring(type) .. ('%s'):format({})", "tablefunctiontable"},
        {"return ('%p'):format({})", "do not have the format %p"},
        {"return tostring(('').dump or string.pack or math.randomseed)", "nil"},
        {"setmetatable({}, {__gc = type})", "cannot use the metamethod __gc"},
        {"setmetatable({}, {__mode = 'k'})", "cannot use the metamethod __mode"},
        {"for _ in pairs({[{}] = 1}) do end", "others have no order"},
        {"require('m')", "only at a script's top level"},
        {"return tostrng", "unknown global \"tostrng\"; did you mean \"tostring\"?"},
        {"error({})", "m:1: an error with a table value"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        expect_within(outcome_of(cases[i][0]), cases[i][1]);
    }
    expect_within(outcome_of_module("\x1bLua"), "m:1: attempt to load a binary chunk");
}

Test(sandbox, work_and_sizes_are_bounded)
{
    const char *cases[][2] = {
        {"while true do end", "m:1: the call has spent its budget"},
        {"local function f() return 1 + f() end f()", "nested more than 1000 deep"},
        {"local function f(...) return f(1, ...) end f()", "at most 1000 values"},
        {"local s = 'x' while true do s = s .. s end", "at most 65536 bytes"},
        {"return ('x'):rep(1 << 62)", "at most 65536 bytes"},
        {"return #(''):rep(1 << 62)", "0"},
        {"return ('x'):rep(60000):gsub('x', 'yy')", "at most 65536 bytes"},
        {"local s = ('x'):rep(60000) return table.concat({s, s})", "at most 65536 bytes"},
        {"table.move({}, 1, 1 << 60, 2)", "budget"},
        {"table.unpack({}, 1, 5000)", "at most 1000 values"},
        {"return ('a'):rep(40):find(('a*'):rep(20) .. 'b')", "budget"},
        {"return string.char(0)", "zero byte"},
        {"return '\\0'", "zero byte"},
        {"local function f() return tostring(setmetatable({}, {__tostring = f})) end f()", "overflow"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        expect_within(outcome_of(cases[i][0]), cases[i][1]);
    }
    expect_within(outcome_of_module("\nwhile true do end"), "m:2: the call has spent its budget");
}

Test(sandbox, an_inner_fault_spares_the_outer_call_unless_the_budget_is_spent)
{
    cr_expect_str_eq(outcome_of("return 'after ' .. nested(function() error('inner') end)"), "after m:1: inner");
    expect_within(outcome_of("nested(function() while true do end end)\n return 1"), "m:2: the call has spent");
}

Test(sandbox, calls_share_a_budget_until_the_next_tick)
{
    const char *list[] = {"endless", "return function() while true do end end", "m", "return function() return 1 end",
                          NULL};
    sandbox *box = sandbox_of_listed(list);
    for (int i = 0; i < 50000000 / 2000000; i++) {
        expect_within(outcome_in(box, "endless"), "budget");
    }
    expect_within(outcome_in(box, "m"), "the tick's budget");
    sandbox_begin_tick(box);
    cr_expect_str_eq(outcome_in(box, "m"), "1");
    sandbox_destroy(box);
}

static int note_progress(lua_State *L)
{
    *(lua_Integer *)lua_touserdata(L, lua_upvalueindex(1)) = lua_tointeger(L, 1);
    return 0;
}

static lua_Integer progress_at_fault(sandbox *box)
{
    lua_Integer progress = 0;
    world_error error;
    cr_assert(sandbox_require(box, "m", &error));
    lua_pushlightuserdata(sandbox_state(box), &progress);
    lua_pushcclosure(sandbox_state(box), note_progress, 1);
    cr_assert_not_null(sandbox_call(box, 1, 0));
    return progress;
}

Test(sandbox, a_budget_ends_at_the_same_point_in_fresh_and_used_states)
{
    const char *list[] = {"m",
                          "return function(note) local t = {} for i = 1, 1e9 do t['k' .. i % 37] = i "
                          "t['k' .. i % 11] = nil for k in pairs(t) do k:find('%d+') end note(i) end end",
                          NULL};
    sandbox *used = sandbox_of_listed(list);
    lua_Integer first = progress_at_fault(used);
    cr_assert_gt(first, 100);
    for (int i = 0; i < 3; i++) {
        sandbox *fresh = sandbox_of_listed(list);
        cr_expect_eq(progress_at_fault(fresh), first);
        cr_expect_eq(progress_at_fault(used), first);
        sandbox_destroy(fresh);
    }
    sandbox_destroy(used);
}

Test(sandbox, modules_require_each_other_but_cannot_change_each_other)
{
    const char *list[] = {
        "library",
        "hidden = 1 return {size = 2}",
        "user",
        "local l = require 'library' local same = l == require 'library' return function() return same and l.size end",
        "meddler",
        "require('library').size = 3",
        "peeper",
        "require('library') return hidden",
        "a",
        "require 'b'",
        "b",
        "\nrequire 'a'",
        "lost",
        "require 'nowhere'",
        NULL,
    };
    sandbox *box = sandbox_of_listed(list);
    expect_within(outcome_in(box, "meddler"), "meddler:1: cannot set \"size\"");
    expect_within(outcome_in(box, "peeper"), "unknown global \"hidden\"");
    cr_expect_str_eq(outcome_in(box, "user"), "2");
    cr_expect_str_eq(outcome_in(box, "a"), "b:2: scripts require each other: a -> b -> a");
    expect_within(outcome_in(box, "lost"), "lost:1: there is no script \"nowhere\"");
    sandbox_destroy(box);
}

Test(sandbox, lines_survive_a_bom_a_shebang_and_crlf)
{
    cr_expect_str_eq(outcome_of_module("\xEF\xBB\xBF#!/usr/bin/lua\r\n\r\nlocal n = #'a' ^\r\n"),
                     "m:4: unexpected symbol near <eof>");
    cr_expect_str_eq(outcome_of_module("\xEF\xBB\xBF#!lua\r\nlocal n = 2 ^\r\n#'a' -- #\r\nerror(n .. '')"),
                     "m:4: 2.0");
}

Test(sandbox, a_fault_has_the_whole_path_and_a_traceback)
{
    const char *path = "a/path/that/is/longer/than/the/sixty/bytes/which/lua/would/show.lua";
    const char *list[] = {path, "local function inner()\n return {} + 1 end\nreturn function()\n inner() end", NULL};
    sandbox *box = sandbox_of_listed(list);
    world_error error;
    cr_assert(sandbox_require(box, path, &error));
    const sandbox_fault *fault = sandbox_call(box, 0, 0);
    cr_assert_not_null(fault);
    expect_within(fault->message, "show.lua:2: attempt to perform arithmetic on a table value");
    expect_within(fault->traceback, "show.lua:2: in function 'inner'\n");
    expect_within(fault->traceback, "show.lua:4: in the function at line 3");
    sandbox_destroy(box);
}

Test(sandbox, large_closures_spend_the_budget_before_the_memory)
{
    char names[1024] = "v";
    for (int i = 0; i < 190; i++) {
        snprintf(names + strlen(names), sizeof names - strlen(names), ",v%d", i);
    }
    char body[2200];
    snprintf(body, sizeof body, "local %s local t = {} for i = 1, 1e9 do t[i] = function() return %s end end", names,
             names);
    expect_within(outcome_of(body), "spent its budget");
}

Test(sandbox, the_depth_of_require_does_not_depend_on_what_has_loaded)
{
    enum { COUNT = 33 };
    char texts[COUNT][2][32];
    const char *list[2 * COUNT + 1] = {0};
    for (size_t i = 0; i < COUNT; i++) {
        snprintf(texts[i][0], sizeof texts[i][0], "%zu", i);
        snprintf(texts[i][1], sizeof texts[i][1], i + 1 < COUNT ? "require '%zu'" : "return %zu", i + 1);
        list[2 * i] = texts[i][0];
        list[2 * i + 1] = texts[i][1];
    }
    sandbox *box = sandbox_of_listed(list);
    world_error error;
    expect_within(outcome_in(box, "0"), "nested more than 32 deep");
    cr_assert(sandbox_require(box, "1", &error));
    expect_within(outcome_in(box, "0"), "nested more than 32 deep");
    sandbox_destroy(box);
}
