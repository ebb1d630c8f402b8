// Turns the authored trees into entities. Everything is measured first, so too large an expansion never begins.

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "protocol/levels/iwsdk/iwsdk.h"

// NOLINTBEGIN(misc-no-recursion): IWSDK_MAX_DEPTH bounds every walk

static bool refuse_depth(iwsdk_scene *scene, const iwsdk_node *node)
{
    return world_error_set(scene->error, WORLD_LIMIT, "node \"%.100s\": nodes and prefabs nest past the limit of %d",
                           node->id, IWSDK_MAX_DEPTH);
}

static bool measure(iwsdk_scene *scene, const iwsdk_node *node, size_t depth, iwsdk_cost *copied);

static bool measure_prefab(iwsdk_scene *scene, iwsdk_prefab *prefab, size_t depth)
{
    if (prefab->cost.nodes > 0) {
        return true;
    }
    iwsdk_cost copied = {0};
    prefab->is_open = true;
    bool ok = measure(scene, &prefab->root, depth, &copied);
    prefab->is_open = false;
    prefab->cost = (iwsdk_cost){prefab->nodes.entries.count + copied.nodes, copied.distribution_bytes};
    return ok;
}

static bool add_copies(iwsdk_scene *scene, const iwsdk_node *maker, iwsdk_cost *copied)
{
    const iwsdk_cost *each = &maker->prefab->cost;
    copied->nodes += maker->copies * each->nodes;
    copied->distribution_bytes += world_value_size(maker->distribution) + maker->copies * each->distribution_bytes;
    if (copied->nodes > IWSDK_MAX_COPIED_NODES) {
        return world_error_set(scene->error, WORLD_LIMIT,
                               "node \"%.100s\": instances and patterns expand past the limit of %d nodes", maker->id,
                               IWSDK_MAX_COPIED_NODES);
    }
    return copied->distribution_bytes >> 20 < IWSDK_MAX_DISTRIBUTION_MIB ||
           world_error_set(scene->error, WORLD_LIMIT, "node \"%.100s\": distributions expand past the limit of %d MiB",
                           maker->id, IWSDK_MAX_DISTRIBUTION_MIB);
}

// Adds what a tree's instances and patterns take.
static bool measure(iwsdk_scene *scene, const iwsdk_node *node, size_t depth, iwsdk_cost *copied)
{
    if (depth > IWSDK_MAX_DEPTH) {
        return refuse_depth(scene, node);
    }
    if (node->prefab != NULL) {
        if (node->prefab->is_open) {
            return world_error_set(scene->error, WORLD_CYCLE, "node \"%.100s\": the prefab \"%.100s\" contains itself",
                                   node->id, node->prefab->id);
        }
        if (!measure_prefab(scene, node->prefab, depth + 1) || !add_copies(scene, node, copied)) {
            return false;
        }
    }
    for (const iwsdk_node *child = node->first_child; child != NULL; child = child->next) {
        if (!measure(scene, child, depth + 1, copied)) {
            return false;
        }
    }
    return true;
}

const char *iwsdk_join(iwsdk_scene *scene, const char *prefix, const char *id)
{
    size_t size = strlen(prefix) + strlen(id) + 2;
    char *joined = arena_allocate(&scene->memory, size);
    snprintf(joined, size, "%s/%s", prefix, id);
    return joined;
}

const char *iwsdk_find_key(const iwsdk_scene *scene, const char *key)
{
    const iwsdk_entity *made = registry_find(&scene->made, key);
    const iwsdk_node *node = registry_find(&scene->nodes, key);
    if (node != NULL) {
        return node->id;
    }
    return made != NULL ? made->key : NULL;
}

// The ids of the document's own nodes were claimed when they were read.
static bool claim_key(iwsdk_scene *scene, iwsdk_entity *entity)
{
    return entity->key == entity->node->id ||
           (registry_find(&scene->nodes, entity->key) == NULL && registry_add(&scene->made, entity->key, entity));
}

iwsdk_entity *iwsdk_add_entity(iwsdk_scene *scene, const iwsdk_entity *entity)
{
    static const iwsdk_traits nothing = {0};
    iwsdk_entity *added = arena_copy(&scene->memory, entity, sizeof *entity);
    added->over = added->over != NULL ? added->over : &nothing;
    if (strlen(added->key) > WORLD_MAX_NAME_BYTES) {
        world_error_set(scene->error, WORLD_LIMIT, "an expanded id may take %d bytes at most", WORLD_MAX_NAME_BYTES);
    } else if (claim_key(scene, added)) {
        array_push(&scene->entities, added);
        added->pose = iwsdk_no_pose;
        iwsdk_read_transform(added->node->traits.transform, &added->pose);
        iwsdk_read_transform(added->over->transform, &added->pose);
        return added;
    } else {
        world_error_set(scene->error, WORLD_EXISTS, "once prefabs are expanded, two entities have this id");
    }
    world_error_at(scene->error, "node \"%.100s\"", added->key);
    return NULL;
}

// Where a node goes.
typedef struct site {
    const char *parent;
    iwsdk_entity *above;
    const iwsdk_scope *scope;
    iwsdk_frame frame; // the parent's, in the world or in what holds the prefab's root
    size_t depth;
} site;

