// Copies of a canonical value with one part changed. The part is known by where its bytes are.

#include "script/api/parts.h"

static void open_like(world_writer *writer, const char *key, world_value container)
{
    (world_value_shape(container) == WORLD_ARRAY ? world_write_array : world_write_object)(writer, key);
}

static void write_changed(world_writer *writer, const char *key, const api_splice *splice)
{
    bool is_placed = false;
    open_like(writer, key, splice->container);
    WORLD_EACH_ITEM(splice->container, item) {
        int order = splice->key != NULL ? strcmp(item.key, splice->key) : -(item.index != splice->index);
        if (order >= 0 && !is_placed) {
            world_write_value(writer, splice->key, splice->item);
            is_placed = true;
        }
        if (order != 0) {
            world_write_value(writer, item.key, item.value);
        }
    }
    if (!is_placed) {
        world_write_value(writer, splice->key, splice->item);
    }
    world_write_end(writer);
}

static void write_around(world_writer *writer, const api_splice *splice, bool replaces)
{
    world_item open[WORLD_MAX_DEPTH + 1];
    const uint8_t *target = splice->container.bytes;
    size_t depth = 0;
    open[0] = (world_item){.value = splice->root};
    do {
        const world_item *item = &open[depth];
        const uint8_t *start = item->value.bytes;
        if (start == NULL) {
            world_write_end(writer);
            depth--;
        } else if (start == target && !replaces) {
            write_changed(writer, item->key, splice);
        } else if (start < target && target < start + world_value_size(item->value)) {
            open_like(writer, item->key, item->value);
            open[++depth] = world_value_first(item->value);
            continue;
        } else {
            world_write_value(writer, item->key, start == target ? splice->item : item->value);
        }
        if (depth > 0) {
            world_value_next(&open[depth]);
        }
    } while (depth > 0);
}

void api_write_spliced(world_writer *writer, const api_splice *splice)
{
    write_around(writer, splice, false);
}

void api_write_replaced(world_writer *writer, world_value root, world_value old, world_value fresh)
{
    write_around(writer, &(api_splice){root, old, fresh}, true);
}
