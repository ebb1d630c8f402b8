// A behaviour's declared dependencies. They are resolved afresh for each hook, so they are never state, nor stale.

#include "runtime/runtime.h"

static void look_up_names(world *w, behaviour_kind *kind)
{
    if (kind->needs_epoch == w->store.schema_epoch) {
        return;
    }
    kind->needs_epoch = w->store.schema_epoch;
    for (size_t i = 0; i < kind->need_count; i++) {
        const world_need *need = &kind->def.needs[i];
        bool has_service = need->service != NULL && registry_find(&w->services, need->service) != NULL;
        kind->named[i] = (struct named_need){
            need->component != NULL ? schema_pin(store_find_component(&w->store, need->component)) : NULL,
            need->behaviour != NULL ? registry_find(&w->behaviours.kinds, need->behaviour) : NULL,
            has_service ? world_find_service(w, need->service) : (world_instance){0},
        };
    }
}

static bool resolve(world *w, const behaviour_kind *kind, size_t index, world_entity entity, world_dependency *out)
{
    const struct named_need *named = &kind->named[index];
    *out = (world_dependency){.instance = named->service};
    if (named->component != NULL && entity != 0 && schema_has(named->component, id_slot(entity))) {
        out->component = named->component;
    } else if (named->behaviour != NULL) {
        out->instance = behaviour_find(named->behaviour, entity, 0);
    } else if (kind->def.needs[index].entity != NULL) {
        out->entity = entity_lookup(&w->store, kind->def.needs[index].entity, NULL);
    }
    return out->component != NULL || out->instance.id != 0 || out->entity != 0;
}

bool behaviour_resolve_needs(world *w, behaviour_kind *kind, world_entity entity, world_dependency *needs)
{
    look_up_names(w, kind);
    bool whole = true;
    for (size_t i = 0; i < kind->need_count; i++) {
        whole &= resolve(w, kind, i, entity, &needs[i]) || kind->def.needs[i].optional;
    }
    return whole;
}

static bool is_coming(const world_need *need, world_value coming)
{
    WORLD_EACH_ITEM(need->behaviour != NULL ? coming : (world_value){0}, item) {
        if (text_equal(text_or_empty(world_value_text(world_value_get(item.value, "name"))), need->behaviour)) {
            return true;
        }
    }
    return false;
}

static bool fail_missing(world *w, const world_need *need)
{
    if (need->entity != NULL) {
        entity_lookup(&w->store, need->entity, &w->error);
        return world_error_at(&w->error, "needs an entity");
    }
    if (need->service != NULL) {
        return world_fail(w, WORLD_NOT_FOUND, "needs the service \"%s\", which is not registered", need->service);
    }
    return world_fail(w, WORLD_NOT_FOUND, "needs the %s \"%s\" beside it", need->component ? "component" : "behaviour",
                      need->component != NULL ? need->component : need->behaviour);
}

bool behaviour_check_needs(world *w, behaviour_kind *kind, world_entity entity, world_value coming)
{
    look_up_names(w, kind);
    for (size_t i = 0; i < kind->need_count; i++) {
        const world_need *need = &kind->def.needs[i];
        world_dependency found;
        if (!need->optional && !resolve(w, kind, i, entity, &found) && !is_coming(need, coming)) {
            return fail_missing(w, need);
        }
    }
    return true;
}
