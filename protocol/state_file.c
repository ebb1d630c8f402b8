#include "protocol/state_file.h"

#include <world/json.h>

#include "base/value.h"
#include "protocol/file.h"
#include "runtime/diff_values.h"
#include "store/store.h"

static world_id id_of(world_value entity)
{
    return value_id(world_value_get(entity, "id"));
}

static bool check(world_value state, world_error *error)
{
    if (world_value_shape(world_value_get(state, "tick")) != WORLD_NUMBER ||
        world_value_shape(world_value_get(state, "entities")) != WORLD_ARRAY) {
        return world_error_set(error, WORLD_INVALID, "it needs a \"tick\" and a list of \"entities\"");
    }
    size_t least_slot = 0;
    WORLD_EACH_ITEM(world_value_get(state, "entities"), entity) {
        if (id_of(entity.value) == 0 || id_slot(id_of(entity.value)) < least_slot) {
            return world_error_set(error, WORLD_INVALID, "entities[%zu] needs an \"id\", in slot order", entity.index);
        }
        least_slot = id_slot(id_of(entity.value)) + 1;
    }
    return true;
}

world_value state_file_read(const char *path, world_writer *memory, world_error *error)
{
    world_buffer text = {0};
    bool is_read = file_read_text(path, FILE_MAX_BYTES, &text, error);
    world_value state =
        is_read ? world_json_parse(world_buffer_text(&text), text.size, memory, error) : (world_value){0};
    world_buffer_free(&text);
    if (state.bytes != NULL && check(state, error)) {
        return state;
    }
    if (is_read) {
        world_error_at(error, "%s: is neither a recording nor a state file", file_name(path));
    }
    return (world_value){0};
}

typedef struct value_pair {
    world_value a, b;
} value_pair;

typedef struct comparer {
    world *world;
    world_difference_visitor *visit;
    void *context;
    ARRAY(value_pair) entities; // by slot
    world_value declarations;   // the rows of the level's schemas
    world_buffer property;
} comparer;

// The lanes of "component.field", if the level declared that.
static const char *declared_lanes(const comparer *c, const char *property)
{
    const char *type_name = NULL;
    WORLD_EACH_ITEM(c->declarations, row) {
        const char *name = text_or_empty(world_value_text(world_value_get(row.value, "name")));
        size_t size = strlen(name);
        if (strncmp(property, name, size) == 0 && property[size] == '.') {
            world_value field = world_value_get(world_value_get(row.value, "fields"), property + size + 1);
            type_name = world_value_text(world_value_get(field, "type"));
        }
    }
    for (world_type type = WORLD_BOOL; type_name != NULL && type_is_known(type); type++) {
        if (text_equal(type_infos[type].name, type_name)) {
            return type_lane_names(type);
        }
    }
    return "";
}

// A file holds a vector as a list, where users write "position.y".
static void name_lane(comparer *c)
{
    char *text = (char *)c->property.bytes;
    char *bracket = strrchr(world_buffer_text(&c->property), '[');
    if (bracket == NULL || strlen(bracket) != strlen("[0]")) {
        return;
    }
    *bracket = 0;
    world_property found = world_find_property(c->world, text);
    const char *lanes =
        found.schema != NULL ? type_lane_names(found.schema->columns[found.field].type) : declared_lanes(c, text);
    lanes = strncmp(text, "world.", strlen("world.")) == 0 ? "xyzw" : lanes;
    size_t lane = (size_t)(bracket[1] - '0');
    *bracket = '[';
    if (lane < strlen(lanes)) {
        c->property.size = (size_t)(bracket - text);
        world_buffer_print(&c->property, ".%c", lanes[lane]);
    }
}

static bool pass_on(const world_difference *difference, void *context)
{
    comparer *c = context;
    c->property.size = 0;
    world_buffer_print(&c->property, "%s", difference->property);
    char *colon = strchr(world_buffer_text(&c->property), ':');
    if (difference->table == NULL) {
        name_lane(c);
    } else if (difference->behaviour != NULL && colon != NULL) {
        *colon = '.';
    }
    world_difference named = *difference;
    named.property = world_buffer_text(&c->property);
    c->visit(&named, c->context);
    return true;
}

static void compare(comparer *c, world_difference place, const char *property, world_value a, world_value b)
{
    place.property = property;
    place.a = a;
    place.b = b;
    diff_values(&place, pass_on, c);
}

static world_difference place_of(world_value entity)
{
    return (world_difference){.entity = id_of(entity),
                              .key = world_value_text(world_value_get(entity, "key")),
                              .name = world_value_text(world_value_get(entity, "name"))};
}

