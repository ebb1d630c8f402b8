#include "runtime/diff_plan.h"

#include "store/field.h"

static const char *after_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static diff_schema describe(const char *name, const world_schema *declared)
{
    diff_schema schema = {.name = name, .behaviour = after_prefix(name, "behaviour:")};
    schema.behaviour = schema.behaviour != NULL ? schema.behaviour : after_prefix(name, "worldBehaviour:");
    schema.is_component = declared != NULL ? schema_is_component(declared) : strchr(name, ':') == NULL;
    schema.free_form = declared != NULL && declared->free_form;
    if (text_equal(name, entity_schema.name)) {
        schema.rank = RANK_ENTITIES;
    } else if (schema.behaviour != NULL) {
        schema.rank = RANK_BEHAVIOUR;
    } else if (schema.is_component) {
        schema.rank = strchr(name, ':') == NULL ? RANK_COMPONENT : RANK_PRIVATE;
    } else {
        schema.rank = RANK_TABLE;
    }
    return schema;
}

static diff_schema *reach_schema(diff_plan *plan, map *places, const store *definitions, const char *name)
{
    uint64_t key = map_digest_text(name);
    if (map_get(places, key) == 0) {
        array_push(&plan->schemas, describe(name, registry_find(&definitions->schemas, name)));
        map_set(places, key, plan->schemas.count);
    }
    return &plan->schemas.items[map_get(places, key) - 1];
}

static void add_field(diff_schema *schema, const world_schema *declared, diff_column pair)
{
    size_t index = declared != NULL ? fields_find(declared->def.fields, pair.name, NULL) : NO_SLOT;
    if (index != NO_SLOT && declared->columns[index].type == pair.type) {
        pair.field = &declared->def.fields.items[index];
        pair.initial = &declared->initial[index];
    }
    array_push(&schema->fields, pair);
}

static void add_column(diff_plan *plan, map *places, const store *definitions, diff_column pair)
{
    const frozen_column *either = pair.sides[pair.sides[0] == NULL];
    char *name = arena_copy(&plan->names, either->name, strlen(either->name) + 1);
    bool is_field = strchr(name, '#') == NULL;
    char *joint = strrchr(name, is_field ? '.' : '#');
    if (joint == NULL) {
        return;
    }
    *joint = 0;
    pair.name = joint + 1;
    pair.type = either->type;
    diff_schema *schema = reach_schema(plan, places, definitions, name);
    if (is_field) {
        add_field(schema, registry_find(&definitions->schemas, name), pair);
    } else if (pair.type == WORLD_U64 && text_equal(pair.name, "present")) {
        schema->present = pair;
    } else if (pair.type == WORLD_U32 && text_equal(pair.name, "generation")) {
        schema->generation = pair;
    } else if (pair.type == WORLD_U64 && text_equal(pair.name, "freed")) {
        schema->freed = pair;
    }
}

// A field whose type has changed is two columns, each of which one side lacks.
static const frozen_column *counterpart(const world_snapshot *snapshot, const frozen_column *frozen)
{
    const frozen_column *other = snapshot_find(snapshot, frozen->key);
    return other != NULL && other->type == frozen->type ? other : NULL;
}

static int compare_schemas(const void *left, const void *right)
{
    const diff_schema *a = left;
    const diff_schema *b = right;
    return a->rank != b->rank ? (int)a->rank - (int)b->rank : strcmp(a->name, b->name);
}

static int compare_fields(const void *left, const void *right)
{
    const diff_column *a = left;
    const diff_column *b = right;
    return text_equal(a->name, b->name) ? (int)a->type - (int)b->type : strcmp(a->name, b->name);
}

void diff_plan_make(diff_plan *plan, const store *definitions, const world_snapshot *a, const world_snapshot *b)
{
    *plan = (diff_plan){0};
    map places = {0};
    reach_schema(plan, &places, definitions, entity_schema.name);
    ARRAY_EACH(&a->columns, each) {
        add_column(plan, &places, definitions, (diff_column){.sides = {*each, counterpart(b, *each)}});
    }
    ARRAY_EACH(&b->columns, each) {
        if (counterpart(a, *each) == NULL) {
            add_column(plan, &places, definitions, (diff_column){.sides = {NULL, *each}});
        }
    }
    map_free(&places);
    array_sort(&plan->schemas, compare_schemas);
    ARRAY_EACH(&plan->schemas, schema) {
        array_sort(&schema->fields, compare_fields);
    }
}

void diff_plan_free(diff_plan *plan)
{
    ARRAY_EACH(&plan->schemas, schema) {
        array_free(&schema->fields);
    }
    array_free(&plan->schemas);
    arena_free(&plan->names);
}
