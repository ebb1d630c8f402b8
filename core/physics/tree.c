// A leaf goes where it adds the least area. On the way back up, rotations keep the area low and the height logarithmic.

#include "physics/tree.h"

#include "base/memory.h"
#include "physics/geometry/triples.h"

// Siblings' heights differ by little more than MOST_LEAN, so even 2^24 leaves stay far below the stack's size.
enum { MOST_LEAN = 4, STACK_SIZE = 256 };

static float area(bounds box)
{
    vec3 size = minus(box.high, box.low);
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

static uint32_t take_node(tree *self)
{
    uint32_t index = self->first_free;
    if (index != 0) {
        self->first_free = self->nodes.items[index].parent;
        return index;
    }
    index = self->nodes.count > 0 ? (uint32_t)self->nodes.count : 1;
    array_extend(&self->nodes, (size_t)index + 1);
    return index;
}

static void give_back(tree *self, uint32_t index)
{
    self->nodes.items[index].parent = self->first_free;
    self->first_free = index;
}

static void refit(tree_node *nodes, uint32_t index)
{
    const tree_node *a = &nodes[nodes[index].children[0]];
    const tree_node *b = &nodes[nodes[index].children[1]];
    nodes[index].box = bounds_joined(a->box, b->box);
    nodes[index].height = 1 + (a->height > b->height ? a->height : b->height);
}

static bool leans(uint32_t a, uint32_t b)
{
    return a > b + MOST_LEAN || b > a + MOST_LEAN;
}

// Swaps a child with a child of its sibling, if that is needed for the height or good for the area. Returns whether it
// did.
static bool rotate(tree_node *nodes, uint32_t index)
{
    uint32_t *children = nodes[index].children;
    uint32_t *uncle = NULL;
    uint32_t *nephew = NULL;
    float best = 0;
    for (size_t side = 0; side < 2; side++) {
        tree_node *sibling = &nodes[children[1 - side]];
        const tree_node *own = &nodes[children[side]];
        for (size_t pick = 0; pick < 2 && sibling->height > 0; pick++) {
            const tree_node *rising = &nodes[sibling->children[pick]];
            const tree_node *staying = &nodes[sibling->children[1 - pick]];
            uint32_t lower = 1 + (own->height > staying->height ? own->height : staying->height);
            float gain = area(sibling->box) - area(bounds_joined(own->box, staying->box));
            if (sibling->height > own->height + MOST_LEAN) {
                gain = rising->height >= staying->height ? INFINITY : 0;
            } else if (leans(own->height, staying->height) || leans(lower, rising->height)) {
                gain = 0;
            }
            if (gain > best) {
                best = gain;
                uncle = &children[side];
                nephew = &sibling->children[pick];
            }
        }
    }
    if (uncle != NULL) {
        uint32_t sibling = nodes[*nephew].parent;
        uint32_t risen = *nephew;
        *nephew = *uncle;
        *uncle = risen;
        nodes[*nephew].parent = sibling;
        nodes[risen].parent = index;
        refit(nodes, sibling);
    }
    return uncle != NULL;
}

// Stops at the first node that stays as it was, since all above it do too.
static void mend_upwards(tree *self, uint32_t index)
{
    for (; index != 0; index = self->nodes.items[index].parent) {
        tree_node old = self->nodes.items[index];
        bool has_rotated = rotate(self->nodes.items, index);
        refit(self->nodes.items, index);
        const tree_node *now = &self->nodes.items[index];
        if (!has_rotated && now->height == old.height && bounds_contain(&old.box, &now->box) &&
            bounds_contain(&now->box, &old.box)) {
            return;
        }
    }
}

static void replace_child(tree *self, uint32_t parent, uint32_t old, uint32_t fresh)
{
    uint32_t *children = self->nodes.items[parent].children;
    *(parent == 0 ? &self->root : &children[children[1] == old]) = fresh;
    self->nodes.items[fresh].parent = parent;
}

static uint32_t find_sibling(const tree *self, const bounds *box)
{
    const tree_node *nodes = self->nodes.items;
    uint32_t index = self->root;
    while (nodes[index].height > 0) {
        float costs[2];
        for (size_t side = 0; side < 2; side++) {
            const tree_node *child = &nodes[nodes[index].children[side]];
            vec3 apart = minus(plus(child->box.low, child->box.high), plus(box->low, box->high));
            float growth = area(bounds_joined(child->box, *box)) - (child->height > 0 ? area(child->box) : area(*box));

            // Where both hold the box already, the nearer centre decides.
            costs[side] = growth + 0x1p-10F * dot(apart, apart);
        }
        index = nodes[index].children[costs[1] < costs[0]];
    }
    return index;
}

uint32_t tree_insert(tree *self, const bounds *box, void *item)
{
    uint32_t leaf = take_node(self);
    self->nodes.items[leaf] = (tree_node){*box, .item = item};
    if (self->root == 0) {
        self->root = leaf;
        return leaf;
    }
    uint32_t sibling = find_sibling(self, box);
    uint32_t branch = take_node(self);
    tree_node *nodes = self->nodes.items;
    nodes[branch] = (tree_node){.children = {sibling, leaf}};
    replace_child(self, nodes[sibling].parent, sibling, branch);
    nodes[sibling].parent = nodes[leaf].parent = branch;
    mend_upwards(self, branch);
    return leaf;
}

void tree_remove(tree *self, uint32_t leaf)
{
    const tree_node *nodes = self->nodes.items;
    uint32_t branch = nodes[leaf].parent;
    if (branch == 0) {
        self->root = 0;
    } else {
        uint32_t above = nodes[branch].parent;
        replace_child(self, above, branch, nodes[branch].children[nodes[branch].children[0] == leaf]);
        give_back(self, branch);
        mend_upwards(self, above);
    }
    give_back(self, leaf);
}

void tree_search(const tree *self, const bounds *box, tree_visitor *visit, void *context)
{
    uint32_t stack[STACK_SIZE];
    size_t count = self->root != 0 && lanes_overlap(&self->nodes.items[self->root].box, box);
    stack[0] = self->root;
    while (count > 0) {
        const tree_node *node = &self->nodes.items[stack[--count]];
        if (node->height == 0) {
            visit(node->item, context);
            continue;
        }
        INVARIANT(count + 2 <= STACK_SIZE);
        for (size_t side = 0; side < 2; side++) {
            const tree_node *child = &self->nodes.items[node->children[side]];
            memory_prefetch(&self->nodes.items[child->children[0]], 1);
            memory_prefetch(&self->nodes.items[child->children[1]], 1);
            stack[count] = node->children[side];
            count += lanes_overlap(&child->box, box);
        }
    }
}

// Narrows the part of the way in which the two overlap along one axis.
static void clip(float behind, float ahead, float way, float *enter, float *leave)
{
    if (way == 0) {
        *enter = behind <= 0 && ahead >= 0 ? *enter : INFINITY;
    } else {
        *enter = greater((way > 0 ? behind : ahead) / way, *enter);
        *leave = lesser((way > 0 ? ahead : behind) / way, *leave);
    }
}

// Errs towards an early meeting, so that rounding cannot hide a leaf from a visitor who would have hit it.
static float first_meeting(const bounds *box, vec3 way, const bounds *target)
{
    vec3 behind = minus(target->low, box->high);
    vec3 ahead = minus(target->high, box->low);
    float enter = 0;
    float leave = 1;
    clip(behind.x, ahead.x, way.x, &enter, &leave);
    clip(behind.y, ahead.y, way.y, &enter, &leave);
    clip(behind.z, ahead.z, way.z, &enter, &leave);
    enter *= 1 - 0x1p-16F;
    return enter <= leave ? enter : INFINITY;
}

void tree_sweep(const tree *self, const bounds *box, vec3 way, const float *fraction, tree_visitor *visit,
                void *context)
{
    struct {
        uint32_t index;
        float meeting;
    } stack[STACK_SIZE];
    size_t count = self->root != 0;
    stack[0].index = self->root;
    stack[0].meeting = count > 0 ? first_meeting(box, way, &self->nodes.items[self->root].box) : 0;
    while (count > 0) {
        const tree_node *node = &self->nodes.items[stack[--count].index];
        if (stack[count].meeting > *fraction) {
            continue;
        }
        if (node->height == 0) {
            visit(node->item, context);
            continue;
        }
        INVARIANT(count + 2 <= STACK_SIZE);
        float meetings[2] = {first_meeting(box, way, &self->nodes.items[node->children[0]].box),
                             first_meeting(box, way, &self->nodes.items[node->children[1]].box)};
        size_t farther = meetings[1] > meetings[0];
        for (size_t i = 0; i < 2; i++) {
            stack[count].index = node->children[farther ^ i];
            stack[count++].meeting = meetings[farther ^ i];
        }
    }
}

void tree_free(tree *self)
{
    array_free(&self->nodes);
}
