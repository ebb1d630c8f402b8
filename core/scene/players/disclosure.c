// Who may see and hear what. Commands, errors, events and the state stream all ask here.

#include "base/value.h"
#include "scene/players/players.h"

static bool is_player(world_viewer viewer, const char *name)
{
    return viewer.role == WORLD_PLAYER && text_or_empty(name)[0] != 0 && text_equal(name, text_or_empty(viewer.player));
}

static bool hides_from_viewer(const void *context, size_t slot)
{
    const players *self = context;
    return schema_has(self->hidden, slot) &&
           (COLUMN_GET(&self->hidden->columns[0], uint8_t, slot) != 0 || self->viewer == NULL ||
            !schema_has(self->owner, slot) ||
            !text_equal(column_text(&self->owner->columns[0], slot), blob_text(self->viewer)));
}

bool world_may_see_entity(const world *w, world_viewer viewer, world_entity entity)
{
    players *self = players_of(w);
    if (!world_exists(w, entity)) {
        return false;
    }
    if (viewer.role == WORLD_ADMIN || self->hidden->count == 0) {
        return true;
    }
    const char *name = viewer.role == WORLD_PLAYER ? text_or_empty(viewer.player) : "";
    if (!text_equal(name, blob_text(self->viewer))) {
        blob_release(self->viewer);
        self->viewer = blob_of_text(name);
        sight_forget(&self->sight);
    }
    const sight_rule rule = {hides_from_viewer, self, {self->hidden, self->owner}};
    return sight_reaches(&self->sight, scene_of(w), &rule, id_slot(entity));
}

static world_visibility own_visibility(const world *w, const char *component)
{
    world_visibility visibility = WORLD_PUBLIC;
    if (declarations_read_visibility(world_value_get(rules_get(w, "visibility"), component), &visibility)) {
        return visibility;
    }
    const world_schema *schema = store_find_component(&w->store, component);
    if (schema != NULL && !schema->def.internal) {
        return schema->def.visibility;
    }
    const world_component_factory_def *factory = registry_find(&scene_of(w)->component_factories, component);
    return factory != NULL ? factory->visibility : WORLD_SERVER_ONLY;
}

world_visibility disclosure_visibility(const world *w, const char *component)
{
    // These are views of the same state, so the strictest holds for all.
    static const char *const body[] = {"physics", "physics.rigidbody", "physics.collider"};
    bool is_body = false;
    for (size_t i = 0; i < WORLD_COUNT(body); i++) {
        is_body |= text_equal(component, body[i]);
    }
    world_visibility visibility = own_visibility(w, component);
    for (size_t i = 0; is_body && i < WORLD_COUNT(body); i++) {
        world_visibility other = WORLD_PUBLIC;
        declarations_read_visibility(world_value_get(rules_get(w, "visibility"), body[i]), &other);
        visibility = other > visibility ? other : visibility;
    }
    return visibility;
}

bool disclosure_shows(const world *w, world_viewer viewer, world_entity entity, world_visibility visibility)
{
    return viewer.role == WORLD_ADMIN || visibility == WORLD_PUBLIC ||
           (visibility == WORLD_OWNER_ONLY && is_player(viewer, world_get_owner(w, entity)));
}

bool world_may_see_component(const world *w, world_viewer viewer, world_entity entity, const char *component)
{
    return world_may_see_entity(w, viewer, entity) &&
           (viewer.role == WORLD_ADMIN || disclosure_shows(w, viewer, entity, disclosure_visibility(w, component)));
}

bool disclosure_names_component(const world *w, world_role role, const char *component)
{
    return role == WORLD_ADMIN || disclosure_visibility(w, component) != WORLD_SERVER_ONLY;
}

bool disclosure_shares_hashes(const world *w, world_viewer viewer)
{
    return viewer.role == WORLD_ADMIN || world_value_boolean(rules_get(w, "shareHashes"));
}

bool disclosure_shares_log(const world *w, world_viewer viewer)
{
    return viewer.role == WORLD_ADMIN || world_value_boolean(rules_get(w, "shareLog"));
}

// Events

typedef struct public_event {
    const char *pattern;
    const char *component; // what it tells of, or NULL
    const char *holder;    // the member that names the entity which has that
} public_event;

// The engine's other events are for admins, and so is one that is added and not listed.
static const public_event public_events[] = {
    {"world:step"},
    {"trigger:*", "zone", "zone"},
    {"physics:contact", "physics", "a"},
    {"character:*", "character", "entity"},
    {"animation:finished", "animation", "entity"},
    {"model:loaded", "model", "entity"},
    {"entity:created"},
    {"entity:deleted"},
    {"entity:reparented"},
    {"player:*"},
    {"level:unloading"},
    {"level:loaded"},
    {"world:finished"},
};

static world_entity member_entity(world_value data, const char *member)
{
    return value_id(world_value_get(data, member));
}

// One that has gone may have been hidden, if any ever was.
static bool may_hear_of(const world *w, world_viewer viewer, world_entity entity)
{
    return entity == 0 ||
           (world_exists(w, entity) ? world_may_see_entity(w, viewer, entity) : players_of(w)->hidden->mask.stamp == 0);
}

static bool may_hear_engine(const world *w, world_viewer viewer, const world_event *event)
{
    static const char *const members[] = {"entity", "parent", "previous", "zone", "ground", "a", "b"};
    bool is_own = is_player(viewer, world_value_text(world_value_get(event->data, "player")));
    if (world_pattern_matches("input:*", event->name)) {
        return is_own;
    }
    if (text_equal(event->name, "player:joined") && !is_own && !world_value_boolean(rules_get(w, "shareData")) &&
        !value_is_nothing(world_value_get(event->data, "data"))) {
        return false;
    }
    for (size_t i = 0; i < WORLD_COUNT(members); i++) {
        if (!may_hear_of(w, viewer, member_entity(event->data, members[i]))) {
            return false;
        }
    }
    for (size_t i = 0; i < WORLD_COUNT(public_events); i++) {
        const public_event *each = &public_events[i];
        if (world_pattern_matches(each->pattern, event->name)) {
            return each->component == NULL || disclosure_shows(w, viewer, member_entity(event->data, each->holder),
                                                               disclosure_visibility(w, each->component));
        }
    }
    return false;
}

bool world_may_hear(const world *w, world_viewer viewer, const world_event *event)
{
    if (viewer.role == WORLD_ADMIN) {
        return true;
    }
    if (event->reach.from_engine) {
        return may_hear_engine(w, viewer, event);
    }
    if (event->reach.is_private) {
        return is_player(viewer, event->reach.player);
    }
    return !world_exists(w, event->entity) || world_may_see_entity(w, viewer, event->entity);
}
