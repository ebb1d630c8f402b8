// Arc sine, arc cosine and the angle of a point, to within one unit in the last place.
//
// All three are the arc tangent of a ratio t between 0 and 1. With c the nearest eighth,
// atan t = atan c + atan((t - c) / (1 + t c)), whose last argument is small enough for Taylor's series.

#include "math/wide.h"

#include <math.h>
#include <world/math.h>

// atan(k / 8) from a 1500-bit evaluation: the nearest double, and the nearest to what that leaves.
static const wide arc_tangent_of_eighths[] = {
    {0, 0},
    {0x1.fd5ba9aac2f6ep-4, -0x1.cd37686760c17p-59},
    {0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57},
    {0x1.6f61941e4def1p-2, -0x1.c63aae6f6e918p-56},
    {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56},
    {0x1.1e00babdefeb4p-1, -0x1.928df287a668fp-58},
    {0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56},
    {0x1.700a7c5784634p-1, -0x1.8c34d25aadef6p-56},
    {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55},
};

// (atan x - x) / x^3, in powers of x^2. For |x| <= 1/16, the next term is below 2^-68 of the result.
static const double arc_tangent_terms[] = {-1.0 / 3, 1.0 / 5, -1.0 / 7, 1.0 / 9, -1.0 / 11, 1.0 / 13, -1.0 / 15};

// atan(small / large), for 0 <= small <= large, both of a size whose products stay in range.
static wide arc_tangent(wide small, wide large)
{
    double ratio = small.high / large.high;
    if (ratio < 0x1p-100) {
        return wide_of(ratio);
    }
    double eighths = double_round(ratio * 8);
    wide nearest = wide_of(eighths / 8);
    wide x = wide_divide(wide_subtract(small, wide_multiply(large, nearest)),
                         wide_add(large, wide_multiply(small, nearest)));
    double square = x.high * x.high;
    double tail = x.high * square * double_polynomial(square, arc_tangent_terms, WORLD_COUNT(arc_tangent_terms));
    return wide_add(arc_tangent_of_eighths[(int)eighths], wide_add(x, wide_of(tail)));
}

// The angle of a point `across` from the y axis, to its left or right, and `up` from the x axis.
static double angle_of(wide up, wide across, bool left)
{
    wide angle =
        up.high <= across.high ? arc_tangent(up, across) : wide_subtract(WIDE_HALF_PI, arc_tangent(across, up));
    return left ? wide_subtract(wide_add(WIDE_HALF_PI, WIDE_HALF_PI), angle).high : angle.high;
}

// sqrt(1 - x^2)
static wide other_leg(double x)
{
    return wide_sqrt(wide_multiply(wide_sum(1, -x), wide_sum(1, x)));
}

double world_asin(double x)
{
    return fabs(x) <= 1 ? copysign(angle_of(wide_of(fabs(x)), other_leg(x), false), x) : NAN;
}

double world_acos(double x)
{
    return fabs(x) <= 1 ? angle_of(other_leg(x), wide_of(fabs(x)), x < 0) : NAN;
}

double world_atan2(double y, double x)
{
    if (isnan(x) || isnan(y)) {
        return NAN;
    }
    double up = fabs(y);
    double across = fabs(x);
    if (isinf(up) || isinf(across)) {
        up = isinf(up) ? 1 : 0;
        across = isinf(across) ? 1 : 0;
    } else if (up == 0) {
        across = 1;
    }
    double larger = up > across ? up : across;
    double scale = larger > 0x1p500 ? 0x1p-200 : larger < 0x1p-500 ? 0x1p600 : 1;
    return copysign(angle_of(wide_of(up * scale), wide_of(across * scale), signbit(x)), y);
}
