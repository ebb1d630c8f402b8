#include "store/snapshot.h"

#include "base/memory.h"

bool snapshot_add(world_snapshot *snapshot, frozen_column *frozen)
{
    bool fresh = snapshot_find(snapshot, frozen->key) == NULL;
    array_push(&snapshot->columns, frozen);
    map_set(&snapshot->places, frozen->key, snapshot->columns.count);
    return fresh;
}

frozen_column *snapshot_find(const world_snapshot *snapshot, uint64_t key)
{
    size_t place = map_get(&snapshot->places, key);
    return place > 0 ? snapshot->columns.items[place - 1] : NULL;
}

static bool has_rows_and_default(const column *values)
{
    const world_schema *schema = values->schema;
    return schema != NULL && schema->count > 0 &&
           (schema->nonzero_initial & bit_of((size_t)(values - schema->columns))) != 0;
}

world_snapshot *snapshot_take(store *self)
{
    world_snapshot *snapshot = memory_zeroed(1, sizeof *snapshot);
    snapshot->origin = self->identity;
    blob_retain(snapshot->origin);
    uint64_t seen = store_observe(self);
    const column_list *used = store_columns_in_use(self);
    ARRAY_EACH(used, each) {
        frozen_update(*each, seen);
        // A retired column may still hold what a batch left in absent slots, and no store has a place for it.
        if ((*each)->retired) {
            continue;
        }
        if ((*each)->frozen != NULL && (*each)->frozen->groups.count > 0) {
            snapshot_add(snapshot, frozen_retain((*each)->frozen));
        } else if (has_rows_and_default(*each)) {
            snapshot_add(snapshot, frozen_create((*each)->name, (*each)->type));
        }
    }
    return snapshot;
}

void world_snapshot_release(world_snapshot *snapshot)
{
    if (snapshot == NULL) {
        return;
    }
    ARRAY_EACH(&snapshot->columns, frozen) {
        frozen_release(*frozen);
    }
    array_free(&snapshot->columns);
    map_free(&snapshot->places);
    blob_release(snapshot->origin);
    free(snapshot);
}

static frozen_column *contents_for(const world_snapshot *snapshot, const column *values)
{
    frozen_column *frozen = values->retired ? NULL : snapshot_find(snapshot, values->key);
    return frozen != NULL && frozen->type == values->type ? frozen : NULL;
}

static bool has_place(const world_snapshot *snapshot, const store *self, const frozen_column *frozen)
{
    ARRAY_EACH(&self->columns, each) {
        if ((*each)->key == frozen->key && contents_for(snapshot, *each) != NULL) {
            return true;
        }
    }
    return false;
}

static size_t count_placed(const world_snapshot *snapshot, const column_list *columns)
{
    size_t placed = 0;
    ARRAY_EACH(columns, each) {
        placed += contents_for(snapshot, *each) != NULL;
    }
    return placed;
}

// Those in use are enough, unless the snapshot has one that this store has never written.
static const column_list *columns_to_restore(const world_snapshot *snapshot, store *self)
{
    const column_list *used = store_columns_in_use(self);
    return count_placed(snapshot, used) == snapshot->columns.count ? used : &self->columns;
}

bool snapshot_fits(const world_snapshot *snapshot, store *self, world_error *error)
{
    size_t placed = count_placed(snapshot, columns_to_restore(snapshot, self));
    for (size_t i = 0; placed < snapshot->columns.count && error != NULL && i < snapshot->columns.count; i++) {
        const frozen_column *frozen = snapshot->columns.items[i];
        if (!has_place(snapshot, self, frozen)) {
            return world_error_set(
                error, WORLD_UNSUPPORTED,
                "the state has %.200s (%s), which this world does not declare; is a plug-in missing?", frozen->name,
                type_infos[frozen->type].name);
        }
    }
    return placed == snapshot->columns.count;
}

static bool matches(const world_snapshot *snapshot, const column *values)
{
    return values->stamp <= values->frozen_stamp && values->frozen == snapshot_find(snapshot, values->key);
}

bool snapshot_matches_table(const world_snapshot *snapshot, const table *rows)
{
    bool same = matches(snapshot, &rows->rows->mask);
    for (size_t i = 0; i < rows->rows->def.fields.count; i++) {
        same = same && matches(snapshot, &rows->rows->columns[i]);
    }
    return same;
}

static void restore_column(const world_snapshot *snapshot, store *self, column *values)
{
    frozen_thaw(values, contents_for(snapshot, values));
    values->frozen_stamp = store_observe(self);
    values->first_nan = 0;
}

void snapshot_restore_table(const world_snapshot *snapshot, table *rows)
{
    world_schema *schema = rows->rows;
    restore_column(snapshot, schema->store, &schema->mask);
    schema->count = mask_count(&schema->mask);
    for (size_t i = 0; i < schema->def.fields.count; i++) {
        restore_column(snapshot, schema->store, &schema->columns[i]);
    }
}

// A page's term depends on which of its slots are present, so it is out of date even if the restore keeps its bytes.
static void stamp_pages_that_lose_slots(const world_snapshot *snapshot, world_schema *schema)
{
    if (schema->mask.page_count == 0) {
        return;
    }
    const frozen_column *target = contents_for(snapshot, &schema->mask);
    size_t end = matches(snapshot, &schema->mask) ? 0 : mask_page_limit(&schema->mask) * PAGE_SLOTS;
    for (size_t page = 0; page < end; page++) {
        const uint64_t *kept = frozen_page_at(target, page / PAGE_SLOTS);
        uint64_t lost = mask_word(&schema->mask, page) & ~(kept != NULL ? kept[page % PAGE_SLOTS] : 0);
        for (size_t i = 0; lost != 0 && i < schema->def.fields.count; i++) {
            if (!column_page_is_unused(&schema->columns[i], page)) {
                column_edit(&schema->columns[i], page);
            }
        }
    }
}

static void fill_with_default(column *values)
{
    const world_schema *schema = values->schema;
    for (size_t slot = schema_next(schema, 0); slot < WORLD_MAX_ENTITIES; slot = schema_next(schema, slot + 1)) {
        column_write(values, slot, &schema->initial[values - schema->columns]);
    }
}

void snapshot_restore(const world_snapshot *snapshot, store *self)
{
    uint64_t seen = store_observe(self);
    ARRAY_EACH(&self->schemas.entries, entry) {
        stamp_pages_that_lose_slots(snapshot, entry->item);
    }
    const column_list *columns = columns_to_restore(snapshot, self);
    ARRAY_EACH(columns, each) {
        restore_column(snapshot, self, *each);
    }
    store_recount(self, seen);
    ARRAY_EACH(columns, each) {
        if (has_rows_and_default(*each) && contents_for(snapshot, *each) == NULL) {
            fill_with_default(*each);
        }
    }
}
