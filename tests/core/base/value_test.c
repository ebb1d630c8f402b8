// Values: writing, reading, the canonical form, and checking bytes that cannot be trusted.

#include "base/memory.h"
#include "base/value.h"
#include "tests/dice.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

// Each test runs in a process of its own.
static world_writer writer, other;

static void free_writers(void)
{
    world_writer_free(&writer);
    world_writer_free(&other);
}

TestSuite(value, .fini = free_writers);

// {"name":"é", "list":[null, true, false, -300, 0.1, 0.1f, {}, []], "inner":{"b":1, "a":2}, "":null}
static world_value write_sample(void)
{
    world_write_object(&writer, NULL);
    world_write_text(&writer, "name", "é");
    world_write_array(&writer, "list");
    world_write_id(&writer, NULL, 0);
    world_write_boolean(&writer, NULL, true);
    world_write_boolean(&writer, NULL, false);
    world_write_number(&writer, NULL, -300);
    world_write_number(&writer, NULL, 0.1);
    world_write_float(&writer, NULL, 0.1F);
    world_write_object(&writer, NULL);
    world_write_end(&writer);
    world_write_floats(&writer, NULL, NULL, 0);
    world_write_end(&writer);
    world_write_object(&writer, "inner");
    world_write_id(&writer, "b", 1);
    world_write_float(&writer, "a", 2);
    world_write_value(&writer, "left out", (world_value){0});
    world_write_end(&writer);
    world_write_text(&writer, "", NULL);
    world_write_end(&writer);
    return world_writer_value(&writer);
}

static world_value write_number(double number)
{
    world_writer_clear(&writer);
    world_write_number(&writer, NULL, number);
    return world_writer_value(&writer);
}

static bool is_well_formed(const uint8_t *bytes, size_t size)
{
    return world_value_from_bytes(bytes, size, NULL).bytes != NULL;
}

static bool is_canonical(world_value value)
{
    bool canonical;
    return value_check(value.bytes, world_value_size(value), &canonical, NULL) && canonical;
}

Test(value, what_is_written_is_read_back)
{
    world_value sample = write_sample();
    world_value list = world_value_get(sample, "list");
    const world_shape shapes[] = {WORLD_NULL,   WORLD_BOOLEAN, WORLD_BOOLEAN, WORLD_NUMBER,
                                  WORLD_NUMBER, WORLD_NUMBER,  WORLD_OBJECT,  WORLD_ARRAY};

    cr_assert_eq(world_value_size(sample), writer.buffer.size);
    cr_assert_eq(world_value_count(list), WORLD_COUNT(shapes));
    WORLD_EACH_ITEM(list, item) {
        cr_assert_eq(world_value_shape(item.value), shapes[item.index]);
        cr_assert_eq(world_value_boolean(item.value), item.index == 1);
        cr_assert_eq(world_value_is_float(item.value), item.index == 5);
        cr_assert_null(item.key);
    }
    cr_assert_eq(world_value_number(world_value_at(list, 3)), -300);
    cr_assert_eq(world_value_number(world_value_at(list, 4)), 0.1);
    cr_assert_eq(world_value_number(world_value_at(list, 5)), 0.1F);
    cr_assert_str_eq(world_value_text(world_value_get(sample, "name")), "é");
    cr_assert_eq(world_value_count(world_value_get(sample, "inner")), 2);
    cr_assert_eq(world_value_shape(world_value_get(sample, "")), WORLD_NULL);
}

Test(value, the_encoding_is_the_documented_one)
{
    world_write_object(&writer, NULL);
    world_write_number(&writer, "a", -2);
    world_write_text(&writer, "b", "x");
    world_write_end(&writer);
    const uint8_t expected[] = {8, 12, 0, 0, 0, 1, 'a', 0, 3, 3, 1, 'b', 0, 6, 1, 'x', 0};
    cr_assert_eq(writer.buffer.size, sizeof expected);
    cr_assert_arr_eq(writer.buffer.bytes, expected, sizeof expected);
}

