// An entity's components. Physics and visibility become ours; the rest are kept as data, under their own names.

#include "base/text.h"
#include "base/value.h"
#include "protocol/levels/iwsdk/iwsdk.h"

enum { MAX_KINDS = 1024, MAX_KIND_NAME_BYTES = 256 };

typedef struct component_kind {
    const char *name; // in our level
    bool is_kept;
    const iwsdk_entity *holder; // the last that had one
    const iwsdk_traits *giver;  // and where it came from
} component_kind;

// What has been gathered of one entity.
typedef struct gathering {
    const iwsdk_entity *entity;
    iwsdk_physics physics;
    world_value visible;
} gathering;

static component_kind *find_kind(iwsdk_scene *scene, const char *name)
{
    component_kind *kind = registry_find(&scene->kinds, name);
    if (kind != NULL) {
        return kind;
    }
    if (name[0] == 0 || strlen(name) > MAX_KIND_NAME_BYTES || strpbrk(name, "#:") != NULL) {
        world_error_set(scene->error, WORLD_INVALID, "a name takes from 1 to %d bytes, and has no '#' or ':'",
                        MAX_KIND_NAME_BYTES);
        return NULL;
    }
    if (scene->kinds.entries.count == MAX_KINDS) {
        world_error_set(scene->error, WORLD_LIMIT, "a scene may have %d kinds of component at most", MAX_KINDS);
        return NULL;
    }
    kind = arena_allocate(&scene->memory, sizeof *kind);
    // None of our own components begins with a capital.
    kind->name = name[0] >= 'A' && name[0] <= 'Z' ? name : iwsdk_join(scene, "app", name);
    registry_add(&scene->kinds, name, kind);
    return kind;
}

// The nearest copy of a prefab that has the id wins.
static const char *resolve_node(iwsdk_scene *scene, const iwsdk_scope *scope, const char *id)
{
    world_buffer key = {0};
    const char *found = NULL;
    for (; found == NULL && scope != NULL && strlen(id) <= WORLD_MAX_NAME_BYTES; scope = scope->outer) {
        key.size = 0;
        world_buffer_print(&key, "%s/%s", scope->prefix, id);
        found = iwsdk_find_key(scene, world_buffer_text(&key));
    }
    world_buffer_free(&key);
    found = found != NULL ? found : iwsdk_find_key(scene, id);
    if (found == NULL) {
        world_error_set(scene->error, WORLD_NOT_FOUND, "no node has the id \"%.100s\"", id);
    }
    return found;
}

// A reference becomes its entity's key.
static bool write_field(iwsdk_scene *scene, const iwsdk_entity *entity, const world_item *field, world_writer *level)
{
    const char *type = text_or_empty(world_value_text(world_value_get(field->value, "type")));
    const char *id = world_value_text(world_value_get(field->value, "id"));
    size_t fixture = IWSDK_LEVEL_ROOT;
    if (text_equal(type, "node") && id != NULL) {
        const char *key = resolve_node(scene, entity->scope, id);
        world_write_text(level, field->key, key);
        return key != NULL;
    }
    if (!text_equal(type, "player-space") && !text_equal(type, "level-root")) {
        world_write_value(level, field->key, field->value);
        return true;
    }
    if (text_equal(type, "player-space") && !iwsdk_read_space(field->value, &fixture, scene->error)) {
        return false;
    }
    scene->needs_fixture[fixture] = true;
    world_write_text(level, field->key, iwsdk_fixtures[fixture].key);
    return true;
}

// Whether the component has a counterpart of ours.
static bool gather(gathering *self, const char *name, world_value payload)
{
    self->physics.is_walkable |= text_equal(name, "LocomotionEnvironment");
    if (text_equal(name, "PhysicsBody")) {
        self->physics.body = payload;
    } else if (text_equal(name, "PhysicsShape")) {
        self->physics.shape = payload;
    } else if (text_equal(name, "PhysicsManipulation")) {
        self->physics.manipulation = payload;
    } else if (text_equal(name, "Visibility")) {
        self->visible = world_value_get(payload, "isVisible");
    } else {
        return false;
    }
    return true;
}

