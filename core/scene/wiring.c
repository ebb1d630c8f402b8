#include "scene/wiring.h"

#include "base/value.h"
#include "scene/export.h"
#include "scene/level.h"
#include "store/field.h"

enum { MAX_LISTED = 256 };
enum { ENTRY_NAME, ENTRY_PARAMS, ENTRY_STATE, ENTRY_ENABLED, ENTRY_ID, ENTRY_FIELD_COUNT };

static const world_field entry_fields[ENTRY_FIELD_COUNT] = {
    [ENTRY_NAME] = {.name = "name", .type = WORLD_STRING, .required = true},
    [ENTRY_PARAMS] = {.name = "params", .type = WORLD_VALUE, .shape = WORLD_OBJECT},
    [ENTRY_STATE] = {.name = "state", .type = WORLD_VALUE, .shape = WORLD_OBJECT},
    [ENTRY_ENABLED] = {.name = "enabled", .type = WORLD_BOOL},
    [ENTRY_ID] = {.name = "id", .type = WORLD_U64}, // as `get` writes it; ignored
};

typedef ARRAY(wire) wire_list;

static bool read_part(world *w, world_fields fields, world_value value, bool is_change, world_datum *data,
                      const char *name)
{
    return fields_read(&w->store, fields, value, is_change, data, &w->error) ||
           world_error_within(&w->error, "%s", name);
}

bool wire_check(world *w, const wire *wanted, world_entity entity, const world_value *coming)
{
    world_datum data[WORLD_MAX_FIELDS];
    const world_behaviour_def *def = &wanted->kind->def;
    bool exists = wanted->instance.id != 0;
    if (!read_part(w, def->params, wanted->params, exists, data, "params") ||
        !read_part(w, def->state, wanted->state, true, data, "state")) {
        return false;
    }
    return exists || coming == NULL ||
           (behaviour_check_needs(w, wanted->kind, entity, *coming) && runtime_has_room_to_enter(w)) ||
           behaviour_fail_at(w, wanted->kind, entity);
}

bool wire_write(world *w, wire *wanted, world_entity entity)
{
    if (wanted->instance.id == 0) {
        wanted->instance = behaviour_add(w, wanted->kind, entity);
    }
    const world_behaviour_def *def = &wanted->kind->def;
    world_datum params[WORLD_MAX_FIELDS];
    world_datum state[WORLD_MAX_FIELDS];
    if (wanted->instance.id == 0 || !read_part(w, def->params, wanted->params, true, params, "params") ||
        !read_part(w, def->state, wanted->state, true, state, "state")) {
        return false;
    }
    behaviour_write_given(wanted->instance, BEHAVIOUR_FIRST_PARAM, params, def->params.count);
    behaviour_write_given(wanted->instance, behaviour_first_state(wanted->kind), state, def->state.count);
    if (wanted->enabled.bytes != NULL && behaviour_status(wanted->instance) != BEHAVIOUR_LEAVING) {
        behaviour_enable(wanted->instance, world_value_boolean(wanted->enabled));
    }
    return true;
}

// As with any component, what is there is changed and what is not is added: the list's second "bob" is the entity's.
static world_instance counterpart(const wire_list *earlier, const behaviour_kind *kind, world_entity entity)
{
    world_instance found = behaviour_find(kind, entity, 0);
    ARRAY_EACH(earlier, each) {
        if (each->kind == kind && found.id != 0) {
            found = behaviour_find(kind, entity, id_slot(found.id) + 1);
        }
    }
    return found;
}

static bool read_entry(world *w, world_value value, wire *out)
{
    world_datum data[ENTRY_FIELD_COUNT];
    if (!value_expect(value, WORLD_OBJECT, &w->error) ||
        !fields_read(NULL, (world_fields)WORLD_FIELDS(entry_fields), value, false, data, &w->error)) {
        return false;
    }
    *out = (wire){behaviour_require_kind(w, data[ENTRY_NAME].text), .params = data[ENTRY_PARAMS].value,
                  .state = data[ENTRY_STATE].value, .enabled = data[ENTRY_ENABLED].given};
    return out->kind != NULL || world_error_within(&w->error, "name");
}

