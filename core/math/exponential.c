// The exponential, the logarithm and powers, to within one unit in the last place.
//
// Both take out a power of two and sum a series for the rest. A power is exp(y ln x), where ln x is good to about
// 2^-69, since y magnifies its error up to 745 times. The result is then nearer than a tenth of a unit before its one
// rounding, so a power that a double can hold, such as 10^3, comes out exactly.

#include "math/wide.h"

#include <float.h>
#include <math.h>
#include <world/math.h>

// From a 1500-bit evaluation: the nearest double, and the nearest to what that leaves.
static const wide ln_2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
static const wide one_third = {0x1.5555555555555p-2, 0x1.5555555555555p-56};
static const wide one_fifth = {0x1.999999999999ap-3, -0x1.999999999999ap-57};

// Beyond this, exp x is infinite or zero.
#define EXPONENT_LIMIT 750.0

// (exp x - 1 - x - x^2/2) / x^3, for |x| <= ln 2 / 2. The divisors are factorials.
static const double exponential_terms[] = {
    1.0 / 6,      1.0 / 24,      1.0 / 120,      1.0 / 720,       1.0 / 5040,       1.0 / 40320,
    1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800, 1.0 / 87178291200,
};

// (atanh s - s - s^3/3 - s^5/5) / s^7, in powers of s^2, for |s| <= 0.172.
static const double logarithm_terms[] = {
    1.0 / 7, 1.0 / 9, 1.0 / 11, 1.0 / 13, 1.0 / 15, 1.0 / 17, 1.0 / 19, 1.0 / 21, 1.0 / 23, 1.0 / 25, 1.0 / 27,
};

static double exponential(wide x)
{
    double doublings = double_round(x.high / ln_2.high);
    wide rest = wide_subtract(x, wide_multiply(ln_2, wide_of(doublings)));
    wide square = wide_multiply(rest, rest);
    double tail =
        rest.high * square.high * double_polynomial(rest.high, exponential_terms, WORLD_COUNT(exponential_terms));
    wide sum = wide_add(wide_add(wide_of(1), rest), wide_sum(square.high / 2, square.low / 2 + tail));

    // In two steps, since 2^doublings may itself be out of range.
    int half = (int)doublings / 2;
    return sum.high * double_power_of_two(half) * double_power_of_two((int)doublings - half);
}

// For finite x > 0. With x = 2^k m and m within a factor sqrt 2 of 1, ln x = k ln 2 + 2 atanh((m - 1) / (m + 1)).
static wide logarithm(double x)
{
    int doublings = 0;
    if (x < DBL_MIN) {
        x *= 0x1p54;
        doublings = -54;
    }
    doublings += double_exponent(x);
    double m = (double)double_significand(x) * DBL_EPSILON;
    if (m * m > 2) {
        m /= 2;
        doublings++;
    }

    wide s = wide_divide(wide_of(m - 1), wide_sum(m, 1));
    wide square = wide_multiply(s, s);
    double tail = square.high * double_polynomial(square.high, logarithm_terms, WORLD_COUNT(logarithm_terms));
    wide series = wide_add(one_fifth, wide_of(tail));
    series = wide_add(one_third, wide_multiply(square, series));
    series = wide_add(wide_of(1), wide_multiply(square, series));
    return wide_add(wide_multiply(ln_2, wide_of(doublings)), wide_multiply(wide_add(s, s), series));
}

double world_exp(double x)
{
    if (isnan(x)) {
        return NAN;
    }
    if (fabs(x) > EXPONENT_LIMIT) {
        return x > 0 ? INFINITY : 0;
    }
    return exponential(wide_of(x));
}

double world_ln(double x)
{
    if (x > 0) {
        return isinf(x) ? x : logarithm(x).high;
    }
    return x == 0 ? -INFINITY : NAN;
}

static bool is_whole(double x)
{
    return fabs(x) >= 0x1p52 || x == (double)(int64_t)x;
}

static bool is_odd(double x)
{
    return is_whole(x) && !is_whole(x / 2);
}

// For x >= 0 and y other than 0.
static double unsigned_power(double x, double y)
{
    if (x == 1) {
        return 1;
    }
    if (x > 0 && !isinf(x)) {
        wide ln_x = logarithm(x);
        if (fabs(ln_x.high * y) <= EXPONENT_LIMIT) {
            return exponential(wide_multiply(ln_x, wide_of(y)));
        }
    }
    return (x > 1) == (y > 0) ? INFINITY : 0;
}

double world_pow(double x, double y)
{
    if (y == 0 || x == 1) {
        return 1;
    }
    if (isnan(x) || isnan(y) || (x < 0 && !isinf(x) && !is_whole(y))) {
        return NAN;
    }
    double power = unsigned_power(fabs(x), y);
    return signbit(x) && is_odd(y) ? -power : power;
}