static iwsdk_entity *expand(iwsdk_scene *scene, const iwsdk_node *node, const site *at);

static iwsdk_entity *copy_prefab(iwsdk_scene *scene, iwsdk_entity *maker, const char *prefix, size_t depth)
{
    iwsdk_scope scope = {prefix, maker->node, maker->scope};
    site at = {maker->key, maker, arena_copy(&scene->memory, &scope, sizeof scope),
               iwsdk_frame_of(NULL, &iwsdk_no_pose), depth};
    return expand(scene, &maker->node->prefab->root, &at);
}

static bool expand_pattern(iwsdk_scene *scene, iwsdk_entity *maker, size_t depth)
{
    const iwsdk_node *node = maker->node;
    const char *collision = world_value_text(world_value_get(node->distribution, "collision"));
    if (!scene->has_skipping && text_equal(text_or_empty(collision), "skip")) {
        scene->has_skipping = true;
        level_warn(scene->source, "node \"%.100s\": a scene file has no bounds, so no scatter skips a copy",
                   maker->key);
    }
    iwsdk_pose *placements = memory_zeroed(node->copies, sizeof *placements);
    iwsdk_place_pattern(node->distribution, maker->key, placements, node->copies);
    bool ok = true;
    for (size_t i = 0; ok && i < node->copies; i++) {
        char number[24];
        snprintf(number, sizeof number, "%04zu", i);
        iwsdk_entity *root = copy_prefab(scene, maker, iwsdk_join(scene, maker->key, number), depth);
        ok = root != NULL;
        if (ok) {
            root->pose = iwsdk_compose(&placements[i], &root->pose);
        }
    }
    free(placements);
    return ok;
}

static iwsdk_entity *expand(iwsdk_scene *scene, const iwsdk_node *node, const site *at)
{
    iwsdk_entity wanted = {.key = node->id, .parent = at->parent, .node = node, .scope = at->scope, .above = at->above};
    if (at->scope != NULL) {
        wanted.key = iwsdk_join(scene, at->scope->prefix, node->id);
        wanted.over = registry_find(at->scope->maker->overrides, node->id);
    }
    bool may_nest = at->depth <= IWSDK_MAX_DEPTH || refuse_depth(scene, node);
    iwsdk_entity *entity = may_nest ? iwsdk_add_entity(scene, &wanted) : NULL;
    if (entity == NULL) {
        return NULL;
    }
    if (node->look_at.bytes != NULL && !iwsdk_look_at(&entity->pose, &at->frame, node->look_at)) {
        world_error_set(scene->error, WORLD_SINGULAR, "node \"%.100s\": cannot look at a point from under a scale of 0",
                        entity->key);
        return NULL;
    }
    if (node->prefab == NULL && node->first_child == NULL) {
        return entity;
    }
    site inside = {entity->key, entity, at->scope, iwsdk_frame_of(&at->frame, &entity->pose), at->depth + 1};
    bool ok = true;
    if (node->distribution.bytes != NULL) {
        ok = expand_pattern(scene, entity, inside.depth);
    } else if (node->prefab != NULL) {
        ok = copy_prefab(scene, entity, entity->key, inside.depth) != NULL;
    }
    for (const iwsdk_node *child = node->first_child; ok && child != NULL; child = child->next) {
        ok = expand(scene, child, &inside) != NULL;
    }
    return ok ? entity : NULL;
}

const iwsdk_frame *iwsdk_frame_in_world(iwsdk_scene *scene, iwsdk_entity *entity)
{
    if (entity->frame == NULL) {
        const iwsdk_frame *outer = entity->above != NULL ? iwsdk_frame_in_world(scene, entity->above) : NULL;
        iwsdk_frame frame = iwsdk_frame_of(outer, &entity->pose);
        entity->frame = arena_copy(&scene->memory, &frame, sizeof frame);
    }
    return entity->frame;
}

// NOLINTEND(misc-no-recursion)

bool iwsdk_expand(iwsdk_scene *scene)
{
    ARRAY_EACH(&scene->prefabs.entries, entry) {
        if (!measure_prefab(scene, entry->item, 1)) {
            return false;
        }
    }
    iwsdk_cost copied = {0};
    bool ok = measure(scene, &scene->top, 0, &copied);
    iwsdk_entity *player = arena_copy(&scene->memory, &(iwsdk_entity){.pose = iwsdk_no_pose}, sizeof *player);
    iwsdk_read_transform(scene->fixtures[IWSDK_PLAYER].traits.transform, &player->pose);
    site in_world = {.frame = iwsdk_frame_of(NULL, &iwsdk_no_pose), .depth = 1};
    site on_player = {.above = player, .frame = iwsdk_frame_of(NULL, &player->pose), .depth = 1};
    for (const iwsdk_node *node = scene->top.first_child; ok && node != NULL; node = node->next) {
        on_player.parent = iwsdk_fixtures[node->space].key;
        scene->needs_fixture[node->space] |= node->space != 0;
        ok = expand(scene, node, node->space != 0 ? &on_player : &in_world) != NULL;
    }
    return ok;
}