// Moves on through two objects whose keys are sorted, a key at a time. NULL after the last.
static const char *take_member(world_item *a, world_item *b, value_pair *values)
{
    bool in_a = a->value.bytes != NULL && a->key != NULL;
    bool in_b = b->value.bytes != NULL && b->key != NULL;
    int order = in_a && in_b ? strcmp(a->key, b->key) : 0;
    const char *key = NULL;
    *values = (value_pair){0};
    if (in_a && order <= 0) {
        key = a->key;
        values->a = a->value;
        world_value_next(a);
    }
    if (in_b && order >= 0) {
        key = b->key;
        values->b = b->value;
        world_value_next(b);
    }
    return key;
}

static void pair_entities(comparer *c, world_value a, world_value b)
{
    WORLD_EACH_ITEM(a, entity) {
        array_extend(&c->entities, id_slot(id_of(entity.value)) + 1);
        c->entities.items[id_slot(id_of(entity.value))].a = entity.value;
    }
    WORLD_EACH_ITEM(b, entity) {
        array_extend(&c->entities, id_slot(id_of(entity.value)) + 1);
        c->entities.items[id_slot(id_of(entity.value))].b = entity.value;
    }
}

static void compare_members(comparer *c, const value_pair *pair, bool derived)
{
    world_item a = world_value_first(pair->a);
    world_item b = world_value_first(pair->b);
    value_pair values;
    for (const char *key = take_member(&a, &b, &values); key != NULL; key = take_member(&a, &b, &values)) {
        if (derived == (text_equal(key, "world") || text_equal(key, "visible"))) {
            compare(c, place_of(pair->a), text_equal(key, "components") ? "" : key, values.a, values.b);
        }
    }
}

static void compare_entities(comparer *c, bool derived)
{
    ARRAY_EACH(&c->entities, pair) {
        if (id_of(pair->a) == id_of(pair->b) && !world_value_equal(pair->a, pair->b)) {
            compare_members(c, pair, derived);
        }
    }
}

static world_difference place_of_row(const comparer *c, const char *name, const char *id, const value_pair *rows)
{
    world_difference place = {0};
    const char *colon = strchr(name, ':');
    if (strncmp(name, "behaviour:", strlen("behaviour:")) == 0 ||
        strncmp(name, "worldBehaviour:", strlen("worldBehaviour:")) == 0) {
        world_id owner = value_id(world_value_get(rows->a.bytes != NULL ? rows->a : rows->b, "entity"));
        if (owner != 0 && id_slot(owner) < c->entities.count) {
            const value_pair *pair = &c->entities.items[id_slot(owner)];
            place = place_of(id_of(pair->a) == owner ? pair->a : pair->b);
        }
        place.behaviour = colon + 1;
    }
    place.table = name;
    place.row = strtoull(id, NULL, 10);
    return place;
}

static void compare_table(comparer *c, const char *name, const value_pair *tables)
{
    if (strchr(name, '#') != NULL || world_value_shape(tables->a) == WORLD_ARRAY ||
        world_value_shape(tables->b) == WORLD_ARRAY) {
        compare(c, (world_difference){.table = name}, "", tables->a, tables->b);
        return;
    }
    world_item a = world_value_first(tables->a);
    world_item b = world_value_first(tables->b);
    value_pair rows;
    for (const char *id = take_member(&a, &b, &rows); id != NULL; id = take_member(&a, &b, &rows)) {
        compare(c, place_of_row(c, name, id, &rows), "", rows.a, rows.b);
    }
}

void state_file_diff(world *w, world_value a, world_value b, world_difference_visitor *visit, void *context)
{
    comparer c = {.world = w, .visit = visit, .context = context};
    c.declarations = world_value_get(world_value_get(a, "tables"), "world:schemas");
    pair_entities(&c, world_value_get(a, "entities"), world_value_get(b, "entities"));
    ARRAY_EACH(&c.entities, pair) {
        if (id_of(pair->a) != id_of(pair->b)) {
            compare(&c, place_of(pair->a), "", pair->a, (world_value){0});
            compare(&c, place_of(pair->b), "", (world_value){0}, pair->b);
        }
    }
    compare_entities(&c, false);
    world_item tables_a = world_value_first(world_value_get(a, "tables"));
    world_item tables_b = world_value_first(world_value_get(b, "tables"));
    value_pair tables;
    for (const char *name; (name = take_member(&tables_a, &tables_b, &tables)) != NULL;) {
        compare_table(&c, name, &tables);
    }
    compare_entities(&c, true);
    array_free(&c.entities);
    world_buffer_free(&c.property);
}
