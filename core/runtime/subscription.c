// A pattern without a star is found through its column's index, so an emit tries only the patterns that have one.

#include "runtime/subscription.h"

#include "runtime/owner.h"
#include "store/index.h"

enum { SUBSCRIPTION_PATTERN = CALLBACK_FIELD_COUNT, SUBSCRIPTION_ONCE };

static const world_field subscription_fields[] = {
    CALLBACK_FIELDS,
    [SUBSCRIPTION_PATTERN] = {.name = "pattern", .type = WORLD_STRING, .read_only = true},
    [SUBSCRIPTION_ONCE] = {.name = "once", .type = WORLD_BOOL, .read_only = true},
};

typedef struct subscriptions {
    slot_set starred; // a cache: every slot whose pattern has a star, and some that had one
} subscriptions;

static slot_set *starred_of(const world *w)
{
    return &((subscriptions *)runtime_state_of(w, &subscription_module))->starred;
}

static bool has_star(const char *pattern)
{
    return strchr(pattern, '*') != NULL;
}

world_subscription world_subscribe(world *w, const world_subscription_def *def)
{
    if (!entity_check_name(def->pattern, &w->error)) {
        return world_error_within(&w->error, "pattern");
    }
    world_schema *rows = w->events.subscriptions;
    size_t slot = callback_add(w, rows, text_or_empty(def->handler), def->argument, def->owner);
    if (slot == NO_SLOT) {
        return 0;
    }
    column_write_text(&rows->columns[SUBSCRIPTION_PATTERN], slot, def->pattern);
    column_write(&rows->columns[SUBSCRIPTION_ONCE], slot, &def->once);
    if (has_star(def->pattern)) {
        slot_set_add(starred_of(w), slot);
    }
    return table_id(rows->table, slot);
}

bool world_unsubscribe(world *w, world_subscription subscription)
{
    return callback_remove(w, w->events.subscriptions, subscription, "subscription");
}

bool subscriptions_match(world *w, const char *name, callback_turns *found)
{
    world_schema *rows = w->events.subscriptions;
    column *patterns = &rows->columns[SUBSCRIPTION_PATTERN];

    // A name with a star of its own equals only patterns that the second loop finds.
    size_t slot = has_star(name) ? NO_SLOT : index_next_text(patterns, name, 0);
    for (; slot != NO_SLOT; slot = index_next_text(patterns, name, slot + 1)) {
        if (found == NULL) {
            return true;
        }
        array_push(found, callback_turn_of(rows, slot));
    }
    slot_set *starred = starred_of(w);
    for (slot = slot_set_next(starred, 0); slot != NO_SLOT; slot = slot_set_next(starred, slot + 1)) {
        const char *pattern = column_text(patterns, slot);
        if (!has_star(pattern)) {
            slot_set_remove(starred, slot);
        } else if (world_pattern_matches(pattern, name)) {
            if (found == NULL) {
                return true;
            }
            array_push(found, callback_turn_of(rows, slot));
        }
    }
    return found != NULL && found->count > 0;
}

void subscriptions_tell(world *w, callback_turns *found, const world_event *event)
{
    world_schema *rows = w->events.subscriptions;
    array_sort(found, callback_compare_turns);
    ARRAY_EACH(found, turn) {
        size_t slot = id_slot(turn->id);
        if (schema_has_id(rows, turn->id)) {
            callback_run(w, rows, slot, *event, COLUMN_GET(&rows->columns[SUBSCRIPTION_ONCE], bool, slot));
        }
    }
}

static void end_owned(world *w, world_instance owner)
{
    callback_remove_owned(w->events.subscriptions, owner);
}

static void install(world *w, void *state)
{
    (void)state;
    static const world_schema_def def = {.name = "world:subscriptions", .fields = WORLD_FIELDS(subscription_fields)};
    w->events.subscriptions = store_add_table(&w->store, &def, NULL);
    runtime_on_owner_gone(w, w->events.subscriptions, end_owned);
}

static void destroy(void *state)
{
    array_free(&((subscriptions *)state)->starred);
}

static void restored(world *w, void *state, uint64_t seen)
{
    const column *patterns = &w->events.subscriptions->columns[SUBSCRIPTION_PATTERN];
    size_t page = column_next_changed(patterns, seen, 0);
    for (; page != NO_SLOT; page = column_next_changed(patterns, seen, page + 1)) {
        for (size_t slot = page * PAGE_SLOTS; slot < (page + 1) * PAGE_SLOTS; slot++) {
            if (has_star(column_text(patterns, slot))) {
                slot_set_add(&((subscriptions *)state)->starred, slot);
            }
        }
    }
}

const runtime_module subscription_module = {
    .state_bytes = sizeof(subscriptions),
    .install = install,
    .destroy = destroy,
    .restored = restored,
};
