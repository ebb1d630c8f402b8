// A method's row gives its dispatch, its checking and its entry in `commands`.

#include "server/daemon/methods.h"

#include <world/player.h>

#include "base/text.h"
#include "scene/players/disclosure.h"
#include "server/daemon/caller.h"
#include "server/daemon/room.h"
#include "store/json_schema.h"

static host_outcome list_commands(const host_invocation *invoked);

static const host_method methods[] = {
    {.name = "commands",
     .description = "Lists the methods that the caller may call, each with its parameters as JSON Schema.",
     .role = WORLD_SPECTATOR,
     .only_reads = true,
     .run = list_commands},
};

static const host_methods own_methods = {methods, WORLD_COUNT(methods)};

static const host_methods *const tables[] = {&report_methods, &own_methods,      &subscription_methods,
                                             &clock_methods,  &standing_methods, &player_methods};

// NULL past the last that the room has.
static const host_methods *table_at(const room *place, size_t index)
{
    if (index < WORLD_COUNT(tables)) {
        return tables[index];
    }
    if (index == WORLD_COUNT(tables)) {
        return place->def.methods;
    }
    return index == WORLD_COUNT(tables) + 1 && place->playback != NULL ? place->playback->def->methods : NULL;
}

// Likewise.
static const host_method *method_at(const room *place, size_t index)
{
    const host_methods *table = NULL;
    for (size_t i = 0; (table = table_at(place, i)) != NULL && index >= table->count; i++) {
        index -= table->count;
    }
    return table != NULL ? &table->items[index] : NULL;
}

static void describe(world_writer *writer, const char *name, const char *description, world_fields params,
                     world_role role, bool writes, bool only_reads)
{
    static const char *const roles[] = {
        [WORLD_ADMIN] = "admin", [WORLD_PLAYER] = "player", [WORLD_SPECTATOR] = "spectator"};
    world_write_object(writer, NULL);
    world_write_text(writer, "name", name);
    world_write_text(writer, "description", text_or_empty(description));
    world_write_text(writer, "role", roles[role]);
    world_write_boolean(writer, "writes", writes);
    world_write_boolean(writer, "readOnly", only_reads);
    json_schema_write(params, writer, "params");
    world_write_end(writer);
}

static host_outcome list_commands(const host_invocation *invoked)
{
    world_role role = invoked->call->from->standing.viewer.role;
    world_write_array(invoked->result, "commands");
    const world_command_def *command = NULL;
    for (size_t i = 0; (command = world_command_at(invoked->room->world, i)) != NULL; i++) {
        if (disclosure_may_call(invoked->room->world, role, command) &&
            (!command->writes || invoked->room->playback == NULL)) {
            describe(invoked->result, command->name, command->description, command->params, command->role,
                     command->writes, !command->writes);
        }
    }
    const host_method *method = NULL;
    for (size_t i = 0; (method = method_at(invoked->room, i)) != NULL; i++) {
        if (role <= method->role) {
            describe(invoked->result, method->name, method->description, method->params, method->role, false,
                     method->only_reads);
        }
    }
    world_write_end(invoked->result);
    return HOST_DONE;
}

// Every request is looked up here first, and most first letters settle it.
static const host_method *find_in(const host_methods *table, const char *name)
{
    for (const host_method *method = table->items; method < table->items + table->count; method++) {
        if (method->name[0] == name[0] && text_equal(method->name, name)) {
            return method;
        }
    }
    return NULL;
}

const host_method *methods_find(const room *place, const char *name)
{
    const host_method *method = NULL;
    const host_methods *table = NULL;
    for (size_t i = 0; method == NULL && (table = table_at(place, i)) != NULL; i++) {
        method = find_in(table, name);
    }
    return method;
}

bool methods_refuse_unknown(const room *place, world_role role, const char *name, world_error *error)
{
    text_guess guess = {.wanted = name};
    const world_command_def *command = NULL;
    for (size_t i = 0; (command = world_command_at(place->world, i)) != NULL; i++) {
        if (disclosure_may_call(place->world, role, command)) {
            text_guess_offer(&guess, command->name);
        }
    }
    const host_method *method = NULL;
    for (size_t i = 0; (method = method_at(place, i)) != NULL; i++) {
        if (role <= method->role) {
            text_guess_offer(&guess, method->name);
        }
    }
    world_error_set(error, WORLD_NO_COMMAND, "unknown method \"%.100s\"%s", name,
                    guess.nearest == NULL ? "; \"commands\" lists them all" : "");
    return text_guess_suggest(&guess, error);
}

host_outcome methods_run(room *place, const call *running, world_writer *result, world_error *error)
{
    world_datum params[WORLD_MAX_FIELDS];
    if (!world_read_fields(place->world, running->method->params, running->request.params, params, error)) {
        return HOST_FAILED;
    }
    world_write_object(result, NULL);
    host_outcome outcome = running->method->run(&(host_invocation){place, running, params, result, error});
    world_write_end(result);
    return outcome;
}
