#include "scene/create.h"

#include "base/value.h"
#include "scene/delete.h"
#include "scene/players/players.h"
#include "scene/prefab.h"
#include "scene/transform.h"
#include "store/field.h"
#include "store/index.h"

static bool is_given(const char *text)
{
    return text != NULL && text[0] != 0;
}

bool world_register_factory(world *w, const world_factory_def *def)
{
    if (!runtime_may_register(w, "factory", def->name)) {
        return false;
    }
    if (!fields_admit(&w->store, def->params, &w->error)) {
        return world_error_at(&w->error, "factory \"%s\"", def->name);
    }
    world_factory_def *kept = arena_copy(&w->code, def, sizeof *def);
    kept->name = arena_copy_text(&w->code, def->name);
    kept->description = arena_copy_text(&w->code, text_or_empty(def->description));
    kept->params = fields_keep(&w->store, def->params, &w->code);
    return registry_add(&scene_of(w)->factories, kept->name, kept) ||
           world_fail(w, WORLD_EXISTS, "there is already a factory named \"%s\"", def->name);
}

static bool has_contents(const creation *wanted)
{
    return is_given(wanted->kind) || wanted->components.bytes != NULL || wanted->params.bytes != NULL ||
           wanted->overrides.bytes != NULL;
}

static void fail_unknown_kind(world *w, const char *kind)
{
    const scene *self = scene_of(w);
    text_guess guess = {.wanted = kind};
    registry_offer(&self->factories, &guess);
    EACH_ROW(self->prefabs, row) {
        text_guess_offer(&guess, column_text(&self->prefabs->columns[PREFAB_NAME], row));
    }
    world_fail(w, WORLD_INVALID, "unknown kind \"%.100s\"", kind);
    text_guess_suggest(&guess, &w->error);
    world_error_within(&w->error, "kind");
}

const world_factory_def *creation_find_factory(world *w, const creation *wanted)
{
    const char *kind = is_given(wanted->kind) ? wanted->kind : "empty";
    const world_factory_def *factory = registry_find(&scene_of(w)->factories, kind);
    if (factory == NULL) {
        fail_unknown_kind(w, kind);
    } else if (world_value_first(wanted->overrides).value.bytes != NULL) {
        world_fail(w, WORLD_INVALID, "only a prefab takes them, and \"%s\" is none", kind);
        world_error_within(&w->error, "overrides");
        factory = NULL;
    }
    return factory;
}

static bool read_params(world *w, const world_factory_def *factory, world_value given, world_datum *params)
{
    if (!fields_read(&w->store, factory->params, given, false, params, &w->error)) {
        return false;
    }
    w->read_only++;
    bool sound = factory->check == NULL || factory->check(w, params, factory->context);
    w->read_only--;
    return sound;
}

static const world_factory_def *find_factory(world *w, const creation *wanted, world_datum *params)
{
    const world_factory_def *factory = creation_find_factory(w, wanted);
    if (factory != NULL && !read_params(w, factory, wanted->params, params)) {
        world_error_within(&w->error, "params");
        factory = NULL;
    }
    return factory;
}

static bool each_component(world *w, world_entity entity, world_value components,
                           bool (*visit)(world *, const char *, world_entity, world_value))
{
    bool any_last = false;
    WORLD_EACH_ITEM(components, item) {
        if (component_comes_last(w, item.key)) {
            any_last = true;
        } else if (!visit(w, item.key, entity, item.value)) {
            return world_error_within(&w->error, "components.%.100s", item.key);
        }
    }
    WORLD_EACH_ITEM(any_last ? components : (world_value){0}, item) {
        if (component_comes_last(w, item.key) && !visit(w, item.key, entity, item.value)) {
            return world_error_within(&w->error, "components.%.100s", item.key);
        }
    }
    return true;
}

// The component of the kind's name is laid over what the factory makes, and a second bearer makes a name ambiguous.
static bool may_clash(world *w, const creation *wanted)
{
    if (is_given(wanted->kind) && world_value_get(wanted->components, wanted->kind).bytes != NULL) {
        return true;
    }
    const char *name = world_value_text(world_value_get(world_value_get(wanted->components, "name"), "name"));
    const char *names[] = {wanted->name, name};
    column *labels = entity_column(&w->store, ENTITY_NAME);
    for (size_t i = 0; i < WORLD_COUNT(names); i++) {
        size_t bearer = is_given(names[i]) ? index_next_text(labels, names[i], 0) : NO_SLOT;
        if (bearer != NO_SLOT && index_next_text(labels, names[i], bearer + 1) == NO_SLOT) {
            return true;
        }
    }
    return false;
}

bool creation_check_contents(world *w, const creation *wanted)
{
    scene_of(w)->has_doubt |= wanted->is_input && wanted->components.bytes != NULL && may_clash(w, wanted);
    world_datum params[WORLD_MAX_FIELDS];
    w->store.awaited_key = is_given(wanted->key) ? wanted->key : NULL;
    bool sound = find_factory(w, wanted, params) != NULL && each_component(w, 0, wanted->components, component_check);
    w->store.awaited_key = NULL;
    return sound;
}

