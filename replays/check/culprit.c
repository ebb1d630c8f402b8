#include "replays/check/culprit.h"

#include "base/text.h"

void culprit_describe(const world *w, const world_cause *cause, world_buffer *out)
{
    const char *path = NULL;
    int line = 0;
    world_cause_kind kind = cause->kind == WORLD_CAUSE_BEHAVIOURS ? WORLD_CAUSE_BEHAVIOUR : cause->kind;
    world_buffer_print(out, "%s", world_cause_kind_name(kind));
    if (cause->name != NULL) {
        world_buffer_print(out, " \"%s\"", cause->name);
    }
    if (cause->hook != NULL) {
        world_buffer_print(out, " (%s)", cause->hook);
    }
    if (kind == WORLD_CAUSE_SCRIPT && w != NULL && world_script_where(w, &path, &line)) {
        world_buffer_print(out, " at %s:%d", path, line);
    }
}

static void copy_cut(char *to, size_t size, const char *text)
{
    size_t length = strnlen(text_or_empty(text), size - 1);
    memcpy(to, text_or_empty(text), length);
    to[length] = 0;
}

void culprit_set_mark(culprit_mark *mark, const world_cause *cause)
{
    mark->is_running = cause != NULL;
    if (cause != NULL) {
        mark->kind = cause->kind;
        copy_cut(mark->name, sizeof mark->name, cause->name);
        copy_cut(mark->hook, sizeof mark->hook, cause->hook);
    }
}

void culprit_describe_mark(const culprit_mark *mark, world_buffer *out)
{
    // The process that wrote it may have been writing anywhere.
    culprit_mark kept = *mark;
    kept.name[sizeof kept.name - 1] = kept.hook[sizeof kept.hook - 1] = 0;
    if (kept.is_running) {
        const world_cause cause = {kept.kind, kept.name[0] != 0 ? kept.name : NULL,
                                   kept.hook[0] != 0 ? kept.hook : NULL};
        world_buffer_print(out, ", in ");
        culprit_describe(NULL, &cause, out);
    }
}
