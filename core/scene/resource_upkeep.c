// Declaring shared resources in a level, listing them, and freeing them.

#include "scene/delete.h"
#include "scene/export.h"
#include "scene/level.h"
#include "scene/resources.h"
#include "store/field.h"
#include "store/index.h"

size_t resources_delete_tree(world *w, world_entity entity)
{
    scene *self = scene_of(w);
    slot_set used[POOL_COUNT] = {0};
    ARRAY(size_t) pending = {0};
    array_push(&pending, id_slot(entity));
    while (pending.count > 0) {
        size_t slot = array_pop(&pending);
        for (size_t i = 0; i < POOL_COUNT; i++) {
            size_t row = resources_row_of(&self->pools[i], slot);
            if (row != NO_SLOT) {
                slot_set_add(&used[i], row);
            }
        }
        EACH_CHILD(&self->links, slot, child) {
            array_push(&pending, child);
        }
    }
    array_free(&pending);

    size_t deleted = delete_tree(w, entity);
    for (size_t i = 0; i < POOL_COUNT; i++) {
        for (size_t row = slot_set_next(&used[i], 0); row != NO_SLOT; row = slot_set_next(&used[i], row + 1)) {
            resources_release(&self->pools[i], row);
        }
        array_free(&used[i]);
    }
    return deleted;
}

static size_t release_unused(scene *self)
{
    size_t freed = 0;
    for (size_t i = 0; i < POOL_COUNT; i++) {
        EACH_ROW(self->pools[i].rows, row) {
            freed += resources_release(&self->pools[i], row);
        }
    }
    return freed;
}

static bool replace(world *w, world_value listed)
{
    static const world_field members[POOL_COUNT] = {
        [POOL_GEOMETRIES] = {.name = "geometries", .type = WORLD_VALUE, .shape = WORLD_OBJECT},
        [POOL_MATERIALS] = {.name = "materials", .type = WORLD_VALUE, .shape = WORLD_OBJECT},
    };
    world_datum data[POOL_COUNT];
    if (!fields_read(NULL, (world_fields)WORLD_FIELDS(members), listed, false, data, &w->error)) {
        return false;
    }
    release_unused(scene_of(w));
    for (size_t i = 0; i < POOL_COUNT; i++) {
        WORLD_EACH_ITEM(data[i].value, item) {
            if (!resources_declare(w, &scene_of(w)->pools[i], item.key, item.value)) {
                return world_error_within(&w->error, "%s.%.100s", members[i].name, item.key);
            }
        }
    }
    return true;
}

static void write_section(world *w, level_export *export, world_writer *member)
{
    world_write_object(member, NULL);
    for (size_t i = 0; i < POOL_COUNT; i++) {
        resource_pool *pool = &scene_of(w)->pools[i];
        bool opened = false;
        EACH_ROW(pool->rows, row) {
            const char *name = column_text(&pool->rows->columns[0], row);
            if (!resources_is_authored(name)) {
                continue;
            }
            if (!opened) {
                world_write_object(member, pool->kind->plural);
                opened = true;
            }
            world_write_object(member, name);
            export_row(export, resources_content_fields(pool), pool->rows, row, member);
            world_write_end(member);
        }
        if (opened) {
            world_write_end_sorted(member);
        }
    }
    world_write_end(member);
}

static void write_resource(resource_pool *pool, size_t row, world_writer *writer)
{
    column *names = &pool->users->columns[0];
    const char *name = column_text(&pool->rows->columns[0], row);
    world_write_object(writer, NULL);
    schema_write_members(pool->rows, row, writer);
    world_write_array(writer, "users");
    for (size_t slot = index_next_text(names, name, 0); slot != NO_SLOT;
         slot = index_next_text(names, name, slot + 1)) {
        world_write_id(writer, NULL, table_id(pool->users->table, slot));
    }
    world_write_end(writer);
    world_write_end(writer);
}

static bool run_resources(world *w, const world_invocation *call)
{
    for (size_t i = 0; i < POOL_COUNT; i++) {
        resource_pool *pool = &scene_of(w)->pools[i];
        world_write_array(call->result, pool->kind->plural);
        EACH_ROW(pool->rows, row) {
            write_resource(pool, row, call->result);
        }
        world_write_end(call->result);
    }
    return true;
}

static bool run_dispose(world *w, const world_invocation *call)
{
    world_write_number(call->result, "freed", (double)release_unused(scene_of(w)));
    return true;
}

void resource_upkeep_install(world *w)
{
    static const level_section section = {"resources", WORLD_OBJECT, .before = replace, .write = write_section};
    static const world_command_def commands[] = {
        {"resources", "Lists the geometries and materials, with the entities that use each.", .run = run_resources},
        {"disposeUnused", "Frees the geometries and materials that no entity uses.", .writes = true,
         .run = run_dispose},
    };
    level_add_section(w, &section);
    for (size_t i = 0; i < WORLD_COUNT(commands); i++) {
        world_register_command(w, &commands[i]);
    }
}
