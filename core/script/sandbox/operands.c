// Finds in the source what an operator was given, for the error that it raises.

#include "script/sandbox/private.h"
#include "script/sandbox/token.h"

enum { MAX_NAME_BYTES = 60 };

// As token_next, but a name such as `a.b.c` is one token.
static token next_term(const char *at)
{
    token term = token_next(at);
    while (term.kind == TOKEN_WORD && term.end[0] == '.') {
        token member = token_next(term.end + 1);
        if (member.kind != TOKEN_WORD || member.start != term.end + 1) {
            break;
        }
        term.end = member.end;
    }
    return term;
}

static int count_line_ends(const char *at, const char *end)
{
    int count = 0;
    for (; at < end; at++) {
        count += *at == '\n';
    }
    return count;
}

static token first_term_of_line(const char *source, int line)
{
    token term = next_term(source);
    for (int current = 1 + count_line_ends(source, term.start); current < line && term.kind != TOKEN_END;) {
        token next = next_term(term.end);
        current += count_line_ends(term.start, next.start);
        term = next;
    }
    return term;
}

void operands_name(const char *source, int line, const char *symbol, world_buffer *out)
{
    bool follows_symbol = false;
    bool has_unnamed = false;
    for (token term = first_term_of_line(source, line); term.kind != TOKEN_END;) {
        token next = next_term(term.end);
        bool precedes_symbol = symbol[0] != '#' && token_is(next, symbol);
        bool is_called_or_indexed = next.kind == TOKEN_STRING || token_is(next, "( [ { :");
        if (term.kind == TOKEN_WORD && (precedes_symbol || (follows_symbol && !is_called_or_indexed))) {
            int size = term.end - term.start < MAX_NAME_BYTES ? (int)(term.end - term.start) : MAX_NAME_BYTES;
            world_buffer_print(out, "%s'%.*s'", out->size > 0 ? " or " : "", size, term.start);
        } else {
            has_unnamed |= (precedes_symbol && token_is(term, ") ]")) ||
                           (follows_symbol && (term.kind == TOKEN_WORD || token_is(term, "(")));
        }
        follows_symbol = token_is(term, symbol);
        if (!follows_symbol && !precedes_symbol && count_line_ends(term.end, next.start) > 0) {
            break;
        }
        term = next;
    }
    if (has_unnamed && out->size > 0) {
        world_buffer_print(out, " or another operand");
    }
}
