// Imports IWSDK scenes: reads the envelope and the player, has the nodes read and expanded, and writes the level.

#include <world/level.h>

#include "base/text.h"
#include "base/value.h"
#include "protocol/levels/iwsdk/iwsdk.h"

const iwsdk_fixture iwsdk_fixtures[IWSDK_FIXTURE_COUNT] = {
    {"@level-root", NULL},
    {"@player", NULL},
    {"@camera", "camera"},
    {"@head", "head"},
    {"@left-target-ray", "leftTargetRay"},
    {"@right-target-ray", "rightTargetRay"},
    {"@left-grip", "leftGrip"},
    {"@right-grip", "rightGrip"},
};

static bool is_early_draft(world_value document)
{
    bool is_draft = world_value_get(document, "assets").bytes != NULL ||
                    world_value_get(document, "componentSchemas").bytes != NULL;
    WORLD_EACH_ITEM(world_value_get(document, "nodes"), node) {
        is_draft |= world_value_get(node.value, "asset").bytes != NULL;
    }
    return is_draft;
}

static bool check_envelope(world_value document, world_error *error)
{
    static const char *const versions[] = {"iwsdk.scene.v1", NULL};
    static const char *const units[] = {"meters", NULL};
    static const world_field resources[] = {{.name = "prefabs", .type = WORLD_VALUE, .shape = WORLD_ARRAY}};
    static const world_field fields[] = {
        {.name = "version", .type = WORLD_STRING},
        {.name = "units", .type = WORLD_ENUM, .choices = units, .required = true},
        {.name = "nodes", .type = WORLD_VALUE, .shape = WORLD_ARRAY, .required = true},
        {.name = "resources", .type = WORLD_VALUE, .shape = WORLD_OBJECT},
        {.name = "components", .type = WORLD_VALUE, .shape = WORLD_OBJECT},
        {.name = "player", .type = WORLD_VALUE, .shape = WORLD_OBJECT},
        {.name = "imports", .type = WORLD_VALUE, .shape = WORLD_ARRAY},
        {.name = "environment", .type = WORLD_VALUE},
        {.name = "authoring", .type = WORLD_VALUE},
        {.name = "metadata", .type = WORLD_VALUE},
    };
    world_datum data[WORLD_COUNT(fields)];
    size_t version = 0;
    if (!iwsdk_choose(document, "version", versions, &version, error)) {
        return false;
    }
    if (is_early_draft(document)) {
        return world_error_set(
            error, WORLD_UNSUPPORTED,
            "this is an early draft of the IWSDK format, which IWSDK no longer reads either: replace "
            "\"assets\" and \"componentSchemas\" with \"resources\", and each node's \"asset\" with "
            "\"content\"");
    }
    if (world_value_count(world_value_get(document, "imports")) > 0) {
        world_error_set(error, WORLD_UNSUPPORTED, "are for authoring only; flatten the scene with IWSDK's tools first");
        return world_error_within(error, "imports");
    }
    return world_read_fields(NULL, (world_fields)WORLD_FIELDS(fields), document, data, error) &&
           (world_read_fields(NULL, (world_fields)WORLD_FIELDS(resources), world_value_get(document, "resources"), data,
                              error) ||
            world_error_within(error, "resources"));
}

static bool read_player(iwsdk_scene *scene, world_value player)
{
    enum { OWN = 2 }; // members that the origin and its parts both have; the parts follow, each at its own index
    world_field fields[IWSDK_FIXTURE_COUNT] = {{.name = "transform", .type = WORLD_VALUE},
                                               {.name = "components", .type = WORLD_VALUE, .shape = WORLD_OBJECT}};
    for (size_t i = OWN; i < IWSDK_FIXTURE_COUNT; i++) {
        fields[i] = (world_field){.name = iwsdk_fixtures[i].member, .type = WORLD_VALUE};
    }
    world_datum data[IWSDK_FIXTURE_COUNT];
    if (!world_read_fields(NULL, (world_fields)WORLD_FIELDS(fields), player, data, scene->error)) {
        return false;
    }
    scene->fixtures[IWSDK_PLAYER].traits = (iwsdk_traits){.transform = data[0].given, .components = data[1].given};
    scene->needs_fixture[IWSDK_PLAYER] = !value_is_nothing(player);
    for (size_t i = OWN; i < IWSDK_FIXTURE_COUNT; i++) {
        world_datum part[OWN];
        if (!world_read_fields(NULL, (world_fields){fields, OWN}, data[i].given, part, scene->error)) {
            return world_error_within(scene->error, "%s", fields[i].name);
        }
        scene->fixtures[i].traits.components = part[1].given;
        scene->needs_fixture[i] = !value_is_nothing(data[i].given);
    }
    return iwsdk_check_transform(data[0].given, scene->error) || world_error_within(scene->error, "transform");
}

