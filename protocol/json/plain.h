// Plain characters are the ASCII that stands for itself in a JSON string: all but controls, the quote and the
// backslash.

#ifndef PROTOCOL_JSON_PLAIN_H
#define PROTOCOL_JSON_PLAIN_H

#include "base/bytes.h"

// The first byte that is not plain, or `end`. It tests eight at a time: a subtraction borrows, and so sets a byte's top
// bit, where that byte is below 0x20 or has been made zero. A borrow can only mislead about the bytes after its own.
static inline const char *json_skip_plain(const char *at, const char *end)
{
    const uint64_t each = 0x0101010101010101;
    for (; end - at >= (ptrdiff_t)sizeof(uint64_t); at += sizeof(uint64_t)) {
        uint64_t word = bytes_load_u64(at);
        uint64_t marks = word | (word - each * 0x20) | ((word ^ each * '"') - each) | ((word ^ each * '\\') - each);
        if ((marks & each * 0x80) != 0) {
            return at + __builtin_ctzll(marks & each * 0x80) / 8;
        }
    }
    while (at < end && (int8_t)*at >= 0x20 && *at != '"' && *at != '\\') {
        at++;
    }
    return at;
}

#endif
