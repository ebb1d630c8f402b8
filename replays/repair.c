// A record passes only at its own offset, so a keyframe that is found by trying every byte is a true one.

#include "replays/repair.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "replays/gaps.h"
#include "replays/recorder.h"
#include "replays/state.h"

enum { SALT_OFFSET = 16, MAX_KEYFRAME_BYTES = 4096, BLOCK_BYTES = 1 << 20 };

// Searching

typedef struct sighting {
    format_keyframe keyframe;
    uint64_t next_offset; // 0 if there is none
} sighting;

// The size is looked at first, so that a chance byte never has much of the file checked.
static bool could_be_keyframe(const uint8_t *head, size_t size)
{
    bytes_reader reader = bytes_reader_of(head + 1, size - 1);
    return head[0] == RECORD_KEYFRAME && bytes_take_varint(&reader) <= MAX_KEYFRAME_BYTES;
}

static bool find_keyframe(source *file, uint64_t offset, sighting *seen, world_error *error)
{
    seen->next_offset = 0;
    for (; offset + FORMAT_MAX_HEAD_BYTES <= file->size_bytes; offset++) {
        const uint8_t *head = source_bytes(file, offset, FORMAT_MAX_HEAD_BYTES, error);
        if (head == NULL) {
            return false;
        }
        record found;
        if (could_be_keyframe(head, FORMAT_MAX_HEAD_BYTES) && source_record(file, offset, &found, error) &&
            format_take_keyframe(&found.payload, offset, &seen->keyframe)) {
            seen->next_offset = found.next_offset;
            break;
        }
    }
    return true;
}

// The first keyframe with a sound state whose ticks begin beyond `offset`.
static bool find_next(repair *self, uint64_t offset, world_error *error)
{
    source *file = &self->input->file;
    sighting seen = {.next_offset = offset};
    record state;
    do {
        if (!find_keyframe(file, seen.next_offset, &seen, error)) {
            return false;
        }
        self->has_next = seen.next_offset != 0;
        self->last_tick = self->has_next && seen.keyframe.tick > self->last_tick ? seen.keyframe.tick : self->last_tick;
    } while (self->has_next &&
             (seen.keyframe.read_on <= offset || !source_record(file, seen.keyframe.state_offset, &state, error)));
    self->next = seen.keyframe;
    return true;
}

// Opening

// The rate and seed are in every state too. The plug-ins' names are not.
static bool rebuild_header(repair *self, world_error *error)
{
    world_replay *input = self->input;
    record found;
    world_writer host_value = {0};
    world_snapshot *state = source_record(&input->file, self->next.state_offset, &found, error)
                                ? state_unpack(found.payload, self->next.state_bytes, &host_value, error)
                                : NULL;
    world *w = state != NULL ? world_create(&(world_settings){0}, error) : NULL;
    bool rebuilt = w != NULL && world_restore(w, state);
    if (rebuilt) {
        recorder_write_header(&input->header, w, &(recorder_lineage){0});
        input->info.header = world_writer_value(&input->header);
        input->info.rules = world_rules(w);
        self->first_tick = self->next.number > 0 ? self->next.links[0].tick : self->next.tick;
    } else if (w != NULL) {
        *error = *world_last_error(w);
    }
    world_destroy(w);
    world_snapshot_release(state);
    world_writer_free(&host_value);
    return rebuilt || world_error_at(error, "its header is damaged, and a state cannot stand in for it");
}

// The first state follows the header, which says the rest of what its keyframe would.
static void rebuild_first_keyframe(repair *self)
{
    world_replay *input = self->input;
    record state;
    world_error ignored;
    if (!source_record(&input->file, input->body_offset, &state, &ignored) || state.kind != RECORD_STATE) {
        return;
    }
    format_keyframe first = {.tick = input->info.first_tick,
                             .time_ms = input->info.started_ms,
                             .read_on = state.offset,
                             .state_offset = state.offset,
                             .state_bytes = state_claimed_bytes(state.payload)};
    if (replay_restore_keyframe(input, self->world, &first, &ignored) && world_tick(self->world) == first.tick) {
        first.hash = world_hash(self->world);
        self->next = first;
        self->has_next = true;
    }
}

