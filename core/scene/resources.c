#include "scene/resources.h"

#include <inttypes.h>
#include <stdio.h>

#include "scene/features.h"
#include "store/field.h"
#include "store/index.h"

enum { NAME, VARIETY, DERIVED_NAME_BYTES = 32 };

bool resources_is_authored(const char *name)
{
    return name[0] != 0 && name[0] != '#';
}

static size_t find(resource_pool *pool, const char *name)
{
    return index_next_text(&pool->rows->columns[NAME], name, 0);
}

size_t resources_row_of(resource_pool *pool, size_t slot)
{
    return schema_has(pool->users, slot) ? find(pool, column_text(&pool->users->columns[NAME], slot)) : NO_SLOT;
}

world_fields resources_content_fields(const resource_pool *pool)
{
    return (world_fields){pool->rows->def.fields.items + VARIETY, pool->rows->def.fields.count - VARIETY};
}

// Equal text may lie in two blobs, as it does after a restore.
static bool holds_same(const column *a, size_t a_slot, const column *b, size_t b_slot)
{
    return type_infos[a->type].is_handle ? blob_equal(COLUMN_GET(a, blob *, a_slot), COLUMN_GET(b, blob *, b_slot))
                                         : memcmp(column_at(a, a_slot), column_at(b, b_slot), a->element_bytes) == 0;
}

const char *resources_declared_name(resource_pool *pool, size_t slot)
{
    const char *name = column_text(&pool->users->columns[NAME], slot);
    size_t row = resources_is_authored(name) ? find(pool, name) : NO_SLOT;
    for (size_t i = VARIETY; row != NO_SLOT && i < pool->users->def.fields.count; i++) {
        if (!holds_same(&pool->users->columns[i], slot, &pool->rows->columns[i], row)) {
            return NULL;
        }
    }
    return row != NO_SLOT ? name : NULL;
}

static size_t next_user(resource_pool *pool, size_t row, size_t from)
{
    return index_next_text(&pool->users->columns[NAME], column_text(&pool->rows->columns[NAME], row), from);
}

bool resources_release(resource_pool *pool, size_t row)
{
    bool unused = schema_has(pool->rows, row) && next_user(pool, row, 0) == NO_SLOT;
    if (unused) {
        table_remove_slot(pool->rows->table, row);
    }
    return unused;
}

// Otherwise a colour that is set in every tick would leave a material behind each time.
static void release_if_unnamed(resource_pool *pool, size_t row)
{
    if (row != NO_SLOT && !resources_is_authored(column_text(&pool->rows->columns[NAME], row))) {
        resources_release(pool, row);
    }
}

static void attach(resource_pool *pool, size_t slot, size_t row)
{
    if (!schema_has(pool->users, slot)) {
        schema_mark(pool->users, slot);
    }
    for (size_t i = 0; i < pool->users->def.fields.count; i++) {
        column_write(&pool->users->columns[i], slot, column_at(&pool->rows->columns[i], row));
    }
}

bool resources_share(resource_pool *pool, size_t slot, const char *name)
{
    size_t row = find(pool, name);
    if (row != NO_SLOT) {
        attach(pool, slot, row);
    }
    return row != NO_SLOT;
}

// Such as "#box" if only the variety differs from the defaults, and otherwise '#' and a digest of the fields.
static void derive_name(world_schema *rows, const world_datum *fields, char name[DERIVED_NAME_BYTES])
{
    element contents[WORLD_MAX_FIELDS];
    bool is_plain = true;
    for (size_t i = VARIETY; i < rows->def.fields.count; i++) {
        contents[i] = field_element(&rows->def.fields.items[i], &fields[i]);
        is_plain &= i == VARIETY || memcmp(contents[i].bytes, rows->initial[i].bytes, sizeof(element)) == 0;
        blob *handle = type_infos[rows->columns[i].type].is_handle ? contents[i].handle : NULL;
        if (handle != NULL) {
            contents[i].word = handle->digest;
            blob_release(handle);
        }
    }
    if (is_plain) {
        snprintf(name, DERIVED_NAME_BYTES, "#%s", rows->def.fields.items[VARIETY].choices[fields[VARIETY].choice]);
    } else {
        snprintf(name, DERIVED_NAME_BYTES, "#%016" PRIx64,
                 map_digest(&contents[VARIETY], (rows->def.fields.count - VARIETY) * sizeof(element)));
    }
}

