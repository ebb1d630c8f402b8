// Recordings that are cut short, damaged, from the future, or no recordings at all.

#include "replays/format.h"
#include "tests/dice.h"
#include "tests/replays/sample.h"

#include <stdlib.h>

static uint64_t offset_in(const world_error *error)
{
    const char *at = strstr(error->message, "at byte ");
    cr_assert(at != NULL, "no offset in: %s", error->message);
    return strtoull(at + strlen("at byte "), NULL, 10);
}

// Finds the records by their sizes alone. Returns where the one that holds `offset` begins, and counts seals before it.
static size_t record_at(const sample *made, size_t offset, uint64_t *seals)
{
    *seals = 0;
    size_t start = 0;
    for (size_t next = FORMAT_PREAMBLE_BYTES; next <= offset;) {
        *seals += made->bytes[start] == RECORD_SEAL;
        start = next;
        bytes_reader reader = bytes_reader_of(made->bytes + start + 1, made->size - start);
        uint64_t size = bytes_take_varint(&reader);
        next = (size_t)(reader.at - made->bytes) + size + FORMAT_CHECKSUM_BYTES;
    }
    return start;
}

Test(damage, a_change_to_any_byte_of_a_closed_file_is_an_error_at_its_record)
{
    sample made = sample_record(5, 3);
    for (size_t at = 0; at < made.size; at++) {
        uint8_t original = made.bytes[at];
        made.bytes[at] ^= original == 0x10 ? 0x20 : 0x10; // a last byte of zero would be a cut
        const char *path = scratch_write_bytes("damaged", made.bytes, made.size);
        made.bytes[at] = original;
        world_error error;
        cr_assert_eq(sample_verify(path, NULL, &error), WORLD_REPLAY_FAILED, "byte %zu of %zu", at, made.size);
        cr_assert_eq(error.reason, at < FORMAT_MAGIC_BYTES ? WORLD_INVALID : WORLD_DAMAGED, "%s", error.message);
        uint64_t seals = 0;
        cr_assert_eq(offset_in(&error), record_at(&made, at, &seals), "byte %zu: %s", at, error.message);
    }
}

static void check_cut(const sample *made, size_t cut, size_t zeroes)
{
    uint8_t *bytes = calloc(cut + zeroes + 1, 1);
    memcpy(bytes, made->bytes, cut);
    const char *path = scratch_write_bytes("cut", bytes, cut + zeroes);
    free(bytes);
    size_t intact = cut;
    while (zeroes > 0 && intact < made->size && made->bytes[intact] == 0) {
        intact++;
    }
    if (intact == made->size) {
        return;
    }
    world_replay_info info;
    world_error error;
    world_replay_status status = sample_verify(path, &info, &error);
    if (intact < made->ends[0]) {
        cr_assert_eq(status, WORLD_REPLAY_FAILED, "cut at %zu", cut);
        return;
    }
    uint64_t tick = 0;
    size_t whole = record_at(made, intact, &tick);
    cr_assert_eq(status, WORLD_REPLAY_OK, "cut at %zu: %s", cut, error.message);
    cr_assert(info.last_tick == tick && info.last_hash == made->hashes[tick] && !info.closed, "cut at %zu", cut);
    cr_assert(info.size_bytes == whole && info.torn_bytes == cut + zeroes - whole, "cut at %zu", cut);

    world *w = test_world(NULL);
    world_recorder *recorder = world_recorder_resume(w, path, &(world_recorder_options){.keyframe_ticks = 2}, &error);
    cr_assert(recorder != NULL, "cut at %zu: %s", cut, error.message);
    test_step(w, 2);
    cr_assert(world_recorder_close(recorder, &error));
    cr_assert_eq(sample_verify(path, &info, &error), WORLD_REPLAY_OK, "cut at %zu: %s", cut, error.message);
    cr_assert(info.closed && info.last_tick == tick + 2 && info.last_hash == world_hash(w));
    world_destroy(w);
}

Test(damage, a_file_cut_at_any_byte_resumes_at_its_last_whole_record)
{
    sample made = sample_record(4, 3);
    for (size_t cut = 0; cut < made.size; cut++) {
        check_cut(&made, cut, 0);
    }
}

Test(damage, so_does_one_with_zeroes_after_the_cut)
{
    sample made = sample_record(4, 3);
    for (size_t cut = 0; cut < made.size; cut++) {
        check_cut(&made, cut, 4096);
    }
}

