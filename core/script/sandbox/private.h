// What the sandbox's files share.

#ifndef SCRIPT_SANDBOX_PRIVATE_H
#define SCRIPT_SANDBOX_PRIVATE_H

#include <locale.h>
#include <world/buffer.h>

#include "script/sandbox/sandbox.h"

enum {
    SANDBOX_CALL_BUDGET = 2000000,
    SANDBOX_TICK_BUDGET = 50000000,
    SANDBOX_COUNT_STEP = 64, // instructions are paid for in advance, this many at a time
    SANDBOX_BYTES_PER_INSTRUCTION = 8,
    SANDBOX_MAX_STRING_BYTES = 65536,
    SANDBOX_MAX_MEMORY_BYTES = 512 << 20,
    SANDBOX_MAX_VALUES = 1000, // in `...`, or from one function of the library
    SANDBOX_MAX_DEPTH = 1000,
    SANDBOX_MAX_REQUIRE_DEPTH = 32,
};

#define SANDBOX_ADVICE "keep it in self.state instead"

typedef struct sandbox_budget {
    int64_t left; // negative once it is spent
    bool is_rest_of_tick;
} sandbox_budget;

struct sandbox {
    lua_State *L;
    sandbox_def def;
    locale_t locale;
    bool is_host_in_c_locale; // as of the tick's start; then calls need not switch to it
    size_t memory_bytes;

    sandbox_budget budget;
    int64_t tick_left;
    int call_depth;
    bool is_counting;
    int64_t until_poll;                  // instructions before is_overdue is next asked
    bool is_overdue, was_refused_memory; // in this outermost call

    const char *loading[SANDBOX_MAX_REQUIRE_DEPTH]; // names, outermost first
    int heights[SANDBOX_MAX_REQUIRE_DEPTH];         // for each, the longest chain of modules that it has required
    int loading_count;
    bool has_syntax_error;

    sandbox_fault fault;
    bool has_place; // the fault does
    bool is_raising_placed;
    world_buffer message, traceback;
    world_buffer scratch; // never in use while a script runs
};

// Their addresses are keys that no script can make.
extern const struct sandbox_private_keys {
    char globals, modules, heights, sources; // in the registry
    char contents;                           // in a frozen table's metatable
    char given;                              // in a metatable: the table that the script gave to setmetatable
    char iterator;                           // the first upvalue of a C function that changes its others
} sandbox_key;

static inline sandbox *sandbox_of(lua_State *L)
{
    void *self = NULL;
    lua_getallocf(L, &self);
    return self;
}

// sandbox.c
void sandbox_restart_count(sandbox *self);
void sandbox_charge_string(lua_State *L, size_t size); // for making one; refuses one that is too long
void sandbox_charge_values(lua_State *L, lua_Unsigned count);

// fault.c
int fault_record(lua_State *L); // the message handler
void fault_describe(sandbox *self, const char *message);
int fault_raise_placed(lua_State *L); // as lua_error, for a message that names its own place

// For an operator that rewrite.c has routed to C, where Lua no longer knows which variable held the value.
int fault_raise_operand(lua_State *L, const char *action, int index, const char *symbol);

// modules.c
int modules_require(lua_State *L);

// rewrite.c: the source must be valid Lua.
void rewrite_source(const char *source, world_buffer *out);

// operands.c: appends the names, such as `a` or `a.b`, that are operands of `symbol`, in quotes and joined by " or ".
// It reads one line, and those that the symbol ties to it.
void operands_name(const char *source, int line, const char *symbol, world_buffer *out);

// operators.c: after the string library.
void operators_open(lua_State *L);
double operators_power(double base, double exponent);

// bytecode.c: these look at the Lua function at the top of the stack.

// The first line at which it, or a function within it, assigns to one of its upvalues. 0 if there is none.
int bytecode_find_upvalue_write(lua_State *L, int *upvalue);

// The line at which a function begins that holds a string which is too long or has a zero byte. 0 if there is none.
int bytecode_find_bad_string(lua_State *L);

// How many instructions it has. 0 if it may run one twice, or makes functions.
size_t bytecode_straight_length(lua_State *L);

// freeze.c

// Freezes the table of globals at `globals`, the value at the top of the stack, and all that they reach.
void freeze_module(lua_State *L, int globals);

// Pushes the table that holds a table's entries, which is itself unless it is frozen. Returns whether it is.
bool freeze_push_contents(lua_State *L, int index);

// Copies every entry of one plain table to another. Takes absolute indices.
void freeze_copy_entries(lua_State *L, int from, int to);

// order.c: these take a plain table, and ignore its metatable.
lua_Integer order_border(lua_State *L, int index);
lua_Integer order_keys(lua_State *L, int index);
int order_pairs(lua_State *L);
int order_next(lua_State *L);

// The libraries add to the globals at the top of the stack.
void library_open_base(lua_State *L);
void library_open_math(lua_State *L);
void library_open_string(lua_State *L);
void library_open_table(lua_State *L);
void library_open_patterns(lua_State *L); // adds to `string`

int library_unknown_global(lua_State *L);

// Copies the named members, up to a NULL, of one of Lua's own libraries to the table at the top of the stack.
void library_borrow(lua_State *L, lua_CFunction open, const char *const *names);

// Replaces the C function at the top of the stack with one that pays for the strings that it reads and returns.
void library_meter(lua_State *L);

// Takes the sign from a NaN, which differs between CPUs, before Lua can turn it into text.
void library_settle_nan(lua_State *L, int index);

#endif
