// Scripts through reloads, level changes and restores.

#include <stdio.h>
#include <world/level.h>
#include <world/snapshot.h>

#include "runtime/runtime.h"
#include "tests/core/script/scripted.h"

static const char counter[] = "return { params = { by = 1 }, state = { n = 0 },\n"
                              "update = function(self) self.state.n = self.state.n + self.params.by end }";

static const char busy[] =
    "return { state = { n = 0, seen = {} },\n"
    "start = function(self) self:every(0.05, 'beat', 2) end,\n"
    "beat = function(self, n) self.state.n = self.state.n + n world.emit('beat', { entity = self.entity })\n"
    "  if self.state.n == 6 then world.create {}:attach('s') end assert(self.state.n < 10) end,\n"
    "events = { beat = function(self) table.insert(self.state.seen, math.random(100)) end },\n"
    "commands = { poke = { run = function() world.create {} end } } }";

Test(script_reload, state_ids_and_timers_are_kept_and_fields_follow_the_new_declaration)
{
    world *w = scripted_world(
        SCRIPTS("s", "return { params = { given = 1, left = 1 }, state = { n = 0, gone = 1, kind = 'x', whole = 3 },\n"
                     "attach = function(self) self.state.n = 7 self:after(0.1, 'ring') end, ring = function() end }"),
        "{'entities':[{'key':'a','components':{'script':{'name':'s','params':{'given':5}}}}]}");
    test_call(w, "set", "{'entity':'a','component':'script','value':[{'name':'s'},{'name':'s'}]}");
    world_detach(w, world_next_behaviour(w, world_get_behaviour(w, 1, "s")));
    const char *id = scripted_part(w, "a", "id");
    assert_ok(w,
              scripted_reload(w, SCRIPTS("s", "return { params = { given = 2, left = 2 },\n"
                                              "state = { n = 0, fresh = true, kind = 4, whole = world.field 'i32' },\n"
                                              "ring = function(self) self.state.n = self.state.n + 1 end }")));
    test_step(w, 6);
    assert_state(w, "a", "{'fresh':true,'kind':4,'n':8,'whole':3}");
    cr_assert_str_eq(scripted_part(w, "a", "params"), "{'given':5,'left':2}");
    cr_assert_str_eq(scripted_part(w, "a", "id"), id);
    cr_assert_eq(world_attach(w, 1, "s", (world_value){0}).id, 2 + (1 << 24), "the second slot's next generation");
    test_finish(w);
}

Test(script_reload, a_refused_reload_changes_nothing_and_the_old_code_goes_on)
{
    world *w = scripted_world(SCRIPTS("s", counter), ONE_ENTITY);
    uint64_t hash = world_hash(w);
    cr_assert_not(scripted_reload(w, SCRIPTS("s", busy, "t", "return {")));
    cr_assert_not(scripted_reload(w, SCRIPTS("s", "return 1")));
    assert_error_has(w, "is attached");
    cr_assert_eq(world_hash(w), hash);
    cr_assert_null(world_find_command(w, "poke"));
    test_step(w, 2);
    assert_state(w, "a", "{'n':2}");
    test_finish(w);
}

Test(script_reload, enables_what_a_fault_disabled_and_nothing_else)
{
    world *w = scripted_world(SCRIPTS("s", "return { start = function() error 'oops' end }"),
                              "{'entities':[{'key':'a','components':{'script':{'name':'s'}}},"
                              "{'key':'b','components':{'script':{'name':'s','enabled':false}}}]}");
    test_step(w, 2);
    assert_ok(w, scripted_reload(
                     w, SCRIPTS("s", "return { state = { n = 0 }, start = function(self) self.state.n = 1 end }")));
    test_step(w, 1);
    assert_state(w, "a", "{'n':1}");
    assert_state(w, "b", "{'n':0}");
    test_finish(w);
}

Test(script_reload, a_persistent_entity_keeps_its_script_and_what_that_requires)
{
    world *w = scripted_world(
        SCRIPTS("lib", "return { by = 3 }", "s",
                ("local lib = require 'lib'\n"
                 "return { state = { n = 0 }, update = function(self) self.state.n = self.state.n + lib.by end }"),
                "unused", counter),
        "{'entities':[{'key':'a','persistent':true,'components':{'script':{'name':'s'}}}]}");
    test_step(w, 1);
    assert_ok(w, scripted_load(w, NULL, "{}"));
    test_step(w, 1);
    assert_state(w, "a", "{'n':6}");
    cr_assert_eq(world_value_count(world_value_get(test_call(w, "scripts", "{}"), "scripts")), 2);
    assert_ok(w, scripted_load(w, SCRIPTS("s", counter), "{}"));
    test_step(w, 1);
    assert_state(w, "a", "{'n':7}");
    test_finish(w);
}

Test(script_reload, a_level_that_fails_late_leaves_the_old_scripts_running)
{
    world *w = scripted_world(SCRIPTS("s", counter), ONE_ENTITY);
    test_step(w, 1);
    uint64_t hash = world_hash(w);
    cr_assert_not(
        scripted_load(w, SCRIPTS("s", busy), "{'entities':[{'components':{'script':{'name':'s'}}},{'kind':'x'}]}"));
    cr_assert_eq(world_hash(w), hash);
    test_step(w, 1);
    assert_state(w, "a", "{'n':2}");
    test_finish(w);
}

static world *make_empty(void)
{
    return test_world(NULL);
}

static world *make_with_other_scripts(void)
{
    return scripted_world(SCRIPTS("other", counter, "s", "return { state = { n = 'text' } }"), ONE_ENTITY);
}

