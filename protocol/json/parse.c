// The one wrapper around cJSON: checks the text, has cJSON parse it, and copies the tree into a value.
//
// A tree takes ten times the memory of its text. So large arrays and objects are stepped through here, and cJSON gets
// their items one at a time: each small tree is built, copied and freed within the CPU's cache.
//
// Any thread may parse: cJSON's global error position is never read, and neither its hooks nor the locale are ever set.

#include <world/json.h>

#include <cJSON.h>

#include "base/memory.h"
#include "base/text.h"
#include "protocol/decode.h"
#include "protocol/json/check.h"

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

// The opening brace that follows `skipped` others, counting from `at`.
static const char *find_object(const char *at, size_t skipped)
{
    for (bool quoted = false;; at++) {
        if (*at == '\\') {
            at++;
        } else if (*at == '"') {
            quoted = !quoted;
        } else if (*at == '{' && !quoted && skipped-- == 0) {
            return at;
        }
    }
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

// A tree knows no positions, so the key's second occurrence is looked up in the text.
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

// Closes the object that follows `skipped` others, counting from `from`.
static bool end_object(const parser *p, const char *from, size_t skipped)
{
    const char *twice = world_write_end_sorted(p->writer);
    return twice == NULL || refuse_duplicate(p, find_object(from, skipped), twice);
}

static void write_scalar(world_writer *writer, const char *key, const cJSON *node)
{
    if (node->type == cJSON_Number) {
        world_write_number(writer, key, node->valuedouble);
    } else if (node->type == cJSON_String) {
        world_write_text(writer, key, node->valuestring);
    } else if (node->type == cJSON_NULL) {
        world_write_null(writer, key);
    } else {
        world_write_boolean(writer, key, node->type == cJSON_True);
    }
}

// `source` is where the tree's text begins.
static bool write_tree(const parser *p, const char *key, const cJSON *node, const char *source)
{
    struct {
        const cJSON *node;
        size_t objects_before;
    } open[WORLD_MAX_DEPTH];
    size_t depth = 0;
    size_t objects = 0;
    do {
        const char *name = depth > 0 ? node->string : key;
        if (node->type == cJSON_Object || node->type == cJSON_Array) {
            (node->type == cJSON_Object ? world_write_object : world_write_array)(p->writer, name);
            open[depth].node = node;
            open[depth++].objects_before = objects;
            objects += node->type == cJSON_Object;
            node = node->child;
        } else {
            write_scalar(p->writer, name, node);
            node = node->next;
        }
        for (; node == NULL && depth > 0; node = open[depth].node->next) {
            if (open[--depth].node->type == cJSON_Array) {
                world_write_end(p->writer);
            } else if (!end_object(p, source, open[depth].objects_before)) {
                return false;
            }
        }
    } while (depth > 0);
    return true;
}

static bool write_piece(const parser *p, const char *key, const char **at)
{
    const char *source = *at;
    cJSON *tree = parse_piece(p, at);
    bool written = write_tree(p, key, tree, source);
    cJSON_Delete(tree);
    return written;
}

static bool end_large(const parser *p, const char *start)
{
    if (*start == '{') {
        return end_object(p, start, 0);
    }
    world_write_end(p->writer);
    return true;
}

static bool write_document(const parser *p, const json_offsets *large)
{
    const char *open[WORLD_MAX_DEPTH];
    size_t depth = 0;
    size_t next_large = 0;
    const char *at = p->text;
    bool ok = true;
    do {
        at = skip_separators(at);
        if (depth > 0 && (*at == '}' || *at == ']')) {
            ok = end_large(p, open[--depth]);
            at++;
            continue;
        }
        cJSON *name = depth > 0 && *open[depth - 1] == '{' ? parse_piece(p, &at) : NULL;
        const char *key = name != NULL ? name->valuestring : NULL;
        at = skip_separators(at);
        if (next_large < large->count && at == p->text + large->items[next_large]) {
            (*at == '{' ? world_write_object : world_write_array)(p->writer, key);
            open[depth++] = at++;
            next_large++;
        } else {
            ok = write_piece(p, key, &at);
        }
        cJSON_Delete(name);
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
    json_offsets large = {0};
    if (!json_check(p.text, size - mark_size, &large, error) || !write_document(&p, &large)) {
        world_writer_clear(writer);
    }
    array_free(&large);
    return world_writer_value(writer);
}
