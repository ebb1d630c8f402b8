// The elementary functions, against the C library's long double ones, which have at least 11 more bits.

#include "tests/dice.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <string.h>
#include <world/math.h>

enum { SAMPLES = 20000 };

typedef struct function {
    const char *name;
    double (*ours)(double);
    long double (*reference)(long double);
    double low, high; // where most of its arguments lie
} function;

static const function functions[] = {
    {"sin", world_sin, sinl, -10, 10},  {"cos", world_cos, cosl, -10, 10},  {"tan", world_tan, tanl, -10, 10},
    {"asin", world_asin, asinl, -1, 1}, {"acos", world_acos, acosl, -1, 1}, {"exp", world_exp, expl, -750, 715},
    {"ln", world_ln, logl, 0, 3},
};

// Each is also tried negated.
static const double special[] = {
    0,          DBL_TRUE_MIN, DBL_MIN, 0x1p-27,          0x1p-4,   0.5,    1 - 0x1p-53, 1,    1 + 0x1p-52,
    2,          2.5,          3,       709.782712893384, 745.13,   745.14, 1074,        1075, 0x1p20,
    0x1p52 + 1, 0x1p53,       0x1p70,  DBL_MAX,          INFINITY, NAN,
};

static double special_at(size_t index)
{
    return index % 2 ? -special[index / 2] : special[index / 2];
}

static uint64_t bits_of(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

// Every exponent is as likely as any other.
static double any_double(dice *d)
{
    uint64_t bits = dice_bits(d);
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static double any_argument(dice *d, const function *f)
{
    double usual = dice_between(d, f->low, f->high);
    double shrunk = ldexp(usual, -(int)dice_below(d, 60));
    double grown = ldexp(usual, (int)dice_below(d, 30));
    double choices[] = {usual, shrunk, 1 - shrunk, grown, any_double(d)};
    return choices[dice_below(d, WORLD_COUNT(choices))];
}

// Units in the last place. A NaN must be the one with no sign or payload, and zeros and infinities must be exact.
static double error_ulps(double ours, long double reference)
{
    double rounded = isnan(reference) ? NAN : (double)reference;
    if (!isfinite(rounded) || !isfinite(ours) || rounded == 0) {
        return bits_of(ours) == bits_of(rounded) ? 0 : INFINITY;
    }
    int exponent = fabsl(reference) < DBL_MIN ? DBL_MIN_EXP - 1 : ilogbl(reference);
    return (double)ldexpl(fabsl(ours - reference), DBL_MANT_DIG - 1 - exponent);
}

static void check(const char *name, double a, double b, double ours, long double reference)
{
    double error = error_ulps(ours, reference);
    cr_assert_lt(error, 1, "%s(%a, %a) gave %a, %g ulps from %La", name, a, b, ours, error, reference);
}

static void check_function(const function *f, double x)
{
    check(f->name, x, 0, f->ours(x), f->reference(x));
}

static void check_pair(double a, double b)
{
    check("atan2", a, b, world_atan2(a, b), atan2l(a, b));
    check("pow", a, b, world_pow(a, b), powl(a, b));
}

Test(elementary, functions_of_one_number_are_within_an_ulp_everywhere)
{
    dice d = {1};
    for (size_t f = 0; f < WORLD_COUNT(functions); f++) {
        for (int i = 0; i < SAMPLES; i++) {
            check_function(&functions[f], any_argument(&d, &functions[f]));
        }
    }
}

Test(elementary, functions_of_two_numbers_are_within_an_ulp_everywhere)
{
    dice d = {2};
    for (int i = 0; i < SAMPLES; i++) {
        double any = any_double(&d);
        double usual = dice_between(&d, -10, 10);
        check_pair(any, any_double(&d));
        check_pair(any, any * usual);
        check_pair(usual, dice_between(&d, -10, 10));
        check_pair(usual, (int)dice_between(&d, -300, 300));
    }
}

Test(elementary, powers_stay_accurate_up_to_overflow_and_through_the_denormals)
{
    dice d = {3};
    for (int i = 0; i < SAMPLES; i++) {
        double near_one = 1 + ldexp(dice_between(&d, -0.5, 0.5), -(int)dice_below(&d, 50));
        double bases[] = {near_one, dice_between(&d, 0.5, 2), fabs(any_double(&d))};
        double base = bases[i % 3];
        check_pair(base, dice_between(&d, -750, 715) / log(base));
    }
}

Test(elementary, special_arguments_give_what_c_asks)
{
    for (size_t i = 0; i < 2 * WORLD_COUNT(special); i++) {
        for (size_t f = 0; f < WORLD_COUNT(functions); f++) {
            check_function(&functions[f], special_at(i));
        }
        for (size_t j = 0; j < 2 * WORLD_COUNT(special); j++) {
            check_pair(special_at(i), special_at(j));
        }
    }
}

Test(elementary, angles_next_to_a_quarter_turn_keep_their_precision)
{
    for (size_t f = 0; f < 3; f++) {
        for (int turns = 1; turns < 700000; turns += 1 + turns / 500) {
            check_function(&functions[f], (double)(turns * acosl(0)));
        }
        // The nearest of all doubles, from Muller's "Elementary Functions".
        check_function(&functions[f], 6381956970095103.0 * 0x1p797);
    }
}

Test(elementary, powers_that_a_double_can_hold_are_exact)
{
    for (int base = 2; base <= 100; base++) {
        double power = base;
        for (int exponent = 1; power < 0x1p53; exponent++) {
            cr_assert_eq(world_pow(base, exponent), power, "%d^%d", base, exponent);
            power *= base;
        }
        cr_assert_eq(world_pow(base * base, 0.5), base);
        cr_assert_eq(world_pow(base * base, 1.5), base * base * base);
    }
    for (int exponent = -1074; exponent <= 1023; exponent++) {
        cr_assert_eq(world_pow(2, exponent), ldexp(1, exponent), "2^%d", exponent);
    }
    cr_assert_eq(world_pow(10, 22), 1e22);
    cr_assert_eq(world_pow(-3, 3), -27);
}

static uint64_t mixed(uint64_t digest, double result)
{
    return dice_bits(&(dice){digest ^ bits_of(result)});
}

// The tests above show that the results are right. This one shows that they never change: recordings depend on it.
Test(elementary, every_build_gives_the_same_bits)
{
    dice d = {4};
    uint64_t digest = 0;
    for (int i = 0; i < SAMPLES; i++) {
        for (size_t f = 0; f < WORLD_COUNT(functions); f++) {
            digest = mixed(digest, functions[f].ours(any_argument(&d, &functions[f])));
        }
        double a = dice_between(&d, -10, 10);
        double b = dice_between(&d, -100, 100);
        digest = mixed(mixed(digest, world_atan2(a, b)), world_pow(fabs(a), b));
    }
    cr_assert_eq(digest, UINT64_C(0x48E7D0724A3DF1CA), "the digest is %016llX", (unsigned long long)digest);
}
