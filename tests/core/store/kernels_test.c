// The loops over pages, in both their builds, against the definitions that they speed up.

#include "store/kernels.h"

#include <criterion/criterion.h>
#include <math.h>
#include <xxhash.h>

#include "store/column.h"
#include "tests/dice.h"

Test(kernels, digest_every_size_of_page_as_xxh3_does)
{
    dice d = {1};
    uint8_t bytes[PAGE_LARGEST_BYTES];
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (uint8_t)dice_bits(&d);
    }
    for (size_t size = PAGE_SLOTS; size <= sizeof bytes; size += PAGE_SLOTS) {
        cr_assert_eq(kernels_portable.digest(bytes, size), XXH3_64bits(bytes, size));
        cr_assert_eq(kernels_for_this_cpu()->digest(bytes, size), XXH3_64bits(bytes, size));
    }
}

static void assert_plain(const float *numbers, size_t count, bool expected)
{
    cr_assert_eq(kernels_portable.floats_are_plain(numbers, count), expected);
    cr_assert_eq(kernels_for_this_cpu()->floats_are_plain(numbers, count), expected);
}

Test(kernels, digest_a_page_of_vectors_only_if_it_is_plain)
{
    const kernels *both[] = {&kernels_portable, kernels_for_this_cpu()};
    float numbers[3 * PAGE_SLOTS] = {0};
    for (size_t i = 0; i < 2 * WORLD_COUNT(numbers); i++) {
        numbers[i / 2] = i % 3 == 0 ? NAN : -0.0F;
        cr_assert_eq(both[i % 2]->digest_plain_vectors(numbers), 0);
        numbers[i / 2] = (float)i;
        cr_assert_eq(both[i % 2]->digest_plain_vectors(numbers), XXH3_64bits(numbers, sizeof numbers));
    }
}

Test(kernels, find_one_number_to_repair_wherever_it_is)
{
    const float plain[] = {0, 1, -1, 0x1p-149F, -0x1p-149F, 1e30F, -1e30F};
    const float odd[] = {-0.0F, NAN, -NAN, INFINITY, -INFINITY};
    float numbers[4 * PAGE_SLOTS];
    for (size_t i = 0; i < WORLD_COUNT(numbers); i++) {
        numbers[i] = plain[i % WORLD_COUNT(plain)];
    }
    for (size_t count = PAGE_SLOTS; count <= WORLD_COUNT(numbers); count += PAGE_SLOTS) {
        assert_plain(numbers, count, true);
        for (size_t i = 0; i < WORLD_COUNT(numbers); i++) {
            numbers[i] = odd[(i + count / PAGE_SLOTS) % WORLD_COUNT(odd)];
            assert_plain(numbers, count, i >= count);
            numbers[i] = plain[i % WORLD_COUNT(plain)];
        }
    }
}
