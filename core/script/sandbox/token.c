#include "script/sandbox/token.h"

#include <string.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_in_word(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_';
}

// The end of the long bracket that opens here, or NULL if none does.
static const char *skip_long_bracket(const char *at)
{
    size_t level = at[0] == '[' ? strspn(at + 1, "=") : 0;
    if (at[0] != '[' || at[level + 1] != '[') {
        return NULL;
    }
    for (at += level + 2; *at != '\0'; at++) {
        if (at[0] == ']' && strspn(at + 1, "=") == level && at[level + 1] == ']') {
            return at + level + 2;
        }
    }
    return at;
}

static const char *skip_quoted(const char *at)
{
    char quote = *at++;
    while (*at != quote) {
        at += *at == '\\' ? 2 : 1;
    }
    return at + 1;
}

static const char *skip_blanks_and_comments(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n\v\f");
        if (at[0] != '-' || at[1] != '-') {
            return at;
        }
        const char *end = skip_long_bracket(at + 2);
        at = end != NULL ? end : at + strcspn(at, "\r\n");
    }
}

token token_next(const char *at)
{
    at = skip_blanks_and_comments(at);
    if (*at == '\0') {
        return (token){TOKEN_END, at, at};
    }
    const char *end = *at == '"' || *at == '\'' ? skip_quoted(at) : skip_long_bracket(at);
    if (end != NULL) {
        return (token){TOKEN_STRING, at, end};
    }
    end = at + 1;
    bool is_numeral = is_digit(at[0]) || (at[0] == '.' && is_digit(at[1]));
    if (is_numeral || is_in_word(*at)) {
        while (is_in_word(*end) || (is_numeral && *end == '.')) {
            end++;
        }
        return (token){is_numeral ? TOKEN_NUMERAL : TOKEN_WORD, at, end};
    }
    if ((at[0] == '.' || at[0] == ':') && at[1] == at[0]) {
        end += at[0] == '.' && at[2] == '.' ? 2 : 1;
    }
    return (token){TOKEN_SIGN, at, end};
}

bool token_is(token self, const char *texts)
{
    size_t size = (size_t)(self.end - self.start);
    while (*texts != '\0') {
        size_t length = strcspn(texts, " ");
        if (length == size && memcmp(texts, self.start, size) == 0) {
            return true;
        }
        texts += length + (texts[length] == ' ');
    }
    return false;
}
