#include "server/offline/history/witness.h"

#include <inttypes.h>
#include <world/diff.h>
#include <world/json.h>

#include "runtime/diff_values.h"
#include "runtime/timer.h"
#include "store/index.h"

// Telling

static void note_cause(witness *self)
{
    world_id timer = timer_firing(self->world);
    const cause_origin *origin = origins_find(&self->origins, timer);
    self->cause_text.size = self->origin_text.size = 0;
    world_writer_clear(&self->cause);
    if (self->causes.count > 0) {
        causes_label(&self->causes, self->world);
        causes_print(&self->causes, &self->cause_text);
        causes_write(&self->causes, origin, &self->cause);
    }
    if (origin != NULL) {
        world_buffer_print(&self->origin_text, "the timer was started at tick %" PRIu64 ", by %.*s", origin->tick,
                           (int)origin->text.size, (const char *)origin->text.bytes);
    } else if (timer != 0) {
        world_buffer_print(&self->origin_text, "the timer was already running at tick %" PRIu64, self->first_tick);
    }
}

static void tell(witness *self, change next)
{
    if (self->causes.count == 0 && next.kind == CHANGE_ADDED) {
        next.kind = CHANGE_PRESENT;
    }
    next.tick = self->tick;
    next.entity = self->entity;
    next.cause_text = world_buffer_text(&self->cause_text);
    next.origin_text = world_buffer_text(&self->origin_text);
    next.cause = self->causes.count > 0 ? world_writer_value(&self->cause) : (world_value){0};
    story_add(self->story, &next);
}

static void tell_sides(witness *self, const char *property, change_side before, change_side after)
{
    change_kind kind = before.value.bytes == NULL  ? CHANGE_ADDED
                       : after.value.bytes == NULL ? CHANGE_REMOVED
                                                   : CHANGE_SET;
    tell(self, (change){.kind = kind, .property = property, .before = before, .after = after});
}

static bool tell_difference(const world_difference *found, void *context)
{
    witness *self = context;
    if (portrait_is_within(found->property, self->property) || portrait_is_within(self->property, found->property)) {
        tell_sides(self, found->property, (change_side){found->a}, (change_side){found->b});
    }
    return true;
}

static change_side side_of(const portrait_field *field)
{
    return field != NULL ? (change_side){field->value, field->label} : (change_side){0};
}

// People are shown only the fields that differ from their defaults.
static void tell_whole_part(witness *self, const portrait_part *part, bool is_added)
{
    world_writer all = {0};
    world_writer brief = {0};
    world_write_object(&all, NULL);
    world_write_object(&brief, NULL);
    for (size_t i = 0; i < part->field_count; i++) {
        const char *name = part->fields[i].address + strlen(part->name) + 1;
        world_write_value(&all, name, part->fields[i].value);
        world_write_value(&brief, name, part->fields[i].is_default ? (world_value){0} : part->fields[i].value);
    }
    world_write_end(&all);
    world_write_end(&brief);
    world_buffer label = {0};
    if (world_value_count(world_writer_value(&brief)) > 0) {
        world_json_print(world_writer_value(&brief), &label);
    }
    change_side sides[2] = {0};
    sides[is_added] = (change_side){world_writer_value(&all), world_buffer_text(&label)};
    tell_sides(self, part->name, sides[0], sides[1]);
    world_buffer_free(&label);
    world_writer_free(&brief);
    world_writer_free(&all);
}

// Comparing

static const portrait_part *find_part(const portrait *within, const portrait_part *like)
{
    ARRAY_EACH(&within->parts, part) {
        if (part->kind == like->kind && part->row == like->row && text_equal(part->name, like->name)) {
            return part;
        }
    }
    return NULL;
}

// A reloaded script may have other fields than before.
static const portrait_field *find_field(const portrait_part *part, const char *address, size_t likely)
{
    for (size_t i = 0; part != NULL && i < part->field_count; i++) {
        const portrait_field *field = &part->fields[(likely + i) % part->field_count];
        if (text_equal(field->address, address)) {
            return field;
        }
    }
    return NULL;
}

