#include "server/offline/history/portrait.h"

#include <math.h>
#include <stdio.h>

#include "store/field.h"

enum { ADDRESS_BYTES = 2 * WORLD_MAX_NAME_BYTES + 16 };

typedef struct source {
    part_kind kind;
    const char *name;
    const world_schema *schema;
    world_id row;
} source;

typedef ARRAY(source) source_list;

typedef struct address {
    char text[ADDRESS_BYTES];
} address;

// Addresses

bool portrait_is_within(const char *inner, const char *whole)
{
    size_t size = strlen(whole);
    return size == 0 ||
           (strncmp(inner, whole, size) == 0 && (inner[size] == 0 || inner[size] == '.' || inner[size] == '['));
}

static bool overlaps(const char *a, const char *b)
{
    return portrait_is_within(a, b) || portrait_is_within(b, a);
}

// False for a field that only the engine cares about.
static bool address_of(const source *from, size_t field, address *out)
{
    const char *name = from->schema->def.fields.items[field].name;
    if (from->kind == PART_OWN || from->schema->free_form) {
        snprintf(out->text, sizeof out->text, "%s", from->kind == PART_OWN ? name : from->name);
        return true;
    }
    snprintf(out->text, sizeof out->text, "%s.%s", from->name, name);
    char *colon = from->kind == PART_BEHAVIOUR ? strchr(out->text + strlen(from->name), ':') : NULL;
    if (colon != NULL) {
        *colon = '.';
    }
    return from->kind != PART_BEHAVIOUR || (field != BEHAVIOUR_ENTITY && field != BEHAVIOUR_FROM_LEVEL);
}

// The lane of the field that the property names, plus 1; or 0.
static size_t lane_named(const char *property, const char *field_address, world_type type)
{
    if (!portrait_is_within(property, field_address)) {
        return 0;
    }
    const char *rest = property + strlen(field_address);
    const char *lanes = type_lane_names(type);
    const char *lane = rest[0] == '.' && strlen(rest) == 2 ? strchr(lanes, rest[1]) : NULL;
    return lane != NULL ? (size_t)(lane - lanes) + 1 : 0;
}

// The parts that the property touches: of an entity, or for 0 all that one could have.
static source_list list_sources(world *w, world_entity entity, const char *property)
{
    source_list found = {0};
    array_push(&found, (source){PART_OWN, "", w->store.entities->rows, entity});
    ARRAY_EACH(&w->store.components, each) {
        const world_schema *schema = *each;
        if ((entity == 0 || (schema->count > 0 && schema_has(schema, id_slot(entity)))) && !schema_is_retired(schema) &&
            (!schema->def.internal || property[0] != 0) && overlaps(schema->def.name, property)) {
            array_push(&found, (source){PART_COMPONENT, schema->def.name, schema, entity});
        }
    }
    ARRAY_EACH(&w->behaviours.kinds.entries, entry) {
        const behaviour_kind *kind = entry->item;
        if (!overlaps(kind->def.name, property)) {
            continue;
        }
        if (entity == 0) {
            array_push(&found, (source){PART_BEHAVIOUR, kind->def.name, kind->rows[SCOPE_ENTITY]});
            continue;
        }
        for (world_instance each = behaviour_find(kind, entity, 0); each.id != 0;
             each = behaviour_find(kind, entity, id_slot(each.id) + 1)) {
            array_push(&found, (source){PART_BEHAVIOUR, kind->def.name, each.schema, each.id});
        }
    }
    return found;
}

static bool has_property(const source *from, const char *property)
{
    bool found = from->kind != PART_OWN && portrait_is_within(from->name, property);
    for (size_t i = 0; !found && i < from->schema->def.fields.count; i++) {
        address field;
        world_type type = from->schema->columns[i].type;
        found = address_of(from, i, &field) &&
                (portrait_is_within(field.text, property) || lane_named(property, field.text, type) != 0 ||
                 (type == WORLD_VALUE && portrait_is_within(property, field.text)));
    }
    return found;
}

