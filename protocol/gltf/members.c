// Checked reading of the members of a glTF file's JSON.

#include <float.h>
#include <stdarg.h>
#include <world/entity.h>

#include "base/error.h"
#include "base/text.h"
#include "base/value.h"
#include "protocol/gltf/gltf.h"

bool gltf_fail(gltf_reader *reader, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_set_from(reader->error, WORLD_INVALID, format, arguments);
    va_end(arguments);
    return world_error_within(reader->error, "%s", key);
}

bool gltf_require(gltf_reader *reader, world_value object, const char *key)
{
    return !value_is_nothing(world_value_get(object, key)) || gltf_fail(reader, key, "is required");
}

static bool check_size(gltf_reader *reader, world_value value, size_t *size)
{
    double number = world_value_number(value);
    if (world_value_shape(value) != WORLD_NUMBER || number < 0 || number > UINT32_MAX || number != (uint32_t)number) {
        return world_error_set(reader->error, WORLD_INVALID, "expected a whole number from 0 to %u", UINT32_MAX);
    }
    *size = (size_t)number;
    return true;
}

bool gltf_size(gltf_reader *reader, world_value object, const char *key, size_t *size)
{
    world_value value = world_value_get(object, key);
    return value_is_nothing(value) || check_size(reader, value, size) || world_error_within(reader->error, "%s", key);
}

bool gltf_floats(gltf_reader *reader, world_value array, const char *key, float *floats, size_t count)
{
    if (value_is_nothing(array)) {
        return true;
    }
    world_item item = world_value_first(array);
    for (; item.value.bytes != NULL && item.key == NULL && item.index < count; world_value_next(&item)) {
        double number = world_value_number(item.value);
        if (world_value_shape(item.value) != WORLD_NUMBER || number < -FLT_MAX || number > FLT_MAX) {
            world_error_set(reader->error, WORLD_INVALID, "expected a number that a 32-bit float can hold");
            return world_error_within(reader->error, "%s[%zu]", key, item.index);
        }
        floats[item.index] = (float)number;
    }
    return (item.index == count && item.value.bytes == NULL) ||
           gltf_fail(reader, key, "expected an array of %zu numbers", count);
}

bool gltf_check_index(gltf_reader *reader, world_value value, const char *list, size_t count, size_t *index)
{
    return check_size(reader, value, index) &&
           (*index < count || world_error_set(reader->error, WORLD_NOT_FOUND, "there is no %s[%zu]; the list has %zu",
                                              list, *index, count));
}

bool gltf_index(gltf_reader *reader, world_value object, const char *key, const char *list, size_t count, size_t *index)
{
    world_value value = world_value_get(object, key);
    return value_is_nothing(value) || gltf_check_index(reader, value, list, count, index) ||
           world_error_within(reader->error, "%s", key);
}

bool gltf_expect_array(gltf_reader *reader, world_value object, const char *key)
{
    world_value array = world_value_get(object, key);
    return value_is_nothing(array) || value_expect(array, WORLD_ARRAY, reader->error) ||
           world_error_within(reader->error, "%s", key);
}

bool gltf_each(gltf_reader *reader, world_value object, const char *key, gltf_item_function *each, void *context)
{
    if (!gltf_expect_array(reader, object, key)) {
        return false;
    }
    WORLD_EACH_ITEM(world_value_get(object, key), item) {
        if (!value_expect(item.value, WORLD_OBJECT, reader->error) || !each(reader, &item, context)) {
            return world_error_within(reader->error, "%s[%zu]", key, item.index);
        }
    }
    return true;
}

static bool collect(gltf_reader *reader, const world_item *item, void *context)
{
    gltf_list *list = context;
    array_push(list, item->value);
    return true;
}

bool gltf_collect(gltf_reader *reader, world_value object, const char *key, gltf_list *list)
{
    return gltf_each(reader, object, key, collect, list);
}

bool gltf_write_name(world_value object, world_writer *out)
{
    const char *name = text_or_empty(world_value_text(world_value_get(object, "name")));
    size_t size = text_valid_prefix(name, strnlen(name, WORLD_MAX_NAME_BYTES));
    if (size > 0) {
        world_write_sized_text(out, "name", name, size);
    }
    return size > 0;
}
