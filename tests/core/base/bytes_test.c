// Words, varints and text in binary formats.

#include "base/bytes.h"

#include <criterion/criterion.h>

Test(bytes, words_are_little_endian_and_varints_begin_with_their_lowest_bits)
{
    world_buffer out = {0};
    bytes_put_u32(&out, 0x04030201);
    bytes_put_u64(&out, 5);
    bytes_put_varint(&out, 300);
    bytes_put_text(&out, "é");
    const uint8_t expected[] = {1, 2, 3, 4, 5, 0, 0, 0, 0, 0, 0, 0, 0xac, 2, 2, 0xc3, 0xa9, 0};
    cr_assert_eq(out.size, sizeof expected);
    cr_assert_arr_eq(out.bytes, expected, sizeof expected);

    bytes_reader reader = bytes_reader_of(expected, sizeof expected);
    cr_assert_eq(bytes_take_u32(&reader), 0x04030201);
    cr_assert_eq(bytes_take_u64(&reader), 5);
    cr_assert_eq(bytes_take_varint(&reader), 300);
    cr_assert_str_eq(bytes_take_text(&reader), "é");
    cr_assert(!reader.failed && reader.at == reader.end);
    world_buffer_free(&out);
}

Test(bytes, varints_of_every_length_come_back)
{
    for (unsigned bits = 1; bits <= 64; bits++) {
        uint64_t number = UINT64_MAX >> (64 - bits);
        uint8_t bytes[BYTES_MAX_VARINT];
        size_t size = (size_t)(bytes_store_varint(bytes, number) - bytes);
        bytes_reader reader = bytes_reader_of(bytes, size);
        cr_assert_eq(size, (bits + 6) / 7);
        cr_assert_eq(bytes_take_varint(&reader), number);
    }
}

typedef struct sample {
    uint8_t bytes[12];
    size_t size;
} sample;

Test(bytes, a_varint_that_is_cut_padded_or_too_large_fails)
{
    const sample samples[] = {
        {{0}, 0}, {{0x80}, 1}, {{0x81, 0}, 2}, {{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 2}, 10}};
    for (size_t i = 0; i < WORLD_COUNT(samples); i++) {
        bytes_reader reader = bytes_reader_of(samples[i].bytes, samples[i].size);
        cr_assert(bytes_take_varint(&reader) == 0 && reader.failed, "sample %zu", i);
    }
}

Test(bytes, text_that_is_cut_unended_or_not_utf8_fails)
{
    const sample samples[] = {{{5, 'a', 0}, 3}, {{1, 'a'}, 2}, {{1, 'a', 'b'}, 3}, {{1, 0, 0}, 3}, {{1, 0xff, 0}, 3}};
    for (size_t i = 0; i < WORLD_COUNT(samples); i++) {
        bytes_reader reader = bytes_reader_of(samples[i].bytes, samples[i].size);
        cr_assert(*bytes_take_text(&reader) == 0 && reader.failed, "sample %zu", i);
    }
}

Test(bytes, after_a_failure_every_read_gives_zero)
{
    bytes_reader reader = bytes_reader_of("abcde", 5);
    cr_assert_null(bytes_take(&reader, UINT64_MAX));
    cr_assert_eq(bytes_take_u8(&reader), 0);
    cr_assert_eq(bytes_take_u32(&reader), 0);
    cr_assert(reader.failed);
}
