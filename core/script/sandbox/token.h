// Cuts Lua source into tokens, only as finely as rewrite.c and operands.c need. The source must be valid Lua.

#ifndef SCRIPT_SANDBOX_TOKEN_H
#define SCRIPT_SANDBOX_TOKEN_H

#include <stdbool.h>

typedef enum token_kind {
    TOKEN_END,
    TOKEN_WORD, // a name or a keyword
    TOKEN_NUMERAL,
    TOKEN_STRING,
    TOKEN_SIGN, // one character, except for `..`, `...` and `::`; the sign of an exponent is one too
} token_kind;

typedef struct token {
    token_kind kind;
    const char *start, *end; // in the source
} token;

// The first token from here on, past blanks and comments.
token token_next(const char *at);

// Whether it is one of `texts`, which have a space between them.
bool token_is(token self, const char *texts);

#endif
