// The state, calls into it, and their budgets.
//
// Instructions and explicit charges spend a budget. Most allocations cannot: whether one happens depends on interning,
// on the seed of Lua's hashes and on callers' caches.

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "script/sandbox/private.h"

enum { POLL_STEP = 1024 };

// Only a script makes a closure this large, in one instruction. It has as many words on any machine.
enum { LARGE_CLOSURE_WORDS = 32 };

const struct sandbox_private_keys sandbox_key = {0};

static void *allocate(void *context, void *memory, size_t old_size, size_t size)
{
    sandbox *self = context;
    size_t total = self->memory_bytes - (memory != NULL ? old_size : 0) + size;
    if (total > SANDBOX_MAX_MEMORY_BYTES) {
        self->was_refused_memory = true;
        return NULL;
    }
    self->memory_bytes = total;
    if (memory == NULL && old_size == LUA_TFUNCTION && size >= LARGE_CLOSURE_WORDS * sizeof(void *)) {
        self->budget.left -= (int64_t)(size / sizeof(void *));
    }
    if (size == 0) {
        free(memory);
        return NULL;
    }
    return memory_resize(memory, size);
}

static int panic(lua_State *L)
{
    memory_panic(__FILE__, __LINE__, lua_isstring(L, -1) ? lua_tostring(L, -1) : "an error in Lua outside any call");
}

static const char *push_budget_message(const sandbox *self)
{
    if (self->is_overdue) {
        return lua_pushliteral(self->L, "scripts have run for too long");
    }
    if (self->budget.is_rest_of_tick) {
        return lua_pushfstring(self->L, "scripts have spent the tick's budget of %d instructions", SANDBOX_TICK_BUDGET);
    }
    return lua_pushfstring(self->L, "the call has spent its budget of %d instructions; is a loop endless?",
                           SANDBOX_CALL_BUDGET);
}

static void ask_watchdog(sandbox *self)
{
    self->until_poll = POLL_STEP;
    if (self->def.is_overdue != NULL && self->def.is_overdue(self->def.context)) {
        self->is_overdue = true;
        self->budget.left = -1;
    }
}

void sandbox_charge(lua_State *L, size_t instructions)
{
    sandbox *self = sandbox_of(L);
    if (self->call_depth == 0) {
        return;
    }
    self->until_poll -= instructions < POLL_STEP ? (int64_t)instructions : POLL_STEP;
    if (self->until_poll <= 0) {
        ask_watchdog(self);
    }
    if (self->budget.left < 0 || instructions > (uint64_t)self->budget.left) {
        self->budget.left = -1;
        push_budget_message(self);
        lua_error(L);
    }
    self->budget.left -= (int64_t)instructions;
}

void sandbox_charge_string(lua_State *L, size_t size)
{
    if (size > SANDBOX_MAX_STRING_BYTES) {
        luaL_error(L, "a string can have at most %d bytes", SANDBOX_MAX_STRING_BYTES);
    }
    sandbox_charge(L, 4 + size / SANDBOX_BYTES_PER_INSTRUCTION);
}

void sandbox_charge_values(lua_State *L, lua_Unsigned count)
{
    if (count > SANDBOX_MAX_VALUES) {
        luaL_error(L, "at most %d values can be passed at once; use a table", SANDBOX_MAX_VALUES);
    }
    sandbox_charge(L, (size_t)count);
}

static void count_instructions(lua_State *L, lua_Debug *event)
{
    sandbox_charge(L, SANDBOX_COUNT_STEP);
    lua_Debug frame;
    if (lua_getstack(L, SANDBOX_MAX_DEPTH, &frame)) {
        lua_pushfstring(L, "calls are nested more than %d deep; is a recursion endless?", SANDBOX_MAX_DEPTH);
        lua_error(L);
    }
}

void sandbox_restart_count(sandbox *self)
{
    self->budget.left -= SANDBOX_COUNT_STEP;
    self->is_counting = true;
    lua_sethook(self->L, count_instructions, LUA_MASKCOUNT, self->budget.left < 0 ? 1 : SANDBOX_COUNT_STEP);
}

void sandbox_start_counting(lua_State *L)
{
    if (!sandbox_of(L)->is_counting) {
        sandbox_restart_count(sandbox_of(L));
    }
}

sandbox *sandbox_create(const sandbox_def *def)
{
    sandbox *self = memory_zeroed(1, sizeof *self);
    self->def = *def;
    self->locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    self->L = lua_newstate(allocate, self);
    INVARIANT(self->locale != (locale_t)0 && self->L != NULL);
    sandbox_begin_tick(self);

    lua_State *L = self->L;
    *(void **)lua_getextraspace(L) = def->context;
    lua_atpanic(L, panic);
    lua_pushcfunction(L, fault_record);
    const char *tables[] = {&sandbox_key.modules, &sandbox_key.heights, &sandbox_key.sources};
    for (size_t i = 0; i < WORLD_COUNT(tables); i++) {
        lua_newtable(L);
        lua_rawsetp(L, LUA_REGISTRYINDEX, tables[i]);
    }

    lua_newtable(L);
    library_open_base(L);
    library_open_math(L);
    library_open_string(L);
    library_open_table(L);
    operators_open(L);
    if (def->furnish != NULL) {
        def->furnish(L);
    }
    lua_settop(L, 2);
    lua_pushnil(L);
    freeze_module(L, 2);
    freeze_push_contents(L, 2);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &sandbox_key.globals);
    lua_settop(L, 1);
    return self;
}