Test(value, look_ups_chain_through_what_is_missing_or_of_another_shape)
{
    world_value sample = write_sample();
    world_value absent = world_value_at(world_value_get(world_value_get(sample, "Name"), "x"), 1);

    cr_assert_eq(world_value_shape(absent), WORLD_ABSENT);
    cr_assert(world_value_number(absent) == 0 && !world_value_boolean(absent) && world_value_size(absent) == 0);
    cr_assert_null(world_value_text(sample));
    cr_assert_null(world_value_get(world_value_get(sample, "list"), "x").bytes);
    cr_assert_null(world_value_at(sample, 4).bytes);
    cr_assert_eq(world_value_count(world_value_get(sample, "name")), 0);
    cr_assert(world_value_equal(absent, absent) && !world_value_equal(absent, world_value_get(sample, "")));
}

Test(value, numbers_come_back_exactly)
{
    const double numbers[] = {0, 63, 64, 0.30000000000000004, 0x1p53 - 1, 0x1p53, 0x1p63, DBL_MAX, DBL_TRUE_MIN};
    for (size_t i = 0; i < 2 * WORLD_COUNT(numbers); i++) {
        double number = i % 2 ? -numbers[i / 2] : numbers[i / 2];
        world_value value = write_number(number);
        cr_assert(world_value_number(value) == number && is_canonical(value), "%a", number);
    }
}

Test(value, numbers_that_state_cannot_hold_become_ones_that_it_can)
{
    world_write_number(&other, NULL, 0);
    cr_assert(world_value_equal(write_number(-0.0), world_writer_value(&other)));
    cr_assert(world_value_equal(write_number(NAN), world_writer_value(&other)));
    cr_assert_eq(world_value_number(write_number(-INFINITY)), -DBL_MAX);

    world_writer_clear(&other);
    world_write_float(&other, NULL, INFINITY);
    cr_assert_eq(world_value_number(world_writer_value(&other)), FLT_MAX);
}

// Members "000", "001", … in a shuffled order, each with its own number. Returns a key that came twice.
static const char *write_shuffled(size_t count, const char *extra_key)
{
    world_writer_clear(&writer);
    world_write_object(&writer, NULL);
    for (size_t i = 0; i < count; i++) {
        char key[8];
        size_t number = (i + 1) * 101 % count;
        snprintf(key, sizeof key, "%03zu", number % 1000);
        world_write_number(&writer, key, (double)number);
    }
    if (extra_key != NULL) {
        world_write_null(&writer, extra_key);
    }
    return world_write_end_sorted(&writer);
}

Test(value, sorting_orders_an_object_of_any_size_and_finds_a_repeated_key)
{
    for (size_t count = 1; count < 100; count++) {
        cr_assert_null(write_shuffled(count, NULL));
        size_t in_place = 0;
        WORLD_EACH_ITEM(world_writer_value(&writer), item) {
            in_place +=
                strtoul(item.key, NULL, 10) == item.index && world_value_number(item.value) == (double)item.index;
        }
        cr_assert_eq(in_place, count);
        const char *twice = write_shuffled(count, "000");
        cr_assert_str_eq(twice, "000");
    }
}

Test(value, the_canonical_form_has_sorted_keys_and_no_floats_at_any_depth)
{
    world_value sample = write_sample();
    cr_assert_not(is_canonical(sample));
    cr_assert(value_write_canonical(&other, sample, NULL));

    world_value canonical = world_writer_value(&other);
    world_value tenth = world_value_at(world_value_get(canonical, "list"), 5);
    cr_assert(is_canonical(canonical));
    cr_assert_eq(world_value_count(canonical), 4);
    cr_assert_str_eq(world_value_first(world_value_get(canonical, "inner")).key, "a");
    cr_assert(!world_value_is_float(tenth) && world_value_number(tenth) == 0.1F);

    world_writer_clear(&writer);
    cr_assert(value_write_canonical(&writer, canonical, NULL));
    cr_assert(world_value_equal(world_writer_value(&writer), canonical));
}

Test(value, an_object_with_a_repeated_key_has_no_canonical_form)
{
    world_error error;
    write_shuffled(3, "001");
    cr_assert_not(is_canonical(world_writer_value(&writer)));
    cr_assert_not(value_write_canonical(&other, world_writer_value(&writer), &error));
    cr_assert_str_eq(error.message, "the key \"001\" occurs twice");
}

