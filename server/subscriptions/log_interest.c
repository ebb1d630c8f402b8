#include "server/subscriptions/log_interest.h"

#include <string.h>
#include <world/schema.h>

#include "base/value.h"

enum { LEVEL, SCOPES };

static const world_field log_fields[] = {
    [LEVEL] = {.name = "level",
               .type = WORLD_ENUM,
               .choices = log_filter_levels,
               .initial = {WORLD_INFO - WORLD_DEBUG}},
    [SCOPES] = {.name = "scopes", .type = WORLD_VALUE},
};

static bool read_scope(world_value scope, log_filter *filter, world_error *error)
{
    return value_expect(scope, WORLD_TEXT, error) &&
           log_filter_add_scope(filter, world_value_text(scope), strlen(world_value_text(scope)), error);
}

static bool read_scopes(world_value scopes, log_filter *filter, world_error *error)
{
    if (world_value_shape(scopes) != WORLD_ARRAY) {
        return value_is_nothing(scopes) || read_scope(scopes, filter, error);
    }
    WORLD_EACH_ITEM(scopes, item) {
        if (!read_scope(item.value, filter, error)) {
            return world_error_within(error, "[%zu]", item.index);
        }
    }
    return true;
}

static bool read_object(world_value asked, log_filter *filter, world_error *error)
{
    world_datum data[WORLD_COUNT(log_fields)];
    if (!world_read_fields(NULL, (world_fields)WORLD_FIELDS(log_fields), asked, data, error)) {
        return false;
    }
    filter->level = (world_log_level)((int)data[LEVEL].choice + WORLD_DEBUG);
    if (!read_scopes(data[SCOPES].given, filter, error)) {
        log_filter_free(filter);
        return world_error_within(error, "scopes");
    }
    return true;
}

bool log_interest_read(world_value asked, log_filter *filter, world_error *error)
{
    if (world_value_shape(asked) == WORLD_BOOLEAN) {
        return true;
    }
    if (world_value_shape(asked) == WORLD_OBJECT) {
        return read_object(asked, filter, error);
    }
    world_writer spelled_out = {0};
    world_write_object(&spelled_out, NULL);
    world_write_value(&spelled_out, "level", asked);
    world_write_end(&spelled_out);
    bool read = read_object(world_writer_value(&spelled_out), filter, error);
    world_writer_free(&spelled_out);
    return read;
}
