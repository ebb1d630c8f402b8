// Folds a prefab, the prefabs inside it and every override into a flat list of creations.

#include "base/memory.h"
#include "base/value.h"
#include "scene/prefab.h"
#include "store/field.h"

typedef struct prefab_key {
    const char *text;
    size_t part;
} prefab_key;

typedef struct planner {
    world *w;
    prefab_instance *plan;
    bool is_trial;
    size_t depth;
    size_t open[WORLD_MAX_PREFAB_DEPTH + 1]; // the rows of the prefabs that are being unfolded
    size_t open_count;
} planner;

// Local keys

static uint64_t place_of(size_t scope, const char *key, size_t size)
{
    return map_digest(key, size) + scope;
}

size_t prefab_find_part(const prefab_instance *self, size_t scope, const char *path)
{
    for (;;) {
        size_t size = strcspn(path, "/");
        uint64_t place = map_get(&self->places, place_of(scope, path, size));
        const prefab_key *key = place != 0 ? &self->keys.items[place - 1] : NULL;
        if (key == NULL || strncmp(key->text, path, size) != 0 || key->text[size] != 0) {
            return NO_SLOT;
        }
        if (path[size] == 0) {
            return key->part;
        }
        scope = key->part;
        path += size + 1;
    }
}

static bool add_key(planner *self, size_t scope, const char *key, size_t part)
{
    prefab_instance *plan = self->plan;
    if (!entity_check_name(key, &self->w->error)) {
        return false;
    }
    if (strchr(key, '/') != NULL) {
        return world_fail(self->w, WORLD_INVALID, "cannot have a '/' inside a prefab");
    }
    size_t holder = prefab_find_part(plan, scope, key);
    if (holder != NO_SLOT && holder != part) {
        return world_fail(self->w, WORLD_EXISTS, "the prefab already has a \"%.100s\"", key);
    }
    array_push(&plan->keys, (prefab_key){key, part});
    map_set(&plan->places, place_of(scope, key, strlen(key)), plan->keys.count);
    if (part != scope) {
        plan->parts.items[part].local_key = key;
    }
    return true;
}

// Laying one description over another

static world_value keep(prefab_instance *plan, world_writer *writer)
{
    world_value kept = arena_copy_value(&plan->memory, world_writer_value(writer));
    plan->size_bytes += world_value_size(kept);
    world_writer_free(writer);
    return kept;
}

// The items of `first`, and then `more` or its items.
static world_value join(prefab_instance *plan, world_value first, world_value more, bool is_list)
{
    world_writer writer = {0};
    world_write_array(&writer, NULL);
    WORLD_EACH_ITEM(first, item) {
        world_write_value(&writer, NULL, item.value);
    }
    WORLD_EACH_ITEM(is_list ? more : (world_value){0}, item) {
        world_write_value(&writer, NULL, item.value);
    }
    world_write_value(&writer, NULL, is_list ? (world_value){0} : more);
    world_write_end(&writer);
    return keep(plan, &writer);
}

// Tells whether a component is a shared resource's that the part has already, and if so notes the change.
static bool restyle(planner *self, prefab_part *part, const char *component, world_value under, world_value over)
{
    for (size_t i = 0; i < POOL_COUNT; i++) {
        if (under.bytes != NULL && over.bytes != NULL &&
            text_equal(component, scene_of(self->w)->pools[i].users->def.name)) {
            part->restyles[i] =
                value_is_nothing(over) ? (world_value){0} : join(self->plan, part->restyles[i], over, false);
            return true;
        }
    }
    return false;
}

// Objects merge member by member, and anything else replaces. `part` is given only for the object of its components,
// where null takes one away.
// NOLINTNEXTLINE(misc-no-recursion): values nest WORLD_MAX_DEPTH deep at most
static void write_merged(planner *self, prefab_part *part, const char *key, world_value under, world_value over,
                         world_writer *writer)
{
    if (part == NULL && (world_value_shape(under) != WORLD_OBJECT || world_value_shape(over) != WORLD_OBJECT)) {
        world_write_value(writer, key, over.bytes != NULL ? over : under);
        return;
    }
    world_item old = world_value_first(under);
    world_item fresh = world_value_first(over);
    world_write_object(writer, key);
    while (old.value.bytes != NULL || fresh.value.bytes != NULL) {
        int order = old.value.bytes == NULL ? 1 : fresh.value.bytes == NULL ? -1 : strcmp(old.key, fresh.key);
        const char *name = order <= 0 ? old.key : fresh.key;
        world_value lower = order <= 0 ? old.value : (world_value){0};
        world_value upper = order >= 0 ? fresh.value : (world_value){0};
        bool is_restyle = part != NULL && restyle(self, part, name, lower, upper);
        if (part == NULL || world_value_shape(upper) != WORLD_NULL) {
            write_merged(self, NULL, name, lower, is_restyle ? (world_value){0} : upper, writer);
        }
        if (order <= 0) {
            world_value_next(&old);
        }
        if (order >= 0) {
            world_value_next(&fresh);
        }
    }
    world_write_end(writer);
}

