// Loops over many entities, a page of 64 slots at a time.
//
// A loop runs in slot order, and visits the entities that matched when it began and still match. Creating, deleting,
// adding and removing are safe inside it.

#ifndef WORLD_QUERY_H
#define WORLD_QUERY_H

#include <world/event.h>
#include <world/schema.h>

#define WORLD_PAGE_SLOTS 64
#define WORLD_MAX_TERMS 16 // in each list of a query

// Names are resolved when the query runs, so they may be a level's. Until all that it needs is declared, a query
// matches nothing and says so in the log. An excluded name that is not declared excludes nothing, and is logged too.
typedef struct world_query_def {
    const char *properties[WORLD_MAX_TERMS]; // "component.field", numbered for the batch; the components are required
    const char *required[WORLD_MAX_TERMS];
    const char *excluded[WORLD_MAX_TERMS];
    WORLD_RESERVED;
} world_query_def;

// Lives as long as its world.
typedef struct world_query world_query;

typedef struct world_batch {
    uint64_t mask; // the slots to visit; kept up to date as entities stop matching
    float dt;      // the length of a tick, in seconds
    void *context;
} world_batch;

typedef void world_batch_function(world *w, world_batch *batch);

WORLD_API world_query *world_register_query(world *w, const world_query_def *def);
WORLD_API void world_query_each(world *w, world_query *query, world_batch_function *each, void *context);
WORLD_API size_t world_query_count(world *w, world_query *query);

// Tells a listener, through the event's `entity`, of each that comes to match from now on, or stops matching. A new
// entity qualifies once it is whole, and a deleted one is disqualified while it can still be read. A restore reports
// nothing. Otherwise these are as world_on, and world_off ends them.
WORLD_API world_listener_id world_on_qualify(world *w, world_query *query, world_listener *listener, void *context);
WORLD_API world_listener_id world_on_disqualify(world *w, world_query *query, world_listener *listener, void *context);

// The page of one of the query's properties: an array of 64, valid until the batch function returns. Slots that lack
// the component hold zeroes; slots outside the mask may be other entities'. Strings and free-form values have no page.
// To read what you write, use the pointer from world_batch_write.
WORLD_API const void *world_batch_read(world_batch *batch, size_t property);

// Marks the page as changed, so ask only when something will change. Ranges are not checked. When the batch function
// returns, slots that lack the component are zeroed and numbers are made finite, as docs/hash.md describes.
WORLD_API void *world_batch_write(world_batch *batch, size_t property);

// Whether the whole page is zero; usually known without reading it.
WORLD_API bool world_batch_is_zero(world_batch *batch, size_t property);

WORLD_API world_entity world_batch_entity(const world_batch *batch, size_t slot);

// The first slot of the mask at or after `from`, or WORLD_PAGE_SLOTS.
static inline size_t world_batch_seek(const world_batch *batch, size_t from)
{
    uint64_t left = from < WORLD_PAGE_SLOTS ? batch->mask >> from : 0;
    return left != 0 ? from + (size_t)__builtin_ctzll(left) : WORLD_PAGE_SLOTS;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `slot` is declared here
#define WORLD_EACH(batch, slot)                                                                                        \
    for (size_t slot = world_batch_seek(batch, 0); slot < WORLD_PAGE_SLOTS; slot = world_batch_seek(batch, slot + 1))
// NOLINTEND(bugprone-macro-parentheses)

#endif
