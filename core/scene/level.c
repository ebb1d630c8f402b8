// Loads a level in place of the last one. It is all or nothing: a snapshot is taken first, and observers hear of the
// events only once the level stands.

#include "scene/level.h"

#include "base/memory.h"
#include "base/value.h"
#include "scene/create.h"
#include "scene/delete.h"
#include "scene/loading.h"
#include "scene/prefab.h"
#include "store/field.h"
#include "store/index.h"

enum { LEVEL_VERSION, LEVEL_SETTINGS, LEVEL_SCHEMAS, LEVEL_ENTITIES, LEVEL_MEMBER_COUNT };

static const world_field level_fields[LEVEL_MEMBER_COUNT] = {
    [LEVEL_VERSION] = {.name = "version", .type = WORLD_U32, .initial = {1}, .min = 1, .max = UINT32_MAX},
    [LEVEL_SETTINGS] = {.name = "settings", .type = WORLD_VALUE, .shape = WORLD_OBJECT},
    [LEVEL_SCHEMAS] = {.name = "schemas", .type = WORLD_VALUE, .shape = WORLD_OBJECT},
    [LEVEL_ENTITIES] = {.name = "entities", .type = WORLD_VALUE, .shape = WORLD_ARRAY},
};

enum { MAX_SECTIONS = 16 };

typedef enum section_hook { HOOK_CLEAR, HOOK_BEFORE, HOOK_AFTER } section_hook;

// What the later stages need of an entry.
typedef struct entry {
    world_entity entity, parent;
    const char *kind, *parent_key;
    world_value components, params;
    prefab_instance *instance; // NULL unless the kind is a prefab
    bool survived;             // the entity is a persistent one from before, which stays as it is
} entry;

void level_add_section(world *w, const level_section *section)
{
    INVARIANT(scene_of(w)->sections.count < MAX_SECTIONS);
    size_t place = section->first ? 0 : scene_of(w)->sections.count;
    array_insert(&scene_of(w)->sections, place, section);
}

static bool run_sections(world *w, const world_datum *members, section_hook which)
{
    const scene *self = scene_of(w);
    for (size_t i = 0; i < self->sections.count; i++) {
        const level_section *section = self->sections.items[i];
        bool (*const hooks[])(world *, world_value) = {section->clear, section->before, section->after};
        if (hooks[which] != NULL && !hooks[which](w, members[LEVEL_MEMBER_COUNT + i].value)) {
            return world_error_within(&w->error, "%s", section->name);
        }
    }
    return true;
}

static void clear_level(world *w)
{
    scene *self = scene_of(w);
    self->clearing = true;
    entity_list old = {0};
    EACH_ROW(w->store.entities->rows, slot) {
        array_push(&old, table_id(w->store.entities, slot));
    }
    ARRAY_EACH(&old, entity) {
        size_t parent = scene_parent_slot(self, id_slot(*entity));
        if (scene_is_persistent(w, id_slot(*entity)) && parent != NO_SLOT && !scene_is_persistent(w, parent)) {
            parent_set(w, *entity, 0, PARENT_KEEP_WORLD);
        }
    }
    ARRAY_EACH(&old, entity) {
        if (!scene_is_persistent(w, id_slot(*entity))) {
            delete_tree(w, *entity);
        }
    }
    array_free(&old);
    self->clearing = false;
}

// The entity that a persistent entry made in an earlier level. A second entry with the same key finds it claimed, and
// is refused as any repeated key is.
static world_entity find_survivor(world *w, const creation *wanted, const bitset *claimed)
{
    bool may_exist = wanted->persistent && text_or_empty(wanted->key)[0] != 0;
    world_entity holder = may_exist ? entity_with_key(&w->store, wanted->key) : 0;
    return holder != 0 && scene_is_persistent(w, id_slot(holder)) && !bitset_has(claimed, id_slot(holder)) ? holder : 0;
}

// Overrides are settled here, so the later stages need not keep them.
static bool plan_entity(world *w, const creation *wanted, entry *out)
{
    if (prefab_find(scene_of(w), wanted->kind) == NO_SLOT) {
        return wanted->overrides.bytes == NULL || creation_find_factory(w, wanted) != NULL;
    }
    out->instance = prefab_plan(w, wanted, false);
    return out->instance != NULL;
}

static bool begin_entity(world *w, world_value params, bitset *claimed, entry *out)
{
    creation wanted;
    if (!value_expect(params, WORLD_OBJECT, &w->error) || !creation_from_value(w, params, &wanted)) {
        return false;
    }
    world_entity survivor = find_survivor(w, &wanted, claimed);
    *out = (entry){.parent = wanted.parent,
                   .kind = wanted.kind,
                   .parent_key = wanted.parent_key,
                   .components = wanted.components,
                   .params = wanted.params,
                   .survived = survivor != 0};
    if (!plan_entity(w, &wanted, out)) {
        return false;
    }
    out->entity = survivor;
    if (survivor == 0) {
        out->entity = out->instance != NULL ? prefab_begin(w, out->instance) : creation_begin(w, &wanted);
    }
    if (out->entity != 0 && wanted.persistent) {
        bitset_add(claimed, id_slot(out->entity));
    }
    return out->entity != 0;
}

