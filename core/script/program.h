// A program is a set of sources, loaded: a Lua state, and what each module declares. Making one changes no world.

#ifndef SCRIPT_PROGRAM_H
#define SCRIPT_PROGRAM_H

#include "script/api/api.h"
#include "script/bounds.h"
#include "script/script.h"

// Each is text, and counted.
typedef struct script_source {
    blob *name;
    blob *path; // NULL for source that was given inline
    blob *text;
} script_source;

typedef ARRAY(script_source) script_sources; // by name

typedef enum script_hook {
    SCRIPT_ATTACH,
    SCRIPT_START,
    SCRIPT_PRE_UPDATE,
    SCRIPT_UPDATE,
    SCRIPT_POST_UPDATE,
    SCRIPT_FRAME,
    SCRIPT_DETACH,
    SCRIPT_HOOK_COUNT,
} script_hook;

// A field whose default is an integer holds any number, and gives an integer where it can.
typedef struct script_fields {
    world_fields fields;
    uint64_t integral; // a bit for each such field
} script_fields;

typedef struct script_listener {
    const char *pattern;
    int function;
} script_listener;

typedef struct script_command {
    world_command_def def;
    script_fields params;
    struct script *owner;
    int function;
    bool has_overrun; // a read-only one: it has run out of time or memory
} script_command;

// How a hook is called. Only the cost can change a result.
typedef struct script_plan {
    int straight_cost; // 0 if it is counted
    bool is_exposed;   // it gets the exposed `self`
    uint64_t params;   // a bit for each that is copied into that
} script_plan;

// A module that is a behaviour. Each `int` is a reference in Lua's registry.
typedef struct script {
    behaviour_kind kind;
    struct script_program *program;
    int table;
    int hooks[SCRIPT_HOOK_COUNT];
    script_plan plans[SCRIPT_HOOK_COUNT];
    script_fields params, state;
    const char *need_names[WORLD_MAX_NEEDS];
    ARRAY(script_listener) listeners;
} script;

// What a `self` stands for.
typedef struct script_instance {
    script *script;
    world_instance row;
} script_instance;

// A `self` that serves every call at one depth, so that a call makes no garbage.
typedef struct script_frame {
    script_instance *instance;
    int self, members;
    uint32_t read_only; // the world's, when the call began
} script_frame;

// A `self` whose members lie in the table itself, for hooks that cannot assign to them.
typedef struct script_exposure {
    script_frame frame;
    int params;
    script_plan *plan; // that it is laid out for, or NULL while its members are hidden
    const script *owner;
    bool is_running;
    uint64_t copied;                   // a bit for each param
    uint64_t copies[WORLD_MAX_FIELDS]; // their bits
} script_exposure;

// What a call that is inside no other needs, kept on the stack since that is quicker to reach than the registry.
enum { OUTERMOST_SELF, OUTERMOST_MEMBERS, OUTERMOST_KEY, OUTERMOST_EXPOSED, OUTERMOST_COUNT };

enum { SCRIPT_MAX_DEPTH = WORLD_MAX_EMIT_DEPTH + 4 };

typedef struct script_program {
    script_api api;
    sandbox *sandbox;
    lua_State *lua;
    script_sources sources;
    const script_sources *spares; // while it loads: what `require` may add to the sources
    registry scripts;
    registry commands;
    arena memory;

    script_frame frames[SCRIPT_MAX_DEPTH];
    script_exposure exposure;
    size_t depth;
    int outermost;          // where on the stack those begin
    uint64_t occasion;      // that the shared budget is for
    bool has_skipped;       // a call, since that budget is spent
    bool is_watched;        // the watchdog may cut it short
    bool has_lost_frames;   // a frame hook ran out of time or memory
    uint64_t last_reported; // the digest of a fault that will come again, since it could disable nothing
} script_program;

// sources.c

enum { SOURCE_NAME, SOURCE_PATH, SOURCE_TEXT };

const script_source *sources_find(const script_sources *sources, const char *name);

// Adds or replaces one, and takes references of its own.
void sources_put(script_sources *sources, script_source source);

// Puts those of a level's or a reload's `scripts`.
bool sources_read(script_sources *sources, world_value scripts, world_error *error);

script_sources sources_of_rows(const world_schema *rows);
void sources_write_rows(const script_sources *sources, world_schema *rows);
void sources_describe(const script_sources *sources, world_writer *writer, const char *key);
bool sources_equal(const script_sources *a, const script_sources *b);
void sources_free(script_sources *sources);

