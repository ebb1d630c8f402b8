// Routes the operators that Lua does not make exact, or does not count, to operators.c.
//
//     #x        false ^ x
//     a ^ b     a ^ true ^ b
//     a .. b    a .. true .. b
//     ...       ("")[true](...)
//
// `^` and `..` group to the right, and `^` binds as tightly to its right as `#` does, so precedence is kept, and so are
// line numbers. The operands that are added are constants, which a script cannot shadow.

#include <string.h>

#include "script/sandbox/private.h"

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

static bool is_in_word(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

static bool is_comment(const char *at)
{
    return at[0] == '-' && at[1] == '-';
}

static const char *skip_token(const char *at)
{
    const char *end = skip_long_bracket(is_comment(at) ? at + 2 : at);
    if (end != NULL) {
        return end;
    }
    if (is_comment(at)) {
        return at + strcspn(at, "\r\n");
    }
    if (*at == '"' || *at == '\'') {
        return skip_quoted(at);
    }
    if (at[0] == '.' && at[1] == '.') {
        return at + (at[2] == '.' ? 3 : 2);
    }
    end = at + 1;
    while (is_in_word(*at) && is_in_word(*end)) {
        end++;
    }
    return end;
}

static bool token_is(const char *token, size_t size, const char *text)
{
    return token[0] == text[0] && size == strlen(text) && memcmp(token, text, size) == 0;
}

void rewrite_source(const char *source, world_buffer *out)
{
    bool is_in_signature = false;
    bool follows_dots = false;
    for (const char *at = source, *end = NULL; *at != '\0'; at = end) {
        end = skip_token(at);
        size_t size = (size_t)(end - at);
        bool is_dots = !is_in_signature && token_is(at, size, "...");
        if (is_dots) {
            world_buffer_print(out, " (\"\")[true](...)");
        } else if (token_is(at, size, "..")) {
            world_buffer_print(out, ".. true .. ");
        } else if (*at == '^') {
            world_buffer_print(out, "^ true ^");
        } else if (*at == '#') {
            world_buffer_print(out, " false ^");
        } else if (*at == '(' && follows_dots) {
            // It began a statement, and must not become a call.
            world_buffer_print(out, ";(");
        } else {
            world_buffer_append(out, at, size);
        }
        is_in_signature = token_is(at, size, "function") || (is_in_signature && *at != ')');
        follows_dots = is_dots || (follows_dots && (*at <= ' ' || is_comment(at)));
    }
}

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, " \t");
}

static const char *skip_dotted_name(const char *at)
{
    while (is_in_word(*at) || (at[0] == '.' && is_in_word(at[1]))) {
        at++;
    }
    return at;
}

// Whether what ends here is the start of a call or an index, and so not itself the operand.
static bool goes_on(const char *at)
{
    at = skip_blanks(at);
    return *at != '\0' && strchr("([{:\"'", *at) != NULL;
}

static int count_line_ends(const char *at, const char *end)
{
    int count = 0;
    for (; at < end; at++) {
        count += *at == '\n';
    }
    return count;
}

void rewrite_name_operands(const char *source, int line, const char *symbol, world_buffer *out)
{
    enum { MAX_NAME_BYTES = 60 };
    bool follows_symbol = false;
    bool has_unnamed = false;
    int current = 1;
    for (const char *at = source, *end = NULL; *at != '\0' && current <= line; at = skip_blanks(end)) {
        bool is_name = is_in_word(*at) && (*at < '0' || *at > '9');
        end = is_in_word(*at) ? skip_dotted_name(at) : skip_token(at);
        bool precedes_symbol = symbol[0] != '#' && strncmp(skip_blanks(end), symbol, strlen(symbol)) == 0;
        if (current == line && is_name && (precedes_symbol || (follows_symbol && !goes_on(end)))) {
            int size = end - at < MAX_NAME_BYTES ? (int)(end - at) : MAX_NAME_BYTES;
            world_buffer_print(out, "%s'%.*s'", out->size > 0 ? " or " : "", size, at);
        }
        has_unnamed |= current == line && ((precedes_symbol && (*at == ')' || *at == ']')) ||
                                           (follows_symbol && (*at == '(' || (is_name && goes_on(end)))));
        follows_symbol = token_is(at, (size_t)(end - at), symbol);
        current += count_line_ends(at, end);
    }
    if (has_unnamed && out->size > 0) {
        world_buffer_print(out, " or another operand");
    }
}
