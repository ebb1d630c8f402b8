// Makes the entities of a planned instance.

#include "scene/prefab.h"

#include "scene/delete.h"

typedef struct viewpoint {
    const prefab_instance *instance;
    size_t part;
} viewpoint;

// The nearest prefab around the part that has the key wins.
static bool find_local(const void *context, const char *text, world_entity *entity)
{
    const viewpoint *from = context;
    const prefab_part *parts = from->instance->parts.items;
    for (size_t scope = from->part; scope != NO_SLOT; scope = parts[scope].scope) {
        size_t found = prefab_find_part(from->instance, scope, text);
        if (found != NO_SLOT) {
            *entity = parts[found].entity;
            return true;
        }
    }
    return false;
}

static bool fail_in(world *w, const prefab_instance *self, const prefab_part *part)
{
    const char *own = text_or_empty(part->wanted.key);
    own = own[0] != 0 ? own : text_or_empty(part->wanted.name);
    if (own[0] != 0) {
        return world_error_at(&w->error, "\"%.100s\" of the prefab \"%.100s\"", own, self->name);
    }
    return world_error_at(&w->error, "entity [%zu] of the prefab \"%.100s\"", (size_t)(part - self->parts.items),
                          self->name);
}

// Runs a stage for each part, while fields of type entity can name the others by their local keys.
static bool each_part(world *w, prefab_instance *self, bool (*stage)(world *, prefab_part *))
{
    local_names outer = w->store.locals;
    viewpoint from = {self, 0};
    w->store.locals = (local_names){find_local, &from};
    while (from.part < self->parts.count && stage(w, &self->parts.items[from.part])) {
        from.part++;
    }
    w->store.locals = outer;
    return from.part == self->parts.count || fail_in(w, self, &self->parts.items[from.part]);
}

static bool each_restyle(world *w, const prefab_part *part,
                         bool (*visit)(world *, const char *, world_entity, world_value))
{
    for (size_t i = 0; i < POOL_COUNT; i++) {
        const char *component = scene_of(w)->pools[i].users->def.name;
        WORLD_EACH_ITEM(part->restyles[i], item) {
            if (!visit(w, component, part->entity, item.value)) {
                return world_error_within(&w->error, "components.%s", component);
            }
        }
    }
    return true;
}

// Each field by itself, since a restyle is only whole together with what it is laid over. A material's fields do
// not depend on one another, as a geometry's do.
static bool check_fields(world *w, const char *component, world_entity entity, world_value value)
{
    scene *objects = scene_of(w);
    const world_component_factory_def *factory = registry_find(&objects->component_factories, component);
    world_datum data[WORLD_MAX_FIELDS];
    objects->has_doubt |= !text_equal(component, "material") || !component_check(w, component, 0, value);
    return world_read_fields(w, factory->fields, value, data, &w->error);
}

static bool check_part(world *w, prefab_part *part)
{
    return creation_check_identity(w, &part->wanted) && creation_check_contents(w, &part->wanted) &&
           each_restyle(w, part, check_fields);
}

static bool fit_out_part(world *w, prefab_part *part)
{
    return creation_fit_out(w, part->entity, &part->wanted) && each_restyle(w, part, component_apply);
}

world_entity prefab_begin(world *w, prefab_instance *self)
{
    ARRAY_EACH(&self->parts, part) {
        part->entity = creation_begin(w, &part->wanted);
        if (part->entity == 0) {
            return fail_in(w, self, part);
        }
        if (part->parent != NO_SLOT) {
            parent_write(scene_of(w), id_slot(part->entity), self->parts.items[part->parent].entity);
        }
    }
    return self->parts.items[0].entity;
}

bool prefab_fit_out(world *w, prefab_instance *self)
{
    if (!each_part(w, self, fit_out_part)) {
        return false;
    }
    // Only now is it known which parts are models.
    ARRAY_EACH(&self->parts, part) {
        if (part->parent != NO_SLOT) {
            parent_wait_if_loading(w, part->entity);
        }
    }
    return true;
}

static bool check_part_references(world *w, prefab_part *part)
{
    return scene_of(w)->check_references(w, part->entity);
}

bool prefab_check_references(world *w, prefab_instance *self)
{
    return each_part(w, self, check_part_references);
}

void prefab_announce(world *w, const prefab_instance *self)
{
    ARRAY_EACH(&self->parts, part) {
        if (world_exists(w, part->entity)) {
            creation_announce(w, part->entity, part->parent == NO_SLOT ? self->name : part->wanted.kind);
        }
    }
}

static bool check(world *w, prefab_instance *self, const creation *wanted)
{
    ARRAY_EACH(&self->parts, part) {
        part->wanted.owner = wanted->owner;
        part->wanted.is_avatar = wanted->is_avatar;
        part->wanted.is_input = wanted->is_input;
    }
    return each_part(w, self, check_part);
}

static world_entity make(world *w, prefab_instance *self, const creation *wanted, world_entity parent)
{
    world_entity top = prefab_begin(w, self);
    if (top != 0) {
        creation_place(w, top, wanted, parent);
    }
    if (top != 0 && prefab_fit_out(w, self) && prefab_check_references(w, self) && runtime_check_alive(w, top)) {
        return top;
    }
    // One by one, since a factory may have moved a part out of the tree.
    world_error error = w->error;
    ARRAY_EACH(&self->parts, part) {
        if (world_exists(w, part->entity)) {
            delete_tree(w, part->entity);
        }
    }
    w->error = error;
    return 0;
}

world_entity prefab_run(world *w, const creation *wanted, world_entity parent)
{
    prefab_instance *instance = prefab_plan(w, wanted, false);
    bool sound = instance != NULL && check(w, instance, wanted);
    world_snapshot *before = sound ? creation_begin_attempt(w, wanted) : NULL;
    world_entity top = sound ? make(w, instance, wanted, parent) : 0;
    if (before != NULL) {
        runtime_end_attempt(w, before, top != 0);
    }
    if (top != 0) {
        prefab_announce(w, instance);
    }
    prefab_free(instance);
    return top;
}