void sandbox_destroy(sandbox *self)
{
    if (self == NULL) {
        return;
    }
    lua_close(self->L);
    freelocale(self->locale);
    world_buffer_free(&self->message);
    world_buffer_free(&self->traceback);
    world_buffer_free(&self->scratch);
    free(self);
}

lua_State *sandbox_state(const sandbox *self)
{
    return self->L;
}

void sandbox_begin_tick(sandbox *self)
{
    if (self->call_depth == 0) {
        self->tick_left = SANDBOX_TICK_BUDGET;
        self->is_host_in_c_locale =
            uselocale((locale_t)0) == LC_GLOBAL_LOCALE && text_equal(setlocale(LC_ALL, NULL), "C");
    }
}

int64_t sandbox_tick_left(const sandbox *self)
{
    return self->tick_left;
}

void sandbox_resume_tick(sandbox *self, int64_t left)
{
    self->tick_left = left;
}

bool sandbox_has_overrun(const sandbox *self)
{
    return self->is_overdue || self->was_refused_memory;
}

bool sandbox_tick_is_spent(const sandbox *self)
{
    return self->call_depth == 0 && self->tick_left < SANDBOX_COUNT_STEP;
}

static const sandbox_fault *take_fault(sandbox *self, int status)
{
    // Lua calls no message handler for these.
    if (status == LUA_ERRMEM) {
        fault_describe(self, "scripts have used all of their memory");
    } else if (status != LUA_ERRRUN) {
        fault_describe(self, "calls are nested too deeply");
    }
    lua_pop(self->L, 1);
    self->fault.is_overrun = sandbox_has_overrun(self);
    return &self->fault;
}

static int call_over_handler(lua_State *L, int argument_count, int result_count)
{
    int base = lua_gettop(L) - argument_count;
    INVARIANT(lua_checkstack(L, 1));
    lua_pushcfunction(L, fault_record);
    lua_insert(L, base);
    int status = lua_pcall(L, argument_count, result_count, base);
    lua_remove(L, base);
    return status;
}

static const sandbox_fault *call_nested(sandbox *self, int argument_count, int result_count)
{
    sandbox_start_counting(self->L);
    self->call_depth++;
    self->budget.left -= SANDBOX_COUNT_STEP;
    int status = call_over_handler(self->L, argument_count, result_count);
    self->call_depth--;
    if (self->budget.left < 0) {
        // Whatever the caller makes of this fault, the outer script stops at its next instruction.
        sandbox_restart_count(self);
    }
    return status == LUA_OK ? NULL : take_fault(self, status);
}

// Returns what it grants.
static inline int64_t open_budget(sandbox *self)
{
    bool is_rest_of_tick = self->tick_left < SANDBOX_CALL_BUDGET;
    self->budget = (sandbox_budget){is_rest_of_tick ? self->tick_left : SANDBOX_CALL_BUDGET, is_rest_of_tick};
    self->is_overdue = self->was_refused_memory = false;
    return self->budget.left;
}

// Pays for all of a straight call, or for the first step of one that is counted.
static inline void pay_in_advance(sandbox *self, int cost)
{
    self->until_poll -= cost > 0 ? cost : SANDBOX_COUNT_STEP;
    if (self->until_poll <= 0) {
        ask_watchdog(self);
    }
    if (cost == 0 || self->budget.left < cost) {
        sandbox_restart_count(self);
        return;
    }
    self->budget.left -= cost;
    if (self->is_counting) {
        self->is_counting = false;
        lua_sethook(self->L, NULL, 0, 0);
    }
}

static inline const sandbox_fault *call(sandbox *self, int argument_count, int result_count, int cost)
{
    if (self->call_depth > 0) {
        return call_nested(self, argument_count, result_count);
    }
    lua_State *L = self->L;
    int64_t granted = open_budget(self);
    pay_in_advance(self, cost);

    // Lua reads and writes numbers, and compares strings, by the thread's locale.
    locale_t outer_locale = self->is_host_in_c_locale ? (locale_t)0 : uselocale(self->locale);
    self->call_depth = 1;
    int status = cost > 0 || lua_tocfunction(L, 1) == fault_record ? lua_pcall(L, argument_count, result_count, 1)
                                                                   : call_over_handler(L, argument_count, result_count);
    self->call_depth = 0;
    if (outer_locale != (locale_t)0) {
        uselocale(outer_locale);
    }

    self->tick_left -= granted - self->budget.left;
    return status == LUA_OK ? NULL : take_fault(self, status);
}

const sandbox_fault *sandbox_call(sandbox *self, int argument_count, int result_count)
{
    return call(self, argument_count, result_count, 0);
}

const sandbox_fault *sandbox_call_straight(sandbox *self, int argument_count, int cost)
{
    return call(self, argument_count, 0, cost);
}
