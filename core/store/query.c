#include "store/query.h"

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
