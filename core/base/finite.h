// The one form in which state holds a number: NaN and -0 become 0, and an infinity the largest finite value.
// CPUs disagree on a NaN's bits, and -0 would make equal worlds hash differently.

#ifndef BASE_FINITE_H
#define BASE_FINITE_H

#include <float.h>

static inline double finite_double(double number)
{
    if (number >= -DBL_MAX && number <= DBL_MAX) {
        return number + 0.0;
    }
    return number > 0 ? DBL_MAX : number < 0 ? -DBL_MAX : 0;
}

static inline float finite_float(float number)
{
    if (number >= -FLT_MAX && number <= FLT_MAX) {
        return number + 0.0F;
    }
    return number > 0 ? FLT_MAX : number < 0 ? -FLT_MAX : 0;
}

#endif
