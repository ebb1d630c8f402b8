// Whenever the running code changes, the pages stamped meanwhile are compared with a copy of the state.

#include "replays/check/trace.h"

#include "base/memory.h"
#include "runtime/runtime.h"
#include "store/field.h"

static column *copy_of(tracer *self, const column *values)
{
    uint64_t key = values->key + values->type;
    if (map_get(&self->places, key) == 0) {
        column *copy = memory_allocate(sizeof *copy);
        self->copies_clock = 1;
        column_init(copy, "", values->type, &self->copies_clock);
        array_push(&self->copies, copy);
        map_set(&self->places, key, self->copies.count);
    }
    return self->copies.items[map_get(&self->places, key) - 1];
}

static bool is_engine_work(const world_cause *cause)
{
    return cause->kind == WORLD_CAUSE_DELETION || cause->kind == WORLD_CAUSE_FACTORY;
}

// Creating and deleting are put down to whoever asked for them.
static void put_writer(tracer *self, const world *w)
{
    size_t depth = self->causes.count;
    while (depth > 1 && is_engine_work(self->causes.items[depth - 1].cause)) {
        depth--;
    }
    world_buffer text = {0};
    if (depth > 0) {
        culprit_describe(w, self->causes.items[depth - 1].cause, &text);
    }
    bytes_put_varint(&self->bytes, TRACE_WRITER);
    bytes_put_varint(&self->bytes, self->turn);
    bytes_put_text(&self->bytes, depth > 0 ? world_buffer_text(&text) : self->idle_writer);
    world_buffer_free(&text);
    self->named_writer = true;
}

// A row that has just gone is known only to the copies.
static const column *holder_of(tracer *self, const column *values, bool is_gone)
{
    return is_gone ? copy_of(self, values) : values;
}

static world_entity owner_of(tracer *self, const world *w, const world_schema *schema, size_t slot)
{
    if (schema == NULL || (schema->table != w->store.entities && schema->declarer == NULL)) {
        return 0;
    }
    bool is_gone = !schema_has(schema->table->rows, slot);
    if (schema->table != w->store.entities) {
        return COLUMN_GET(holder_of(self, &schema->columns[BEHAVIOUR_ENTITY], is_gone), world_entity, slot);
    }
    uint64_t generation = COLUMN_GET(holder_of(self, &schema->table->generations, is_gone), uint32_t, slot);
    return (generation << ID_SLOT_BITS) + slot + 1;
}

static const char *name_of(tracer *self, const world *w, world_entity entity)
{
    size_t slot = id_slot(entity);
    bool is_gone = !schema_has(w->store.entities->rows, slot);
    const char *key = column_text(holder_of(self, entity_column(&w->store, ENTITY_KEY), is_gone), slot);
    return key[0] != 0 ? key : column_text(holder_of(self, entity_column(&w->store, ENTITY_NAME), is_gone), slot);
}

static void put_row(tracer *self, const world *w, const world_schema *schema, size_t slot)
{
    world_entity entity = owner_of(self, w, schema, slot);
    const char *name = entity != 0 ? name_of(self, w, entity) : "";
    bytes_put_varint(&self->bytes, TRACE_CHANGE);
    bytes_put_varint(&self->bytes, slot);
    bytes_put_varint(&self->bytes, entity);
    bytes_put_text(&self->bytes, name);
}

static void put_written_value(tracer *self)
{
    bytes_put_varint(&self->bytes, self->value.buffer.size);
    world_buffer_append(&self->bytes, self->value.buffer.bytes, self->value.buffer.size);
    world_writer_clear(&self->value);
}

// `holder` is `values` or its copy.
static void put_value(tracer *self, const column *values, const column *holder, size_t slot)
{
    const world_schema *schema = values->schema;
    const world_field plain = {.type = values->type};
    world_datum datum = field_datum(holder, slot);
    field_write(schema != NULL ? &schema->def.fields.items[values - schema->columns] : &plain, &datum, &self->value,
                NULL);
    put_written_value(self);
}

// NULL unless the column is a schema's mask, which is its first member.
static const world_schema *schema_masked_by(const column *values)
{
    const char *suffix = values->schema == NULL ? strrchr(values->name, '#') : NULL;
    return suffix != NULL && text_equal(suffix, TRACE_PRESENCE) ? (const world_schema *)values : NULL;
}

