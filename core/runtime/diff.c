// Compares two snapshots a page at a time: masks say which slots differ, and only those are turned into values.

#include <world/diff.h>

#include "base/bytes.h"
#include "runtime/diff_plan.h"
#include "runtime/diff_values.h"
#include "runtime/runtime.h"
#include "store/field.h"

typedef struct differ {
    const world_diff_def *def;
    const diff_schema *entities;
    world_writer values[SIDES];
    world_buffer property;
    bool stopped;
} differ;

// Reading

static const uint8_t *element_at(const diff_column *pair, size_t side, size_t slot)
{
    if (pair->sides[side] == NULL && pair->initial != NULL) {
        return pair->initial->bytes;
    }
    const uint8_t *page = frozen_page_at(pair->sides[side], slot / PAGE_SLOTS);
    return page != NULL ? page + slot % PAGE_SLOTS * type_infos[pair->type].size_bytes : column_zero_page;
}

static uint64_t word_at(const diff_column *mask, size_t side, size_t page)
{
    return bytes_load_u64(element_at(mask, side, page));
}

static const blob *handle_at(const diff_column *pair, size_t side, size_t slot)
{
    return *(blob *const *)element_at(pair, side, slot);
}

static const diff_schema *table_of(const differ *d, const diff_schema *schema)
{
    return schema->is_component ? d->entities : schema;
}

static uint32_t generation_at(const diff_schema *rows, size_t side, size_t slot)
{
    return bytes_load_u32(element_at(&rows->generation, side, slot));
}

static world_id id_at(const diff_schema *rows, size_t side, size_t slot)
{
    return ((uint64_t)generation_at(rows, side, slot) << ID_SLOT_BITS) + slot + 1;
}

static const diff_column *find_field(const diff_schema *schema, const char *name, world_type type)
{
    ARRAY_EACH(&schema->fields, pair) {
        if (pair->type == type && text_equal(pair->name, name)) {
            return pair;
        }
    }
    return NULL;
}

// Finding

static bool is_default_on_one_side(const diff_column *pair)
{
    return (pair->sides[0] == NULL || pair->sides[1] == NULL) && pair->initial != NULL;
}

static const frozen_group *group_at(const diff_column *pair, size_t side, size_t group)
{
    const frozen_column *frozen = pair->sides[side];
    return frozen != NULL && group < frozen->groups.count ? frozen->groups.items[group] : NULL;
}

static bool shares_group(const diff_column *pair, size_t group)
{
    return group_at(pair, 0, group) == group_at(pair, 1, group) && !is_default_on_one_side(pair);
}

// Which of `among`, the slots of a page, hold different elements.
static uint64_t differing_slots(const diff_column *pair, size_t page, uint64_t among)
{
    const void *a = frozen_page_at(pair->sides[0], page);
    const void *b = frozen_page_at(pair->sides[1], page);
    size_t size = type_infos[pair->type].size_bytes;
    if ((a == b && !is_default_on_one_side(pair)) || (a != NULL && b != NULL && memcmp(a, b, size * PAGE_SLOTS) == 0)) {
        return 0;
    }
    uint64_t differing = 0;
    EACH_BIT(among, i) {
        size_t slot = page * PAGE_SLOTS + i;
        bool same = type_infos[pair->type].is_handle
                        ? blob_equal(handle_at(pair, 0, slot), handle_at(pair, 1, slot))
                        : memcmp(element_at(pair, 0, slot), element_at(pair, 1, slot), size) == 0;
        differing |= same ? 0 : bit_of(i);
    }
    return differing;
}

// The slots of a page that hold the very same row, or entity, on both sides.
static uint64_t common_rows(const diff_schema *rows, size_t page)
{
    uint64_t both = word_at(&rows->present, 0, page) & word_at(&rows->present, 1, page);
    return both & ~differing_slots(&rows->generation, page, both);
}

// Showing

static void write_element(const diff_column *pair, size_t side, size_t slot, world_writer *writer, const char *key)
{
    world_field undeclared = {.type = pair->type == WORLD_ENUM ? WORLD_U32 : pair->type};
    const world_field *field = pair->field != NULL ? pair->field : &undeclared;
    world_datum datum = field_datum_at(field->type, element_at(pair, side, slot));
    field_write(field, &datum, writer, key);
}

static void write_row(const diff_schema *schema, size_t side, size_t slot, world_writer *writer)
{
    if (schema->free_form && schema->fields.count == 1) {
        write_element(&schema->fields.items[0], side, slot, writer, NULL);
        return;
    }
    world_write_object(writer, NULL);
    ARRAY_EACH(&schema->fields, pair) {
        // A field that is zero everywhere has no column. Leaving out every zero keeps a row from depending on others.
        if (memcmp(element_at(pair, side, slot), column_zero_page, type_infos[pair->type].size_bytes) != 0) {
            write_element(pair, side, slot, writer, pair->name);
        }
    }
    world_write_end(writer);
}

