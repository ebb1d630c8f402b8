#include <inttypes.h>
#include <world/json.h>

#include "protocol/stream/frame.h"
#include "protocol/stream/leaves.h"

static const char *name_of(const frame *self, const part *each)
{
    return self->picture->sources.items[each->source].name;
}

static void write_changed_leaves(frame *self, const part *changed)
{
    const char *keys[LEAVES_MAX_DEPTH];
    size_t open = 0;
    leaf_walk walk;
    leaves_begin(&walk, (world_value){changed->bytes});
    world_write_object(&self->writer, name_of(self, changed));
    for (size_t leaf = 0; leaves_next(&walk); leaf += walk.is_leaf) {
        for (; open > walk.depth; open--) {
            world_write_end(&self->writer);
        }
        keys[walk.depth] = walk.key;
        if (walk.is_leaf && changed->leaves[leaf] > self->since) {
            for (; open < walk.depth; open++) {
                world_write_object(&self->writer, keys[open]); // NOLINT(clang-analyzer-core.CallAndMessage)
            }
            world_write_value(&self->writer, walk.key, walk.value);
        }
    }
    for (size_t i = 0; i <= open; i++) {
        world_write_end(&self->writer);
    }
}

static void write_pose(world_writer *writer, const world_transform *from, const world_transform *to)
{
    world_write_object(writer, "transform");
    if (from == NULL || POSE_DIFFERS(from, to, position)) {
        world_write_floats(writer, "position", (const float[]){to->position.x, to->position.y, to->position.z}, 3);
    }
    if (from == NULL || POSE_DIFFERS(from, to, rotation)) {
        const world_quat turn = to->rotation;
        world_write_floats(writer, "rotation", (const float[]){turn.x, turn.y, turn.z, turn.w}, 4);
    }
    if (from == NULL || POSE_DIFFERS(from, to, scale)) {
        world_write_floats(writer, "scale", (const float[]){to->scale.x, to->scale.y, to->scale.z}, 3);
    }
    world_write_end(writer);
}

static void write_steps(frame *self, const frame_record *record, wire_action action, const char *key)
{
    bool has_pose = record->to != NULL && action == (record->from == NULL ? WIRE_PUT : WIRE_CHANGE);
    bool has_any = has_pose;
    ARRAY_EACH(&record->steps, step) {
        has_any |= step->action == action;
    }
    if (!has_any) {
        return;
    }
    (action == WIRE_REMOVE ? world_write_array : world_write_object)(&self->writer, key);
    if (has_pose) {
        write_pose(&self->writer, record->from, record->to);
    }
    ARRAY_EACH(&record->steps, step) {
        if (step->action != action) {
            continue;
        }
        if (action == WIRE_PUT) {
            world_write_value(&self->writer, name_of(self, step->part), (world_value){step->part->bytes});
        } else if (action == WIRE_CHANGE) {
            write_changed_leaves(self, step->part);
        } else {
            world_write_text(&self->writer, NULL, name_of(self, step->part));
        }
    }
    world_write_end(&self->writer);
}

void frame_add_json(frame *self, const frame_record *record)
{
    world_writer *writer = &self->writer;
    world_writer_clear(writer);
    world_write_object(writer, NULL);
    world_write_number(writer, "id", (double)record->id);
    if (record->fresh) {
        world_write_boolean(writer, "fresh", true);
    }
    WORLD_EACH_ITEM(record->identity, member) {
        world_write_value(writer, member.key, member.value);
    }
    write_steps(self, record, WIRE_PUT, "components");
    write_steps(self, record, WIRE_CHANGE, "changes");
    write_steps(self, record, WIRE_REMOVE, "removed");
    world_write_end(writer);
    if (self->record_count++ > 0) {
        world_buffer_append(&self->records, ",", 1);
    }
    world_json_print(world_writer_value(writer), &self->records);
}

static void print_ids(const char *key, const frame_ids *ids, world_buffer *out)
{
    if (ids->count == 0) {
        return;
    }
    world_buffer_print(out, ",\"%s\":[", key);
    for (size_t i = 0; i < ids->count; i++) {
        world_buffer_print(out, "%" PRIu64 "%c", ids->items[i], i + 1 < ids->count ? ',' : ']');
    }
}

void frame_end_json(frame *self, world_buffer *out)
{
    world_buffer_print(out, "{\"tick\":%" PRIu64, world_tick(self->picture->world));
    if (self->input.exists) {
        world_buffer_print(out, ",\"seq\":%" PRIu64 ",\"seqTick\":%" PRIu64, self->input.seq, self->input.tick);
    }
    world_buffer_print(out, "%s%s", self->reset ? ",\"reset\":true" : "", self->whole ? ",\"whole\":true" : "");
    print_ids("deleted", &self->deleted, out);
    print_ids("left", &self->left, out);
    if (self->record_count > 0) {
        world_buffer_print(out, ",\"entities\":[");
        world_buffer_append(out, self->records.bytes, self->records.size);
        world_buffer_append(out, "]", 1);
    }
    world_buffer_append(out, "}", 1);
}
