// Without a mark, UTF-16 is told by its zero bytes: every format that we read begins with an ASCII character.

#include "protocol/decode.h"

#include <string.h>

typedef enum encoding { UTF8, UTF16_LITTLE, UTF16_BIG, UTF32 } encoding;

decode_place decode_place_of(const char *text, size_t offset)
{
    decode_place place = {1, 1};
    for (size_t i = 0; i < offset; i++) {
        if (text[i] == '\n') {
            place = (decode_place){place.line + 1, 1};
        } else {
            place.column += ((uint8_t)text[i] & 0xc0) != 0x80;
        }
    }
    return place;
}

bool decode_blame(const char *text, size_t offset, world_error *error)
{
    decode_place place = decode_place_of(text, offset);
    return world_error_at(error, "line %zu, column %zu", place.line, place.column);
}

size_t decode_utf8_mark_size(const char *text, size_t size)
{
    return size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

static encoding detect(const uint8_t *bytes, size_t size)
{
    if (size < 2) {
        return UTF8;
    }
    bool little = (bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] != 0 && bytes[1] == 0);
    bool big = (bytes[0] == 0xfe && bytes[1] == 0xff) || (bytes[0] == 0 && bytes[1] != 0);
    if (size >= 4 && (little ? bytes[2] == 0 && bytes[3] == 0 : bytes[0] == 0 && bytes[1] == 0 && bytes[3] != 0)) {
        return UTF32;
    }
    return little ? UTF16_LITTLE : big ? UTF16_BIG : UTF8;
}

static void append_character(world_buffer *out, uint32_t code)
{
    static const uint8_t leads[] = {[1] = 0, [2] = 0xc0, [3] = 0xe0, [4] = 0xf0};
    size_t size = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    uint8_t *at = world_buffer_reserve(out, size);
    for (size_t i = size - 1; i > 0; i--, code >>= 6) {
        at[i] = (uint8_t)(0x80 | (code & 0x3f));
    }
    at[0] = (uint8_t)(leads[size] | code);
    out->size += size;
}

static uint32_t unit_at(const uint8_t *at, encoding order)
{
    return order == UTF16_BIG ? (uint32_t)at[0] << 8 | at[1] : (uint32_t)at[1] << 8 | at[0];
}

static bool convert_utf16(const world_buffer *text, encoding order, world_buffer *out)
{
    for (size_t at = 0; at + 2 <= text->size; at += 2) {
        uint32_t code = unit_at(text->bytes + at, order);
        if (code >= 0xd800 && code <= 0xdfff) {
            at += 2;
            uint32_t second = at + 2 <= text->size ? unit_at(text->bytes + at, order) : 0;
            if (code >= 0xdc00 || second < 0xdc00 || second > 0xdfff) {
                return false;
            }
            code = 0x10000 + ((code - 0xd800) << 10) + (second - 0xdc00);
        }
        append_character(out, code);
    }
    return text->size % 2 == 0;
}

static void drop_mark(world_buffer *text)
{
    size_t mark_size = decode_utf8_mark_size(world_buffer_text(text), text->size);
    if (mark_size > 0) {
        text->size -= mark_size;
        memmove(text->bytes, text->bytes + mark_size, text->size);
    }
}

static void unify_line_ends(world_buffer *text)
{
    uint8_t *to = memchr(text->bytes, '\r', text->size);
    if (to == NULL) {
        return;
    }
    const uint8_t *end = text->bytes + text->size;
    for (const uint8_t *from = to; from < end; from++) {
        if (*from != '\r') {
            *to++ = *from;
        } else if (from + 1 == end || from[1] != '\n') {
            *to++ = '\n';
        }
    }
    text->size = (size_t)(to - text->bytes);
}

// Files that people bring by mistake, and that would otherwise be blamed for their syntax.
static bool refuse_stand_in(const world_buffer *file, world_error *error)
{
    static const char *const signs[][2] = {
        {"PK\3\4", "this is a ZIP archive, as a .rigz is; unpack it first"},
        {"\x1f\x8b", "this is compressed with gzip; unpack it first"},
        {"version https://git-lfs.", "this is a Git LFS pointer; fetch the file with `git lfs pull`"},
    };
    for (size_t i = 0; i < WORLD_COUNT(signs); i++) {
        if (file->size >= strlen(signs[i][0]) && memcmp(file->bytes, signs[i][0], strlen(signs[i][0])) == 0) {
            return world_error_set(error, WORLD_SYNTAX, "%s", signs[i][1]);
        }
    }
    return true;
}

bool decode_text(world_buffer *text, world_error *error)
{
    if (!refuse_stand_in(text, error)) {
        return false;
    }
    encoding found = detect(text->bytes, text->size);
    if (found == UTF32) {
        return world_error_set(error, WORLD_SYNTAX, "this is UTF-32, or not text at all; save it as UTF-8");
    }
    bool whole = true;
    if (found != UTF8) {
        world_buffer converted = {0};
        whole = convert_utf16(text, found, &converted);
        world_buffer_free(text);
        *text = converted;
    }
    drop_mark(text);
    unify_line_ends(text);
    if (!whole) {
        world_error_set(error, WORLD_SYNTAX, "the text begins as UTF-16, but has half of a character here");
        return decode_blame(world_buffer_text(text), text->size, error);
    }
    return true;
}