static void edit_live(world *w)
{
    uint64_t tick = world_tick(w);
    if (tick == 5) {
        test_call(w, "poke", "{}");
    } else if (tick == 20 || tick == 24) {
        assert_ok(w, scripted_reload(w, SCRIPTS("s", tick == 20 ? counter : busy)));
    } else if (tick == 34) {
        assert_ok(w, scripted_load(w, SCRIPTS("s", counter), ONE_ENTITY));
    }
}

Test(script_reload, every_tick_of_a_live_edit_restores_into_a_fresh_or_a_different_world)
{
    world *(*const makers[])(void) = {make_empty, make_with_other_scripts};
    for (size_t i = 0; i < WORLD_COUNT(makers); i++) {
        world *w = scripted_world(SCRIPTS("s", busy), ONE_ENTITY);
        test_restores(w, makers[i], edit_live, 40);
        assert_state(w, "a", "{'n':6}");
        test_finish(w);
    }
}

Test(script_reload, rebuilding_the_lua_state_or_rolling_back_changes_no_hash)
{
    world *kept = scripted_world(SCRIPTS("s", busy), ONE_ENTITY);
    world *rebuilt = test_world(&(world_settings){.rebuild_scripts = true});
    assert_ok(rebuilt, scripted_load(rebuilt, SCRIPTS("s", busy), ONE_ENTITY));
    world_snapshot *start = world_snapshot_take(kept);
    for (int tick = 0; tick < 40; tick++) {
        edit_live(kept);
        test_step(kept, 1);
    }
    assert_ok(kept, world_restore(kept, start));
    for (int tick = 0; tick < 40; tick++) {
        edit_live(kept);
        edit_live(rebuilt);
        test_step(kept, 1);
        test_step(rebuilt, 1);
        cr_assert_eq(world_hash(kept), world_hash(rebuilt), "at tick %d", tick);
    }
    world_snapshot_release(start);
    test_finish(rebuilt);
    test_finish(kept);
}

Test(script_reload, no_input_spends_the_budget_of_the_next)
{
    world *w = scripted_world(SCRIPTS("s", "return { commands = { spin = { run = function() while true do end end },\n"
                                           "work = { run = function() for i = 1, 1000 do end end } } }"),
                              "{}");
    for (int i = 0; i < 30; i++) {
        cr_assert(strstr(test_refusal(w, "spin", "{}")->message, "the call has spent"));
    }
    test_call(w, "work", "{}");
    test_finish(w);
}

Test(script_reload, kinds_in_c_come_first_whenever_they_were_registered)
{
    world *w = test_world(NULL);
    assert_ok(w, world_load_level(w, test_json("{'scripts':{'b':{'source':'return {}'},'a':{'source':'return {}'}}}")));
    assert_ok(w, world_register_behaviour(w, &(world_behaviour_def){.name = "z"}));
    world_value kinds = world_value_get(test_call(w, "behaviours", "{}"), "behaviours");
    char order[8] = {0};
    size_t count = world_value_count(kinds);
    for (size_t i = 0; i < 3; i++) {
        order[i] = world_value_text(world_value_get(world_value_at(kinds, count - 3 + i), "name"))[0];
    }
    cr_assert_str_eq(order, "zab");
    cr_assert_not(scripted_reload(w, SCRIPTS("z", counter)));
    assert_error_has(w, "already a behaviour");
    test_finish(w);
}

// A level with schemas "c0000" and on, and scripts "s0000" and on. `entity` is its only one.
static bool load_crowded(world *w, size_t schemas, size_t scripts, const char *entity)
{
    world_buffer text = {0};
    world_buffer_print(&text, "{'entities':[%s],'schemas':{", entity);
    for (size_t i = 0; i < schemas; i++) {
        world_buffer_print(&text, "%s'c%04zu':{}", i > 0 ? "," : "", i);
    }
    world_buffer_print(&text, "},'scripts':{");
    for (size_t i = 0; i < scripts; i++) {
        world_buffer_print(&text, "%s's%04zu':{'source':'return {}'}", i > 0 ? "," : "", i);
    }
    bool loaded = world_load_level(w, test_json("%s}}", world_buffer_text(&text)));
    world_buffer_free(&text);
    return loaded;
}

Test(script_reload, a_level_that_is_full_of_components_comes_back_in_place_of_one_with_scripts)
{
    world *w = test_world(NULL);
    assert_ok(w, load_crowded(w, WORLD_MAX_SCHEMAS - w->store.schemas.entries.count, 0, "{}"));
    uint64_t hash = world_hash(w);
    world_snapshot *full = world_snapshot_take(w);
    cr_assert_not(load_crowded(w, 0, 2, "{'kind':'unheard of'}"));
    cr_assert_eq(world_hash(w), hash);

    assert_ok(w, load_crowded(w, 0, 2, "{}"));
    assert_ok(w, world_restore(w, full));
    cr_assert_eq(world_hash(w), hash);
    world_snapshot_release(full);
    test_finish(w);
}

Test(script_reload, a_component_whose_address_was_kept_counts_towards_the_limit_like_any)
{
    world *w = test_world(NULL);
    size_t room = WORLD_MAX_SCHEMAS - w->store.schemas.entries.count;
    assert_ok(w, load_crowded(w, room, 0, "{}"));
    char name[16];
    snprintf(name, sizeof name, "c%04zu", room - 2);
    assert_ok(w, world_find_component(w, name));
    assert_ok(w, load_crowded(w, 0, 1, "{}"));
    cr_assert_not(load_crowded(w, room, 0, "{}")); // the script's tables are still there
    test_finish(w);
}