static const char *label_of(const differ *d, const char *field, size_t side, world_entity entity)
{
    const diff_column *pair = find_field(d->entities, field, WORLD_STRING);
    bool is_there = pair != NULL && entity != 0 && id_at(d->entities, side, id_slot(entity)) == entity;
    const char *text = is_there ? blob_text(handle_at(pair, side, id_slot(entity))) : "";
    return text[0] != 0 ? text : NULL;
}

// Says whose row this is, and begins the property. False if it is not wanted.
static bool locate(differ *d, const diff_schema *schema, size_t side, size_t slot, world_difference *difference)
{
    *difference = (world_difference){.behaviour = schema->behaviour};
    world_id id = id_at(table_of(d, schema), side, slot);
    if (table_of(d, schema) == d->entities) {
        difference->entity = id;
    } else {
        const diff_column *owner = schema->behaviour != NULL ? find_field(schema, "entity", WORLD_ENTITY) : NULL;
        difference->entity = owner != NULL ? bytes_load_u64(element_at(owner, side, slot)) : 0;
        difference->table = schema->name;
        difference->row = id;
    }
    difference->key = label_of(d, "key", side, difference->entity);
    difference->name = label_of(d, "name", side, difference->entity);
    d->property.size = 0;
    world_buffer_print(&d->property, "%s", schema->is_component ? schema->name : "");
    world_writer_clear(&d->values[0]);
    world_writer_clear(&d->values[1]);
    return !d->stopped && (d->def->entity == 0 || d->def->entity == difference->entity);
}

static void report(differ *d, world_difference *difference, bool look_inside)
{
    difference->property = world_buffer_text(&d->property);
    difference->a = d->values[0].buffer.size > 0 ? world_writer_value(&d->values[0]) : (world_value){0};
    difference->b = d->values[1].buffer.size > 0 ? world_writer_value(&d->values[1]) : (world_value){0};
    d->stopped = look_inside ? !diff_values(difference, d->def->visit, d->def->context)
                             : !d->def->visit(difference, d->def->context);
}

// A behaviour's field "state:phase" is written "state.phase".
static void add_field_name(differ *d, const diff_schema *schema, const char *name)
{
    const char *colon = schema->is_component ? NULL : strchr(name, ':');
    if (colon != NULL) {
        world_buffer_print(&d->property, "%.*s.%s", (int)(colon - name), name, colon + 1);
    } else if (!schema->free_form) {
        world_buffer_print(&d->property, "%s%s", d->property.size > 0 ? "." : "", name);
    }
}

static void report_field(differ *d, const diff_schema *schema, const diff_column *pair, size_t slot)
{
    world_difference difference;
    const char *lanes = type_lane_names(pair->type);
    if (lanes[0] == 0 && locate(d, schema, 0, slot, &difference)) {
        add_field_name(d, schema, pair->name);
        write_element(pair, 0, slot, &d->values[0], NULL);
        write_element(pair, 1, slot, &d->values[1], NULL);
        report(d, &difference, pair->type == WORLD_VALUE);
    }
    for (size_t lane = 0; lanes[lane] != 0; lane++) {
        const float *a = (const float *)element_at(pair, 0, slot) + lane;
        const float *b = (const float *)element_at(pair, 1, slot) + lane;
        if (bytes_load_u32(a) != bytes_load_u32(b) && locate(d, schema, 0, slot, &difference)) {
            add_field_name(d, schema, pair->name);
            world_buffer_print(&d->property, ".%c", lanes[lane]);
            world_write_float(&d->values[0], NULL, *a);
            world_write_float(&d->values[1], NULL, *b);
            report(d, &difference, false);
        }
    }
}

// The three passes, each over one page

typedef void page_pass(differ *d, const diff_schema *schema, size_t page, uint64_t wanted);

static void compare_presence(differ *d, const diff_schema *schema, size_t page, uint64_t wanted)
{
    uint64_t present[SIDES] = {word_at(&schema->present, 0, page), word_at(&schema->present, 1, page)};
    uint64_t common = common_rows(table_of(d, schema), page);
    uint64_t lone = schema->is_component ? (present[0] ^ present[1]) & common : (present[0] | present[1]) & ~common;
    EACH_BIT(lone &wanted, i) {
        for (size_t side = 0; side < SIDES; side++) {
            world_difference difference;
            if ((present[side] & bit_of(i)) != 0 && locate(d, schema, side, page * PAGE_SLOTS + i, &difference)) {
                write_row(schema, side, page * PAGE_SLOTS + i, &d->values[side]);
                report(d, &difference, false);
            }
        }
    }
}

