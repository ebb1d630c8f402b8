#include "server/offline/history/causes.h"

void causes_locate(cause_stack *self, const world *w)
{
    cause_frame *top = self->count > 0 ? &self->items[self->count - 1] : NULL;
    if (top != NULL && top->cause->kind == WORLD_CAUSE_SCRIPT) {
        top->place_count = script_trace(w, top->places, CAUSE_MAX_PLACES);
    }
}

void causes_label(cause_stack *self, const world *w)
{
    ARRAY_EACH(self, frame) {
        if (!frame->is_labelled) {
            world_entity entity = frame->cause->entity;
            frame->label = entity != 0 ? entity_label_of(&w->store, entity) : (entity_label){"the world"};
            frame->is_labelled = true;
        }
    }
}

static bool is_kind(const cause_stack *self, size_t index, world_cause_kind kind)
{
    return index < self->count && self->items[index].cause->kind == kind;
}

// The handlers through which scripts are called mean nothing to their authors.
static bool is_of_scripts(const world_cause *cause)
{
    return world_pattern_matches("script:*", cause->name);
}

// Whether the cause within it says all that this one would.
static bool is_implied(const cause_stack *self, size_t index)
{
    switch (self->items[index].cause->kind) {
    case WORLD_CAUSE_TICK:
        return index + 1 < self->count;
    case WORLD_CAUSE_BEHAVIOURS:
    case WORLD_CAUSE_MANAGEMENT:
        return is_kind(self, index + 1, WORLD_CAUSE_BEHAVIOUR);
    case WORLD_CAUSE_SERVICE:
        return is_kind(self, index + 1, WORLD_CAUSE_TIMER);
    case WORLD_CAUSE_HANDLER:
        return is_kind(self, index - 1, WORLD_CAUSE_TIMER);
    case WORLD_CAUSE_DELETION:
        return index + 1 == self->count;
    default:
        return false;
    }
}

static void print_script(const cause_stack *self, size_t index, world_buffer *out)
{
    const cause_frame *frame = &self->items[index];
    for (size_t i = 0; i < frame->place_count; i++) {
        world_buffer_print(out, "%s%s:%d", i > 0 ? " from " : "", frame->places[i].path, frame->places[i].line);
    }
    if (frame->place_count == 0) {
        world_buffer_print(out, "script \"%s\"", frame->cause->name);
    }
    if (frame->cause->entity != 0 && !is_kind(self, index - 1, WORLD_CAUSE_BEHAVIOUR)) {
        world_buffer_print(out, " for %s", frame->label.text);
    }
}

static void print_frame(const cause_stack *self, size_t index, world_buffer *out)
{
    const cause_frame *frame = &self->items[index];
    const world_cause *cause = frame->cause;
    switch (cause->kind) {
    case WORLD_CAUSE_SCRIPT:
        print_script(self, index, out);
        break;
    case WORLD_CAUSE_TICK:
        world_buffer_print(out, "the engine");
        break;
    case WORLD_CAUSE_MANAGEMENT:
        world_buffer_print(out, "object management");
        break;
    case WORLD_CAUSE_REPAIR:
        world_buffer_print(out, "the repair at the end of the tick");
        break;
    case WORLD_CAUSE_BEHAVIOUR:
        world_buffer_print(out, "%s of \"%s\" on %s", cause->hook, cause->name, frame->label.text);
        break;
    case WORLD_CAUSE_DELETION:
        world_buffer_print(out, "the deletion of %s", frame->label.text);
        break;
    case WORLD_CAUSE_LISTENER:
        world_buffer_print(out, "a listener to \"%s\"", cause->event);
        break;
    case WORLD_CAUSE_HANDLER:
        if (is_of_scripts(cause)) {
            world_buffer_print(out, "a handler of \"%s\"", cause->event);
        } else {
            world_buffer_print(out, "handler \"%s\" of \"%s\"", cause->name, cause->event);
        }
        break;
    default:
        if (cause->kind == WORLD_CAUSE_TIMER && is_of_scripts(cause)) {
            world_buffer_print(out, "a timer");
        } else {
            world_buffer_print(out, "%s \"%s\"", world_cause_kind_name(cause->kind), cause->name);
        }
    }
    if (text_or_empty(cause->player)[0] != 0) {
        world_buffer_print(out, " from player \"%s\"", cause->player);
    }
}

void causes_print(const cause_stack *self, world_buffer *out)
{
    const char *joint = "";
    for (size_t i = self->count; i-- > 0;) {
        if (!is_implied(self, i)) {
            world_buffer_print(out, "%s", joint);
            print_frame(self, i, out);
            joint = ", in ";
        }
    }
}

static void write_if_any(world_writer *writer, const char *key, const char *text)
{
    if (text_or_empty(text)[0] != 0) {
        world_write_text(writer, key, text);
    }
}

static void write_place(script_place place, world_writer *writer)
{
    world_write_text(writer, "file", place.path);
    world_write_number(writer, "line", place.line);
}

static void write_places(const cause_frame *frame, world_writer *writer)
{
    if (frame->place_count > 0) {
        write_place(frame->places[0], writer);
    }
    if (frame->place_count > 1) {
        world_write_array(writer, "callers");
        for (size_t i = 1; i < frame->place_count; i++) {
            world_write_object(writer, NULL);
            write_place(frame->places[i], writer);
            world_write_end(writer);
        }
        world_write_end(writer);
    }
}

static void write_origin(const cause_origin *origin, world_writer *writer)
{
    world_write_object(writer, "started");
    world_write_number(writer, "tick", (double)origin->tick);
    world_write_value(writer, "cause", world_writer_value(&origin->cause));
    world_write_end(writer);
}

void causes_write(const cause_stack *self, const cause_origin *origin, world_writer *writer)
{
    world_write_array(writer, NULL);
    for (size_t i = self->count; i-- > 0;) {
        const cause_frame *frame = &self->items[i];
        if (is_implied(self, i)) {
            continue;
        }
        world_write_object(writer, NULL);
        world_write_text(writer, "kind", world_cause_kind_name(frame->cause->kind));
        write_if_any(writer, "name", frame->cause->name);
        write_if_any(writer, "hook", frame->cause->hook);
        write_if_any(writer, "player", frame->cause->player);
        write_if_any(writer, "event", frame->cause->event);
        if (frame->cause->entity != 0) {
            world_write_id(writer, "entity", frame->cause->entity);
        }
        write_places(frame, writer);
        if (frame->cause->kind == WORLD_CAUSE_TIMER && origin != NULL) {
            write_origin(origin, writer);
        }
        world_write_end(writer);
    }
    world_write_end(writer);
}
