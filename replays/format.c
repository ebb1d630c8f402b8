#include "replays/format.h"

#include "base/buffer.h"
#include "base/text.h"

#include <inttypes.h>
#include <xxhash.h>

// The high bit and the line ending show a transfer that treated the file as text.
static const uint8_t magic[FORMAT_MAGIC_BYTES] = {0x89, 'W', 'O', 'R', 'L', 'D', '\r', '\n'};

enum input_flag {
    INPUT_ROLE_MASK = 3,
    INPUT_METHOD = 4,
    INPUT_PLAYER = 8,
    INPUT_SESSION = 16,
    INPUT_PARAMS = 32,
    INPUT_ALL_FLAGS = 63,
};

static uint32_t checksum(const uint8_t *bytes, size_t size, uint64_t seed)
{
    return (uint32_t)XXH3_64bits_withSeed(bytes, size, seed);
}

bool format_check_record(const uint8_t *bytes, size_t size, uint64_t salt, uint64_t offset)
{
    size_t covered = size - FORMAT_CHECKSUM_BYTES;
    return bytes[0] != 0 && bytes_load_u32(bytes + covered) == checksum(bytes, covered, salt + offset);
}

// With its size known, the checksum folds to a few multiplications.
__attribute__((flatten)) bool format_is_seal(const uint8_t *bytes, uint64_t salt, uint64_t offset)
{
    return bytes[0] == RECORD_SEAL && bytes[1] == sizeof(uint64_t) &&
           format_check_record(bytes, FORMAT_SEAL_BYTES, salt, offset);
}

void format_put_record(world_buffer *out, uint64_t salt, uint64_t offset, record_kind kind, const void *payload,
                       size_t size)
{
    size_t start = out->size;
    buffer_put_byte(out, (uint8_t)kind);
    bytes_put_varint(out, size);
    world_buffer_append(out, payload, size);
    bytes_put_u32(out, checksum(out->bytes + start, out->size - start, salt + offset));
}

bool format_has_magic(const uint8_t *bytes, size_t size)
{
    return size >= sizeof magic && memcmp(bytes, magic, sizeof magic) == 0;
}

void format_put_preamble(world_buffer *out, format_preamble preamble)
{
    size_t start = out->size;
    world_buffer_append(out, magic, sizeof magic);
    bytes_put_u32(out, preamble.format);
    bytes_put_u32(out, preamble.rules);
    bytes_put_u64(out, preamble.salt);
    bytes_put_u32(out, checksum(out->bytes + start, out->size - start, 0));
}

// A file that was cut while it was created has a part of the magic at most, and then perhaps zeroes.
static bool could_be_cut_magic(const uint8_t *bytes, size_t size)
{
    size_t at = 0;
    while (at < size && at < sizeof magic && bytes[at] == magic[at]) {
        at++;
    }
    while (at < size && bytes[at] == 0) {
        at++;
    }
    return at == size;
}

static bool check_version(const char *what, uint32_t version, uint32_t newest, world_error *error)
{
    return version <= newest ||
           world_error_set(error, WORLD_UNSUPPORTED,
                           "has %s version %" PRIu32 ", but worldd %s knows only up to %" PRIu32 "; use a newer worldd",
                           what, version, world_version(), newest);
}

bool format_take_preamble(const uint8_t *bytes, size_t size, format_preamble *preamble, world_error *error)
{
    if (size == 0) {
        return world_error_set(error, WORLD_NOT_FOUND, "not a recording: it is empty");
    }
    if (!format_has_magic(bytes, size)) {
        return world_error_set(error, could_be_cut_magic(bytes, size) ? WORLD_NOT_FOUND : WORLD_INVALID,
                               "not a recording: it lacks the signature at byte 0");
    }
    if (size < FORMAT_PREAMBLE_BYTES) {
        return world_error_set(error, WORLD_NOT_FOUND, "holds no tick: it ends at byte %zu, inside its header", size);
    }
    bytes_reader reader = bytes_reader_of(bytes + sizeof magic, FORMAT_PREAMBLE_BYTES - sizeof magic);
    preamble->format = bytes_take_u32(&reader);
    preamble->rules = bytes_take_u32(&reader);
    preamble->salt = bytes_take_u64(&reader);
    if (!format_check_record(bytes, FORMAT_PREAMBLE_BYTES, 0, 0) || preamble->format == 0) {
        return world_error_set(error, WORLD_DAMAGED,
                               "damaged at byte 0: the header, which names format version %" PRIu32
                               " and rules version %" PRIu32 ", fails its checksum",
                               preamble->format, preamble->rules);
    }
    return check_version("format", preamble->format, WORLD_RECORDING_FORMAT, error) &&
           check_version("rules", preamble->rules, WORLD_RULES, error);
}

void format_put_mark(world_buffer *out, uint64_t salt, uint64_t offset, record_kind kind, format_mark mark)
{
    const uint64_t words[] = {mark.offset, mark.tick, mark.keyframe};
    format_put_record(out, salt, offset, kind, words, sizeof words);
}

