// The store: every piece of a world's state, as tables whose fields are columns.
//
// A table hands out slots, and its schema's mask says which are alive. A component is one more schema over the slots of
// the entity table. The store checks nothing about who may write; the runtime does.

#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "base/arena.h"
#include "base/registry.h"
#include "store/column.h"
#include "store/kernels.h"

typedef struct store store;
typedef struct table table;

// A field's value as its column holds it.
typedef union element {
    uint8_t bytes[TYPE_LARGEST_BYTES];
    blob *handle;
    uint64_t word;
} element;

struct world_schema {
    column mask;
    column *columns; // one for each field
    size_t count;    // of the slots in the mask
    table *table;
    store *store;
    world_schema_def def;
    element *initial;
    uint64_t nonzero_initial; // a bit for each field whose default is not zero
    bool permanent;           // every entity has it
    bool free_form;           // the component is its one field, which holds any data
    bool yields;              // a built-in that is retired while a level declares its name
    bool pinned;              // a user has its address, so it outlives its level
    arena memory;
    blob *declaration; // how a level declared it; NULL if C did
    void *declarer;    // for the runtime: the kind of behaviour whose table this is
};

// An id is (generation << ID_SLOT_BITS) + slot + 1. The lowest free slot is taken, so no free list has to be hashed.
enum { ID_SLOT_BITS = 24, LAST_GENERATION = (1 << 29) - 1 };

struct table {
    world_schema *rows;
    column generations; // how many rows each slot has lost
    column freed;       // a mask of the slots freed in this tick, which wait for the next
    size_t full_pages;  // no slot before this page is free
    slot_set waiting;   // the words of `freed`, unsorted
};

enum { ENTITY_KEY, ENTITY_NAME, ENTITY_TAGS, ENTITY_PARENT, ENTITY_PERSISTENT };

typedef ARRAY(column *) column_list;

// Names that mean something only for now, and that fields of type entity try before keys.
typedef struct local_names {
    bool (*find)(const void *context, const char *text, world_entity *entity);
    const void *context;
} local_names;

// While one is set, an entity that it does not show cannot be named, and fails as a missing one does.
typedef struct entity_screen {
    bool (*shows)(const void *context, world_entity entity);
    const void *context;
} entity_screen;

struct store {
    uint64_t clock; // not state: it never goes back
    blob *identity; // its snapshots share this, so the address names no other store while one of them lives
    const kernels *kernels;
    table *entities;
    registry schemas;                 // by name, less the retired
    ARRAY(world_schema *) components; // the retired too, until they are swept
    ARRAY(world_schema *) dormant;    // swept, but pinned: a definition without pages
    bool needs_sweep;
    ARRAY(table *) tables;
    bool any_waiting; // false only if no table has slots waiting
    column_list columns;

    // Caches, so that a component that is registered and never used costs no time. See store_columns_in_use.
    column_list columns_in_use;
    ARRAY(world_schema *) components_in_use;
    bool use_has_changed;

    uint64_t schema_epoch;    // rises when a name's meaning changes
    uint64_t structure_epoch; // rises when any mask changes
    struct query_loop *loops; // running now, innermost first
    const char *awaited_key;  // of an entity that is being checked before it is made, and may refer to itself
    local_names locals;
    entity_screen screen;
    bool trusts_definitions; // those registered now are the engine's own constants, so are neither checked nor copied
};

void store_init(store *self, const kernels *loops);
void store_free(store *self);

// With the copy that snapshots share.
void store_free_column(column *values);

// Returns a stamp that is at least that of every write so far, and less than that of every later one.
uint64_t store_observe(store *self);

void query_narrow_batches(store *self);

// Follows every change to a mask.
static inline void store_note_structure(store *self)
{
    self->structure_epoch++;
    if (self->loops != NULL) {
        query_narrow_batches(self);
    }
}

void store_list_what_is_in_use(store *self);

// The columns that have had a page, or whose schema has had a row, in order of registration. The others are all zero.
// Also brings `components_in_use` up to date.
static inline const column_list *store_columns_in_use(store *self)
{
    if (self->use_has_changed) {
        store_list_what_is_in_use(self);
    }
    return &self->columns_in_use;
}

// Checks what the code relies on, in state that may have come from anywhere.
bool store_validate(store *self, world_error *error);

// Schemas (schema.c)

// The definition is copied. Names with a colon are the project's own.
world_schema *store_add_component(store *self, const world_schema_def *def, world_error *error);
world_schema *store_add_table(store *self, const world_schema_def *def, world_error *error);

static inline bool schema_is_component(const world_schema *schema)
{
    return schema->table->rows != schema;
}

world_schema *store_find_component(const store *self, const char *name);
world_schema *store_require_component(const store *self, const char *name, world_error *error);
void store_offer_components(const store *self, text_guess *guess);

// Its columns must have been freed.
void schema_free(world_schema *schema);

// Retiring (retire.c)

// Takes a component's name out of use, or puts it back.
void schema_retire(world_schema *schema, bool retired);

// Frees the retired components that levels declared, unless a loop is running. Whoever keeps the address of such a
// component must pin it, or look it up again when schema_epoch changes.
void store_sweep(store *self);

