// Reads and checks the authored trees: the prefabs' and the document's own. The parser bounds their depth.

#include <world/entity.h>

#include "base/text.h"
#include "base/value.h"
#include "protocol/levels/iwsdk/iwsdk.h"

bool iwsdk_choose(world_value object, const char *key, const char *const *names, size_t *index, world_error *error)
{
    const char *given = text_or_empty(world_value_text(world_value_get(object, key)));
    for (*index = 0; names[*index] != NULL; ++*index) {
        if (text_equal(names[*index], given)) {
            return true;
        }
    }
    world_buffer list = {0};
    for (*index = 0; names[*index] != NULL; ++*index) {
        world_buffer_print(&list, "%s\"%s\"", *index > 0 ? " or " : "", names[*index]);
    }
    *index = 0;
    world_error_set(error, WORLD_INVALID, "expected %s", world_buffer_text(&list));
    world_buffer_free(&list);
    return world_error_within(error, "%s", key);
}

bool iwsdk_read_space(world_value reference, size_t *fixture, world_error *error)
{
    static const char *const types[] = {"player-space", NULL};
    static const char *const targets[] = {"player",           "camera",    "head",       "left-target-ray",
                                          "right-target-ray", "left-grip", "right-grip", NULL};
    bool known = iwsdk_choose(reference, "type", types, fixture, error) &&
                 iwsdk_choose(reference, "target", targets, fixture, error);
    *fixture += IWSDK_PLAYER;
    return known;
}

static bool claim_id(registry *ids, const char *id, void *item, const char *what, world_error *error)
{
    if (id[0] == 0 || strlen(id) > WORLD_MAX_NAME_BYTES) {
        world_error_set(error, WORLD_INVALID, "an id takes from 1 to %d bytes", WORLD_MAX_NAME_BYTES);
    } else if (registry_add(ids, id, item)) {
        return true;
    } else {
        world_error_set(error, WORLD_EXISTS, "\"%.100s\" is already the id of another %s", id, what);
    }
    return world_error_within(error, "id");
}

static void *find_id(const registry *ids, const char *id, const char *what, world_error *error)
{
    void *found = registry_find(ids, id);
    if (found == NULL) {
        text_guess guess = {.wanted = id};
        ARRAY_EACH(&ids->entries, entry) {
            text_guess_offer(&guess, entry->name);
        }
        world_error_set(error, WORLD_NOT_FOUND, "no %s has the id \"%.100s\"", what, id);
        text_guess_suggest(&guess, error);
    }
    return found;
}

enum { TRANSFORM, COMPONENTS, VISIBLE, ID, NAME, CHILDREN, CONTENT, CONSTRAINTS, PARENT, METADATA };

// An override has only those before ID.
static const world_field node_fields[] = {
    [TRANSFORM] = {.name = "transform", .type = WORLD_VALUE, .shape = WORLD_OBJECT},
    [COMPONENTS] = {.name = "components", .type = WORLD_VALUE, .shape = WORLD_OBJECT},
    [VISIBLE] = {.name = "visible", .type = WORLD_BOOL},
    [ID] = {.name = "id", .type = WORLD_STRING, .required = true},
    [NAME] = {.name = "name", .type = WORLD_STRING},
    [CHILDREN] = {.name = "children", .type = WORLD_VALUE, .shape = WORLD_ARRAY},
    [CONTENT] = {.name = "content", .type = WORLD_VALUE, .shape = WORLD_OBJECT},
    [CONSTRAINTS] = {.name = "constraints", .type = WORLD_VALUE, .shape = WORLD_OBJECT},
    [PARENT] = {.name = "parent", .type = WORLD_VALUE, .shape = WORLD_OBJECT},
    [METADATA] = {.name = "metadata", .type = WORLD_VALUE},
    {.name = "framingRole", .type = WORLD_STRING},
};

static bool read_traits(const world_datum *data, iwsdk_traits *traits, world_error *error)
{
    *traits = (iwsdk_traits){data[TRANSFORM].given, data[COMPONENTS].given, data[VISIBLE].given};
    return iwsdk_check_transform(traits->transform, error) || world_error_within(error, "transform");
}

