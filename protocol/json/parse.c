// One pass over the text checks it and writes its value. There is no tree between, since a tree takes ten times the
// memory of its text and most of the time.
//
// Any thread may parse: cJSON's global error position is never read, and neither its hooks nor the locale are ever set.

#include <world/json.h>

#include "base/encoding.h"
#include "base/text.h"
#include "protocol/decode.h"
#include "protocol/json/plain.h"
#include "protocol/json/reader.h"

// Moves `at` to the next token, and returns its first byte.
static inline int next_token(const json_reader *reader, const char **at)
{
    for (; *at < reader->end; ++*at) {
        if (!json_is_space(**at)) {
            return (uint8_t) * *at;
        }
    }
    return JSON_END;
}

// Scalars

static inline const char *read_string(const json_reader *reader, const char *start)
{
    const char *stop = json_skip_plain(start + 1, reader->end);
    if (json_peek(reader, stop) != '"') {
        return json_read_string(reader, start);
    }
    encoding_put_text(&reader->writer->buffer, start + 1, (size_t)(stop - start - 1));
    return stop + 1;
}

static const char *read_word(const json_reader *reader, const char *at, const char *word, enum value_tag tag)
{
    if (!json_begins_with(reader, at, word) || json_is_word_byte(json_peek(reader, at + strlen(word)))) {
        return json_refuse_value(reader, at);
    }
    buffer_put_byte(&reader->writer->buffer, (uint8_t)tag);
    return at + strlen(word);
}

static const char *read_scalar(const json_reader *reader, const char *at, int first)
{
    if (first == '"') {
        buffer_put_byte(&reader->writer->buffer, VALUE_TEXT);
        return read_string(reader, at);
    }
    if (first == '-' || json_is_digit(first)) {
        return json_read_number(reader, at);
    }
    if (first == 't') {
        return read_word(reader, at, "true", VALUE_TRUE);
    }
    return first == 'f' ? read_word(reader, at, "false", VALUE_FALSE) : read_word(reader, at, "null", VALUE_NULL);
}

// Structure

static inline void note_innermost(json_reader *reader)
{
    reader->closer = reader->depth == 0 ? 0 : *reader->open[reader->depth - 1] == '{' ? '}' : ']';
}

static const char *read_key(const json_reader *reader, const char *at)
{
    if (next_token(reader, &at) != '"') {
        return json_refuse_token(reader, at, "a key in double quotes");
    }
    at = read_string(reader, at);
    if (at == NULL) {
        return NULL;
    }
    return next_token(reader, &at) == ':' ? at + 1 : json_refuse_token(reader, at, "':' after the key");
}

// Goes in through any opening brackets, and stops after a scalar or at the end of an empty container.
static const char *descend(json_reader *reader, const char *at)
{
    for (;;) {
        at = reader->closer == '}' ? read_key(reader, at) : at;
        if (at == NULL) {
            return NULL;
        }
        int first = next_token(reader, &at);
        if (first != '{' && first != '[') {
            return read_scalar(reader, at, first);
        }
        if (reader->depth == WORLD_MAX_DEPTH) {
            world_error_set(reader->error, WORLD_LIMIT, "arrays and objects may nest %d deep at most", WORLD_MAX_DEPTH);
            decode_blame(reader->text, (size_t)(at - reader->text), reader->error);
            return NULL;
        }
        encoding_open(reader->writer, first == '{' ? VALUE_OBJECT : VALUE_ARRAY);
        reader->open[reader->depth++] = at++;
        note_innermost(reader);
        if (next_token(reader, &at) == reader->closer) {
            return at;
        }
    }
}

// A misplaced bracket can make a key occur twice, so the reading goes on, and a fault of grammar replaces this error.
static void close_container(json_reader *reader)
{
    const char *start = reader->open[--reader->depth];
    note_innermost(reader);
    if (*start == '[') {
        world_write_end(reader->writer);
        return;
    }
    const char *twice = world_write_end_sorted(reader->writer);
    if (twice != NULL && !reader->has_duplicate) {
        json_blame_duplicate(reader, start, twice);
        reader->has_duplicate = true;
    }
}

// Goes out through any closing brackets, and stops after a comma or at the end of the text.
static const char *ascend(json_reader *reader, const char *at)
{
    if (reader->writer->buffer.size > WORLD_MAX_VALUE_BYTES) {
        world_error_set(reader->error, WORLD_LIMIT, "a value may take %d MiB at most", WORLD_MAX_VALUE_BYTES >> 20);
        return NULL;
    }
    int next = next_token(reader, &at);
    for (; reader->depth > 0 && next == reader->closer; next = next_token(reader, &at)) {
        close_container(reader);
        at++;
    }
    if (reader->depth == 0) {
        return next == JSON_END ? at : json_refuse_token(reader, at, "nothing after the value");
    }
    if (next != ',') {
        return json_refuse_token(reader, at, reader->closer == '}' ? "',' or '}'" : "',' or ']'");
    }
    const char *comma = at++;
    if (next_token(reader, &at) == reader->closer) {
        return json_refuse(reader, comma, "JSON has no trailing commas; remove this one");
    }
    return at;
}

world_value world_json_parse(const char *text, size_t size, world_writer *writer, world_error *error)
{
    world_writer_clear(writer);
    if (size > WORLD_MAX_VALUE_BYTES) {
        world_error_set(error, WORLD_LIMIT, "JSON text may take %d MiB at most", WORLD_MAX_VALUE_BYTES >> 20);
        return (world_value){0};
    }
    text = text_or_empty(text);
    const char *at = text + decode_utf8_mark_size(text, size);
    const char *open[WORLD_MAX_DEPTH];
    json_reader reader = {.text = at, .end = text + size, .open = open, .writer = writer, .error = error};
    do {
        at = descend(&reader, at);
        at = at != NULL ? ascend(&reader, at) : NULL;
    } while (at != NULL && reader.depth > 0);
    if (at == NULL || reader.has_duplicate) {
        world_writer_clear(writer);
    }
    return world_writer_value(writer);
}