bool creation_check_identity(world *w, const creation *wanted)
{
    if (is_given(wanted->name) && !entity_check_name(wanted->name, &w->error)) {
        return world_error_within(&w->error, "name");
    }
    if (!is_given(wanted->key)) {
        return true;
    }
    if (!entity_check_name(wanted->key, &w->error)) {
        return world_error_within(&w->error, "key");
    }
    world_entity holder = entity_with_key(&w->store, wanted->key);
    return holder == 0 || world_fail(w, WORLD_EXISTS, "is taken by %s", entity_label_of(&w->store, holder).text) ||
           world_error_within(&w->error, "key");
}

static void write_identity(store *state, size_t slot, const creation *wanted, world_value tags)
{
    if (is_given(wanted->key)) {
        column_write_text(entity_column(state, ENTITY_KEY), slot, wanted->key);
    }
    if (is_given(wanted->name)) {
        column_write_text(entity_column(state, ENTITY_NAME), slot, wanted->name);
    }
    if (tags.bytes != NULL) {
        column_write_value(entity_column(state, ENTITY_TAGS), slot, tags);
    }
    if (wanted->persistent) {
        COLUMN_EDIT(entity_column(state, ENTITY_PERSISTENT), bool, slot) = true;
    }
}

// NO_SLOT if the world is full.
static inline size_t take_slot(world *w, scene *self, const world_transform *transform)
{
    size_t slot = table_lowest_free_slot(w->store.entities, &w->error);
    if (slot != NO_SLOT) {
        // An entity's own fields start as zero, and no batch can have written them.
        schema_mark(w->store.entities->rows, slot);
        links_reset(&self->links, slot);
        schema_mark(self->transform, slot);
        transform_write(self, slot, transform);
    }
    return slot;
}

world_entity creation_begin(world *w, const creation *wanted)
{
    scene *self = scene_of(w);
    if (self->clearing && !wanted->persistent) {
        return world_fail(w, WORLD_UNAVAILABLE, "the level is being unloaded, so only a persistent entity can be made");
    }
    world_writer tags = {0};
    bool sound = creation_check_identity(w, wanted) &&
                 (wanted->tags.bytes == NULL || entity_write_tags(wanted->tags, &tags, &w->error) ||
                  world_error_within(&w->error, "tags"));
    size_t slot = sound ? take_slot(w, self, &wanted->transform) : NO_SLOT;
    if (slot != NO_SLOT) {
        write_identity(&w->store, slot, wanted, (world_value){tags.buffer.bytes});
        bitset_add(&w->unborn, slot);
    }
    if (slot != NO_SLOT && wanted->owner != NULL) {
        ownership_stamp(w, slot, wanted);
    }
    free(tags.buffer.bytes);
    return slot != NO_SLOT ? table_id(w->store.entities, slot) : 0;
}

bool creation_fit_out(world *w, world_entity entity, const creation *wanted)
{
    world_datum params[WORLD_MAX_FIELDS];
    const world_factory_def *factory = find_factory(w, wanted, params);
    if (factory == NULL || !runtime_check_alive(w, entity) || !runtime_enter(w)) {
        return false;
    }
    world_reason earlier = w->error.reason;
    w->error.reason = WORLD_OK;
    bool made = true;
    if (factory->create != NULL) {
        PROBED(w, detailed, made = factory->create(w, entity, params, factory->context), WORLD_CAUSE_FACTORY,
               factory->name, .entity = entity);
    }
    runtime_leave(w);
    if (!made) {
        if (w->error.reason == WORLD_OK) {
            world_fail(w, WORLD_INVALID, "it gave no reason");
        }
        return world_error_at(&w->error, "the factory \"%s\" failed for %s", factory->name,
                              entity_label_of(&w->store, entity).text);
    }
    w->error.reason = w->error.reason != WORLD_OK ? w->error.reason : earlier;
    return each_component(w, entity, wanted->components, component_apply) && runtime_check_alive(w, entity);
}

static const world_field created_data[] = {
    DESCRIBE_IDENTITY_FIELDS,
    {"kind", WORLD_STRING, "Its factory or prefab.", .required = true},
    {"parent", WORLD_ENTITY, "Null is the scene root."},
};

const event_def entity_created_event = {"entity:created", "An entity has been made.", WORLD_FIELDS(created_data)};

__attribute__((noinline)) static void emit_created(world *w, world_entity entity, const char *kind)
{
    world_writer data = {0};
    if (events_open(w, &entity_created_event, &data)) {
        describe_identity(w, entity, &data);
        world_write_text(&data, "kind", is_given(kind) ? kind : "empty");
        world_write_id(&data, "parent", world_get_parent(w, entity));
        events_finish(w, &entity_created_event, &data);
    }
}

static inline void announce(world *w, scene *self, world_entity entity, const char *kind)
{
    bitset_remove(&w->unborn, id_slot(entity));
    if (events_have_hearers(w)) {
        emit_created(w, entity, kind);
    }
    if (w->membership.watched.count > 0) {
        membership_report(w, id_slot(entity));
    }
    if (self->models.model->count > 0 && schema_has_id(self->models.model, entity)) {
        model_refresh(w, entity);
    }
    scene_provide_listener(w, self);
}

