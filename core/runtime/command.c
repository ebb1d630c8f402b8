// A request is first admitted (is it a command, may the caller use it, are its bytes well formed), then recorded if it
// is an input, then run. Replays feed the same steps, so whatever fails in the last one fails there again.

#include "base/memory.h"
#include "base/value.h"
#include "runtime/runtime.h"
#include "store/field.h"

typedef struct admission {
    const world_command_def *command; // NULL if refused
    bool canonical;
} admission;

void commands_free(command_table *self)
{
    registry_free(&self->by_name);
}

bool world_register_command(world *w, const world_command_def *def)
{
    if (!runtime_may_register(w, "command", def->name)) {
        return false;
    }
    if (def->run == NULL) {
        return world_fail(w, WORLD_INVALID, "command \"%s\" has no run function", def->name);
    }
    if (!fields_check(def->params, &w->error)) {
        return world_error_at(&w->error, "command \"%s\"", def->name);
    }
    if (fields_find(def->params, "seq", NULL) != NO_SLOT) {
        return world_fail(w, WORLD_INVALID, "command \"%s\": the parameter \"seq\" is the protocol's", def->name);
    }
    world_command_def *kept = arena_copy(&w->code, def, sizeof *def);
    kept->name = arena_copy_text(&w->code, def->name);
    kept->description = arena_copy_text(&w->code, text_or_empty(def->description));
    kept->params = fields_copy(def->params, &w->code);
    return registry_add(&w->commands.by_name, kept->name, kept) ||
           world_fail(w, WORLD_EXISTS, "there is already a command named \"%s\"", def->name);
}

const world_command_def *world_find_command(world *w, const char *name)
{
    const world_command_def *command = registry_require(&w->commands.by_name, text_or_empty(name), "method", &w->error);
    if (command == NULL) {
        w->error.reason = WORLD_NO_COMMAND;
    }
    return command;
}

const world_command_def *world_command_at(const world *w, size_t index)
{
    return index < w->commands.by_name.entries.count ? w->commands.by_name.entries.items[index].item : NULL;
}

void commands_set_journal(world *w, const command_journal *journal)
{
    w->commands.journal = journal != NULL ? *journal : (command_journal){0};
    w->recorded = journal != NULL;
    w->started |= w->recorded;
}

static bool check_request(world *w, const world_request *request, const world_command_def *command, bool *canonical)
{
    world_value params = request->params;
    if (request->role > WORLD_SPECTATOR) {
        return world_fail(w, WORLD_INVALID, "the request has no valid role");
    }
    if (request->role != WORLD_ADMIN && !w->commands.guard->allows(w, request->role, command)) {
        const char *who = w->commands.guard->allows(w, WORLD_PLAYER, command) ? "admins and players" : "admins";
        return world_fail(w, WORLD_FORBIDDEN, "only %s may call \"%s\"", who, command->name);
    }
    if (command->writes && w->read_only > 0) {
        return runtime_refuse_write(w);
    }
    if (request->player != NULL && request->player[0] != 0 && !entity_check_name(request->player, &w->error)) {
        return world_error_within(&w->error, "player");
    }
    if (params.bytes != NULL && !request->parsed &&
        !value_check(params.bytes, world_value_size(params), canonical, &w->error)) {
        return false;
    }
    return value_is_nothing(params) || value_expect(params, WORLD_OBJECT, &w->error) ||
           world_error_within(&w->error, "params");
}

// A host names a command by the table's own text, so a run of calls to `likely`, which may be NULL, needs no look-up.
static admission admit(world *w, const world_request *request, const world_command_def *likely)
{
    bool is_likely = likely != NULL && request->method == likely->name;
    admission result = {is_likely ? likely : world_find_command(w, request->method), true};
    bool is_guarded = request->role != WORLD_ADMIN;
    if (result.command == NULL && is_guarded) {
        // A suggestion could name a command that is not the caller's to know of.
        world_fail(w, WORLD_NO_COMMAND, "unknown method \"%.100s\"", text_or_empty(request->method));
    }
    if (result.command != NULL &&
        (!check_request(w, request, result.command, &result.canonical) ||
         (result.command->writes && !watchdog_check(w)) ||
         (is_guarded && result.command->writes && w->depth == 0 && !w->commands.guard->charge(w, request)))) {
        result.command = NULL;
    }
    return result;
}

