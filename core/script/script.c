// Keeps a world's program in step with its sources: through levels, reloads and restores.

#include "script/script.h"

#include "base/memory.h"
#include "scene/level.h"
#include "script/program.h"
#include "store/snapshot.h"

typedef struct scripts {
    world_schema *rows;
    script_program *program; // NULL while there are no sources
    registry command_names;  // kept for good, since a host may hold one while its call waits
} scripts;

static scripts *scripts_of(const world *w)
{
    return runtime_state_of(w, &script_module);
}

static const script_sources *current_sources(const scripts *self)
{
    static const script_sources none = {0};
    return self->program != NULL ? &self->program->sources : &none;
}

bool world_script_where(const world *w, const char **path, int *line)
{
    const script_program *program = scripts_of(w)->program;
    return program != NULL && sandbox_where(program->lua, path, line);
}

size_t script_trace(const world *w, script_place *places, size_t most)
{
    const script_program *program = scripts_of(w)->program;
    size_t count = 0;
    int level = 0;
    while (program != NULL && count < most &&
           sandbox_trace(program->lua, &level, &places[count].path, &places[count].line)) {
        count++;
    }
    return count;
}

lua_State *script_lua_state(const world *w)
{
    const script_program *program = scripts_of(w)->program;
    return program != NULL ? program->lua : NULL;
}

// Taking up a program

static bool check_names(world *w, const script_program *old, const script_program *fresh)
{
    ARRAY_EACH(&fresh->scripts.entries, entry) {
        const behaviour_kind *holder = registry_find(&w->behaviours.kinds, entry->name);
        if (holder != NULL && holder->declaration == NULL) {
            return world_fail(w, WORLD_EXISTS, "there is already a behaviour named \"%s\"", entry->name);
        }
    }
    ARRAY_EACH(&fresh->commands.entries, entry) {
        if (registry_find(&w->commands.by_name, entry->name) != NULL &&
            (old == NULL || registry_find(&old->commands, entry->name) == NULL)) {
            return world_fail(w, WORLD_EXISTS, "%s: there is already a command named \"%s\"",
                              ((const script_command *)entry->item)->owner->kind.def.name, entry->name);
        }
    }
    return true;
}

static bool declare_kinds(world *w, const script_program *fresh)
{
    behaviour_kind *kinds[SCRIPT_MAX_COUNT];
    size_t count = fresh != NULL ? fresh->scripts.entries.count : 0;
    for (size_t i = 0; i < count; i++) {
        kinds[i] = &((script *)fresh->scripts.entries.items[i].item)->kind;
    }
    return behaviours_declare(w, kinds, count);
}

static void replace_commands(world *w, scripts *self, const script_program *fresh)
{
    for (size_t i = self->program != NULL ? self->program->commands.entries.count : 0; i > 0; i--) {
        registry_remove(&w->commands.by_name, self->program->commands.entries.items[i - 1].name);
    }
    for (size_t i = 0; fresh != NULL && i < fresh->commands.entries.count; i++) {
        world_command_def *def = &((script_command *)fresh->commands.entries.items[i].item)->def;
        char *name = registry_find(&self->command_names, def->name);
        if (name == NULL) {
            name = arena_copy(&w->code, def->name, strlen(def->name) + 1);
            registry_add(&self->command_names, name, name);
        }
        def->name = name;
        registry_add(&w->commands.by_name, name, def);
    }
}

static bool is_in_use(const script *each)
{
    return each->kind.rows[SCOPE_WORLD]->count + each->kind.rows[SCOPE_ENTITY]->count > 0;
}

static bool check_none_is_lost(world *w, const script_program *old, const script_program *fresh)
{
    for (size_t i = 0; old != NULL && i < old->scripts.entries.count; i++) {
        const registry_entry *entry = &old->scripts.entries.items[i];
        if (is_in_use(entry->item) && (fresh == NULL || registry_find(&fresh->scripts, entry->name) == NULL)) {
            return world_fail(w, WORLD_INVALID, "\"%s\" is attached, so it must go on returning a table of hooks",
                              entry->name);
        }
    }
    return true;
}

