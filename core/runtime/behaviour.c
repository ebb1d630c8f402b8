// Registering, attaching, finding and detaching behaviours.

#include "base/text.h"
#include "runtime/runtime.h"
#include "store/field.h"
#include "store/index.h"

static const char *const statuses[] = {"leaving",  "new",        "running", "newDisabled",
                                       "disabled", "newFaulted", "faulted", NULL};

static const world_field own_fields[BEHAVIOUR_FIRST_PARAM] = {
    [BEHAVIOUR_ENTITY] = {.name = "entity", .type = WORLD_ENTITY, .indexed = true, .read_only = true},
    [BEHAVIOUR_STATUS] = {.name = "status", .type = WORLD_ENUM, .choices = statuses, .read_only = true},
    [BEHAVIOUR_FROM_LEVEL] = {.name = "fromLevel", .type = WORLD_BOOL, .read_only = true},
};

static size_t names_in(const world_need *need)
{
    return (size_t)(need->component != NULL) + (need->behaviour != NULL) + (need->service != NULL) +
           (need->entity != NULL);
}

static bool copy_needs(world *w, behaviour_kind *kind)
{
    for (size_t i = 0; i < WORLD_MAX_NEEDS; i++) {
        world_need *need = &kind->def.needs[i];
        if (names_in(need) > 1 || (names_in(need) == 1 && i != kind->need_count)) {
            return world_fail(w, WORLD_INVALID, "needs[%zu] must name one thing, and follow no empty need", i);
        }
        kind->need_count += names_in(need);
        *need = (world_need){arena_copy_text(&w->code, need->component), arena_copy_text(&w->code, need->behaviour),
                             arena_copy_text(&w->code, need->service), arena_copy_text(&w->code, need->entity),
                             need->optional};
    }
    return true;
}

static world_schema *revive_table(world *w, const char *prefix, const behaviour_kind *kind)
{
    world_buffer name = {0};
    world_buffer_print(&name, "%s:%s", prefix, kind->def.name);
    bool revived = kind->declaration != NULL && store_revive(&w->store, world_buffer_text(&name), kind->declaration);
    world_schema *rows = revived ? registry_find(&w->store.schemas, world_buffer_text(&name)) : NULL;
    world_buffer_free(&name);
    return rows;
}

bool behaviour_add_tables(world *w, behaviour_kind *kind)
{
    static const char *const prefixes[SCOPE_COUNT] = {"worldBehaviour", "behaviour"};
    for (size_t scope = 0; scope < SCOPE_COUNT; scope++) {
        world_schema *rows = revive_table(w, prefixes[scope], kind);
        if (rows == NULL) {
            rows = instance_add_table(w, prefixes[scope], kind->def.name, (world_fields)WORLD_FIELDS(own_fields),
                                      kind->def.params, kind->def.state);
            if (rows == NULL) {
                return false;
            }
            blob_retain(kind->declaration);
            rows->declaration = kind->declaration;
        }
        rows->declarer = kind;
        kind->rows[scope] = rows;
    }
    return true;
}

bool world_register_behaviour(world *w, const world_behaviour_def *def)
{
    if (!runtime_may_register(w, "behaviour", def->name)) {
        return false;
    }
    if (registry_find(&w->behaviours.kinds, def->name) != NULL) {
        return world_fail(w, WORLD_EXISTS, "there is already a behaviour named \"%s\"", def->name);
    }
    behaviour_kind *kind = arena_copy(&w->code, &(behaviour_kind){*def}, sizeof *kind);
    if (!copy_needs(w, kind) || !behaviour_add_tables(w, kind)) {
        return world_error_at(&w->error, "behaviour \"%s\"", def->name);
    }
    kind->def.name = arena_copy_text(&w->code, def->name);
    kind->def.description = arena_copy_text(&w->code, text_or_empty(def->description));
    kind->def.params = fields_copy(def->params, &w->code);
    kind->def.state = fields_copy(def->state, &w->code);
    registry_add(&w->behaviours.kinds, kind->def.name, kind);
    behaviours_keep_declared_last(w);
    return true;
}

