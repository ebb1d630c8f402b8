#include "server/mcp/toolbox.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"
#include "server/mcp/recent.h"
#include "store/json_schema.h"

static const char name_characters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";

// These act on the connection, which is not the agent's to manage.
static const char *const withheld[] = {"hello", "subscribe", "unsubscribe", NULL};

// Any other that changes something counts as destructive, a game's own included.
static const char *const harmless[] = {
    "applyForce", "applyImpulse", "attach", "create", "createWorld", "emit", "input",      "join", "loadAsset",
    "pause",      "resume",       "run",    "seek",   "speed",       "step", "startTimer", NULL,
};

static bool is_among(const char *const *names, const char *name)
{
    while (*names != NULL && !text_equal(*names, name)) {
        names++;
    }
    return *names != NULL;
}

const tool *toolbox_find(const toolbox *self, const char *name, world_error *error)
{
    text_guess guess = {.wanted = name};
    ARRAY_EACH(&self->tools, each) {
        if (text_equal(each->name, name)) {
            return each;
        }
        if (error != NULL) {
            text_guess_offer(&guess, each->name);
        }
    }
    if (error != NULL) {
        world_error_set(error, WORLD_INVALID, "unknown tool \"%.100s\"", name);
        text_guess_suggest(&guess, error);
    }
    return NULL;
}

static bool is_fit_name(const char *name)
{
    return strlen(name) <= TOOL_MAX_NAME_BYTES && name[strspn(name, name_characters)] == 0;
}

static void choose_name(const toolbox *self, const char *wanted, tool *made)
{
    snprintf(made->name, sizeof made->name, "%s", wanted);
    for (char *at = made->name; *(at += strspn(at, name_characters)) != 0;) {
        *at = '_';
    }
    char *suffix = made->name + strnlen(made->name, TOOL_MAX_NAME_BYTES - sizeof "_4294967295");
    for (unsigned number = 2; toolbox_find(self, made->name, NULL) != NULL; number++) {
        snprintf(suffix, sizeof "_4294967295", "_%u", number);
    }
}

// Leaves the tool's object open, for its schema.
static void begin_tool(toolbox *self, const char *name, const char *description, tool made)
{
    choose_name(self, name, &made);
    array_push(&self->tools, made);
    world_writer *out = &self->listing;
    world_write_object(out, NULL);
    world_write_text(out, "name", made.name);
    world_write_text(out, "description", description[0] != 0 ? description : "One of the game's own commands.");
    world_write_object(out, "annotations");
    world_write_boolean(out, "readOnlyHint", made.only_reads);
    world_write_boolean(out, "destructiveHint", !made.only_reads && !is_among(harmless, name));
    world_write_boolean(out, "openWorldHint", false);
    world_write_end(out);
}

static void add_own(toolbox *self, const char *name, const char *description, world_fields params, char *method)
{
    begin_tool(self, name, description, (tool){.method = method, .only_reads = true});
    json_schema_write(params, &self->listing, "inputSchema");
    world_write_end(&self->listing);
}

static const char *name_of(world_value command)
{
    return text_or_empty(world_value_text(world_value_get(command, "name")));
}

// A host method hides a game's command of the same name, and is listed after it.
static bool is_hidden(world_item command)
{
    const char *name = name_of(command.value);
    do {
        world_value_next(&command);
    } while (command.value.bytes != NULL && !text_equal(name_of(command.value), name));
    return command.value.bytes != NULL || is_among(withheld, name);
}

static void add_commands(toolbox *self, world_value commands, bool with_fit_names)
{
    WORLD_EACH_ITEM(commands, item) {
        const char *name = name_of(item.value);
        if (is_fit_name(name) != with_fit_names || is_hidden(item)) {
            continue;
        }
        begin_tool(self, name, text_or_empty(world_value_text(world_value_get(item.value, "description"))),
                   (tool){.method = memory_copy_text(name),
                          .only_reads = world_value_boolean(world_value_get(item.value, "readOnly"))});
        world_write_value(&self->listing, "inputSchema", world_value_get(item.value, "params"));
        world_write_end(&self->listing);
    }
}

bool toolbox_fill(toolbox *self, world_value commands)
{
    toolbox fresh = {0};
    world_write_object(&fresh.listing, NULL);
    world_write_array(&fresh.listing, "tools");
    add_own(&fresh, TOOL_RECENT_EVENTS, "Gives the world's latest events, oldest first, each with its tick and data.",
            recent_params, NULL);
    add_own(&fresh, TOOL_RECENT_LOG, "Gives the latest lines of the world's log, with scripts' output and errors.",
            recent_params, NULL);
    if (commands.bytes == NULL) {
        add_own(&fresh, "status",
                "No daemon has been reached yet, so most tools are missing. Tries again, or says why.",
                (world_fields){0}, memory_copy_text("status"));
    }
    // A name that had to be altered never displaces one that did not.
    add_commands(&fresh, commands, true);
    add_commands(&fresh, commands, false);
    world_write_end(&fresh.listing);
    world_write_end(&fresh.listing);
    bool has_changed = !world_value_equal(world_writer_value(&self->listing), world_writer_value(&fresh.listing));
    toolbox_free(self);
    *self = fresh;
    return has_changed;
}

void toolbox_free(toolbox *self)
{
    ARRAY_EACH(&self->tools, each) {
        free(each->method);
    }
    array_free(&self->tools);
    world_writer_free(&self->listing);
}
