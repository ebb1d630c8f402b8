#include "protocol/stream/frame.h"
#include "protocol/stream/leaves.h"

enum { LONGEST_MOVE_BYTES = BYTES_MAX_VARINT + sizeof(world_transform) + sizeof(uint64_t) };

// Up to here, a client's doubles give the same count of steps back from a position.
#define MOST_STEPS 0x1p40

// Records

static void put_value(world_buffer *out, world_value value)
{
    world_buffer_append(out, value.bytes, world_value_size(value));
}

static void put_changed_leaves(frame *self, const part *changed)
{
    leaf_walk walk;
    size_t count = 0;
    leaves_begin(&walk, (world_value){changed->bytes});
    for (size_t leaf = 0; leaves_next(&walk); leaf += walk.is_leaf) {
        count += walk.is_leaf && changed->leaves[leaf] > self->since;
    }
    bytes_put_varint(&self->records, count);
    leaves_begin(&walk, (world_value){changed->bytes});
    for (size_t leaf = 0; count > 0 && leaves_next(&walk); leaf += walk.is_leaf) {
        if (walk.is_leaf && changed->leaves[leaf] > self->since) {
            bytes_put_varint(&self->records, leaf);
            put_value(&self->records, walk.value);
            count--;
        }
    }
}

static void put_step(frame *self, const frame_step *step)
{
    size_t number = step->part->source;
    if (!bitset_has(self->named, number)) {
        bitset_add(self->named, number);
        bytes_put_varint(&self->names, number);
        bytes_put_text(&self->names, self->picture->sources.items[number].name);
        self->name_count++;
    }
    bytes_put_varint(&self->records, number << WIRE_ACTION_BITS | step->action);
    if (step->action == WIRE_PUT) {
        put_value(&self->records, (world_value){step->part->bytes});
    } else if (step->action == WIRE_CHANGE) {
        put_changed_leaves(self, step->part);
    }
}

static void put_record(frame *self, const frame_record *record)
{
    self->record_count++;
    bytes_put_varint(&self->records, record->id);
    if (record->fresh) {
        bytes_put_varint(&self->records, WIRE_FRESH);
    }
    if (record->identity.bytes != NULL) {
        bytes_put_varint(&self->records, WIRE_IDENTITY);
        put_value(&self->records, record->identity);
    }
    ARRAY_EACH(&record->steps, step) {
        put_step(self, step);
    }
    bytes_put_varint(&self->records, WIRE_END);
}

// Moves

// Without a call or a branch: a double this large has no fraction.
static double nearest_whole(double number)
{
    return number + 0x1.8p52 - 0x1.8p52;
}

// The difference is between two points of the grid, so no error is carried from one frame to the next.
static unsigned pack_position(const frame *self, world_vec3 to, double *steps, uint64_t *packed)
{
    const double end[3] = {nearest_whole(to.x * self->steps_per_metre), nearest_whole(to.y * self->steps_per_metre),
                           nearest_whole(to.z * self->steps_per_metre)};
    const double by[3] = {end[0] - steps[0], end[1] - steps[1], end[2] - steps[2]};
    if (!(fabs(end[0]) + fabs(end[1]) + fabs(end[2]) + fabs(by[0]) + fabs(by[1]) + fabs(by[2]) < MOST_STEPS)) {
        return WIRE_EXACT;
    }
    int64_t x = (int64_t)by[0];
    int64_t y = (int64_t)by[1];
    int64_t z = (int64_t)by[2];
    if ((x | y | z) == 0) {
        return 0;
    }
    uint64_t spread = (uint64_t)((x ^ x >> 63) | (y ^ y >> 63) | (z ^ z >> 63)) << 1 | 1;
    unsigned form = (3 * (64 - (unsigned)__builtin_clzll(spread)) + 7) / 8;
    if (form > WIRE_LONGEST_FORM) {
        return WIRE_EXACT;
    }
    unsigned bits = wire_field_bits(form);
    int64_t zero = (int64_t)1 << bits >> 1;
    *packed = (uint64_t)((x + zero) | (y + zero) << bits | (z + zero) << 2 * bits);
    steps[0] = end[0];
    steps[1] = end[1];
    steps[2] = end[2];
    return form;
}

static void count_steps(world_vec3 position, double precision, double *steps)
{
    steps[0] = floor(position.x / precision + 0.5);
    steps[1] = floor(position.y / precision + 0.5);
    steps[2] = floor(position.z / precision + 0.5);
}