// All or nothing. What is not new, as in a restore, may lose instances, since they are written over anyway.
static bool take_up(world *w, scripts *self, const script_sources *sources, bool is_new)
{
    if (sources->count > SCRIPT_MAX_COUNT) {
        return world_fail(w, WORLD_LIMIT, "a world may have %d scripts at most", SCRIPT_MAX_COUNT);
    }
    script_program *fresh = sources->count > 0 ? program_create(w, sources, is_new) : NULL;
    bool sound = (sources->count == 0 || (fresh != NULL && check_names(w, self->program, fresh))) &&
                 (!is_new || check_none_is_lost(w, self->program, fresh)) && declare_kinds(w, fresh);
    if (!sound) {
        program_destroy(fresh);
        return false;
    }
    replace_commands(w, self, fresh);
    program_destroy(self->program);
    self->program = fresh;
    w->watchdog.can_overrun = fresh != NULL;
    return true;
}

static bool replace_sources(world *w, scripts *self, const script_sources *sources)
{
    if (sources_equal(sources, current_sources(self))) {
        return true;
    }
    if (!take_up(w, self, sources, true)) {
        return false;
    }
    sources_write_rows(sources, self->rows);
    script_events_subscribe(w, self->program);
    return true;
}

// Levels

// What is still attached, as to a persistent entity, keeps its script and those that it requires.
static bool keep_survivors(world *w, const script_program *old, script_sources *sources)
{
    size_t named = sources->count;
    ARRAY_EACH(&old->scripts.entries, entry) {
        if (is_in_use(entry->item) && sources_find(sources, entry->name) == NULL) {
            sources_put(sources, *sources_find(&old->sources, entry->name));
        }
    }
    return sources->count == named || program_add_required(w, sources, &old->sources);
}

static bool load_section(world *w, world_value member)
{
    scripts *self = scripts_of(w);
    script_sources sources = {0};
    bool loaded = sources_read(&sources, member, &w->error) &&
                  (self->program == NULL || keep_survivors(w, self->program, &sources)) &&
                  replace_sources(w, self, &sources);
    sources_free(&sources);
    return loaded;
}

static void write_section(world *w, struct level_export *export, world_writer *member)
{
    sources_describe(current_sources(scripts_of(w)), member, NULL);
}

// Commands

static size_t enable_faulted(world_schema *rows)
{
    size_t count = 0;
    EACH_ROW(rows, slot) {
        world_instance each = {rows, table_id(rows->table, slot)};
        if (behaviour_status(each) == BEHAVIOUR_FAULTED || behaviour_status(each) == BEHAVIOUR_NEW_FAULTED) {
            behaviour_enable(each, true);
            count++;
        }
    }
    return count;
}

static void write_changed(const script_sources *before, const script_sources *after, world_writer *writer)
{
    world_write_array(writer, "changed");
    ARRAY_EACH(after, source) {
        const script_source *old = sources_find(before, blob_text(source->name));
        if (old == NULL || !blob_equal(old->text, source->text)) {
            world_write_text(writer, NULL, blob_text(source->name));
        }
    }
    world_write_end(writer);
}

static const world_field reloaded_data[] = {
    {"changed", WORLD_VALUE, "The names of the scripts that differ.", .shape = WORLD_ARRAY, .required = true},
};

static const event_def reloaded_event = {"script:reloaded", "`reload` has succeeded.", WORLD_FIELDS(reloaded_data)};

static void finish_reload(world *w, const scripts *self, const script_sources *before, world_writer *result)
{
    size_t enabled = 0;
    for (size_t i = 0; self->program != NULL && i < self->program->scripts.entries.count; i++) {
        const script *each = self->program->scripts.entries.items[i].item;
        enabled += enable_faulted(each->kind.rows[SCOPE_WORLD]) + enable_faulted(each->kind.rows[SCOPE_ENTITY]);
    }
    write_changed(before, current_sources(self), result);
    world_write_number(result, "enabled", (double)enabled);
    world_writer data = {0};
    if (events_begin(w, &reloaded_event, &data)) {
        write_changed(before, current_sources(self), &data);
        events_finish(w, &reloaded_event, &data);
    }
}

