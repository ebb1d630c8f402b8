// world_check as a user's test suite calls it, with code that is linked in.

#include <criterion/criterion.h>
#include <elf.h>
#include <string.h>
#include <world/check.h>

#include "replays/check/imports.h"
#include "tests/end_to_end/process.h"

static uint32_t calls;

static void delete_on_the_tenth_call(world *w, float dt, double time, void *context)
{
    if (++calls == 10) {
        world_delete_entity(w, world_lookup(w, "crate"), false);
    }
}

static bool register_reaper(world *w, void *context)
{
    return world_register_system(w, &(world_system_def){.name = "reaper", .update = delete_on_the_tenth_call});
}

static bool refuse(world *w, void *context)
{
    return world_fail(w, WORLD_INVALID, "no licence");
}

Test(check_call, names_a_deletion_that_only_one_run_makes_and_leaves_the_callers_statics_alone)
{
    const char *path = scratch_write("a.json", "{\"version\":1,\"entities\":[{\"key\":\"rock\"},{\"key\":\"crate\"}]}");
    world_check_result result;
    cr_assert_not(world_check(&(world_check_def){.path = path, .setup = register_reaper, .ticks = 20}, &result));
    cr_assert_eq(result.outcome, WORLD_CHECK_DIFFERED, "%s", result.message);
    cr_assert_eq(result.way, WORLD_CHECK_TWICE);
    cr_assert_eq(result.tick, 10);
    cr_assert_eq(result.entity, 2, "%s", result.message);
    cr_assert_str_eq(result.entity_name, "crate");
    cr_assert_str_eq(result.property, "world:entities#present");
    cr_assert_str_eq(result.expected, "false");
    cr_assert_str_eq(result.actual, "true");
    cr_assert_str_eq(result.writer, "system \"reaper\"");
    cr_assert_eq(calls, 0);
}

Test(check_call, runs_ten_seconds_by_default)
{
    world_check_result result;
    cr_assert(world_check(&(world_check_def){.settings.rate = 3}, &result), "%s", result.message);
    cr_assert_eq(result.tick, 30);
}

Test(check_call, says_why_the_setup_failed)
{
    world_check_result result;
    cr_assert_not(world_check(&(world_check_def){.setup = refuse}, &result));
    cr_assert_eq(result.outcome, WORLD_CHECK_UNUSABLE);
    cr_assert_str_eq(result.message, "no licence");
}

Test(check_call, fails_if_the_command_does_not_become_the_second_process)
{
    world_check_result result;
    cr_assert_not(world_check(&(world_check_def){.ticks = 1, .command = WORDS("true")}, &result));
    cr_assert_eq(result.outcome, WORLD_CHECK_CRASHED);
    cr_assert_eq(result.way, WORLD_CHECK_SECOND_PROCESS);
    assert_contains(result.message, "exited with status 0");
}

Test(check_call, suspects_the_command_if_the_second_process_loads_something_else)
{
    const char *ours = scratch_write("a.json", "{\"entities\":[{\"key\":\"rock\"}]}");
    const char *other = scratch_write("b.json", "{}");
    const world_check_def def = {
        .path = ours, .setup = register_reaper, .ticks = 1, .command = WORDS(WORLDD_PATH, "check", other)};
    world_check_result result;
    cr_assert_not(world_check(&def, &result));
    cr_assert_eq(result.way, WORLD_CHECK_SECOND_PROCESS);
    assert_contains(result.message, "the first world_check that `command` makes is not this one");
}

#ifdef WITH_LUA
// Hands a script a number from outside the world, through an event.
static void announce_calls(world *w, float dt, double time, void *context)
{
    world_writer data = {0};
    world_write_object(&data, NULL);
    world_write_number(&data, "calls", ++calls);
    world_write_end(&data);
    world_emit(w, "counted", world_writer_value(&data));
    world_writer_free(&data);
}

static bool register_announcer(world *w, void *context)
{
    return world_register_system(w, &(world_system_def){.name = "announcer", .update = announce_calls});
}

Test(check_call, names_the_line_of_a_script_that_wrote_the_difference)
{
    scratch_write("mover.lua", "return { events = { counted = function(self, data)\n"
                               "  world.find('crate'):set_position(1, 0, 0)\n"
                               "  world.find('crate'):set_position(data.calls, 5, 0)\n"
                               "end } }\n");
    const char *path = scratch_write("a.json", "{\"version\":1,\"scripts\":{\"mover\":\"mover.lua\"},"
                                               "\"script\":{\"name\":\"mover\"},\"entities\":[{\"key\":\"crate\"}]}");
    world_check_result result;
    cr_assert_not(world_check(&(world_check_def){.path = path, .setup = register_announcer, .ticks = 5}, &result));
    cr_assert_str_eq(result.property, "transform.position", "%s", result.message);
    cr_assert_str_eq(result.writer, "script \"mover\" at mover.lua:3");
}
#endif

Test(check_imports, reads_nothing_outside_a_library_whose_tables_are_damaged)
{
    size_t size = 0;
    char *library = scratch_read(built_plugin("fault-rand"), &size);
    Elf64_Ehdr header;
    memcpy(&header, library, sizeof header);
    size_t found = 0;
    size_t tried = 0;
    for (size_t at = header.e_shoff; at + 4 <= size; at += 4, tried++) {
        char kept[4];
        memcpy(kept, library + at, sizeof kept);
        memset(library + at, 0xff, sizeof kept);
        world_buffer lines = {0};
        imports_warn(scratch_write_bytes("damaged.so", library, size), &lines);
        found += strstr(world_buffer_text(&lines), "imports rand") != NULL;
        world_buffer_free(&lines);
        memcpy(library + at, kept, sizeof kept);
    }
    cr_assert(found > 0 && found < tried, "%zu of %zu", found, tried);
}
