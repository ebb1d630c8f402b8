// The node tree: checked as a whole, then the default scene's part of it listed depth first.

#include "base/value.h"
#include "protocol/gltf/gltf.h"

typedef ARRAY(size_t) node_stack;

static bool add_node(gltf_reader *reader, const world_item *item, void *context)
{
    array_push(&reader->nodes,
               (gltf_node){.entry = item->value, .parent = GLTF_NONE, .place = GLTF_NONE, .reached_from = GLTF_NONE});
    return true;
}

static bool adopt(gltf_reader *reader, size_t parent, world_value reference)
{
    size_t index = 0;
    if (!gltf_check_index(reader, reference, "nodes", reader->nodes.count, &index)) {
        return false;
    }
    gltf_node *child = &reader->nodes.items[index];
    if (child->parent != GLTF_NONE) {
        return world_error_set(reader->error, WORLD_INVALID, "nodes[%zu] is already a child of nodes[%zu]", index,
                               child->parent);
    }
    child->parent = parent;
    return true;
}

static bool adopt_children(gltf_reader *reader, const world_item *node, void *context)
{
    world_value children = world_value_get(node->value, "children");
    if (children.bytes != NULL && !gltf_expect_array(reader, node->value, "children")) {
        return false;
    }
    WORLD_EACH_ITEM(children, child) {
        if (!adopt(reader, node->index, child.value)) {
            return world_error_within(reader->error, "children[%zu]", child.index);
        }
    }
    return true;
}

// A climb ends where an earlier one has been, so each node is passed once.
static bool refuse_cycle(gltf_reader *reader, size_t start)
{
    gltf_node *nodes = reader->nodes.items;
    size_t at = start;
    for (; at != GLTF_NONE && nodes[at].reached_from == GLTF_NONE; at = nodes[at].parent) {
        nodes[at].reached_from = start;
    }
    return at == GLTF_NONE || nodes[at].reached_from != start ||
           world_error_set(reader->error, WORLD_CYCLE, "nodes[%zu] would be its own ancestor, through nodes[%zu]", at,
                           nodes[at].parent);
}

static bool refuse_cycles(gltf_reader *reader)
{
    for (size_t i = 0; i < reader->nodes.count; i++) {
        if (!refuse_cycle(reader, i)) {
            return world_error_within(reader->error, "nodes[%zu]", i);
        }
    }
    return true;
}

static bool push_root(gltf_reader *reader, world_value reference, node_stack *roots)
{
    size_t index = 0;
    if (!gltf_check_index(reader, reference, "nodes", reader->nodes.count, &index)) {
        return false;
    }
    gltf_node *node = &reader->nodes.items[index];
    if (node->parent != GLTF_NONE) {
        return world_error_set(reader->error, WORLD_INVALID, "nodes[%zu] is no root, but a child of nodes[%zu]", index,
                               node->parent);
    }
    if (node->place != GLTF_NONE) {
        return world_error_set(reader->error, WORLD_EXISTS, "nodes[%zu] is listed twice", index);
    }
    node->place = roots->count;
    array_push(roots, index);
    return true;
}

static bool push_scene(gltf_reader *reader, world_value scene, node_stack *roots)
{
    if (!value_expect(scene, WORLD_OBJECT, reader->error) || !gltf_expect_array(reader, scene, "nodes")) {
        return false;
    }
    WORLD_EACH_ITEM(world_value_get(scene, "nodes"), root) {
        if (!push_root(reader, root.value, roots)) {
            return world_error_within(reader->error, "nodes[%zu]", root.index);
        }
    }
    return true;
}

static bool find_roots(gltf_reader *reader, node_stack *roots)
{
    world_value document = reader->source->document;
    world_value scenes = world_value_get(document, "scenes");
    size_t count = world_value_count(scenes), chosen = 0;
    if (!gltf_expect_array(reader, document, "scenes") ||
        !gltf_index(reader, document, "scene", "scenes", count, &chosen)) {
        return false;
    }
    if (count > 0) {
        return push_scene(reader, world_value_at(scenes, chosen), roots) ||
               world_error_within(reader->error, "scenes[%zu]", chosen);
    }
    for (size_t i = 0; i < reader->nodes.count; i++) {
        if (reader->nodes.items[i].parent == GLTF_NONE) {
            array_push(roots, i);
        }
    }
    return true;
}

static bool write_node(gltf_reader *reader, size_t index, world_writer *out)
{
    const gltf_node *node = &reader->nodes.items[index];
    size_t mesh = GLTF_NONE;
    bool done = gltf_index(reader, node->entry, "mesh", "meshes", reader->mesh_count, &mesh);
    world_value extras = world_value_get(node->entry, "extras");
    world_write_object(out, NULL);
    if (!value_is_nothing(extras)) {
        world_write_value(out, "extras", extras);
    }
    world_write_number(out, "index", (double)index);
    if (mesh != GLTF_NONE) {
        world_write_number(out, "mesh", (double)mesh);
    }
    gltf_write_name(node->entry, out);
    if (node->parent != GLTF_NONE) {
        world_write_number(out, "parent", (double)reader->nodes.items[node->parent].place);
    }
    done = done && gltf_write_pose(reader, node->entry, out);
    world_write_end(out);
    return done || world_error_within(reader->error, "nodes[%zu]", index);
}

// So that siblings come off the stack in the file's order.
static void reverse_from(node_stack *stack, size_t first)
{
    for (size_t end = stack->count; first + 1 < end; first++, end--) {
        size_t swapped = stack->items[first];
        stack->items[first] = stack->items[end - 1];
        stack->items[end - 1] = swapped;
    }
}

bool gltf_list_nodes(gltf_reader *reader)
{
    world_value document = reader->source->document;
    node_stack waiting = {0};
    bool done = gltf_each(reader, document, "nodes", add_node, NULL) &&
                gltf_each(reader, document, "nodes", adopt_children, NULL) && refuse_cycles(reader) &&
                find_roots(reader, &waiting);
    reverse_from(&waiting, 0);
    while (done && waiting.count > 0) {
        size_t index = array_pop(&waiting);
        reader->nodes.items[index].place = reader->placed.count;
        array_push(&reader->placed, index);
        size_t first = waiting.count;
        WORLD_EACH_ITEM(world_value_get(reader->nodes.items[index].entry, "children"), child) {
            array_push(&waiting, (size_t)world_value_number(child.value));
        }
        reverse_from(&waiting, first);
    }
    array_free(&waiting);
    return done;
}

bool gltf_write_nodes(gltf_reader *reader, world_writer *out)
{
    bool done = true;
    world_write_array(out, "nodes");
    for (size_t place = 0; done && place < reader->placed.count; place++) {
        done = write_node(reader, reader->placed.items[place], out);
    }
    world_write_end(out);
    return done;
}
