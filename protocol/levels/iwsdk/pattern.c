// Where a pattern puts its copies. The generator and the order of its draws are part of the format.

#include <world/json.h>

#include "protocol/levels/iwsdk/iwsdk.h"

typedef struct placer {
    world_value distribution;
    size_t count;
    uint32_t state;
    world_item item;       // the next transform, or the far end of the current segment
    double from[3];        // the near end
    double walked, length; // of the path: up to that end, and in all
} placer;

static double number_at(world_value object, const char *key)
{
    return world_value_number(world_value_get(object, key));
}

// Random numbers

// PCG with 32 bits of state; uniform in [0, 1).
static double draw(placer *self)
{
    self->state = self->state * 747796405U + 2891336453U;
    uint32_t word = ((self->state >> ((self->state >> 28) + 4)) ^ self->state) * 277803737U;
    return ((word >> 22) ^ word) / 4294967296.0;
}

static double draw_signed(placer *self)
{
    return 2 * draw(self) - 1;
}

static double draw_between(placer *self, world_value range)
{
    double ends[2] = {0};
    iwsdk_read_numbers(range, ends);
    return ends[0] + draw(self) * (ends[1] - ends[0]);
}

// FNV-1a over the UTF-16 units of valid UTF-8.
static uint32_t hash_units(const char *text)
{
    const uint32_t prime = 16777619U;
    uint32_t hash = 2166136261U;
    for (const uint8_t *at = (const uint8_t *)text; *at != 0;) {
        uint32_t point = *at++;
        unsigned more = (unsigned)(point >= 0xc0) + (point >= 0xe0) + (point >= 0xf0);
        point &= more > 0 ? 0x3fU >> more : 0x7fU;
        for (; more > 0; more--) {
            point = point << 6 | (*at++ & 0x3fU);
        }
        if (point > 0xffff) {
            hash = (hash ^ (0xd800 + ((point - 0x10000) >> 10))) * prime;
            point = 0xdc00 + (point & 0x3ff);
        }
        hash = (hash ^ point) * prime;
    }
    return hash;
}

static uint32_t seed_of(world_value distribution, const char *key)
{
    if (world_value_get(distribution, "seed").bytes != NULL) {
        return (uint32_t)(int64_t)number_at(distribution, "seed");
    }
    world_buffer text = {0};
    world_buffer_print(&text, "%s:", key);
    world_json_print(distribution, &text);
    uint32_t seed = hash_units(world_buffer_text(&text));
    world_buffer_free(&text);
    return seed;
}

// Placing

static void place_linear(placer *self, size_t index, iwsdk_pose *pose)
{
    iwsdk_read_numbers(world_value_get(self->distribution, "step"), pose->position);
    for (size_t i = 0; i < 3; i++) {
        pose->position[i] *= (double)index;
    }
}

static void place_grid(placer *self, size_t index, iwsdk_pose *pose)
{
    iwsdk_read_numbers(world_value_get(self->distribution, "spacing"), pose->position);
    WORLD_EACH_ITEM(world_value_get(self->distribution, "count"), axis) {
        size_t count = (size_t)world_value_number(axis.value);
        pose->position[axis.index] *= (double)(index % count);
        index /= count;
    }
}

static void place_radial(placer *self, size_t index, iwsdk_pose *pose)
{
    double arc = number_at(self->distribution, "arcDeg");
    double angle =
        number_at(self->distribution, "startAngleDeg") + (double)index * (arc > 0 ? arc : 360) / (double)self->count;
    pose->position[0] = number_at(self->distribution, "radius") * world_sin(angle * IWSDK_DEGREE);
    pose->position[2] = number_at(self->distribution, "radius") * world_cos(angle * IWSDK_DEGREE);
    pose->degrees[1] = world_value_boolean(world_value_get(self->distribution, "faceCenter")) ? angle + 180 : 0;
}

static double measure_segment(const double from[3], world_value to, double step[3])
{
    iwsdk_read_numbers(to, step);
    for (size_t i = 0; i < 3; i++) {
        step[i] -= from[i];
    }
    return iwsdk_length(step);
}

static void start_path(placer *self)
{
    double step[3] = {0};
    self->item = world_value_first(world_value_get(self->distribution, "points"));
    for (world_item point = self->item; point.value.bytes != NULL; world_value_next(&point)) {
        self->length += point.index > 0 ? measure_segment(self->from, point.value, step) : 0;
        iwsdk_read_numbers(point.value, self->from);
    }
    iwsdk_read_numbers(self->item.value, self->from);
    world_value_next(&self->item);
}

