// Parsing and printing JSON, and each thing that cJSON alone would let through.

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <world/json.h>

#include "base/map.h"
#include "base/memory.h"
#include "tests/end_to_end/process.h"

static world_writer writer;
static world_buffer built, printed;
static world_error error;

// The compact form, or else the error. The text is copied without its NUL, so that a sanitizer sees any read past it.
static const char *reprint_sized(const char *text, size_t size)
{
    char *exact = memcpy(memory_allocate(size), text, size);
    world_value value = world_json_parse(exact, size, &writer, &error);
    free(exact);
    if (value.bytes == NULL) {
        return error.message;
    }
    printed.size = 0;
    world_json_print(value, &printed);
    return world_buffer_text(&printed);
}

static const char *reprint(const char *text)
{
    return reprint_sized(text, strlen(text));
}

static void repeat(const char *text, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        world_buffer_append(&built, text, strlen(text));
    }
}

Test(json, valid_text_comes_back_compact_with_its_keys_sorted)
{
    static const char *const cases[][2] = {
        {" { \"b\" : [ 1 , true , false , null ] ,\r\n\t\"a\" : { } , \"\" : [ ] } ",
         "{\"\":[],\"a\":{},\"b\":[1,true,false,null]}"},
        {"{\"id\":1,\"ID\":2}", "{\"ID\":2,\"id\":1}"},
        {"[0.30000000000000004,9007199254740991,-5000000000000001]",
         "[0.30000000000000004,9007199254740991,-5000000000000001]"},
        {"[-0.0,1E+2,1e-999,1.7976931348623157e308]", "[0,100,0,1.7976931348623157e308]"},
        {"\"\\u00e9\\ud83d\\ude00 é\\/\"", "\"é😀 é/\""},
        {"\"\\\"\\\\\\b\\f\\n\\r\\t\\u001B\"", "\"\\\"\\\\\\b\\f\\n\\r\\t\\u001b\""},
        {"\xef\xbb\xbf"
         "7",
         "7"},
        {"null", "null"},
    };
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        cr_assert_str_eq(reprint(cases[i][0]), cases[i][1]);
    }
}

Test(json, a_fault_is_named_with_its_line_and_column)
{
    static const char *const cases[][2] = {
        {"", "line 1, column 1: expected a value, but the text is empty"},
        {"{\n  // why\n}", "line 2, column 3: JSON has no comments"},
        {"[1 /* why */]", "column 4: JSON has no comments"},
        {"[1,\n 2,\n]", "line 2, column 3: JSON has no trailing commas"},
        {"{\"a\":1,}", "column 7: JSON has no trailing commas"},
        {"{'a':1}", "column 2: JSON has no single quotes"},
        {"{a:1}", "column 2: expected a key in double quotes, not a"},
        {"{“a”:1}", "U+201C (a curly quote"},
        {"{\"é\" 1}", "column 6: expected ':' after the key, not 1"},
        {"[\"a\n\"]", "line 1, column 2: this string has no closing quote"},
        {"{\"a\":[1,2}", "column 10: expected ',' or ']', not '}'"},
        {"{\"a\":\n[1", "the '[' at line 2, column 1 is not closed"},
        {"{} {}", "column 4: expected nothing after the value"},
        {"[True]", "expected true, false, null or a string in double quotes, not True"},
        {"[\v1]", "U+000B"},
        {"01", "leading zero"},
        {"1.", "a digit must follow the decimal point"},
        {"-.5", "a digit must follow the minus sign"},
        {".5", "a number begins with a digit"},
        {"1e+", "exponent"},
        {"[1e999]", "column 2: 1e999 is too large"},
        {"NaN", "no NaN or Infinity"},
        {"-Infinity", "no NaN or Infinity"},
        {"1000000000000000000000000000000000000000000000000000000000000000", "63 characters at most"},
        {"\"a\\u0000b\"", "column 3: a string cannot hold \\u0000"},
        {"\"\\uZZZZ\"", "four hex digits"},
        {"\"C:\\data\"", "column 4: unknown escape"},
        {"\"\\ud83d\"", "half of a surrogate pair"},
        {"\"\\ude00\\ud83d\"", "half of a surrogate pair"},
        {"\"a\tb\"", "write this control character as \\u0009"},
        {"\"caf\xe9\"", "column 5: the byte 0xe9 is not UTF-8"},
        {"\"\xc0\x80\"", "the byte 0xc0 is not UTF-8"},
        {"[{\"a\":\"{\"},{\"a\":{\"a\":\"\\\",\"},\"b\":[1,2],\n\"\\u0061\":3}]",
         "line 2, column 1: the key \"a\" occurs twice"},
    };
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        assert_contains(reprint(cases[i][0]), cases[i][1]);
        cr_assert_eq(error.reason, WORLD_SYNTAX);
    }
    assert_contains(reprint_sized("\"a\0b\"", 5), "column 3: a NUL byte");
    assert_contains(reprint_sized("1\0", 2), "column 2: a NUL byte");
}

Test(json, nesting_is_allowed_up_to_the_limit)
{
    repeat("[", WORLD_MAX_DEPTH);
    repeat("]", WORLD_MAX_DEPTH);
    cr_assert_str_eq(reprint(world_buffer_text(&built)), world_buffer_text(&built));

    assert_contains(reprint(scratch_text("[%s]", world_buffer_text(&built))),
                    "column 257: arrays and objects may nest");
    cr_assert_eq(error.reason, WORLD_LIMIT);
}

