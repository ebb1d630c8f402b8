// Typed fields, to and from Lua.

#include "store/field.h"
#include "script/api/parts.h"

static void push_lanes_as_list(lua_State *L, const float *lanes, int count)
{
    lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) {
        lua_pushnumber(L, lanes[i]);
        lua_rawseti(L, -2, i + 1);
    }
}

void api_push_datum(lua_State *L, const world_field *field, const world_datum *datum)
{
    switch (field->type) {
    case WORLD_F32:
    case WORLD_F64:
        lua_pushnumber(L, datum->number);
        break;
    case WORLD_BOOL:
        lua_pushboolean(L, datum->boolean);
        break;
    case WORLD_VEC3:
        api_push_vec3(L, datum->vec3);
        break;
    case WORLD_QUAT:
        api_push_quat(L, datum->quat);
        break;
    case WORLD_VEC2:
    case WORLD_VEC4:
    case WORLD_COLOR:
        push_lanes_as_list(L, datum->lanes, type_infos[field->type].float_lanes);
        break;
    case WORLD_ENTITY:
        api_push_entity(L, datum->entity);
        break;
    case WORLD_ENUM:
        lua_pushstring(L, datum->choice < field_choice_count(field) ? field->choices[datum->choice] : NULL);
        break;
    case WORLD_STRING:
        api_charge_bytes(L, strlen(datum->text));
        lua_pushstring(L, datum->text);
        break;
    case WORLD_VALUE:
        api_push_value(L, datum->value);
        break;
    default:
        lua_pushinteger(L, (lua_Integer)datum->number);
    }
}

void api_push_property(lua_State *L, world_property property, world_id id)
{
    if (!schema_has_id(property.schema, id)) {
        // This fails, and says what is missing.
        world_describe_property(api_world(L), id, property, api_scratch(L), NULL);
        api_fail(L);
    }
    const world_field *field = &property.schema->def.fields.items[property.field];
    if (field->type == WORLD_VALUE) {
        api_push_view(L, property, id);
        return;
    }
    world_datum datum = field_datum(&property.schema->columns[property.field], id_slot(id));
    if (property.lane > 0 && field->type != WORLD_F32) {
        lua_pushnumber(L, datum.lanes[property.lane - 1]);
    } else {
        api_push_datum(L, field, &datum);
    }
}

static bool set_free_form(lua_State *L, world_property property, world_id id, int index)
{
    world *w = api_world(L);
    if (api_view_contents(L, index).bytes != NULL) {
        // As in `state.list = state.list or {}`, after which a view of the list must still be live.
        api_push_view(L, property, id);
        if (lua_rawequal(L, -1, index)) {
            return true;
        }
    }
    world_value value = api_check_kept_value(L, index);
    if (property.schema->def.fields.items[property.field].shape == WORLD_ARRAY &&
        world_value_shape(value) == WORLD_OBJECT && world_value_first(value).value.bytes == NULL) {
        world_writer *empty = api_scratch(L);
        world_write_array(empty, NULL);
        world_write_end(empty);
        value = world_writer_value(empty);
    }
    api_release_view(L, property, id);
    return world_set_value(w, id, property, value);
}

static bool set(lua_State *L, world_property property, world_id id, int index)
{
    world *w = api_world(L);
    world_type type = property.schema->def.fields.items[property.field].type;
    if (type == WORLD_VALUE) {
        return set_free_form(L, property, id, index);
    }
    if (lua_type(L, index) == LUA_TNUMBER && (type == WORLD_F32 || type == WORLD_F64 || property.lane > 0)) {
        return world_set_number(w, id, property, lua_tonumber(L, index));
    }
    if (type == WORLD_VEC3 && api_type_of(L, index) == type) {
        return world_set_vec3(w, id, property, api_check_vec3(L, index));
    }
    world_writer *writer = api_scratch(L);
    if (lua_isinteger(L, index) && type_infos[type].is_integer) {
        world_write_number(writer, NULL, lua_tonumber(L, index));
        return world_set_value(w, id, property, world_writer_value(writer));
    }
    return world_set_value(w, id, property, api_check_value(L, index));
}

int api_fail_to_set(lua_State *L, world_property property)
{
    // The world's message begins with the column, such as "behaviour:bob.state:n".
    const char *message = world_last_error(api_world(L))->message;
    const char *column_name = property.schema->columns[property.field].name;
    const char *field = property.schema->def.fields.items[property.field].name;
    if (strchr(field, ':') == NULL || strncmp(message, column_name, strlen(column_name)) != 0) {
        return api_fail(L);
    }
    return luaL_error(L, "%s%s", luaL_gsub(L, field, ":", "."), message + strlen(column_name));
}

void api_set_property(lua_State *L, world_property property, world_id id, int index)
{
    int top = lua_gettop(L);
    api_done_setting(L, property, set(L, property, id, lua_absindex(L, index)));
    lua_settop(L, top);
}

void api_push_field(lua_State *L, world_schema *schema, world_id id, size_t field)
{
    api_push_property(L, world_field_of(schema, field), id);
}

void api_set_field(lua_State *L, world_schema *schema, world_id id, size_t field, int index)
{
    api_set_property(L, world_field_of(schema, field), id, index);
}