// Copies come in order, so the path is walked once.
static void place_along_path(placer *self, size_t index, iwsdk_pose *pose)
{
    if (index == 0) {
        start_path(self);
    }
    double distance = index > 0 ? self->length * ((double)index / (double)(self->count - 1)) : 0;
    double step[3] = {0};
    double length = measure_segment(self->from, self->item.value, step);
    while (distance > self->walked + length) {
        self->walked += length;
        iwsdk_read_numbers(self->item.value, self->from);
        world_value_next(&self->item);
        length = measure_segment(self->from, self->item.value, step);
    }
    for (size_t i = 0; i < 3; i++) {
        pose->position[i] = self->from[i] + (length > 0 ? step[i] * ((distance - self->walked) / length) : 0);
    }
    if (world_value_boolean(world_value_get(self->distribution, "orientToPath"))) {
        pose->degrees[1] = world_atan2(step[0], step[2]) / IWSDK_DEGREE;
    }
}

static void place_explicit(placer *self, size_t index, iwsdk_pose *pose)
{
    if (index == 0) {
        self->item = world_value_first(world_value_get(self->distribution, "transforms"));
    }
    iwsdk_read_transform(self->item.value, pose);
    world_value_next(&self->item);
}

static void place_scatter(placer *self, size_t index, iwsdk_pose *pose)
{
    (void)index;
    world_value region = world_value_get(self->distribution, "region");
    double radius = number_at(region, "radius");
    double size[3] = {2 * radius, 2 * radius, 2 * radius};
    iwsdk_read_numbers(world_value_get(region, "size"), size);
    do {
        for (size_t i = 0; i < 3; i++) {
            pose->position[i] = draw_signed(self);
        }
    } while (radius > 0 && iwsdk_length(pose->position) > 1);
    for (size_t i = 0; i < 3; i++) {
        pose->position[i] *= size[i] / 2;
    }
}

static void vary(placer *self, world_value variation, iwsdk_pose *pose)
{
    WORLD_EACH_ITEM(world_value_get(variation, "positionJitter"), jitter) {
        pose->position[jitter.index] += draw_signed(self) * world_value_number(jitter.value);
    }
    if (world_value_get(variation, "yawDeg").bytes != NULL) {
        pose->degrees[1] += draw_between(self, world_value_get(variation, "yawDeg"));
    }
    if (world_value_get(variation, "scale").bytes != NULL) {
        pose->scale[0] = pose->scale[1] = pose->scale[2] = draw_between(self, world_value_get(variation, "scale"));
    }
}

// Checking

// clang-format off
#define COMMON {.name = "type", .type = WORLD_STRING}, {.name = "variation", .type = WORLD_VALUE, .shape = WORLD_OBJECT}
#define COUNT {.name = "count", .type = WORLD_I64, .min = 1, .max = WORLD_MAX_INTEGER, .required = true}
#define LIST(key) {.name = (key), .type = WORLD_VALUE, .shape = WORLD_ARRAY, .required = true}
// clang-format on

static const world_field linear_fields[] = {COMMON, COUNT, LIST("step")};
static const world_field grid_fields[] = {COMMON, LIST("count"), LIST("spacing")};
static const world_field path_fields[] = {COMMON, COUNT, LIST("points"), {.name = "orientToPath", .type = WORLD_BOOL}};
static const world_field explicit_fields[] = {{.name = "type", .type = WORLD_STRING}, LIST("transforms")};

static const world_field radial_fields[] = {
    COMMON,
    COUNT,
    {.name = "radius", .type = WORLD_F64, .max = IWSDK_MAX_NUMBER, .required = true},
    {.name = "startAngleDeg", .type = WORLD_F64, .min = -IWSDK_MAX_NUMBER, .max = IWSDK_MAX_NUMBER},
    {.name = "arcDeg", .type = WORLD_F64, .initial = {360}, .min = 1e-9, .max = 360},
    {.name = "faceCenter", .type = WORLD_BOOL},
};

static const char *const algorithms[] = {"pcg32-box-rejection-v1", NULL};
static const char *const collisions[] = {"allow", "skip", NULL};

static const world_field scatter_fields[] = {
    COMMON,
    COUNT,
    {.name = "seed", .type = WORLD_I64, .required = true},
    {.name = "algorithm", .type = WORLD_ENUM, .choices = algorithms, .required = true},
    {.name = "collision", .type = WORLD_ENUM, .choices = collisions, .required = true},
    {.name = "region", .type = WORLD_VALUE, .shape = WORLD_OBJECT, .required = true},
};

static const char *const type_names[] = {"linear", "grid", "radial", "along-path", "explicit", "scatter", NULL};

static const struct {
    world_fields fields;
    void (*place)(placer *self, size_t index, iwsdk_pose *pose);
} types[] = {
    {WORLD_FIELDS(linear_fields), place_linear},     {WORLD_FIELDS(grid_fields), place_grid},
    {WORLD_FIELDS(radial_fields), place_radial},     {WORLD_FIELDS(path_fields), place_along_path},
    {WORLD_FIELDS(explicit_fields), place_explicit}, {WORLD_FIELDS(scatter_fields), place_scatter},
};