static uint64_t pack_turn(world_quat turn)
{
    const double lanes[4] = {turn.x, turn.y, turn.z, turn.w};
    size_t largest = 3;
    double squares = 0;
    for (size_t lane = 0; lane < 4; lane++) {
        largest = fabs(lanes[lane]) > fabs(lanes[largest]) ? lane : largest;
        squares += lanes[lane] * lanes[lane];
    }
    double scale = squares > 0 ? copysign(1 / (sqrt(squares) * WIRE_TURN_STEP), lanes[largest]) : 0;
    uint64_t packed = largest;
    for (size_t field = 0; field < 3; field++) {
        double steps = lanes[field + (field >= largest)] * scale + (WIRE_TURN_ZERO + 0.5);
        packed |= (uint64_t)(steps > 0 ? (int64_t)steps : 0) << (2 + field * WIRE_TURN_BITS);
    }
    return packed;
}

static uint8_t *store_bytes(uint8_t *at, const void *bytes, size_t size)
{
    return (uint8_t *)memcpy(at, bytes, size) + size;
}

// The whole word is written, which is quicker than a part of it.
static uint8_t *store_integer(uint8_t *at, uint64_t number, size_t size)
{
    return (uint8_t *)memcpy(at, &number, sizeof number) + size;
}

void frame_add_move(frame *self, size_t slot, sent_pose *sent, const world_transform *to, bool is_first)
{
    if (is_first) {
        *sent = (sent_pose){.exact = {.rotation.w = 1, .scale = {1, 1, 1}}};
    }
    const world_transform *from = &sent->exact;
    bool rounds = self->precision > 0;
    uint64_t position = 0;
    unsigned form = 0;
    if (POSE_DIFFERS(from, to, position)) {
        form = rounds ? pack_position(self, to->position, sent->steps, &position) : WIRE_EXACT;
    }
    if (rounds && form == WIRE_EXACT) {
        count_steps(to->position, self->precision, sent->steps);
    }
    bool turns = POSE_DIFFERS(from, to, rotation);
    bool scales = POSE_DIFFERS(from, to, scale);
    unsigned head = form | (turns ? WIRE_ROTATION : 0) | (scales ? WIRE_SCALE : 0);
    sent->exact = *to;
    if (head == 0 && !is_first) {
        return;
    }
    uint8_t *at = world_buffer_reserve(&self->moves, LONGEST_MOVE_BYTES);
    at = bytes_store_varint(at, (slot - self->next_slot) << WIRE_GAP_SHIFT | head);
    at = form == WIRE_EXACT ? store_bytes(at, &to->position, sizeof to->position) : store_integer(at, position, form);
    if (turns) {
        at = rounds ? store_integer(at, pack_turn(to->rotation), WIRE_TURN_BYTES)
                    : store_bytes(at, &to->rotation, sizeof to->rotation);
    }
    if (scales) {
        at = store_bytes(at, &to->scale, sizeof to->scale);
    }
    self->moves.size = (size_t)(at - self->moves.bytes);
    self->next_slot = slot + 1;
}

void frame_add_binary(frame *self, const frame_record *record)
{
    if (record->fresh || record->identity.bytes != NULL || record->steps.count > 0) {
        put_record(self, record);
    }
    if (record->to != NULL) {
        frame_add_move(self, id_slot(record->id), record->sent, record->to, record->from == NULL);
    }
}

static void put_ids(const frame_ids *ids, world_buffer *out)
{
    bytes_put_varint(out, ids->count);
    ARRAY_EACH(ids, id) {
        bytes_put_varint(out, *id);
    }
}

void frame_end_binary(frame *self, world_buffer *out)
{
    unsigned flags = (self->reset ? WIRE_RESET : 0) | (self->whole ? WIRE_WHOLE : 0);
    const uint8_t head[] = {WIRE_VERSION, (uint8_t)(flags | (self->input.exists ? WIRE_SEQ : 0))};
    world_buffer_append(out, head, sizeof head);
    bytes_put_varint(out, world_tick(self->picture->world));
    if (self->input.exists) {
        bytes_put_varint(out, self->input.seq);
        bytes_put_varint(out, self->input.tick);
    }
    if (self->reset) {
        world_buffer_append(out, &self->precision, sizeof self->precision);
    }
    bytes_put_varint(out, self->name_count);
    world_buffer_append(out, self->names.bytes, self->names.size);
    put_ids(&self->deleted, out);
    put_ids(&self->left, out);
    bytes_put_varint(out, self->record_count);
    world_buffer_append(out, self->records.bytes, self->records.size);
    world_buffer_append(out, self->moves.bytes, self->moves.size);
}