static world_value merge(planner *self, prefab_part *part, world_value under, world_value over)
{
    if (value_is_nothing(over)) {
        return under;
    }
    world_writer writer = {0};
    write_merged(self, part, NULL, under, over, &writer);
    return keep(self->plan, &writer);
}

static bool check_names(world *w, const creation *node)
{
    world_writer tags = {0};
    bool sound = entity_write_tags(node->tags, &tags, &w->error);
    world_writer_free(&tags);
    if (!sound) {
        return world_error_within(&w->error, "tags");
    }
    WORLD_EACH_ITEM(node->components, item) {
        if (!component_check_names(w, item.key, item.value)) {
            return world_error_within(&w->error, "components.%.100s", item.key);
        }
    }
    return true;
}

static bool lay_over(planner *self, size_t index, const creation *over)
{
    prefab_instance *plan = self->plan;
    prefab_part *part = &plan->parts.items[index];
    creation *wanted = &part->wanted;
    if (self->is_trial && !check_names(self->w, over)) {
        return false;
    }
    wanted->name = text_or_empty(over->name)[0] != 0 ? over->name : wanted->name;
    wanted->tags = value_is_nothing(over->tags) ? wanted->tags : join(plan, wanted->tags, over->tags, true);
    wanted->components = merge(self, part, wanted->components, over->components);
    wanted->params = merge(self, NULL, wanted->params, over->params);
    if ((over->placed & bit_of(TRANSFORM_POSITION)) != 0) {
        wanted->transform.position = over->transform.position;
    }
    if ((over->placed & bit_of(TRANSFORM_ROTATION)) != 0) {
        wanted->transform.rotation = over->transform.rotation;
    }
    if ((over->placed & bit_of(TRANSFORM_SCALE)) != 0) {
        wanted->transform.scale = over->transform.scale;
    }
    return (++plan->steps <= WORLD_MAX_PREFAB_NODES && plan->size_bytes <= WORLD_MAX_PREFAB_BYTES) ||
           world_fail(self->w, WORLD_LIMIT, "a copy of a prefab may come to %d nodes and %d MiB at most",
                      WORLD_MAX_PREFAB_NODES, WORLD_MAX_PREFAB_BYTES >> 20);
}

// Reading

// A node has the parameters of `create` that say what to make, and `children`. An override has only some of those.
static bool read_node(world *w, world_value value, bool is_override, creation *node, world_value *children)
{
    static const char *const unfit[] = {"parent", "persistent", "kind", "key", "overrides", "children"};
    if (!value_expect(value, WORLD_OBJECT, &w->error)) {
        return false;
    }
    for (size_t i = 0; i < (is_override ? WORLD_COUNT(unfit) : 2); i++) {
        if (world_value_get(value, unfit[i]).bytes != NULL) {
            world_fail(w, WORLD_INVALID, "has no place in %s", is_override ? "an override" : "a prefab");
            return world_error_within(&w->error, "%s", unfit[i]);
        }
    }
    world_field fields[WORLD_MAX_FIELDS];
    world_datum data[WORLD_MAX_FIELDS];
    size_t last = creation_fields.count;
    memcpy(fields, creation_fields.items, last * sizeof *fields);
    fields[last] = (world_field){.name = "children", .type = WORLD_VALUE, .shape = WORLD_ARRAY};
    if (!fields_read(NULL, (world_fields){fields, last + 1}, value, false, data, &w->error)) {
        return false;
    }
    *children = data[last].value;
    return creation_from_data(w, data, node);
}

static bool apply_override(planner *self, size_t top, const char *path, world_value value)
{
    size_t part = prefab_find_part(self->plan, top, path);
    if (part == NO_SLOT) {
        text_guess guess = {.wanted = path};
        ARRAY_EACH(&self->plan->keys, key) {
            if (prefab_find_part(self->plan, top, key->text) != NO_SLOT) {
                text_guess_offer(&guess, key->text);
            }
        }
        world_fail(self->w, WORLD_NOT_FOUND, "the prefab has no part with this key");
        return text_guess_suggest(&guess, &self->w->error);
    }
    creation over = {0};
    world_value children = {0};
    return read_node(self->w, value, true, &over, &children) && lay_over(self, part, &over);
}

// Unfolding

// A limit or a cycle is a fault of the whole, and the path to where it was met would crowd out the message.
static bool is_local_fault(const planner *self)
{
    return self->w->error.reason != WORLD_LIMIT && self->w->error.reason != WORLD_CYCLE;
}

