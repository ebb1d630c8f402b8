// Players and the match, from Lua.

#include "tests/core/script/scripted.h"

static void note_hearer(world *w, const world_event *event, void *context)
{
    *(bool *)context = world_may_hear(w, (world_viewer){WORLD_PLAYER, "ann"}, event) &&
                       !world_may_hear(w, (world_viewer){WORLD_PLAYER, "bob"}, event);
}

Test(script_players, a_script_reads_players_and_params_whispers_and_finishes)
{
    world *w = scripted_world(SCRIPTS("s", "return {commands = {win = {role = 'player', run = function(_, _, name)\n"
                                           "  if name == 'bob' then error(world.params().secret) end\n"
                                           "  world.emit_to(name, 'prize')\n"
                                           "  local player = world.player(name)\n"
                                           "  world.finish {world.players(), player.data.team, player.seat}\n"
                                           "  assert(world.is_finished() and not world.player('cy'))\n"
                                           "end}}}"),
                              "{}");
    bool only_ann_heard = false;
    world_observe(w, "prize", note_hearer, &only_ann_heard);
    test_call(w, "configure", "{'params':{'secret':'swordfish'}}");
    test_call(w, "join", "{'player':'bob'}");
    test_call(w, "join", "{'player':'ann','data':{'team':'red'}}");
    cr_assert_not(world_call(w, &(world_request){"win", .player = "bob"}, NULL));
    assert_error_has(w, "swordfish");
    cr_assert_not(world_call(w, &(world_request){"win", .player = "bob", .role = WORLD_PLAYER}, NULL));
    cr_assert_null(strstr(world_last_error(w)->message, "swordfish"));
    assert_ok(w, world_call(w, &(world_request){"win", .player = "ann", .role = WORLD_PLAYER}, NULL));
    cr_assert(only_ann_heard);
    cr_assert_str_eq(test_print(world_result(w)), "[['bob','ann'],'red',2]");
    test_finish(w);
}
