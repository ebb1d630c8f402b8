// Every type of field: how it is read, bounded and shown, and its getters and setters.

#include <math.h>

#include "tests/support.h"

static const world_field sample_fields[] = {
    {.name = "bool", .type = WORLD_BOOL, .initial = {1}},
    {.name = "i32", .type = WORLD_I32, .initial = {-3}},
    {.name = "u32", .type = WORLD_U32, .initial = {4}},
    {.name = "i64", .type = WORLD_I64, .initial = {-5}},
    {.name = "u64", .type = WORLD_U64, .initial = {6}},
    {.name = "f32", .type = WORLD_F32, .initial = {0.5}, .min = 0.1, .max = 0.7},
    {.name = "f64", .type = WORLD_F64, .initial = {0.1}},
    {.name = "vec2", .type = WORLD_VEC2, .initial = {1, 2}},
    {.name = "vec3", .type = WORLD_VEC3, .initial = {1, 2, 3}, .min = -10, .max = 10},
    {.name = "vec4", .type = WORLD_VEC4, .initial = {1, 2, 3, 4}},
    {.name = "quat", .type = WORLD_QUAT},
    {.name = "color", .type = WORLD_COLOR, .initial = {1, 1, 1, 1}},
    {.name = "entity", .type = WORLD_ENTITY},
    {.name = "enum", .type = WORLD_ENUM, .initial = {1}, .choices = (const char *const[]){"low", "high", NULL}},
    {.name = "string", .type = WORLD_STRING, .initial_text = "hello"},
    {.name = "value", .type = WORLD_VALUE},
    {.name = "fixed", .type = WORLD_I32, .read_only = true},
};

static world *w;
static world_schema *sample;
static world_entity subject;

static void set_up(void)
{
    w = test_world(NULL);
    sample = world_register_component(w, &(world_schema_def){.name = "sample", .fields = WORLD_FIELDS(sample_fields)});
    assert_ok(w, sample != NULL);
    subject = test_create(w, "{'key':'it','components':{'sample':{}}}");
}

static void tear_down(void)
{
    test_finish(w);
}

TestSuite(fields, .init = set_up, .fini = tear_down);

static const char *shown(const char *field)
{
    world_value components = world_value_get(test_call(w, "get", "{'entity':'it'}"), "components");
    return test_print(world_value_get(world_value_get(components, "sample"), field));
}

static world_property at(const char *address)
{
    world_property property = world_find_property(w, address);
    assert_ok(w, property.schema != NULL);
    return property;
}

#define SET_FIELD "{'entity':'it','component':'sample','value':{'%s':%s}}"

Test(fields, start_with_their_defaults)
{
    static const char *const defaults[] = {
        "true",      "-3",        "4",         "-5",   "6",      "0.5",     "0.1",  "[1,2]", "[1,2,3]",
        "[1,2,3,4]", "[0,0,0,1]", "[1,1,1,1]", "null", "'high'", "'hello'", "null", "0",
    };
    for (size_t i = 0; i < WORLD_COUNT(sample_fields); i++) {
        cr_assert_str_eq(shown(sample_fields[i].name), defaults[i]);
    }
}

