#include "runtime/runtime.h"
#include "store/query.h"

static void reset(world *w, watched_query *each)
{
    query_resolve(&w->store, each->query, NULL);
    query_match_all(each->query, &each->members);
    for (size_t page = 0; page < each->members.count; page++) {
        each->members.items[page] &= ~bitset_word(&w->unborn, page);
    }
    each->seen = store_observe(&w->store);
    each->epoch = w->store.schema_epoch;
}

static const watched_query *watch(world *w, world_query *query)
{
    ARRAY_EACH(&w->membership.watched, each) {
        if ((*each)->query == query) {
            return *each;
        }
    }
    watched_query *fresh = arena_copy(&w->code, &(watched_query){query}, sizeof *fresh);
    reset(w, fresh);
    array_push(&w->membership.watched, fresh);
    return fresh;
}

world_listener_id world_on_qualify(world *w, world_query *query, world_listener *function, void *context)
{
    return events_listen_to(w, watch(w, query), "qualify", function, context);
}

world_listener_id world_on_disqualify(world *w, world_query *query, world_listener *function, void *context)
{
    return events_listen_to(w, watch(w, query), "disqualify", function, context);
}

static void report(world *w, watched_query *each, size_t slot)
{
    query_resolve(&w->store, each->query, NULL);
    bool matches = (query_match(each->query, slot / PAGE_SLOTS) & bit_of(slot)) != 0 && !bitset_has(&w->unborn, slot) &&
                   !bitset_has(&w->dying, slot);
    if (matches == bitset_has(&each->members, slot)) {
        return;
    }
    *bitset_reach(&each->members, slot / PAGE_SLOTS) ^= bit_of(slot);
    world_writer data = {0};
    world_write_object(&data, NULL);
    world_write_id(&data, "entity", table_id(w->store.entities, slot));
    world_write_end(&data);
    events_emit_on(w, each, matches ? "qualify" : "disqualify", world_writer_value(&data));
    world_writer_free(&data);
}

void membership_report(world *w, size_t slot)
{
    for (size_t i = 0; i < w->membership.watched.count; i++) {
        report(w, w->membership.watched.items[i], slot);
    }
}

// A page of a mask holds the words for PAGE_SLOTS pages of entities.
static void collect(const world *w, const watched_query *each, const column *mask, uint64_t seen, slot_set *changed)
{
    for (size_t block = mask->stamp > seen ? column_next_changed(mask, seen, 0) : NO_SLOT; block != NO_SLOT;
         block = column_next_changed(mask, seen, block + 1)) {
        for (size_t page = block * PAGE_SLOTS; page < (block + 1) * PAGE_SLOTS; page++) {
            uint64_t slots = query_match(each->query, page) ^ bitset_word(&each->members, page);
            slots &= ~bitset_word(&w->unborn, page) & ~bitset_word(&w->dying, page);
            if (slots != 0) {
                array_push(changed, (page_bits){page, slots});
            }
        }
    }
}

static void sweep(world *w, watched_query *each)
{
    const world_query *query = each->query;
    query_resolve(&w->store, each->query, NULL);
    slot_set changed = {0};
    if (each->epoch != w->store.schema_epoch) {
        collect(w, each, &w->store.entities->rows->mask, 0, &changed);
    }
    for (size_t i = 0; i < query->required_count; i++) {
        collect(w, each, &query->required[i]->mask, each->seen, &changed);
    }
    for (size_t i = 0; i < query->excluded_count; i++) {
        collect(w, each, &query->excluded[i]->mask, each->seen, &changed);
    }
    each->seen = store_observe(&w->store);
    each->epoch = w->store.schema_epoch;
    slot_set_sort(&changed);
    ARRAY_EACH(&changed, word) {
        EACH_BIT(word->mask, i) {
            report(w, each, word->page * PAGE_SLOTS + i);
        }
    }
    array_free(&changed);
}

void membership_sweep_watched(world *w)
{
    for (size_t i = 0; i < w->membership.watched.count && w->membership.held == 0; i++) {
        sweep(w, w->membership.watched.items[i]);
    }
}

void membership_reset(world *w)
{
    ARRAY_EACH(&w->membership.watched, each) {
        reset(w, *each);
    }
}

void membership_free(membership *self)
{
    ARRAY_EACH(&self->watched, each) {
        array_free(&(*each)->members);
    }
    array_free(&self->watched);
}