static bool write_component(iwsdk_scene *scene, gathering *self, const iwsdk_traits *giver, const world_item *item,
                            world_writer *level)
{
    static const char prefix[] = "com.iwsdk.components.";
    const char *name = item->key + (strncmp(item->key, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0);
    component_kind *kind = find_kind(scene, name);
    if (kind == NULL || !value_expect(item->value, WORLD_OBJECT, scene->error)) {
        return false;
    }
    if (kind->holder == self->entity) {
        return kind->giver != giver ||
               world_error_set(scene->error, WORLD_EXISTS, "is given both with and without its prefix");
    }
    kind->holder = self->entity;
    kind->giver = giver;
    if (gather(self, name, item->value)) {
        return true;
    }
    kind->is_kept = true;
    world_write_object(level, kind->name);
    WORLD_EACH_ITEM(item->value, field) {
        if (!write_field(scene, self->entity, &field, level)) {
            return world_error_within(scene->error, "%.100s", field.key);
        }
    }
    world_write_end(level);
    return true;
}

static bool has_any(const iwsdk_traits *traits)
{
    return traits->components.bytes != NULL || traits->visible.bytes != NULL;
}

bool iwsdk_write_components(iwsdk_scene *scene, iwsdk_entity *entity, world_writer *level)
{
    const iwsdk_node *node = entity->node;
    if (!has_any(entity->over) && !has_any(&node->traits) && node->asset.bytes == NULL &&
        node->metadata.bytes == NULL) {
        return true;
    }
    // The override comes first, and the first of a name wins.
    const iwsdk_traits *givers[] = {entity->over, &node->traits};
    gathering self = {.entity = entity};
    world_value visible = {0};
    world_write_object(level, "components");
    for (size_t i = 0; i < WORLD_COUNT(givers); i++) {
        visible = visible.bytes != NULL ? visible : givers[i]->visible;
        WORLD_EACH_ITEM(givers[i]->components, item) {
            if (!write_component(scene, &self, givers[i], &item, level)) {
                return world_error_within(scene->error, "components.%.100s", item.key);
            }
        }
    }
    visible = visible.bytes != NULL ? visible : self.visible;
    if (world_value_shape(visible) == WORLD_BOOLEAN && !world_value_boolean(visible)) {
        world_write_object(level, "visibility");
        world_write_boolean(level, "visible", false);
        world_write_end(level);
    }
    scene->has_assets |= node->asset.bytes != NULL;
    world_write_value(level, "iwsdkContent", node->asset);
    if (!value_is_nothing(node->metadata)) {
        scene->has_metadata = true;
        world_write_value(level, "iwsdkMetadata", node->metadata);
    }
    if (!iwsdk_write_physics(scene, entity, &self.physics, level)) {
        return world_error_within(scene->error, "components");
    }
    world_write_end_sorted(level);
    return true;
}

void iwsdk_write_schemas(iwsdk_scene *scene, world_writer *level)
{
    world_buffer list = {0};
    size_t count = 0;
    world_write_object(level, "schemas");
    ARRAY_EACH(&scene->kinds.entries, entry) {
        const component_kind *kind = entry->item;
        if (kind->is_kept) {
            world_write_text(level, kind->name, "value");
            if (++count <= IWSDK_MOST_NAMED) {
                world_buffer_print(&list, "%s%.50s", count > 1 ? ", " : "", kind->name);
            }
        }
    }
    if (scene->has_assets) {
        world_write_text(level, "iwsdkContent", "value");
    }
    if (scene->has_metadata) {
        world_write_text(level, "iwsdkMetadata", "value");
    }
    world_write_end_sorted(level);
    if (count > 0) {
        level_warn(scene->source, "these components are kept as data, and nothing acts on them: %s%s",
                   world_buffer_text(&list), count > IWSDK_MOST_NAMED ? " and others" : "");
    }
    world_buffer_free(&list);
}