Test(fields, show_what_was_set_in_a_form_that_sets_the_same_again)
{
    static const char *const cases[][3] = {
        {"bool", "false", "false"},
        {"i32", "-2147483648", "-2147483648"},
        {"i32", "2.147483647e9", "2147483647"},
        {"u32", "4294967295", "4294967295"},
        {"i64", "-9007199254740991", "-9007199254740991"},
        {"u64", "9007199254740991", "9007199254740991"},
        {"f32", "0.1", "0.1"},
        {"f32", "0.7", "0.7"},
        {"f64", "0.30000000000000004", "0.30000000000000004"},
        {"vec2", "{'y':5}", "[1,5]"},
        {"vec3", "[-10,-0.0,10]", "[-10,0,10]"},
        {"vec4", "{'w':1,'x':16777217,'y':0,'z':0}", "[16777216,0,0,1]"},
        {"quat", "[0,1,0,0]", "[0,1,0,0]"},
        {"color", "'#f03'", "[1,0,0.2,1]"},
        {"color", "'#33FF00'", "[0.2,1,0,1]"},
        {"color", "'#00000033'", "[0,0,0,0.2]"},
        {"color", "[0.5,0,0]", "[0.5,0,0,1]"},
        {"entity", "'it'", "1"},
        {"entity", "null", "null"},
        {"enum", "'low'", "'low'"},
        {"string", "'é☃'", "'é☃'"},
        {"string", "''", "''"},
        {"value", "{'b':[1,null],'a':{}}", "{'a':{},'b':[1,null]}"},
        {"value", "''", "''"},
    };
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        test_call(w, "set", SET_FIELD, cases[i][0], cases[i][1]);
        cr_assert_str_eq(shown(cases[i][0]), cases[i][2]);
        uint64_t hash = world_hash(w);
        test_call(w, "set", SET_FIELD, cases[i][0], cases[i][2]);
        cr_assert_eq(world_hash(w), hash, "%s %s", cases[i][0], cases[i][2]);
    }
}

Test(fields, refuse_what_does_not_fit_and_say_where)
{
    static const char *const cases[][3] = {
        {"bool", "1", "sample.bool: "},
        {"i32", "2147483648", "sample.i32: "},
        {"i32", "1.5", "whole number"},
        {"u32", "-1", "sample.u32: "},
        {"i64", "-9007199254740992", "sample.i64: "},
        {"u64", "9007199254740992", "sample.u64: "},
        {"f32", "0.09", "at least 0.1"},
        {"f32", "0.71", "at most 0.7"},
        {"f64", "'1'", "sample.f64: "},
        {"vec2", "[1,2,3]", "expected 2 numbers, not 3"},
        {"vec2", "{'z':1}", "sample.vec2.z: "},
        {"vec3", "[0,11,0]", "sample.vec3[1]: "},
        {"vec4", "[0,0,0,1e39]", "sample.vec4[3]: "},
        {"quat", "[0,0,0,0]", "no rotation"},
        {"color", "'#12345'", "expected a colour"},
        {"entity", "'nobody'", "nobody"},
        {"entity", "1.5", "sample.entity: "},
        {"enum", "'hihg'", "did you mean \"high\""},
        {"enum", "0", "sample.enum: "},
        {"string", "7", "sample.string: "},
        {"fixed", "1", "read-only"},
        {"strng", "''", "did you mean \"string\""},
        {"i32", "1,'u32':-1", "sample.u32: "},
    };
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        const char *message = test_refusal(w, "set", SET_FIELD, cases[i][0], cases[i][1])->message;
        cr_assert_not_null(strstr(message, cases[i][2]), "%s", message);
    }
}

Test(fields, take_numbers_by_rounding_half_away_from_zero)
{
    static const struct {
        const char *address;
        double given, kept;
    } cases[] = {
        {"sample.i32", -2.5, -3}, {"sample.u32", 2.5, 3},  {"sample.u64", -0.4, 0},      {"sample.bool", 0.49, 0},
        {"sample.bool", 0.5, 1},  {"sample.enum", 0.4, 0}, {"sample.color.g", 0.5, 0.5}, {"sample.f32", 0.3, 0.3F},
    };
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        assert_ok(w, world_set_number(w, subject, at(cases[i].address), cases[i].given));
        cr_assert_eq(world_get_number(w, subject, at(cases[i].address)), cases[i].kept, "%s", cases[i].address);
    }
    cr_assert_str_eq(shown("color"), "[1,0.5,1,1]");
}