// Frees the pages of a retired table that has a declaration. Its address stays good, for users who hold it.
void store_shelve_table(store *self, table *rows);

// State files list tables in the store's order, so that of declared ones must not follow from their history.
void store_list_table_last(store *self, table *rows);

// Brings back a retired component or a shelved table of this very declaration, if one is still kept.
bool store_revive(store *self, const char *name, const blob *declaration);

// For users, who may keep the address for as long as the world lives. Accepts NULL.
static inline world_schema *schema_pin(world_schema *schema)
{
    if (schema != NULL) {
        schema->pinned = true;
    }
    return schema;
}

static inline bool schema_is_retired(const world_schema *schema)
{
    return schema->mask.retired;
}

// Rows (table.c)

static inline size_t id_slot(world_id id)
{
    return (size_t)((id - 1) & (((uint64_t)1 << ID_SLOT_BITS) - 1));
}

static inline world_id table_id(const table *self, size_t slot)
{
    return ((uint64_t)COLUMN_GET(&self->generations, uint32_t, slot) << ID_SLOT_BITS) + slot + 1;
}

static inline bool schema_has(const world_schema *schema, size_t slot)
{
    return mask_has(&schema->mask, slot);
}

static inline bool schema_has_id(const world_schema *schema, world_id id)
{
    return schema_has(schema, id_slot(id)) && table_id(schema->table, id_slot(id)) == id;
}

static inline size_t schema_next(const world_schema *schema, size_t from)
{
    return schema->count > 0 ? mask_next(&schema->mask, from) : NO_SLOT;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `slot` is declared here
#define EACH_ROW(schema, slot)                                                                                         \
    for (size_t slot = schema_next(schema, 0); slot != NO_SLOT; slot = schema_next(schema, slot + 1))
// NOLINTEND(bugprone-macro-parentheses)

size_t table_fail_full(const table *self, world_error *error);

// NO_SLOT if the table is full.
static inline size_t table_lowest_free_slot(table *self, world_error *error)
{
    for (; self->full_pages < COLUMN_MAX_PAGES; self->full_pages++) {
        size_t page = self->full_pages;
        EACH_BIT(~(mask_word(&self->rows->mask, page) | mask_word(&self->freed, page)), i) {
            // A slot whose generations are used up stays empty for good.
            size_t slot = page * PAGE_SLOTS + i;
            const uint32_t *generations = column_page(&self->generations, page);
            if (slot < WORLD_MAX_ENTITIES && generations[i] <= LAST_GENERATION) {
                return slot;
            }
        }
    }
    return table_fail_full(self, error);
}

// Takes the lowest free slot and gives it the defaults. NO_SLOT if the table is full.
size_t table_add(table *self, world_error *error);

// Frees living slots. An entity's components go with it.
void table_remove(table *self, const page_bits *words, size_t count);

static inline void table_remove_slot(table *self, size_t slot)
{
    table_remove(self, &(page_bits){slot / PAGE_SLOTS, bit_of(slot)}, 1);
}

// Undoes table_add, for a row whose id nothing holds, so that the next row gets that id. Not for entities.
void table_take_back(table *self, size_t slot);

// Gives a slot that lacks the schema its defaults.
void schema_add(world_schema *schema, size_t slot);

// The same without the defaults, for a caller that writes every field.
static inline void schema_mark(world_schema *schema, size_t slot)
{
    COLUMN_EDIT(&schema->mask, uint64_t, slot / PAGE_SLOTS) |= bit_of(slot);
    schema->count++;
    store_note_structure(schema->store);
}

// Clears whichever of the slots have the schema.
void schema_remove(world_schema *schema, size_t page, uint64_t slots);

// Lets the slots freed in this tick be taken again.
void store_release_slots(store *self);

// Brings counts up to date after columns were written from a snapshot.
void store_recount(store *self, uint64_t seen);

// Entities (entity.c)

static inline column *entity_column(const store *self, size_t field)
{
    return &self->entities->rows->columns[field];
}

static inline bool entity_exists(const store *self, world_entity entity)
{
    return schema_has(self->entities->rows, id_slot(entity)) && table_id(self->entities, id_slot(entity)) == entity;
}

extern const world_schema_def entity_schema;

// 0 if no entity has the key.
world_entity entity_with_key(store *self, const char *key);

// By key, or else by a name that exactly one has.
world_entity entity_lookup(store *self, const char *text, world_error *error);

// An id or text, as commands name entities.
world_entity entity_resolve(store *self, world_value reference, world_error *error);

bool entity_fail_missing(world_entity entity, world_error *error);

// For messages: `entity 7 ("crate")`. It lasts until the end of the full expression.
typedef struct entity_label {
    char text[128];
} entity_label;

entity_label entity_label_of(const store *self, world_entity entity);

// Checks a key, a name or a tag.
bool entity_check_name(const char *text, world_error *error);

// Checks that `tags` is an array of text, and writes it sorted and without repeats; nothing if it is empty.
bool entity_write_tags(world_value tags, world_writer *writer, world_error *error);

#endif
