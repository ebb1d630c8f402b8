#include "math/matrix.h"
#include "scene/transform.h"

// The kernel works out all 64 local matrices, however few are wanted.
enum { FEWEST_FOR_KERNEL = 12 };

void matrices_free(matrices *self)
{
    array_free(&self->items);
    array_free(&self->orientations);
    array_free(&self->known);
    array_free(&self->oriented);
}

void matrices_forget_all(matrices *self)
{
    self->known.count = 0;
    self->oriented.count = 0;
    self->in_use = false;
}

void matrices_drop(matrices *self, size_t page, uint64_t slots)
{
    if (page < self->known.count) {
        self->known.items[page] &= ~slots;
    }
    if (page < self->oriented.count) {
        self->oriented.items[page] &= ~slots;
    }
}

// Forgetting an entry costs about as much as computing it in bulk, and a long run of writes is likely to go on.
static bool has_forgotten_much(const scene *self)
{
    return self->matrices.forgotten > (size_t)GROUP_PAGES * PAGE_SLOTS + self->links.count / 16;
}

static void forget_tree(scene *self, size_t top)
{
    matrices *cache = &self->matrices;
    if (!bitset_has(&cache->known, top)) {
        return;
    }
    array_push(&self->walk, (uint32_t)top);
    while (self->walk.count > 0) {
        size_t slot = array_pop(&self->walk);
        matrices_drop(cache, slot / PAGE_SLOTS, bit_of(slot));
        cache->forgotten++;
        EACH_CHILD(&self->links, slot, child) {
            if (bitset_has(&cache->known, child)) {
                array_push(&self->walk, (uint32_t)child);
            }
        }
    }
    if (has_forgotten_much(self)) {
        matrices_forget_all(cache);
    }
}

static size_t next_changed_page(const scene *self, size_t field, size_t from)
{
    return column_next_changed(&self->transform->columns[field], self->matrices.seen, from);
}

// Once most pages have changed, finding the survivors costs more than computing them again.
static bool most_have_changed(const scene *self, size_t field)
{
    size_t changed = 0;
    for (size_t page = next_changed_page(self, field, 0); page != NO_SLOT;
         page = next_changed_page(self, field, page + 1)) {
        changed++;
    }
    return changed > GROUP_PAGES && changed > self->links.count / PAGE_SLOTS / 2;
}

void matrices_catch_up(scene *self)
{
    matrices *cache = &self->matrices;
    bool behind = false;
    for (size_t field = TRANSFORM_POSITION; field <= TRANSFORM_SCALE && cache->in_use; field++) {
        if (self->transform->columns[field].stamp <= cache->seen) {
            continue;
        }
        behind = true;
        if (most_have_changed(self, field)) {
            matrices_forget_all(cache);
            return;
        }
        for (size_t page = next_changed_page(self, field, 0); page != NO_SLOT;
             page = next_changed_page(self, field, page + 1)) {
            EACH_BIT(bitset_word(&cache->known, page), i) {
                forget_tree(self, page * PAGE_SLOTS + i);
            }
        }
    }
    if (behind) {
        cache->seen = store_observe(self->store);
    }
}

void matrices_forget(scene *self, size_t slot)
{
    if (self->matrices.in_use) {
        forget_tree(self, slot);
        self->matrices.seen = store_observe(self->store);
    }
}

static void prepare(scene *self)
{
    matrices *cache = &self->matrices;
    matrices_catch_up(self);
    if (!cache->in_use) {
        cache->in_use = true;
        cache->seen = store_observe(self->store);
    }
    cache->forgotten = 0;
    array_reserve(&cache->items, self->links.count);
    if (cache->known.count < self->links.count / PAGE_SLOTS) {
        array_extend(&cache->known, self->links.count / PAGE_SLOTS);
    }
}