Test(fields, give_back_what_their_typed_setters_took)
{
    assert_ok(w, world_set_vec3(w, subject, at("sample.vec3"), (world_vec3){4, 5, 6}));
    assert_ok(w, world_set_value(w, subject, at("sample.vec3.z"), test_json("7")));
    assert_near(world_get_vec3(w, subject, at("sample.vec3")), 4, 5, 7);
    assert_ok(w, world_set_quat(w, subject, at("sample.quat"), (world_quat){1, 0, 0, 0}));
    cr_assert_eq(world_get_quat(w, subject, at("sample.quat")).x, 1);
    assert_ok(w, world_set_text(w, subject, at("sample.string"), world_get_text(w, subject, at("sample.string")) + 1));
    cr_assert_str_eq(world_get_text(w, subject, at("sample.string")), "ello");
    assert_ok(w, world_set_value(w, subject, at("sample.value"), test_json("[true]")));
    cr_assert_str_eq(test_print(world_get_value(w, subject, at("sample.value"))), "[true]");

    world_entity other = world_spawn(w, NULL);
    assert_ok(w, world_set_entity(w, subject, at("sample.entity"), other));
    world_delete_entity(w, other, false);
    cr_assert_eq(world_get_entity(w, subject, at("sample.entity")), other);
    assert_fails(w, world_set_entity(w, subject, at("sample.entity"), other), WORLD_NOT_FOUND);
}

Test(fields, have_setters_that_refuse_and_getters_that_give_zero)
{
    world_entity bare = world_spawn(w, NULL);
    uint64_t hash = world_hash(w);
    assert_fails(w, world_set_number(w, subject, at("sample.f64"), NAN), WORLD_INVALID);
    assert_fails(w, world_set_number(w, subject, at("sample.i32"), INFINITY), WORLD_INVALID);
    assert_fails(w, world_set_number(w, subject, at("sample.enum"), 2), WORLD_INVALID);
    assert_fails(w, world_set_number(w, subject, at("sample.vec3"), 1), WORLD_INVALID);
    assert_fails(w, world_set_number(w, subject, at("sample.fixed"), 1), WORLD_FORBIDDEN);
    assert_fails(w, world_set_number(w, bare, at("sample.i32"), 1), WORLD_NOT_FOUND);
    assert_fails(w, world_set_vec3(w, subject, at("sample.vec3"), (world_vec3){0, 0, 11}), WORLD_INVALID);
    assert_fails(w, world_set_text(w, subject, at("sample.string"), "\xff"), WORLD_INVALID);
    assert_fails(w, world_set_text(w, subject, at("sample.i32"), "1"), WORLD_INVALID);
    assert_fails(w, world_find_property(w, "sample.vec2.z").schema, WORLD_INVALID);
    cr_assert_eq(world_hash(w), hash);
    cr_assert_eq(world_get_number(w, bare, at("sample.i32")), 0);
    cr_assert_eq(world_get_number(w, subject, at("sample.string")), 0);
    cr_assert_str_eq(world_get_text(w, subject, at("sample.i32")), "");
}

Test(fields, are_checked_when_they_are_declared)
{
    static const world_field wrong[] = {
        {.name = "untyped"},
        {.name = "a.b", .type = WORLD_I32},
        {.name = "backwards", .type = WORLD_I32, .min = 2, .max = 1},
        {.name = "outside", .type = WORLD_I32, .min = 1, .max = 2},
        {.name = "no_choices", .type = WORLD_ENUM},
        {.name = "indexed", .type = WORLD_F32, .indexed = true},
    };
    for (size_t i = 0; i < WORLD_COUNT(wrong); i++) {
        world_schema_def def = {.name = "wrong", .fields = {&wrong[i], 1}};
        assert_fails(w, world_register_component(w, &def), WORLD_INVALID);
        cr_assert_not_null(strstr(world_last_error(w)->message, wrong[i].name));
    }
    assert_fails(w, world_register_component(w, &(world_schema_def){.name = "sample"}), WORLD_EXISTS);
    test_step(w, 1);
    assert_fails(w, world_register_component(w, &(world_schema_def){.name = "late"}), WORLD_FORBIDDEN);
}

