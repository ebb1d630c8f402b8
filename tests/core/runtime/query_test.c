// Queries and their loops, and the repair of what a loop writes.

#include <float.h>
#include <math.h>

#include "tests/support.h"

enum { POPULATION = 300 };

static world *w;
static world_schema *heat, *frozen;
static world_buffer lines;

static void note_line(const world_log_line *line, void *context)
{
    world_buffer_print(&lines, "%d %s\n", (int)line->tick, line->message);
}

// Entities have the ids 1 to POPULATION. Even ones have heat, and multiples of three are frozen.
static void set_up(void)
{
    static const world_field fields[] = {
        {.name = "level", .type = WORLD_F32},
        {.name = "exact", .type = WORLD_F64},
        {.name = "fixed", .type = WORLD_F32, .read_only = true},
    };
    w = test_world(NULL);
    world_add_sink(w, &(world_sink_def){.write = note_line});
    heat = world_register_component(w, &(world_schema_def){.name = "heat", .fields = WORLD_FIELDS(fields)});
    frozen = world_register_component(w, &(world_schema_def){.name = "frozen"});
    for (int i = 0; i < POPULATION; i++) {
        world_entity entity = world_spawn(w, NULL);
        assert_ok(w, entity % 2 != 0 || world_add(w, entity, heat));
        assert_ok(w, entity % 3 != 0 || world_add(w, entity, frozen));
    }
}

static void tear_down(void)
{
    test_finish(w);
    world_buffer_free(&lines);
}

TestSuite(queries, .init = set_up, .fini = tear_down);

static void add_ids(world *unused, world_batch *batch)
{
    WORLD_EACH(batch, slot) {
        *(uint64_t *)batch->context += world_batch_entity(batch, slot);
    }
}

static uint64_t sum_of_multiples(uint64_t step)
{
    uint64_t count = POPULATION / step;
    return step * count * (count + 1) / 2;
}

Test(queries, visit_those_with_all_that_is_required_and_nothing_excluded)
{
    const struct {
        world_query_def def;
        size_t count;
        uint64_t sum;
    } cases[] = {
        {{.required = {NULL}}, POPULATION, sum_of_multiples(1)},
        {{.properties = {"heat.level"}}, POPULATION / 2, sum_of_multiples(2)},
        {{.required = {"heat", "frozen"}}, POPULATION / 6, sum_of_multiples(6)},
        {{.required = {"heat"}, .excluded = {"frozen"}}, POPULATION / 3, sum_of_multiples(2) - sum_of_multiples(6)},
        {{.excluded = {"heat", "undeclared"}}, POPULATION / 2, sum_of_multiples(1) - sum_of_multiples(2)},
        {{.required = {"heat"}, .excluded = {"heat"}}, 0, 0},
    };
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        world_query *query = world_register_query(w, &cases[i].def);
        uint64_t sum = 0;
        world_query_each(w, query, add_ids, &sum);
        cr_assert(sum == cases[i].sum && world_query_count(w, query) == cases[i].count, "case %zu", i);
    }
}

static void count_pairs(world *unused, world_batch *batch)
{
    float *levels = world_batch_write(batch, 0);
    WORLD_EACH(batch, slot) {
        uint64_t sum = 0;
        world_query_each(w, batch->context, add_ids, &sum);
        world_hash(w);
        levels[slot] = (float)sum;
    }
}

Test(queries, may_run_inside_themselves)
{
    world_query *query = world_register_query(w, &(world_query_def){.properties = {"heat.level"}});
    for (int tick = 0; tick < 3; tick++) {
        world_query_each(w, query, count_pairs, query);
        test_step(w, 1);
    }
    cr_assert_eq(world_get_number(w, POPULATION, world_field_of(heat, 0)), (double)sum_of_multiples(2));
}

Test(queries, wait_for_a_level_to_declare_their_names_and_say_so_once)
{
    world_query *query = world_register_query(w, &(world_query_def){.properties = {"fuel.litres"}});
    cr_assert_eq(world_query_count(w, query) + world_query_count(w, query), 0);
    cr_assert_str_eq(world_buffer_text(&lines), "0 a query matches nothing: unknown component \"fuel\"\n");
    assert_ok(w, world_load_level(w, test_json("{'schemas':{'fuel':{'litres':{'type':'f32'}}},"
                                               "'entities':[{'components':{'fuel':{}}}]}")));
    cr_assert_eq(world_query_count(w, query), 1);
    assert_ok(w, world_load_level(w, test_json("{}")));
    cr_assert_eq(world_query_count(w, query), 0);
}

static void fill_with_ones(world *unused, world_batch *batch)
{
    float *numbers = world_batch_write(batch, 0);
    for (size_t slot = 0; slot < WORLD_PAGE_SLOTS; slot++) {
        numbers[slot] = 1;
    }
}

Test(queries, drop_writes_to_a_read_only_property)
{
    uint64_t hash = world_hash(w);
    world_query_each(w, world_register_query(w, &(world_query_def){.properties = {"heat.fixed"}}), fill_with_ones,
                     NULL);
    cr_assert_eq(world_last_error(w)->reason, WORLD_FORBIDDEN);
    cr_assert_eq(world_hash(w), hash);
}

