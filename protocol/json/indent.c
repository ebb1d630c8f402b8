// JSON for people to read: whatever fits on its line stays there, and the rest has an item to a line.

#include <world/json.h>

#include "base/array.h"

enum { LINE_BYTES = 120, INDENT_BYTES = 2, NUMBERS_IN_A_LINE = 12 };

// No item's encoding is this many times as long as its text, so a longer one need not be printed to be measured.
enum { MOST_ENCODED_BYTES = 4 * LINE_BYTES };

static void start_line(world_buffer *out, size_t depth)
{
    world_buffer_print(out, "\n%*s", (int)(depth * INDENT_BYTES), "");
}

static void print_key(const char *key, world_writer *scratch, world_buffer *out)
{
    world_writer_clear(scratch);
    world_write_text(scratch, NULL, key);
    world_json_print(world_writer_value(scratch), out);
    world_buffer_append(out, ": ", 2);
}

static void append_spaced(const world_buffer *compact, world_buffer *out)
{
    bool quoted = false;
    bool escaped = false;
    uint8_t *start = world_buffer_reserve(out, 2 * compact->size);
    uint8_t *at = start;
    for (size_t i = 0; i < compact->size; i++) {
        uint8_t byte = compact->bytes[i];
        *at++ = byte;
        quoted = byte == '"' && !escaped ? !quoted : quoted;
        escaped = byte == '\\' && !escaped;
        if (!quoted && (byte == ',' || byte == ':')) {
            *at++ = ' ';
        }
    }
    out->size += (size_t)(at - start);
}

// Prints nothing, and returns false, if the value has items and would pass `limit`, a size of `out`.
static bool print_on_one_line(world_value value, size_t limit, world_buffer *compact, world_buffer *out)
{
    bool can_break = world_value_first(value).value.bytes != NULL;
    if (can_break && world_value_size(value) > MOST_ENCODED_BYTES) {
        return false;
    }
    size_t before = out->size;
    compact->size = 0;
    world_json_print(value, compact);
    append_spaced(compact, out);
    bool fits = !can_break || out->size < limit;
    out->size = fits ? out->size : before;
    return fits;
}

void world_json_print_indented(world_value value, world_buffer *out)
{
    ARRAY(world_item) open = {0};
    world_writer scratch = {0};
    world_buffer compact = {0};
    world_item item = {.value = value};
    do {
        // Numbers in a long list share lines, or a mesh would take one for each.
        bool is_number = item.key == NULL && world_value_shape(item.value) == WORLD_NUMBER;
        world_buffer_append(out, ",", item.index > 0);
        if (is_number && item.index % NUMBERS_IN_A_LINE != 0) {
            world_buffer_append(out, " ", 1);
        } else if (open.count > 0) {
            start_line(out, open.count);
        }
        size_t limit = out->size + LINE_BYTES - open.count * INDENT_BYTES;
        if (item.key != NULL) {
            print_key(item.key, &scratch, out);
        }
        if (print_on_one_line(item.value, open.count > 0 ? limit : 0, &compact, out)) {
            world_value_next(&item);
        } else {
            world_buffer_append(out, world_value_shape(item.value) == WORLD_OBJECT ? "{" : "[", 1);
            array_push(&open, item);
            item = world_value_first(item.value);
        }
        while (item.value.bytes == NULL && open.count > 0) {
            item = array_pop(&open);
            start_line(out, open.count);
            world_buffer_append(out, world_value_shape(item.value) == WORLD_OBJECT ? "}" : "]", 1);
            world_value_next(&item);
        }
    } while (open.count > 0);
    array_free(&open);
    world_writer_free(&scratch);
    world_buffer_free(&compact);
}
