// Numbers of about 106 bits, each held as the sum of two doubles, and the other tools of the elementary functions.
//
// The rounding error of a sum or a product of doubles is itself a double, and plain arithmetic can find it (Knuth's
// two-sum; Dekker, "A floating-point technique for extending the available precision", 1971). Carrying it along is
// what lets a function round only once, at its end. Factors must be below 2^995.

#ifndef MATH_WIDE_H
#define MATH_WIDE_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { DOUBLE_FRACTION_BITS = 52, DOUBLE_EXPONENT_BIAS = 1023 };

static inline uint64_t double_bits(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

// The 53 bits of a normal number, as an integer.
static inline uint64_t double_significand(double x)
{
    const uint64_t leading_one = UINT64_C(1) << DOUBLE_FRACTION_BITS;
    return (double_bits(x) & (leading_one - 1)) | leading_one;
}

// floor(log2 |x|) of a normal number.
static inline int double_exponent(double x)
{
    return (int)(double_bits(x) >> DOUBLE_FRACTION_BITS & 0x7FF) - DOUBLE_EXPONENT_BIAS;
}

// For exponents from -1022 to 1023.
static inline double double_power_of_two(int exponent)
{
    uint64_t bits = (uint64_t)(exponent + DOUBLE_EXPONENT_BIAS) << DOUBLE_FRACTION_BITS;
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

// The nearest whole number, for |x| < 2^51: the sum has no room for a fraction.
static inline double double_round(double x)
{
    return x + 0x1.8p52 - 0x1.8p52;
}

// terms[0] + terms[1] x + terms[2] x^2 + ...
static inline double double_polynomial(double x, const double *terms, size_t count)
{
    double sum = terms[count - 1];
    for (size_t i = count - 1; i > 0; i--) {
        sum = sum * x + terms[i - 1];
    }
    return sum;
}

// `high` is the number rounded to a double, and `low` what that leaves.
typedef struct wide {
    double high, low;
} wide;

#define WIDE_HALF_PI ((wide){0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54})

static inline wide wide_of(double x)
{
    return (wide){x, 0};
}

static inline wide wide_negate(wide a)
{
    return (wide){-a.high, -a.low};
}

// Exact, if `large` is zero or no smaller in magnitude than `small`.
static inline wide wide_ordered_sum(double large, double small)
{
    double high = large + small;
    return (wide){high, small - (high - large)};
}

// Exact.
static inline wide wide_sum(double a, double b)
{
    double high = a + b;
    double from_b = high - a;
    return (wide){high, (a - (high - from_b)) + (b - from_b)};
}

// Two halves of 26 bits, whose products need no rounding.
static inline wide wide_split(double x)
{
    double spread = x * (0x1p27 + 1);
    double high = spread - (spread - x);
    return (wide){high, x - high};
}

// Exact, unless it underflows.
static inline wide wide_product(double a, double b)
{
    wide x = wide_split(a);
    wide y = wide_split(b);
    double high = a * b;
    return (wide){high, x.high * y.high - high + x.high * y.low + x.low * y.high + x.low * y.low};
}

static inline wide wide_add(wide a, wide b)
{
    wide sum = wide_sum(a.high, b.high);
    return wide_ordered_sum(sum.high, sum.low + (a.low + b.low));
}

static inline wide wide_subtract(wide a, wide b)
{
    return wide_add(a, wide_negate(b));
}

static inline wide wide_multiply(wide a, wide b)
{
    wide product = wide_product(a.high, b.high);
    return wide_ordered_sum(product.high, product.low + (a.high * b.low + a.low * b.high));
}

static inline wide wide_divide(wide a, wide b)
{
    double guess = a.high / b.high;
    wide remainder = wide_subtract(a, wide_multiply(b, wide_of(guess)));
    return wide_ordered_sum(guess, remainder.high / b.high);
}

static inline wide wide_sqrt(wide a)
{
    if (a.high == 0) {
        return a;
    }
    double guess = __builtin_sqrt(a.high);
    wide remainder = wide_subtract(a, wide_product(guess, guess));
    return wide_ordered_sum(guess, remainder.high / (2 * guess));
}

#endif