static bool survey(repair *self, world_error *error)
{
    world_replay *input = self->input;
    source *file = &input->file;
    world_error refusal = {0};
    if (!replay_read_preamble(input, &refusal)) {
        bool may_have_salt = refusal.reason != WORLD_UNSUPPORTED && file->size_bytes >= FORMAT_PREAMBLE_BYTES;
        const uint8_t *salt = may_have_salt ? source_bytes(file, SALT_OFFSET, sizeof file->salt, &refusal) : NULL;
        if (salt == NULL) {
            *error = refusal;
            return false;
        }
        file->salt = bytes_load_u64(salt);
    }
    self->lacks_header = refusal.reason != WORLD_OK || !replay_read_header(input, error);
    record mark;
    if (!source_last_mark(file, &mark, error)) {
        return false;
    }
    self->first_tick = input->info.first_tick;
    self->last_tick = mark.kind != 0 ? format_take_mark(&mark.payload).tick : 0;
    if (!find_next(self, FORMAT_PREAMBLE_BYTES, error)) {
        return false;
    }
    if (!self->lacks_header && (!self->has_next || self->next.number > 0)) {
        rebuild_first_keyframe(self);
    }
    if (!self->has_next) {
        return world_error_set(error, WORLD_DAMAGED, "nothing can be saved: %.300s",
                               refusal.reason != WORLD_OK ? refusal.message : "it holds no whole state");
    }
    return !self->lacks_header || rebuild_header(self, error);
}

bool repair_open(repair *self, const char *path, world *w, world_error *error)
{
    *self = (repair){.input = memory_zeroed(1, sizeof *self->input), .world = w};
    self->input->name = memory_copy_text(text_equal(path, "-") ? "standard input" : path);
    return (source_open(&self->input->file, path, error) && survey(self, error)) ||
           world_error_at(error, "%s", self->input->name);
}

void repair_close(repair *self)
{
    world_replay_close(self->input);
}

// Copying

// From an offset on, records lie this much further into the copy, modulo 2^64.
typedef struct shift {
    uint64_t from, by;
} shift;

typedef struct copier {
    source *input;
    appender output;
    world_buffer payload;
    ARRAY(shift) shifts;
    format_mark place; // in the output
    format_keyframe last_keyframe;
    format_keyframe last_original; // the same, as the input has it
    gaps_prover prover;
} copier;

static void note_shift(copier *self, uint64_t offset)
{
    uint64_t by = appender_offset(&self->output) - offset;
    if (self->shifts.count == 0 || self->shifts.items[self->shifts.count - 1].by != by) {
        array_push(&self->shifts, (shift){offset, by});
    }
}

// An offset among bytes that were left out goes to what follows them.
static uint64_t shifted(const copier *self, uint64_t offset)
{
    const shift *at = &self->shifts.items[self->shifts.count - 1];
    uint64_t limit = UINT64_MAX;
    for (; at > self->shifts.items && at->from > offset; at--) {
        limit = at->from + at->by;
    }
    return offset + at->by < limit ? offset + at->by : limit;
}

static void copy_as_it_is(copier *self, const record *found)
{
    appender_add(&self->output, found->kind, found->payload.at, (size_t)(found->payload.end - found->payload.at));
}

// Leaves out one whose state is damaged.
static void copy_keyframe(copier *self, format_keyframe keyframe)
{
    record state;
    world_error ignored;
    if (!source_record(self->input, keyframe.state_offset, &state, &ignored)) {
        return;
    }
    self->last_original = keyframe;
    keyframe.number = 0;
    if (self->place.keyframe != 0) {
        format_link_keyframe(&keyframe, &self->last_keyframe, self->place.keyframe);
    }
    keyframe.state_offset = appender_offset(&self->output);
    keyframe.read_on = self->place.keyframe != 0 ? shifted(self, keyframe.read_on) : keyframe.state_offset;
    copy_as_it_is(self, &state);
    self->payload.size = 0;
    format_put_keyframe(&self->payload, &keyframe);
    self->place.keyframe = appender_offset(&self->output);
    self->last_keyframe = keyframe;
    appender_add(&self->output, RECORD_KEYFRAME, self->payload.bytes, self->payload.size);
}

static void copy_record(copier *self, record *found)
{
    format_keyframe keyframe;
    switch (found->kind) {
    case RECORD_STATE:
    case RECORD_SYNC:
    case RECORD_END:
        break;
    case RECORD_KEYFRAME:
        if (format_take_keyframe(&found->payload, found->offset, &keyframe) &&
            keyframe.tick > self->last_keyframe.tick && keyframe.read_on >= self->shifts.items[0].from) {
            copy_keyframe(self, keyframe);
        }
        break;
    default:
        self->place.tick += found->kind == RECORD_SEAL;
        copy_as_it_is(self, found);
    }
}

