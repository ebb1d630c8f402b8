// A contact starts from the impulses that it ended the last tick with. Its points are known again by their features.

#include "physics/physics.h"

enum { FEATURE_BITS = 12 };

static uint64_t packed_features(const manifold *points)
{
    uint64_t packed = points->count;
    for (size_t i = 0; i < MANIFOLD_POINTS; i++) {
        packed = packed << FEATURE_BITS | (points->features[i] & ((1U << FEATURE_BITS) - 1));
    }
    return packed;
}

static uint32_t feature_at(uint64_t packed, size_t point)
{
    return (uint32_t)(packed >> (MANIFOLD_POINTS - 1 - point) * FEATURE_BITS) & ((1U << FEATURE_BITS) - 1);
}

// What the points that are gone were bearing is shared among those that are new.
static void match_points(contact *each, uint64_t old, const float *impulses)
{
    uint64_t now = packed_features(&each->manifold);
    float left[MANIFOLD_POINTS];
    memcpy(left, impulses, sizeof left);
    uint64_t unclaimed = bit_of((old >> MANIFOLD_POINTS * FEATURE_BITS) % (MANIFOLD_POINTS + 1)) - 1;
    uint64_t fresh = 0;
    for (size_t i = 0; i < each->manifold.count; i++) {
        fresh |= each->manifold.points[i].separation < SHAPE_SLOP ? bit_of(i) : 0;
        EACH_BIT(unclaimed, j) {
            if (feature_at(old, j) == feature_at(now, i)) {
                each->impulses[i] = left[j];
                left[j] = 0;
                unclaimed &= ~bit_of(j);
                fresh &= ~bit_of(i);
                break;
            }
        }
    }
    EACH_BIT(fresh, i) {
        each->impulses[i] = ((left[0] + left[1]) + (left[2] + left[3])) / (float)bit_count(fresh);
    }
}

void contacts_recall(const contact_set *self, contact *each)
{
    const column *fields = self->rows->columns;
    const float *impulses = column_at(&fields[CONTACT_IMPULSES], each->row);
    uint64_t old = COLUMN_GET(&fields[CONTACT_FEATURES], uint64_t, each->row);
    each->has_new_features = old != packed_features(&each->manifold);
    if (each->has_new_features) {
        match_points(each, old, impulses);
    } else {
        memcpy(each->impulses, impulses, sizeof each->impulses);
    }
    const float *friction = column_at(&fields[CONTACT_FRICTION], each->row);
    each->friction_impulse = (vec3){friction[0], friction[1], friction[2]};
    each->twist_impulse = friction[3];
}

// An impulse that has overflowed is no use to start from.
static inline void store_four(column *values, size_t row, const float *numbers)
{
    float sound[4] = {0};
    if (isfinite((numbers[0] + numbers[1]) + (numbers[2] + numbers[3]))) {
        for (size_t i = 0; i < 4; i++) {
            sound[i] = numbers[i] + 0.0F;
        }
    }
    column_overwrite(values, row, sound, sizeof sound);
}

void contacts_store(physics *self)
{
    column *fields = self->contacts.rows->columns;
    ARRAY_EACH(&self->contacts.found, each) {
        if (each->row == NO_ROW) {
            continue;
        }
        if (each->has_new_features) {
            COLUMN_EDIT(&fields[CONTACT_FEATURES], uint64_t, each->row) = packed_features(&each->manifold);
        }
        vec3 slide = each->friction_impulse;
        store_four(&fields[CONTACT_IMPULSES], each->row, each->impulses);
        store_four(&fields[CONTACT_FRICTION], each->row, (float[]){slide.x, slide.y, slide.z, each->twist_impulse});
    }
}
