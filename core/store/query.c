#include "store/query.h"

#include "base/memory.h"
#include "store/field.h"
#include "store/hash.h"

// Schemas may have dots in their names and fields may not, so the address is split from the right.
static world_property find_field(const store *self, char *address, world_error *error)
{
    char *dot = strrchr(address, '.');
    if (dot == NULL) {
        world_error_set(error, WORLD_INVALID, "expected \"component.field\", not \"%.100s\"", address);
        return (world_property){0};
    }
    *dot = 0;
    world_schema *schema = registry_require(&self->schemas, address, "component", error);
    size_t field = schema != NULL ? fields_find(schema->def.fields, dot + 1, error) : NO_SLOT;
    if (schema != NULL && field == NO_SLOT) {
        world_error_within(error, "%s", address);
    }
    *dot = '.';
    return field != NO_SLOT ? world_field_of(schema, field) : (world_property){0};
}

world_property store_find_property(const store *self, const char *address, world_error *error)
{
    char *copy = memory_copy_text(address);
    size_t size = strlen(copy);
    world_property property = find_field(self, copy, NULL);
    bool may_be_lane = size > 2 && copy[size - 2] == '.' && strchr(copy, '.') < copy + size - 2;
    if (property.schema == NULL && may_be_lane) {
        copy[size - 2] = 0;
        property = find_field(self, copy, error);
        const char *lanes = property.schema ? type_lane_names(property.schema->columns[property.field].type) : NULL;
        if (lanes != NULL && strchr(lanes, address[size - 1]) != NULL) {
            property.lane = (uint16_t)(strchr(lanes, address[size - 1]) - lanes + 1);
        } else if (lanes != NULL) {
            world_error_set(error, WORLD_INVALID, "%s has no lane \"%c\"", copy, address[size - 1]);
            property.schema = NULL;
        }
    } else if (property.schema == NULL) {
        find_field(self, copy, error);
    }
    free(copy);
    return property;
}

static bool is_namesake(const world_query *query, const world_schema *schema)
{
    return query->built_in && schema->declaration != NULL;
}

static bool names_component(const char *address, const char *component)
{
    size_t size = strlen(component);
    return address != NULL && strncmp(address, component, size) == 0 && (address[size] == 0 || address[size] == '.');
}

static bool needs_what_has_yielded(const store *self, const world_query *query)
{
    ARRAY_EACH(&self->components, each) {
        for (size_t i = 0; query->built_in && (*each)->yields && schema_is_retired(*each) && i < WORLD_MAX_TERMS; i++) {
            if (names_component(query->def.properties[i], (*each)->def.name) ||
                names_component(query->def.required[i], (*each)->def.name)) {
                return true;
            }
        }
    }
    return false;
}

static void require(world_query *query, const world_schema *schema)
{
    for (size_t i = 0; i < query->required_count; i++) {
        if (query->required[i] == schema) {
            return;
        }
    }
    query->required[query->required_count++] = schema;
}

static bool resolve_property(store *self, world_query *query, const char *address, world_error *error)
{
    world_property property = store_find_property(self, address, error);
    if (property.schema == NULL) {
        return false;
    }
    const world_field *field = &property.schema->def.fields.items[property.field];
    if (property.lane != 0 || type_infos[field->type].is_handle || property.schema->table != self->entities) {
        return world_error_set(error, WORLD_INVALID, "%s has no page: a query takes whole numeric fields of components",
                               address);
    }
    query->writable |= field->read_only || field->indexed ? 0 : 1U << query->column_count;
    query->columns[query->column_count++] = &property.schema->columns[property.field];
    require(query, property.schema);
    return true;
}

static bool resolve_names(store *self, world_query *query, world_error *error)
{
    const world_query_def *def = &query->def;
    query->required_count = query->excluded_count = query->column_count = query->writable = query->unknown = 0;
    for (size_t i = 0; i < WORLD_MAX_TERMS && def->properties[i] != NULL; i++) {
        if (!resolve_property(self, query, def->properties[i], error)) {
            return false;
        }
    }
    for (size_t i = 0; i < WORLD_MAX_TERMS && def->required[i] != NULL; i++) {
        const world_schema *schema = registry_require(&self->schemas, def->required[i], "component", error);
        if (schema == NULL) {
            return false;
        }
        if (!schema_is_component(schema)) {
            return world_error_set(error, WORLD_INVALID, "\"%s\" is a table, not a component", def->required[i]);
        }
        require(query, schema);
    }
    for (size_t i = 0; i < WORLD_MAX_TERMS && def->excluded[i] != NULL; i++) {
        const world_schema *schema = store_find_component(self, def->excluded[i]);
        if (schema != NULL && is_namesake(query, schema)) {
            continue;
        }
        if (schema != NULL) {
            query->excluded[query->excluded_count++] = schema;
        } else {
            query->unknown |= 1U << i;
        }
    }
    if (query->required_count == 0) {
        require(query, self->entities->rows);
    }
    return true;
}

bool query_resolve(store *self, world_query *query, world_error *error)
{
    if (query->epoch != self->schema_epoch) {
        query->epoch = self->schema_epoch;
        // There is nothing to report of a built-in that a level has no use for.
        query->reported = needs_what_has_yielded(self, query);
        query->usable = !query->reported && resolve_names(self, query, error);
    }
    return query->usable;
}