static bool check_positive(world_value object, const char *key, size_t count, world_error *error)
{
    WORLD_EACH_ITEM(world_value_get(object, key), item) {
        if (world_value_number(item.value) <= 0) {
            world_error_set(error, WORLD_INVALID, "expected a number above 0");
            return world_error_within(error, "%s[%zu]", key, item.index);
        }
    }
    return iwsdk_check_numbers(object, key, count, error);
}

static bool check_variation(world_value variation, world_error *error)
{
    static const world_field fields[] = {{.name = "positionJitter", .type = WORLD_VALUE},
                                         {.name = "yawDeg", .type = WORLD_VALUE},
                                         {.name = "scale", .type = WORLD_VALUE}};
    world_datum data[WORLD_COUNT(fields)];
    return world_read_fields(NULL, (world_fields)WORLD_FIELDS(fields), variation, data, error) &&
           iwsdk_check_numbers(variation, "positionJitter", 3, error) &&
           iwsdk_check_numbers(variation, "yawDeg", 2, error) && check_positive(variation, "scale", 2, error);
}

static bool check_region(world_value region, world_error *error)
{
    static const char *const shapes[] = {"box", "sphere", NULL};
    static const world_field fields[][2] = {
        {{.name = "type", .type = WORLD_STRING}, LIST("size")},
        {{.name = "type", .type = WORLD_STRING},
         {.name = "radius", .type = WORLD_F64, .min = 1e-9, .max = IWSDK_MAX_NUMBER, .required = true}},
    };
    world_datum data[2];
    size_t shape = 0;
    return iwsdk_choose(region, "type", shapes, &shape, error) &&
           world_read_fields(NULL, (world_fields)WORLD_FIELDS(fields[shape]), region, data, error) &&
           check_positive(region, "size", 3, error);
}

static bool check_point(world_value point, world_error *error)
{
    return iwsdk_check_list(point, 3, error);
}

static bool check_each(world_value distribution, const char *key, size_t least,
                       bool (*check)(world_value, world_error *), world_error *error)
{
    world_value list = world_value_get(distribution, key);
    if (list.bytes != NULL && world_value_count(list) < least) {
        world_error_set(error, WORLD_INVALID, "expected %zu or more", least);
        return world_error_within(error, "%s", key);
    }
    WORLD_EACH_ITEM(list, item) {
        if (!check(item.value, error)) {
            return world_error_within(error, "%s[%zu]", key, item.index);
        }
    }
    return true;
}

static bool count_copies(world_value distribution, size_t *count, world_error *error)
{
    world_value given = world_value_get(distribution, "count");
    double total = given.bytes != NULL ? world_value_number(given)
                                       : (double)world_value_count(world_value_get(distribution, "transforms"));
    if (world_value_shape(given) != WORLD_NUMBER && !check_positive(distribution, "count", 3, error)) {
        return false;
    }
    WORLD_EACH_ITEM(given, axis) {
        double along = world_value_number(axis.value);
        if (along != (double)(size_t)along) {
            world_error_set(error, WORLD_INVALID, "expected a whole number");
            return world_error_within(error, "count[%zu]", axis.index);
        }
        total = axis.index == 0 ? along : total * along;
    }
    if (total > IWSDK_MAX_PATTERN_COPIES) {
        return world_error_set(error, WORLD_LIMIT, "makes %.0f copies; the limit is %d", total,
                               IWSDK_MAX_PATTERN_COPIES);
    }
    *count = (size_t)total;
    return true;
}

bool iwsdk_check_pattern(world_value distribution, size_t *count, world_error *error)
{
    world_datum data[WORLD_MAX_FIELDS];
    world_value region = world_value_get(distribution, "region");
    size_t type = 0;
    return iwsdk_choose(distribution, "type", type_names, &type, error) &&
           world_read_fields(NULL, types[type].fields, distribution, data, error) &&
           iwsdk_check_numbers(distribution, "step", 3, error) &&
           iwsdk_check_numbers(distribution, "spacing", 3, error) &&
           check_each(distribution, "points", 2, check_point, error) &&
           check_each(distribution, "transforms", 1, iwsdk_check_transform, error) &&
           (region.bytes == NULL || check_region(region, error) || world_error_within(error, "region")) &&
           (check_variation(world_value_get(distribution, "variation"), error) ||
            world_error_within(error, "variation")) &&
           count_copies(distribution, count, error);
}

void iwsdk_place_pattern(world_value distribution, const char *key, iwsdk_pose *placements, size_t count)
{
    size_t type = 0;
    world_error unused;
    iwsdk_choose(distribution, "type", type_names, &type, &unused);
    placer self = {.distribution = distribution, .count = count, .state = seed_of(distribution, key) ^ 0x853c49e6U};
    draw(&self);
    for (size_t i = 0; i < count; i++) {
        placements[i] = iwsdk_no_pose;
        types[type].place(&self, i, &placements[i]);
        vary(&self, world_value_get(distribution, "variation"), &placements[i]);
    }
}
