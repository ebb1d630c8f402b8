// Strings that hold more than plain ASCII. cJSON undoes the escapes, once they have been checked here: by itself it
// lets bad UTF-8 through, and silently cuts a string short at a bad escape.

#include <cJSON.h>
#include <stdlib.h>

#include "base/encoding.h"
#include "base/memory.h"
#include "base/text.h"
#include "protocol/json/plain.h"
#include "protocol/json/reader.h"

// The code unit of the \uXXXX at `at`, or -1.
static long read_code_unit(const json_reader *reader, const char *at)
{
    char digits[5] = {0};
    if (reader->end - at < 6 || at[0] != '\\' || at[1] != 'u') {
        return -1;
    }
    memcpy(digits, at + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

static const char *skip_escape(const json_reader *reader, const char *at)
{
    int letter = json_peek(reader, at + 1);
    if (letter > 0 && strchr("\"\\/bfnrt", letter) != NULL) {
        return at + 2;
    }
    if (letter != 'u') {
        return json_refuse(reader, at, "unknown escape; a backslash itself is written \\\\");
    }
    long unit = read_code_unit(reader, at);
    if (unit <= 0) {
        return json_refuse(reader, at, "%s", unit == 0 ? "a string cannot hold \\u0000" : "\\u needs four hex digits");
    }
    bool is_surrogate = unit >= 0xd800 && unit <= 0xdfff;
    long second = is_surrogate ? read_code_unit(reader, at + 6) : 0;
    if (is_surrogate && (unit >= 0xdc00 || second < 0xdc00 || second > 0xdfff)) {
        return json_refuse(reader, at, "%.6s is half of a surrogate pair, without its other half", at);
    }
    return at + (is_surrogate ? 12 : 6);
}

static const char *skip_beyond_ascii(const json_reader *reader, const char *start)
{
    const char *at = start;
    while (json_peek(reader, at) >= 0x80) {
        at++;
    }
    const char *valid_end = start + text_valid_prefix(start, (size_t)(at - start));
    return valid_end == at ? at : json_refuse_byte(reader, valid_end);
}

static void write_unescaped(world_buffer *out, const char *quoted, size_t size)
{
    cJSON *string = cJSON_ParseWithLength(quoted, size);
    INVARIANT(string != NULL); // only memory can have run out
    encoding_put_text(out, string->valuestring, strlen(string->valuestring));
    cJSON_Delete(string);
}

const char *json_read_string(const json_reader *reader, const char *start)
{
    bool has_escape = false;
    const char *at = json_skip_plain(start + 1, reader->end);
    for (int byte; (byte = json_peek(reader, at)) != '"'; at = json_skip_plain(at, reader->end)) {
        if (byte == JSON_END || byte == '\n' || byte == '\r') {
            return json_refuse(reader, start, "this string has no closing quote on its line");
        }
        if (byte < 0x20) {
            return byte == 0 ? json_refuse_byte(reader, at)
                             : json_refuse(reader, at, "write this control character as \\u%04x", byte);
        }
        has_escape |= byte == '\\';
        at = byte == '\\' ? skip_escape(reader, at) : skip_beyond_ascii(reader, at);
        if (at == NULL) {
            return NULL;
        }
    }
    if (has_escape) {
        write_unescaped(&reader->writer->buffer, start, (size_t)(at + 1 - start));
    } else {
        encoding_put_text(&reader->writer->buffer, start + 1, (size_t)(at - start - 1));
    }
    return at + 1;
}
