// What those who are not admins may do.
//
// Admission comes before the recording, and depends only on the level's rules and on what has been admitted in this
// tick, so a replay admits whatever was recorded. What depends on other state is checked when the command runs.

#include "base/value.h"
#include "scene/players/players.h"
#include "scene/prefab.h"
#include "store/field.h"
#include "store/index.h"

static world_value allowance(const world *w, const char *member)
{
    return world_value_get(rules_get(w, "may"), member);
}

static bool check_listed(world *w, const char *list, const char *name)
{
    return index_value_holds(allowance(w, list), name) ||
           world_fail(w, WORLD_FORBIDDEN, "players may not %s \"%.100s\"", list, name);
}

static bool check_owned(world *w, const world_invocation *call, world_entity entity)
{
    return text_equal(world_get_owner(w, entity), call->player) ||
           world_fail(w, WORLD_FORBIDDEN, "%s is not yours", entity_label_of(&w->store, entity).text);
}

static bool check_belonging(world *w, const world_invocation *call, world_entity entity, bool may_be_avatar)
{
    return check_owned(w, call, entity) &&
           (may_be_avatar || !schema_has_id(players_of(w)->parts, entity) ||
            world_fail(w, WORLD_FORBIDDEN, "%s is part of an avatar", entity_label_of(&w->store, entity).text));
}

// By id, since a key may be waited for, and a name may also be that of something hidden.
static bool check_reference(world *w, const world_invocation *call, world_value reference)
{
    if (value_is_nothing(reference)) {
        return true;
    }
    world_error unused;
    world_entity entity =
        world_value_shape(reference) == WORLD_NUMBER ? entity_resolve(&w->store, reference, &unused) : 0;
    return (world_may_see_entity(w, viewer_of(call), entity) && text_equal(world_get_owner(w, entity), call->player)) ||
           world_fail(w, WORLD_FORBIDDEN, "must be the id of an entity of yours");
}

static bool check_references(world *w, const world_invocation *call, world_fields fields, world_value object)
{
    for (size_t i = 0; i < fields.count; i++) {
        const world_field *field = &fields.items[i];
        if (field->type == WORLD_ENTITY && !check_reference(w, call, world_value_get(object, field->name))) {
            return world_error_within(&w->error, "%s", field->name);
        }
    }
    return true;
}

static bool check_value(world *w, const world_invocation *call, const char *component, world_value value)
{
    const scene *objects = scene_of(w);
    const world_schema *schema = store_find_component(&w->store, component);
    const world_component_factory_def *factory = registry_find(&objects->component_factories, component);
    if (!check_listed(w, "change", component)) {
        return false;
    }
    for (size_t i = 0; i < POOL_COUNT; i++) {
        if (schema == objects->pools[i].users && world_value_get(value, "name").bytes != NULL) {
            return world_fail(w, WORLD_FORBIDDEN, "%s.name: players may not name a shared resource", component);
        }
    }
    return ((factory == NULL || check_references(w, call, factory->fields, value)) &&
            (schema == NULL || check_references(w, call, schema->def.fields, value))) ||
           world_error_within(&w->error, "%s", component);
}

// Only text and free-form values count: the other fields have a fixed size.
static size_t bytes_in(const world_schema *schema, size_t slot)
{
    size_t bytes = 0;
    for (size_t i = 0; schema->count > 0 && i < schema->def.fields.count && schema_has(schema, slot); i++) {
        if (type_infos[schema->def.fields.items[i].type].is_handle) {
            bytes += world_value_size(column_value(&schema->columns[i], slot));
        }
    }
    return bytes;
}

static bool check_quotas(world *w, const world_invocation *call, size_t new_entities)
{
    const players *self = players_of(w);
    size_t entities = new_entities;
    size_t bytes = world_value_size(call->given);
    entity_list owned = ownership_list(self->owner, call->player);
    ARRAY_EACH(&owned, entity) {
        entities += !schema_has_id(self->parts, *entity);
        bytes += bytes_in(w->store.entities->rows, id_slot(*entity));
        ARRAY_EACH(&w->store.components, schema) {
            bytes += (*schema)->def.internal ? 0 : bytes_in(*schema, id_slot(*entity));
        }
    }
    array_free(&owned);
    if (new_entities > 0 && entities > rules_quota(w, QUOTA_ENTITIES)) {
        return world_fail(w, WORLD_LIMIT, "a player may own %zu entities at most", rules_quota(w, QUOTA_ENTITIES));
    }
    return bytes <= rules_quota(w, QUOTA_BYTES) ||
           world_fail(w, WORLD_LIMIT, "a player's entities may hold %zu bytes at most", rules_quota(w, QUOTA_BYTES));
}

// The commands that a level can open

static bool check_creation_members(world *w, const world_invocation *call)
{
    WORLD_EACH_ITEM(call->given, member) {
        bool is_allowed = text_equal(member.key, "kind") || text_equal(member.key, "transform") ||
                          text_equal(member.key, "parent") || text_equal(member.key, "components");
        if (text_equal(member.key, "name") || text_equal(member.key, "tags")) {
            is_allowed = index_value_holds(allowance(w, "change"), member.key);
        } else if (text_equal(member.key, "params")) {
            is_allowed = world_value_boolean(allowance(w, "giveParams"));
        }
        if (!is_allowed) {
            world_fail(w, WORLD_FORBIDDEN, "players may not give this");
            return world_error_within(&w->error, "%s", member.key);
        }
    }
    WORLD_EACH_ITEM(world_value_get(call->given, "components"), component) {
        if (!check_value(w, call, component.key, component.value)) {
            return world_error_within(&w->error, "components");
        }
    }
    return check_reference(w, call, world_value_get(call->given, "parent")) || world_error_within(&w->error, "parent");
}

