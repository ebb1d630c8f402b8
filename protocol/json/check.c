// One pass over the text that builds nothing, and at the first fault works out what its author meant.

#include "protocol/json/check.h"

#include <cJSON.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <world/value.h>

#include "base/error.h"
#include "base/text.h"
#include "protocol/decode.h"

enum { END = -1, LONGEST_QUOTE = 40 };

typedef struct checker {
    const char *text, *at, *end;
    const char **open; // where each unclosed array and object begins
    size_t depth;
    world_error *error;
} checker;

static inline int peek(const checker *c, const char *at)
{
    return at < c->end ? (uint8_t)*at : END;
}

static inline bool is_digit(int byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_word_byte(int byte)
{
    return is_digit(byte) || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || byte == '_';
}

static bool begins_with(const checker *c, const char *at, const char *prefix)
{
    return (size_t)(c->end - at) >= strlen(prefix) && memcmp(at, prefix, strlen(prefix)) == 0;
}

// Errors

WORLD_PRINTF(3) static bool refuse(const checker *c, const char *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_set_from(c->error, WORLD_SYNTAX, format, arguments);
    va_end(arguments);
    return decode_blame(c->text, (size_t)(at - c->text), c->error);
}

static bool refuse_byte(const checker *c, const char *at)
{
    return *at == 0 ? refuse(c, at, "a NUL byte is not text")
                    : refuse(c, at, "the byte 0x%02x is not UTF-8; save the text as UTF-8", (uint8_t)*at);
}

static bool refuse_end(const checker *c, const char *expected)
{
    if (c->depth == 0) {
        return refuse(c, c->at, "expected %s, but the text is empty", expected);
    }
    const char *open = c->open[c->depth - 1];
    decode_place place = decode_place_of(c->text, (size_t)(open - c->text));
    return refuse(c, c->at, "the text ends, but the '%c' at line %zu, column %zu is not closed", *open, place.line,
                  place.column);
}

static bool refuse_character(const checker *c, const char *expected)
{
    const uint8_t *at = (const uint8_t *)c->at;
    if (text_valid_prefix(c->at, c->end - c->at < 4 ? (size_t)(c->end - c->at) : 4) == 0) {
        return refuse_byte(c, c->at);
    }
    if (at[0] >= 0x20 && at[0] < 0x7f) {
        return refuse(c, c->at, "expected %s, not '%c'", expected, at[0]);
    }
    // By number, since it may well be invisible.
    size_t size = at[0] < 0x80 ? 1 : at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    unsigned code = size == 1 ? at[0] : at[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        code = code << 6 | (at[i] & 0x3fU);
    }
    const char *hint = code == 0x201c || code == 0x201d ? " (a curly quote; use \")" : "";
    return refuse(c, c->at, "expected %s, not the character U+%04X%s", expected, code, hint);
}

// Names what stands in the place of `expected`.
static bool refuse_token(const checker *c, const char *expected)
{
    int byte = peek(c, c->at);
    if (byte == END) {
        return refuse_end(c, expected);
    }
    if (byte == '#' || begins_with(c, c->at, "//") || begins_with(c, c->at, "/*")) {
        return refuse(c, c->at, "JSON has no comments; remove this one");
    }
    if (byte == '\'') {
        return refuse(c, c->at, "JSON has no single quotes; use double quotes");
    }
    int size = 0;
    while (size < LONGEST_QUOTE && is_word_byte(peek(c, c->at + size))) {
        size++;
    }
    return size > 0 ? refuse(c, c->at, "expected %s, not %.*s", expected, size, c->at) : refuse_character(c, expected);
}

static bool refuse_value(const checker *c)
{
    if (begins_with(c, c->at, "NaN") || begins_with(c, c->at, "Infinity")) {
        return refuse(c, c->at, "JSON has no NaN or Infinity; a number must be finite");
    }
    if (peek(c, c->at) == '.' || peek(c, c->at) == '+') {
        return refuse(c, c->at, "a number begins with a digit or a minus sign, as in 0.5");
    }
    return refuse_token(c, is_word_byte(peek(c, c->at)) ? "true, false, null or a string in double quotes" : "a value");
}

// Strings

// The code unit of the \uXXXX at `at`, or -1.
static long read_code_unit(const checker *c, const char *at)
{
    char digits[5] = {0};
    if (c->end - at < 6 || at[0] != '\\' || at[1] != 'u') {
        return -1;
    }
    memcpy(digits, at + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

static bool check_escape(checker *c)
{
    int letter = peek(c, c->at + 1);
    if (letter > 0 && strchr("\"\\/bfnrt", letter) != NULL) {
        c->at += 2;
        return true;
    }
    if (letter != 'u') {
        return refuse(c, c->at, "unknown escape; a backslash itself is written \\\\");
    }
    long unit = read_code_unit(c, c->at);
    if (unit <= 0) {
        return refuse(c, c->at, "%s", unit == 0 ? "a string cannot hold \\u0000" : "\\u needs four hex digits");
    }
    bool is_surrogate = unit >= 0xd800 && unit <= 0xdfff;
    long second = is_surrogate ? read_code_unit(c, c->at + 6) : 0;
    if (is_surrogate && (unit >= 0xdc00 || second < 0xdc00 || second > 0xdfff)) {
        return refuse(c, c->at, "%.6s is half of a surrogate pair, without its other half", c->at);
    }
    c->at += is_surrogate ? 12 : 6;
    return true;
}

static bool check_beyond_ascii(checker *c)
{
    const char *start = c->at;
    while (peek(c, c->at) >= 0x80) {
        c->at++;
    }
    const char *valid_end = start + text_valid_prefix(start, (size_t)(c->at - start));
    return valid_end == c->at || refuse_byte(c, valid_end);
}

static bool check_string(checker *c)
{
    const char *start = c->at++;
    for (;;) {
        const char *at = c->at;
        int byte = peek(c, at);
        while (byte >= 0x20 && byte < 0x80 && byte != '"' && byte != '\\') {
            byte = peek(c, ++at);
        }
        c->at = at;
        if (byte == '"') {
            c->at++;
            return true;
        }
        if (byte == END || byte == '\n' || byte == '\r') {
            return refuse(c, start, "this string has no closing quote on its line");
        }
        if (byte < 0x20) {
            return byte == 0 ? refuse_byte(c, at) : refuse(c, at, "write this control character as \\u%04x", byte);
        }
        if (byte == '\\' ? !check_escape(c) : !check_beyond_ascii(c)) {
            return false;
        }
    }
}

// Numbers

static inline size_t skip_digits(checker *c)
{
    const char *at = c->at;
    while (is_digit(peek(c, at))) {
        at++;
    }
    size_t count = (size_t)(at - c->at);
    c->at = at;
    return count;
}

static bool is_finite(const char *number, size_t size)
{
    cJSON *parsed = cJSON_ParseWithLength(number, size);
    bool finite = parsed != NULL && isfinite(parsed->valuedouble);
    cJSON_Delete(parsed);
    return finite;
}

static bool check_number(checker *c)
{
    const char *start = c->at;
    c->at += *start == '-';
    const char *whole = c->at;
    if (skip_digits(c) == 0) {
        return peek(c, whole) == 'I' ? refuse_value(c) : refuse(c, start, "a digit must follow the minus sign");
    }
    if (*whole == '0' && c->at - whole > 1) {
        return refuse(c, start, "a number cannot have a leading zero");
    }
    if (peek(c, c->at) == '.') {
        c->at++;
        if (skip_digits(c) == 0) {
            return refuse(c, start, "a digit must follow the decimal point");
        }
    }
    size_t exponent_digits = 0;
    if ((peek(c, c->at) | 0x20) == 'e') {
        c->at++;
        c->at += peek(c, c->at) == '+' || peek(c, c->at) == '-';
        exponent_digits = skip_digits(c);
        if (exponent_digits == 0) {
            return refuse(c, start, "the exponent of a number needs a digit");
        }
    }
    int size = c->at - start > JSON_MAX_NUMBER_BYTES ? 0 : (int)(c->at - start);
    if (size == 0) {
        return refuse(c, start, "a number may have %d characters at most; use an exponent", JSON_MAX_NUMBER_BYTES);
    }
    return exponent_digits < 3 || is_finite(start, (size_t)size) ||
           refuse(c, start, "%.*s is too large; a number must be finite, within ±1.79e308", size, start);
}

// Structure

static inline int skip_space(checker *c)
{
    const char *at = c->at;
    while (at < c->end && json_is_space(*at)) {
        at++;
    }
    c->at = at;
    return peek(c, at);
}

static bool check_word(checker *c, const char *word)
{
    if (!begins_with(c, c->at, word) || is_word_byte(peek(c, c->at + strlen(word)))) {
        return refuse_value(c);
    }
    c->at += strlen(word);
    return true;
}

static bool check_scalar(checker *c, int first)
{
    switch (first) {
    case '"':
        return check_string(c);
    case 't':
        return check_word(c, "true");
    case 'f':
        return check_word(c, "false");
    case 'n':
        return check_word(c, "null");
    default:
        return first == '-' || is_digit(first) ? check_number(c) : refuse_value(c);
    }
}

static inline int closer(const checker *c)
{
    return *c->open[c->depth - 1] == '{' ? '}' : ']';
}

static bool check_key(checker *c)
{
    if (skip_space(c) != '"') {
        return refuse_token(c, "a key in double quotes");
    }
    if (!check_string(c)) {
        return false;
    }
    if (skip_space(c) != ':') {
        return refuse_token(c, "':' after the key");
    }
    c->at++;
    return true;
}

// Goes in through any opening brackets, and stops after a scalar or at the end of an empty container.
static bool descend(checker *c)
{
    for (;;) {
        if (c->depth > 0 && closer(c) == '}' && !check_key(c)) {
            return false;
        }
        int first = skip_space(c);
        if (first != '{' && first != '[') {
            return check_scalar(c, first);
        }
        if (c->depth == WORLD_MAX_DEPTH) {
            world_error_set(c->error, WORLD_LIMIT, "arrays and objects may nest %d deep at most", WORLD_MAX_DEPTH);
            return decode_blame(c->text, (size_t)(c->at - c->text), c->error);
        }
        c->open[c->depth++] = c->at++;
        if (skip_space(c) == closer(c)) {
            return true;
        }
    }
}

// Goes out through any closing brackets, and stops after a comma or at the end of the text.
static bool ascend(checker *c)
{
    int next = skip_space(c);
    for (; c->depth > 0 && next == closer(c); next = skip_space(c)) {
        c->depth--;
        c->at++;
    }
    if (c->depth == 0) {
        return next == END || refuse_token(c, "nothing after the value");
    }
    if (next != ',') {
        return refuse_token(c, closer(c) == '}' ? "',' or '}'" : "',' or ']'");
    }
    const char *comma = c->at++;
    return skip_space(c) != closer(c) || refuse(c, comma, "JSON has no trailing commas; remove this one");
}

bool json_check(const char *text, size_t size, world_error *error)
{
    const char *open[WORLD_MAX_DEPTH];
    checker c = {.text = text, .at = text, .end = text + size, .open = open, .error = error};
    do {
        if (!descend(&c) || !ascend(&c)) {
            return false;
        }
    } while (c.depth > 0);
    return true;
}
