#include "script/program.h"

#include "base/memory.h"

static const char *label_of(const script_source *source)
{
    return blob_text(source->path != NULL ? source->path : source->name);
}

static const char *find_source(void *context, const char *name, const char **path)
{
    script_program *self = context;
    const script_source *source = sources_find(&self->sources, name);
    if (source == NULL && self->spares != NULL && (source = sources_find(self->spares, name)) != NULL) {
        sources_put(&self->sources, *source);
    }
    if (source == NULL) {
        return NULL;
    }
    *path = label_of(source);
    return blob_text(source->text);
}

static void furnish(lua_State *L)
{
    api_furnish(L);
    script_methods_furnish(L);
}

static bool is_overdue(void *context)
{
    script_program *self = context;
    return self->is_watched && watchdog_is_overdue(self->api.world);
}

static script_program *begin(world *w, const script_sources *sources)
{
    script_program *self = memory_zeroed(1, sizeof *self);
    self->api.world = w;
    w->occasions += !w->stepping && w->log.commands == 0; // a load straight from C
    self->occasion = UINT64_MAX;
    ARRAY_EACH(sources, source) {
        sources_put(&self->sources, *source);
    }
    self->sandbox = sandbox_create(
        &(sandbox_def){.furnish = furnish, .find_source = find_source, .is_overdue = is_overdue, .context = self});
    self->lua = sandbox_state(self->sandbox);
    return self;
}

static bool check_source(const script_source *source, world_error *error)
{
    const char *name = blob_text(source->name);
    size_t size = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./");
    if (size == 0 || name[size] != 0 || size > SCRIPT_MAX_NAME_BYTES) {
        return world_error_set(error, WORLD_INVALID,
                               "\"%.100s\": a script's name is 1 to %d letters, digits and characters of \"_-./\"",
                               name, SCRIPT_MAX_NAME_BYTES);
    }
    return strlen(blob_text(source->text)) <= SCRIPT_MAX_SOURCE_BYTES ||
           world_error_set(error, WORLD_LIMIT, "%.200s: is larger than the limit of %d MiB", label_of(source),
                           SCRIPT_MAX_SOURCE_BYTES >> 20);
}

static int read_module(lua_State *L)
{
    module_read(L, blob_text(((const script_source *)lua_touserdata(L, 1))->name));
    return 0;
}

static bool load(script_program *self, script_source *source, world_error *error)
{
    lua_State *L = self->lua;
    sandbox_begin_tick(self->sandbox);
    lua_pushcfunction(L, read_module);
    lua_pushlightuserdata(L, source);
    if (!sandbox_require(self->sandbox, blob_text(source->name), error)) {
        return false;
    }
    const sandbox_fault *fault = sandbox_call(self->sandbox, 2, 0);
    return fault == NULL || world_error_set(error, WORLD_INVALID, "%.200s: %s", label_of(source), fault->message);
}

static int make_frames(lua_State *L)
{
    script_program *self = sandbox_context(L);
    for (size_t i = 0; i < SCRIPT_MAX_DEPTH; i++) {
        self_make_frame(L, &self->frames[i]);
    }
    lua_rawgeti(L, LUA_REGISTRYINDEX, self->frames[0].self);
    lua_rawgeti(L, LUA_REGISTRYINDEX, self->frames[0].members);
    lua_pushliteral(L, "entity");
    exposure_make(L, &self->exposure);
    return OUTERMOST_COUNT;
}

script_program *program_create(world *w, const script_sources *sources, bool is_new)
{
    ARRAY_EACH(sources, source) {
        if (!check_source(source, &w->error)) {
            return NULL;
        }
    }
    script_program *self = begin(w, sources);
    self->outermost = lua_gettop(self->lua) + 1;
    lua_pushcfunction(self->lua, make_frames);
    const sandbox_fault *fault = sandbox_call(self->sandbox, 0, OUTERMOST_COUNT);
    INVARIANT(fault == NULL);
    self->is_watched = is_new;
    ARRAY_EACH(&self->sources, source) {
        if (!load(self, source, &w->error)) {
            if (sandbox_has_overrun(self->sandbox)) {
                watchdog_note_overrun(w, w->error.message);
            }
            program_destroy(self);
            return NULL;
        }
    }
    self->is_watched = true;
    return self;
}

bool program_add_required(world *w, script_sources *sources, const script_sources *spares)
{
    script_program *trial = begin(w, sources);
    trial->spares = spares;
    trial->is_watched = true;
    bool loaded = true;
    for (size_t i = 0; loaded && i < sources->count; i++) {
        sandbox_begin_tick(trial->sandbox);
        loaded = sandbox_require(trial->sandbox, blob_text(sources->items[i].name), &w->error);
        lua_pop(trial->lua, loaded ? 1 : 0);
    }
    if (!loaded && sandbox_has_overrun(trial->sandbox)) {
        watchdog_note_overrun(w, w->error.message);
    }
    ARRAY_EACH(&trial->sources, source) {
        sources_put(sources, *source);
    }
    program_destroy(trial);
    return loaded;
}

void program_destroy(script_program *self)
{
    if (self == NULL) {
        return;
    }
    sandbox_destroy(self->sandbox);
    ARRAY_EACH(&self->scripts.entries, entry) {
        script *each = entry->item;
        blob_release(each->kind.declaration);
        array_free(&each->listeners);
    }
    registry_free(&self->scripts);
    registry_free(&self->commands);
    sources_free(&self->sources);
    arena_free(&self->memory);
    free(self);
}
