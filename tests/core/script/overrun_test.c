// Budgets that nothing unrecorded can touch, and what happens when scripts run out of time.

#include <stdio.h>

#include "runtime/validate.h"
#include "tests/core/script/scripted.h"

// Counts its calls in place of time.
typedef struct patience {
    int allowed, used;
} patience;

static bool runs_out(bool is_first, void *context)
{
    patience *self = context;
    self->used = is_first ? 1 : self->used + 1;
    return self->used > self->allowed;
}

static const char *const busy =
    "local function work() for i = 1, 100000 do end end\n"
    "return { state = { n = 0 },\n"
    "  update = function(self) self.state.n = self.state.n + 1 world.create('cube')\n"
    "    if self.state.n == 2 then work() end end,\n"
    "  commands = { change = { run = work }, look = { writes = false, role = 'player', run = work } } }";

static bool call(world *w, const char *method)
{
    return world_call(w, &(world_request){.method = method}, NULL);
}

Test(script_overrun, an_overdue_tick_is_discarded_and_can_be_made_again)
{
    world *w = scripted_world(SCRIPTS("s", busy), ONE_ENTITY);
    world *unwatched = scripted_world(SCRIPTS("s", busy), ONE_ENTITY);
    patience watchdog = {10};
    world_set_watchdog(w, runs_out, &watchdog);
    cr_assert(world_step(w));
    uint64_t before = world_hash(w);

    cr_assert_not(world_step(w));
    assert_error_has(w, "tick 2 was discarded: s:1: scripts have run for too long");
    cr_assert_eq(world_run(w, 1), 0);
    cr_assert_eq(world_hash(w), before);
    cr_assert(runtime_validate(w));

    watchdog.allowed = 1000;
    cr_assert_eq(world_run(w, 1), 60);
    cr_assert_eq(world_run(unwatched, 61.0 / 60), 61);
    cr_assert_eq(world_hash(w), world_hash(unwatched));
    world_destroy(unwatched);
    world_destroy(w);
}

// A replay has no such tick, and would refuse an input that was recorded beyond the quota.
Test(script_overrun, a_discarded_tick_does_not_renew_a_players_quota)
{
    world *w = scripted_world(SCRIPTS("s", busy), "{'script':{'name':'s'},'players':{'quotas':{'writesPerTick':1}}}");
    const world_request release = {.method = "releaseInput", .player = "ann", .role = WORLD_PLAYER};
    world_set_watchdog(w, runs_out, &(patience){10});
    cr_assert(world_step(w));
    world_snapshot *before_inputs = world_snapshot_take(w);
    assert_ok(w, world_call(w, &release, NULL));
    cr_assert_not(world_step(w));
    assert_fails(w, world_call(w, &release, NULL), WORLD_LIMIT);

    cr_assert(world_restore(w, before_inputs));
    assert_ok(w, world_call(w, &release, NULL));
    world_snapshot_release(before_inputs);
    world_destroy(w);
}

Test(script_overrun, an_overdue_input_stops_the_world_until_it_is_restored_and_a_read_does_not)
{
    world *w = scripted_world(SCRIPTS("s", busy), ONE_ENTITY);
    world_set_watchdog(w, runs_out, &(patience){10});
    cr_assert_not(call(w, "look"));
    cr_assert(world_step(w));
    world_snapshot *sound = world_snapshot_take(w);

    cr_assert_not(call(w, "change"));
    cr_assert_not(call(w, "create"));
    cr_assert_not(world_step(w));
    assert_error_has(w, "the world cannot go on, since tick 2 was cut short: s:1:");
    cr_assert(world_restore(w, sound));
    cr_assert(call(w, "create"));
    world_snapshot_release(sound);
    world_destroy(w);
}

Test(script_overrun, a_read_that_was_overdue_is_not_run_for_players_again)
{
    world *w = scripted_world(SCRIPTS("s", busy), ONE_ENTITY);
    const world_request look = {.method = "look", .player = "ann", .role = WORLD_PLAYER};
    patience watchdog = {10};
    world_set_watchdog(w, runs_out, &watchdog);
    cr_assert_not(world_call(w, &look, NULL));
    watchdog.allowed = 1000;
    cr_assert_not(world_call(w, &look, NULL));
    assert_error_has(w, "is closed until the scripts change");
    cr_assert(call(w, "look"));
    test_call(w, "reload",
              "{'scripts':{'s':{'source':'return {commands={look={writes=false,role=[[player]],run=type}}}'}}}");
    cr_assert(world_call(w, &look, NULL));
    world_destroy(w);
}