static void compare_fields(differ *d, const diff_schema *schema, size_t page, uint64_t wanted)
{
    wanted &= word_at(&schema->present, 0, page) & word_at(&schema->present, 1, page);
    wanted &= common_rows(table_of(d, schema), page);
    uint64_t differing = 0;
    ARRAY_EACH(&schema->fields, pair) {
        differing |= differing_slots(pair, page, wanted & ~differing);
    }
    EACH_BIT(differing, i) {
        for (size_t field = 0; field < schema->fields.count && !d->stopped; field++) {
            if (differing_slots(&schema->fields.items[field], page, bit_of(i)) != 0) {
                report_field(d, schema, &schema->fields.items[field], page * PAGE_SLOTS + i);
            }
        }
    }
}

// Only for slots that are empty on both sides: for the others, the rows have told already.
static void compare_allocation(differ *d, const diff_schema *rows, size_t page, uint64_t wanted)
{
    wanted &= ~word_at(&rows->present, 0, page) & ~word_at(&rows->present, 1, page);
    uint64_t generations = differing_slots(&rows->generation, page, wanted);
    uint64_t freed = (word_at(&rows->freed, 0, page) ^ word_at(&rows->freed, 1, page)) & wanted;
    EACH_BIT(generations | freed, i) {
        size_t slot = page * PAGE_SLOTS + i;
        bool is_generation = (generations & bit_of(i)) != 0;
        for (size_t side = 0; side < SIDES; side++) {
            world_writer_clear(&d->values[side]);
            if (is_generation) {
                world_write_number(&d->values[side], NULL, generation_at(rows, side, slot));
            } else {
                world_write_boolean(&d->values[side], NULL, (word_at(&rows->freed, side, page) & bit_of(i)) != 0);
            }
        }
        d->property.size = 0;
        world_buffer_print(&d->property, "#%s[%zu]", is_generation ? "generation" : "freed", slot);
        if (!d->stopped) {
            report(d, &(world_difference){.table = rows->name}, false);
        }
    }
}

// One page of a mask covers one group of the other columns.
static bool is_group_shared(const differ *d, const diff_schema *schema, size_t group)
{
    const diff_column *masks[] = {&schema->present, &schema->freed};
    for (size_t i = 0; i < WORLD_COUNT(masks); i++) {
        if (frozen_page_at(masks[i]->sides[0], group) != frozen_page_at(masks[i]->sides[1], group)) {
            return false;
        }
    }
    bool has_rows = frozen_page_at(schema->present.sides[0], group) != NULL;
    for (size_t i = 0; has_rows && i < schema->fields.count; i++) {
        if (!shares_group(&schema->fields.items[i], group)) {
            return false;
        }
    }
    return shares_group(&table_of(d, schema)->generation, group);
}

static size_t count_groups(const diff_schema *schema)
{
    size_t groups = 0;
    for (size_t side = 0; side < SIDES; side++) {
        const frozen_column *present = schema->present.sides[side];
        const frozen_column *generation = schema->generation.sides[side];
        size_t with_rows = present != NULL ? present->groups.count * GROUP_PAGES : 0;
        size_t ever_used = generation != NULL ? generation->groups.count : 0;
        groups = with_rows > groups ? with_rows : groups;
        groups = ever_used > groups ? ever_used : groups;
    }
    return groups;
}

static void run_pass(differ *d, const diff_schema *schema, page_pass *pass)
{
    world_entity only = d->def->entity;
    if (only != 0 && schema->behaviour == NULL) {
        if (table_of(d, schema) == d->entities) {
            pass(d, schema, id_slot(only) / PAGE_SLOTS, bit_of(id_slot(only)));
        }
        return;
    }
    for (size_t group = 0, end = count_groups(schema); group < end && !d->stopped; group++) {
        size_t pages = is_group_shared(d, schema, group) ? 0 : GROUP_PAGES;
        for (size_t page = 0; page < pages && !d->stopped; page++) {
            pass(d, schema, group * GROUP_PAGES + page, UINT64_MAX);
        }
    }
}

bool world_diff(const world *w, const world_snapshot *a, const world_snapshot *b, const world_diff_def *def)
{
    diff_plan plan;
    diff_plan_make(&plan, &w->store, a, b);
    differ d = {.def = def, .entities = &plan.schemas.items[0]};
    ARRAY_EACH(&plan.schemas, schema) {
        run_pass(&d, schema, compare_presence);
        run_pass(&d, schema, compare_fields);
    }
    ARRAY_EACH(&plan.schemas, schema) {
        if (!schema->is_component && def->entity == 0) {
            run_pass(&d, schema, compare_allocation);
        }
    }
    world_writer_free(&d.values[0]);
    world_writer_free(&d.values[1]);
    world_buffer_free(&d.property);
    diff_plan_free(&plan);
    return !d.stopped;
}