behaviour_kind *behaviour_require_kind(world *w, const char *name)
{
    text_guess guess = {.wanted = text_or_empty(name)};
    behaviour_kind *kind = registry_require(&w->behaviours.kinds, guess.wanted, "behaviour", &w->error);
    if (kind == NULL) {
        registry_offer(&w->behaviours.kinds, &guess);
        if (guess.nearest == NULL) {
            world_fail(
                w, WORLD_INVALID,
                "unknown behaviour \"%.100s\"; list its script under \"scripts\", or give its code with --plugin",
                guess.wanted);
        }
    }
    return kind;
}

behaviour_kind *behaviour_kind_of(const world *w, world_instance instance)
{
    return instance.schema != NULL && instance.schema->store == &w->store ? instance.schema->declarer : NULL;
}

world_instance behaviour_find(const behaviour_kind *kind, world_entity entity, size_t from)
{
    world_schema *rows = kind->rows[entity != 0 ? SCOPE_ENTITY : SCOPE_WORLD];
    size_t slot = entity != 0 && rows->count > 0 ? index_next_entity(&rows->columns[BEHAVIOUR_ENTITY], entity, from)
                                                 : schema_next(rows, from);
    return slot != NO_SLOT ? (world_instance){rows, table_id(rows->table, slot)} : (world_instance){0};
}

static bool is_attached(const world *w, world_instance instance)
{
    return behaviour_kind_of(w, instance) != NULL && schema_has_id(instance.schema, instance.id) &&
           behaviour_status(instance) != BEHAVIOUR_LEAVING;
}

bool behaviour_check_attached(world *w, world_instance instance)
{
    return is_attached(w, instance) || world_fail(w, WORLD_NOT_FOUND, "no such behaviour is attached");
}

bool behaviour_fail_at(world *w, const behaviour_kind *kind, world_entity entity)
{
    return world_error_at(&w->error, "behaviour \"%s\" on %s", kind->def.name,
                          entity != 0 ? entity_label_of(&w->store, entity).text : "the world");
}

world_instance behaviour_add(world *w, behaviour_kind *kind, world_entity entity)
{
    world_schema *rows = kind->rows[entity != 0 ? SCOPE_ENTITY : SCOPE_WORLD];
    size_t slot = table_add(rows->table, &w->error);
    if (slot == NO_SLOT) {
        return (world_instance){0};
    }
    column_write(&rows->columns[BEHAVIOUR_ENTITY], slot, &entity);
    COLUMN_EDIT(&rows->columns[BEHAVIOUR_STATUS], uint32_t, slot) = BEHAVIOUR_NEW;
    return (world_instance){rows, table_id(rows->table, slot)};
}

void behaviour_write_given(world_instance instance, size_t first, const world_datum *data, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (data[i].given.bytes != NULL) {
            schema_write_field(instance.schema, id_slot(instance.id), first + i, &data[i]);
        }
    }
}

void behaviour_announce(world *w, behaviour_kind *kind, world_instance instance)
{
    if (kind->def.attach != NULL && is_attached(w, instance)) {
        behaviour_run_hook(w, kind, instance, kind->def.attach);
    }
}

static world_instance attach(world *w, behaviour_kind *kind, world_entity entity, world_value params)
{
    world_datum data[WORLD_MAX_FIELDS];
    bool sound = (fields_read(&w->store, kind->def.params, params, false, data, &w->error) ||
                  world_error_within(&w->error, "params")) &&
                 behaviour_check_needs(w, kind, entity, (world_value){0}) && runtime_has_room_to_enter(w);
    world_instance instance = sound ? behaviour_add(w, kind, entity) : (world_instance){0};
    if (instance.id == 0) {
        behaviour_fail_at(w, kind, entity);
        return instance;
    }
    behaviour_write_given(instance, BEHAVIOUR_FIRST_PARAM, data, kind->def.params.count);
    behaviour_announce(w, kind, instance);
    return instance;
}

world_instance world_attach(world *w, world_entity entity, const char *behaviour, world_value params)
{
    world_writer scratch = {0};
    bool allowed = runtime_may_write(w) && (entity == 0 || runtime_check_alive(w, entity)) &&
                   runtime_accept_value(w, &params, &scratch);
    behaviour_kind *kind = allowed ? behaviour_require_kind(w, behaviour) : NULL;
    world_instance instance = kind != NULL ? attach(w, kind, entity, params) : (world_instance){0};
    world_writer_free(&scratch);
    return instance;
}

