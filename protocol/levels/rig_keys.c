// Rig names a number without its component. Keys ignore case and separators, and the first component that has it wins.

#include <math.h>

#include "base/text.h"
#include "protocol/levels/rig.h"

static const char *skip_separators(const char *text)
{
    return text + strspn(text, "._- ");
}

static int lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

// What is left of the key after the name, or NULL if it does not begin with it.
static const char *after_name(const char *key, const char *name)
{
    key = skip_separators(key);
    for (name = skip_separators(name); *name != 0; name = skip_separators(name + 1)) {
        if (lower(*key) != lower(*name)) {
            return NULL;
        }
        key = skip_separators(key + 1);
    }
    return key;
}

// Whether the rest of a key picks one number out of a field: nothing for a scalar, or the letter of one of its lanes.
static bool picks_number(const char *rest, size_t lanes)
{
    if (rest == NULL || *rest == 0 || lanes == 0) {
        return rest != NULL && *rest == 0 && lanes == 0;
    }
    for (size_t i = 0; i < lanes && i < 4; i++) {
        if (lower(*rest) == "xyzw"[i] || (lanes == 4 && lower(*rest) == "rgba"[i])) {
            return *skip_separators(rest + 1) == 0;
        }
    }
    return false;
}

static bool offer(const char *rest, size_t lanes, const char *component, const char *field, world_buffer *address)
{
    if (!picks_number(rest, lanes) || strlen(component) + strlen(field) + strlen("..x") > WORLD_MAX_NAME_BYTES) {
        return false;
    }
    world_buffer_print(address, "%s.%s", component, field);
    if (lanes > 0) {
        world_buffer_print(address, ".%c", lower(*rest));
    }
    return true;
}

static bool search_native(const rig_schema *schema, const char *key, world_buffer *address)
{
    for (size_t i = 0; i < schema->fields.count; i++) {
        const world_field *field = &schema->fields.items[i];
        if (field->type != WORLD_VALUE && field->type != WORLD_STRING &&
            offer(after_name(key, field->name), field->type == WORLD_VEC3 ? 3 : 0, schema->native, field->name,
                  address)) {
            return true;
        }
    }
    return false;
}

static bool search_data(const world_item *component, const char *key, world_buffer *address)
{
    WORLD_EACH_ITEM(component->value, member) {
        world_shape shape = world_value_shape(member.value);
        bool is_vector = shape == WORLD_ARRAY && world_value_shape(world_value_at(member.value, 0)) == WORLD_NUMBER;
        if (member.key == NULL || strchr(member.key, '.') != NULL ||
            (!is_vector && shape != WORLD_NUMBER && shape != WORLD_BOOLEAN)) {
            continue;
        }
        const char *rest = after_name(key, member.key);
        if (rest == NULL && (text_equal(member.key, "rgba") || text_equal(member.key, "fillRgba"))) {
            rest = after_name(key, "color");
        }
        if (offer(rest, is_vector ? world_value_count(member.value) : 0, component->key, member.key, address)) {
            return true;
        }
    }
    return false;
}

bool rig_find_address(const rig_entity *target, const char *key, world_buffer *address)
{
    if (target->transform.bytes != NULL && (offer(after_name(key, "position"), 3, "transform", "position", address) ||
                                            offer(after_name(key, "scale"), 3, "transform", "scale", address) ||
                                            offer(after_name(key, "rotation"), 3, "euler", "angles", address))) {
        return true;
    }
    WORLD_EACH_ITEM(target->components, component) {
        const rig_schema *schema = rig_find_schema(component.key);
        if (schema != NULL && text_or_empty(schema->native)[0] != 0 && search_native(schema, key, address)) {
            return true;
        }
    }
    WORLD_EACH_ITEM(target->components, component) {
        if (rig_is_data(component.key) && search_data(&component, key, address)) {
            return true;
        }
    }
    return false;
}

world_vec3 rig_euler_angles(world_quat rotation)
{
    world_quat unit = world_quat_normalize(rotation);
    double x = unit.x;
    double y = unit.y;
    double z = unit.z;
    double w = unit.w;
    double sine = 2 * (x * z + w * y);
    if (fabs(sine) > 0.9999999) {
        // The first and the last axis are then the same, and the first takes the whole turn.
        return (world_vec3){(float)(2 * world_atan2(x, w)), (float)(sine > 0 ? WORLD_PI / 2 : -WORLD_PI / 2), 0};
    }
    double first = world_atan2(2 * (w * x - y * z), 1 - 2 * (x * x + y * y));
    double second = world_asin(sine);
    double third = world_atan2(2 * (w * z - x * y), 1 - 2 * (y * y + z * z));

    // Two sets of angles give each rotation. This choice makes a plain turn about y read as one.
    if (fabs(first) + fabs(third) > WORLD_PI + 1e-6) {
        first -= first > 0 ? WORLD_PI : -WORLD_PI;
        second = (second > 0 ? WORLD_PI : -WORLD_PI) - second;
        third -= third > 0 ? WORLD_PI : -WORLD_PI;
    }
    return (world_vec3){(float)first, (float)second, (float)third};
}
