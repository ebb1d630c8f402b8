#include "store/repair.h"

#include <math.h>

#include "base/finite.h"
#include "store/field.h"

static uint64_t absent_slots(const column *values, size_t page)
{
    return values->schema != NULL ? ~mask_word(&values->schema->mask, page) : 0;
}

static bool doubles_are_plain(const double *numbers)
{
    for (size_t i = 0; i < PAGE_SLOTS; i++) {
        if (!isfinite(numbers[i]) || (numbers[i] == 0 && signbit(numbers[i]))) {
            return false;
        }
    }
    return true;
}

static bool absent_slots_are_zero(const column *values, const uint8_t *bytes, uint64_t absent)
{
    while (absent != 0) {
        size_t first = bit_lowest(absent);
        uint64_t after_run = absent + bit_of(first);
        size_t end = after_run != 0 ? bit_lowest(after_run) : PAGE_SLOTS;
        if (memcmp(bytes + first * values->element_bytes, column_zero_page, (end - first) * values->element_bytes) !=
            0) {
            return false;
        }
        absent &= after_run;
    }
    return true;
}

// How many values a bool or an enum has; 0 for other types.
static size_t choice_count(const column *values)
{
    if (values->type != WORLD_ENUM) {
        return values->type == WORLD_BOOL ? 2 : 0;
    }
    return field_choice_count(&values->schema->def.fields.items[values - values->schema->columns]);
}

static uint64_t stray_choices(const column *values, const void *bytes)
{
    size_t count = choice_count(values);
    uint64_t stray = 0;
    for (size_t i = 0; count > 0 && i < PAGE_SLOTS; i++) {
        uint32_t choice = values->type == WORLD_BOOL ? ((const uint8_t *)bytes)[i] : ((const uint32_t *)bytes)[i];
        stray |= choice >= count ? bit_of(i) : 0;
    }
    return stray;
}

// Out of line, so that a full page of floats does not pay for its registers.
__attribute__((noinline)) static bool has_strays(const column *values, size_t page)
{
    const void *bytes = values->pages[page];
    if (values->type == WORLD_F64 ? !doubles_are_plain(bytes) : stray_choices(values, bytes) != 0) {
        return true;
    }
    return !type_infos[values->type].is_handle && !absent_slots_are_zero(values, bytes, absent_slots(values, page));
}

bool repair_is_needed(const store *self, const column *values, size_t page)
{
    size_t floats = type_infos[values->type].float_lanes * (size_t)PAGE_SLOTS;
    if ((floats == 0 || absent_slots(values, page) != 0) && has_strays(values, page)) {
        return true;
    }
    return floats > 0 && !self->kernels->floats_are_plain((const float *)values->pages[page], floats);
}

size_t repair_bytes(const column *values, size_t page, void *bytes)
{
    size_t lanes = type_infos[values->type].float_lanes;
    size_t first_nan = NO_SLOT;
    EACH_BIT(stray_choices(values, bytes), i) {
        memset((uint8_t *)bytes + i * values->element_bytes, values->type == WORLD_BOOL, values->element_bytes);
    }
    EACH_BIT(absent_slots(values, page), i) {
        memset((uint8_t *)bytes + i * values->element_bytes, 0, values->element_bytes);
    }
    for (size_t i = lanes * PAGE_SLOTS; i > 0; i--) {
        float *number = (float *)bytes + i - 1;
        first_nan = isnan(*number) ? (i - 1) / lanes : first_nan;
        *number = finite_float(*number);
    }
    for (size_t i = values->type == WORLD_F64 ? PAGE_SLOTS : 0; i > 0; i--) {
        double *number = (double *)bytes + i - 1;
        first_nan = isnan(*number) ? i - 1 : first_nan;
        *number = finite_double(*number);
    }
    return first_nan;
}

uint64_t repair_stray_slots(const column *values, size_t page)
{
    const uint8_t *bytes = column_page(values, page);
    uint64_t absent = absent_slots(values, page);
    uint64_t stray = stray_choices(values, bytes);
    EACH_BIT(absent_slots_are_zero(values, bytes, absent) ? 0 : absent, i) {
        stray |= absent_slots_are_zero(values, bytes, bit_of(i)) ? 0 : bit_of(i);
    }
    return stray;
}

void repair_page(const store *self, column *values, size_t page)
{
    size_t nan = repair_is_needed(self, values, page) ? repair_bytes(values, page, column_edit(values, page)) : NO_SLOT;
    if (nan != NO_SLOT && values->first_nan == 0) {
        values->first_nan = table_id(values->schema->table, page * PAGE_SLOTS + nan);
    }
}
