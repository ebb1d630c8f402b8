// UTF-8, and finding the name that a user probably meant.

#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <string.h>
#include <world/error.h>

static inline bool text_equal(const char *a, const char *b)
{
    return a[0] == b[0] && strcmp(a, b) == 0;
}

static inline const char *text_or_empty(const char *text)
{
    return text != NULL ? text : "";
}

// How many of the bytes, from the start, are whole UTF-8 characters other than NUL.
size_t text_valid_prefix(const char *text, size_t size);

// Replaces each byte that is not part of a UTF-8 character with '?', as after a cut in the middle of one.
void text_mend(char *text);

// Turns each CRLF into LF, and returns the new size. Doing so twice changes nothing more.
size_t text_drop_carriage_returns(char *text);

// Start with `wanted`, offer every name that exists, and `nearest` is the likeliest, or NULL if none is close.
// The order of the offers does not matter: it may follow from a world's history, and a script can keep a message.
typedef struct text_guess {
    const char *wanted;
    const char *nearest;
    size_t distance;
} text_guess;

void text_guess_offer(text_guess *guess, const char *candidate);

// Ends the error's message with `; did you mean "…"?` if there is a guess. Returns false.
bool text_guess_suggest(const text_guess *guess, world_error *error);

#endif
