// The table of contacts, and the map that finds a row by its colliders.

#include "physics/physics.h"
#include "store/index.h"

static const world_field contact_fields[] = {
    [CONTACT_A] = {"a", WORLD_ENTITY, .indexed = true, .read_only = true},
    [CONTACT_B] = {"b", WORLD_ENTITY, .indexed = true, .read_only = true},
    [CONTACT_PART] = {"part", WORLD_U32, .max = MAX_MANIFOLDS - 1, .read_only = true},
    [CONTACT_FEATURES] = {"features", WORLD_U64, .read_only = true},
    [CONTACT_IMPULSES] = {"impulses", WORLD_VEC4, .read_only = true},
    [CONTACT_FRICTION] = {"friction", WORLD_VEC4, .read_only = true},
    [CONTACT_REPORTED] = {"reported", WORLD_BOOL, .read_only = true},
    [CONTACT_POINT] = {"point", WORLD_VEC3, .read_only = true},
    [CONTACT_NORMAL] = {"normal", WORLD_VEC3, .read_only = true},
};

void contacts_install(world *w, contact_set *self)
{
    static const world_schema_def def = {.name = "physics:contacts", .fields = WORLD_FIELDS(contact_fields)};
    self->rows = store_add_table(&w->store, &def, NULL);
    events_declare(w, &contact_event);
}

void contacts_free(contact_set *self)
{
    array_free(&self->pairs);
    map_free(&self->pair_places);
    map_free(&self->row_places);
    for (size_t i = 0; i < WORLD_COUNT(self->sifted); i++) {
        array_free(&self->sifted[i]);
    }
    array_free(&self->found);
    array_free(&self->ordered);
    array_free(&self->doomed);
    array_free(&self->reports);
    array_free(&self->by_row);
    array_free(&self->fresh);
    array_free(&self->used);
}

static uint64_t row_key(size_t low_slot, size_t high_slot, uint32_t part)
{
    return pair_key(low_slot, high_slot) * MAX_MANIFOLDS + part % MAX_MANIFOLDS;
}

static world_entity end_of(const contact_set *self, size_t row, size_t field)
{
    return COLUMN_GET(&self->rows->columns[field], world_entity, row);
}

static node *collider_at(const physics *self, size_t row, size_t field)
{
    node *found = mirror_find(&self->mirror, end_of(&self->contacts, row, field));
    return found != NULL && found->has[SOLID_COLLIDER] ? found : NULL;
}

uint32_t contacts_row_of(const contact_set *self, const node *a, const node *b, uint32_t part)
{
    return (uint32_t)map_get(&self->row_places, row_key(a->slot, b->slot, part)) - 1;
}

// A row of NO_ROW takes it out.
static void enter(contact_set *self, node *a, node *b, uint32_t part, uint32_t row)
{
    map_set(&self->row_places, row_key(a->slot, b->slot, part), row + 1);
    uint32_t change = row != NO_ROW ? 1 : UINT32_MAX;
    a->row_count += change;
    b->row_count += change;
    uint64_t place = part == 0 ? map_get(&self->pair_places, pair_key(a->slot, b->slot)) : 0;
    if (place != 0) {
        self->pairs.items[place - 1].row = row;
    }
}

uint32_t contacts_add_row(contact_set *self, node *a, node *b, uint32_t part)
{
    size_t row = table_add(self->rows->table, NULL);
    if (row == NO_SLOT) {
        return NO_ROW;
    }
    column_write(&self->rows->columns[CONTACT_A], row, &a->id);
    column_write(&self->rows->columns[CONTACT_B], row, &b->id);
    column_write(&self->rows->columns[CONTACT_PART], row, &part);
    enter(self, a, b, part, (uint32_t)row);
    return (uint32_t)row;
}

static int compare_rows(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

void contacts_remove_doomed(physics *self)
{
    contact_set *set = &self->contacts;
    array_sort(&set->doomed, compare_rows);
    ARRAY_EACH(&set->doomed, row) {
        if (!schema_has(set->rows, *row)) {
            continue;
        }
        size_t a = id_slot(end_of(set, *row, CONTACT_A));
        size_t b = id_slot(end_of(set, *row, CONTACT_B));
        uint32_t part = COLUMN_GET(&set->rows->columns[CONTACT_PART], uint32_t, *row);
        if (map_get(&set->row_places, row_key(a, b, part)) == *row + 1) {
            enter(set, self->mirror.nodes.items[a], self->mirror.nodes.items[b], part, NO_ROW);
        }
        contacts_report_end(set, *row);
        table_remove_slot(set->rows->table, *row);
    }
    set->doomed.count = 0;
}

void contacts_visit(physics *self, world_entity collider, contact_visitor *visit, void *context)
{
    for (size_t end = CONTACT_A; end <= CONTACT_B && self->contacts.rows->count > 0; end++) {
        column *ends = &self->contacts.rows->columns[end];
        for (size_t row = 0; (row = index_next_entity(ends, collider, row)) != NO_SLOT; row++) {
            visit(self, (uint32_t)row, collider_at(self, row, CONTACT_A + CONTACT_B - end), context);
        }
    }
}

// A row that no step could have made comes from a damaged file, and is dropped.
static void take_up(physics *self, uint32_t row)
{
    contact_set *set = &self->contacts;
    node *a = collider_at(self, row, CONTACT_A);
    node *b = collider_at(self, row, CONTACT_B);
    uint32_t part = COLUMN_GET(&set->rows->columns[CONTACT_PART], uint32_t, row);
    if (a == NULL || b == NULL) {
        array_push(&self->mirror.gone, end_of(set, row, a == NULL ? CONTACT_A : CONTACT_B));
        array_push(&set->doomed, row);
    } else if (a->slot >= b->slot || part >= MAX_MANIFOLDS || contacts_row_of(set, a, b, part) != NO_ROW) {
        array_push(&set->doomed, row);
    } else {
        enter(set, a, b, part, row);
        if (node_is_awake(a) || node_is_awake(b)) {
            pairs_add(set, a, b);
        }
    }
}

// Likewise a part that lacks an earlier one: a pair's rows are found by counting up, so it would never end.
static void drop_if_stranded(physics *self, uint32_t row)
{
    contact_set *set = &self->contacts;
    uint32_t part = COLUMN_GET(&set->rows->columns[CONTACT_PART], uint32_t, row);
    node *a = part > 0 ? collider_at(self, row, CONTACT_A) : NULL;
    node *b = part > 0 ? collider_at(self, row, CONTACT_B) : NULL;
    if (a == NULL || b == NULL || contacts_row_of(set, a, b, part) != row) {
        return;
    }
    for (uint32_t earlier = 0; earlier < part; earlier++) {
        if (contacts_row_of(set, a, b, earlier) == NO_ROW) {
            enter(set, a, b, part, NO_ROW);
            array_push(&set->doomed, row);
            return;
        }
    }
}

void contacts_catch_up(physics *self)
{
    contact_set *set = &self->contacts;
    if (set->is_current) {
        return;
    }
    set->is_current = true;
    map_free(&set->row_places);
    map_reserve(&set->row_places, set->rows->count);
    ARRAY_EACH(&set->pairs, each) {
        each->row = NO_ROW;
    }
    ARRAY_EACH(&self->mirror.nodes, each) {
        if (*each != NULL) {
            (*each)->row_count = 0;
        }
    }
    EACH_ROW(set->rows, row) {
        take_up(self, (uint32_t)row);
    }
    EACH_ROW(set->rows, row) {
        drop_if_stranded(self, (uint32_t)row);
    }
}
