// A record passes only at its own offset, so one that is found by trying every byte is a true one.

#include "replays/gaps.h"

#include "runtime/tick.h"

// Chance bytes claim any size, so a search checks only so much of the records that are not small.
enum { SMALL_RECORD_BYTES = 4096, SEARCH_BUDGET_BYTES = 64 << 20 };

// Gives the size of the record that would begin there, or 0 if none of a known kind could.
static bool read_claim(source *file, uint64_t offset, uint64_t *size, world_error *error)
{
    uint64_t left = file->size_bytes - offset;
    size_t peeked = left < FORMAT_MAX_HEAD_BYTES ? left : FORMAT_MAX_HEAD_BYTES;
    const uint8_t *bytes = source_bytes(file, offset, peeked, error);
    if (bytes == NULL) {
        return false;
    }
    bytes_reader head = bytes_reader_of(bytes + 1, peeked - 1);
    uint64_t payload_bytes = bytes_take_varint(&head);
    bool could_be = bytes[0] != 0 && bytes[0] < RECORD_KINDS_END && !head.failed && payload_bytes < left;
    *size = could_be ? (uint64_t)(head.at - bytes) + payload_bytes + FORMAT_CHECKSUM_BYTES : 0;
    return true;
}

bool gaps_find_end(source *file, uint64_t offset, record *found, world_error *error)
{
    uint64_t size = 0;
    if (!read_claim(file, offset, &size, error)) {
        return false;
    }
    uint64_t likely_end = offset + size;
    uint64_t budget_bytes = SEARCH_BUDGET_BYTES;
    while (++offset < file->size_bytes) {
        if (!read_claim(file, offset, &size, error)) {
            return false;
        }
        uint64_t cost = size > SMALL_RECORD_BYTES && offset != likely_end ? size : 0;
        if (size == 0 || cost > budget_bytes) {
            continue;
        }
        budget_bytes -= cost;
        if (source_record(file, offset, found, error)) {
            return true;
        }
        if (error->reason != WORLD_DAMAGED) {
            return false;
        }
    }
    *found = (record){0};
    return true;
}

static bool read_on(source *file, uint64_t offset, record *found)
{
    world_error ignored;
    return offset < file->size_bytes && (source_record(file, offset, found, &ignored) ||
                                         (gaps_find_end(file, offset, found, &ignored) && found->kind != 0));
}

// An input may fail, as it did when it was recorded. The seal decides.
static bool follow(world *w, record *found)
{
    world_request input = {0};
    while (found->kind == RECORD_INPUTS && found->payload.at < found->payload.end) {
        if (!format_take_input(&found->payload, &input)) {
            return false;
        }
        (void)world_call(w, &input, NULL);
    }
    uint64_t hash = 0;
    return found->kind != RECORD_SEAL || (tick_step(w, &hash) && hash == bytes_take_u64(&found->payload));
}

bool gaps_prove_harmless(gaps_prover *self, const format_keyframe *keyframe, uint64_t gap_offset)
{
    world_error ignored;
    if (self->offset < keyframe->read_on) {
        if (!replay_restore_keyframe(self->input, self->world, keyframe, &ignored)) {
            self->offset = 0;
            return false;
        }
        self->offset = keyframe->read_on;
    }
    for (record found = {.next_offset = self->offset}; self->offset <= gap_offset;) {
        if (!read_on(&self->input->file, found.next_offset, &found) || !follow(self->world, &found)) {
            self->offset = 0;
            return false;
        }
        self->offset = found.kind == RECORD_SEAL ? found.next_offset : self->offset;
    }
    return true;
}