static void compare_fields(witness *self, const portrait_field *before, const portrait_field *after)
{
    if (before != NULL && world_value_equal(before->value, after->value)) {
        return;
    }
    if (before != NULL && after->is_free_form) {
        diff_values(&(world_difference){.property = after->address, .a = before->value, .b = after->value},
                    tell_difference, self);
    } else {
        tell_sides(self, after->address, side_of(before), side_of(after));
    }
}

// One of the two may be NULL.
static void compare_parts(witness *self, const portrait_part *before, const portrait_part *after)
{
    const portrait_part *either = after != NULL ? after : before;
    bool is_its_field = either->field_count == 1 && text_equal(either->fields[0].address, either->name);
    if ((before == NULL || after == NULL) && either->is_whole && !is_its_field) {
        tell_whole_part(self, either, after != NULL);
        return;
    }
    bool skips_defaults = before == NULL && either->kind == PART_OWN && self->property[0] == 0;
    for (size_t i = 0; after != NULL && i < after->field_count; i++) {
        if (!skips_defaults || !after->fields[i].is_default) {
            compare_fields(self, find_field(before, after->fields[i].address, i), &after->fields[i]);
        }
    }
    for (size_t i = 0; before != NULL && i < before->field_count; i++) {
        if (find_field(after, before->fields[i].address, i) == NULL) {
            tell_sides(self, before->fields[i].address, side_of(&before->fields[i]), (change_side){0});
        }
    }
}

static void compare(witness *self)
{
    portrait_take(&self->present, self->world, self->entity, self->property);
    ARRAY_EACH(&self->last.parts, part) {
        if (find_part(&self->present, part) == NULL) {
            compare_parts(self, part, NULL);
        }
    }
    ARRAY_EACH(&self->present.parts, part) {
        compare_parts(self, find_part(&self->last, part), part);
    }
    portrait spare = self->last;
    self->last = self->present;
    self->present = spare;
}

// Coming and going

static world_entity search(witness *self)
{
    store *state = &self->world->store;
    if (self->id != 0 && entity_exists(state, self->id)) {
        return self->id;
    }
    if (self->is_confused || (entity_with_key(state, self->wanted) == 0 &&
                              index_next_text(entity_column(state, ENTITY_NAME), self->wanted, 0) == NO_SLOT)) {
        return 0;
    }
    world_entity found = entity_lookup(state, self->wanted, &self->confusion);
    self->is_confused = found == 0;
    return found;
}

static void tell_of_entity(witness *self, change_kind kind, const char *words, const cause_frame *ancestor)
{
    world_buffer summary = {0};
    world_buffer_print(&summary, "%s %s%s", self->label.text, words, ancestor != NULL ? ancestor->label.text : "");
    tell(self, (change){.kind = kind,
                        .property = "",
                        .summary = world_buffer_text(&summary),
                        .ancestor = ancestor != NULL ? ancestor->cause->entity : 0});
    world_buffer_free(&summary);
}

static void greet(witness *self, bool may_be_new)
{
    self->has_met = true;
    self->label = entity_label_of(&self->world->store, self->entity);
    if (self->causes.count == 0) {
        tell_of_entity(self, CHANGE_PRESENT, "is there", NULL);
    } else if (may_be_new) {
        tell_of_entity(self, CHANGE_CREATED, "is created", NULL);
    } else {
        tell_of_entity(self, CHANGE_NAMED, "is now the one of this name", NULL);
    }
    self->last.parts.count = 0;
    self->sketch.cells.count = 0;
    portrait_sketch_update(&self->sketch, self->world, self->entity, self->property);
    compare(self);
}

static bool is_deleting(const witness *self)
{
    return self->causes.items[self->causes.count - 1].cause->kind == WORLD_CAUSE_DELETION;
}