static bool attach_entity(world *w, const entry *each)
{
    if (each->parent == 0 && each->parent_key == NULL) {
        return true;
    }
    world_entity parent = each->parent != 0 ? each->parent : entity_lookup(&w->store, each->parent_key, &w->error);
    if (parent == 0 && model_named_by(w, each->parent_key) != 0) {
        if (!each->survived) {
            parent_await(scene_of(w), id_slot(each->entity), each->parent_key);
        }
        return true;
    }
    return (parent != 0 && (each->survived || parent_set(w, each->entity, parent, PARENT_KEEP_LOCAL))) ||
           world_error_within(&w->error, "parent");
}

static bool fit_out_entity(world *w, const entry *each)
{
    if (each->instance != NULL) {
        return each->survived || prefab_fit_out(w, each->instance);
    }
    creation wanted = {.kind = each->kind, .components = each->components, .params = each->params};
    return each->survived ? creation_check_contents(w, &wanted) : creation_fit_out(w, each->entity, &wanted);
}

// Only now is it known which entities are models.
static bool wait_for_model(world *w, const entry *each)
{
    scene *self = scene_of(w);
    if (each->survived || (self->awaiting->count == 0 && self->models.model->count == 0)) {
        return true;
    }
    if (each->parent_key != NULL && schema_has_id(self->awaiting, each->entity)) {
        return model_check_node_key(w, each->parent_key) || world_error_within(&w->error, "parent");
    }
    parent_wait_if_loading(w, each->entity);
    return true;
}

static bool check_references(world *w, const entry *each)
{
    return each->survived || (each->instance != NULL ? prefab_check_references(w, each->instance)
                                                     : scene_of(w)->check_references(w, each->entity));
}

// In a large level, each key would otherwise wait for a miss of the cache, and their index would grow many times.
static void expect_key(world *w, world_value next, size_t entries_left)
{
    const char *key = world_value_text(world_value_get(next, "key"));
    if (key != NULL) {
        column *keys = entity_column(&w->store, ENTITY_KEY);
        index_reserve(keys, entries_left);
        index_prefetch_text(keys, key);
    }
}

// Every entity exists before any refers to another, so they may come in any order.
static bool create_entities(world *w, world_value entities, entry *entries, size_t count)
{
    static bool (*const stages[])(world *, const entry *) = {attach_entity, fit_out_entity, wait_for_model,
                                                             check_references};
    bitset claimed = {0};
    WORLD_EACH_ITEM(entities, item) {
        expect_key(w, value_after(item), count - item.index);
        if (!begin_entity(w, item.value, &claimed, &entries[item.index])) {
            array_free(&claimed);
            return world_error_within(&w->error, "[%zu]", item.index);
        }
    }
    array_free(&claimed);
    for (size_t stage = 0; stage < WORLD_COUNT(stages); stage++) {
        for (size_t i = 0; i < count; i++) {
            if (!stages[stage](w, &entries[i])) {
                return world_error_within(&w->error, "[%zu]", i);
            }
        }
    }
    return true;
}

static void announce_entity(world *w, const entry *each)
{
    if (each->instance != NULL) {
        prefab_announce(w, each->instance);
    } else if (world_exists(w, each->entity)) {
        creation_announce(w, each->entity, each->kind);
    }
}

static bool populate(world *w, const world_datum *members)
{
    size_t count = world_value_count(members[LEVEL_ENTITIES].value);
    size_t expanded = count + prefabs_count_descendants(scene_of(w), members[LEVEL_ENTITIES].value);
    if (expanded > WORLD_MAX_ENTITIES) {
        world_fail(w, WORLD_LIMIT, "come to %zu; a world holds %d at most", expanded, WORLD_MAX_ENTITIES);
        return world_error_within(&w->error, "entities");
    }
    entry *entries = memory_zeroed(count, sizeof *entries);
    bool whole = (create_entities(w, members[LEVEL_ENTITIES].value, entries, count) ||
                  world_error_within(&w->error, "entities")) &&
                 run_sections(w, members, HOOK_AFTER);
    for (size_t i = 0; i < count; i++) {
        if (whole && !entries[i].survived) {
            announce_entity(w, &entries[i]);
        }
        prefab_free(entries[i].instance);
    }
    free(entries);
    if (whole && scene_of(w)->models.model->count > 0) {
        parents_attach_awaited(w, scene_of(w));
    }
    return whole;
}

