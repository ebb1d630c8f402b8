#include "runtime/validate.h"

#include "runtime/runtime.h"
#include "store/hash.h"

bool runtime_check_state(world *w)
{
    if (!store_validate(&w->store, &w->error) || !globals_check(w) || !behaviours_check_state(w)) {
        return false;
    }
    for (size_t i = 0; i < w->module_count; i++) {
        const runtime_module *module = w->modules[i].module;
        if (module->check_state != NULL && !module->check_state(w, w->modules[i].state)) {
            return false;
        }
    }
    return true;
}

bool runtime_validate(world *w)
{
    if (!runtime_check_state(w)) {
        return false;
    }
    for (size_t i = 0; i < w->module_count; i++) {
        const runtime_module *module = w->modules[i].module;
        if (module->check_caches != NULL && !module->check_caches(w, w->modules[i].state)) {
            return false;
        }
    }
    return world_hash(w) == hash_from_scratch(&w->store) ||
           world_fail(w, WORLD_DAMAGED, "the incremental hash is not the full one: a write skipped its page's stamp");
}