// program.c

// NULL, with the world's error, if a module does not load or is ill formed. Sources that have loaded before are not
// `new`, and get all the time that they need.
script_program *program_create(world *w, const script_sources *sources, bool is_new);
void program_destroy(script_program *self); // accepts NULL

// Adds to `sources` whichever of `spares` they require.
bool program_add_required(world *w, script_sources *sources, const script_sources *spares);

// module.c

extern const char *const module_members[]; // the hooks in their order, then the others, then NULL

// Reads the value at the top of the stack. Raises an error if it is ill formed.
void module_read(lua_State *L, const char *name);

// These raise errors that begin with `place`.
void module_expect(lua_State *L, int type, const char *place);
void module_check_members(lua_State *L, const char *const *known, const char *place);

// Calls `read` with each member of the table at the top of the stack pushed, in order. `name` lasts with the program.
typedef void module_reader(lua_State *L, const char *name, const char *place, void *context);
void module_each_member(lua_State *L, const char *place, module_reader *read, void *context);

// spelling.c

// How often the sources have this word in quotes.
size_t spelling_count_quoted(const script_program *program, const char *word);

// These raise an error. The members are those of the module at the top of the stack.
void spelling_require_known(lua_State *L, const char *const *known, const char *name, const char *place);
void spelling_check_members(lua_State *L, const script_program *program);

// These log a warning.
void spelling_check_stray_hooks(const script_program *program, const char *script_name);
void spelling_check_event(const script_program *program, const char *script_name, const char *name);

// fields.c

// world.field
int fields_describe(lua_State *L);

// Reads the defaults at the top of the stack, or nil. Returns their declaration, as a level's `schemas` would have it.
world_value fields_infer(lua_State *L, const char *place, script_fields *out);

void fields_push_number(lua_State *L, double number);

// self.c

void self_make_frame(lua_State *L, script_frame *frame);
void self_push(lua_State *L, script *owner, world_instance row);

// Raises an error unless it is a `self` whose row exists.
const script_instance *self_check(lua_State *L, int index);

// exposure.c

// Pushes the exposed `self`.
void exposure_make(lua_State *L, script_exposure *self);

// For the hook at the top of the stack.
script_plan exposure_plan(lua_State *L, const script *owner);

// Around an outermost call. The first pushes its `self`.
void exposure_begin(script_program *program, script_plan *plan, script_instance instance, world_entity entity);

static inline void exposure_end(script_program *program)
{
    program->exposure.is_running = false;
    program->api.drop_copies = NULL;
}

// Before a script is given a way to other Lua functions: hides the members again, and starts counting.
void exposure_cover(lua_State *L);

// methods.c

// Adds to the API's `world` table and entities.
void script_methods_furnish(lua_State *L);

// NULL if `self` has no such method.
lua_CFunction script_methods_find(const char *name);
void script_methods_offer(text_guess *guess);

// calls.c

extern world_hook *const calls_hooks[SCRIPT_HOOK_COUNT];

// Pushes a function and then its arguments, the first of which is at index 1; and returns how many those are.
typedef int calls_pusher(lua_State *L, void *context);

typedef struct script_call {
    script_instance instance; // a row of none makes `self` nil
    calls_pusher *push;
    void (*take)(lua_State *L, void *context); // optional: given two results
    void *context;
    bool spares_instance; // a fault does not disable it
    bool *has_overrun;    // optional: set if it runs out of time or memory
} script_call;

// On a fault: reports it, and returns false with the world's error.
bool calls_run(const script_call *call);

// For a read-only command. Whether one is called is not recorded, so it leaves the budgets as they were.
bool calls_run_aside(const script_call *call);

// NULL unless the row is a script's.
static inline script *script_of(const world *w, world_instance row)
{
    const behaviour_kind *kind = behaviour_kind_of(w, row);
    return kind != NULL && kind->declaration != NULL ? kind->def.context : NULL;
}

// events.c

#define SCRIPT_CALLBACK_HANDLER "script:call"

void script_events_install(world *w);

extern const event_def script_error_event;

// Writes the argument through which that handler calls a function of its owner's module.
void script_events_write_call(world_writer *writer, const char *function, world_value argument, bool is_timer);

// Replaces the subscriptions through which modules' `events` hear. `program` may be NULL.
void script_events_subscribe(world *w, const script_program *program);

// commands.c

module_reader script_commands_read;

#endif