// A component factory's name is taken too, unless it goes with a component that yields or has done so.
static bool declare_components(world *w, world_value schemas)
{
    WORLD_EACH_ITEM(schemas, item) {
        const world_schema *holder = store_find_component(&w->store, item.key);
        bool is_free = holder != NULL && (holder->yields || holder->declaration != NULL);
        if (!is_free && registry_find(&scene_of(w)->component_factories, item.key) != NULL) {
            world_fail(w, WORLD_EXISTS, "the name is built in or declared by a plug-in");
            return world_error_within(&w->error, "%.100s", item.key);
        }
    }
    return declarations_replace(w, schemas);
}

static const world_field change_data[] = {
    {"path", WORLD_VALUE, "The new level's file; null for a document without one.", .shape = WORLD_TEXT},
};

const event_def level_requested_event = {"level:requested", "Game code has asked for another level.",
                                         WORLD_FIELDS(change_data)};
const event_def level_unloading_event = {
    "level:unloading", "The level is about to be replaced. Its entities can still be read.", WORLD_FIELDS(change_data)};
const event_def level_loaded_event = {"level:loaded", "The new level is complete.", WORLD_FIELDS(change_data)};

static const world_field failure_data[] = {
    {"path", WORLD_VALUE, "Its file; null for a document.", .shape = WORLD_TEXT},
    EVENT_FAILURE_FIELDS,
};

const event_def level_failed_event = {"level:failed",
                                      "A level that game code asked for could not be loaded, and the old one stays.",
                                      WORLD_FIELDS(failure_data)};

static bool build(world *w, const world_datum *members, const char *path, bool is_first)
{
    level_announce(w, &level_unloading_event, path, NULL, NULL);
    level_service_forget_request(w);
    if (!globals_apply_settings(w, members[LEVEL_SETTINGS].value, is_first)) {
        return world_error_within(&w->error, "settings");
    }
    if (!run_sections(w, members, HOOK_CLEAR)) {
        return false;
    }
    clear_level(w);
    creation_queue_end_level(w, scene_of(w));
    return (declare_components(w, members[LEVEL_SCHEMAS].value) || world_error_within(&w->error, "schemas")) &&
           run_sections(w, members, HOOK_BEFORE) && populate(w, members);
}

static bool read_members(world *w, world_value document, world_datum *members)
{
    // A newer level may have members that this version does not know, so its version is the better message.
    double version = world_value_number(world_value_get(document, "version"));
    if (version > WORLD_LEVEL_VERSION) {
        world_fail(w, WORLD_UNSUPPORTED, "is %g, and this version reads up to %d", version, WORLD_LEVEL_VERSION);
        return world_error_within(&w->error, "version");
    }
    if (!globals_admit_rules(w, world_value_number(world_value_get(world_value_get(document, "settings"), "rules")))) {
        return world_error_within(&w->error, "settings.rules");
    }
    world_field fields[LEVEL_MEMBER_COUNT + MAX_SECTIONS];
    size_t count = LEVEL_MEMBER_COUNT;
    memcpy(fields, level_fields, sizeof level_fields);
    ARRAY_EACH(&scene_of(w)->sections, section) {
        fields[count++] = (world_field){.name = (*section)->name, .type = WORLD_VALUE, .shape = (*section)->shape};
    }
    return value_expect(document, WORLD_OBJECT, &w->error) &&
           fields_read(NULL, (world_fields){fields, count}, document, false, members, &w->error);
}

void level_announce(world *w, const event_def *event, const char *path, const char *reason, const char *message)
{
    world_writer data = {0};
    if (events_begin(w, event, &data)) {
        world_write_text(&data, "path", path[0] != 0 ? path : NULL);
        if (reason != NULL) {
            world_write_text(&data, "reason", reason);
            world_write_text(&data, "message", message);
        }
        events_finish(w, event, &data);
    }
}

bool level_load(world *w, world_value document, const char *path, bool is_first)
{
    world_datum members[LEVEL_MEMBER_COUNT + MAX_SECTIONS] = {0};
    if (!read_members(w, document, members)) {
        return false;
    }
    world_snapshot *before = runtime_begin_attempt(w);
    w->depth++;
    bool loaded = build(w, members, path, is_first);
    runtime_end_attempt(w, before, loaded);
    if (loaded) {
        ARRAY_EACH(&scene_of(w)->sections, section) {
            if ((*section)->loaded != NULL) {
                (*section)->loaded(w);
            }
        }
        level_announce(w, &level_loaded_event, path, NULL, NULL);
    }
    w->depth--;
    return loaded;
}

bool world_load_level(world *w, world_value document)
{
    world_writer scratch = {0};
    bool loaded = runtime_is_idle(w, "load a level") && runtime_may_write(w) &&
                  runtime_accept_value(w, &document, &scratch) && level_load(w, document, "", !w->started);
    world_writer_free(&scratch);
    return loaded;
}
