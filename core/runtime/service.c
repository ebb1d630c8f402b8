#include "runtime/service.h"

#include "runtime/instance.h"
#include "runtime/runtime.h"

typedef struct service {
    world_service_def def;
    world_schema *rows;
} service;

enum { ONLY_ROW = 1 };

static void run(const service *each, world_hook *hook, hook_call call)
{
    call.self.instance = (world_instance){each->rows, ONLY_ROW};
    hook(call.w, &call.self);
    hook_call_finish(&call);
    if (runtime_is_setting_up(call.w)) {
        hook_call_repair(&call);
    }
}

// A service without state has no row, and so adds nothing to the hash. One that a restored snapshot lacked starts
// from its defaults.
static void ensure_row(const service *each)
{
    if (each->rows->def.fields.count > 0 && !schema_has(each->rows, 0)) {
        schema_add(each->rows, 0);
    }
}

static void dispose(world *w, void *context)
{
    const service *each = context;
    run(each, each->def.dispose, hook_call_in_frame(w, 0, each->def.context));
}

bool world_register_service(world *w, const world_service_def *def)
{
    if (!runtime_may_register(w, "service", def->name)) {
        return false;
    }
    if (registry_find(&w->services, def->name) != NULL) {
        return world_fail(w, WORLD_EXISTS, "there is already a service named \"%s\"", def->name);
    }
    world_schema *rows = instance_add_table(w, "service", def->name, (world_fields){0}, (world_fields){0}, def->state);
    if (rows == NULL) {
        return world_error_at(&w->error, "service \"%s\"", def->name);
    }
    service *fresh = arena_copy(&w->code, &(service){*def, rows}, sizeof *fresh);
    fresh->def.name = arena_copy_text(&w->code, def->name);
    fresh->def.state = rows->def.fields;
    registry_add(&w->services, fresh->def.name, fresh);
    ensure_row(fresh);
    if (def->init != NULL) {
        run(fresh, def->init, hook_call_in_frame(w, 1.0F / (float)world_rate(w), def->context));
    }
    if (def->dispose != NULL) {
        world_add_cleanup(w, dispose, fresh);
    }
    return true;
}

world_instance world_find_service(world *w, const char *name)
{
    const service *found = registry_require(&w->services, name, "service", &w->error);
    return found != NULL ? (world_instance){found->rows, ONLY_ROW} : (world_instance){0};
}

static const service *service_of(const world *w, world_instance instance)
{
    ARRAY_EACH(&w->services.entries, entry) {
        const service *each = entry->item;
        if (each->rows == instance.schema) {
            return each;
        }
    }
    return NULL;
}

bool service_exists(const world *w, world_instance instance)
{
    return instance.id == ONLY_ROW && service_of(w, instance) != NULL;
}

void *world_service_context(world *w, world_instance instance)
{
    const service *found = service_of(w, instance);
    return found != NULL ? found->def.context : NULL;
}

void services_update(world *w)
{
    ARRAY_EACH(&w->services.entries, entry) {
        const service *each = entry->item;
        ensure_row(each);
        if (each->def.fixed_update != NULL) {
            PROBED(w, on, run(each, each->def.fixed_update, hook_call_in_tick(w, each->def.context)),
                   WORLD_CAUSE_SERVICE, each->def.name);
        }
    }
}

void services_present(world *w, float dt)
{
    ARRAY_EACH(&w->services.entries, entry) {
        const service *each = entry->item;
        if (each->def.frame != NULL) {
            run(each, each->def.frame, hook_call_in_frame(w, dt, each->def.context));
        }
    }
}
