// Checks the text, and then copies it into a value with no tree between, since a tree takes ten times the memory of its
// text and most of the time. cJSON reads the strings and numbers that are not plain.
//
// Any thread may parse: cJSON's global error position is never read, and neither its hooks nor the locale are ever set.

#include <world/json.h>

#include <cJSON.h>

#include "base/memory.h"
#include "base/text.h"
#include "protocol/decode.h"
#include "protocol/json/check.h"

enum { PLAIN_KEY_BYTES = 64, EXACT_DIGITS = 15 };

// Its text has passed json_check, so nothing here looks for faults of grammar.
typedef struct parser {
    const char *text, *end;
    world_writer *writer;
    world_error *error;
} parser;

// Moves `at` past the value.
static cJSON *parse_piece(const parser *p, const char **at)
{
    cJSON *tree = cJSON_ParseWithLengthOpts(*at, (size_t)(p->end - *at), at, false);
    INVARIANT(tree != NULL); // only memory can have run out
    return tree;
}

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
static bool refuse_duplicate(const parser *p, const char *object, const char *key)
{
    const char *at = object + 1;
    const char *member = at;
    for (int seen = 0; seen < 2; at = skip_value(at)) {
        member = at = skip_separators(at);
        cJSON *name = parse_piece(p, &at);
        seen += text_equal(name->valuestring, key);
        cJSON_Delete(name);
    }
    world_error_set(p->error, WORLD_SYNTAX, "the key \"%.100s\" occurs twice in one object", key);
    return decode_blame(p->text, (size_t)(member - p->text), p->error);
}

static bool end_container(const parser *p, const char *start)
{
    if (*start == '[') {
        world_write_end(p->writer);
        return true;
    }
    const char *twice = world_write_end_sorted(p->writer);
    return twice == NULL || refuse_duplicate(p, start, twice);
}

// The closing quote of a string, or NULL if it has an escape.
static const char *find_plain_end(const char *at)
{
    do {
        at++;
    } while (*at != '"' && *at != '\\');
    return *at == '"' ? at : NULL;
}

// Fifteen digits and their power of ten are both exact in a double, so one division rounds as strtod does.
static bool take_plain_number(const parser *p, const char **at, double *number)
{
    const char *next = *at + (**at == '-');
    uint64_t digits = 0;
    uint64_t scale = 1;
    int count = 0;
    for (bool in_fraction = false; next < p->end && ((*next >= '0' && *next <= '9') || *next == '.'); next++) {
        if (*next == '.') {
            in_fraction = true;
        } else if (++count > EXACT_DIGITS) {
            return false;
        } else {
            digits = digits * 10 + (uint64_t)(*next - '0');
            scale *= in_fraction ? 10 : 1;
        }
    }
    if (count == 0 || (next < p->end && (*next == 'e' || *next == 'E'))) {
        return false;
    }
    double size = (double)digits / (double)scale;
    *number = **at == '-' ? -size : size;
    *at = next;
    return true;
}

static void write_piece(const parser *p, const char *key, const char **at)
{
    cJSON *piece = parse_piece(p, at);
    if (piece->type == cJSON_Number) {
        world_write_number(p->writer, key, piece->valuedouble);
    } else {
        world_write_text(p->writer, key, piece->valuestring);
    }
    cJSON_Delete(piece);
}

static void write_scalar(const parser *p, const char *key, const char **at)
{
    const char *start = *at;
    const char *quote = *start == '"' ? find_plain_end(start) : NULL;
    double number = 0;
    if (quote != NULL) {
        world_write_sized_text(p->writer, key, start + 1, (size_t)(quote - start - 1));
        *at = quote + 1;
    } else if (*start == 'n') {
        world_write_null(p->writer, key);
        *at += strlen("null");
    } else if (*start == 't' || *start == 'f') {
        world_write_boolean(p->writer, key, *start == 't');
        *at += *start == 't' ? strlen("true") : strlen("false");
    } else if (take_plain_number(p, at, &number)) {
        world_write_number(p->writer, key, number);
    } else {
        write_piece(p, key, at);
    }
}

// The key is left in `plain`, or else in a piece that the caller deletes.
static const char *take_key(const parser *p, const char **at, char plain[PLAIN_KEY_BYTES], cJSON **piece)
{
    const char *quote = find_plain_end(*at);
    if (quote == NULL || quote - *at > PLAIN_KEY_BYTES) {
        *piece = parse_piece(p, at);
        return (*piece)->valuestring;
    }
    size_t size = (size_t)(quote - *at - 1);
    memcpy(plain, *at + 1, size);
    plain[size] = 0;
    *at = quote + 1;
    return plain;
}

static bool write_document(const parser *p)
{
    const char *open[WORLD_MAX_DEPTH];
    size_t depth = 0;
    const char *at = p->text;
    bool ok = true;
    do {
        at = skip_separators(at);
        if (depth > 0 && (*at == '}' || *at == ']')) {
            ok = end_container(p, open[--depth]);
            at++;
            continue;
        }
        char plain[PLAIN_KEY_BYTES];
        cJSON *piece = NULL;
        const char *key = depth > 0 && *open[depth - 1] == '{' ? take_key(p, &at, plain, &piece) : NULL;
        at = skip_separators(at);
        if (*at == '{' || *at == '[') {
            (*at == '{' ? world_write_object : world_write_array)(p->writer, key);
            open[depth++] = at++;
        } else {
            write_scalar(p, key, &at);
        }
        if (piece != NULL) {
            cJSON_Delete(piece);
        }
        if (p->writer->buffer.size > WORLD_MAX_VALUE_BYTES) {
            ok = world_error_set(p->error, WORLD_LIMIT, "a value may take %d MiB at most", WORLD_MAX_VALUE_BYTES >> 20);
        }
    } while (ok && depth > 0);
    return ok;
}

world_value world_json_parse(const char *text, size_t size, world_writer *writer, world_error *error)
{
    world_writer_clear(writer);
    if (size > WORLD_MAX_VALUE_BYTES) {
        world_error_set(error, WORLD_LIMIT, "JSON text may take %d MiB at most", WORLD_MAX_VALUE_BYTES >> 20);
        return (world_value){0};
    }
    text = text_or_empty(text);
    size_t mark_size = decode_utf8_mark_size(text, size);
    parser p = {.text = text + mark_size, .end = text + size, .writer = writer, .error = error};
    if (!json_check(p.text, size - mark_size, error) || !write_document(&p)) {
        world_writer_clear(writer);
    }
    return world_writer_value(writer);
}
