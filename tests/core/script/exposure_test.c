// The quick way of calling a hook looks like the ordinary one from inside.

#include <stdio.h>

#include "tests/core/script/scripted.h"

#define TWO_ENTITIES                                                                                                   \
    "{'entities':[{'key':'a','components':{'script':{'name':'s'}}},"                                                   \
    "{'key':'b','components':{'script':{'name':'s','params':{'p':5}}}}]}"

// A loop makes a hook take the ordinary way.
static world *world_running(const char *body, bool has_loop)
{
    char source[600];
    snprintf(source, sizeof source,
             "return { params = { p = 2 }, state = { seen = 0, who = '' },"
             "bump = function(self) self.params.p = self.params.p + 1 end, meddle = function(self) self.entity = 1 end,"
             "events = { bump = function(self) self:bump() end }, update = function(self) %s %s end }",
             has_loop ? "for i = 1, 0 do end" : "", body);
    return scripted_world(SCRIPTS("s", source), TWO_ENTITIES);
}

Test(script_exposure, a_hook_sees_its_own_params_as_they_are_now_and_cannot_replace_its_members)
{
    // Each with what `a` and `b` have seen after two ticks.
    static const struct {
        const char *body;
        int a, b;
    } cases[] = {
        {"self.state.seen = self.params.p", 2, 5},
        {"self.state.seen = self.params.p // 1 | 0", 2, 5},
        {"self.params.p = self.params.p + 1 self.state.seen = self.params.p", 4, 7},
        {"local k = ('P'):lower() self.params[k] = self.params.p + 1 self.state.seen = self.params.p", 4, 7},
        {"local own = self.params self:bump() self.state.seen = own.p", 4, 7},
        {"self.entity:script('s').bump(self) self.state.seen = self.params.p", 4, 7},
        {"world.emit('bump', { a = self.entity }) self.state.seen = self.params.p", 4, 7},
        {"self.entity:script('s').params.p = 9 self.state.seen = self.params.p", 9, 9},
        {"self.state.seen = select(2, next(self.params)) + self.params.p", 4, 10},
        {"self.state.seen = self.state.seen + 1 self.entity = 1", 1, 1},
        {"self.state.seen = self.state.seen + 1 self.params = 1", 1, 1},
        {"self.state.seen = self.state.seen + 1 self:meddle()", 1, 1},
    };
    for (size_t i = 0; i < 2 * WORLD_COUNT(cases); i++) {
        world *w = world_running(cases[i / 2].body, i % 2 == 1);
        cr_assert(world_step(w) && world_step(w));
        for (int second = 0; second < 2; second++) {
            char expected[40];
            snprintf(expected, sizeof expected, "{'seen':%d,'who':''}", second ? cases[i / 2].b : cases[i / 2].a);
            cr_expect_str_eq(scripted_part(w, second ? "b" : "a", "state"), expected, "%s", cases[i / 2].body);
        }
        world_destroy(w);
    }
}

Test(script_exposure, the_entity_is_right_before_and_after_a_call_into_the_module)
{
    world *w =
        world_running("local key = self.entity:key() self:bump() self.state.who = key .. self.entity:key()", false);
    cr_assert(world_step(w));
    assert_state(w, "a", "{'seen':0,'who':'aa'}");
    assert_state(w, "b", "{'seen':0,'who':'bb'}");
    world_destroy(w);
}