Test(fields, of_a_table_belong_to_rows_whose_ids_are_not_reused)
{
    world_schema *rows = world_register_table(w, &(world_schema_def){.name = "rows", .fields = {sample_fields, 2}});
    world_id first = world_add_row(w, rows);
    world_id second = world_add_row(w, rows);
    assert_ok(w, world_set_number(w, first, at("rows.i32"), 9));
    world_snapshot *saved = world_snapshot_take(w);
    assert_ok(w, world_remove(w, first, rows));
    assert_fails(w, world_remove(w, first, rows), WORLD_NOT_FOUND);
    assert_fails(w, world_add(w, subject, rows), WORLD_INVALID);
    assert_fails(w, world_add_row(w, sample), WORLD_INVALID);
    cr_assert_eq(world_next(w, rows, first), second);

    test_step(w, 1);
    world_id third = world_add_row(w, rows);
    cr_assert(third != first && !world_has(w, first, rows));
    cr_assert_eq(world_get_number(w, third, at("rows.i32")), -3);

    assert_ok(w, world_restore(w, saved));
    cr_assert(world_count(w, rows) == 2 && !world_has(w, third, rows));
    cr_assert_eq(world_get_number(w, first, at("rows.i32")), 9);
    world_snapshot_release(saved);
}

Test(fields, keep_the_lanes_that_a_vector_leaves_out)
{
    static const char *const cases[][4] = {
        {"vec2", "[7,8]", "{'y':5}", "[7,5]"},
        {"vec3", "[7,8,9]", "{'y':5}", "[7,5,9]"},
        {"vec4", "[6,7,8,9]", "{}", "[6,7,8,9]"},
        {"quat", "[1,0,0,1]", "{'w':0}", "[1,0,0,0]"},
        {"color", "[0,0,0,0.5]", "{'g':1}", "[0,1,0,0.5]"},
    };
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        const char *const *each = cases[i];
        test_call(w, "set", SET_FIELD, each[0], each[1]);
        test_call(w, "set", SET_FIELD, each[0], each[2]);
        cr_assert_str_eq(shown(each[0]), each[3]);
    }
    assert_ok(w, world_set_value(w, subject, at("sample.vec3"), test_json("{'x':0}")));
    cr_assert_str_eq(shown("vec3"), "[0,5,9]");

    test_call(w, "remove", "{'entity':'it','component':'sample'}");
    test_call(w, "set", SET_FIELD, "vec3", "{'y':5}");
    cr_assert_str_eq(shown("vec3"), "[1,5,3]");
}

Test(fields, refuse_from_a_setter_what_set_refuses)
{
    static const world_field aim[] = {{.name = "at", .type = WORLD_ENTITY, .required = true}};
    world_register_component(w, &(world_schema_def){.name = "aim", .fields = WORLD_FIELDS(aim)});
    test_call(w, "set", "{'entity':'it','component':'aim','value':{'at':'it'}}");
    test_refusal(w, "set", "{'entity':'it','component':'aim','value':{'at':null}}");
    test_refusal(w, "set", SET_FIELD, "quat", "{'w':0}");

    uint64_t hash = world_hash(w);
    world_transform unturned = {.scale = {1, 1, 1}};
    const bool accepted[] = {
        world_set_entity(w, subject, at("aim.at"), 0),
        world_set_quat(w, subject, at("sample.quat"), unturned.rotation),
        world_set_number(w, subject, at("sample.quat.w"), 0),
        world_set_value(w, subject, at("sample.quat.w"), test_json("1e-60")),
        world_set_rotation(w, subject, unturned.rotation),
        world_set_transform(w, subject, &unturned),
        world_set_number(w, subject, at("sample.bool"), NAN),
        world_set_number(w, subject, at("sample.f64"), INFINITY),
    };
    for (size_t i = 0; i < WORLD_COUNT(accepted); i++) {
        cr_assert_not(accepted[i], "case %zu", i);
    }
    cr_assert_eq(world_hash(w), hash);
}
