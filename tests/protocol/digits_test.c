// The printer's digits against the C library's, whose printf and strtod round correctly at any precision.

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/map.h"
#include "protocol/json/digits.h"

enum { SAMPLES = 20000 };

static const char *text_of(double number, bool is_float)
{
    static char text[DIGITS_MAX_BYTES + 1];
    *(is_float ? digits_of_float((float)number, text) : digits_of_double(number, text)) = 0;
    return text;
}

static bool reads_back(const char *text, double number, bool is_float)
{
    double wide = strtod(text, NULL);
    return is_float ? fabs(wide) < 0x1.ffffffp127 && (float)wide == number && strtof(text, NULL) == number
                    : wide == number;
}

// With no point, and no zeros at either end.
static void significant_digits(const char *text, char *digits)
{
    size_t count = 0;
    for (; *text != 0 && *text != 'e'; text++) {
        if (*text >= '0' && *text <= '9' && (count > 0 || *text != '0')) {
            digits[count++] = *text;
        }
    }
    while (count > 0 && digits[count - 1] == '0') {
        count--;
    }
    digits[count] = 0;
}

static void check(double number, bool is_float)
{
    if (!isfinite(number) || number == 0) {
        return;
    }
    const char *text = text_of(number, is_float);
    char digits[DIGITS_MAX_BYTES];
    significant_digits(text, digits);
    int count = (int)strlen(digits);

    char shorter[64];
    char nearest[64];
    char nearest_digits[64];
    snprintf(shorter, sizeof shorter, "%.*e", count - 2, number);
    snprintf(nearest, sizeof nearest, "%.*e", count - 1, number);
    significant_digits(nearest, nearest_digits);
    if (!reads_back(text, number, is_float) || (count > 1 && reads_back(shorter, number, is_float)) ||
        (reads_back(nearest, number, is_float) && strcmp(digits, nearest_digits) != 0)) {
        cr_assert_fail("%a printed as %s; compare %s and %s", number, text, nearest, shorter);
    }
}

Test(digits, random_numbers_get_the_shortest_and_nearest_digits_that_read_back)
{
    for (uint64_t i = 0; i < SAMPLES; i++) {
        uint64_t bits = map_digest(&i, sizeof i);
        double wide;
        float narrow;
        memcpy(&wide, &bits, sizeof wide);
        memcpy(&narrow, &bits, sizeof narrow);
        check(wide, false);
        check(narrow, true);

        double everyday = ldexp((double)(bits >> (bits % 53)), (int)(i % 100) - 90);
        check(everyday, false);
        check((float)everyday, true);
    }
}

Test(digits, so_do_the_powers_of_two_and_their_neighbours)
{
    for (int exponent = DBL_MIN_EXP - DBL_MANT_DIG; exponent < DBL_MAX_EXP; exponent++) {
        double power = ldexp(1, exponent);
        check(power, false);
        check(nextafter(power, 0), false);
        check(nextafter(power, INFINITY), false);
    }
    for (int exponent = FLT_MIN_EXP - FLT_MANT_DIG; exponent < FLT_MAX_EXP; exponent++) {
        float power = ldexpf(1, exponent);
        check(power, true);
        check(nextafterf(power, 0), true);
        check(nextafterf(power, INFINITY), true);
    }
}

Test(digits, a_float_survives_being_rounded_twice)
{
    // Read as a float, 7.038531e-26 is the first of these; read through a double, the second.
    check(0x1.5c87fap-84F, true);
    check(0x1.5c87fcp-84F, true);
    cr_assert_str_neq(text_of(0x1.5c87fap-84F, true), "7.038531e-26");
}

Test(digits, only_very_large_and_very_small_numbers_get_an_exponent)
{
    cr_assert_str_eq(text_of(0.1 + 0.2, false), "0.30000000000000004");
    cr_assert_str_eq(text_of(-9.81F, true), "-9.81");
    cr_assert_str_eq(text_of(0.000001, false), "0.000001");
    cr_assert_str_eq(text_of(1.5e-7, false), "1.5e-7");
    cr_assert_str_eq(text_of(1e10F, true), "10000000000");
    cr_assert_str_eq(text_of(1e23, false), "1e23");
    cr_assert_str_eq(text_of(-DBL_MAX, false), "-1.7976931348623157e308");
    cr_assert_str_eq(text_of(DBL_TRUE_MIN, false), "5e-324");
    cr_assert_str_eq(text_of(FLT_MAX, true), "3.4028235e38");
    cr_assert_str_eq(text_of(-0.0, false), "0");
}
