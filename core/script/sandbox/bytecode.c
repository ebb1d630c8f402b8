// Reads what lua_dump writes, whose format is the same throughout Lua 5.4. The bytes are Lua's own, and are trusted.
//
// A function is its code, constants and upvalues, then the functions within it, then its line numbers and names.

#include <string.h>

#include "base/array.h"
#include "script/sandbox/private.h"

enum {
    HEADER_BYTES = 16 + sizeof(lua_Integer) + sizeof(lua_Number),
    TAG_INTEGER = 3,
    TAG_FLOAT = 19,
    TAG_SHORT_STRING = 4,
    TAG_LONG_STRING = 20,
    OPCODE_MASK = 0x7F,
    OPCODE_SET_UPVALUE = 10,
    OPCODE_SET_TABLE = 16,
    OPCODE_SET_FIELD = 18,
    OPCODE_JUMP = 56,
    OPCODE_NUMERIC_LOOP = 73,
    OPCODE_GENERIC_LOOP = 77,
    OPCODE_CLOSURE = 79,
    OPERAND_B_SHIFT = 16,
    JUMP_SHIFT = 7,
    JUMP_BIAS = (1 << 24) - 1,
    LINE_IS_ABSOLUTE = 0x80,
};

typedef struct function {
    int first_line;
    const uint8_t *code;
    size_t inner_count;   // still to be read
    uint8_t origins[256]; // for each upvalue, which of the outermost function's it is, from 1; or 0
} function;

typedef struct scan {
    const uint8_t *at;
    int write_line, written_upvalue, bad_string_line;
    size_t instruction_count;
    bool is_winding;

    const char *member;     // asked about, or NULL
    size_t member_constant; // which it is, from 1; or 0
    bool may_assign_member;
} scan;

static const uint8_t *take(scan *self, size_t size)
{
    self->at += size;
    return self->at - size;
}

static size_t take_number(scan *self)
{
    size_t number = 0;
    uint8_t byte = 0;
    while (byte < 0x80) {
        byte = *take(self, 1);
        number = number << 7 | (byte & 0x7FU);
    }
    return number;
}

// Returns whether a script may have it.
static bool take_string(scan *self)
{
    size_t stored = take_number(self);
    size_t size = stored > 0 ? stored - 1 : 0;
    return memchr(take(self, size), 0, size) == NULL && size <= SANDBOX_MAX_STRING_BYTES;
}

static bool is_at_member(scan ahead)
{
    size_t size = take_number(&ahead) - 1;
    return ahead.member != NULL && strlen(ahead.member) == size && memcmp(ahead.at, ahead.member, size) == 0;
}

static function take_head(scan *self, const function *outer)
{
    take_string(self);
    function head = {.first_line = (int)take_number(self)};
    take_number(self);
    take(self, 3);
    head.code = take(self, take_number(self) * sizeof(uint32_t));
    for (size_t i = 1, count = take_number(self); i <= count; i++) {
        uint8_t tag = *take(self, 1);
        if ((tag == TAG_SHORT_STRING || tag == TAG_LONG_STRING) && is_at_member(*self)) {
            self->member_constant = i;
        }
        if (tag == TAG_INTEGER || tag == TAG_FLOAT) {
            take(self, tag == TAG_INTEGER ? sizeof(lua_Integer) : sizeof(lua_Number));
        } else if ((tag == TAG_SHORT_STRING || tag == TAG_LONG_STRING) && !take_string(self)) {
            self->bad_string_line = head.first_line > 0 ? head.first_line : 1;
        }
    }
    for (size_t i = 0, count = take_number(self); i < count; i++) {
        const uint8_t *upvalue = take(self, 3);
        bool is_local_of_outer = upvalue[0] != 0;
        if (outer == NULL) {
            head.origins[i] = (uint8_t)(i + 1);
        } else if (!is_local_of_outer) {
            head.origins[i] = outer->origins[upvalue[1]];
        }
    }
    head.inner_count = take_number(self);
    return head;
}

static bool winds(uint32_t instruction)
{
    uint32_t opcode = instruction & OPCODE_MASK;
    return opcode == OPCODE_NUMERIC_LOOP || opcode == OPCODE_GENERIC_LOOP || opcode == OPCODE_CLOSURE ||
           (opcode == OPCODE_JUMP && instruction >> JUMP_SHIFT < JUMP_BIAS);
}

static bool may_assign_member(const scan *self, uint32_t instruction)
{
    uint32_t opcode = instruction & OPCODE_MASK;
    return opcode == OPCODE_SET_TABLE ||
           (opcode == OPCODE_SET_FIELD && (uint8_t)(instruction >> OPERAND_B_SHIFT) + 1U == self->member_constant);
}

static void take_tail(scan *self, const function *head)
{
    size_t instruction_count = take_number(self);
    const uint8_t *line_steps = take(self, instruction_count);
    take_number(self);
    self->instruction_count += instruction_count;
    int line = head->first_line;
    for (size_t i = 0; i < instruction_count; i++) {
        if (line_steps[i] == LINE_IS_ABSOLUTE) {
            take_number(self);
            line = (int)take_number(self);
        } else {
            line += (int8_t)line_steps[i];
        }
        uint32_t instruction = 0;
        memcpy(&instruction, head->code + i * sizeof instruction, sizeof instruction);
        self->may_assign_member |= may_assign_member(self, instruction);
        self->is_winding |= winds(instruction);
        int origin = head->origins[(uint8_t)(instruction >> OPERAND_B_SHIFT)];
        if ((instruction & OPCODE_MASK) == OPCODE_SET_UPVALUE && origin != 0 &&
            (self->write_line == 0 || line < self->write_line)) {
            self->write_line = line;
            self->written_upvalue = origin;
        }
    }
    for (size_t locals = take_number(self); locals > 0; locals--) {
        take_string(self);
        take_number(self);
        take_number(self);
    }
    for (size_t names = take_number(self); names > 0; names--) {
        take_string(self);
    }
}

static int append(lua_State *L, const void *bytes, size_t size, void *buffer)
{
    world_buffer_append(buffer, bytes, size);
    return 0;
}

static scan scan_function(lua_State *L, const char *member)
{
    world_buffer *dump = &sandbox_of(L)->scratch;
    dump->size = 0;
    lua_dump(L, append, dump, false);
    sandbox_charge(L, dump->size / 32);

    scan self = {.at = dump->bytes + HEADER_BYTES, .member = member};
    ARRAY(function) open = {0};
    function head = take_head(&self, NULL);
    array_push(&open, head);
    while (open.count > 0) {
        function *innermost = &open.items[open.count - 1];
        if (innermost->inner_count > 0) {
            innermost->inner_count--;
            head = take_head(&self, innermost);
            array_push(&open, head);
        } else {
            take_tail(&self, innermost);
            open.count--;
        }
    }
    array_free(&open);
    return self;
}

int bytecode_find_upvalue_write(lua_State *L, int *upvalue)
{
    scan found = scan_function(L, NULL);
    *upvalue = found.written_upvalue;
    return found.write_line;
}

int bytecode_find_bad_string(lua_State *L)
{
    return scan_function(L, NULL).bad_string_line;
}

size_t bytecode_straight_length(lua_State *L)
{
    scan found = scan_function(L, NULL);
    return found.is_winding ? 0 : found.instruction_count;
}

sandbox_use sandbox_use_of(lua_State *L, const char *name)
{
    scan found = scan_function(L, name);
    return found.may_assign_member ? SANDBOX_MAY_ASSIGN : found.member_constant != 0 ? SANDBOX_READ : SANDBOX_UNUSED;
}
