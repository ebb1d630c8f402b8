#include "server/mcp/recent.h"

#include <world/event.h>

#include "base/text.h"
#include "base/value.h"

enum { PATTERN, AFTER, LIMIT };

static const world_field fields[] = {
    [PATTERN] = {.name = "pattern",
                 .type = WORLD_STRING,
                 .description = "For an event's name or a line's scope, in which * stands for any text. Default: all."},
    [AFTER] = {.name = "after",
               .type = WORLD_U64,
               .description = "The `last` of an earlier result, to get only what has come since."},
    [LIMIT] = {.name = "limit",
               .type = WORLD_U32,
               .description = "How many of the newest to give.",
               .initial = {50},
               .min = 1,
               .max = RECENT_KEPT},
};

const world_fields recent_params = WORLD_FIELDS(fields);

void recent_add(recent *self, world_value item)
{
    world_writer *kept = &self->items[++self->last_number % RECENT_KEPT];
    world_writer_clear(kept);
    world_write_object(kept, NULL);
    WORLD_EACH_ITEM(item, member) {
        if (world_value_size(member.value) <= RECENT_MAX_ITEM_BYTES) {
            world_write_value(kept, member.key, member.value);
        } else {
            world_write_text(kept, member.key, "(left out: over 8 KiB)");
        }
    }
    world_write_end(kept);
}

static world_value item_at(const recent *self, uint64_t number)
{
    return world_writer_value(&self->items[number % RECENT_KEPT]);
}

static bool matches(world_value item, const char *name_key, const char *pattern)
{
    return pattern[0] == 0 ||
           world_pattern_matches(pattern, text_or_empty(world_value_text(world_value_get(item, name_key))));
}

bool recent_list(const recent *self, const char *list_key, const char *name_key, world_value params,
                 world_writer *result, world_error *error)
{
    world_datum asked[WORLD_COUNT(fields)];
    if (!world_read_fields(NULL, recent_params, params, asked, error)) {
        return false;
    }
    const char *pattern = text_or_empty(asked[PATTERN].text);
    uint64_t after = (uint64_t)asked[AFTER].number;
    uint64_t forgotten = self->last_number > RECENT_KEPT ? self->last_number - RECENT_KEPT : 0;
    uint64_t first = (after > forgotten ? after : forgotten) + 1;
    uint64_t count = 0;
    for (uint64_t number = first; number <= self->last_number; number++) {
        count += matches(item_at(self, number), name_key, pattern);
    }
    uint64_t limit = (uint64_t)asked[LIMIT].number;

    world_write_object(result, NULL);
    world_write_number(result, "last", (double)self->last_number);
    world_write_number(result, "skipped", count > limit ? (double)(count - limit) : 0);
    world_write_number(result, "forgotten", forgotten > after ? (double)(forgotten - after) : 0);
    world_write_array(result, list_key);
    for (uint64_t number = first; number <= self->last_number; number++) {
        if (matches(item_at(self, number), name_key, pattern) && count-- <= limit) {
            world_write_value(result, NULL, item_at(self, number));
        }
    }
    world_write_end(result);
    world_write_end(result);
    return true;
}

void recent_free(recent *self)
{
    for (size_t i = 0; i < RECENT_KEPT; i++) {
        world_writer_free(&self->items[i]);
    }
}