// Until an entity exists its needs cannot be checked, so `has_host` is false.
static bool read_list(world *w, world_entity entity, bool has_host, world_value list, wire_list *wires)
{
    if (!value_is_nothing(list) && !value_expect(list, WORLD_ARRAY, &w->error)) {
        return false;
    }
    WORLD_EACH_ITEM(list, item) {
        wire wanted;
        if (item.index == MAX_LISTED) {
            return world_fail(w, WORLD_LIMIT, "may list %d behaviours at most", MAX_LISTED);
        }
        if (!read_entry(w, item.value, &wanted)) {
            return world_error_within(&w->error, "[%zu]", item.index);
        }
        wanted.instance = entity != 0 ? counterpart(wires, wanted.kind, entity) : wanted.instance;
        if (!wire_check(w, &wanted, entity, has_host ? &list : NULL)) {
            return world_error_within(&w->error, "[%zu]", item.index);
        }
        array_push(wires, wanted);
    }
    return true;
}

// Every row exists before any attach hook runs, so the order of the list is free.
static bool wire_up(world *w, world_entity entity, world_value list)
{
    wire_list wires = {0};
    wire_list fresh = {0};
    bool done = read_list(w, entity, true, list, &wires);
    for (size_t i = 0; done && i < wires.count; i++) {
        wire *each = &wires.items[i];
        bool is_new = each->instance.id == 0;
        done = wire_write(w, each, entity);
        if (done && is_new) {
            array_push(&fresh, *each);
        }
        if (done && entity == 0) {
            COLUMN_EDIT(&each->instance.schema->columns[BEHAVIOUR_FROM_LEVEL], bool, id_slot(each->instance.id)) = true;
        }
    }
    ARRAY_EACH(&fresh, each) {
        behaviour_announce(w, each->kind, each->instance);
    }
    array_free(&wires);
    array_free(&fresh);
    return done;
}

static bool check(world *w, world_entity entity, world_value value, const world_datum *fields, void *context)
{
    wire_list wires = {0};
    bool sound = read_list(w, entity, entity != 0, value, &wires);
    array_free(&wires);
    return sound;
}

static bool apply(world *w, world_entity entity, world_value value, const world_datum *fields, void *context)
{
    return wire_up(w, entity, value);
}

static bool detach_all(world *w, world_entity entity, void *context)
{
    behaviours_detach_all(w, entity);
    return true;
}

static void describe_part(world_instance instance, world_fields fields, size_t first, world_writer *writer,
                          const char *key)
{
    world_write_object(writer, key);
    for (size_t i = 0; i < fields.count; i++) {
        world_datum datum = field_datum(&instance.schema->columns[first + i], id_slot(instance.id));
        field_write(&fields.items[i], &datum, writer, fields.items[i].name);
    }
    world_write_end(writer);
}

void wiring_describe(world *w, world_entity entity, world_writer *writer, const char *key, void *context)
{
    bool opened = false;
    ARRAY_EACH(&w->behaviours.kinds.entries, entry) {
        const behaviour_kind *kind = entry->item;
        for (world_instance each = behaviour_find(kind, entity, 0); each.id != 0;
             each = world_next_behaviour(w, each)) {
            if (!opened) {
                world_write_array(writer, key);
                opened = true;
            }
            world_write_object(writer, NULL);
            world_write_text(writer, "name", kind->def.name);
            world_write_id(writer, "id", each.id);
            world_write_boolean(writer, "enabled", world_is_enabled(w, each));
            describe_part(each, kind->def.params, BEHAVIOUR_FIRST_PARAM, writer, "params");
            describe_part(each, kind->def.state, behaviour_first_state(kind), writer, "state");
            world_write_end(writer);
        }
    }
    if (opened) {
        world_write_end(writer);
    }
}

static bool detach_last_levels(world *w, world_value member)
{
    behaviours_detach_all(w, 0);
    return true;
}

static bool attach_to_world(world *w, world_value member)
{
    return wire_up(w, 0, member);
}

static void write_section(world *w, level_export *export, world_writer *member)
{
    world_writer list = {0};
    wiring_describe(w, 0, &list, NULL, NULL);
    export_behaviours(export, world_writer_value(&list), member, NULL);
    world_writer_free(&list);
}

void wiring_install(world *w)
{
    static const world_component_factory_def component = {
        .name = "behaviours",
        .description =
            "A list of {name, params, state, enabled}. Those that the entity has are changed, the rest attached.",
        .check = check,
        .apply = apply,
        .remove = detach_all,
        .describe = wiring_describe,
        .last = true,
    };
    static const level_section section = {"behaviours", WORLD_ARRAY, .clear = detach_last_levels,
                                          .after = attach_to_world, .write = write_section};
    world_register_component_factory(w, &component);
    level_add_section(w, &section);
    wiring_commands_install(w);
}
