// Routes the operators that Lua does not make exact, or does not count, to operators.c.
//
//     #x             false ^ x
//     a ^ b          a ^ true ^ b
//     a .. b .. c    ("")[false](a, b, c, nil)
//     ...            ("")[true](...)
//
// `^` groups to the right, and binds as tightly to its right as `#` does, so precedence is kept, and so are line
// numbers. The operands that are added are constants, which a script cannot shadow. The `nil` cuts a call in last place
// to one value.
//
// `..` cannot use a metamethod as `^` does: Debian 12's Lua 5.4.4 goes on with a freed stack if the stack grows during
// a __concat. So its operands are found here. They make up a run: the tokens between two that bind more loosely.

#include <string.h>

#include "base/array.h"
#include "script/sandbox/private.h"
#include "script/sandbox/token.h"

// How a run ends so far, which decides whether the next token goes on with it or begins a statement.
typedef enum ending {
    ENDS_OPEN,     // an operand is due
    ENDS_CALLABLE, // in a name, a call, an index or parentheses, which can be called or indexed
    ENDS_LITERAL,  // in any other operand
} ending;

typedef struct run {
    size_t start; // in the output, once it has begun
    bool has_begun, is_joining;
    ending ending;
} run;

typedef struct rewriter {
    world_buffer *out;
    run run;
    ARRAY(run) outer; // one for each bracket and block that is open
    bool is_in_signature;
} rewriter;

static bool binds_loosely(token next, ending before)
{
    return next.kind == TOKEN_END || token_is(next, ") ] } , ; = < > & | ::") ||
           (token_is(next, "~") && before != ENDS_OPEN) ||
           token_is(next, "and break do else elseif end for goto if in local or repeat return then until while");
}

static bool begins_statement(token next, ending before)
{
    return (next.kind == TOKEN_WORD && before != ENDS_OPEN) || (token_is(next, "(") && before == ENDS_LITERAL);
}

// For a bracket or a function, it is how the run ends once that has closed.
static ending ending_after(token next, ending before)
{
    if (next.kind == TOKEN_STRING || token_is(next, "{")) {
        return before == ENDS_CALLABLE ? ENDS_CALLABLE : ENDS_LITERAL;
    }
    if (next.kind == TOKEN_NUMERAL || token_is(next, "... nil true false function")) {
        return ENDS_LITERAL;
    }
    return (next.kind == TOKEN_WORD && !token_is(next, "not")) || token_is(next, "( [") ? ENDS_CALLABLE : ENDS_OPEN;
}

static void end_run(rewriter *self)
{
    if (self->run.is_joining) {
        world_buffer_print(self->out, ", nil)");
    }
    self->run = (run){0};
}

static void begin_joining(rewriter *self)
{
    static const char call[] = "(\"\")[false](";
    size_t call_size = sizeof call - 1;
    size_t run_size = self->out->size - self->run.start;
    world_buffer_append(self->out, call, call_size);
    uint8_t *start = self->out->bytes + self->run.start;
    memmove(start + call_size, start, run_size);
    memcpy(start, call, call_size);
    self->run.is_joining = true;
}

static void write_token(rewriter *self, token next)
{
    if (token_is(next, "...") && !self->is_in_signature) {
        world_buffer_print(self->out, "(\"\")[true](...)");
    } else if (token_is(next, "..")) {
        if (!self->run.is_joining) {
            begin_joining(self);
        }
        world_buffer_print(self->out, ",");
    } else if (token_is(next, "^")) {
        world_buffer_print(self->out, "^ true ^");
    } else if (token_is(next, "#")) {
        world_buffer_print(self->out, " false ^");
    } else {
        world_buffer_append(self->out, next.start, (size_t)(next.end - next.start));
    }
    self->is_in_signature = token_is(next, "function") || (self->is_in_signature && !token_is(next, ")"));
}

// Takes the blanks and comments before the token too, from `gap`.
static void take_token(rewriter *self, const char *gap, token next)
{
    bool is_between_runs = binds_loosely(next, self->run.ending);
    if (is_between_runs) {
        end_run(self);
    } else if (begins_statement(next, self->run.ending)) {
        end_run(self);
        // What came before may have become a call, which parentheses would call again.
        world_buffer_print(self->out, "%s", token_is(next, "(") ? ";" : "");
    }
    world_buffer_append(self->out, gap, (size_t)(next.start - gap));
    if (!is_between_runs) {
        self->run.start = self->run.has_begun ? self->run.start : self->out->size;
        self->run.has_begun = true;
        self->run.ending = ending_after(next, self->run.ending);
    }
    write_token(self, next);

    if (token_is(next, "( [ { function if do")) {
        array_push(&self->outer, self->run);
        self->run = (run){0};
    } else if (token_is(next, ") ] } end") && self->outer.count > 0) {
        self->run = array_pop(&self->outer);
    }
}

void rewrite_source(const char *source, world_buffer *out)
{
    rewriter self = {.out = out};
    token next = {.end = source};
    do {
        const char *gap = next.end;
        next = token_next(gap);
        take_token(&self, gap, next);
    } while (next.kind != TOKEN_END);
    array_free(&self.outer);
}
