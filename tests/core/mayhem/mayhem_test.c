// Each seed's game is first played plainly. However else it is played, every hash and every answer must be the same.

#include "tests/core/mayhem/mayhem.h"

#include <stdio.h>
#include <world/diff.h>

#include "runtime/validate.h"

enum { SEEDS = 12, TICKS = 40, INPUTS_PER_TICK = 5 };

typedef struct outcome {
    uint64_t hash, answers;
} outcome;

static uint64_t seed;
static outcome plain[TICKS + 1];
static uint64_t plain_survey; // of all that can be read at the end

// What happens before each input and each step. It may give another world to go on with.
typedef world *interlude(world *w, dice *d);

static deed draw_input(const world *w, dice *d, int place)
{
    return world_tick(w) == 0 && place < 2 ? deed_draw_level(d) : deed_draw(seed, d);
}

static outcome play_tick(world **w, interlude *between, dice *whim)
{
    outcome result = {0};
    dice d = {seed << 40 | world_tick(*w)};
    for (int i = 0; i < INPUTS_PER_TICK; i++) {
        *w = between != NULL ? between(*w, whim) : *w;
        deed input = draw_input(*w, &d, i);
        game_do(*w, &input, &result.answers);
    }
    *w = between != NULL ? between(*w, whim) : *w;
    assert_ok(*w, world_step(*w));
    result.hash = world_hash(*w);
    return result;
}

static void play_plainly(void)
{
    world *w = game_make(seed);
    for (int tick = 1; tick <= TICKS; tick++) {
        plain[tick] = play_tick(&w, NULL, NULL);
    }
    plain_survey = onlooker_digest(w);
    test_finish(w);
}

static bool show_difference(const world_difference *found, void *context)
{
    fprintf(stderr, "  entity %d, %s %s: %s, not %s\n", (int)found->entity, found->table != NULL ? found->table : "",
            found->property, test_print(found->b), test_print(found->a));
    return true;
}

static void show_differences(world *w)
{
    world *other = game_make(seed);
    while (world_tick(other) < world_tick(w)) {
        play_tick(&other, NULL, NULL);
    }
    world_diff(w, world_snapshot_take(other), world_snapshot_take(w), &(world_diff_def){show_difference});
}

static void play_alike(world **w, interlude *between, dice *whim)
{
    outcome result = play_tick(w, between, whim);
    int tick = (int)world_tick(*w);
    if (result.hash != plain[tick].hash || result.answers != plain[tick].answers) {
        show_differences(*w);
        cr_assert_fail("seed %d, tick %d: the %s", (int)seed, tick,
                       result.hash != plain[tick].hash ? "hash differs" : "answers differ");
    }
}

static void play_out(world *w, interlude *between, dice *whim)
{
    while (world_tick(w) < TICKS) {
        play_alike(&w, between, whim);
        cr_assert(runtime_validate(w), "seed %d: %s", (int)seed, world_last_error(w)->message);
    }
    cr_assert_eq(onlooker_digest(w), plain_survey, "seed %d", (int)seed);
    test_finish(w);
}

static world *move_house(world *w, dice *d)
{
    if (dice_below(d, 4) != 0) {
        return w;
    }
    world *fresh = game_make(seed);
    test_copy_state(w, fresh);
    test_finish(w);
    return fresh;
}

Test(mayhem, a_game_goes_on_alike_in_fresh_worlds)
{
    EACH_SEED(seed, SEEDS) {
        play_plainly();
        play_out(game_make(seed), move_house, &(dice){seed});
    }
}

static void wander(world *w, dice *d)
{
    for (uint32_t left = dice_below(d, 8); left > 0; left--) {
        deed input = dice_below(d, 20) == 0 ? deed_draw_level(d) : deed_draw(seed + dice_below(d, 2), d);
        game_do(w, &input, &(uint64_t){0});
        if (dice_below(d, 2) == 0) {
            onlooker_look(w, d);
            assert_ok(w, world_step(w));
        }
    }
}

static world *visit_another_future(world *w, dice *d)
{
    if (dice_below(d, 6) == 0) {
        world_snapshot *kept = world_snapshot_take(w);
        wander(w, d);
        assert_ok(w, world_restore(w, kept));
        world_snapshot_release(kept);
    }
    return w;
}

Test(mayhem, other_futures_leave_no_trace)
{
    EACH_SEED(seed, SEEDS) {
        play_plainly();
        play_out(game_make(seed), visit_another_future, &(dice){seed});
    }
}

Test(mayhem, a_game_goes_on_alike_from_any_tick_that_it_has_reached)
{
    EACH_SEED(seed, SEEDS) {
        play_plainly();
        world *w = game_make(seed);
        world_snapshot *kept[TICKS];
        for (int tick = 0; tick < TICKS; tick++) {
            kept[tick] = world_snapshot_take(w);
            play_alike(&w, NULL, NULL);
        }
        dice d = {seed};
        for (int jump = 0; jump < TICKS / 2; jump++) {
            assert_ok(w, world_restore(w, kept[dice_below(&d, TICKS)]));
            for (uint32_t left = dice_below(&d, 5); left > 0 && world_tick(w) < TICKS; left--) {
                play_alike(&w, NULL, NULL);
            }
        }
        for (int tick = 0; tick < TICKS; tick++) {
            world_snapshot_release(kept[tick]);
        }
        play_out(w, NULL, NULL);
    }
}

static world *look_on(world *w, dice *d)
{
    onlooker_look(w, d);
    return w;
}

Test(mayhem, an_onlooker_changes_nothing)
{
    EACH_SEED(seed, SEEDS) {
        play_plainly();
        world *w = game_make(seed);
        dice d = {seed};
        play_alike(&w, look_on, &d); // set-up ends
        onlooker_move_in(w, &d);
        play_out(w, look_on, &d);
    }
}

static world *try_a_deed(world *w, dice *d)
{
    uint64_t hash = world_hash(w);
    deed input = deed_draw(seed, d);
    if (!world_call(w, &input.request, NULL) && world_hash(w) != hash) {
        cr_assert_fail("seed %d: %s: %s", (int)seed, input.request.method, world_last_error(w)->message);
    }
    world_writer_free(&input.params);
    return w;
}

Test(mayhem, a_refused_command_changes_nothing)
{
    EACH_SEED(seed, SEEDS) {
        world *w = game_make(seed);
        dice d = {seed};
        while (game_is_tame(seed) && world_tick(w) < TICKS) {
            play_tick(&w, try_a_deed, &d);
        }
        test_finish(w);
    }
}
