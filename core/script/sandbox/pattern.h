// Lua's patterns, matched without recursion and with every step paid for.

#ifndef SCRIPT_SANDBOX_PATTERN_H
#define SCRIPT_SANDBOX_PATTERN_H

#include "script/sandbox/private.h"

enum { PATTERN_MAX_ITEMS = 128, PATTERN_MAX_CAPTURES = 32 };

typedef enum pattern_kind {
    PATTERN_CLASS,
    PATTERN_OPEN,
    PATTERN_CLOSE,
    PATTERN_BALANCED,
    PATTERN_FRONTIER,
    PATTERN_REFERENCE,
    PATTERN_END,
} pattern_kind;

typedef struct pattern_item {
    pattern_kind kind;
    const char *text, *text_end; // a class, or the two brackets of %b
    char repeat;                 // one of * + - ?, or 0
    int capture;
    size_t start, taken; // in the match being tried
} pattern_item;

typedef struct pattern_span {
    size_t start, end;
    bool is_position, is_open;
} pattern_span;

// Points into the pattern's text and the subject, which must outlive it.
typedef struct pattern {
    lua_State *L;
    const char *subject;
    size_t size;
    bool is_anchored;
    int item_count, capture_count;
    pattern_item items[PATTERN_MAX_ITEMS];
    pattern_span whole, captures[PATTERN_MAX_CAPTURES];
} pattern;

// Takes the places of two strings on the stack. Raises an error if the pattern is malformed.
void pattern_begin(pattern *self, lua_State *L, int subject, int text, bool may_anchor);

// Finds the first match from `start` on that does not end at `previous_end`, and sets `whole` and `captures`.
bool pattern_search(pattern *self, size_t start, size_t previous_end);

#endif
