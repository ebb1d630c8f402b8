#include "runtime/diff_values.h"

#include <world/diff.h>

#include "base/array.h"
#include "base/text.h"

typedef struct open_pair {
    world_item a, b;
    size_t path_bytes;
} open_pair;

static bool are_alike_containers(world_value a, world_value b)
{
    world_shape shape = world_value_shape(a);
    return shape == world_value_shape(b) && (shape == WORLD_ARRAY || shape == WORLD_OBJECT);
}

// Moves on to the next key or index that either side has. False after the last.
static bool take_next(open_pair *pair, world_buffer *path, world_difference *part)
{
    bool in_a = pair->a.value.bytes != NULL;
    bool in_b = pair->b.value.bytes != NULL;
    if (!in_a && !in_b) {
        return false;
    }
    if (in_a && in_b && pair->a.key != NULL) {
        int order = strcmp(pair->a.key, pair->b.key);
        in_a = order <= 0;
        in_b = order >= 0;
    }
    const world_item *item = in_a ? &pair->a : &pair->b;
    path->size = pair->path_bytes;
    if (item->key != NULL) {
        world_buffer_print(path, "%s%s", path->size > 0 ? "." : "", item->key);
    } else {
        world_buffer_print(path, "[%zu]", item->index);
    }
    part->a = part->b = (world_value){0};
    if (in_a) {
        part->a = pair->a.value;
        world_value_next(&pair->a);
    }
    if (in_b) {
        part->b = pair->b.value;
        world_value_next(&pair->b);
    }
    return true;
}

bool diff_values(const world_difference *whole, world_difference_visitor *visit, void *context)
{
    ARRAY(open_pair) open = {0};
    world_buffer path = {0};
    world_buffer_print(&path, "%s", whole->property);
    world_difference part = *whole;
    bool going = true;
    do {
        bool differs = !world_value_equal(part.a, part.b);
        if (differs && are_alike_containers(part.a, part.b)) {
            array_push(&open, (open_pair){world_value_first(part.a), world_value_first(part.b), path.size});
        } else if (differs) {
            part.property = world_buffer_text(&path);
            going = visit(&part, context);
        }
        while (open.count > 0 && !take_next(&open.items[open.count - 1], &path, &part)) {
            open.count--;
        }
    } while (going && open.count > 0);
    array_free(&open);
    world_buffer_free(&path);
    return going;
}
