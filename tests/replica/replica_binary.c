#include "protocol/stream/leaves.h"
#include "protocol/stream/wire.h"
#include "tests/replica/replica.h"

static world_value take_value(bytes_reader *reader)
{
    const uint8_t *start = reader->at;
    uint8_t tag = bytes_take_u8(reader);
    if (tag == VALUE_INTEGER) {
        bytes_take_varint(reader);
    } else if (tag == VALUE_DOUBLE || tag == VALUE_FLOAT) {
        bytes_take(reader, tag == VALUE_DOUBLE ? sizeof(double) : sizeof(float));
    } else if (tag == VALUE_TEXT) {
        bytes_take_text(reader);
    } else if (tag == VALUE_ARRAY || tag == VALUE_OBJECT) {
        bytes_take(reader, bytes_take_u32(reader));
    }
    world_error ignored;
    world_value value =
        reader->failed ? (world_value){0} : world_value_from_bytes(start, (size_t)(reader->at - start), &ignored);
    reader->failed |= value.bytes == NULL;
    return value;
}

// Records

typedef struct change_reader {
    bytes_reader *bytes;
    uint64_t left, next_leaf, leaf;
} change_reader;

static world_value take_change(const leaf_walk *member, void *context)
{
    change_reader *changes = context;
    if (!member->is_leaf || changes->left == 0 || changes->leaf++ != changes->next_leaf) {
        return (world_value){0};
    }
    world_value value = take_value(changes->bytes);
    changes->next_leaf = --changes->left > 0 ? bytes_take_varint(changes->bytes) : 0;
    return value;
}

static bool apply_step(const replica *self, replica_entity *entity, uint64_t step, bytes_reader *reader)
{
    uint64_t action = step % (1 << WIRE_ACTION_BITS);
    uint64_t place = map_get(&self->name_places, step >> WIRE_ACTION_BITS);
    if (step == WIRE_IDENTITY) {
        world_writer_clear(&entity->identity);
        world_write_value(&entity->identity, NULL, take_value(reader));
        return true;
    }
    if (place == 0 || action < WIRE_PUT || action > WIRE_REMOVE) {
        return false;
    }
    const char *name = self->names.items[place - 1];
    if (action != WIRE_CHANGE) {
        replica_put(entity, name, action == WIRE_PUT ? take_value(reader) : (world_value){0});
        return true;
    }
    change_reader changes = {.bytes = reader, .left = bytes_take_varint(reader)};
    changes.next_leaf = changes.left > 0 ? bytes_take_varint(reader) : 0;
    return replica_change(entity, name, take_change, &changes) && changes.left == 0;
}

static bool apply_record(replica *self, bytes_reader *reader)
{
    world_entity id = bytes_take_varint(reader);
    for (uint64_t step = 0; (step = bytes_take_varint(reader)) != WIRE_END;) {
        replica_entity *entity = step == WIRE_FRESH ? replica_freshen(self, id) : replica_find(self, id);
        if (entity == NULL || (step != WIRE_FRESH && !apply_step(self, entity, step, reader))) {
            return false;
        }
    }
    return true;
}

// Moves

static uint64_t take_integer(bytes_reader *reader, size_t size)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++) {
        number |= (uint64_t)bytes_take_u8(reader) << (8 * i);
    }
    return number;
}

static void take_floats(bytes_reader *reader, double *lanes, size_t count)
{
    for (size_t lane = 0; lane < count; lane++) {
        uint32_t bits = bytes_take_u32(reader);
        float number = 0;
        memcpy(&number, &bits, sizeof number);
        lanes[lane] = number;
    }
}

static void take_steps(bytes_reader *reader, unsigned form, double precision, double *lanes)
{
    uint64_t packed = take_integer(reader, form);
    uint64_t range = (uint64_t)1 << wire_field_bits(form);
    for (size_t lane = 0; lane < 3; lane++, packed /= range) {
        lanes[lane] = (floor(lanes[lane] / precision + 0.5) + (double)(packed % range) - (double)range / 2) * precision;
    }
    reader->failed |= precision == 0;
}

static void take_turn(bytes_reader *reader, double *lanes)
{
    uint64_t packed = take_integer(reader, WIRE_TURN_BYTES);
    size_t largest = packed % 4;
    double rest = 1;
    for (size_t field = 0; field < 3; field++) {
        uint64_t steps = (packed >> (2 + field * WIRE_TURN_BITS)) % (1 << WIRE_TURN_BITS);
        double lane = ((double)steps - WIRE_TURN_ZERO) * WIRE_TURN_STEP;
        lanes[field + (field >= largest)] = lane;
        rest -= lane * lane;
    }
    lanes[largest] = rest > 0 ? sqrt(rest) : 0;
}