// Lays what is given over the resource that it names, or else over what the entity has. Tells whether anything but a
// name is given.
static bool combine(resource_pool *pool, world_entity entity, const world_datum *given, world_datum *after)
{
    const world_schema *source = pool->rows;
    size_t slot = NO_SLOT;
    if (given[NAME].text[0] != 0) {
        slot = find(pool, given[NAME].text);
    } else if (schema_has_id(pool->users, entity)) {
        source = pool->kind->is_copied ? pool->users : pool->rows;
        slot = pool->kind->is_copied ? id_slot(entity) : resources_row_of(pool, id_slot(entity));
    }
    bool defines = false;
    after[NAME] = given[NAME];
    for (size_t i = VARIETY; i < pool->rows->def.fields.count; i++) {
        bool is_given = given[i].given.bytes != NULL;
        after[i] = slot != NO_SLOT ? field_datum(&source->columns[i], slot) : given[i];
        // Read again, a vector keeps the lanes that it leaves out.
        if (is_given &&
            !field_read_over(source->store, &source->def.fields.items[i], given[i].given, &after[i], NULL)) {
            after[i] = given[i];
        }
        defines |= is_given;
    }
    return defines;
}

bool resources_require(world *w, resource_pool *pool, const char *name)
{
    if (find(pool, name) != NO_SLOT) {
        return true;
    }
    text_guess guess = {.wanted = name};
    EACH_ROW(pool->rows, row) {
        text_guess_offer(&guess, column_text(&pool->rows->columns[NAME], row));
    }
    world_fail(w, WORLD_NOT_FOUND, "none of the %s is named \"%.100s\"", pool->kind->plural, name);
    return text_guess_suggest(&guess, &w->error);
}

static bool check(world *w, world_entity entity, world_value value, const world_datum *given, void *context)
{
    resource_pool *pool = context;
    const char *name = given[NAME].text;
    if (name[0] != 0 && !entity_check_name(name, &w->error)) {
        return world_error_within(&w->error, "name");
    }
    world_datum after[WORLD_MAX_FIELDS];
    if (combine(pool, entity, given, after)) {
        return pool->kind->check(w, after);
    }
    return name[0] == 0 || resources_require(w, pool, name) || world_error_within(&w->error, "name");
}

static size_t add_row(world *w, resource_pool *pool, const char *name, const world_datum *fields)
{
    size_t row = table_add(pool->rows->table, &w->error);
    if (row != NO_SLOT) {
        column_write_text(&pool->rows->columns[NAME], row, name);
        for (size_t i = VARIETY; i < pool->rows->def.fields.count; i++) {
            schema_write_field(pool->rows, row, i, &fields[i]);
        }
    }
    return row;
}

// Changes one field of a named resource, for all its users.
static void change(resource_pool *pool, size_t row, size_t field, const world_datum *datum)
{
    column *values = &pool->rows->columns[field];
    uint64_t seen = store_observe(pool->rows->store);
    schema_write_field(pool->rows, row, field, datum);
    if (!pool->kind->is_copied || values->stamp <= seen) {
        return;
    }
    for (size_t slot = next_user(pool, row, 0); slot != NO_SLOT; slot = next_user(pool, row, slot + 1)) {
        column_write(&pool->users->columns[field], slot, column_at(values, row));
    }
}

