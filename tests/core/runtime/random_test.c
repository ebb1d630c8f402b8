// The world's random generator.

#include "tests/support.h"

Test(random, gives_the_published_splitmix64_sequence_and_goes_on_after_a_restore)
{
    static const uint64_t published[] = {
        UINT64_C(6457827717110365317), UINT64_C(3203168211198807973),  UINT64_C(9817491932198370423),
        UINT64_C(4593380528125082431), UINT64_C(16408922859458223821),
    };
    world *first = test_world(&(world_settings){.seed = 1234567});
    cr_assert_eq(world_random_bits(first), published[0]);
    cr_assert_eq(world_random_bits(first), published[1]);
    world *second = test_world(NULL);
    test_copy_state(first, second);
    cr_assert_eq(world_random_bits(second), published[2]);
    cr_assert_eq(world_random(second), (double)(published[3] >> 11) * 0x1p-53);
    cr_assert_eq(world_random_below(second, 1000), published[4] % 1000);
    test_finish(first);
    test_finish(second);
}

// With this bound a plain remainder would land in the lowest third half of the time.
Test(random, is_even_below_a_bound_that_does_not_divide_its_range)
{
    world *w = test_world(NULL);
    int low = 0;
    for (int i = 0; i < 9000; i++) {
        low += world_random_below(w, UINT64_C(3) << 62) < UINT64_C(1) << 62;
    }
    cr_assert(low > 2800 && low < 3200, "%d", low);
    cr_assert_eq(world_random_below(w, 0), 0);
    test_finish(w);
}
