#include "tests/support.h"

static world *w;
static world_buffer heard;

static void set_up(void)
{
    w = test_world(NULL);
}

static void tear_down(void)
{
    test_finish(w);
    world_buffer_free(&heard);
}

TestSuite(log, .init = set_up, .fini = tear_down);

static void hear(const world_log_line *line, void *context)
{
    world_buffer_print(&heard, "%s%d %s ", context != NULL ? (const char *)context : "", (int)line->tick,
                       line->message);
}

Test(log, writes_by_scope_and_level_to_each_sink)
{
    world_add_sink(w, &(world_sink_def){.write = hear, .level = WORLD_DEBUG, .scopes = "game:*", .context = "A"});
    uint64_t second = world_add_sink(w, &(world_sink_def){.write = hear, .context = "B"});
    world_log(w, WORLD_DEBUG, "game:door", "one");
    world_log(w, WORLD_DEBUG, "ai", "two");
    world_log(w, WORLD_INFO, NULL, "three");
    world_log(w, WORLD_ERROR, "game:door", "%d", 4);
    world_remove_sink(w, second);
    world_log(w, WORLD_ERROR, "ai", "five");
    cr_assert_str_eq(world_buffer_text(&heard), "A0 one B0 three A0 4 B0 4 ");
}

static void speak(world *speaker, float dt, double time, void *context)
{
    world_log(speaker, WORLD_INFO, "test", "inside");
}

Test(log, names_the_tick_being_made_or_else_the_last)
{
    world_add_sink(w, &(world_sink_def){.write = hear});
    assert_ok(w, world_register_system(w, &(world_system_def){.name = "speak", .update = speak}));
    test_step(w, 2);
    world_log(w, WORLD_INFO, "test", "between");
    cr_assert_str_eq(world_buffer_text(&heard), "1 inside 2 inside 2 between ");
}

static void meddle(const world_log_line *line, void *context)
{
    cr_assert_eq(world_spawn(w, NULL), 0);
    world_log(w, WORLD_ERROR, "test", "echo");
    world_remove_sink(w, *(uint64_t *)context);
}

Test(log, lets_a_sink_remove_itself_but_not_write_the_world_or_the_log)
{
    uint64_t hash = world_hash(w);
    uint64_t meddler = 0;
    meddler = world_add_sink(w, &(world_sink_def){.write = meddle, .context = &meddler});
    world_add_sink(w, &(world_sink_def){.write = hear});
    world_log(w, WORLD_INFO, "test", "one");
    cr_assert_str_eq(world_buffer_text(&heard), "0 one ");
    cr_assert_eq(world_hash(w), hash);
}

static void keep(const world_log_line *line, void *context)
{
    world_buffer_print(&heard, "%s", line->message);
}

Test(log, cuts_a_long_message_without_leaving_half_a_character)
{
    world_add_sink(w, &(world_sink_def){.write = keep});
    world_log(w, WORLD_INFO, "test", "%4094s\xc3\xa9 and more", "");
    cr_assert(heard.size == 4094 || heard.size == 4095);
    cr_assert_null(strchr(world_buffer_text(&heard), '\xc3'));
}
