// Positions are gathered once for all viewers, a page at a time and only where something moved. A viewer passes over
// the pages whose box is out of reach, and tests the others in vector lanes.

#include "protocol/stream/interest.h"

#include <float.h>

#include "base/bytes.h"
#include "base/text.h"
#include "scene/players/players.h"
#include "store/index.h"

#define LEAVING_FACTOR 1.1F

static const column *living(const picture *self)
{
    return &self->world->store.entities->rows->mask;
}

static size_t count_pages(const picture *self)
{
    size_t count = mask_page_limit(living(self)) * PAGE_SLOTS;
    while (count > 0 && mask_word(living(self), count - 1) == 0) {
        count--;
    }
    return count;
}

// Marks

static void mark_tree(picture *self, bitset *marks, size_t top)
{
    array_push(&self->walk, top);
    while (self->walk.count > 0) {
        size_t slot = array_pop(&self->walk);
        if (!bitset_has(marks, slot)) {
            bitset_add(marks, slot);
            EACH_CHILD(&self->scene->links, slot, child) {
                array_push(&self->walk, child);
            }
        }
    }
}

static void update_marks(picture *self)
{
    if (self->marked >= self->marks_changed) {
        return;
    }
    self->marked = self->version;
    self->veiled.count = self->everywhere.count = 0;
    EACH_ROW(players_of(self->world)->hidden, slot) {
        mark_tree(self, &self->veiled, slot);
    }
    column *tags = entity_column(&self->world->store, ENTITY_TAGS);
    for (size_t slot = 0; (slot = index_next_text(tags, "everywhere", slot)) != NO_SLOT; slot++) {
        mark_tree(self, &self->everywhere, slot);
    }
}

// Places