static bool write_entity(iwsdk_scene *scene, iwsdk_entity *entity, world_writer *level)
{
    world_write_object(level, NULL);
    if (!iwsdk_write_components(scene, entity, level)) {
        return world_error_at(scene->error, "node \"%.100s\"", entity->key);
    }
    world_write_text(level, "key", entity->key);
    world_write_text(level, "name", entity->node->name != NULL ? entity->node->name : entity->key);
    if (entity->parent != NULL) {
        world_write_text(level, "parent", entity->parent);
    }
    iwsdk_write_pose(&entity->pose, level);
    world_write_end(level);
    return level->buffer.size >> 20 < IWSDK_MAX_LEVEL_MIB ||
           world_error_set(scene->error, WORLD_LIMIT, "node \"%.100s\": the scene expands past the limit of %d MiB",
                           entity->key, IWSDK_MAX_LEVEL_MIB);
}

// Only those that the document uses are made. Writing one can show the need for another, so the search starts again.
static bool write_fixtures(iwsdk_scene *scene, world_writer *level)
{
    bool written[IWSDK_FIXTURE_COUNT] = {0};
    for (size_t i = 0; i < IWSDK_FIXTURE_COUNT;) {
        if (written[i] || !scene->needs_fixture[i]) {
            i++;
            continue;
        }
        iwsdk_entity wanted = {.key = iwsdk_fixtures[i].key, .node = &scene->fixtures[i]};
        if (i > IWSDK_PLAYER) {
            wanted.parent = iwsdk_fixtures[IWSDK_PLAYER].key;
            scene->needs_fixture[IWSDK_PLAYER] = true;
        }
        iwsdk_entity *entity = iwsdk_add_entity(scene, &wanted);
        if (entity == NULL || !write_entity(scene, entity, level)) {
            return false;
        }
        written[i] = true;
        i = 0;
    }
    return true;
}

static bool write_level(iwsdk_scene *scene, world_writer *level)
{
    world_write_object(level, NULL);
    world_write_array(level, "entities");
    ARRAY_EACH(&scene->entities, entity) {
        if (!write_entity(scene, *entity, level)) {
            return false;
        }
    }
    if (!write_fixtures(scene, level)) {
        return false;
    }
    world_write_end(level);
    if (scene->stand_ins > IWSDK_MOST_NAMED) {
        level_warn(scene->source, "%zu more shapes have stand-ins", scene->stand_ins - IWSDK_MOST_NAMED);
    }
    iwsdk_write_schemas(scene, level);
    world_write_number(level, "version", WORLD_LEVEL_VERSION);
    world_write_end(level);
    return true;
}

static void free_scene(iwsdk_scene *scene)
{
    ARRAY_EACH(&scene->prefabs.entries, entry) {
        registry_free(&((iwsdk_prefab *)entry->item)->nodes);
    }
    ARRAY_EACH(&scene->makers, maker) {
        registry_free((*maker)->overrides);
    }
    array_free(&scene->makers);
    registry_free(&scene->prefabs);
    registry_free(&scene->nodes);
    array_free(&scene->entities);
    registry_free(&scene->made);
    registry_free(&scene->kinds);
    arena_free(&scene->memory);
}

static bool import(const level_source *source, world_writer *level, world_error *error)
{
    world_value document = source->document;
    world_value components = world_value_get(document, "components");
    iwsdk_scene scene = {.source = source, .error = error};
    scene.fixtures[IWSDK_LEVEL_ROOT].traits.components = components;
    scene.needs_fixture[IWSDK_LEVEL_ROOT] = world_value_count(components) > 0;
    bool ok = check_envelope(document, error) &&
              (read_player(&scene, world_value_get(document, "player")) || world_error_within(error, "player")) &&
              iwsdk_read_nodes(&scene, world_value_get(world_value_get(document, "resources"), "prefabs"),
                               world_value_get(document, "nodes")) &&
              iwsdk_expand(&scene) && write_level(&scene, level);
    free_scene(&scene);
    return ok;
}

static bool recognises(world_value document)
{
    const char *version = text_or_empty(world_value_text(world_value_get(document, "version")));
    return strncmp(version, "iwsdk.", strlen("iwsdk.")) == 0;
}

const level_format iwsdk_format = {.recognises = recognises, .import = import};
