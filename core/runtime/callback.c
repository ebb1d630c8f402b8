#include "runtime/callback.h"

#include <inttypes.h>

#include "runtime/owner.h"
#include "runtime/service.h"
#include "store/index.h"

static const char *table_name(world_instance owner)
{
    return owner.schema != NULL ? owner.schema->def.name : "";
}

void callback_take_turn(world *w, world_schema *rows, size_t slot)
{
    // The counter's row appears on first use, so that until then it adds nothing to the hash.
    world_schema *turns = w->events.turns;
    if (!schema_has(turns, 0)) {
        schema_add(turns, 0);
    }
    uint64_t order = ++COLUMN_EDIT(&turns->columns[0], uint64_t, 0);
    column_write(&rows->columns[CALLBACK_ORDER], slot, &order);
}

int callback_compare_turns(const void *a, const void *b)
{
    const callback_turn *first = a;
    const callback_turn *second = b;
    if (first->order != second->order) {
        return first->order < second->order ? -1 : 1;
    }
    return (first->id > second->id) - (first->id < second->id);
}

static bool check(world *w, const char *handler, world_value *argument, world_instance owner, world_writer *scratch)
{
    return runtime_may_write(w) &&
           (handler == NULL || events_check_handler(w, handler) || world_error_within(&w->error, "handler")) &&
           ((owner.schema == NULL && owner.id == 0) || owner_check(w, owner) ||
            world_error_within(&w->error, "owner")) &&
           (runtime_accept_value(w, argument, scratch) || world_error_within(&w->error, "argument"));
}

size_t callback_add(world *w, world_schema *rows, const char *handler, world_value argument, world_instance owner)
{
    world_writer scratch = {0};
    size_t slot = check(w, handler, &argument, owner, &scratch) ? table_add(rows->table, &w->error) : NO_SLOT;
    if (slot != NO_SLOT) {
        callback_take_turn(w, rows, slot);
        column_write_text(&rows->columns[CALLBACK_HANDLER], slot, handler);
        column_write_value(&rows->columns[CALLBACK_ARGUMENT], slot, argument);
        column_write(&rows->columns[CALLBACK_OWNER], slot, &owner.id);
        column_write_text(&rows->columns[CALLBACK_OWNER_TABLE], slot, table_name(owner));
    }
    world_writer_free(&scratch);
    return slot;
}

bool callback_remove(world *w, world_schema *rows, world_id id, const char *what)
{
    if (!runtime_may_write(w)) {
        return false;
    }
    if (!schema_has_id(rows, id)) {
        return world_fail(w, WORLD_NOT_FOUND, "there is no %s %" PRIu64 ", or it has ended", what, id);
    }
    table_remove_slot(rows->table, id_slot(id));
    return true;
}

void callback_remove_owned(world_schema *rows, world_instance owner)
{
    column *owners = &rows->columns[CALLBACK_OWNER];
    size_t slot = index_next_entity(owners, owner.id, 0);
    for (; slot != NO_SLOT; slot = index_next_entity(owners, owner.id, slot + 1)) {
        if (text_equal(column_text(&rows->columns[CALLBACK_OWNER_TABLE], slot), table_name(owner))) {
            table_remove_slot(rows->table, slot);
        }
    }
}

// False if the owner is gone. Only a damaged snapshot can bring that about.
static bool find_owner(world *w, const world_schema *rows, size_t slot, world_instance *owner)
{
    const char *name = column_text(&rows->columns[CALLBACK_OWNER_TABLE], slot);
    owner->id = COLUMN_GET(&rows->columns[CALLBACK_OWNER], world_id, slot);
    if (name[0] == 0) {
        return owner->id == 0 || entity_exists(&w->store, owner->id);
    }
    owner->schema = registry_find(&w->store.schemas, name);
    return owner->schema != NULL && (schema_has_id(owner->schema, owner->id) || service_exists(w, *owner));
}

void callback_run(world *w, world_schema *rows, size_t slot, world_event event, bool last)
{
    // The handler may remove the row.
    blob *handler = COLUMN_GET(&rows->columns[CALLBACK_HANDLER], blob *, slot);
    blob *argument = COLUMN_GET(&rows->columns[CALLBACK_ARGUMENT], blob *, slot);
    blob_retain(handler);
    blob_retain(argument);
    event.argument = blob_value(argument);
    event.source = table_id(rows->table, slot);
    bool is_wanted = find_owner(w, rows, slot, &event.owner);
    if (last || !is_wanted) {
        table_remove_slot(rows->table, slot);
    }
    if (is_wanted && handler != NULL) {
        events_tell_handler(w, blob_text(handler), &event);
    } else if (is_wanted) {
        world_emit(w, event.name, event.argument);
    }
    blob_release(handler);
    blob_release(argument);
}
