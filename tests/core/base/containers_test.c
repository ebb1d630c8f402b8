// The array, the map, the arena and the buffer.

#include "base/arena.h"
#include "base/array.h"
#include "base/map.h"
#include "tests/dice.h"

#include <criterion/criterion.h>
#include <string.h>

typedef ARRAY(int) numbers;

static bool holds(const numbers *array, const int *expected, size_t count)
{
    return array->count == count && memcmp(array->items, expected, count * sizeof *expected) == 0;
}

static int descending(const void *a, const void *b)
{
    return *(const int *)b - *(const int *)a;
}

Test(array, inserting_and_removing_keep_the_order)
{
    numbers array = {0};
    array_insert(&array, 0, 2);
    array_insert(&array, 0, 1);
    array_push(&array, 3);
    array_insert(&array, 3, 4);
    array_remove(&array, 1);
    cr_assert(holds(&array, (int[]){1, 3, 4}, 3));

    array_sort(&array, descending);
    cr_assert_eq(array_pop(&array), 1);
    array_extend(&array, 6);
    array_extend(&array, 1);
    cr_assert(holds(&array, (int[]){4, 3, 0, 0, 0, 0}, 6));
    array_free(&array);
}

Test(array, a_loop_visits_every_item_and_none_of_an_empty_array)
{
    numbers array = {0};
    int sum = 0;
    ARRAY_EACH(&array, item) {
        sum++;
    }
    for (int i = 1; i <= 1000; i++) {
        array_push(&array, i);
    }
    ARRAY_EACH(&array, item) {
        sum += *item;
    }
    cr_assert_eq(sum, 1000 * 1001 / 2);
    array_free(&array);
}

enum { MOST_KEYS = 300 };

static bool map_agrees(const map *table, const uint64_t *keys, const uint64_t *values, size_t count)
{
    size_t present = 0;
    for (size_t i = 0; i < count; i++) {
        if (map_get(table, keys[i]) != values[i]) {
            return false;
        }
        present += values[i] != 0;
    }
    return table->count == present;
}

// Small tables matter most: their runs of entries wrap around the end.
Test(map, agrees_with_a_plain_list_through_random_changes)
{
    dice d = {1};
    for (size_t count = 1; count <= MOST_KEYS; count += 1 + count / 3) {
        uint64_t keys[MOST_KEYS] = {0};
        uint64_t values[MOST_KEYS] = {0};
        for (size_t i = 1; i < count; i++) {
            keys[i] = dice_bits(&d);
        }
        map table = {0};
        bool agrees = map_agrees(&table, keys, values, count);
        for (int change = 0; change < 2000 && agrees; change++) {
            size_t i = dice_below(&d, count);
            values[i] = dice_below(&d, 3);
            map_set(&table, keys[i], values[i]);
            agrees = map_agrees(&table, keys, values, count);
        }
        cr_assert(agrees, "with %zu keys", count);
        map_free(&table);
    }
}

Test(map, the_digest_of_nothing_is_the_one_that_xxh3_specifies)
{
    cr_assert_eq(map_digest_text(""), UINT64_C(0x2D06800538D394C2));
}

static bool is_filled(const uint8_t *bytes, size_t size, size_t filling)
{
    return size == 0 || (bytes[0] == filling && memcmp(bytes, bytes + 1, size - 1) == 0);
}

Test(arena, allocations_are_zeroed_aligned_and_apart_also_after_clearing)
{
    enum { COUNT = 200 };
    dice d = {2};
    arena memory = {0};
    for (int round = 0; round < 3; round++) {
        uint8_t *blocks[COUNT];
        size_t sizes[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            sizes[i] = i == COUNT - 1 && round == 1 ? 3 << 20 : dice_below(&d, 3000);
            blocks[i] = arena_allocate(&memory, sizes[i]);
            cr_assert(is_filled(blocks[i], sizes[i], 0) && (uintptr_t)blocks[i] % _Alignof(max_align_t) == 0);
            memset(blocks[i], (int)i, sizes[i]);
        }
        for (size_t i = 0; i < COUNT; i++) {
            cr_assert(is_filled(blocks[i], sizes[i], i));
        }
        arena_clear(&memory);
    }
    arena_free(&memory);
}

Test(arena, copies_outlive_their_originals_and_nothing_stays_nothing)
{
    arena memory = {0};
    world_writer writer = {0};
    world_write_text(&writer, NULL, "crate");
    world_value value = arena_copy_value(&memory, world_writer_value(&writer));
    const char *text = arena_copy_text(&memory, world_value_text(world_writer_value(&writer)));
    world_writer_free(&writer);

    cr_assert_str_eq(world_value_text(value), "crate");
    cr_assert_str_eq(text, "crate");
    cr_assert_null(arena_copy_text(&memory, NULL));
    cr_assert_null(arena_copy_value(&memory, (world_value){0}).bytes);
    arena_free(&memory);
}

Test(buffer, grows_as_text_is_added_and_does_not_count_the_nul)
{
    world_buffer buffer = {0};
    cr_assert_str_eq(world_buffer_text(&buffer), "");
    world_buffer_append(&buffer, NULL, 0);
    world_buffer_append(&buffer, "ab", 2);
    world_buffer_print(&buffer, "%1000d!", 7);

    cr_assert_eq(buffer.size, 1003);
    cr_assert_eq(memcmp(buffer.bytes, "ab ", 3), 0);
    cr_assert_str_eq(world_buffer_text(&buffer) + 1000, " 7!");
    world_buffer_free(&buffer);
}