static void take_leave(witness *self)
{
    const cause_frame *top = &self->causes.items[self->causes.count - 1];
    if (is_deleting(self) && top->cause->entity != self->entity) {
        tell_of_entity(self, CHANGE_DELETED, "is deleted with its ancestor, ", top);
    } else {
        tell_of_entity(self, CHANGE_DELETED, "is deleted", NULL);
    }
    self->entity = 0;
}

// Puts whatever has changed down to the innermost cause. `in_script` says that a script's line is still running.
static void look(witness *self, bool in_script)
{
    world *w = self->world;
    bool restructured = self->searched_at != w->store.structure_epoch;
    self->searched_at = w->store.structure_epoch;
    bool is_gone = self->entity != 0 && restructured && !entity_exists(&w->store, self->entity);
    world_entity found = self->entity == 0 || is_gone ? search(self) : 0;
    if (!is_gone && found == 0 &&
        (self->entity == 0 || !portrait_sketch_update(&self->sketch, w, self->entity, self->property))) {
        return;
    }
    if (in_script) {
        causes_locate(&self->causes, w);
    }
    note_cause(self);
    // A deletion makes nothing, so a namesake that comes to light by one is older.
    bool may_be_new = restructured && !(is_gone && is_deleting(self));
    if (is_gone) {
        take_leave(self);
    }
    if (found != 0) {
        self->entity = found;
        greet(self, may_be_new);
    } else if (!is_gone) {
        self->label = entity_label_of(&w->store, self->entity);
        compare(self);
    }
}

// The probe

// Whether nothing can have changed since the last look.
static bool follows_at_once(const world_cause *cause, const cause_stack *outer)
{
    world_cause_kind around = outer->items[outer->count - 1].cause->kind;
    return around == WORLD_CAUSE_BEHAVIOURS || (cause->kind == WORLD_CAUSE_SCRIPT && around == WORLD_CAUSE_BEHAVIOUR);
}

static void enter(world *w, const world_cause *cause, void *context)
{
    witness *self = context;
    if (self->causes.count > 0 && !follows_at_once(cause, &self->causes)) {
        causes_locate(&self->causes, w);
        look(self, false);
    }
    array_reserve(&self->causes, self->causes.count + 1);
    cause_frame *frame = &self->causes.items[self->causes.count++];
    frame->cause = cause;
    frame->place_count = 0;
    frame->is_labelled = false;
    if (cause->kind == WORLD_CAUSE_DELETION) {
        causes_label(&self->causes, w);
    }
}

static void leave(world *w, const world_cause *cause, void *context)
{
    witness *self = context;
    self->causes.items[self->causes.count - 1].place_count = 0;
    look(self, false);
    if (--self->causes.count == 0) {
        self->sketch.settled_at = w->store.clock;
    }
}

static void script_wrote(world *w, void *context)
{
    look(context, true);
}

static void timer_started(world *w, world_id timer, void *context)
{
    witness *self = context;
    if (self->causes.count > 0) {
        causes_locate(&self->causes, w);
        causes_label(&self->causes, w);
        origins_note(&self->origins, timer, self->tick, &self->causes);
    }
}

void witness_begin(witness *self, world *w)
{
    self->world = w;
    self->tick = self->first_tick = world_tick(w);
    self->id = self->wanted[strspn(self->wanted, "0123456789")] == 0 ? strtoull(self->wanted, NULL, 10) : 0;
    look(self, false);
    world_set_probe(w, &(world_probe_def){enter, leave, script_wrote, self, .detailed = true});
    timer_observe(w, timer_started, self);
}

void witness_free(witness *self)
{
    if (self->world != NULL) {
        world_set_probe(self->world, NULL);
        timer_observe(self->world, NULL, NULL);
    }
    array_free(&self->sketch.cells);
    portrait_free(&self->last);
    portrait_free(&self->present);
    array_free(&self->causes);
    origins_free(&self->origins);
    world_buffer_free(&self->cause_text);
    world_buffer_free(&self->origin_text);
    world_writer_free(&self->cause);
}
