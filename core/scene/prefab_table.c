// A level's `prefabs`.

#include "scene/export.h"
#include "scene/level.h"
#include "scene/prefab.h"
#include "store/index.h"

static const world_field prefab_fields[] = {
    [PREFAB_NAME] = {.name = "name", .type = WORLD_STRING, .indexed = true, .read_only = true},
    [PREFAB_DEFINITION] = {.name = "definition", .type = WORLD_VALUE, .read_only = true},
    [PREFAB_ENTITIES] = {.name = "entities", .type = WORLD_U32, .read_only = true},
};

size_t prefab_find(const scene *self, const char *name)
{
    bool possible = name != NULL && self->prefabs->count > 0;
    return possible ? index_next_text(&self->prefabs->columns[PREFAB_NAME], name, 0) : NO_SLOT;
}

size_t prefabs_count_descendants(const scene *self, world_value entries)
{
    if (self->prefabs->count == 0) {
        return 0;
    }
    size_t count = 0;
    WORLD_EACH_ITEM(entries, item) {
        size_t row = prefab_find(self, world_value_text(world_value_get(item.value, "kind")));
        count += row != NO_SLOT ? COLUMN_GET(&self->prefabs->columns[PREFAB_ENTITIES], uint32_t, row) - 1 : 0;
    }
    return count;
}

static bool add(world *w, const char *name, world_value definition)
{
    scene *self = scene_of(w);
    if (!entity_check_name(name, &w->error)) {
        return false;
    }
    if (text_equal(name, "empty")) {
        return world_fail(w, WORLD_EXISTS, "is the kind of whatever names none, so no prefab can take it");
    }
    size_t row = table_add(self->prefabs->table, &w->error);
    if (row != NO_SLOT) {
        column_write_text(&self->prefabs->columns[PREFAB_NAME], row, name);
        column_write_value(&self->prefabs->columns[PREFAB_DEFINITION], row, definition);
    }
    return row != NO_SLOT;
}

// Plans an instance of each, so that a fault shows now and not when the prefab is first used.
static bool try_each(world *w, world_value listed)
{
    scene *self = scene_of(w);
    size_t steps = 0;
    size_t size_bytes = 0;
    WORLD_EACH_ITEM(listed, item) {
        prefab_instance *trial = prefab_plan(w, &(creation){.kind = item.key}, true);
        if (trial == NULL) {
            return world_error_within(&w->error, "%.100s", item.key);
        }
        uint32_t entities = (uint32_t)trial->parts.count;
        column_write(&self->prefabs->columns[PREFAB_ENTITIES], prefab_find(self, item.key), &entities);
        steps += trial->steps;
        size_bytes += trial->size_bytes;
        prefab_free(trial);
        if (steps > WORLD_MAX_PREFAB_NODES || size_bytes > WORLD_MAX_VALUE_BYTES) {
            return world_fail(w, WORLD_LIMIT, "one copy of each may come to %d nodes and %d MiB at most",
                              WORLD_MAX_PREFAB_NODES, WORLD_MAX_VALUE_BYTES >> 20);
        }
    }
    return true;
}

static bool replace(world *w, world_value listed)
{
    world_schema *prefabs = scene_of(w)->prefabs;
    EACH_ROW(prefabs, row) {
        table_remove_slot(prefabs->table, row);
    }
    WORLD_EACH_ITEM(listed, item) {
        if (!add(w, item.key, item.value)) {
            return world_error_within(&w->error, "%.100s", item.key);
        }
    }
    return try_each(w, listed);
}

static void write_section(world *w, level_export *export, world_writer *member)
{
    export_definitions(scene_of(w)->prefabs, member);
}

void prefabs_install(world *w)
{
    static const world_schema_def def = {.name = "world:prefabs", .fields = WORLD_FIELDS(prefab_fields)};
    static const level_section section = {"prefabs", WORLD_OBJECT, .before = replace, .write = write_section};
    scene_of(w)->prefabs = store_add_table(&w->store, &def, NULL);
    level_add_section(w, &section);
}
