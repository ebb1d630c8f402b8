// The allowance of spectators who come and go.

#include <criterion/criterion.h>

#include "server/sessions/gallery.h"

Test(gallery, coming_back_renews_no_allowance_and_time_does)
{
    gallery seats = {0};
    world_error error;
    const unsigned half = THROTTLE_BURST / 2;
    gallery_leave(gallery_enter(&seats, "red", half, 0, &error));
    gallery_leave(gallery_enter(&seats, "red", half, 0, &error));
    cr_assert_null(gallery_enter(&seats, "red", 1, 0, &error));
    cr_assert_eq(error.reason, WORLD_LIMIT);
    cr_assert_not_null(gallery_enter(&seats, "blue", THROTTLE_BURST, 0, &error));

    const uint64_t paid_off_ms = THROTTLE_BURST * 1000 / THROTTLE_PER_SECOND;
    cr_assert_not_null(gallery_enter(&seats, "blue", THROTTLE_BURST, paid_off_ms, &error));
    cr_assert_eq(seats.all.count, 1);
    gallery_free(&seats);
}