Test(queries, leave_nothing_in_slots_that_lack_the_component)
{
    world_query_each(w, world_register_query(w, &(world_query_def){.properties = {"heat.level"}}), fill_with_ones,
                     NULL);
    uint64_t hash = world_hash(w);
    world_snapshot *filled = world_snapshot_take(w);
    for (world_entity entity = 1; entity < POPULATION; entity += 2) {
        assert_ok(w, world_add(w, entity, heat));
        cr_assert_eq(world_get_number(w, entity, world_field_of(heat, 0)), 0);
        assert_ok(w, world_set_number(w, entity, world_field_of(heat, 0), 1));
    }
    cr_assert_neq(world_hash(w), hash);
    assert_ok(w, world_restore(w, filled));
    cr_assert_eq(world_hash(w), hash);
    world_snapshot_release(filled);
}

static void write_odd_numbers(world *unused, world_batch *batch)
{
    static const float numbers[] = {-0.0F, NAN, INFINITY, -INFINITY};
    float *levels = world_batch_write(batch, 0);
    double *exact = world_batch_write(batch, 1);
    WORLD_EACH(batch, slot) {
        exact[slot] = levels[slot] = numbers[slot / 2 % WORLD_COUNT(numbers)];
    }
}

Test(queries, have_their_odd_numbers_repaired_and_logged)
{
    world_system_def system = {
        .name = "odd", .query.properties = {"heat.level", "heat.exact"}, .each = write_odd_numbers};
    assert_ok(w, world_register_system(w, &system));
    test_step(w, 1);
    static const double expected[2][4] = {{0, 0, FLT_MAX, -FLT_MAX}, {0, 0, DBL_MAX, -DBL_MAX}};
    for (size_t field = 0; field < 2; field++) {
        for (size_t i = 0; i < 4; i++) {
            double number = world_get_number(w, 2 + 2 * i, world_field_of(heat, field));
            cr_assert(number == expected[field][i] && (number != 0 || !signbit(number)), "%g", number);
        }
    }
    cr_assert_str_eq(world_buffer_text(&lines), "1 heat.level of entity 4 was NaN, and is now 0\n"
                                                "1 heat.exact of entity 4 was NaN, and is now 0\n");
}

Test(queries, warn_once_of_an_excluded_name_that_nothing_has_declared_yet)
{
    world_query *query = world_register_query(w, &(world_query_def){.excluded = {"frozn"}});
    cr_assert_eq(world_query_count(w, query) + world_query_count(w, query), 2 * POPULATION);
    assert_ok(w,
              world_load_level(w, test_json("{'schemas':{'frozn':{}},'entities':[{'components':{'frozn':{}}},{}]}")));
    cr_assert_eq(world_query_count(w, query), 1);
    cr_assert_str_eq(world_buffer_text(&lines),
                     "0 a query's exclusion has no effect: unknown component \"frozn\"; did you mean \"frozen\"?\n");
}

static void blow(world *unused, world_batch *batch)
{
    world_vec3 *linear = world_batch_write(batch, 0);
    for (size_t slot = 0; slot < WORLD_PAGE_SLOTS; slot++) {
        linear[slot] = (world_vec3){60, NAN, 0};
    }
}

Test(queries, pass_on_to_the_next_system_neither_absent_slots_nor_a_nan)
{
    world_system_def wind = {.name = "wind", .priority = -1, .query.properties = {"velocity.linear"}, .each = blow};
    assert_ok(w, world_register_system(w, &wind));
    assert_ok(w, world_add(w, 1, world_find_component(w, "velocity")));
    assert_ok(w, world_set_position(w, 1, (world_vec3){0, 5, 0}));
    test_step(w, 1);
    assert_near(test_position(w, 1), 1, 5, 0);
    assert_near(test_position(w, 2), 0, 0, 0);
}

static void write_no_choice(world *unused, world_batch *batch)
{
    memset(world_batch_write(batch, 0), 2, WORLD_PAGE_SLOTS);
    memset(world_batch_write(batch, 1), 2, WORLD_PAGE_SLOTS * sizeof(uint32_t));
}

Test(queries, between_ticks_leave_just_the_state_that_the_hash_counts)
{
    world_value level =
        test_json("{'schemas':{'lamp':{'on':{'type':'bool'},'hue':{'type':'enum','values':['red','blue']}}},"
                  "'entities':[{'components':{'lamp':{'on':true},'velocity':{'linear':[60,0,0]}}},{}]}");
    world *scribbled = test_world(NULL);
    world *clean = test_world(NULL);
    cr_assert(world_load_level(scribbled, level) && world_load_level(clean, level));
    world_query_def lamps = {.properties = {"lamp.on", "lamp.hue"}};
    world_query_def movers = {.properties = {"velocity.linear"}};
    world_query_each(scribbled, world_register_query(scribbled, &lamps), write_no_choice, NULL);
    world_query_each(scribbled, world_register_query(scribbled, &movers), blow, NULL);
    world *restored = test_world(NULL);
    test_copy_state(scribbled, restored);
    world *const worlds[] = {clean, scribbled, restored};
    uint64_t hashes[WORLD_COUNT(worlds)];
    for (size_t i = 0; i < WORLD_COUNT(worlds); i++) {
        test_step(worlds[i], 1);
        hashes[i] = world_hash(worlds[i]);
        test_finish(worlds[i]);
    }
    cr_assert(hashes[1] == hashes[0] && hashes[2] == hashes[0]);
}