static void put_change(tracer *self, const world *w, const column *values, const column *copy, size_t index)
{
    const world_schema *masked = schema_masked_by(values);
    if (masked == NULL) {
        put_row(self, w, values->schema, index);
        put_value(self, values, copy, index);
        put_value(self, values, values, index);
        return;
    }
    EACH_BIT(mask_word(values, index) ^ mask_word(copy, index), bit) {
        size_t slot = index * PAGE_SLOTS + bit;
        put_row(self, w, masked, slot);
        world_write_boolean(&self->value, NULL, mask_has(copy, slot));
        put_written_value(self);
        world_write_boolean(&self->value, NULL, mask_has(values, slot));
        put_written_value(self);
    }
}

static void trace_page(tracer *self, const world *w, const column *values, column *copy, size_t page)
{
    if (memcmp(column_page(values, page), column_page(copy, page), column_page_bytes(values)) == 0) {
        return;
    }
    bool named_property = false;
    for (size_t index = page * PAGE_SLOTS; index < (page + 1) * PAGE_SLOTS; index++) {
        const void *now = column_at(values, index);
        const void *before = column_at(copy, index);
        if (type_infos[values->type].is_handle ? blob_equal(*(blob *const *)now, *(blob *const *)before)
                                               : memcmp(now, before, values->element_bytes) == 0) {
            continue;
        }
        if (!self->named_writer) {
            put_writer(self, w);
        }
        if (!named_property) {
            bytes_put_varint(&self->bytes, TRACE_PROPERTY);
            bytes_put_text(&self->bytes, values->name);
            named_property = true;
        }
        put_change(self, w, values, copy, index);
        array_push(&self->outdated, (trace_cell){values, copy, index});
    }
}

// A `since` of 0 looks at every page, stamped or not.
static void trace_since(tracer *self, world *w, uint64_t since)
{
    self->turn++;
    self->named_writer = false;
    const column_list *used = store_columns_in_use(&w->store);
    ARRAY_EACH(used, each) {
        const column *values = *each;
        if (values->retired || (since > 0 && values->stamp <= since)) {
            continue;
        }
        column *copy = copy_of(self, values);
        if (since == 0) {
            for (size_t page = 0; page < values->page_limit || page < copy->page_limit; page++) {
                trace_page(self, w, values, copy, page);
            }
            continue;
        }
        for (size_t page = column_next_changed(values, since, 0); page != NO_SLOT;
             page = column_next_changed(values, since, page + 1)) {
            trace_page(self, w, values, copy, page);
        }
    }
    ARRAY_EACH(&self->outdated, cell) {
        column_write(cell->copy, cell->index, column_at(cell->values, cell->index));
    }
    self->outdated.count = 0;
    self->seen = store_observe(&w->store);
}

// Every page is too much to look at for each instance of a behaviour.
static bool looks_everywhere(const tracer *self, const world_cause *cause)
{
    return self->distrusts_stamps && cause->kind <= WORLD_CAUSE_REPAIR;
}

// The code that is entered next has its variables where this function had its own.
__attribute__((noinline)) static void fill_stack(uint8_t fill)
{
    enum { FILLED_BYTES = 4096 };
    uint8_t bytes[FILLED_BYTES];
    memset(bytes, fill, sizeof bytes);
    __asm__ volatile("" : : "r"(bytes) : "memory"); // or the compiler would drop the stores
}

static void move_mark(tracer *self)
{
    if (self->mark != NULL) {
        culprit_set_mark(self->mark, self->causes.count > 0 ? self->causes.items[self->causes.count - 1].cause : NULL);
    }
}

static void enter(world *w, const world_cause *cause, void *context)
{
    tracer *self = context;
    trace_since(self, w, looks_everywhere(self, cause) ? 0 : self->seen);
    array_push(&self->causes, (trace_cause){cause, self->seen});
    move_mark(self);
    if (self->stack_fill != 0) {
        fill_stack(self->stack_fill);
    }
}

// Code may go on writing through a pointer that it took before an inner cause ran, without a new stamp.
static void leave(world *w, const world_cause *cause, void *context)
{
    tracer *self = context;
    trace_since(self, w, looks_everywhere(self, cause) ? 0 : self->causes.items[self->causes.count - 1].entered);
    self->causes.count--;
    move_mark(self);
}

static void script_wrote(world *w, void *context)
{
    tracer *self = context;
    trace_since(self, w, self->seen);
}

void trace_catch_up(tracer *self, world *w, const char *writer)
{
    uint64_t turn = self->turn;
    self->idle_writer = writer;
    trace_since(self, w, 0);
    self->idle_writer = "code outside the tick";
    self->turn = turn;
}

void trace_follow(tracer *self, world *w, const char *writer)
{
    trace_catch_up(self, w, writer);
    world_set_probe(w, &(world_probe_def){enter, leave, script_wrote, self, .detailed = true});
}

void trace_clear(tracer *self)
{
    self->bytes.size = 0;
    self->turn = 0;
}
