// Numbers, each rounded to the nearest double. One with few digits and no exponent is a quotient of two integers, which
// are gathered while its grammar is checked. cJSON converts the rest, whatever the locale.

#include <cJSON.h>

#include "base/encoding.h"
#include "base/memory.h"
#include "protocol/json/reader.h"

enum {
    MAX_NUMBER_BYTES = 63, // cJSON reads no further
    DIGITS_IN_A_WORD = 19,
};

// `number` wraps around if there are too many.
static inline const char *take_digits(const json_reader *reader, const char *at, uint64_t *number)
{
    for (; at < reader->end && json_is_digit(*at); at++) {
        *number = *number * 10 + (uint64_t)(*at - '0');
    }
    return at;
}

// digits / 10^places, rounded once.
static double quotient(uint64_t digits, size_t places)
{
    uint64_t divisor = 1;
    for (size_t i = 0; i < places; i++) {
        divisor *= 10;
    }
    if (digits <= WORLD_MAX_INTEGER) {
        return (double)(int64_t)digits / (double)divisor; // both are exact
    }
    // 63 or 64 bits of the quotient are more than a double holds, so the last can say that something remained.
    int digits_shift = __builtin_clzll(digits) + 63;
    int divisor_shift = __builtin_clzll(divisor);
    __uint128_t dividend = (__uint128_t)digits << digits_shift;
    divisor <<= divisor_shift;
    uint64_t bits = (uint64_t)(dividend / divisor) | (dividend % divisor != 0);
    return ldexp((double)bits, divisor_shift - digits_shift);
}

// `at` is past the digits, where an exponent may follow.
__attribute__((noinline)) static const char *read_long_number(const json_reader *reader, const char *start,
                                                              const char *at)
{
    if ((json_peek(reader, at) | 0x20) == 'e') {
        const char *exponent = at + 1 + (json_peek(reader, at + 1) == '+' || json_peek(reader, at + 1) == '-');
        at = take_digits(reader, exponent, &(uint64_t){0});
        if (at == exponent) {
            return json_refuse(reader, start, "the exponent of a number needs a digit");
        }
    }
    if (at - start > MAX_NUMBER_BYTES) {
        return json_refuse(reader, start, "a number may have %d characters at most; use an exponent", MAX_NUMBER_BYTES);
    }
    cJSON *parsed = cJSON_ParseWithLength(start, (size_t)(at - start));
    INVARIANT(parsed != NULL); // only memory can have run out
    double number = parsed->valuedouble;
    cJSON_Delete(parsed);
    if (!isfinite(number)) {
        return json_refuse(reader, start, "%.*s is too large; a number must be finite, within ±1.79e308",
                           (int)(at - start), start);
    }
    encoding_put_number(&reader->writer->buffer, number);
    return at;
}

const char *json_read_number(const json_reader *reader, const char *start)
{
    uint64_t digits = 0;
    const char *whole = start + (*start == '-');
    const char *at = take_digits(reader, whole, &digits);
    size_t count = (size_t)(at - whole);
    if (count == 0) {
        return json_peek(reader, at) == 'I' ? json_refuse_value(reader, at)
                                            : json_refuse(reader, start, "a digit must follow the minus sign");
    }
    if (*whole == '0' && count > 1) {
        return json_refuse(reader, start, "a number cannot have a leading zero");
    }
    size_t places = 0;
    if (json_peek(reader, at) == '.') {
        const char *fraction = at + 1;
        at = take_digits(reader, fraction, &digits);
        places = (size_t)(at - fraction);
        if (places == 0) {
            return json_refuse(reader, start, "a digit must follow the decimal point");
        }
    }
    if (count + places > DIGITS_IN_A_WORD || (json_peek(reader, at) | 0x20) == 'e') {
        return read_long_number(reader, start, at);
    }
    if (places == 0 && digits <= WORLD_MAX_INTEGER) {
        encoding_put_integer(&reader->writer->buffer, whole == start ? (int64_t)digits : -(int64_t)digits);
    } else {
        double size = quotient(digits, places);
        encoding_put_number(&reader->writer->buffer, whole == start ? size : -size);
    }
    return at;
}