uint64_t query_match(const world_query *query, size_t page)
{
    uint64_t mask = query->usable ? UINT64_MAX : 0;
    for (size_t i = 0; i < query->required_count; i++) {
        mask &= mask_word(&query->required[i]->mask, page);
    }
    for (size_t i = 0; i < query->excluded_count; i++) {
        mask &= ~mask_word(&query->excluded[i]->mask, page);
    }
    return mask;
}

static void combine(uint64_t *restrict words, const uint64_t *restrict others, uint64_t flip)
{
    for (size_t i = 0; i < PAGE_SLOTS; i++) {
        words[i] &= others[i] ^ flip;
    }
}

void query_match_all(const world_query *query, bitset *matches)
{
    size_t limit = query->usable ? SIZE_MAX : 0;
    for (size_t i = 0; i < query->required_count && limit > 0; i++) {
        size_t own = query->required[i]->count > 0 ? mask_page_limit(&query->required[i]->mask) : 0;
        limit = own < limit ? own : limit;
    }
    array_reserve(matches, limit * PAGE_SLOTS);
    matches->count = limit * PAGE_SLOTS;
    for (size_t page = 0; page < limit; page++) {
        uint64_t *words = &matches->items[page * PAGE_SLOTS];
        memcpy(words, column_page(&query->required[0]->mask, page), PAGE_SLOTS * sizeof *words);
        for (size_t i = 1; i < query->required_count; i++) {
            combine(words, column_page(&query->required[i]->mask, page), 0);
        }
        for (size_t i = 0; i < query->excluded_count; i++) {
            combine(words, column_page(&query->excluded[i]->mask, page), UINT64_MAX);
        }
    }
}

// Pages are repaired at once, so that no other code, and no snapshot, meets what the hash does not count.
//
// A query that was the last to write a column in one tick is most likely the last in the next, so it hashes each page
// straight away. A wrong guess costs time and nothing else: the later write marks the page again.
static inline void close_pages(query_loop *loop)
{
    EACH_BIT(loop->written, i) {
        column *values = loop->query->columns[i];
        column_edit(values, loop->page);
        hash_repair_page(loop->store, values, loop->page);
        values->writer = loop->query;
        if (values->last_writer == loop->query && loop->outer == NULL) {
            hash_sound_page(loop->store, values, loop->page);
        }
    }
    loop->written = 0;
}

bool query_run(store *self, world_query *query, world_batch first, bool may_write, world *w, world_batch_function *each)
{
    bitset matches = query->spare;
    query->spare = (bitset){0};
    query_match_all(query, &matches);

    uint64_t epoch = self->structure_epoch;
    query_loop loop = {first, query, self, .writable = may_write ? query->writable : 0, .outer = self->loops};
    self->loops = &loop;
    for (size_t page = 0; page < matches.count; page++) {
        uint64_t mask = matches.items[page];
        mask &= mask != 0 && epoch != self->structure_epoch ? query_match(query, page) : mask;
        if (mask != 0) {
            loop.page = page;
            loop.matched = matches.items[page];
            loop.batch.mask = mask;
            each(w, &loop.batch);
            close_pages(&loop);
        }
    }
    self->loops = loop.outer;
    bool refused = loop.decoy != NULL;
    free(loop.decoy);
    array_free(&query->spare);
    query->spare = matches;
    return !refused;
}

void query_narrow_batches(store *self)
{
    for (query_loop *loop = self->loops; loop != NULL; loop = loop->outer) {
        loop->batch.mask = loop->matched & query_match(loop->query, loop->page);
    }
}

void query_stamp_open_pages(store *self)
{
    for (query_loop *loop = self->loops; loop != NULL; loop = loop->outer) {
        EACH_BIT(loop->written, i) {
            column_edit(loop->query->columns[i], loop->page);
        }
    }
}

static column *column_of(const query_loop *loop, size_t property)
{
    INVARIANT(property < loop->query->column_count);
    return loop->query->columns[property];
}

const void *world_batch_read(world_batch *batch, size_t property)
{
    const query_loop *loop = (query_loop *)batch;
    return column_page(column_of(loop, property), loop->page);
}

void *world_batch_write(world_batch *batch, size_t property)
{
    query_loop *loop = (query_loop *)batch;
    column *values = column_of(loop, property);
    if ((loop->writable >> property & 1) == 0) {
        loop->decoy = loop->decoy != NULL ? loop->decoy : memory_allocate((size_t)WORLD_MAX_TERMS * PAGE_LARGEST_BYTES);
        return memcpy(loop->decoy + property * PAGE_LARGEST_BYTES, column_page(values, loop->page),
                      column_page_bytes(values));
    }
    loop->written |= 1U << property;
    return column_edit(values, loop->page);
}

bool world_batch_is_zero(world_batch *batch, size_t property)
{
    const query_loop *loop = (query_loop *)batch;
    const column *values = column_of(loop, property);
    if (column_page_is_unused(values, loop->page)) {
        return true;
    }
    // A page's term is 0 just when the page is all zeroes.
    if ((values->groups[loop->page / GROUP_PAGES].unhashed & bit_of(loop->page)) == 0) {
        return values->terms[loop->page] == 0;
    }
    return memcmp(values->pages[loop->page], column_zero_page, column_page_bytes(values)) == 0;
}

world_entity world_batch_entity(const world_batch *batch, size_t slot)
{
    const query_loop *loop = (const query_loop *)batch;
    return table_id(loop->store->entities, loop->page * PAGE_SLOTS + slot);
}