// One who leaves out the component, as in "position.y", is nearer than any misspelling.
static void offer(text_guess *guess, const char *candidate, const char **completed)
{
    size_t size = strlen(candidate);
    size_t wanted = strlen(guess->wanted);
    if (*completed == NULL && size > wanted && candidate[size - wanted - 1] == '.' &&
        text_equal(candidate + size - wanted, guess->wanted)) {
        *completed = candidate;
    }
    text_guess_offer(guess, candidate);
}

static void offer_addresses(const source *from, text_guess *guess, const char **completed, arena *memory)
{
    offer(guess, from->name, completed);
    for (size_t i = 0; i < from->schema->def.fields.count; i++) {
        address field;
        if (!address_of(from, i, &field)) {
            continue;
        }
        offer(guess, arena_copy_text(memory, field.text), completed);
        size_t size = strlen(field.text);
        for (const char *lane = type_lane_names(from->schema->columns[i].type); *lane != 0; lane++) {
            snprintf(field.text + size, sizeof field.text - size, ".%c", *lane);
            offer(guess, arena_copy_text(memory, field.text), completed);
        }
    }
}

bool portrait_check_property(world *w, const char *property, world_error *error)
{
    source_list all = list_sources(w, 0, property);
    bool known = false;
    ARRAY_EACH(&all, each) {
        known = known || has_property(each, property);
    }
    array_free(&all);
    if (known) {
        return true;
    }
    arena memory = {0};
    text_guess guess = {.wanted = property};
    const char *completed = NULL;
    all = list_sources(w, 0, "");
    ARRAY_EACH(&all, each) {
        offer_addresses(each, &guess, &completed, &memory);
    }
    guess.nearest = completed != NULL ? completed : guess.nearest;
    world_error_set(error, WORLD_NOT_FOUND, "unknown property \"%.100s\"", property);
    text_guess_suggest(&guess, error);
    array_free(&all);
    arena_free(&memory);
    return false;
}

// Portraits

