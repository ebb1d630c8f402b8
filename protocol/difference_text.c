#include "protocol/difference_text.h"
#include <inttypes.h>
#include <world/json.h>

#include "base/text.h"

static void print_plainly(const char *text, world_buffer *out)
{
    for (const uint8_t *at = (const uint8_t *)text; *at != 0; at++) {
        if (*at < ' ' || *at == 0x7f) {
            world_buffer_print(out, "\\x%02x", *at);
        } else if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) {
            world_buffer_print(out, "\\u%04x", *++at);
        } else {
            world_buffer_append(out, at, 1);
        }
    }
}

static void print_place(const world_difference *difference, world_buffer *out)
{
    const char *label = difference->key != NULL ? difference->key : difference->name;
    if (difference->entity != 0) {
        world_buffer_print(out, "entity %" PRIu64, difference->entity);
    } else if (difference->behaviour != NULL) {
        world_buffer_print(out, "the world");
    }
    if (label != NULL) {
        world_buffer_print(out, " (\"%s\")", label);
    }
    if (difference->behaviour != NULL) {
        world_buffer_print(out, " behaviour \"%s\"", difference->behaviour);
    } else if (difference->table != NULL) {
        world_buffer_print(out, "table %s", difference->table);
    }
    if (difference->behaviour == NULL && difference->row != 0) {
        world_buffer_print(out, " row %" PRIu64, difference->row);
    }
    if (difference->property[0] != 0) {
        world_buffer_print(out, "%s%s", out->size > 0 ? " " : "", difference->property);
    }
}

static void print_side(const char *name, world_value value, world_buffer *out)
{
    if (name != NULL) {
        world_buffer_print(out, "%s ", name);
    }
    size_t start = out->size;
    if (value.bytes == NULL) {
        world_buffer_print(out, "absent");
    } else {
        world_json_print(value, out);
    }
    if (out->size - start > WORLD_DIFFERENCE_VALUE_BYTES) {
        out->size = start + text_valid_prefix((const char *)out->bytes + start, WORLD_DIFFERENCE_VALUE_BYTES);
        world_buffer_print(out, "...");
    }
}

void difference_print_values(world_value a, world_value b, const char *a_name, const char *b_name, world_buffer *out)
{
    world_buffer values = {0};
    print_side(a_name, a, &values);
    world_buffer_print(&values, "%s", a_name != NULL ? ", " : " -> ");
    print_side(b_name, b, &values);
    print_plainly(world_buffer_text(&values), out);
    world_buffer_free(&values);
}

void world_difference_print(const world_difference *difference, const char *a_name, const char *b_name,
                            world_buffer *out)
{
    world_buffer place = {0};
    print_place(difference, &place);
    print_plainly(world_buffer_text(&place), out);
    world_buffer_free(&place);
    world_buffer_print(out, ": ");
    difference_print_values(difference->a, difference->b, a_name, b_name, out);
}