static bool invoke(world *w, const world_command_def *command, const world_request *request, world_value params,
                   world_writer *result)
{
    world_datum data[WORLD_MAX_FIELDS];
    world_invocation call = {data, params, text_or_empty(request->player), result, command->context, request->role};
    const command_guard *guard = request->role != WORLD_ADMIN ? w->commands.guard : NULL;
    bool sound = guard != NULL ? guard->read_params(w, command, &call, data)
                               : fields_read(&w->store, command->params, params, false, data, &w->error);
    if (!sound || !runtime_enter(w)) {
        return false;
    }
    w->direct &= w->depth > 1;
    w->occasions += w->depth == 1;
    world_write_object(result, NULL);
    if (command->writes) {
        world_write_number(result, "tick", (double)runtime_current_tick(w));
    }
    world_reason earlier = w->error.reason;
    w->error.reason = WORLD_OK;
    w->read_only += !command->writes;
    w->log.commands++;
    bool done = false;
    PROBED(w, on, done = guard != NULL ? guard->run(w, command, &call) : command->run(w, &call), WORLD_CAUSE_COMMAND,
           command->name, .player = call.player);
    w->log.commands--;
    w->read_only -= !command->writes;
    runtime_leave(w);
    done = (!command->writes || watchdog_check(w)) && done;
    if (done) {
        world_write_end(result);
        w->error.reason = w->error.reason != WORLD_OK ? w->error.reason : earlier;
    } else if (w->error.reason == WORLD_OK) {
        world_fail(w, WORLD_INVALID, "\"%s\" failed, and gave no reason", command->name);
    }
    return done;
}

static bool run(world *w, admission admitted, const world_request *request, world_writer *result)
{
    world_writer sorted = {0};
    world_value params = request->params;
    world_writer_clear(result);
    bool done = (admitted.canonical || runtime_accept_value(w, &params, &sorted)) &&
                invoke(w, admitted.command, request, params, result);
    if (!done) {
        world_writer_clear(result);
    }
    world_writer_free(&sorted);
    return done;
}

static bool record(world *w, const world_request *const *inputs, size_t count, world_error *error)
{
    const command_journal *journal = &w->commands.journal;
    return count == 0 || w->depth > 0 || journal->inputs == NULL ||
           journal->inputs(w, inputs, count, error, journal->context);
}

bool world_call(world *w, const world_request *request, world_writer *result)
{
    world_writer unwanted = {0};
    result = result != NULL ? result : &unwanted;
    world_writer_clear(result);
    admission admitted = admit(w, request, NULL);
    bool done = admitted.command != NULL && record(w, &request, admitted.command->writes, &w->error) &&
                run(w, admitted, request, result);
    world_writer_free(&unwanted);
    return done;
}

// Runs the requests from `first` on, up to and with one after which the others may mean something else. Returns where
// it stopped.
static size_t call_batch(world *w, const world_request *requests, size_t first, size_t count,
                         command_reply_function *reply, void *context)
{
    admission *admitted = memory_allocate(count * sizeof *admitted);
    const world_request **inputs = memory_allocate(count * sizeof(const world_request *));
    size_t input_count = 0;
    for (size_t i = first; i < count; i++) {
        admitted[i] = admit(w, &requests[i], i > first ? admitted[i - 1].command : NULL);
        if (admitted[i].command != NULL && admitted[i].command->changes_commands) {
            count = i + 1;
        }
        if (admitted[i].command != NULL && admitted[i].command->writes) {
            inputs[input_count++] = &requests[i];
        }
    }
    world_error unrecorded = {0};
    bool recorded = record(w, inputs, input_count, &unrecorded);

    world_writer result = {0};
    for (size_t i = first; i < count; i++) {
        bool done = false;
        if (admitted[i].command == NULL) {
            admit(w, &requests[i], NULL); // for its error, which is not worth keeping for each
        } else if (admitted[i].command->writes && !recorded) {
            w->error = unrecorded;
        } else {
            done = run(w, admitted[i], &requests[i], &result);
        }
        if (reply != NULL && done) {
            reply(i, world_writer_value(&result), NULL, context);
        } else if (reply != NULL) {
            world_error error = w->error;
            reply(i, (world_value){0}, &error, context);
        }
    }
    world_writer_free(&result);
    free(inputs);
    free(admitted);
    return count;
}

void commands_call_many(world *w, const world_request *requests, size_t count, command_reply_function *reply,
                        void *context)
{
    for (size_t next = 0; next < count;) {
        next = call_batch(w, requests, next, count, reply, context);
    }
}

bool commands_is_host_method(const char *name)
{
    static const char *const taken[] = {"commands", "createWorld", "deleteWorld", "drain",       "hello", "kick",
                                        "pause",    "ping",        "profile",     "resume",      "run",   "shutdown",
                                        "status",   "step",        "subscribe",   "unsubscribe", "worlds"};
    for (size_t i = 0; i < WORLD_COUNT(taken); i++) {
        if (text_equal(name, taken[i])) {
            return true;
        }
    }
    return false;
}
