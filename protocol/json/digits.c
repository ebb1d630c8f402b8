// Every real between the midpoints to a number's two neighbours reads back as that number. We scale that interval by a
// power of ten, so that its ends become integers of up to 19 digits, and then drop digits while an integer is left
// inside. The scaling is exact and needs no table of approximations: one 128-bit product for everyday magnitudes, and
// long arithmetic for the rest.

#include "protocol/json/digits.h"

#include <stdbool.h>
#include <string.h>

enum {
    LIMB_BITS = 32,
    MAX_LIMBS = 32,         // 2^55 * 5^325 has 810 bits
    FIVES_IN_A_LIMB = 13,   // 5^13 < 2^32
    FIVES_IN_A_WORD = 27,   // 5^27 < 2^64
    MOST_PLAIN_DIGITS = 16, // before the point. Longer, a reader with big integers would take the padding for digits.
    MOST_PLAIN_ZEROS = 5,   // after the point
};

// In units of 2^exponent.
typedef struct interval {
    uint64_t low, middle, high;
    int exponent;
    bool closed; // its ends read back as the number too
} interval;

typedef struct decimal {
    uint64_t digits;
    int exponent;
} decimal;

typedef struct scaled {
    uint64_t floor;
    bool exact;
} scaled;

static uint64_t power_of_five(int exponent)
{
    uint64_t power = 1;
    for (uint64_t square = 5; exponent > 0; exponent >>= 1, square *= square) {
        power *= exponent & 1 ? square : 1;
    }
    return power;
}

// Long arithmetic

typedef struct long_number {
    uint32_t limbs[MAX_LIMBS]; // the least significant first
    int count;
    bool inexact; // a division left a remainder
} long_number;

static void multiply(long_number *number, uint64_t factor)
{
    uint64_t carry = 0;
    for (int i = 0; i < number->count; i++) {
        carry += number->limbs[i] * factor;
        number->limbs[i] = (uint32_t)carry;
        carry >>= LIMB_BITS;
    }
    if (carry != 0) {
        number->limbs[number->count++] = (uint32_t)carry;
    }
}

static void divide(long_number *number, uint64_t divisor)
{
    uint64_t remainder = 0;
    for (int i = number->count - 1; i >= 0; i--) {
        remainder = remainder << LIMB_BITS | number->limbs[i];
        number->limbs[i] = (uint32_t)(remainder / divisor);
        remainder %= divisor;
    }
    number->count -= number->count > 2 && number->limbs[number->count - 1] == 0;
    number->inexact |= remainder != 0;
}

static int at_most(int number, int most)
{
    return number < most ? number : most;
}

// units * 2^twos * 5^fives. The products come first, so that only the result is rounded.
static scaled scale_long(uint64_t units, int twos, int fives)
{
    long_number number = {.limbs = {(uint32_t)units, (uint32_t)(units >> LIMB_BITS)}, .count = 2};
    for (int left = fives; left > 0; left -= FIVES_IN_A_LIMB) {
        multiply(&number, power_of_five(at_most(left, FIVES_IN_A_LIMB)));
    }
    for (int left = twos; left > 0; left -= LIMB_BITS) {
        multiply(&number, UINT64_C(1) << at_most(left, LIMB_BITS));
    }
    for (int left = -fives; left > 0; left -= FIVES_IN_A_LIMB) {
        divide(&number, power_of_five(at_most(left, FIVES_IN_A_LIMB)));
    }
    int dropped_limbs = twos < 0 ? (LIMB_BITS - 1 - twos) / LIMB_BITS : 0;
    if (dropped_limbs > 0) {
        multiply(&number, UINT64_C(1) << (dropped_limbs * LIMB_BITS + twos));
    }
    for (int i = 0; i < dropped_limbs; i++) {
        number.inexact |= number.limbs[i] != 0;
    }
    const uint32_t *kept = number.limbs + dropped_limbs;
    return (scaled){(uint64_t)kept[1] << LIMB_BITS | kept[0], !number.inexact};
}

// Choosing the digits

// Divides the interval's three points by 10^tens.
static void scale(const interval *range, int tens, scaled points[3])
{
    const uint64_t units[3] = {range->low, range->middle, range->high};
    int twos = range->exponent - tens;
    bool everyday = tens <= 0 && tens >= -FIVES_IN_A_WORD && twos <= 0;
    uint64_t factor = everyday ? power_of_five(-tens) : 0;
    for (int i = 0; i < 3; i++) {
        if (everyday) {
            __uint128_t product = (__uint128_t)units[i] * factor;
            points[i] = (scaled){(uint64_t)(product >> -twos), product >> -twos << -twos == product};
        } else {
            points[i] = scale_long(units[i], twos, -tens);
        }
    }
}

