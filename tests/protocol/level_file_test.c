// Levels from files: encodings, errors that name their place, and Rig.

#include <world/level_file.h>

#include "protocol/file.h"
#include "tests/end_to_end/process.h"
#include "tests/support.h"

#define PARENT(id) "'rig.spatial.relationship':{'parent':" id "}"
#define AT(x) "'rig.spatial.transform':{'position':[" #x ",0,0]}"
#define ENTITY(id, components) "{'id':'" id "','components':{" components "}}"

static world_buffer warnings, text;

static void note_warning(const world_log_line *line, void *context)
{
    world_buffer_print(context, "%s\n", line->message);
}

static bool load_rig(world *w, const char *entities)
{
    char *json = (char *)scratch_text("{'rig':'0.9.0','entities':[%s]}", entities);
    for (char *quote = strchr(json, '\''); quote != NULL; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    return world_load_level_text(w, json, strlen(json), "a.rig");
}

Test(level_file, every_encoding_gives_the_same_entity)
{
    static const uint_least16_t wide[] = u"\ufeff{\"entities\":\r\n[{\"key\":\"é😀\"}]}\r\n";
    for (size_t variant = 0; variant < 4; variant++) {
        text.size = 0;
        for (size_t i = variant / 2; wide[i] != 0; i++) {
            uint8_t bytes[] = {(uint8_t)wide[i], (uint8_t)(wide[i] >> 8), (uint8_t)wide[i]};
            world_buffer_append(&text, bytes + variant % 2, 2);
        }
        world *w = test_world(NULL);
        assert_ok(w, world_load_level_file(w, scratch_write_bytes("a.json", text.bytes, text.size)));
        assert_ok(w, world_lookup(w, "é😀"));
        assert_fails(w, world_load_level_text(w, (const char *)text.bytes, text.size - 1, "a"), WORLD_SYNTAX);
        assert_contains(world_last_error(w)->message, "half of a character");
        test_finish(w);
    }
}

Test(level_file, an_error_names_the_file_and_the_place)
{
    world *w = test_world(NULL);
    const char *message = world_last_error(w)->message;
    assert_fails(w, world_load_level_file(w, scratch_path("none.json")), WORLD_NOT_FOUND);
    assert_contains(message, "none.json: no such file");
    assert_fails(w, world_load_level_file(w, scratch_folder("levels")), WORLD_INVALID);
    assert_contains(message, "levels: is a folder");
    assert_fails(w, world_load_level_file(w, scratch_write("a.json", "\xef\xbb\xbf{\r\n\r// why\r\n}")), WORLD_SYNTAX);
    assert_contains(message, "a.json: line 3, column 1: JSON has no comments");
    assert_fails(w, world_load_level_file(w, scratch_write("a.json", "{\"entities\":[{\"key\":1}]}")), WORLD_INVALID);
    assert_contains(message, "a.json: entities[0].key: ");
    test_finish(w);
}

Test(level_file, a_file_past_the_limit_is_refused)
{
    world_error error;
    cr_assert(file_read(scratch_write("a", "1234"), 4, &text, &error));
    cr_assert_not(file_read(scratch_path("a"), 3, &text, &error));
    assert_contains(error.message, "larger than the limit of 3 bytes");
}

Test(level_file, rig_gives_keys_names_tags_and_poses_and_one_warning)
{
    world *w = test_world(NULL);
    world_add_sink(w, &(world_sink_def){.write = note_warning, .context = &warnings});
    assert_ok(w, load_rig(w, "{'id':'c','components':{'x.a.b':1,'rig.meta.named':{'name':'Cup'},"
                             "'rig.meta.tags':{'tags':['z','a','z']}," PARENT("'p'") "," AT(
                                 1) "}},"
                                    "{'id':'p','components':{'x.a.b':2,'rig.render.light':{}," AT(10) "}}"));
    world_entity cup = world_lookup(w, "c");
    cr_assert_str_eq(world_get_name(w, cup), "Cup");
    cr_assert_str_eq(test_print(world_get_tags(w, cup)), "['a','z']");
    assert_near(test_position(w, cup), 11, 0, 0);
    cr_assert_str_eq(world_buffer_text(&warnings),
                     "a.rig: these components are kept as unchecked data: rig.render.light\n");
    test_finish(w);
}

Test(level_file, a_rig_parent_with_no_transform_passes_none_down)
{
    world *w = test_world(NULL);
    const char *top = ENTITY("g", AT(10));
    const char *folder = ENTITY("p", PARENT("'g'"));
    const char *child = ENTITY("c", PARENT("'p'") "," AT(1));
    assert_ok(w, load_rig(w, scratch_text("%s,%s,%s", top, folder, child)));
    assert_near(test_position(w, world_lookup(w, "c")), 1, 0, 0);
    cr_assert_eq(world_get_parent(w, world_lookup(w, "c")), world_lookup(w, "p"));
    test_finish(w);
}

Test(level_file, a_rig_error_gives_the_path_in_the_rig_document)
{
    static const char *const cases[][2] = {
        {ENTITY("a", "") "," ENTITY("a", ""), "a.rig: entities[1].id: \"a\" is already the id of entities[0]"},
        {ENTITY("", ""), "entities[0].id: an id takes from 1"},
        {"{'id':'a'}", "entities[0].components: expected an object"},
        {ENTITY("room", PARENT("'rom'")), "relationship\"].parent: no entity in the file has the id \"rom\"; did you"},
        {ENTITY("a", PARENT("3")), "parent: expected an entity's id or null"},
        {ENTITY("a", PARENT("'a'")), "\"a\" would be its own ancestor"},
        {ENTITY("a", PARENT("'b'")) "," ENTITY("b", PARENT("'a'")), "its own ancestor, through \"b\""},
        {ENTITY("a", "'rig.mod.binding':{'source':'b','target':null,'propertyKey':'x'}"), "source: no entity"},
        {ENTITY("a", "'rig.mod.lfo':{'waveform':'sin','frequency':1}"), "lfo\"].waveform: expected one of"},
        {ENTITY("a", "'rig.spatial.vertex':{'x':1}"), "vertex\"].x: unknown field"},
        {ENTITY("a", "'Transform':{}"), "components[\"Transform\"]: a component is named"},
        {ENTITY("a", "'rig.spatial.transform':{'rotation':[0,0,0,0]}"), "transform\"].rotation: all zeroes"},
        {ENTITY("a", "'rig.spatial.transform':{'scale':{'x':1,'y':1,'z':1}}"), "scale: expected an array"},
        {ENTITY("a", "'rig.meta.tags':{'tags':[1]}"), "tags\"].tags[0]: expected a string"},
    };
    world *w = test_world(NULL);
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        cr_assert_not(load_rig(w, cases[i][0]), "%s", cases[i][0]);
        assert_contains(world_last_error(w)->message, cases[i][1]);
    }
    cr_assert_eq(world_entity_count(w), 0);
    test_finish(w);
}
