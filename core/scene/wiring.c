#include "scene/wiring.h"

#include "base/value.h"
#include "scene/export.h"
#include "scene/features.h"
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

typedef enum part { PART_PARAMS, PART_STATE } part;

// Only a new behaviour's params can be required. A vector keeps the lanes that it leaves out, as a component's does.
static bool read_part(world *w, const wire *wanted, part which, world_datum *data)
{
    bool is_state = which == PART_STATE;
    bool exists = wanted->instance.id != 0;
    world_fields fields = is_state ? wanted->kind->def.state : wanted->kind->def.params;
    size_t first = is_state ? behaviour_first_state(wanted->kind) : BEHAVIOUR_FIRST_PARAM;
    bool sound =
        fields_read(&w->store, fields, is_state ? wanted->state : wanted->params, is_state || exists, data, &w->error);
    for (size_t i = 0; sound && exists && i < fields.count; i++) {
        world_value given = data[i].given;
        if (type_infos[fields.items[i].type].float_lanes > 1 && world_value_shape(given) == WORLD_OBJECT) {
            data[i] = field_datum(&wanted->instance.schema->columns[first + i], id_slot(wanted->instance.id));
            sound = field_read_over(&w->store, &fields.items[i], given, &data[i], &w->error) ||
                    world_error_within(&w->error, "%s", fields.items[i].name);
        }
    }
    return sound || world_error_within(&w->error, "%s", is_state ? "state" : "params");
}

bool wire_check(world *w, const wire *wanted, world_entity entity, const world_value *coming)
{
    world_datum data[WORLD_MAX_FIELDS];
    bool exists = wanted->instance.id != 0;
    if (!read_part(w, wanted, PART_PARAMS, data) || !read_part(w, wanted, PART_STATE, data)) {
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
    if (wanted->instance.id == 0 || !read_part(w, wanted, PART_PARAMS, params) ||
        !read_part(w, wanted, PART_STATE, state)) {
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

static bool add_wire(world *w, world_entity entity, world_value entry, const world_value *coming, wire_list *wires)
{
    wire wanted;
    if (!read_entry(w, entry, &wanted)) {
        return false;
    }
    wanted.instance = entity != 0 ? counterpart(wires, wanted.kind, entity) : wanted.instance;
    scene_of(w)->has_doubt |= coming == NULL && wanted.kind->need_count > 0;
    bool sound = wire_check(w, &wanted, entity, coming);
    array_push(wires, wanted);
    return sound;
}

// Until an entity exists its needs cannot be checked, so `has_host` is false.
static bool read_list(world *w, world_entity entity, bool has_host, world_value list, wire_list *wires)
{
    if (world_value_shape(list) == WORLD_OBJECT) {
        return add_wire(w, entity, list, has_host ? &(world_value){0} : NULL, wires);
    }
    if (!value_is_nothing(list) && world_value_shape(list) != WORLD_ARRAY) {
        return world_fail(w, WORLD_INVALID, "expected {\"name\": ...}, or an array of such");
    }
    WORLD_EACH_ITEM(list, item) {
        if (item.index == MAX_LISTED) {
            return world_fail(w, WORLD_LIMIT, "may list %d behaviours at most", MAX_LISTED);
        }
        if (!add_wire(w, entity, item.value, has_host ? &list : NULL, wires)) {
            return world_error_within(&w->error, "[%zu]", item.index);
        }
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

static bool check_script(world *w, world_entity entity, world_value value, const world_datum *fields, void *context)
{
    wire_list wires = {0};
    bool sound = read_list(w, entity, entity != 0, value, &wires);
    array_free(&wires);
    return sound;
}

static bool check(world *w, world_entity entity, world_value value, const world_datum *fields, void *context)
{
    return (value_is_nothing(value) || value_expect(value, WORLD_ARRAY, &w->error)) &&
           check_script(w, entity, value, fields, context);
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

typedef enum origin { IN_C = 1, IN_SCRIPT = 2 } origin;

static instance_list list_attached(world *w, world_entity entity, unsigned origins)
{
    instance_list found = {0};
    ARRAY_EACH(&w->behaviours.kinds.entries, entry) {
        const behaviour_kind *kind = entry->item;
        if ((origins & (kind->declaration != NULL ? IN_SCRIPT : IN_C)) == 0) {
            continue;
        }
        for (world_instance each = behaviour_find(kind, entity, 0); each.id != 0;
             each = world_next_behaviour(w, each)) {
            array_push(&found, each);
        }
    }
    return found;
}

static void describe_one(world *w, world_instance instance, world_writer *writer, const char *key)
{
    const behaviour_kind *kind = behaviour_kind_of(w, instance);
    world_write_object(writer, key);
    world_write_text(writer, "name", kind->def.name);
    world_write_id(writer, "id", instance.id);
    world_write_boolean(writer, "enabled", world_is_enabled(w, instance));
    describe_part(instance, kind->def.params, BEHAVIOUR_FIRST_PARAM, writer, "params");
    describe_part(instance, kind->def.state, behaviour_first_state(kind), writer, "state");
    world_write_end(writer);
}

static void describe(world *w, world_entity entity, unsigned origins, world_writer *writer, const char *key)
{
    instance_list found = list_attached(w, entity, origins);
    if (found.count == 1 && origins == IN_SCRIPT) {
        describe_one(w, found.items[0], writer, key);
    } else if (found.count > 0) {
        world_write_array(writer, key);
        ARRAY_EACH(&found, each) {
            describe_one(w, *each, writer, NULL);
        }
        world_write_end(writer);
    }
    array_free(&found);
}

void wiring_describe(world *w, world_entity entity, world_writer *writer, const char *key, void *context)
{
    describe(w, entity, IN_C | IN_SCRIPT, writer, key);
}

static void describe_behaviours(world *w, world_entity entity, world_writer *writer, const char *key, void *context)
{
    describe(w, entity, IN_C, writer, key);
}

static void describe_scripts(world *w, world_entity entity, world_writer *writer, const char *key, void *context)
{
    describe(w, entity, IN_SCRIPT, writer, key);
}

static bool detach_scripts(world *w, world_entity entity, void *context)
{
    instance_list found = list_attached(w, entity, IN_SCRIPT);
    ARRAY_EACH(&found, each) {
        if (schema_has_id(each->schema, each->id) && behaviour_status(*each) != BEHAVIOUR_LEAVING) {
            world_detach(w, *each);
        }
    }
    array_free(&found);
    return true;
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
        .describe = describe_behaviours,
        .visibility = WORLD_SERVER_ONLY,
        .last = true,
    };
    static const world_component_factory_def script = {
        .name = "script",
        .description = "One of the level's scripts, as {name, params, state, enabled}; or a list of such.",
        .check = check_script,
        .apply = apply,
        .remove = detach_scripts,
        .describe = describe_scripts,
        .visibility = WORLD_SERVER_ONLY,
        .last = true,
    };
    static const level_section script_section = {"script", .after = attach_to_world};
    static const level_section section = {"behaviours", WORLD_ARRAY, .clear = detach_last_levels,
                                          .after = attach_to_world, .write = write_section};
    world_register_component_factory(w, &component);
    world_register_component_factory(w, &script);
    level_add_section(w, &section);
    level_add_section(w, &script_section);
    wiring_commands_install(w);
}