// The hook may delete the entity, which comes back here; it is then not run twice.
static void detach(world *w, behaviour_kind *kind, world_instance instance)
{
    if (behaviour_status(instance) != BEHAVIOUR_LEAVING) {
        behaviour_set_status(instance, BEHAVIOUR_LEAVING);
        if (kind->def.detach != NULL) {
            behaviour_run_hook(w, kind, instance, kind->def.detach);
        }
    }
    if (schema_has_id(instance.schema, instance.id)) {
        owner_announce_gone(w, instance);
        table_remove_slot(instance.schema->table, id_slot(instance.id));
    }
}

bool world_detach(world *w, world_instance instance)
{
    if (!runtime_may_write(w) || !behaviour_check_attached(w, instance)) {
        return false;
    }
    detach(w, behaviour_kind_of(w, instance), instance);
    return true;
}

// They are listed first: a hook that attaches its own successor would otherwise be chased until the table is full.
void behaviours_detach_all(world *w, world_entity entity)
{
    instance_list going = {0};
    ARRAY_EACH(&w->behaviours.kinds.entries, entry) {
        const behaviour_kind *kind = entry->item;
        for (world_instance each = behaviour_find(kind, entity, 0); each.id != 0;
             each = behaviour_find(kind, entity, id_slot(each.id) + 1)) {
            if (entity != 0 || COLUMN_GET(&each.schema->columns[BEHAVIOUR_FROM_LEVEL], uint8_t, id_slot(each.id))) {
                array_push(&going, each);
            }
        }
    }
    ARRAY_EACH(&going, each) {
        if (schema_has_id(each->schema, each->id)) {
            detach(w, behaviour_kind_of(w, *each), *each);
        }
    }
    array_free(&going);
}

world_instance world_get_behaviour(world *w, world_entity entity, const char *behaviour)
{
    const behaviour_kind *kind = registry_find(&w->behaviours.kinds, behaviour);
    return kind != NULL ? behaviour_find(kind, entity, 0) : (world_instance){0};
}

world_instance world_require_behaviour(world *w, world_entity entity, const char *behaviour)
{
    const behaviour_kind *kind = behaviour_require_kind(w, behaviour);
    world_instance found = kind != NULL ? behaviour_find(kind, entity, 0) : (world_instance){0};
    if (kind != NULL && found.id == 0) {
        world_fail(w, WORLD_NOT_FOUND, "%s has no behaviour \"%s\"",
                   entity != 0 ? entity_label_of(&w->store, entity).text : "the world", behaviour);
    }
    return found;
}

world_instance world_next_behaviour(world *w, world_instance after)
{
    const behaviour_kind *kind = behaviour_kind_of(w, after);
    bool exists = kind != NULL && schema_has_id(after.schema, after.id);
    return exists ? behaviour_find(kind, behaviour_entity(after), id_slot(after.id) + 1) : (world_instance){0};
}

bool world_is_enabled(const world *w, world_instance instance)
{
    return is_attached(w, instance) && behaviour_status(instance) <= BEHAVIOUR_RUNNING;
}

void behaviour_enable(world_instance instance, bool enabled)
{
    if (behaviour_awaits_start(instance)) {
        behaviour_set_status(instance, enabled ? BEHAVIOUR_NEW : BEHAVIOUR_NEW_DISABLED);
    } else {
        behaviour_set_status(instance, enabled ? BEHAVIOUR_RUNNING : BEHAVIOUR_DISABLED);
    }
}

bool world_set_enabled(world *w, world_instance instance, bool enabled)
{
    if (!runtime_may_write(w) || !behaviour_check_attached(w, instance)) {
        return false;
    }
    behaviour_enable(instance, enabled);
    return true;
}

bool behaviours_check_state(world *w)
{
    ARRAY_EACH(&w->behaviours.kinds.entries, entry) {
        const behaviour_kind *kind = entry->item;
        for (size_t scope = 0; scope < SCOPE_COUNT; scope++) {
            EACH_ROW(kind->rows[scope], slot) {
                world_instance each = {kind->rows[scope], table_id(kind->rows[scope]->table, slot)};
                world_entity entity = behaviour_entity(each);
                if (!is_attached(w, each) || (scope == SCOPE_WORLD ? entity != 0 : !world_exists(w, entity))) {
                    return world_fail(w, WORLD_DAMAGED, "a row of %s is attached to nothing", each.schema->def.name);
                }
            }
        }
    }
    return true;
}