static bool run_create(world *w, const world_command_def *command, const world_invocation *call)
{
    creation wanted;
    if (!check_creation_members(w, call) || !creation_from_data(w, call->params, &wanted) ||
        !check_listed(w, "create", wanted.kind)) {
        return false;
    }
    const scene *objects = scene_of(w);
    const world_factory_def *factory = registry_find(&objects->factories, wanted.kind);
    if (factory != NULL && !check_references(w, call, factory->params, wanted.params)) {
        return world_error_within(&w->error, "params");
    }
    world_writer entries = {0};
    world_write_array(&entries, NULL);
    world_write_value(&entries, NULL, call->given);
    world_write_end(&entries);
    size_t count = 1 + prefabs_count_descendants(objects, world_writer_value(&entries));
    world_writer_free(&entries);
    wanted.owner = call->player;
    wanted.is_input = w->depth == 1;
    world_entity entity = check_quotas(w, call, count) ? creation_run(w, &wanted) : 0;
    world_write_id(call->result, "entity", entity);
    return entity != 0;
}

static bool check_change(world *w, const world_invocation *call)
{
    return check_belonging(w, call, call->params[0].entity, world_value_boolean(allowance(w, "changeAvatar"))) &&
           check_value(w, call, call->params[1].text, world_value_get(call->given, "value"));
}

static bool run_set(world *w, const world_command_def *command, const world_invocation *call)
{
    return check_change(w, call) && check_quotas(w, call, 0) && command->run(w, call);
}

static bool run_remove(world *w, const world_command_def *command, const world_invocation *call)
{
    return check_change(w, call) && command->run(w, call);
}

static bool run_set_parent(world *w, const world_command_def *command, const world_invocation *call)
{
    world_entity parent = call->params[1].entity;
    return check_belonging(w, call, call->params[0].entity, false) &&
           (parent == 0 || check_owned(w, call, parent) || world_error_within(&w->error, "parent")) &&
           command->run(w, call);
}

static bool run_delete(world *w, const world_command_def *command, const world_invocation *call)
{
    world_entity entity = call->params[0].entity;
    if (!check_belonging(w, call, entity, false)) {
        return false;
    }
    // The game may have put the avatar in something of the player's own, such as a cart.
    world_player caller;
    if (world_find_player(w, call->player, &caller) && caller.entity != 0 &&
        links_is_within(&scene_of(w)->links, id_slot(caller.entity), id_slot(entity))) {
        return world_fail(w, WORLD_FORBIDDEN, "%s holds your avatar", entity_label_of(&w->store, entity).text);
    }
    ownership_shed(w, entity, players_of(w)->owner, call->player);
    return command->run(w, call);
}

typedef struct openable {
    const char *command;
    const char *allowance;
    bool (*run)(world *w, const world_command_def *command, const world_invocation *call);
} openable;

static const openable *find_openable(const world_command_def *command)
{
    static const openable all[] = {
        {"create", "create", run_create},          {"set", "change", run_set},       {"remove", "change", run_remove},
        {"setParent", "reparent", run_set_parent}, {"delete", "delete", run_delete},
    };
    for (size_t i = 0; i < WORLD_COUNT(all); i++) {
        if (text_equal(all[i].command, command->name)) {
            return &all[i];
        }
    }
    return NULL;
}

// The guard

bool disclosure_may_call(const world *w, world_role role, const world_command_def *command)
{
    if (role <= command->role) {
        return role != WORLD_SPECTATOR || !command->writes;
    }
    const openable *rule = role == WORLD_PLAYER ? find_openable(command) : NULL;
    world_value given = rule != NULL ? allowance(w, rule->allowance) : (world_value){0};
    return world_value_boolean(given) || world_value_first(given).value.bytes != NULL;
}

static bool charge(world *w, const world_request *request)
{
    players *self = players_of(w);
    if (self->spent_in != w->input_round) {
        map_free(&self->spent);
        self->spent = (map){0};
        self->spent_in = w->input_round;
    }
    uint64_t key = map_digest_text(text_or_empty(request->player));
    uint64_t spent = map_get(&self->spent, key);
    uint64_t writes = (spent >> 32) + 1;
    uint64_t bytes = (spent & UINT32_MAX) + world_value_size(request->params);
    if (writes > rules_quota(w, QUOTA_WRITES_PER_TICK) || bytes > rules_quota(w, QUOTA_BYTES_PER_TICK)) {
        return world_fail(w, WORLD_LIMIT, "a player may send %zu writes, of %zu bytes in all, for one tick",
                          rules_quota(w, QUOTA_WRITES_PER_TICK), rules_quota(w, QUOTA_BYTES_PER_TICK));
    }
    map_set(&self->spent, key, writes << 32 | bytes);
    return true;
}

typedef struct onlooker {
    const world *w;
    world_viewer viewer;
} onlooker;

static bool shows(const void *context, world_entity entity)
{
    const onlooker *self = context;
    return world_may_see_entity(self->w, self->viewer, entity);
}

static bool read_params(world *w, const world_command_def *command, const world_invocation *call, world_datum *data)
{
    w->store.screen = (entity_screen){shows, &(onlooker){w, viewer_of(call)}};
    bool sound = fields_read(&w->store, command->params, call->given, false, data, &w->error);
    w->store.screen = (entity_screen){0};
    return sound;
}

static bool run(world *w, const world_command_def *command, const world_invocation *call)
{
    if (call->role <= command->role) {
        return command->run(w, call);
    }
    if (!world_find_player(w, call->player, NULL)) {
        return world_fail(w, WORLD_FORBIDDEN, "only a player who has joined may call \"%s\"", command->name);
    }
    return find_openable(command)->run(w, command, call);
}

const command_guard authority_guard = {disclosure_may_call, charge, read_params, run};