Test(damage, an_end_that_fades_into_zeroes_is_a_torn_tail)
{
    sample made = sample_record(1, 0);
    for (size_t zeroes = 1; zeroes <= FORMAT_MARK_BYTES; zeroes++) {
        check_cut(&made, made.size - zeroes, zeroes);
    }
}

Test(damage, a_record_does_not_pass_in_another_place)
{
    sample made = sample_record(3, 0);
    memcpy(made.bytes + made.ends[2], made.bytes + made.ends[1], made.ends[2] - made.ends[1]);
    world_error error;
    cr_assert_eq(sample_verify(scratch_write_bytes("moved", made.bytes, made.size), NULL, &error), WORLD_REPLAY_FAILED);
    cr_assert_eq(offset_in(&error), made.ends[2]);
}

Test(damage, resuming_refuses_damage_before_the_last_keyframe_and_leaves_the_file)
{
    sample made = sample_record(10, 3);
    made.bytes[made.ends[1]] ^= 1;
    const char *path = scratch_write_bytes("damaged", made.bytes, made.size);
    world *w = test_world(NULL);
    world_error error;
    cr_assert_null(world_recorder_resume(w, path, NULL, &error));
    cr_assert(error.reason == WORLD_DAMAGED && offset_in(&error) == made.ends[1]);
    cr_assert(sample_file_size(path) == made.size && memcmp(scratch_read(path, NULL), made.bytes, made.size) == 0);
    test_finish(w);
}

Test(damage, newer_versions_and_other_files_say_what_they_are)
{
    const format_preamble newer[] = {{WORLD_RECORDING_FORMAT + 1, WORLD_RULES},
                                     {WORLD_RECORDING_FORMAT, WORLD_RULES + 1}};
    world_error error;
    for (size_t i = 0; i < WORLD_COUNT(newer); i++) {
        world_buffer file = {0};
        format_put_preamble(&file, newer[i]);
        cr_assert_null(world_replay_open(scratch_write_bytes("newer", file.bytes, file.size), &error));
        cr_assert_eq(error.reason, WORLD_UNSUPPORTED);
        assert_contains(error.message, i == 0 ? "has format version" : "has rules version");
        world_buffer_free(&file);
    }
    cr_assert(world_replay_open(scratch_write("level", "{}"), &error) == NULL && error.reason == WORLD_INVALID);
    assert_contains(error.message, "level: not a recording");
    cr_assert(world_replay_open(scratch_write("empty", ""), &error) == NULL && error.reason == WORLD_NOT_FOUND);
    cr_assert(world_replay_open(scratch_path("missing"), &error) == NULL && error.reason == WORLD_NOT_FOUND);
    cr_assert_null(world_replay_open(scratch_folder("folder"), &error));
}

Test(damage, nonsense_under_a_right_checksum_is_refused_or_harmless)
{
    sample made = sample_record(7, 2);
    uint64_t salt = bytes_load_u64(made.bytes + 16);
    dice d = {1};
    for (int round = 0; round < 600; round++) {
        uint64_t seals = 0;
        size_t start =
            record_at(&made, FORMAT_PREAMBLE_BYTES + dice_below(&d, made.size - FORMAT_PREAMBLE_BYTES), &seals);
        bytes_reader reader = bytes_reader_of(made.bytes + start + 1, made.size - start);
        size_t size = bytes_take_varint(&reader);
        world_buffer payload = {0};
        world_buffer_append(&payload, reader.at, size);
        payload.bytes[dice_below(&d, size)] = (uint8_t)dice_bits(&d);
        world_buffer file = {0};
        world_buffer_append(&file, made.bytes, start);
        format_put_record(&file, salt, start, made.bytes[start], payload.bytes, size);
        world_buffer_append(&file, made.bytes + file.size, made.size - file.size);

        world_replay_info info;
        world_error error = {0};
        if (sample_verify(scratch_write_bytes("odd", file.bytes, file.size), &info, &error) == WORLD_REPLAY_OK) {
            cr_assert_eq(info.last_hash, made.hashes[7], "round %d", round);
        } else {
            assert_contains(error.message, "odd: ");
        }
        world_buffer_free(&payload);
        world_buffer_free(&file);
    }
}