format_mark format_take_mark(bytes_reader *payload)
{
    format_mark mark;
    mark.offset = bytes_take_u64(payload);
    mark.tick = bytes_take_u64(payload);
    mark.keyframe = bytes_take_u64(payload);
    return mark;
}

size_t format_link_count(uint64_t number)
{
    return number == 0 ? 0 : (size_t)__builtin_popcountll(number - 1) + 1;
}

void format_link_keyframe(format_keyframe *next, const format_keyframe *last, uint64_t last_offset)
{
    next->number = last->number + 1;
    size_t inherited = (size_t)__builtin_popcountll(last->number);
    memcpy(next->links, last->links, inherited * sizeof(format_link));
    next->links[inherited] = (format_link){.offset = last_offset, .tick = last->tick, .time_ms = last->time_ms};
}

void format_put_keyframe(world_buffer *payload, const format_keyframe *keyframe)
{
    bytes_put_varint(payload, keyframe->number);
    bytes_put_varint(payload, keyframe->tick);
    bytes_put_varint(payload, keyframe->time_ms);
    bytes_put_u64(payload, keyframe->hash);
    bytes_put_varint(payload, keyframe->read_on);
    bytes_put_varint(payload, keyframe->state_offset);
    bytes_put_varint(payload, keyframe->state_bytes);
    for (size_t i = 0; i < format_link_count(keyframe->number); i++) {
        bytes_put_varint(payload, keyframe->links[i].offset);
        bytes_put_varint(payload, keyframe->links[i].tick);
        bytes_put_varint(payload, keyframe->links[i].time_ms);
    }
}

bool format_take_keyframe(bytes_reader *payload, uint64_t offset, format_keyframe *keyframe)
{
    keyframe->number = bytes_take_varint(payload);
    keyframe->tick = bytes_take_varint(payload);
    keyframe->time_ms = bytes_take_varint(payload);
    keyframe->hash = bytes_take_u64(payload);
    keyframe->read_on = bytes_take_varint(payload);
    keyframe->state_offset = bytes_take_varint(payload);
    keyframe->state_bytes = bytes_take_varint(payload);
    bool points_back = keyframe->read_on <= keyframe->state_offset && keyframe->state_offset < offset;
    for (size_t i = 0; i < format_link_count(keyframe->number); i++) {
        format_link *link = &keyframe->links[i];
        link->offset = bytes_take_varint(payload);
        link->tick = bytes_take_varint(payload);
        link->time_ms = bytes_take_varint(payload);
        points_back = points_back && link->offset < offset;
    }
    return !payload->failed && points_back && keyframe->number < offset;
}

void format_put_input(world_buffer *payload, const world_request *input, const world_request *previous)
{
    unsigned flags = (unsigned)input->role;
    flags |= previous == NULL || !text_equal(previous->method, input->method) ? INPUT_METHOD : 0;
    flags |= input->player != NULL ? INPUT_PLAYER : 0;
    flags |= input->session != 0 || input->seq != 0 ? INPUT_SESSION : 0;
    flags |= input->params.bytes != NULL ? INPUT_PARAMS : 0;
    buffer_put_byte(payload, (uint8_t)flags);
    if (flags & INPUT_METHOD) {
        bytes_put_text(payload, input->method);
    }
    if (flags & INPUT_PLAYER) {
        bytes_put_text(payload, input->player);
    }
    if (flags & INPUT_SESSION) {
        bytes_put_varint(payload, input->session);
        bytes_put_varint(payload, input->seq);
    }
    if (flags & INPUT_PARAMS) {
        size_t size = world_value_size(input->params);
        bytes_put_varint(payload, size);
        world_buffer_append(payload, input->params.bytes, size);
    }
}

bool format_take_input(bytes_reader *payload, world_request *input)
{
    unsigned flags = bytes_take_u8(payload);
    *input = (world_request){.method = input->method, .role = (world_role)(flags & INPUT_ROLE_MASK)};
    if (flags & INPUT_METHOD) {
        input->method = bytes_take_text(payload);
    }
    if (flags & INPUT_PLAYER) {
        input->player = bytes_take_text(payload);
    }
    if (flags & INPUT_SESSION) {
        input->session = bytes_take_varint(payload);
        input->seq = bytes_take_varint(payload);
    }
    if (flags & INPUT_PARAMS) {
        uint64_t size = bytes_take_varint(payload);
        const uint8_t *bytes = bytes_take(payload, size);
        world_error ignored;
        input->params = bytes != NULL ? world_value_from_bytes(bytes, size, &ignored) : (world_value){0};
        payload->failed = input->params.bytes == NULL;
    }
    return !payload->failed && input->method != NULL && flags <= INPUT_ALL_FLAGS && input->role <= WORLD_SPECTATOR;
}