static void apply_move(const replica *self, replica_entity *entity, unsigned head, bytes_reader *reader)
{
    static const char *const keys[] = {"position", "rotation", "scale"};
    static const size_t widths[] = {3, 4, 3};
    double pose[3][4] = {{0}, {0, 0, 0, 1}, {1, 1, 1}};
    for (size_t i = 0; i < WORLD_COUNT(keys); i++) {
        WORLD_EACH_ITEM(world_value_get(replica_get(entity, "transform"), keys[i]), lane) {
            pose[i][lane.index % 4] = world_value_number(lane.value);
        }
    }
    unsigned form = head & WIRE_FORM_MASK;
    if (form == WIRE_EXACT) {
        take_floats(reader, pose[0], 3);
    } else if (form != 0) {
        take_steps(reader, form, self->precision, pose[0]);
    }
    if ((head & WIRE_ROTATION) != 0 && self->precision > 0) {
        take_turn(reader, pose[1]);
    } else if ((head & WIRE_ROTATION) != 0) {
        take_floats(reader, pose[1], 4);
    }
    take_floats(reader, pose[2], (head & WIRE_SCALE) != 0 ? 3 : 0);

    world_writer writer = {0};
    world_write_object(&writer, NULL);
    for (size_t i = 0; i < WORLD_COUNT(keys); i++) {
        world_write_array(&writer, keys[i]);
        for (size_t lane = 0; lane < widths[i]; lane++) {
            world_write_number(&writer, NULL, pose[i][lane]);
        }
        world_write_end(&writer);
    }
    world_write_end(&writer);
    replica_put(entity, "transform", world_writer_value(&writer));
    world_writer_free(&writer);
}

static bool apply_moves(replica *self, bytes_reader *reader)
{
    for (size_t slot = 0; !reader->failed && reader->at < reader->end; slot++) {
        uint64_t head = bytes_take_varint(reader);
        slot += head >> WIRE_GAP_SHIFT;
        replica_entity *entity = replica_at_slot(self, slot);
        if (entity == NULL) {
            return false;
        }
        apply_move(self, entity, head % (1 << WIRE_GAP_SHIFT), reader);
    }
    return !reader->failed;
}

// The frame

static bool take_head(replica *self, bytes_reader *reader)
{
    uint8_t version = bytes_take_u8(reader);
    uint8_t flags = bytes_take_u8(reader);
    if ((flags & WIRE_RESET) != 0) {
        replica_free(self);
        self->started = true;
    }
    self->whole = (flags & WIRE_WHOLE) != 0;
    self->tick = bytes_take_varint(reader);
    self->input = (stream_input){.exists = (flags & WIRE_SEQ) != 0};
    if (self->input.exists) {
        self->input.seq = bytes_take_varint(reader);
        self->input.tick = bytes_take_varint(reader);
    }
    if ((flags & WIRE_RESET) != 0) {
        uint64_t bits = bytes_take_u64(reader);
        memcpy(&self->precision, &bits, sizeof bits);
    }
    return version == WIRE_VERSION && self->started && self->precision >= 0 && isfinite(self->precision);
}

static bool take_name(replica *self, bytes_reader *reader)
{
    uint64_t number = bytes_take_varint(reader);
    if (map_get(&self->name_places, number) != 0) {
        return false;
    }
    array_push(&self->names, memory_copy_text(bytes_take_text(reader)));
    map_set(&self->name_places, number, self->names.count);
    return true;
}

static bool take_deleted(replica *self, bytes_reader *reader)
{
    self->deleted++;
    return replica_drop(self, bytes_take_varint(reader));
}

static bool take_left(replica *self, bytes_reader *reader)
{
    self->left++;
    return replica_drop(self, bytes_take_varint(reader));
}

static bool take_list(replica *self, bytes_reader *reader, bool (*take)(replica *, bytes_reader *))
{
    for (uint64_t left = bytes_take_varint(reader); left > 0; left--) {
        if (!take(self, reader) || reader->failed) {
            return false;
        }
    }
    return true;
}

bool replica_apply_binary(replica *self, const void *bytes, size_t size, world_error *error)
{
    bytes_reader reader = bytes_reader_of(bytes, size);
    self->deleted = self->left = 0;
    return (take_head(self, &reader) && take_list(self, &reader, take_name) && take_list(self, &reader, take_deleted) &&
            take_list(self, &reader, take_left) && take_list(self, &reader, apply_record) &&
            apply_moves(self, &reader)) ||
           replica_refuse(self, error);
}
