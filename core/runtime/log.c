#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"
#include "runtime/runtime.h"

enum { MESSAGE_BYTES = 4096 };

const char *world_log_level_name(world_log_level level)
{
    return level <= WORLD_DEBUG ? "debug" : level == WORLD_INFO ? "info" : level == WORLD_WARNING ? "warning" : "error";
}

uint64_t world_add_sink(world *w, const world_sink_def *def)
{
    log_sink sink = {++w->log.last_id, *def};
    sink.def.scopes = memory_copy_text(def->scopes != NULL ? def->scopes : "*");
    array_push(&w->log.sinks, sink);
    return sink.id;
}

void world_remove_sink(world *w, uint64_t sink)
{
    for (size_t i = 0; i < w->log.sinks.count; i++) {
        if (w->log.sinks.items[i].id == sink) {
            free((void *)w->log.sinks.items[i].def.scopes);
            array_remove(&w->log.sinks, i);
            return;
        }
    }
}

// Sinks may come and go while a line is written, so they are followed by id.
static const log_sink *next_sink(const log_sinks *self, uint64_t after, const world_log_line *line)
{
    ARRAY_EACH(&self->sinks, sink) {
        if (sink->id > after && line->level >= sink->def.level &&
            world_pattern_matches(sink->def.scopes, line->scope)) {
            return sink;
        }
    }
    return NULL;
}

void world_log(world *w, world_log_level level, const char *scope, const char *format, ...)
{
    char message[MESSAGE_BYTES];
    bool in_next_tick = (w->started || w->log.commands > 0) && w->depth > 0 && !w->log.after_tick;
    world_log_line line = {world_tick(w) + in_next_tick, level, text_or_empty(scope), message};
    const log_sink *sink = w->log.writing ? NULL : next_sink(&w->log, 0, &line);
    if (sink == NULL) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    text_mend(message);

    world_error before = w->error;
    w->log.writing = true;
    w->read_only++;
    while (sink != NULL) {
        uint64_t id = sink->id;
        sink->def.write(&line, sink->def.context);
        sink = next_sink(&w->log, id, &line);
    }
    w->read_only--;
    w->log.writing = false;
    w->error = before;
}

void log_free(log_sinks *self)
{
    ARRAY_EACH(&self->sinks, sink) {
        free((void *)sink->def.scopes);
    }
    array_free(&self->sinks);
}
