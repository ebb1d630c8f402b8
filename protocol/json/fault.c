// At the first fault in a JSON text, works out what its author meant.

#include <cJSON.h>
#include <stdarg.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "protocol/decode.h"
#include "protocol/json/reader.h"

enum { LONGEST_QUOTE = 40 };

bool json_begins_with(const json_reader *reader, const char *at, const char *prefix)
{
    return (size_t)(reader->end - at) >= strlen(prefix) && memcmp(at, prefix, strlen(prefix)) == 0;
}

const char *json_refuse(const json_reader *reader, const char *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_set_from(reader->error, WORLD_SYNTAX, format, arguments);
    va_end(arguments);
    decode_blame(reader->text, (size_t)(at - reader->text), reader->error);
    return NULL;
}

const char *json_refuse_byte(const json_reader *reader, const char *at)
{
    return *at == 0 ? json_refuse(reader, at, "a NUL byte is not text")
                    : json_refuse(reader, at, "the byte 0x%02x is not UTF-8; save the text as UTF-8", (uint8_t)*at);
}

static const char *refuse_end(const json_reader *reader, const char *at, const char *expected)
{
    if (reader->depth == 0) {
        return json_refuse(reader, at, "expected %s, but the text is empty", expected);
    }
    const char *open = reader->open[reader->depth - 1];
    decode_place place = decode_place_of(reader->text, (size_t)(open - reader->text));
    return json_refuse(reader, at, "the text ends, but the '%c' at line %zu, column %zu is not closed", *open,
                       place.line, place.column);
}

static const char *refuse_character(const json_reader *reader, const char *at, const char *expected)
{
    const uint8_t *bytes = (const uint8_t *)at;
    if (text_valid_prefix(at, reader->end - at < 4 ? (size_t)(reader->end - at) : 4) == 0) {
        return json_refuse_byte(reader, at);
    }
    if (bytes[0] >= 0x20 && bytes[0] < 0x7f) {
        return json_refuse(reader, at, "expected %s, not '%c'", expected, bytes[0]);
    }
    // By number, since it may well be invisible.
    size_t size = bytes[0] < 0x80 ? 1 : bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    unsigned code = size == 1 ? bytes[0] : bytes[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    const char *hint = code == 0x201c || code == 0x201d ? " (a curly quote; use \")" : "";
    return json_refuse(reader, at, "expected %s, not the character U+%04X%s", expected, code, hint);
}

const char *json_refuse_token(const json_reader *reader, const char *at, const char *expected)
{
    int byte = json_peek(reader, at);
    if (byte == JSON_END) {
        return refuse_end(reader, at, expected);
    }
    if (byte == '#' || json_begins_with(reader, at, "//") || json_begins_with(reader, at, "/*")) {
        return json_refuse(reader, at, "JSON has no comments; remove this one");
    }
    if (byte == '\'') {
        return json_refuse(reader, at, "JSON has no single quotes; use double quotes");
    }
    int size = 0;
    while (size < LONGEST_QUOTE && json_is_word_byte(json_peek(reader, at + size))) {
        size++;
    }
    return size > 0 ? json_refuse(reader, at, "expected %s, not %.*s", expected, size, at)
                    : refuse_character(reader, at, expected);
}

const char *json_refuse_value(const json_reader *reader, const char *at)
{
    if (json_begins_with(reader, at, "NaN") || json_begins_with(reader, at, "Infinity")) {
        return json_refuse(reader, at, "JSON has no NaN or Infinity; a number must be finite");
    }
    if (json_peek(reader, at) == '.' || json_peek(reader, at) == '+') {
        return json_refuse(reader, at, "a number begins with a digit or a minus sign, as in 0.5");
    }
    return json_refuse_token(reader, at,
                             json_is_word_byte(json_peek(reader, at)) ? "true, false, null or a string in double quotes"
                                                                      : "a value");
}

// Keys that occur twice

static const char *skip_separators(const char *at)
{
    while (json_is_space(*at) || *at == ',' || *at == ':') {
        at++;
    }
    return at;
}

static const char *skip_value(const char *at)
{
    size_t depth = 0;
    for (bool quoted = false; quoted || depth > 0 || (*at != ',' && *at != '}'); at++) {
        if (*at == '\\') {
            at++;
        } else if (*at == '"') {
            quoted = !quoted;
        } else if (!quoted) {
            depth += *at == '{' || *at == '[';
            depth -= *at == '}' || *at == ']';
        }
    }
    return at;
}

// A value knows no positions, so the key's second occurrence is looked up in the text.
void json_blame_duplicate(const json_reader *reader, const char *object, const char *key)
{
    const char *at = object + 1;
    const char *member = at;
    for (int seen = 0; seen < 2; at = skip_value(at)) {
        member = skip_separators(at);
        cJSON *name = cJSON_ParseWithLengthOpts(member, (size_t)(reader->end - member), &at, false);
        INVARIANT(name != NULL); // only memory can have run out
        seen += text_equal(name->valuestring, key);
        cJSON_Delete(name);
    }
    json_refuse(reader, member, "the key \"%.100s\" occurs twice in one object", key);
}
