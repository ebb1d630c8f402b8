#include "runtime/missed_property.h"

#include "runtime/runtime.h"

// Those from set-up come first, and stay. Once there are this many, each new one takes the last place.
enum { MOST_REMEMBERED = 64 };

static const missed_property *recall(const missed_properties *all, world_property property)
{
    ARRAY_EACH(all, each) {
        if (each->tagged.field == property.field && each->tagged.lane == property.lane) {
            return each;
        }
    }
    return NULL;
}

world_property missed_property_note(world *w, const char *address)
{
    missed_properties *all = &w->missed_properties;
    missed_property missed = {.error = w->error};
    world_error_at(&missed.error, "the property \"%.100s\" was not found", address);

    // Never zero, which is a property that nobody looked up.
    uint64_t tag = map_digest_text(missed.error.message) | 1;
    missed.tagged = (world_property){.field = (uint16_t)tag, .lane = (uint16_t)(tag >> 16)};
    if (recall(all, missed.tagged) == NULL) {
        all->count -= all->count == MOST_REMEMBERED;
        array_push(all, missed);
    }
    return missed.tagged;
}

bool missed_property_fail(world *w, world_property property)
{
    const missed_property *missed = recall(&w->missed_properties, property);
    if (missed == NULL) {
        return world_fail(w, WORLD_INVALID, "the property was not found, or was never looked up");
    }
    w->error = missed->error;
    return false;
}
