#include "server/offline/history/story.h"

#include <inttypes.h>
#include <world/json.h>

#include "base/text.h"
#include "protocol/log_file.h"
#include "server/offline/history/portrait.h"

enum { LONGEST_VALUE_BYTES = 160 };

static change_side last_side(story_run *run)
{
    if (run->count == 1) {
        return run->first.after;
    }
    return (change_side){{run->last_value.size > 0 ? run->last_value.bytes : NULL},
                         run->last_label.size > 0 ? world_buffer_text(&run->last_label) : NULL};
}

// Writing

static void write_json(story_run *run)
{
    static const char *const kinds[] = {"present", "created", "named", "deleted", "added", "removed", "set"};
    const change *first = &run->first;
    world_writer line = {0};
    world_write_object(&line, NULL);
    world_write_number(&line, "tick", (double)first->tick);
    if (run->count > 1) {
        world_write_number(&line, "lastTick", (double)run->last_tick);
        world_write_number(&line, "count", (double)run->count);
    }
    world_write_id(&line, "entity", first->entity);
    world_write_text(&line, "change", kinds[first->kind]);
    if (first->property[0] != 0) {
        world_write_text(&line, "property", first->property);
    }
    world_write_value(&line, "old", first->before.value);
    world_write_value(&line, "new", last_side(run).value);
    if (first->ancestor != 0) {
        world_write_id(&line, "ancestor", first->ancestor);
    }
    world_write_value(&line, "cause", first->cause);
    world_write_end(&line);
    log_file_write_json(stdout, world_writer_value(&line));
    world_writer_free(&line);
}

static void print_side(change_side side, world_buffer *out)
{
    size_t start = out->size;
    if (side.label != NULL) {
        world_buffer_print(out, "%s", side.label);
    } else {
        world_json_print(side.value, out);
    }
    if (out->size - start > LONGEST_VALUE_BYTES) {
        out->size = start + text_valid_prefix((const char *)out->bytes + start, LONGEST_VALUE_BYTES);
        world_buffer_print(out, "…");
    }
}

// Changes of the same ticks and cause share one.
static void write_heading(story *self, const story_run *run)
{
    world_buffer heading = {0};
    if (run->last_tick > run->first.tick) {
        world_buffer_print(&heading, "ticks %" PRIu64 " to %" PRIu64, run->first.tick, run->last_tick);
    } else {
        world_buffer_print(&heading, "tick %" PRIu64, run->first.tick);
    }
    if (run->first.cause_text[0] != 0) {
        world_buffer_print(&heading, ", by %s", run->first.cause_text);
    }
    size_t first_line_size = heading.size;
    world_buffer_print(&heading, "%s", run->first.origin_text);
    if (!text_equal(world_buffer_text(&heading), world_buffer_text(&self->heading))) {
        if (self->heading.size > 0) {
            putchar('\n');
        }
        self->heading.size = 0;
        world_buffer_append(&self->heading, heading.bytes, heading.size);
        heading.size = first_line_size;
        log_file_write_text(stdout, &heading);
        if (run->first.origin_text[0] != 0) {
            heading.size = 0;
            world_buffer_print(&heading, "  (%s)", run->first.origin_text);
            log_file_write_text(stdout, &heading);
        }
    }
    world_buffer_free(&heading);
}

static void write_text(story *self, story_run *run)
{
    const change *first = &run->first;
    write_heading(self, run);
    world_buffer line = {0};
    if (first->property[0] == 0) {
        world_buffer_print(&line, "    %s", first->summary);
    } else {
        const char *sign = first->kind == CHANGE_ADDED ? "+" : first->kind == CHANGE_REMOVED ? "-" : " ";
        world_buffer_print(&line, "  %s %s  ", sign, first->property);
        size_t named_size = line.size;
        if (first->kind == CHANGE_SET) {
            print_side(first->before, &line);
            world_buffer_print(&line, " → ");
        }
        print_side(first->kind == CHANGE_REMOVED ? first->before : last_side(run), &line);
        line.size -= line.size == named_size ? strlen("  ") : 0;
    }
    if (run->count > 1) {
        world_buffer_print(&line, "  (%" PRIu64 " changes)", run->count);
    }
    log_file_write_text(stdout, &line);
    world_buffer_free(&line);
}

static void write_runs(story *self)
{
    ARRAY_EACH(&self->runs, run) {
        if (!self->is_held && self->json) {
            write_json(run);
        } else if (!self->is_held) {
            write_text(self, run);
        }
        world_buffer_free(&run->last_value);
        world_buffer_free(&run->last_label);
    }
    self->runs.count = 0;
    arena_clear(&self->memory);
}

// Folding

static bool extend(story *self, const change *next)
{
    ARRAY_EACH(&self->open, index) {
        story_run *run = &self->runs.items[*index];
        if (next->kind == CHANGE_SET && run->last_tick + 1 >= next->tick &&
            text_equal(run->first.property, next->property) && text_equal(run->first.cause_text, next->cause_text)) {
            run->last_tick = next->tick;
            run->count++;
            run->last_value.size = run->last_label.size = 0;
            world_buffer_append(&run->last_value, next->after.value.bytes, world_value_size(next->after.value));
            world_buffer_print(&run->last_label, "%s", text_or_empty(next->after.label));
            return true;
        }
    }
    return false;
}

// Another cause's change ends a property's runs, so that the values on both sides of it are seen. It spares those that
// began in its own tick, or two causes that take turns in every tick would never fold.
static void close_runs_before(story *self, const change *next)
{
    size_t kept = 0;
    ARRAY_EACH(&self->open, index) {
        const story_run *run = &self->runs.items[*index];
        bool interrupted = (run->first.tick < next->tick || next->kind != CHANGE_SET) &&
                           portrait_is_within(run->first.property, next->property);
        if (run->last_tick + 1 >= next->tick && !interrupted) {
            self->open.items[kept++] = *index;
        }
    }
    self->open.count = kept;
}

static change_side keep_side(arena *memory, change_side side)
{
    return (change_side){arena_copy_value(memory, side.value), arena_copy_text(memory, side.label)};
}

void story_add(story *self, const change *next)
{
    if (extend(self, next)) {
        return;
    }
    close_runs_before(self, next);
    if (self->open.count == 0 && !self->is_held) {
        write_runs(self);
    }
    change kept = *next;
    kept.property = arena_copy_text(&self->memory, next->property);
    kept.summary = arena_copy_text(&self->memory, next->summary);
    kept.before = keep_side(&self->memory, next->before);
    kept.after = keep_side(&self->memory, next->after);
    kept.cause_text = arena_copy_text(&self->memory, next->cause_text);
    kept.origin_text = arena_copy_text(&self->memory, next->origin_text);
    kept.cause = arena_copy_value(&self->memory, next->cause);
    if (next->kind == CHANGE_SET && !self->unfolded) {
        array_push(&self->open, self->runs.count);
    }
    array_push(&self->runs, (story_run){kept, next->tick, 1});
}

void story_finish(story *self)
{
    write_runs(self);
    array_free(&self->runs);
    array_free(&self->open);
    arena_free(&self->memory);
    world_buffer_free(&self->heading);
}
