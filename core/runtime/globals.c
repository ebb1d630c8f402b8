// The world's own state, as a table of one row: the tick, the settings and the count of random draws.

#include "base/memory.h"
#include "runtime/runtime.h"
#include "store/field.h"

#define DEFAULT_MAX_FRAME_SECONDS 0.1

static const world_field global_fields[] = {
    [GLOBAL_TICK] = {.name = "tick", .type = WORLD_U64, .read_only = true},
    [GLOBAL_RATE] =
        {.name = "rate", .type = WORLD_U32, .initial = {60}, .min = 1, .max = WORLD_MAX_RATE, .read_only = true},
    [GLOBAL_SEED] = {.name = "seed", .type = WORLD_U64, .initial = {1}, .read_only = true},
    [GLOBAL_RULES] =
        {.name = "rules", .type = WORLD_U32, .initial = {WORLD_RULES}, .min = 1, .max = UINT32_MAX, .read_only = true},
    [GLOBAL_GRAVITY] = {.name = "gravity", .type = WORLD_VEC3, .initial = {0, -9.81, 0}},
    [GLOBAL_DRAWS] = {.name = "draws", .type = WORLD_U64, .read_only = true},
};

static const world_fields setting_fields = {&global_fields[GLOBAL_RATE], GLOBAL_GRAVITY - GLOBAL_RATE + 1};

// What world_create was given for the rate, the seed or the rules.
static double given_setting(const world *w, size_t field)
{
    const world_settings *given = &w->settings;
    return field == GLOBAL_RATE ? given->rate : field == GLOBAL_SEED ? (double)given->seed : given->rules;
}

static bool is_pinned(const world *w, size_t field)
{
    return given_setting(w, field) != 0 || (field == GLOBAL_SEED && w->settings.zero_seed);
}

bool globals_admit_rules(world *w, double rules)
{
    return rules <= WORLD_RULES ||
           world_fail(w, WORLD_UNSUPPORTED, "needs rules %.0f, and this version has up to %d", rules, WORLD_RULES);
}

bool globals_install(world *w)
{
    static const world_schema_def def = {.name = "world:globals", .fields = WORLD_FIELDS(global_fields)};
    w->globals = store_add_table(&w->store, &def, NULL);
    w->globals->permanent = true;
    table_add(w->globals->table, NULL);

    if (!(w->settings.max_frame >= 0)) {
        return world_fail(w, WORLD_INVALID, "max_frame: must be a number of seconds, or 0 for the default");
    }
    w->settings.max_frame = w->settings.max_frame > 0 ? w->settings.max_frame : DEFAULT_MAX_FRAME_SECONDS;
    for (size_t field = GLOBAL_RATE; field <= GLOBAL_RULES; field++) {
        world_datum given = {.number = given_setting(w, field)};
        if (!is_pinned(w, field)) {
            continue;
        }
        if (!field_check_number(&global_fields[field], given.number, &w->error)) {
            return world_error_within(&w->error, "%s", global_fields[field].name);
        }
        schema_write_field(w->globals, 0, field, &given);
    }
    return globals_admit_rules(w, world_rules(w)) || world_error_at(&w->error, "the world");
}

bool globals_check(world *w)
{
    if (w->globals->count != 1 || !schema_has_id(w->globals, 1) || world_rate(w) < 1 ||
        world_rate(w) > WORLD_MAX_RATE || world_rules(w) < 1 || world_tick(w) > WORLD_MAX_INTEGER) {
        return world_fail(w, WORLD_DAMAGED, "the state has no valid tick and settings");
    }
    return true;
}

bool globals_apply_settings(world *w, world_value settings, bool is_first)
{
    world_datum data[WORLD_COUNT(global_fields)];
    if (!fields_read(NULL, setting_fields, settings, false, &data[GLOBAL_RATE], &w->error)) {
        return false;
    }
    for (size_t field = GLOBAL_RATE; field < GLOBAL_GRAVITY; field++) {
        double current = field_datum(&w->globals->columns[field], 0).number;
        if (is_pinned(w, field) || data[field].number == current) {
            continue;
        }
        if (is_first) {
            schema_write_field(w->globals, 0, field, &data[field]);
        } else if (data[field].given.bytes != NULL) {
            world_log(w, WORLD_WARNING, "level", "settings.%s stays %.0f: a running world keeps its own",
                      global_fields[field].name, current);
        }
    }
    schema_write_field(w->globals, 0, GLOBAL_GRAVITY, &data[GLOBAL_GRAVITY]);
    return true;
}

uint64_t world_tick(const world *w)
{
    return runtime_current_tick(w) - 1;
}

uint32_t world_rate(const world *w)
{
    return COLUMN_GET(&w->globals->columns[GLOBAL_RATE], uint32_t, 0);
}

uint64_t world_seed(const world *w)
{
    return COLUMN_GET(&w->globals->columns[GLOBAL_SEED], uint64_t, 0);
}

uint32_t world_rules(const world *w)
{
    return COLUMN_GET(&w->globals->columns[GLOBAL_RULES], uint32_t, 0);
}

world_vec3 world_gravity(const world *w)
{
    return COLUMN_GET(&w->globals->columns[GLOBAL_GRAVITY], world_vec3, 0);
}