// Pushes the slot and its ancestors, up to the first that is in `done`, and asks for their transforms on the way.
static void climb(scene *self, size_t slot, const bitset *done)
{
    for (; slot != NO_SLOT && !bitset_has(done, slot); slot = links_parent(&self->links, slot)) {
        transform_prefetch(self, slot);
        __builtin_prefetch(&self->matrices.items.items[slot]);
        array_push(&self->walk, (uint32_t)slot);
    }
    if (slot != NO_SLOT) {
        __builtin_prefetch(&self->matrices.items.items[slot]);
    }
}

static inline world_matrix compute(const scene *self, size_t slot)
{
    world_transform transform = scene_transform(self, slot);
    world_matrix local = matrix_from_transform(&transform);
    size_t parent = links_parent(&self->links, slot);
    return parent != NO_SLOT ? matrix_multiply(&self->matrices.items.items[parent], &local) : local;
}

static inline void remember(scene *self, size_t slot)
{
    self->matrices.items.items[slot] = compute(self, slot);
    self->matrices.known.items[slot / PAGE_SLOTS] |= bit_of(slot);
}

static void fill(scene *self, size_t slot)
{
    climb(self, slot, &self->matrices.known);
    while (self->walk.count > 0) {
        remember(self, array_pop(&self->walk));
    }
}

const world_matrix *matrices_get(scene *self, size_t slot)
{
    prepare(self);
    fill(self, slot);
    return &self->matrices.items.items[slot];
}

static uint64_t unknown_in(const scene *self, size_t page)
{
    return mask_word(&self->transform->mask, page) & ~self->matrices.known.items[page];
}

static void compose_page(scene *self, size_t page)
{
    const column *fields = self->transform->columns;
    transform_page source = {
        .page = page,
        .positions = column_page(&fields[TRANSFORM_POSITION], page),
        .rotations = column_page(&fields[TRANSFORM_ROTATION], page),
        .scales = column_page(&fields[TRANSFORM_SCALE], page),
        .parents = column_page(entity_column(self->store, ENTITY_PARENT), page),
    };
    matrices *cache = &self->matrices;
    self->store->kernels->compose(&source, unknown_in(self, page), cache->items.items, cache->known.items);
}

void world_update_matrices(world *w)
{
    scene *self = scene_of(w);
    prepare(self);
    for (size_t page = 0; page < self->matrices.known.count; page++) {
        if (bit_count(unknown_in(self, page)) >= FEWEST_FOR_KERNEL) {
            compose_page(self, page);
        }
        EACH_BIT(unknown_in(self, page), i) {
            fill(self, page * PAGE_SLOTS + i);
        }
    }
}

const orientation *matrices_orientation(scene *self, size_t slot)
{
    matrices *cache = &self->matrices;
    prepare(self);
    array_reserve(&cache->orientations, self->links.count);
    climb(self, slot, &cache->oriented);
    while (self->walk.count > 0) {
        size_t each = array_pop(&self->walk);
        size_t parent = links_parent(&self->links, each);
        world_transform local = scene_transform(self, each);
        cache->orientations.items[each] =
            pose_orient(parent != NO_SLOT ? &cache->orientations.items[parent] : NULL, &local);
        if (!bitset_has(&cache->known, each)) {
            remember(self, each);
        }
        bitset_add(&cache->oriented, each);
    }
    return &cache->orientations.items[slot];
}

static bool same_numbers(const world_matrix *a, const world_matrix *b)
{
    for (size_t i = 0; i < 12; i++) {
        float x = a->rows[i / 4][i % 4];
        float y = b->rows[i / 4][i % 4];
        if (x < y || x > y) {
            return false;
        }
    }
    return true;
}

bool matrices_are_true(scene *self)
{
    matrices_catch_up(self);
    for (size_t page = 0; page < self->matrices.known.count; page++) {
        EACH_BIT(self->matrices.known.items[page], i) {
            size_t slot = page * PAGE_SLOTS + i;
            size_t parent = links_parent(&self->links, slot);
            if (!schema_has(self->transform, slot) ||
                (parent != NO_SLOT && !bitset_has(&self->matrices.known, parent))) {
                return false;
            }
            world_matrix fresh = compute(self, slot);
            if (!same_numbers(&fresh, &self->matrices.items.items[slot])) {
                return false;
            }
        }
    }
    return true;
}
