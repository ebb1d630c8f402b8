// Entities: their components, whole or by property.

#include "scene/scene.h"
#include "script/api/parts.h"
#include "store/field.h"
#include "store/query.h"

static const world_component_factory_def *find_factory(world *w, const char *name)
{
    const world_schema *schema = store_find_component(&w->store, name);
    bool is_shadowed = schema != NULL && schema->declaration != NULL;
    return is_shadowed ? NULL : registry_find(&scene_of(w)->component_factories, name);
}

// A component's own name may have a dot, as "physics.rigidbody" does.
static bool names_component(world *w, const char *address)
{
    return strchr(address, '.') == NULL || store_find_component(&w->store, address) != NULL;
}

static world_property check_property(lua_State *L, const char *address)
{
    world *w = api_world(L);
    sandbox_charge(L, API_ITEM_COST);
    world_property property = store_find_property(&w->store, address, &w->error);
    api_done(L, property.schema != NULL);
    return property;
}

// NULL if the entity lacks it.
static world_schema *find_held(lua_State *L, world_entity entity, const char *name)
{
    world *w = api_world(L);
    world_schema *schema = store_find_component(&w->store, name);
    if (schema == NULL && find_factory(w, name) == NULL) {
        api_done(L, component_check_names(w, name, (world_value){0}));
    }
    return schema != NULL && schema_has_id(schema, entity) ? schema : NULL;
}

// What the component's factory says of it, if anything.
static world_value describe(lua_State *L, world_entity entity, const char *name)
{
    world *w = api_world(L);
    const world_component_factory_def *factory = find_factory(w, name);
    world_writer *writer = api_scratch(L);
    if (factory != NULL && factory->describe != NULL && world_exists(w, entity)) {
        factory->describe(w, entity, writer, NULL, factory->context);
    }
    return world_writer_value(writer);
}

static void push_component(lua_State *L, world_entity entity, const char *name)
{
    world_schema *schema = find_held(L, entity, name);
    world_value described = describe(L, entity, name);
    if (described.bytes != NULL || schema == NULL) {
        api_push_value(L, described);
        return;
    }
    if (schema->free_form) {
        api_push_field(L, schema, entity, 0);
        return;
    }
    world_fields fields = schema->def.fields;
    sandbox_charge(L, fields.count * API_ITEM_COST);
    lua_createtable(L, 0, (int)fields.count);
    for (size_t i = 0; i < fields.count; i++) {
        world_datum datum = field_datum(&schema->columns[i], id_slot(entity));
        api_push_datum(L, &fields.items[i], &datum);
        lua_setfield(L, -2, fields.items[i].name);
    }
}

static int get(lua_State *L)
{
    world_entity entity = api_check_living(L, 1);
    const char *address = api_check_text(L, 2);
    if (names_component(api_world(L), address)) {
        push_component(L, entity, address);
    } else {
        api_push_property(L, check_property(L, address), entity);
    }
    return 1;
}

static int add(lua_State *L)
{
    world *w = api_world(L);
    world_entity entity = api_check_entity(L, 1);
    const char *name = api_check_text(L, 2);
    const world_schema *schema = store_find_component(&w->store, name);
    bool is_free_form = schema != NULL && schema->free_form;
    world_value value = is_free_form ? api_check_kept_value(L, 3) : api_check_value(L, 3);
    sandbox_charge(L, API_CALL_COST);
    return api_done(L, world_create_component_now(w, name, entity, value));
}

static int set(lua_State *L)
{
    world_entity entity = api_check_entity(L, 1);
    const char *address = api_check_text(L, 2);
    luaL_checkany(L, 3);
    if (names_component(api_world(L), address)) {
        return add(L);
    }
    world *w = api_world(L);
    world_property property = check_property(L, address);
    if (!schema_has_id(property.schema, entity) && schema_is_component(property.schema) && world_exists(w, entity)) {
        const char *name = property.schema->def.name;
        luaL_error(L, "%s has no %s; set(\"%s\", {...}) adds it", entity_label_of(&w->store, entity).text, name, name);
    }
    api_set_property(L, property, entity, 3);
    return 0;
}

static int has(lua_State *L)
{
    world_entity entity = api_check_entity(L, 1);
    const char *name = api_check_text(L, 2);
    lua_pushboolean(L, find_held(L, entity, name) != NULL || describe(L, entity, name).bytes != NULL);
    return 1;
}

static int remove_component(lua_State *L)
{
    world_entity entity = api_check_entity(L, 1);
    const char *name = api_check_text(L, 2);
    sandbox_charge(L, API_CALL_COST);
    return api_done(L, world_remove_component_now(api_world(L), name, entity));
}

const luaL_Reg api_component_methods[] = {
    {"get", get}, {"set", set}, {"has", has}, {"add", add}, {"remove", remove_component}, {0},
};
