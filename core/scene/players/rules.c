// A level's `players` section. It is checked once, kept as it was written, and read in place.

#include "base/value.h"
#include "scene/level.h"
#include "scene/players/players.h"
#include "scene/prefab.h"
#include "store/field.h"

static const world_field section_fields[] = {
    {"prefab", WORLD_STRING},
    {"spawn", WORLD_STRING},
    {"max", WORLD_U32, .initial = {WORLD_MAX_PLAYERS}, .min = 1, .max = WORLD_MAX_PLAYERS},
    {"onLeave", WORLD_ENUM, .choices = (const char *const[]){"keep", "release", "delete", NULL}},
    {"may", WORLD_VALUE, .shape = WORLD_OBJECT},
    {"quotas", WORLD_VALUE, .shape = WORLD_OBJECT},
    {"visibility", WORLD_VALUE, .shape = WORLD_OBJECT},
    {"radius", WORLD_F64, .max = 1e12},
    {"shareData", WORLD_BOOL},
    {"shareHashes", WORLD_BOOL},
    {"shareLog", WORLD_BOOL},
};

static const world_field may_fields[] = {
    {"create", WORLD_VALUE, .shape = WORLD_ARRAY},
    {"change", WORLD_VALUE, .shape = WORLD_ARRAY},
    {"reparent", WORLD_BOOL},
    {"delete", WORLD_BOOL},
    {"giveParams", WORLD_BOOL},
    {"changeAvatar", WORLD_BOOL},
};

static const world_field quota_fields[] = {
    [QUOTA_ENTITIES] = {"entities", WORLD_U32, .initial = {64}},
    [QUOTA_BYTES] = {"bytes", WORLD_U32, .initial = {65536}},
    [QUOTA_WRITES_PER_TICK] = {"writesPerTick", WORLD_U32, .initial = {300}, .min = 1, .max = UINT32_MAX},
    [QUOTA_BYTES_PER_TICK] = {"bytesPerTick", WORLD_U32, .initial = {16384}, .min = 1, .max = UINT32_MAX},
};

// Each of these would let a player reach past the other rules.
static const char *const never_changed[] = {"owner", "parentId", "script",  "behaviours",
                                            "joint", "tween",    "binding", NULL};

// These are members of an entity, and go wherever it does.
static const char *const always_public[] = {"name", "tags", "parentId", NULL};

static world_value section_of(const world *w)
{
    return column_value(&players_of(w)->rules->columns[0], 0);
}

world_value rules_get(const world *w, const char *member)
{
    return world_value_get(section_of(w), member);
}

size_t rules_quota(const world *w, quota which)
{
    world_value given = world_value_get(rules_get(w, "quotas"), quota_fields[which].name);
    double number = world_value_number(given);
    bool is_sound = world_value_shape(given) == WORLD_NUMBER && number >= 0 && number <= UINT32_MAX;
    return (size_t)(is_sound ? number : quota_fields[which].initial[0]);
}

static bool check_members(world *w, world_fields fields, world_value object)
{
    world_datum data[WORLD_MAX_FIELDS];
    return fields_read(NULL, fields, object, false, data, &w->error);
}

static bool check_kind(world *w, const char *kind)
{
    return prefab_find(scene_of(w), kind) != NO_SLOT || creation_find_factory(w, &(creation){.kind = kind}) != NULL;
}

static bool check_component(world *w, const char *name, const char *const *barred, const char *why)
{
    if (!component_check_names(w, name, (world_value){0})) {
        return false;
    }
    const world_schema *schema = store_find_component(&w->store, name);
    for (; *barred != NULL && (schema == NULL || schema->declaration == NULL); barred++) {
        if (text_equal(*barred, name)) {
            return world_fail(w, WORLD_INVALID, "\"%s\" %s", name, why);
        }
    }
    return true;
}

static bool check_changeable(world *w, const char *name)
{
    return check_component(w, name, never_changed, "cannot be opened to players; give them a command instead");
}

static bool check_list(world *w, const char *member, bool (*check)(world *, const char *))
{
    WORLD_EACH_ITEM(world_value_get(rules_get(w, "may"), member), item) {
        if (!value_expect(item.value, WORLD_TEXT, &w->error) || !check(w, world_value_text(item.value))) {
            return world_error_within(&w->error, "may.%s[%zu]", member, item.index);
        }
    }
    return true;
}

static bool check_visibility(world *w)
{
    WORLD_EACH_ITEM(rules_get(w, "visibility"), item) {
        world_visibility visibility;
        if (!check_component(w, item.key, always_public, "is public on every entity that is not hidden") ||
            !(declarations_read_visibility(item.value, &visibility) ||
              world_fail(w, WORLD_INVALID, "expected \"public\", \"owner\" or \"server\""))) {
            return world_error_within(&w->error, "visibility.%.100s", item.key);
        }
    }
    return true;
}

static bool keep_section(world *w, world_value member)
{
    const players *self = players_of(w);
    if (!value_is_nothing(member) && (schema_is_retired(self->owner) || schema_is_retired(self->hidden))) {
        return world_fail(w, WORLD_EXISTS, "needs the built-in \"owner\" and \"hidden\"; rename the level's own");
    }
    if (self->rules->count == 0 && !value_is_nothing(member)) {
        table_add(self->rules->table, NULL);
    }
    if (self->rules->count > 0) {
        column_write_value(&self->rules->columns[0], 0, member);
    }
    return true;
}

static bool check_section(world *w, world_value member)
{
    const char *prefab = world_value_text(rules_get(w, "prefab"));
    const char *spawn = world_value_text(rules_get(w, "spawn"));
    world_entity point = 0;
    if (spawn != NULL && world_find(w, &(world_filter){.tag = spawn}, &point, 1) == 0) {
        world_fail(w, WORLD_NOT_FOUND, "no entity has the tag \"%.100s\"", spawn);
        return world_error_within(&w->error, "spawn");
    }
    return check_members(w, (world_fields)WORLD_FIELDS(section_fields), member) &&
           (check_members(w, (world_fields)WORLD_FIELDS(may_fields), rules_get(w, "may")) ||
            world_error_within(&w->error, "may")) &&
           (check_members(w, (world_fields)WORLD_FIELDS(quota_fields), rules_get(w, "quotas")) ||
            world_error_within(&w->error, "quotas")) &&
           (prefab == NULL || check_kind(w, prefab) || world_error_within(&w->error, "prefab")) &&
           check_list(w, "create", check_kind) && check_list(w, "change", check_changeable) && check_visibility(w);
}

static void write_section(world *w, struct level_export *export, world_writer *member)
{
    world_write_value(member, NULL, section_of(w));
}

void rules_install(world *w, players *self)
{
    static const world_field fields[] = {{"section", WORLD_VALUE, .read_only = true}};
    static const world_schema_def def = {.name = "world:playerRules", .fields = WORLD_FIELDS(fields)};
    static const level_section section = {
        .name = "players",
        .shape = WORLD_OBJECT,
        .before = keep_section,
        .after = check_section,
        .loaded = roster_spawn_all,
        .write = write_section,
    };
    self->rules = store_add_table(&w->store, &def, NULL);
    level_add_section(w, &section);
}