// Moves `offset` past a bad record if that costs no tick, and otherwise ends the stretch.
static bool cross_gap(copier *self, uint64_t *offset, repair_stretch *saved, world_error *error)
{
    record next;
    if (!gaps_find_end(self->input, *offset, &next, error)) {
        return false;
    }
    format_keyframe keyframe;
    if (next.kind == RECORD_KEYFRAME && format_take_keyframe(&next.payload, next.offset, &keyframe) &&
        keyframe.state_offset == *offset) {
        saved->lost_states++;
        *offset = next.next_offset;
    } else if (next.kind != 0 && gaps_prove_harmless(&self->prover, &self->last_original, *offset)) {
        saved->bridged++;
        *offset = next.offset;
    } else {
        saved->broken_at = *offset;
    }
    return true;
}

static bool copy_stretch(copier *self, uint64_t offset, repair_stretch *saved, world_error *error)
{
    while (offset < self->input->size_bytes && saved->broken_at == 0) {
        note_shift(self, offset);
        record found;
        if (source_record(self->input, offset, &found, error)) {
            copy_record(self, &found);
            offset = found.next_offset;
        } else if (error->reason != WORLD_DAMAGED || !cross_gap(self, &offset, saved, error)) {
            return false;
        }
        if (self->output.pending.size >= BLOCK_BYTES && !appender_write(&self->output, error)) {
            return false;
        }
    }
    return true;
}

static void copy_header(copier *self, const world_replay_info *info, const format_keyframe *first)
{
    world_writer header = {0};
    world_write_object(&header, NULL);
    WORLD_EACH_ITEM(info->header, member) {
        bool is_lineage = text_equal(member.key, "previous") || text_equal(member.key, "sealed") ||
                          text_equal(member.key, "setAside");
        if (text_equal(member.key, "firstTick")) {
            world_write_number(&header, member.key, (double)first->tick);
        } else if (text_equal(member.key, "started")) {
            world_write_number(&header, member.key, (double)first->time_ms);
        } else if (!is_lineage || first->number == 0) {
            world_write_value(&header, member.key, member.value);
        }
    }
    world_write_end(&header);
    format_put_preamble(&self->output.pending,
                        (format_preamble){WORLD_RECORDING_FORMAT, info->rules, self->output.salt});
    appender_add(&self->output, RECORD_HEADER, header.buffer.bytes, header.buffer.size);
    world_writer_free(&header);
}

static bool write_stretch(const repair *self, copier *copy, repair_stretch *saved, world_error *error)
{
    appender *output = &copy->output;
    copy_header(copy, &self->input->info, &self->next);
    copy_keyframe(copy, self->next);
    if (!copy_stretch(copy, self->next.read_on, saved, error)) {
        return false;
    }
    saved->last_tick = copy->place.tick;
    copy->place.offset = appender_offset(output);
    format_put_mark(&output->pending, output->salt, copy->place.offset, RECORD_END, copy->place);
    return appender_write(output, error) && appender_sync(output, error);
}

bool repair_save_next(repair *self, const char *path, bool overwrite, repair_stretch *saved, world_error *error)
{
    *saved = (repair_stretch){.first_tick = self->next.tick};
    copier copy = {.input = &self->input->file, .place.tick = self->next.tick, .prover = {self->input, self->world}};
    bool opened = appender_open(&copy.output, path, overwrite ? APPENDER_OVERWRITE : APPENDER_CREATE, error);
    bool written = opened && appender_draw_salt(&copy.output, error) && write_stretch(self, &copy, saved, error);
    if (opened && !written && copy.output.regular) {
        (void)unlink(path);
    }
    appender_close(&copy.output);
    world_buffer_free(&copy.payload);
    array_free(&copy.shifts);
    if (!written) {
        return world_error_at(error, "%s", path);
    }
    self->last_tick = saved->last_tick > self->last_tick ? saved->last_tick : self->last_tick;
    self->has_next = false;
    return saved->broken_at == 0 || find_next(self, saved->broken_at, error) ||
           world_error_at(error, "%s", self->input->name);
}
