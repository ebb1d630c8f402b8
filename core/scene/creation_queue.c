// Creations that wait for the start of the next tick. They are rows of a table, so a snapshot keeps them.

#include "scene/create.h"

enum { QUEUE_ORDER, QUEUE_PARAMS, QUEUE_HANDLER, QUEUE_ARGUMENT };

static const world_field queue_fields[] = {
    [QUEUE_ORDER] = {.name = "order", .type = WORLD_U32, .read_only = true},
    [QUEUE_PARAMS] = {.name = "params", .type = WORLD_VALUE, .read_only = true},
    [QUEUE_HANDLER] = {.name = "handler", .type = WORLD_STRING, .read_only = true},
    [QUEUE_ARGUMENT] = {.name = "argument", .type = WORLD_VALUE, .read_only = true},
};

// A row taken out of the table, with references of its own.
typedef struct request {
    uint64_t order; // then the slot, which makes the order total whatever a snapshot holds
    blob *fields[WORLD_COUNT(queue_fields)];
} request;

static const world_field failure_data[] = {
    {"key", WORLD_VALUE, "If one was given."},
    {"kind", WORLD_VALUE, "If one was given."},
    EVENT_FAILURE_FIELDS,
};

static const event_def failed_event = {"entity:failed", "A creation that game code queued has failed.",
                                       WORLD_FIELDS(failure_data)};

void creation_queue_install(world *w, scene *self)
{
    static const world_schema_def def = {.name = "world:creations", .fields = WORLD_FIELDS(queue_fields)};
    self->queue = store_add_table(&w->store, &def, NULL);
    events_declare(w, &failed_event);
}

static bool enqueue(world *w, world_value params, const char *handler, world_value argument)
{
    world_schema *queue = scene_of(w)->queue;
    uint32_t order = (uint32_t)queue->count;
    size_t slot = table_add(queue->table, &w->error);
    if (slot != NO_SLOT) {
        column_write(&queue->columns[QUEUE_ORDER], slot, &order);
        column_write_value(&queue->columns[QUEUE_PARAMS], slot, params);
        column_write_text(&queue->columns[QUEUE_HANDLER], slot, handler);
        column_write_value(&queue->columns[QUEUE_ARGUMENT], slot, argument);
    }
    return slot != NO_SLOT;
}

bool world_request_create(world *w, const world_entity_def *def, const char *handler, world_value argument)
{
    creation_scratch scratch = {0};
    world_writer written = {0};
    world_writer sorted[2] = {0};
    creation wanted;
    bool queued = runtime_may_write(w) && (handler == NULL || events_check_handler(w, handler)) &&
                  creation_from_def(w, def != NULL ? def : &(world_entity_def){0}, &scratch, &wanted);
    if (queued) {
        creation_write(&wanted, &written);
        world_value params = world_writer_value(&written);
        queued = runtime_accept_value(w, &params, &sorted[0]) && runtime_accept_value(w, &argument, &sorted[1]) &&
                 enqueue(w, params, handler, argument);
    }
    creation_scratch_free(&scratch);
    world_writer_free(&written);
    world_writer_free(&sorted[0]);
    world_writer_free(&sorted[1]);
    return queued;
}

static void write_failure(world *w, world_value params, world_writer *data)
{
    world_write_value(data, "key", world_value_get(params, "key"));
    world_write_value(data, "kind", world_value_get(params, "kind"));
    world_write_text(data, "reason", world_reason_name(w->error.reason));
    world_write_text(data, "message", w->error.message);
}

// With no entity, the world's error says why.
static void report(world *w, const request *queued, world_entity entity)
{
    world_value params = blob_value(queued->fields[QUEUE_PARAMS]);
    world_writer data = {0};
    world_write_object(&data, NULL);
    if (entity != 0) {
        describe_identity(w, entity, &data);
    } else {
        write_failure(w, params, &data);
    }
    world_write_end(&data);
    world_writer told = {0};
    if (entity == 0 && events_begin(w, &failed_event, &told)) {
        write_failure(w, params, &told);
        events_finish(w, &failed_event, &told);
    }
    if (queued->fields[QUEUE_HANDLER] != NULL) {
        events_call_handler(w, blob_text(queued->fields[QUEUE_HANDLER]),
                            entity != 0 ? entity_created_event.name : failed_event.name, world_writer_value(&data),
                            blob_value(queued->fields[QUEUE_ARGUMENT]));
    }
    world_writer_free(&data);
}

static void fulfil(world *w, const request *queued)
{
    creation wanted;
    bool is_sound = creation_from_value(w, blob_value(queued->fields[QUEUE_PARAMS]), &wanted);
    world_entity entity = is_sound ? creation_run(w, &wanted) : 0;
    if (entity == 0) {
        world_log(w, WORLD_WARNING, "scene", "a queued creation failed: %s", w->error.message);
    }
    report(w, queued, entity);
}

static void cancel_unless_persistent(world *w, const request *queued)
{
    world_value params = blob_value(queued->fields[QUEUE_PARAMS]);
    if (world_value_boolean(world_value_get(params, "persistent"))) {
        enqueue(w, params, blob_text(queued->fields[QUEUE_HANDLER]), blob_value(queued->fields[QUEUE_ARGUMENT]));
    } else {
        world_fail(w, WORLD_UNAVAILABLE, "the level that it was asked for in has gone");
        report(w, queued, 0);
    }
}

static int compare_requests(const void *a, const void *b)
{
    uint64_t first = ((const request *)a)->order;
    uint64_t second = ((const request *)b)->order;
    return (first > second) - (first < second);
}

// The table is emptied first, so that what factories and handlers queue waits for the next tick.
static void drain(world *w, scene *self, void (*handle)(world *, const request *))
{
    ARRAY(request) due = {0};
    const column *fields = self->queue->columns;
    EACH_ROW(self->queue, slot) {
        request taken = {(uint64_t)COLUMN_GET(&fields[QUEUE_ORDER], uint32_t, slot) << ID_SLOT_BITS | slot};
        for (size_t field = QUEUE_PARAMS; field <= QUEUE_ARGUMENT; field++) {
            taken.fields[field] = COLUMN_GET(&fields[field], blob *, slot);
            blob_retain(taken.fields[field]);
        }
        array_push(&due, taken);
        table_remove_slot(self->queue->table, slot);
    }
    array_sort(&due, compare_requests);
    ARRAY_EACH(&due, queued) {
        handle(w, queued);
        for (size_t field = QUEUE_PARAMS; field <= QUEUE_ARGUMENT; field++) {
            blob_release(queued->fields[field]);
        }
    }
    array_free(&due);
}

void creation_queue_flush(world *w, scene *self)
{
    drain(w, self, fulfil);
}

void creation_queue_end_level(world *w, scene *self)
{
    drain(w, self, cancel_unless_persistent);
}