static world_value write_nested(int depth)
{
    world_writer_clear(&writer);
    for (int i = 0; i < depth; i++) {
        world_write_array(&writer, NULL);
    }
    for (int i = 0; i < depth; i++) {
        world_write_end(&writer);
    }
    return world_writer_value(&writer);
}

Test(value, nesting_is_allowed_up_to_its_limit)
{
    world_value deepest = write_nested(WORLD_MAX_DEPTH);
    cr_assert(is_canonical(deepest) && value_write_canonical(&other, deepest, NULL));
    cr_assert(world_value_equal(deepest, world_writer_value(&other)));

    world_error error;
    world_value too_deep = write_nested(WORLD_MAX_DEPTH + 1);
    cr_assert_null(world_value_from_bytes(too_deep.bytes, writer.buffer.size, &error).bytes);
    cr_assert_eq(error.reason, WORLD_LIMIT);
}

Test(value, a_number_has_one_encoding_and_is_finite)
{
    const double refused[] = {1, 0, -0.0, 0x1p53 - 1, INFINITY, NAN};
    for (size_t i = 0; i < WORLD_COUNT(refused); i++) {
        uint8_t bytes[1 + sizeof(double)] = {VALUE_DOUBLE};
        memcpy(bytes + 1, &refused[i], sizeof(double));
        cr_assert_not(is_well_formed(bytes, sizeof bytes), "%a", refused[i]);
    }
    const uint8_t two_to_the_53[] = {VALUE_INTEGER, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x20};
    const uint8_t float_infinity[] = {VALUE_FLOAT, 0, 0, 0x80, 0x7f};
    cr_assert_not(is_well_formed(two_to_the_53, sizeof two_to_the_53));
    cr_assert_not(is_well_formed(float_infinity, sizeof float_infinity));
}

// On the heap and of the exact size, so that a sanitizer sees any read past the end.
static uint8_t *copy_of(world_value value, size_t size)
{
    return memcpy(memory_allocate(size), value.bytes, size);
}

Test(value, bytes_that_are_cut_short_or_run_on_are_refused)
{
    world_value sample = write_sample();
    size_t size = world_value_size(sample);
    for (size_t cut = 0; cut <= size; cut++) {
        uint8_t *bytes = copy_of(sample, cut);
        cr_assert_eq(is_well_formed(bytes, cut), cut == size, "%zu bytes", cut);
        free(bytes);
    }
    world_buffer_append(&writer.buffer, "", 1);
    cr_assert_not(is_well_formed(writer.buffer.bytes, size + 1));
}

// Finding the canonical form reads all of a value.
static bool can_be_read(world_value value, size_t size)
{
    world_error error;
    world_writer_clear(&other);
    if (!value_write_canonical(&other, value, &error)) {
        return strstr(error.message, "twice") != NULL;
    }
    world_value canonical = world_writer_value(&other);
    return world_value_size(value) == size && is_canonical(canonical) &&
           world_value_equal(value, canonical) == is_canonical(value);
}

Test(value, changed_bytes_are_either_refused_or_safe_to_read)
{
    enum { ROUNDS = 50000 };
    dice d = {1};
    world_value sample = write_sample();
    size_t size = world_value_size(sample);
    int accepted = 0;
    int readable = 0;
    for (int round = 0; round < ROUNDS; round++) {
        uint8_t *bytes = copy_of(sample, size);
        for (int change = 0; change <= round % 3; change++) {
            size_t place = dice_below(&d, size);
            bytes[place] = (uint8_t)dice_below(&d, round % 2 ? 256 : VALUE_OBJECT + 2);
        }
        if (is_well_formed(bytes, size)) {
            accepted++;
            readable += can_be_read((world_value){bytes}, size);
        }
        free(bytes);
    }
    cr_assert_eq(readable, accepted);
    cr_assert(accepted > 0 && accepted < ROUNDS / 2);
}

Test(value, a_wrong_shape_is_named_beside_the_right_one)
{
    world_error error;
    cr_assert(value_expect(write_number(1), WORLD_NUMBER, &error));
    cr_assert_not(value_expect(write_number(1), WORLD_TEXT, &error));
    cr_assert_str_eq(error.message, "expected a string, not a number");
}