Test(script_overrun, many_straight_hooks_are_watched_too)
{
    world *w = scripted_world(SCRIPTS("s", "return { update = function() end }"), "{}");
    for (int i = 0; i < 1000; i++) {
        world_attach(w, world_spawn(w, NULL), "s", (world_value){0});
    }
    world_set_watchdog(w, runs_out, &(patience){10});
    cr_assert_not(world_step(w));
    world_destroy(w);
}

static void note_error(world *w, const world_event *event, void *context)
{
    snprintf(context, 200, "%s", world_value_text(world_value_get(event->data, "message")));
}

Test(script_overrun, a_hook_with_no_loop_of_its_own_cannot_escape_the_budget)
{
    const char *const sources[] = {
        "return { update = function(self) ::again:: goto again end }",
        "return { update = function(self) repeat until false end }",
        "return { update = function(self) for i = 1, 1e18 do end end }",
        "return { update = function(self) for _ in math.abs, 1 do end end }",
        "return { update = function(self) local function f(g) return g(g) end f(f) end }",
        "return { update = function(self) return self:update() end }",
        "local function f() return f() end return { update = function(self) f() end }",
        "function f() return f() end return { update = function(self) f() end }",
        "local t = {{function() while true do end end}} return { update = function(self) t[1][1]() end }",
        "local t = setmetatable({}, {__len = function() while true do end end})"
        "return { update = function(self) return #t end }",
        "return { spin = function() while true do end end,"
        "update = function(self) self.entity:script('s').spin() end }",
        "return { events = { go = function() while true do end end },"
        "update = function(self) world.emit('go', { entity = self.entity }) end }",
    };
    for (size_t i = 0; i < WORLD_COUNT(sources); i++) {
        char message[200] = "";
        world *w = scripted_world(SCRIPTS("s", sources[i]), ONE_ENTITY);
        world_observe(w, "script:error", note_error, message);
        cr_assert(world_step(w));
        cr_expect(strstr(message, "spent its budget"), "%s: %s", sources[i], message);
        world_destroy(w);
    }
}

static void look_often(world *w, const world_event *event, void *context)
{
    for (int i = 0; i < 30; i++) {
        *(int *)context += call(w, "look");
    }
}

Test(script_overrun, an_observer_spends_nothing_of_a_tick)
{
    const char *source =
        "return { state = { n = 0 }, events = { ['world:step'] = function(self) self.state.n = 1 end },"
        "update = function(self) world.emit('inside') end,"
        "commands = { look = { writes = false, run = function()"
        "  local s = ('x'):rep(60000) for i = 1, 120 do s:upper() end end } } }";
    const char *level = "{'script':{'name':'s'}}";
    world *observed = scripted_world(SCRIPTS("s", source), level);
    world *alone = scripted_world(SCRIPTS("s", source), level);
    int between = 0;
    int inside = 0;
    world_observe(observed, "world:step", look_often, &between);
    world_observe(observed, "inside", look_often, &inside);
    cr_assert(world_step(observed) && world_step(alone));
    cr_assert_eq(between, 30);
    cr_assert_eq(inside, 0);
    cr_assert_eq(world_hash(observed), world_hash(alone));
    world_destroy(observed);
    world_destroy(alone);
}

Test(script_overrun, line_ends_do_not_change_the_hash)
{
    world *windows = scripted_world(SCRIPTS("s", "-- a\r\nreturn { state = { text = [[a\r\nb]] } }\r\n"), ONE_ENTITY);
    world *other = scripted_world(SCRIPTS("s", "-- a\nreturn { state = { text = [[a\nb]] } }\n"), ONE_ENTITY);
    cr_assert_eq(world_hash(windows), world_hash(other));
    world_destroy(windows);
    world_destroy(other);
}
