#include "server/playback/scan.h"

#include "protocol/inputs_file.h"
#include "protocol/results.h"

static bool admit_item(scan *self)
{
    self->truncated = self->truncated || self->items.buffer.size > SCAN_MAX_BYTES;
    self->count += !self->truncated;
    return !self->truncated;
}

static void list_input(uint64_t tick, const world_request *input, void *context)
{
    scan *self = context;
    if (world_pattern_matches(self->pattern, input->method) && admit_item(self)) {
        inputs_file_describe(tick, input, &self->items);
    }
}

static void list_event(world *w, const world_event *event, void *context)
{
    (void)w;
    scan *self = context;
    if (admit_item(self)) {
        world_write_object(&self->items, NULL);
        results_describe_event(event, &self->items);
        world_write_end(&self->items);
    }
}

// Both are looked up each time, since entities and components come and go.
static void list_sample(scan *self, world *w)
{
    world_property property = world_find_property(w, self->property);
    if (property.schema == NULL) {
        self->unsampled = *world_last_error(w);
    }
    self->found_property = self->found_property || property.schema != NULL;
    world_entity entity = world_resolve(w, self->entity);
    world_write_object(&self->items, NULL);
    world_write_number(&self->items, "tick", (double)world_tick(w));
    if (entity == 0 || property.schema == NULL ||
        !world_describe_property(w, entity, property, &self->items, "value")) {
        world_write_null(&self->items, "value");
    }
    world_write_end(&self->items);
    self->count++;
}

static world_replay_status pass_tick(scan *self, playhead *head, bool lists, world_error *error)
{
    if (self->kind == SCAN_INPUTS) {
        return playhead_skim(head, lists ? list_input : NULL, self, error) ? WORLD_REPLAY_OK : WORLD_REPLAY_FAILED;
    }
    world_listener_id observer = lists ? world_observe(head->world, self->pattern, list_event, self) : 0;
    world_replay_status status = playhead_step(head, error);
    if (lists) {
        world_off(head->world, observer);
    }
    return status;
}

// Inputs and events belong to the making of a tick, so they are listed from the state before it.
static bool looks_at_states(const scan *self)
{
    return self->kind == SCAN_SEEK || self->kind == SCAN_SAMPLES;
}

static bool is_complete(const scan *self)
{
    return self->next > self->to || self->count >= self->limit || self->items.buffer.size >= SCAN_FULL_BYTES ||
           (!looks_at_states(self) && self->next - self->from >= SCAN_MAX_TICKS);
}

static world_replay_status begin(scan *self, playhead *head, world_error *error)
{
    bool lacks_making = !looks_at_states(self) && self->from == world_replay_describe(head->replay)->first_tick;
    self->next = self->from + lacks_making;
    self->begun = true;
    world_write_array(&self->items, NULL);
    return playhead_approach(head, self->next - !looks_at_states(self), error);
}

world_replay_status scan_advance(scan *self, playhead *head, world_error *error)
{
    if (!self->begun) {
        return begin(self, head, error);
    }
    if (is_complete(self)) {
        return WORLD_REPLAY_END;
    }
    if (!looks_at_states(self)) {
        bool lists = head->tick + 1 == self->next;
        self->next += lists;
        return pass_tick(self, head, lists, error);
    }
    if (head->tick < self->next) {
        return playhead_step(head, error);
    }
    if (self->kind == SCAN_SAMPLES) {
        list_sample(self, head->world);
    }
    self->next += self->every;
    return is_complete(self) ? WORLD_REPLAY_END : playhead_approach(head, self->next, error);
}

bool scan_finish(scan *self, world_writer *result, world_error *error)
{
    static const char *const keys[] = {[SCAN_INPUTS] = "inputs", [SCAN_EVENTS] = "events", [SCAN_SAMPLES] = "samples"};
    if (self->unsampled.reason != WORLD_OK && !self->found_property) {
        *error = self->unsampled;
        return world_error_within(error, "property");
    }
    world_write_end(&self->items);
    world_write_value(result, keys[self->kind], world_writer_value(&self->items));
    if (self->next <= self->to) {
        world_write_number(result, "next", (double)self->next);
    }
    if (self->truncated) {
        world_write_boolean(result, "truncated", true);
    }
    return true;
}

void scan_free(scan *self)
{
    world_writer_free(&self->items);
}