// Until the tick's end a number may be one that JSON lacks, and that is often the very bug. A zero's sign never is.
static void write_real(world_writer *writer, double number, bool is_float)
{
    number = number == 0 ? 0 : number;
    if (!isfinite(number)) {
        world_write_text(writer, NULL, isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity");
    } else if (is_float) {
        world_write_float(writer, NULL, (float)number);
    } else {
        world_write_number(writer, NULL, number);
    }
}

static void write_datum(world_writer *writer, const world_field *field, const world_datum *datum, size_t lane)
{
    size_t lanes = type_infos[field->type].float_lanes;
    if (lane > 0) {
        write_real(writer, datum->lanes[lane - 1], true);
    } else if (lanes > 1) {
        world_write_array(writer, NULL);
        for (size_t i = 0; i < lanes; i++) {
            write_real(writer, datum->lanes[i], true);
        }
        world_write_end(writer);
    } else if (field->type == WORLD_F32 || field->type == WORLD_F64) {
        write_real(writer, datum->number, field->type == WORLD_F32);
    } else {
        field_write(field, datum, writer, NULL);
    }
}

static portrait_field take_field(portrait *self, const source *from, size_t index, const char *field_address,
                                 const char *property)
{
    const world_field *field = &from->schema->def.fields.items[index];
    const column *values = &from->schema->columns[index];
    size_t slot = id_slot(from->row);
    size_t lane = lane_named(property, field_address, field->type);
    world_datum datum = field_datum(values, slot);
    world_writer_clear(&self->scratch);
    write_datum(&self->scratch, field, &datum, lane);
    bool holds_entity = field->type == WORLD_ENTITY && datum.entity != 0;
    return (portrait_field){
        .address = arena_copy_text(&self->memory, lane > 0 ? property : field_address),
        .value = arena_copy_value(&self->memory, world_writer_value(&self->scratch)),
        .label = holds_entity ? arena_copy_text(&self->memory, entity_label_of(from->schema->store, datum.entity).text)
                              : NULL,
        .is_default = memcmp(column_at(values, slot), from->schema->initial[index].bytes, values->element_bytes) == 0,
        .is_free_form = field->type == WORLD_VALUE && from->kind != PART_OWN,
    };
}

void portrait_take(portrait *self, world *w, world_entity entity, const char *property)
{
    self->parts.count = 0;
    arena_clear(&self->memory);
    source_list sources = list_sources(w, entity, property);
    ARRAY_EACH(&sources, from) {
        size_t count = from->schema->def.fields.count;
        portrait_part part = {from->kind, arena_copy_text(&self->memory, from->name), from->row,
                              .is_whole = from->kind != PART_OWN && portrait_is_within(from->name, property),
                              .fields = arena_allocate(&self->memory, count * sizeof(portrait_field))};
        for (size_t i = 0; i < count; i++) {
            address field;
            if (address_of(from, i, &field) && overlaps(field.text, property)) {
                part.fields[part.field_count++] = take_field(self, from, i, field.text, property);
            }
        }
        array_push(&self->parts, part);
    }
    array_free(&sources);
}

void portrait_free(portrait *self)
{
    array_free(&self->parts);
    arena_free(&self->memory);
    world_writer_free(&self->scratch);
}

// Sketches. Stamps alone would not do: they are a page's, and a system may write through a pointer long after it
// stamped.

static inline uint64_t read_cell(const portrait_cell *cell)
{
    const uint8_t *at = (const uint8_t *)column_page(cell->values, cell->page) + cell->offset;
    if (cell->values->type == WORLD_STRING || cell->values->type == WORLD_VALUE) {
        const blob *handle = *(const blob *const *)(const void *)at;
        return handle != NULL ? handle->digest : 0;
    }
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
    return word;
}

static void add_cells(portrait_sketch *self, const source *from)
{
    size_t slot = id_slot(from->row);
    // A part without fields must count too. This cell tells parts apart by its column, and is always zero.
    array_push(&self->cells, (portrait_cell){&from->schema->mask, COLUMN_MAX_PAGES});
    for (size_t i = 0; i < from->schema->def.fields.count; i++) {
        const column *values = &from->schema->columns[i];
        size_t first = slot % PAGE_SLOTS * values->element_bytes;
        for (size_t at = first - first % sizeof(uint64_t); at < first + values->element_bytes; at += sizeof(uint64_t)) {
            portrait_cell cell = {values, slot / PAGE_SLOTS, at};
            cell.contents = read_cell(&cell);
            array_push(&self->cells, cell);
        }
    }
}

static bool redraw(portrait_sketch *self, world *w, world_entity entity, const char *property)
{
    portrait_sketch fresh = {.structure_epoch = w->store.structure_epoch, .schema_epoch = w->store.schema_epoch};
    fresh.settled_at = self->settled_at;
    array_reserve(&fresh.cells, self->cells.count);
    source_list sources = list_sources(w, entity, property);
    ARRAY_EACH(&sources, from) {
        add_cells(&fresh, from);
    }
    bool same = fresh.schema_epoch == self->schema_epoch && fresh.cells.count == self->cells.count &&
                self->cells.count > 0 &&
                memcmp(fresh.cells.items, self->cells.items, fresh.cells.count * sizeof(portrait_cell)) == 0;
    array_free(&sources);
    array_free(&self->cells);
    *self = fresh;
    return !same;
}

bool portrait_sketch_update(portrait_sketch *self, world *w, world_entity entity, const char *property)
{
    if (self->cells.count == 0 || self->structure_epoch != w->store.structure_epoch ||
        self->schema_epoch != w->store.schema_epoch) {
        return redraw(self, w, entity, property);
    }
    bool changed = false;
    for (portrait_cell *cell = self->cells.items, *end = cell + self->cells.count; cell < end; cell++) {
        if (cell->values->stamp < self->settled_at) {
            continue;
        }
        uint64_t contents = read_cell(cell);
        if (contents != cell->contents) {
            cell->contents = contents;
            changed = true;
        }
    }
    return changed;
}