static bool run_reload(world *w, const world_invocation *call)
{
    scripts *self = call->context;
    if (w->depth > 1 || w->store.loops != NULL) {
        return world_fail(w, WORLD_FORBIDDEN, "scripts cannot be reloaded under running code");
    }
    if (call->params[0].given.bytes == NULL) {
        return world_fail(w, WORLD_INVALID,
                          "the files have not been read; call world_call_with_files, or give `scripts`");
    }
    script_sources before = sources_of_rows(self->rows);
    script_sources after = sources_of_rows(self->rows);
    bool done = (sources_read(&after, call->params[0].value, &w->error) || world_error_within(&w->error, "scripts")) &&
                replace_sources(w, self, &after);
    if (done) {
        finish_reload(w, self, &before, call->result);
    }
    sources_free(&after);
    sources_free(&before);
    return done;
}

static bool run_list(world *w, const world_invocation *call)
{
    sources_describe(current_sources(call->context), call->result, "scripts");
    return true;
}

// The module

static void install(world *w, void *state)
{
    static const world_field fields[] = {
        [SOURCE_NAME] = {.name = "name", .type = WORLD_STRING, .indexed = true, .read_only = true},
        [SOURCE_PATH] = {.name = "path", .type = WORLD_STRING, .read_only = true},
        [SOURCE_TEXT] = {.name = "source", .type = WORLD_STRING, .read_only = true},
    };
    static const world_schema_def def = {.name = "world:scripts", .fields = WORLD_FIELDS(fields)};
    static const level_section section = {"scripts", WORLD_OBJECT, .before = load_section, .write = write_section,
                                          .first = true};
    static const world_field reload_params[] = {
        {"scripts", WORLD_VALUE, "By name, a path or {source}. Default: every script's file.", .shape = WORLD_OBJECT},
    };
    const world_command_def commands[] = {
        {"reload", "Replaces scripts, all or nothing, and keeps their state.", WORLD_FIELDS(reload_params),
         .writes = true, .run = run_reload, .context = state, .changes_commands = true},
        {"scripts", "Lists the scripts, with their paths and sources.", .run = run_list, .context = state},
    };
    ((scripts *)state)->rows = store_add_table(&w->store, &def, NULL);
    level_add_section(w, &section);
    for (size_t i = 0; i < WORLD_COUNT(commands); i++) {
        world_register_command(w, &commands[i]);
    }
    script_events_install(w);
    events_declare(w, &script_error_event);
    events_declare(w, &reloaded_event);
}

static void destroy(void *state)
{
    scripts *self = state;
    program_destroy(self->program);
    registry_free(&self->command_names);
}

static void begin_tick(world *w, void *state)
{
    scripts *self = state;
    if (w->settings.rebuild_scripts && self->program != NULL) {
        bool rebuilt = take_up(w, self, current_sources(self), false);
        INVARIANT(rebuilt);
    }
}

static bool declare(world *w, void *state, const world_snapshot *snapshot)
{
    scripts *self = state;
    snapshot_restore_table(snapshot, self->rows->table);
    if (self->rows->count > SCRIPT_MAX_COUNT) {
        return world_fail(w, WORLD_DAMAGED, "the state has more than %d scripts", SCRIPT_MAX_COUNT);
    }
    script_sources sources = sources_of_rows(self->rows);
    bool declared = sources_equal(&sources, current_sources(self)) || take_up(w, self, &sources, false);
    sources_free(&sources);
    return declared || world_error_at(&w->error, "scripts");
}

const runtime_module script_module = {
    .state_bytes = sizeof(scripts),
    .install = install,
    .destroy = destroy,
    .begin_tick = begin_tick,
    .declare = declare,
};
