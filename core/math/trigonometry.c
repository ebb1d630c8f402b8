// Sine, cosine and tangent, to within one unit in the last place.
//
// An angle is split into whole quarter turns and a rest of at most pi/4, on which Taylor's series, cut where a term
// falls below 2^-58 of the result, is as good as a fitted polynomial and needs no table to be trusted.
// The digits of pi/2 and 2/pi are those of a 1500-bit evaluation, cut as each comment says.

#include "math/wide.h"

#include <math.h>
#include <world/math.h>

// Below this, sin x and tan x round to x.
#define TINY_ANGLE 0x1p-27

// Below this, as one tick's turn mostly is, a few terms in plain doubles are enough.
#define SMALL_ANGLE 0x1p-4
enum { SMALL_ANGLE_TERMS = 4 };

// From here on, a count of quarter turns times 33 bits of pi/2 may not fit a double.
#define LARGE_ANGLE 0x1p20

// (sin x - x) / x^3 and (cos x - 1 + x^2/2) / x^4, in powers of x^2. The divisors are factorials.
static const double sine_terms[] = {
    -1.0 / 6,        1.0 / 120,        -1.0 / 5040,          1.0 / 362880,
    -1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000, 1.0 / 355687428096000,
};
static const double cosine_terms[] = {
    1.0 / 24, -1.0 / 720, 1.0 / 40320, -1.0 / 3628800, 1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000,
};

// pi/2 as a sum: three parts of 33 bits, then one of 53.
static const double half_pi_parts[] = {0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69, 0x1.b839a252049c1p-104};

// 2/pi in base 2^32, with two digits before the point.
static const uint32_t two_over_pi[] = {
    0x00000000, 0x00000000, 0xA2F9836E, 0x4E441529, 0xFC2757D1, 0xF534DDC0, 0xDB629599, 0x3C439041,
    0xFE5163AB, 0xDEBBC561, 0xB7246E3A, 0x424DD2E0, 0x06492EEA, 0x09D1921C, 0xFE1DEB1C, 0xB129A73E,
    0xE88235F5, 0x2EBB4484, 0xE99C7026, 0xB45F7E41, 0x3991D639, 0x835339F4, 0x9C845F8B, 0xBDF9283B,
    0x1FF897FF, 0xDE05980F, 0xEF2F118B, 0x5A0A6D1F, 0x6D367ECF, 0x27CB09B7, 0x4F463F66, 0x9E5FEA2D,
    0x7527BAC7, 0xEBE5F17B, 0x3D0739F7, 0x8A5292EA, 0x6BFB5FB1, 0x1F8D5D08, 0x56033046,
};

// No double is nearer than 2^-62 to a multiple of pi/2, so 192 bits leave more than 70 good ones in the rest.
enum { WINDOW_DIGITS = 6 };

typedef struct split_angle {
    uint32_t quarter_turns; // only the lowest two bits count
    wide rest;
} split_angle;

// Cody and Waite's method.
static split_angle split_moderate(double angle)
{
    double turns = double_round(angle * (2 / WORLD_PI));
    wide rest = wide_sum(angle - turns * half_pi_parts[0], -turns * half_pi_parts[1]);
    rest = wide_add(rest, wide_of(-turns * half_pi_parts[2]));
    rest = wide_add(rest, wide_of(-turns * half_pi_parts[3]));
    return (split_angle){(uint32_t)turns, rest};
}

// angle * 2/pi modulo 4, with 190 bits after the point and the lowest digit first. This is Payne and Hanek's method:
// earlier bits of 2/pi add only whole turns, and later ones next to nothing.
static void count_quarter_turns(double angle, uint32_t digits[WINDOW_DIGITS])
{
    uint64_t significand = double_significand(angle);
    int first_bit = double_exponent(angle) - DOUBLE_FRACTION_BITS - 2 + 64;
    uint64_t carry = 0;

    for (int i = 0; i < WINDOW_DIGITS; i++) {
        const uint32_t *pair = &two_over_pi[first_bit / 32 + WINDOW_DIGITS - 1 - i];
        uint64_t factor = ((uint64_t)pair[0] << 32 | pair[1]) << first_bit % 32 >> 32;
        uint64_t low = factor * (uint32_t)significand + (uint32_t)carry;
        digits[i] = (uint32_t)low;
        carry = factor * (significand >> 32) + (low >> 32) + (carry >> 32);
    }
}