static bool add_part(planner *self, size_t parent, size_t scope)
{
    if (self->plan->parts.count == WORLD_MAX_PREFAB_ENTITIES) {
        return world_fail(self->w, WORLD_LIMIT, "a prefab may expand to %d entities at most",
                          WORLD_MAX_PREFAB_ENTITIES);
    }
    array_push(&self->plan->parts,
               (prefab_part){.wanted.transform = world_transform_identity(), .parent = parent, .scope = scope});
    return true;
}

static bool is_open(const planner *self, size_t row)
{
    size_t i = 0;
    while (i < self->open_count && self->open[i] != row) {
        i++;
    }
    return i < self->open_count;
}

// NOLINTBEGIN(misc-no-recursion): unfold_node counts the depth

static bool unfold_node(planner *self, size_t part, size_t scope, world_value value);

static bool unfold_prefab(planner *self, size_t part, size_t row)
{
    const column *fields = scene_of(self->w)->prefabs->columns;
    const char *name = column_text(&fields[PREFAB_NAME], row);
    if (is_open(self, row)) {
        return world_fail(self->w, WORLD_CYCLE, "the prefab \"%.100s\" contains itself, by way of \"%.100s\"", name,
                          column_text(&fields[PREFAB_NAME], self->open[self->open_count - 1]));
    }
    self->open[self->open_count++] = row;
    bool unfolded = unfold_node(self, part, part, column_value(&fields[PREFAB_DEFINITION], row));
    self->open_count--;
    return unfolded || (self->open_count > 0 && is_local_fault(self) &&
                        world_error_at(&self->w->error, "in the prefab \"%.100s\"", name));
}

// Gives the part what its kind holds, then the overrides, then the node's own members.
static bool unfold_kind(planner *self, size_t part, const creation *node)
{
    world *w = self->w;
    size_t row = prefab_find(scene_of(w), node->kind);

    // A prefab hides a factory of its name, so that a new built-in breaks no level; but not from itself.
    if (row == NO_SLOT || (is_open(self, row) && registry_find(&scene_of(w)->factories, node->kind) != NULL)) {
        self->plan->parts.items[part].wanted.kind = node->kind;
        return creation_find_factory(w, node) != NULL && lay_over(self, part, node);
    }
    if (!unfold_prefab(self, part, row)) {
        return false;
    }
    WORLD_EACH_ITEM(node->overrides, item) {
        if (!apply_override(self, part, item.key, item.value)) {
            return world_error_within(&w->error, "overrides.%.100s", item.key);
        }
    }
    return lay_over(self, part, node);
}

static bool unfold_node(planner *self, size_t part, size_t scope, world_value value)
{
    world *w = self->w;
    creation node = {.key = ""};
    world_value children = {0};
    if (self->depth == WORLD_MAX_PREFAB_DEPTH) {
        return world_fail(w, WORLD_LIMIT, "children and prefabs may nest %d deep at most", WORLD_MAX_PREFAB_DEPTH);
    }
    if (!read_node(w, value, false, &node, &children)) {
        return false;
    }
    if (node.key[0] != 0 && !add_key(self, scope, node.key, part)) {
        return world_error_within(&w->error, "key");
    }
    self->depth++;
    if (!unfold_kind(self, part, &node)) {
        return false;
    }
    WORLD_EACH_ITEM(children, child) {
        if (!add_part(self, part, scope) || !unfold_node(self, self->plan->parts.count - 1, scope, child.value)) {
            return is_local_fault(self) && world_error_within(&w->error, "children[%zu]", child.index);
        }
    }
    self->depth--;
    return true;
}

// NOLINTEND(misc-no-recursion)

static void give_identities(prefab_instance *plan, const creation *wanted)
{
    world_buffer key = {0};
    plan->parts.items[0].wanted.key = wanted->key;
    ARRAY_EACH(&plan->parts, part) {
        part->wanted.persistent = wanted->persistent;
        if (part->local_key == NULL) {
            continue;
        }
        part->wanted.name = part->wanted.name != NULL ? part->wanted.name : part->local_key;
        const char *prefix = text_or_empty(plan->parts.items[part->scope].wanted.key);
        if (prefix[0] != 0) {
            key.size = 0;
            world_buffer_print(&key, "%s/%s", prefix, part->local_key);
            part->wanted.key = arena_copy_text(&plan->memory, world_buffer_text(&key));
        }
    }
    world_buffer_free(&key);
}

prefab_instance *prefab_plan(world *w, const creation *wanted, bool is_trial)
{
    planner self = {w, memory_zeroed(1, sizeof *self.plan), is_trial};
    self.plan->name = wanted->kind;
    if (!add_part(&self, NO_SLOT, NO_SLOT) || !unfold_kind(&self, 0, wanted)) {
        prefab_free(self.plan);
        return NULL;
    }
    give_identities(self.plan, wanted);
    return self.plan;
}

void prefab_free(prefab_instance *self)
{
    if (self != NULL) {
        array_free(&self->parts);
        array_free(&self->keys);
        map_free(&self->places);
        arena_free(&self->memory);
        free(self);
    }
}