static bool read_overrides(iwsdk_scene *scene, world_value overrides, iwsdk_node *node)
{
    WORLD_EACH_ITEM(overrides, item) {
        world_datum data[ID];
        iwsdk_traits *traits = arena_allocate(&scene->memory, sizeof *traits);
        if (!world_read_fields(NULL, (world_fields){node_fields, ID}, item.value, data, scene->error) ||
            !read_traits(data, traits, scene->error)) {
            return world_error_within(scene->error, "overrides[\"%.100s\"]", item.key);
        }
        registry_add(node->overrides, item.key, traits);
    }
    return true;
}

static bool read_content(iwsdk_scene *scene, world_value content, iwsdk_node *node)
{
    enum { GROUP, ASSET, INSTANCE, PATTERN };
    static const char *const types[] = {"group", "asset", "instance", "pattern", NULL};
    static const world_field asset[] = {{.name = "type", .type = WORLD_STRING},
                                        {.name = "asset", .type = WORLD_STRING, .required = true},
                                        {.name = "castShadow", .type = WORLD_BOOL},
                                        {.name = "receiveShadow", .type = WORLD_BOOL}};
    static const world_field copy[] = {{.name = "type", .type = WORLD_STRING},
                                       {.name = "prefab", .type = WORLD_STRING, .required = true},
                                       {.name = "overrides", .type = WORLD_VALUE, .shape = WORLD_OBJECT},
                                       {.name = "distribution", .type = WORLD_VALUE, .required = true}};
    static const world_fields fields[] = {{asset, 1}, WORLD_FIELDS(asset), {copy, 3}, WORLD_FIELDS(copy)};
    world_error *error = scene->error;
    world_datum data[WORLD_COUNT(copy)];
    size_t type = 0;
    if (!iwsdk_choose(content, "type", types, &type, error) ||
        !world_read_fields(NULL, fields[type], content, data, error)) {
        return false;
    }
    if (type == GROUP || type == ASSET) {
        node->asset = type == ASSET ? content : (world_value){0};
        return true;
    }
    node->prefab = find_id(&scene->prefabs, data[1].text, "prefab", error);
    if (node->prefab == NULL) {
        return world_error_within(error, "prefab");
    }
    array_push(&scene->makers, node);
    node->copies = 1;
    node->overrides = arena_allocate(&scene->memory, sizeof *node->overrides);
    node->distribution = world_value_get(content, "distribution");
    return read_overrides(scene, data[2].given, node) &&
           (type == INSTANCE || iwsdk_check_pattern(node->distribution, &node->copies, error) ||
            world_error_within(error, "distribution"));
}

static bool read_constraints(world_value constraints, iwsdk_node *node, world_error *error)
{
    static const char *const modes[] = {"yaw-v1", NULL};
    static const world_field outer[] = {{.name = "lookAt", .type = WORLD_VALUE, .shape = WORLD_OBJECT}};
    static const world_field inner[] = {{.name = "target", .type = WORLD_VALUE, .required = true},
                                        {.name = "mode", .type = WORLD_ENUM, .choices = modes}};
    if (constraints.bytes == NULL) {
        return true;
    }
    world_datum data[WORLD_COUNT(inner)];
    world_value look_at = world_value_get(constraints, "lookAt");
    node->look_at = world_value_get(look_at, "target");
    return world_read_fields(NULL, (world_fields)WORLD_FIELDS(outer), constraints, data, error) &&
           (look_at.bytes == NULL ||
            (world_read_fields(NULL, (world_fields)WORLD_FIELDS(inner), look_at, data, error) &&
             iwsdk_check_numbers(look_at, "target", 3, error)) ||
            world_error_within(error, "lookAt"));
}

static bool read_parent(world_value parent, bool is_top, iwsdk_node *node, world_error *error)
{
    return is_top ? iwsdk_read_space(parent, &node->space, error)
                  : world_error_set(error, WORLD_INVALID, "only a top-level node may have one");
}

static bool read_children(iwsdk_scene *scene, world_value list, registry *ids, iwsdk_node *parent);

