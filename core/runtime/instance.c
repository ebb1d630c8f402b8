#include "runtime/instance.h"

#include "base/memory.h"
#include "runtime/runtime.h"
#include "store/field.h"
#include "store/query.h"
#include "store/repair.h"

static const char *joined(arena *memory, const char *prefix, const char *name)
{
    world_buffer text = {0};
    world_buffer_print(&text, "%s:%s", prefix, name);
    const char *copy = arena_copy_text(memory, world_buffer_text(&text));
    world_buffer_free(&text);
    return copy;
}

static size_t append_fields(world_field *out, size_t count, const char *prefix, world_fields fields, arena *memory)
{
    for (size_t i = 0; i < fields.count; i++) {
        out[count] = fields.items[i];
        out[count].name = joined(memory, prefix, fields.items[i].name);
        out[count++].indexed = false; // hooks write through pointers, which no index would see
    }
    return count;
}

world_schema *instance_add_table(world *w, const char *prefix, const char *name, world_fields own, world_fields params,
                                 world_fields state)
{
    if (own.count + params.count + state.count > WORLD_MAX_FIELDS) {
        world_fail(w, WORLD_LIMIT, "has %zu fields; the limit is %zu", params.count + state.count,
                   WORLD_MAX_FIELDS - own.count);
        return NULL;
    }
    if (!(fields_check(params, &w->error) || world_error_within(&w->error, "params")) ||
        !(fields_check(state, &w->error) || world_error_within(&w->error, "state"))) {
        return NULL;
    }
    arena names = {0};
    world_field fields[WORLD_MAX_FIELDS];
    for (size_t i = 0; i < own.count; i++) {
        fields[i] = own.items[i];
    }
    size_t count = append_fields(fields, own.count, "params", params, &names);
    count = append_fields(fields, count, "state", state, &names);
    world_schema_def def = {.name = joined(&names, prefix, name), .fields = {fields, count}};
    world_schema *rows = store_add_table(&w->store, &def, &w->error);
    arena_free(&names);
    return rows;
}

hook_call hook_call_in_tick(world *w, void *context)
{
    double time = (double)runtime_current_tick(w) / world_rate(w);
    return (hook_call){{.dt = 1.0F / (float)world_rate(w), .time = time, .context = context}, w};
}

hook_call hook_call_in_frame(world *w, float dt, void *context)
{
    return (hook_call){{.dt = dt, .time = (double)world_tick(w) / world_rate(w), .context = context}, w};
}

void hook_call_finish(hook_call *call)
{
    if (call->decoys != NULL) {
        runtime_refuse_write(call->w);
        world_log(call->w, WORLD_ERROR, "behaviour", "a write to the state of %s was dropped: %s",
                  call->self.instance.schema->def.name, call->w->error.message);
        free(call->decoys);
        call->decoys = NULL;
    }
}

void hook_call_repair(const hook_call *call)
{
    world_schema *rows = call->self.instance.schema;
    size_t page = id_slot(call->self.instance.id) / PAGE_SLOTS;
    for (size_t i = call->first_state; !call->w->stepping && i < rows->def.fields.count; i++) {
        if (!column_page_is_unused(&rows->columns[i], page)) {
            repair_page(&call->w->store, &rows->columns[i], page);
        }
    }
}

static column *column_of(const world_self *self, size_t index)
{
    world_schema *rows = self->instance.schema;
    INVARIANT(index < rows->def.fields.count && !type_infos[rows->columns[index].type].is_handle);
    return &rows->columns[index];
}

const void *world_param(const world_self *self, size_t index)
{
    const hook_call *call = (const hook_call *)self;
    INVARIANT(call->first_param + index < call->first_state);
    return column_at(column_of(self, call->first_param + index), id_slot(self->instance.id));
}

const void *world_read_state(const world_self *self, size_t index)
{
    return column_at(column_of(self, ((const hook_call *)self)->first_state + index), id_slot(self->instance.id));
}

void *world_state(const world_self *self, size_t index)
{
    hook_call *call = (hook_call *)self;
    column *values = column_of(self, call->first_state + index);
    size_t slot = id_slot(self->instance.id);
    if (call->w->read_only > 0) {
        call->decoys = call->decoys != NULL ? call->decoys : memory_zeroed(WORLD_MAX_FIELDS, sizeof *call->decoys);
        return memcpy(&call->decoys[index], column_at(values, slot), values->element_bytes);
    }
    return (uint8_t *)column_edit(values, slot / PAGE_SLOTS) + slot % PAGE_SLOTS * values->element_bytes;
}

world_property world_instance_property(world *w, world_instance instance, const char *address)
{
    const char *dot = strchr(address, '.');
    bool has_part =
        strncmp(address, "params.", strlen("params.")) == 0 || strncmp(address, "state.", strlen("state.")) == 0;
    if (instance.schema == NULL || !has_part) {
        world_fail(w, WORLD_INVALID, "expected an instance, and \"params.NAME\" or \"state.NAME\", not \"%.100s\"",
                   address);
        return missed_property_note(w, address);
    }
    world_buffer full = {0};
    world_buffer_print(&full, "%s.%.*s:%s", instance.schema->def.name, (int)(dot - address), address, dot + 1);
    world_property property = store_find_property(&w->store, world_buffer_text(&full), &w->error);
    world_buffer_free(&full);
    return schema_pin(property.schema) != NULL ? property : missed_property_note(w, address);
}