// The integers that read back rightly, in units of `unit`, which is 10^dropped.
typedef struct candidates {
    uint64_t least, most, unit;
    int dropped;
} candidates;

static inline bool drop_digits(candidates *range, uint64_t power, int count)
{
    candidates fewer = {(range->least + power - 1) / power, range->most / power, range->unit * power,
                        range->dropped + count};
    if (fewer.least > fewer.most) {
        return false;
    }
    *range = fewer;
    return true;
}

static decimal shortest(const interval *range)
{
    // 315653 / 2^20 is log10(2), near enough. A unit scales to between 10 and 100, so a digit is always left to round
    // by.
    int tens = ((range->exponent * 315653 + (400 << 20)) >> 20) - 400 - 1;
    scaled points[3];
    scale(range, tens, points);

    candidates left = {
        .least = points[0].floor + !(points[0].exact && range->closed),
        .most = points[2].floor - (points[2].exact && !range->closed),
        .unit = 1,
    };
    if (drop_digits(&left, 100000000, 8)) {
        drop_digits(&left, 100000000, 8);
    }
    drop_digits(&left, 10000, 4);
    drop_digits(&left, 100, 2);
    drop_digits(&left, 10, 1);

    uint64_t digits = points[1].floor / left.unit;
    uint64_t rest = points[1].floor % left.unit;
    digits += rest > left.unit / 2 || (rest == left.unit / 2 && (!points[1].exact || digits % 2 == 1));
    digits = digits < left.least ? left.least : digits > left.most ? left.most : digits;
    return (decimal){digits, tens + left.dropped};
}

// The interval of a positive IEEE number, with `extra_bits` below its last place.
static interval interval_of(uint64_t bits, int fraction_bits, int bias, int extra_bits)
{
    uint64_t fraction = bits & ((UINT64_C(1) << fraction_bits) - 1);
    int biased = (int)(bits >> fraction_bits);
    uint64_t middle = (biased > 0 ? fraction | UINT64_C(1) << fraction_bits : fraction) << extra_bits;
    uint64_t half_gap = UINT64_C(1) << (extra_bits - 1);
    bool nearer_below = fraction == 0 && biased > 1;
    return (interval){
        .low = middle - (nearer_below ? half_gap / 2 : half_gap),
        .middle = middle,
        .high = middle + half_gap,
        .exponent = (biased > 0 ? biased : 1) - bias - fraction_bits - extra_bits,
        .closed = fraction % 2 == 0,
    };
}

// Writing them

static char *append(char *out, const char *text, int size)
{
    memcpy(out, text, (size_t)size);
    return out + size;
}

// Writes backwards from `end`, and returns the start.
static char *spell(uint64_t number, char *end)
{
    do {
        *--end = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    return end;
}

char *digits_of_integer(int64_t number, char *out)
{
    uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;
    char *end = append(out, "-", number < 0) + 1;
    for (uint64_t power = 10; power <= size; power *= 10) {
        end++;
    }
    spell(size, end);
    return end;
}

static char *lay_out(decimal number, bool negative, char *out)
{
    static const char zeros[] = "0000000000000000";
    char room[DIGITS_MAX_BYTES];
    const char *digits = spell(number.digits, room + sizeof room);
    int count = (int)(room + sizeof room - digits);
    int point = count + number.exponent;

    out = append(out, "-", negative);
    if (point > MOST_PLAIN_DIGITS || point < -MOST_PLAIN_ZEROS) {
        out = append(append(append(out, digits, 1), ".", count > 1), digits + 1, count - 1);
        return digits_of_integer(point - 1, append(out, "e", 1));
    }
    if (point <= 0) {
        return append(append(append(out, "0.", 2), zeros, -point), digits, count);
    }
    if (point >= count) {
        return append(append(out, digits, count), zeros, point - count);
    }
    return append(append(append(out, digits, point), ".", 1), digits + point, count - point);
}

char *digits_of_double(double number, char *out)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    interval range = interval_of(bits & INT64_MAX, 52, 1023, 2);
    return range.middle == 0 ? append(out, "0", 1) : lay_out(shortest(&range), number < 0, out);
}

char *digits_of_float(float number, char *out)
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);

    // With 30 extra bits, a unit is half of a double's last place. Text that near an open end would be rounded onto
    // it on its way through a double, and from there to the neighbouring float.
    interval range = interval_of(bits & INT32_MAX, 23, 127, 30);
    range.low += !range.closed;
    range.high -= !range.closed;
    return range.middle == 0 ? append(out, "0", 1) : lay_out(shortest(&range), number < 0, out);
}