Test(json, large_containers_parse_like_small_ones)
{
    repeat("{\"a\":{\"b\":[", 1);
    repeat("{\"c\":[1.5,\"]\"]},7,\"x\",", 16 << 10);
    repeat("[]]},\"d\":null}", 1);
    const char *compact = scratch_text("%s", world_buffer_text(&built));
    cr_assert(strcmp(reprint(compact), compact) == 0);

    built.size--;
    repeat(",\n \"a\" : 1}", 1);
    cr_assert_str_eq(reprint(world_buffer_text(&built)), "line 2, column 2: the key \"a\" occurs twice in one object");

    const char *padded = scratch_text("{ \"z\" : [%*s] , \"y\" : 1 }", 16 << 10, "");
    cr_assert_str_eq(reprint(padded), "{\"y\":1,\"z\":[]}");
}

Test(json, mistyped_text_is_refused_or_prints_as_text_that_parses_to_the_same)
{
    static const char sample[] = "{\"a\":[1.5e3,-0.25,true,null],\"b\":{\"c\":\"\\u00e9\\n é\",\"d\":{}},\"e\":[[]]}";
    static const char typos[] = "\"\\{}[],:.-+eu0a \xc3";
    size_t accepted = 0;
    for (uint64_t i = 0; i < 5000; i++) {
        uint64_t random = map_digest(&i, sizeof i);
        char text[sizeof sample];
        memcpy(text, sample, sizeof sample);
        text[random % strlen(sample)] = typos[(random >> 16) % sizeof typos];
        const char *first = reprint_sized(text, i % 4 == 0 ? (random >> 32) % sizeof text : strlen(sample));
        if (first != error.message) {
            first = scratch_text("%s", first);
            cr_assert_str_eq(reprint(first), first);
            accepted++;
        }
    }
    cr_assert(accepted > 0 && accepted < 2500);
}

Test(json, a_float_is_printed_in_its_own_digits_and_an_absent_value_as_null)
{
    world_write_array(&writer, NULL);
    world_write_float(&writer, NULL, 0.1F);
    world_write_number(&writer, NULL, 0.1F);
    world_write_end(&writer);
    world_json_print(world_writer_value(&writer), &printed);
    world_json_print((world_value){0}, &printed);
    cr_assert_str_eq(world_buffer_text(&printed), "[0.1,0.10000000149011612]null");
}

Test(json, short_and_long_decimals_round_as_strtod_does)
{
    world_writer parsed = {0};
    uint64_t state = 1;
    size_t wrong = 0;
    for (int i = 0; i < 100000; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        char text[48];
        snprintf(text, sizeof text, "%.*f", i % 19, (double)(int64_t)state / (double)(1ULL << (20 + i % 44)));
        wrong += world_value_number(world_json_parse(text, strlen(text), &parsed, NULL)) != strtod(text, NULL);
    }
    cr_assert_eq(wrong, 0);
    world_writer_free(&parsed);
}

Test(json, a_number_halfway_between_two_doubles_goes_to_the_even_one)
{
    static const struct {
        const char *text;
        double number;
    } cases[] = {
        {"9007199254740993", 0x1p53},     {"9007199254740993.001", 0x1p53 + 2},
        {"9007199254740995", 0x1p53 + 4}, {"-9007199254740994.999", -0x1p53 - 2},
        {"4503599627370496.5", 0x1p52},   {"4503599627370497.5", 0x1p52 + 2},
        {"9223372036854776832", 0x1p63},  {"9223372036854776833", 0x1p63 + 2048},
        {"18446744073709551617", 0x1p64},
    };
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        world_value parsed = world_json_parse(cases[i].text, strlen(cases[i].text), &writer, NULL);
        cr_assert(world_value_number(parsed) == cases[i].number, "%s", cases[i].text);
    }
}

Test(json, a_special_character_is_noticed_wherever_it_stands_in_a_string)
{
    static const char plain[] = " !#[]~\x7f"
                                "abcdefghijklm";
    for (int before = 0; before < (int)sizeof plain; before++) {
        const char *after = plain + before;
        const char *sound = scratch_text("[\"%.*s\",\"%.*s\\\"é%s\"]", before, plain, before, plain, after);
        cr_assert_str_eq(reprint(sound), sound);
        assert_contains(reprint(scratch_text("\"%.*s\x1f%s\"", before, plain, after)),
                        scratch_text("column %d: write this control character", before + 2));
        assert_contains(reprint(scratch_text("\"%.*s\x80%s\"", before, plain, after)),
                        scratch_text("column %d: the byte 0x80", before + 2));
        assert_contains(reprint(scratch_text("\"%.*s", before, plain)), "no closing quote");
    }
}

// The i-th of `count` members is number i × stride, which visits each if the two share no factor.
static const char *object_with_a_long_member(int count, int stride, int longest)
{
    built.size = 0;
    for (int i = 0; i < count; i++) {
        int number = i * stride % count;
        world_buffer_print(&built, "%c\"k%02d\":\"%*d\"", i == 0 ? '{' : ',', number, number == longest ? 200 : 1,
                           number);
    }
    return scratch_text("%s}", world_buffer_text(&built));
}

Test(json, members_are_sorted_wherever_the_longest_stands)
{
    static const int counts[] = {3, 16, 17, 41};
    for (size_t i = 0; i < WORLD_COUNT(counts); i++) {
        for (int longest = 0; longest < counts[i]; longest++) {
            cr_assert_str_eq(reprint(object_with_a_long_member(counts[i], 11, longest)),
                             object_with_a_long_member(counts[i], 1, longest));
        }
    }
}

Test(json, a_missing_bracket_is_blamed_and_not_the_key_that_it_repeats)
{
    assert_contains(reprint("{\"a\":{\"b\":1,\"b\":2}"), "the '{' at line 1, column 1 is not closed");
}