static void place_page(picture *self, size_t page)
{
    page_places *places = &self->places.items[page];
    *places = (page_places){.low = {FLT_MAX, FLT_MAX, FLT_MAX}, .high = {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
    const world_vec3 *local = column_page(&self->scene->transform->columns[TRANSFORM_POSITION], page);
    EACH_BIT(mask_word(living(self), page), bit) {
        size_t slot = page * PAGE_SLOTS + bit;
        size_t parent = scene_parent_slot(self->scene, slot);
        const world_matrix *matrix = parent != NO_SLOT ? matrices_get(self->scene, slot) : NULL;
        const float own[3] = {local[bit].x, local[bit].y, local[bit].z};
        for (size_t lane = 0; lane < 3; lane++) {
            float at = matrix != NULL ? matrix->rows[lane][3] : own[lane];
            places->lanes[lane][bit] = at;
            places->low[lane] = at < places->low[lane] ? at : places->low[lane];
            places->high[lane] = at > places->high[lane] ? at : places->high[lane];
        }
        if (parent != NO_SLOT) {
            places->has_children = true;
            bitset_add(&self->parent_pages, parent / PAGE_SLOTS);
        }
    }
}

static void update_places(picture *self, size_t pages)
{
    if (self->placed == self->version) {
        return;
    }
    array_extend(&self->places, pages);
    bool a_parent_moved = false;
    for (size_t page = 0; page < pages; page++) {
        a_parent_moved |= page_version(&self->moved, page) > self->placed && bitset_has(&self->parent_pages, page);
    }
    for (size_t page = 0; page < pages; page++) {
        if (page_version(&self->moved, page) > self->placed ||
            (a_parent_moved && self->places.items[page].has_children)) {
            place_page(self, page);
        }
    }
    self->placed = self->version;
}

static bool box_is_beyond(const page_places *places, const float *centre, float radius)
{
    bool beyond = false;
    for (size_t lane = 0; lane < 3; lane++) {
        beyond |= places->low[lane] - centre[lane] > radius || centre[lane] - places->high[lane] > radius;
    }
    return beyond;
}

static inline float squared_distance(const page_places *places, size_t bit, const float *centre)
{
    float x = places->lanes[0][bit] - centre[0];
    float y = places->lanes[1][bit] - centre[1];
    float z = places->lanes[2][bit] - centre[2];
    return x * x + y * y + z * z;
}

static uint64_t slots_within(const page_places *places, const float *centre, float radius)
{
    uint8_t near[PAGE_SLOTS];
    for (size_t bit = 0; bit < PAGE_SLOTS; bit++) {
        near[bit] = squared_distance(places, bit, centre) <= radius * radius;
    }
    // The product gathers the low bit of each of eight bytes in its top byte.
    uint64_t slots = 0;
    for (size_t bit = 0; bit < PAGE_SLOTS; bit += 8) {
        slots |= (bytes_load_u64(&near[bit]) * UINT64_C(0x0102040810204080) >> 56) << bit;
    }
    return slots;
}

static void add_near(picture *self, size_t around, float radius, const bitset *held, bitset *wanted)
{
    update_places(self, wanted->count);
    const page_places *home = &self->places.items[around / PAGE_SLOTS];
    size_t own = around % PAGE_SLOTS;
    const float centre[3] = {home->lanes[0][own], home->lanes[1][own], home->lanes[2][own]};
    for (size_t page = 0; page < wanted->count; page++) {
        const page_places *places = &self->places.items[page];
        if (box_is_beyond(places, centre, radius * LEAVING_FACTOR)) {
            continue;
        }
        uint64_t near = slots_within(places, centre, radius * LEAVING_FACTOR) & mask_word(living(self), page);
        wanted->items[page] |= near & bitset_word(held, page);
        EACH_BIT(near & ~wanted->items[page], bit) {
            wanted->items[page] |= (uint64_t)(squared_distance(places, bit, centre) <= radius * radius) << bit;
        }
    }
}

// Viewers

static const char *player_of(world_viewer viewer)
{
    return viewer.role == WORLD_PLAYER ? text_or_empty(viewer.player) : "";
}

static interest apply_rules(const picture *self, interest asked)
{
    world *w = self->world;
    // By trying radii or centres, a viewer could measure where things are.
    if (!disclosure_shows(w, asked.viewer, 0, self->sources.items[SOURCE_TRANSFORM].visibility)) {
        asked.radius = 0;
        asked.around = 0;
    }
    double limit = asked.viewer.role != WORLD_ADMIN ? world_value_number(rules_get(w, "radius")) : 0;
    if (limit > 0) {
        asked.radius = asked.radius > 0 && asked.radius < limit ? asked.radius : limit;
        asked.around = asked.viewer.role == WORLD_PLAYER ? 0 : asked.around;
    }
    world_player player;
    if (asked.radius > 0 && asked.around == 0 && world_find_player(w, player_of(asked.viewer), &player)) {
        asked.around = player.entity;
    }
    return asked;
}

static void add_owned(const picture *self, const char *player, bitset *wanted)
{
    const world_schema *owner = players_of(self->world)->owner;
    if (player[0] == 0 || owner->count == 0) {
        return;
    }
    for (size_t slot = 0; (slot = index_next_text(&owner->columns[0], player, slot)) != NO_SLOT; slot++) {
        bitset_add(wanted, slot);
    }
}

static void remove_hidden(const picture *self, world_viewer viewer, bitset *wanted)
{
    for (size_t page = 0; page < wanted->count && page < self->veiled.count; page++) {
        EACH_BIT(wanted->items[page] & self->veiled.items[page], bit) {
            world_entity entity = table_id(self->world->store.entities, page * PAGE_SLOTS + bit);
            if (!world_may_see_entity(self->world, viewer, entity)) {
                wanted->items[page] &= ~bit_of(bit);
            }
        }
    }
}

void interest_add_ancestors(const picture *shared, bitset *slots)
{
    const column *parents = entity_column(&shared->world->store, ENTITY_PARENT);
    for (size_t page = 0; page < slots->count; page++) {
        EACH_BIT(column_page_is_unused(parents, page) ? 0 : slots->items[page], bit) {
            size_t slot = scene_parent_slot(shared->scene, page * PAGE_SLOTS + bit);
            for (; slot != NO_SLOT && !bitset_has(slots, slot); slot = scene_parent_slot(shared->scene, slot)) {
                bitset_add(slots, slot);
            }
        }
    }
}

void interest_select(picture *shared, interest asked, const bitset *held, bitset *wanted)
{
    world *w = shared->world;
    asked = apply_rules(shared, asked);
    bool is_bounded = asked.radius > 0;
    if (is_bounded || asked.viewer.role != WORLD_ADMIN) {
        update_marks(shared);
    }
    size_t pages = count_pages(shared);
    wanted->count = 0;
    array_extend(wanted, pages);
    for (size_t page = 0; page < pages; page++) {
        wanted->items[page] = is_bounded ? bitset_word(&shared->everywhere, page) : mask_word(living(shared), page);
    }
    if (is_bounded && world_may_see_entity(w, asked.viewer, asked.around)) {
        add_near(shared, id_slot(asked.around), (float)asked.radius, held, wanted);
    }
    if (is_bounded) {
        add_owned(shared, player_of(asked.viewer), wanted);
    }
    if (asked.viewer.role != WORLD_ADMIN) {
        remove_hidden(shared, asked.viewer, wanted);
    }
    if (is_bounded) {
        interest_add_ancestors(shared, wanted);
    }
}