// Finds or makes the resource that is asked for.
static size_t obtain(world *w, resource_pool *pool, world_entity entity, const world_datum *given)
{
    world_datum after[WORLD_MAX_FIELDS] = {0};
    combine(pool, entity, given, after);
    char derived[DERIVED_NAME_BYTES];
    const char *name = given[NAME].text;
    if (!resources_is_authored(name)) {
        derive_name(pool->rows, after, derived);
        name = derived;
    }
    size_t row = find(pool, name);
    if (row == NO_SLOT) {
        return add_row(w, pool, name, after);
    }
    for (size_t i = VARIETY; resources_is_authored(name) && i < pool->rows->def.fields.count; i++) {
        if (given[i].given.bytes != NULL) {
            change(pool, row, i, &after[i]);
        }
    }
    return row;
}

static bool apply(world *w, world_entity entity, world_value value, const world_datum *given, void *context)
{
    resource_pool *pool = context;
    size_t old = resources_row_of(pool, id_slot(entity));
    if (old != NO_SLOT && world_value_count(value) == 0) {
        return true;
    }
    size_t row = obtain(w, pool, entity, given);
    if (row == NO_SLOT) {
        return false;
    }
    attach(pool, id_slot(entity), row);
    release_if_unnamed(pool, old);
    if (pool->kind->used != NULL) {
        pool->kind->used(w, given);
    }
    return true;
}

static bool remove_from(world *w, world_entity entity, void *context)
{
    resource_pool *pool = context;
    size_t old = resources_row_of(pool, id_slot(entity));
    bool removed = world_remove(w, entity, pool->users);
    release_if_unnamed(pool, old);
    return removed;
}

static void describe(world *w, world_entity entity, world_writer *writer, const char *key, void *context)
{
    resource_pool *pool = context;
    if (schema_has(pool->users, id_slot(entity))) {
        size_t row = pool->kind->is_copied ? NO_SLOT : resources_row_of(pool, id_slot(entity));
        schema_write_row(row != NO_SLOT ? pool->rows : pool->users, row != NO_SLOT ? row : id_slot(entity), writer,
                         key);
    }
}

bool resources_declare(world *w, resource_pool *pool, const char *name, world_value value)
{
    world_fields fields = pool->rows->def.fields;
    world_datum data[WORLD_MAX_FIELDS];
    if (!entity_check_name(name, &w->error) ||
        !(resources_is_authored(name) || world_fail(w, WORLD_INVALID, "names that begin with '#' are reserved")) ||
        !fields_read(NULL, resources_content_fields(pool), value, false, &data[VARIETY], &w->error) ||
        !pool->kind->check(w, data)) {
        return false;
    }
    size_t row = find(pool, name);
    for (size_t i = VARIETY; row != NO_SLOT && i < fields.count; i++) {
        change(pool, row, i, &data[i]);
    }
    if (pool->kind->used != NULL) {
        pool->kind->used(w, data);
    }
    return row != NO_SLOT || add_row(w, pool, name, data) != NO_SLOT;
}

static void install_pool(world *w, resource_pool *pool, const resource_kind *kind)
{
    world_fields fields = kind->def.fields;
    world_schema_def component = kind->def;
    component.fields.count = kind->is_copied ? fields.count : 1;
    pool->kind = kind;
    pool->users = world_register_component(w, &component);
    pool->rows = store_add_table(&w->store, &(world_schema_def){.name = kind->table, .fields = fields}, NULL);

    // The name cannot be written as a property, but `set` takes it.
    world_field *settable = arena_copy(&w->code, fields.items, fields.count * sizeof *settable);
    settable[NAME].read_only = false;
    world_register_component_factory(w, &(world_component_factory_def){component.name,
                                                                       component.description,
                                                                       {settable, fields.count},
                                                                       check,
                                                                       apply,
                                                                       remove_from,
                                                                       describe,
                                                                       pool});
}

void resources_install(world *w)
{
    for (size_t i = 0; i < POOL_COUNT; i++) {
        install_pool(w, &scene_of(w)->pools[i], &resource_kinds[i]);
    }
    resource_upkeep_install(w);
}