// NOLINTNEXTLINE(misc-no-recursion): as deep as the document
static bool read_node(iwsdk_scene *scene, world_value value, registry *ids, bool is_top, iwsdk_node *node)
{
    world_error *error = scene->error;
    world_datum data[WORLD_COUNT(node_fields)];
    if (!value_expect(value, WORLD_OBJECT, error) ||
        !world_read_fields(NULL, (world_fields)WORLD_FIELDS(node_fields), value, data, error)) {
        return false;
    }
    node->id = data[ID].text;
    node->name = world_value_text(data[NAME].given);
    node->metadata = data[METADATA].given;
    if (strlen(text_or_empty(node->name)) > WORLD_MAX_NAME_BYTES) {
        world_error_set(error, WORLD_LIMIT, "may take %d bytes at most", WORLD_MAX_NAME_BYTES);
        return world_error_within(error, "name");
    }
    return claim_id(ids, node->id, node, "node", error) && read_traits(data, &node->traits, error) &&
           (value_is_nothing(data[CONTENT].given) || read_content(scene, data[CONTENT].given, node) ||
            world_error_within(error, "content")) &&
           (read_constraints(data[CONSTRAINTS].given, node, error) || world_error_within(error, "constraints")) &&
           (value_is_nothing(data[PARENT].given) || read_parent(data[PARENT].given, is_top, node, error) ||
            world_error_within(error, "parent")) &&
           (read_children(scene, data[CHILDREN].given, ids, node) || world_error_within(error, "children"));
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the document
static bool read_children(iwsdk_scene *scene, world_value list, registry *ids, iwsdk_node *parent)
{
    iwsdk_node **link = &parent->first_child;
    WORLD_EACH_ITEM(list, item) {
        registry_prefetch(ids, world_value_text(world_value_get(value_after(item), "id")));
        *link = arena_allocate(&scene->memory, sizeof **link);
        if (!read_node(scene, item.value, ids, parent == &scene->top, *link)) {
            return world_error_within(scene->error, "[%zu]", item.index);
        }
        link = &(*link)->next;
    }
    return true;
}

// All are named before any is read, so that they may use each other in any order.
static bool read_prefabs(iwsdk_scene *scene, world_value prefabs)
{
    static const world_field fields[] = {{.name = "id", .type = WORLD_STRING, .required = true},
                                         {.name = "root", .type = WORLD_VALUE, .required = true}};
    WORLD_EACH_ITEM(prefabs, item) {
        world_datum data[WORLD_COUNT(fields)];
        iwsdk_prefab *prefab = arena_allocate(&scene->memory, sizeof *prefab);
        if (!world_read_fields(NULL, (world_fields)WORLD_FIELDS(fields), item.value, data, scene->error) ||
            !claim_id(&scene->prefabs, data[0].text, prefab, "prefab", scene->error)) {
            return world_error_within(scene->error, "[%zu]", item.index);
        }
        prefab->id = data[0].text;
    }
    WORLD_EACH_ITEM(prefabs, item) {
        iwsdk_prefab *prefab = scene->prefabs.entries.items[item.index].item;
        if (!read_node(scene, world_value_get(item.value, "root"), &prefab->nodes, false, &prefab->root)) {
            return world_error_within(scene->error, "[%zu].root", item.index);
        }
    }
    return true;
}

static bool check_overrides(const iwsdk_node *maker, world_error *error)
{
    ARRAY_EACH(&maker->overrides->entries, entry) {
        if (find_id(&maker->prefab->nodes, entry->name, "node of the prefab", error) == NULL) {
            world_error_within(error, "content.overrides");
            return world_error_at(error, "node \"%.100s\"", maker->id);
        }
    }
    return true;
}

bool iwsdk_read_nodes(iwsdk_scene *scene, world_value prefabs, world_value nodes)
{
    registry_reserve(&scene->nodes, world_value_count(nodes));
    bool ok = (read_prefabs(scene, prefabs) || world_error_within(scene->error, "resources.prefabs")) &&
              (read_children(scene, nodes, &scene->nodes, &scene->top) || world_error_within(scene->error, "nodes"));
    for (size_t i = 0; ok && i < scene->makers.count; i++) {
        ok = check_overrides(scene->makers.items[i], scene->error);
    }
    return ok;
}
