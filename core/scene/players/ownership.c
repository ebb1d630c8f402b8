// The `owner` component, and telling what is a player's from what merely hangs under it.

#include "scene/delete.h"
#include "scene/players/players.h"
#include "store/index.h"

static const world_field player_fields[] = {{"player", WORLD_STRING, "The player's name.", .indexed = true}};

static const world_field hidden_fields[] = {{"fromOwner", WORLD_BOOL, "Whether its owner cannot see it either."}};

void ownership_install(world *w, players *self)
{
    static const world_schema_def owner = {"owner", "The player whose entity it is.", WORLD_FIELDS(player_fields)};
    static const world_schema_def hidden = {"hidden", "Keeps an entity and its descendants from all but its owner.",
                                            WORLD_FIELDS(hidden_fields), .visibility = WORLD_OWNER_ONLY};
    static const world_schema_def parts = {"world:avatarParts", .fields = WORLD_FIELDS(player_fields),
                                           .internal = true};
    self->owner = store_add_component(&w->store, &owner, NULL);
    self->hidden = store_add_component(&w->store, &hidden, NULL);
    self->parts = store_add_component(&w->store, &parts, NULL);
    self->owner->yields = true;
    self->hidden->yields = true;
}

static void write_player(world_schema *schema, size_t slot, const char *player)
{
    if (!schema_has(schema, slot)) {
        schema_add(schema, slot);
    }
    column_write_text(&schema->columns[0], slot, player);
}

void ownership_stamp(world *w, size_t slot, const creation *wanted)
{
    write_player(players_of(w)->owner, slot, wanted->owner);
    if (wanted->is_avatar) {
        write_player(players_of(w)->parts, slot, wanted->owner);
    }
}

const char *world_get_owner(const world *w, world_entity entity)
{
    const world_schema *owner = players_of(w)->owner;
    return schema_has_id(owner, entity) ? column_text(&owner->columns[0], id_slot(entity)) : "";
}

bool world_set_owner(world *w, world_entity entity, const char *player)
{
    world_schema *owner = players_of(w)->owner;
    if (schema_is_retired(owner)) {
        return world_fail(w, WORLD_UNSUPPORTED, "the level declares an \"owner\" component of its own");
    }
    if (!runtime_may_change(w, entity)) {
        return false;
    }
    if (text_or_empty(player)[0] == 0) {
        return world_remove_component_now(w, "owner", entity);
    }
    if (!entity_check_name(player, &w->error)) {
        return world_error_within(&w->error, "player");
    }
    write_player(owner, id_slot(entity), player);
    membership_sweep(w);
    return true;
}

entity_list ownership_list(const world_schema *schema, const char *player)
{
    entity_list found = {0};
    column *names = &schema->columns[0];
    for (size_t slot = index_next_text(names, player, 0); slot != NO_SLOT;
         slot = index_next_text(names, player, slot + 1)) {
        array_push(&found, table_id(schema->table, slot));
    }
    return found;
}

void ownership_shed(world *w, world_entity top, const world_schema *schema, const char *player)
{
    scene *objects = scene_of(w);
    entity_list own = {0};
    entity_list foreign = {0};
    slot_set children = {0};
    array_push(&own, top);
    for (size_t next = 0; next < own.count; next++) {
        children.count = 0;
        links_collect_children(&objects->links, id_slot(own.items[next]), &children);
        ARRAY_EACH(&children, word) {
            EACH_BIT(word->mask, i) {
                size_t slot = word->page * PAGE_SLOTS + i;
                bool belongs = text_equal(column_text(&schema->columns[0], slot), player) ||
                               schema_has(objects->models.node, slot);
                entity_list *list = belongs ? &own : &foreign;
                array_push(list, table_id(w->store.entities, slot));
            }
        }
    }
    ARRAY_EACH(&foreign, entity) {
        if (runtime_is_alive(w, *entity)) {
            parent_set(w, *entity, 0, PARENT_KEEP_WORLD);
        }
    }
    array_free(&children);
    array_free(&foreign);
    array_free(&own);
}

void ownership_delete_all(world *w, const world_schema *schema, const char *player)
{
    entity_list doomed = ownership_list(schema, player);
    ARRAY_EACH(&doomed, entity) {
        if (runtime_is_alive(w, *entity)) {
            ownership_shed(w, *entity, schema, player);
        }
        if (runtime_is_alive(w, *entity)) {
            world_delete_entity(w, *entity, true);
        }
    }
    array_free(&doomed);
}
