// Finds the property that an address such as "transform.position.x" names.

#include "base/memory.h"
#include "store/field.h"
#include "store/query.h"

// Schemas may have dots in their names and fields may not, so the address is split from the right.
static world_property find_field(const store *self, char *address, world_error *error)
{
    char *dot = strrchr(address, '.');
    if (dot == NULL) {
        world_error_set(error, WORLD_INVALID, "expected \"component.field\", not \"%.100s\"", address);
        return (world_property){0};
    }
    *dot = 0;
    world_schema *schema = registry_require(&self->schemas, address, "component", error);
    size_t field = schema != NULL ? fields_find(schema->def.fields, dot + 1, error) : NO_SLOT;
    if (schema != NULL && field == NO_SLOT) {
        world_error_within(error, "%s", address);
    }
    *dot = '.';
    return field != NO_SLOT ? world_field_of(schema, field) : (world_property){0};
}

world_property store_find_property(const store *self, const char *address, world_error *error)
{
    char *copy = memory_copy_text(address);
    size_t size = strlen(copy);
    world_property property = find_field(self, copy, NULL);
    bool may_be_lane = size > 2 && copy[size - 2] == '.' && strchr(copy, '.') < copy + size - 2;
    if (property.schema == NULL && may_be_lane) {
        copy[size - 2] = 0;
        property = find_field(self, copy, error);
        const char *lanes = property.schema ? type_lane_names(property.schema->columns[property.field].type) : NULL;
        if (lanes != NULL && strchr(lanes, address[size - 1]) != NULL) {
            property.lane = (uint16_t)(strchr(lanes, address[size - 1]) - lanes + 1);
        } else if (lanes != NULL) {
            world_error_set(error, WORLD_INVALID, "%s has no lane \"%c\"", copy, address[size - 1]);
            property.schema = NULL;
        }
    } else if (property.schema == NULL) {
        find_field(self, copy, error);
    }
    free(copy);
    return property;
}