void creation_announce(world *w, world_entity entity, const char *kind)
{
    announce(w, scene_of(w), entity, kind);
}

// Leaves `parent` 0 if it is to be waited for.
static bool find_parent(world *w, const creation *wanted, world_entity *parent)
{
    *parent = wanted->parent;
    if (wanted->parent_key != NULL) {
        if (!entity_check_name(wanted->parent_key, &w->error)) {
            return false;
        }
        if (text_equal(wanted->parent_key, text_or_empty(wanted->key))) {
            return world_fail(w, WORLD_CYCLE, "an entity cannot be its own parent");
        }
        world_error error;
        *parent = entity_lookup(&w->store, wanted->parent_key, &error);
        if (*parent == 0 && error.reason != WORLD_NOT_FOUND) {
            w->error = error;
            return false;
        }
    }
    return *parent == 0 || runtime_check_alive(w, *parent);
}

void creation_place(world *w, world_entity entity, const creation *wanted, world_entity parent)
{
    if (parent != 0 && model_is_loading(w, parent)) {
        parent_await_model(scene_of(w), id_slot(entity), parent);
    } else if (parent != 0) {
        parent_write(scene_of(w), id_slot(entity), parent);
    } else if (wanted->parent_key != NULL) {
        parent_await(scene_of(w), id_slot(entity), wanted->parent_key);
    }
}

world_snapshot *creation_begin_attempt(world *w, const creation *wanted)
{
    return wanted->is_input && scene_of(w)->has_doubt ? runtime_begin_attempt(w) : NULL;
}

static world_entity make(world *w, const creation *wanted, world_entity parent)
{
    world_entity entity = creation_begin(w, wanted);
    if (entity == 0) {
        return 0;
    }
    creation_place(w, entity, wanted, parent);
    if (has_contents(wanted) && !creation_fit_out(w, entity, wanted)) {
        world_error error = w->error;
        delete_tree(w, entity);
        w->error = error;
        return 0;
    }
    return entity;
}

world_entity creation_run(world *w, const creation *wanted)
{
    scene_of(w)->has_doubt = false;
    world_entity parent = 0;
    if (!find_parent(w, wanted, &parent)) {
        return world_error_within(&w->error, "parent");
    }
    if (prefab_find(scene_of(w), wanted->kind) != NO_SLOT) {
        return prefab_run(w, wanted, parent);
    }
    if (has_contents(wanted) && !creation_check_contents(w, wanted)) {
        return 0;
    }
    world_snapshot *before = creation_begin_attempt(w, wanted);
    world_entity entity = make(w, wanted, parent);
    if (before != NULL) {
        runtime_end_attempt(w, before, entity != 0);
    }
    if (entity != 0) {
        creation_announce(w, entity, wanted->kind);
    }
    return entity;
}

// Whether a definition has nothing but a parent's id and a transform.
static bool is_bare(const world_entity_def *def)
{
    return def->kind == NULL && def->key == NULL && def->name == NULL && def->tags == NULL && def->parent_key == NULL &&
           !def->persistent && def->components.bytes == NULL && def->params.bytes == NULL &&
           def->overrides.bytes == NULL;
}

// What creation_run does for such a definition, without the stages that it does not need.
static world_entity spawn_bare(world *w, scene *self, const world_entity_def *def)
{
    const world_transform *transform = &def->transform;
    world_transform defaulted;
    if (transform->rotation.w == 0 || transform->scale.x == 0) {
        defaulted = creation_default_transform(*transform);
        transform = &defaulted;
    }
    size_t slot = transform_check(w, transform) ? take_slot(w, self, transform) : NO_SLOT;
    if (slot == NO_SLOT) {
        return 0;
    }
    if (def->parent != 0) {
        links_attach(&self->links, slot, id_slot(def->parent));
        COLUMN_EDIT(entity_column(&w->store, ENTITY_PARENT), world_entity, slot) = def->parent;
    }
    world_entity entity = table_id(w->store.entities, slot);
    announce(w, self, entity, NULL);
    return entity;
}

__attribute__((noinline)) static world_entity spawn_any(world *w, const world_entity_def *def)
{
    creation_scratch scratch = {0};
    creation wanted;
    world_entity entity = creation_from_def(w, def, &scratch, &wanted) ? creation_run(w, &wanted) : 0;
    creation_scratch_free(&scratch);
    return entity;
}

__attribute__((flatten)) world_entity world_spawn(world *w, const world_entity_def *def)
{
    static const world_entity_def empty = {0};
    def = def != NULL ? def : &empty;
    if (!runtime_may_write(w)) {
        return 0;
    }
    scene *self = scene_of(w);
    bool simple = is_bare(def) && !self->clearing &&
                  (def->parent == 0 || (runtime_is_alive(w, def->parent) &&
                                        (self->models.model->count == 0 || !model_is_loading(w, def->parent))));
    return simple ? spawn_bare(w, self, def) : spawn_any(w, def);
}