static split_angle split_large(double angle)
{
    uint32_t digits[WINDOW_DIGITS];
    count_quarter_turns(angle, digits);

    uint32_t top = digits[WINDOW_DIGITS - 1];
    uint32_t quarter_turns = (top + (1U << 29)) >> 30;
    bool rounded_up = top >> 29 & 1;

    // The complement gives the distance to the next quarter turn, so that the sum has nothing to cancel.
    wide fraction = wide_of(0);
    for (int i = 0; i < WINDOW_DIGITS; i++) {
        uint32_t digit = rounded_up ? ~digits[i] : digits[i];
        digit &= i == WINDOW_DIGITS - 1 ? UINT32_MAX >> 2 : UINT32_MAX;
        fraction = wide_add(fraction, wide_of(digit * double_power_of_two(32 * (i - WINDOW_DIGITS) + 2)));
    }
    wide rest = wide_multiply(fraction, WIDE_HALF_PI);
    return (split_angle){quarter_turns, rounded_up ? wide_negate(rest) : rest};
}

// For finite angles that are not negative.
static split_angle split(double angle)
{
    if (angle <= WORLD_PI / 4) {
        return (split_angle){0, wide_of(angle)};
    }
    return angle < LARGE_ANGLE ? split_moderate(angle) : split_large(angle);
}

static wide sine_series(wide x)
{
    double square = x.high * x.high;
    double tail = x.high * square * double_polynomial(square, sine_terms, WORLD_COUNT(sine_terms));
    return wide_ordered_sum(x.high, tail + x.low * (1 - square / 2));
}

static wide cosine_series(wide x)
{
    wide square = wide_multiply(x, x);
    wide head = wide_ordered_sum(1, -square.high / 2);
    double tail = square.high * square.high * double_polynomial(square.high, cosine_terms, WORLD_COUNT(cosine_terms));
    return wide_ordered_sum(head.high, head.low - square.low / 2 + tail);
}

static wide sine_of(split_angle angle)
{
    wide sine = angle.quarter_turns & 1 ? cosine_series(angle.rest) : sine_series(angle.rest);
    return angle.quarter_turns & 2 ? wide_negate(sine) : sine;
}

static wide cosine_of(split_angle angle)
{
    angle.quarter_turns++;
    return sine_of(angle);
}

double world_sin(double x)
{
    if (fabs(x) < TINY_ANGLE) {
        return x;
    }
    if (fabs(x) < SMALL_ANGLE) {
        double square = x * x;
        return x + x * square * double_polynomial(square, sine_terms, SMALL_ANGLE_TERMS);
    }
    if (!isfinite(x)) {
        return NAN;
    }
    double sine = sine_of(split(fabs(x))).high;
    return x < 0 ? -sine : sine;
}

double world_cos(double x)
{
    if (fabs(x) < SMALL_ANGLE) {
        double square = x * x;
        return 1 + square * (square * double_polynomial(square, cosine_terms, SMALL_ANGLE_TERMS) - 0.5);
    }
    return isfinite(x) ? cosine_of(split(fabs(x))).high : NAN;
}

double world_tan(double x)
{
    if (fabs(x) < TINY_ANGLE) {
        return x;
    }
    if (!isfinite(x)) {
        return NAN;
    }
    split_angle angle = split(fabs(x));
    double tangent = wide_divide(sine_of(angle), cosine_of(angle)).high;
    return x < 0 ? -tangent : tangent;
}
