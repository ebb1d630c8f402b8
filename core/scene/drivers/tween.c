// Takes a number from one value to another over a time.

#include <math.h>

#include "scene/drivers/drivers.h"
#include "scene/features.h"

enum { FROM = DRIVER_PROPERTY + 1, TO, DURATION, ELAPSED, EASING, LOOP, PLAYING };
enum { LINEAR, EASE_IN, EASE_OUT };

static const world_field tween_fields[] = {
    DRIVER_FIELDS,
    [FROM] = {"from", WORLD_F64, "The value at the start."},
    [TO] = {"to", WORLD_F64, "The value at the end.", {1}},
    [DURATION] = {"duration", WORLD_F64, "In seconds; less than a microsecond counts as one.", {1}},
    [ELAPSED] = {"elapsed", WORLD_F64, "Seconds since the start; below zero, it holds `from`."},
    [EASING] = {"easing", WORLD_ENUM, "Each ease is quadratic.",
                CHOICES("linear", "ease-in", "ease-out", "ease-in-out")},
    [LOOP] = {"loop", WORLD_BOOL, "Whether it starts again at the end."},
    [PLAYING] = {"playing", WORLD_BOOL, "Becomes false at the end, unless it loops.", {1}},
};

static double ease(uint32_t easing, double t)
{
    switch (easing) {
    case LINEAR:
        return t;
    case EASE_IN:
        return t * t;
    case EASE_OUT:
        return 1 - (1 - t) * (1 - t);
    default:
        return t < 0.5 ? 2 * t * t : 1 - 2 * (1 - t) * (1 - t);
    }
}

static void advance(world *w, world_schema *tweens, size_t slot, double step)
{
    double duration = driver_field(tweens, slot, DURATION).number;
    duration = duration > 1e-6 ? duration : 1e-6;
    double elapsed = driver_field(tweens, slot, ELAPSED).number + step;

    // A sum of steps can fall a rounding short of the end, which must not cost a whole tick.
    double slack = step * 1e-6;
    if (driver_field(tweens, slot, LOOP).boolean) {
        elapsed -= duration * floor((elapsed + slack) / duration);
        elapsed = elapsed > slack && elapsed < duration ? elapsed : 0;
    } else if (elapsed + slack >= duration) {
        elapsed = duration;
        schema_write_field(tweens, slot, PLAYING, &(world_datum){.boolean = false});
    }
    schema_write_field(tweens, slot, ELAPSED, &(world_datum){.number = elapsed});

    double share = ease(driver_field(tweens, slot, EASING).choice, elapsed > 0 ? elapsed / duration : 0);
    double from = driver_field(tweens, slot, FROM).number;
    double to = driver_field(tweens, slot, TO).number;
    driver_write(w, tweens, slot, share < 1 ? from + (to - from) * share : to, false);
}

static void play(world *w, float dt, double time, void *context)
{
    world_schema *tweens = context;
    EACH_ROW(tweens, slot) {
        if (driver_field(tweens, slot, PLAYING).boolean) {
            advance(w, tweens, slot, 1.0 / world_rate(w));
        }
    }
}

void tween_install(world *w)
{
    static const data_kind tween = {{"tween", "Takes a number from one value to another.", WORLD_FIELDS(tween_fields)},
                                    .check = driver_check};
    driver_add(w, &tween, play);
}
