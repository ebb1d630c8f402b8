// Kinds of behaviour that come and go while a world runs. A kind whose fields are as they were keeps its tables.

#include "base/memory.h"
#include "base/value.h"
#include "runtime/runtime.h"
#include "store/field.h"

static registry take_declared(world *w)
{
    registry taken = {0};
    ARRAY_EACH(&w->behaviours.kinds.entries, entry) {
        if (((const behaviour_kind *)entry->item)->declaration != NULL) {
            registry_add(&taken, entry->name, entry->item);
        }
    }
    for (size_t i = taken.entries.count; i > 0; i--) {
        registry_remove(&w->behaviours.kinds, taken.entries.items[i - 1].name);
    }
    return taken;
}

static void enlist(world *w, behaviour_kind *kind)
{
    registry_add(&w->behaviours.kinds, kind->def.name, kind);
    for (size_t scope = 0; scope < SCOPE_COUNT; scope++) {
        kind->rows[scope]->declarer = kind;
        store_list_table_last(&w->store, kind->rows[scope]->table);
    }
}

void behaviours_keep_declared_last(world *w)
{
    registry declared = take_declared(w);
    ARRAY_EACH(&declared.entries, entry) {
        enlist(w, entry->item);
    }
    registry_free(&declared);
}

static void copy_pages(column *to, const column *from)
{
    for (size_t page = 0; page < from->page_limit; page++) {
        if (!column_page_is_unused(from, page)) {
            column_write_page(to, page, column_page(from, page));
        }
    }
}

static bool holds_default(const column *values, size_t slot)
{
    const element *initial = &values->schema->initial[values - values->schema->columns];
    return type_infos[values->type].is_handle
               ? blob_equal(COLUMN_GET(values, blob *, slot), initial->handle)
               : memcmp(column_at(values, slot), initial->bytes, values->element_bytes) == 0;
}

// What the new field would refuse from a level becomes its default.
static void carry_value(world_schema *to, size_t field, const world_schema *from, size_t old_field, size_t slot)
{
    const world_field *wanted = &to->def.fields.items[field];
    const column *old = &from->columns[old_field];
    if (wanted->type == old->type && wanted->type != WORLD_ENUM && !field_has_range(wanted)) {
        column_write(&to->columns[field], slot, column_at(old, slot));
        return;
    }
    world_writer plain = {0};
    world_writer canonical = {0};
    world_error ignored;
    world_datum datum = field_datum(old, slot);
    field_write(&from->def.fields.items[old_field], &datum, &plain, NULL);
    if (value_write_canonical(&canonical, world_writer_value(&plain), &ignored) &&
        field_read(to->store, wanted, world_writer_value(&canonical), &datum, &ignored)) {
        schema_write_field(to, slot, field, &datum);
    }
    world_writer_free(&canonical);
    world_writer_free(&plain);
}

static void carry_rows(const behaviour_kind *kind, world_schema *to, const world_schema *from)
{
    uint64_t seen = store_observe(to->store);
    copy_pages(&to->table->generations, &from->table->generations);
    copy_pages(&to->table->freed, &from->table->freed);
    EACH_ROW(from, slot) {
        schema_add(to, slot);
    }
    store_recount(to->store, seen);
    for (size_t field = 0; field < to->def.fields.count; field++) {
        size_t old_field = fields_find(from->def.fields, to->def.fields.items[field].name, NULL);
        if (old_field == NO_SLOT) {
            continue;
        }
        // A param that was left at its default follows the default, so that a script can be tuned while it runs.
        bool is_param = field >= BEHAVIOUR_FIRST_PARAM && field < behaviour_first_state(kind);
        EACH_ROW(from, slot) {
            if (!is_param || !holds_default(&from->columns[old_field], slot)) {
                carry_value(to, field, from, old_field, slot);
            }
        }
    }
}

static void retire(const behaviour_kind *kind)
{
    for (size_t scope = 0; scope < SCOPE_COUNT; scope++) {
        schema_retire(kind->rows[scope], true);
        kind->rows[scope]->declarer = NULL;
    }
}

static void shelve(world *w, const behaviour_kind *kind)
{
    for (size_t scope = 0; scope < SCOPE_COUNT; scope++) {
        store_shelve_table(&w->store, kind->rows[scope]->table);
    }
}

static void succeed(world *w, behaviour_kind *kind, const behaviour_kind *old)
{
    if (old != NULL && blob_equal(old->declaration, kind->declaration)) {
        memcpy(kind->rows, old->rows, sizeof kind->rows);
        return;
    }
    if (old != NULL) {
        retire(old);
    }
    bool added = behaviour_add_tables(w, kind);
    INVARIANT(added);
    if (old != NULL) {
        for (size_t scope = 0; scope < SCOPE_COUNT; scope++) {
            carry_rows(kind, kind->rows[scope], old->rows[scope]);
        }
        shelve(w, old);
    }
}

static bool has_room_for(world *w, size_t count)
{
    size_t tables = w->store.schemas.entries.count + SCOPE_COUNT * count;
    ARRAY_EACH(&w->behaviours.kinds.entries, entry) {
        tables -= ((const behaviour_kind *)entry->item)->declaration != NULL ? SCOPE_COUNT : 0;
    }
    return tables <= WORLD_MAX_SCHEMAS ||
           world_fail(w, WORLD_LIMIT, "a world may have %d components and tables at most, and a script takes two",
                      WORLD_MAX_SCHEMAS);
}

static bool is_among(const char *name, behaviour_kind *const *kinds, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (text_equal(kinds[i]->def.name, name)) {
            return true;
        }
    }
    return false;
}

bool behaviours_declare(world *w, behaviour_kind *const *kinds, size_t count)
{
    if (!has_room_for(w, count)) {
        return false;
    }
    registry old = take_declared(w);
    ARRAY_EACH(&old.entries, entry) {
        if (!is_among(entry->name, kinds, count)) {
            retire(entry->item);
            shelve(w, entry->item);
        }
    }
    for (size_t i = 0; i < count; i++) {
        succeed(w, kinds[i], registry_find(&old, kinds[i]->def.name));
        enlist(w, kinds[i]);
    }
    registry_free(&old);
    w->store.schema_epoch++;
    return true;
}
