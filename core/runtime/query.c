// Queries, for users: the store's loops, with the runtime's permissions and log.

#include "store/query.h"

#include "runtime/runtime.h"

world_query *world_register_query(world *w, const world_query_def *def)
{
    world_query *query = arena_allocate(&w->code, sizeof *query);
    for (size_t i = 0; i < WORLD_MAX_TERMS; i++) {
        query->def.properties[i] = arena_copy_text(&w->code, def->properties[i]);
        query->def.required[i] = arena_copy_text(&w->code, def->required[i]);
        query->def.excluded[i] = arena_copy_text(&w->code, def->excluded[i]);
    }
    array_push(&w->queries, query);
    return query;
}

// A later level may declare the name, so the query runs all the same.
static void report_unknown_exclusions(world *w, world_query *query)
{
    uint32_t unknown = query->unknown;
    query->unknown = 0;
    EACH_BIT(unknown, i) {
        world_error error;
        store_require_component(&w->store, query->def.excluded[i], &error);
        world_log(w, WORLD_WARNING, "query", "a query's exclusion has no effect: %s", error.message);
    }
}

bool runtime_prepare_query(world *w, world_query *query)
{
    if (query_resolve(&w->store, query, NULL)) {
        report_unknown_exclusions(w, query);
        return true;
    }
    if (!query->reported) {
        query->epoch = 0;
        query_resolve(&w->store, query, &w->error);
        query->reported = true;
        world_log(w, WORLD_WARNING, "query", "a query matches nothing: %s", w->error.message);
    }
    return false;
}

void world_query_each(world *w, world_query *query, world_batch_function *each, void *context)
{
    if (!runtime_prepare_query(w, query)) {
        return;
    }
    // A loop that a recorded world's host starts between ticks is no input, so nothing in it may write.
    bool may_write = runtime_is_writable(w);
    if (!runtime_enter(w)) {
        return;
    }
    w->read_only += !may_write;
    world_batch first = {.dt = 1.0F / (float)world_rate(w), .context = context};
    bool allowed = query_run(&w->store, query, first, may_write, w, each);
    w->read_only -= !may_write;
    runtime_leave(w);
    if (!allowed) {
        world_fail(w, WORLD_FORBIDDEN, "a loop's writes were dropped: the %s is read-only",
                   may_write ? "property" : "world");
        world_log(w, WORLD_ERROR, "query", "%s", w->error.message);
    }
}

size_t world_query_count(world *w, world_query *query)
{
    size_t count = 0;
    if (runtime_prepare_query(w, query)) {
        query_match_all(query, &query->spare);
        ARRAY_EACH(&query->spare, word) {
            count += bit_count(*word);
        }
    }
    return count;
}
