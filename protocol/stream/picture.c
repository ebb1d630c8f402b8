#include "protocol/stream/picture.h"

#include "base/memory.h"
#include "base/text.h"
#include "scene/players/players.h"

// What the names mean

static source *source_named(picture *self, const char *name)
{
    const size_t *known = registry_find(&self->numbers, name);
    if (known != NULL) {
        return &self->sources.items[*known];
    }
    size_t *number = memory_allocate(sizeof *number);
    *number = self->sources.count;
    array_push(&self->sources,
               (source){.name = memory_copy_text(name), .visibility = disclosure_visibility(self->world, name)});
    registry_add(&self->numbers, self->sources.items[*number].name, number);
    self->redefined = self->version;
    return &self->sources.items[*number];
}

// "physics" is written from "physics.collider" too.
static bool is_within(const char *name, const char *outer)
{
    size_t length = strlen(outer);
    return strncmp(name, outer, length) == 0 && (name[length] == 0 || name[length] == '.');
}

static void find_inputs(picture *self, source *described)
{
    const store *state = &self->world->store;
    described->is_behaviour = text_equal(described->name, "script") || text_equal(described->name, "behaviours");
    bool is_own = store_find_component(state, described->name) != NULL;
    ARRAY_EACH(&state->components, each) {
        if (!described->is_behaviour && !schema_is_retired(*each) &&
            (!is_own || is_within((*each)->def.name, described->name))) {
            array_push(&described->inputs, *each);
        }
    }
    for (size_t i = 0; i < POOL_COUNT; i++) {
        if (text_equal(self->scene->pools[i].users->def.name, described->name)) {
            described->shared = self->scene->pools[i].rows;
        }
    }
}

static void resolve(picture *self)
{
    const store *state = &self->world->store;
    ARRAY_EACH(&self->sources, each) {
        each->schema = each->shared = NULL;
        each->describer = NULL;
        each->is_behaviour = false;
        each->inputs.count = 0;
        each->all_touched = self->all_touched = self->version;
    }
    ARRAY_EACH(&self->scene->component_factories.entries, entry) {
        const world_component_factory_def *factory = entry->item;
        if (factory->describe != NULL) {
            source *described = source_named(self, entry->name);
            described->describer = factory;
            find_inputs(self, described);
        }
    }
    ARRAY_EACH(&state->components, each) {
        if ((*each)->def.internal || schema_is_retired(*each)) {
            continue;
        }
        source *plain = source_named(self, (*each)->def.name);
        if (plain->describer == NULL) {
            plain->schema = *each;
            array_push(&plain->inputs, *each);
        }
    }
    self->schema_epoch = state->schema_epoch;
    self->component_count = state->components.count;
    self->marks_changed = self->version;
}

static void read_rules(picture *self)
{
    for (size_t number = SOURCE_TRANSFORM; number < self->sources.count; number++) {
        source *each = &self->sources.items[number];
        world_visibility visibility = disclosure_visibility(self->world, each->name);
        if (visibility != each->visibility) {
            each->visibility = visibility;
            self->redefined = self->reruled = self->version;
        }
    }
}

// What was written

static void note(const picture *self, page_versions *versions, size_t page)
{
    if (page >= versions->count) {
        array_extend(versions, page + 1);
    }
    versions->items[page] = self->version;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `page` is declared here
#define EACH_CHANGED(self, values, page)                                                                               \
    for (size_t page = column_next_changed(values, (self)->seen, 0); page != NO_SLOT;                                  \
         page = column_next_changed(values, (self)->seen, page + 1))
// NOLINTEND(bugprone-macro-parentheses)

typedef void page_visitor(picture *self, source *affected, const world_schema *schema, size_t page);

static void visit_mask(picture *self, source *affected, const world_schema *schema, page_visitor *visit)
{
    EACH_CHANGED(self, &schema->mask, word_page)
    {
        for (size_t page = word_page * PAGE_SLOTS; page < (word_page + 1) * PAGE_SLOTS; page++) {
            visit(self, affected, schema, page);
        }
    }
}

static void visit_fields(picture *self, source *affected, const world_schema *schema, page_visitor *visit)
{
    for (size_t field = 0; field < schema->def.fields.count; field++) {
        EACH_CHANGED(self, &schema->columns[field], page)
        {
            visit(self, affected, schema, page);
        }
    }
}

static bool has_changed(const picture *self, const world_schema *schema)
{
    bool changed = schema->mask.stamp > self->seen;
    for (size_t field = 0; field < schema->def.fields.count; field++) {
        changed |= schema->columns[field].stamp > self->seen;
    }
    return changed;
}

static void touch(picture *self, source *affected, const world_schema *schema, size_t page)
{
    note(self, &affected->touched, page);
    note(self, &self->touched, page);
}

// One stamp of a mask covers many pages, of which most have never had the component.
static void touch_if_held(picture *self, source *affected, const world_schema *schema, size_t page)
{
    if (mask_word(&schema->mask, page) != 0 || bitset_has(&affected->holders, page)) {
        touch(self, affected, schema, page);
    }
}

static void touch_holders(picture *self, source *affected)
{
    for (size_t word = 0; word < affected->holders.count; word++) {
        EACH_BIT(affected->holders.items[word], bit) {
            touch(self, affected, NULL, word * PAGE_SLOTS + bit);
        }
    }
}

static void touch_hosts(picture *self, source *affected, const world_schema *rows, size_t page)
{
    EACH_BIT(mask_word(&rows->mask, page), bit) {
        world_entity host = COLUMN_GET(&rows->columns[BEHAVIOUR_ENTITY], world_entity, page * PAGE_SLOTS + bit);
        touch(self, affected, rows, id_slot(host) / PAGE_SLOTS);
    }
}

static void follow_behaviours(picture *self, source *affected)
{
    bool any_may_have_gone = false;
    ARRAY_EACH(&self->world->behaviours.kinds.entries, entry) {
        const world_schema *rows = ((const behaviour_kind *)entry->item)->rows[SCOPE_ENTITY];
        visit_fields(self, affected, rows, touch_hosts);
        any_may_have_gone |=
            rows->columns[BEHAVIOUR_ENTITY].stamp > self->seen || rows->table->generations.stamp > self->seen;
    }
    if (any_may_have_gone) {
        touch_holders(self, affected);
    }
}

static void follow(picture *self, source *affected)
{
    ARRAY_EACH(&affected->inputs, input) {
        visit_mask(self, affected, *input, touch_if_held);
        visit_fields(self, affected, *input, touch);
    }
    if (affected->is_behaviour) {
        follow_behaviours(self, affected);
    }
    // A joint shows whether the entities that it names still exist.
    const table *entities = self->world->store.entities;
    bool any_came_or_went = entities->rows->mask.stamp > self->seen || entities->generations.stamp > self->seen;
    if ((affected->shared != NULL && has_changed(self, affected->shared)) ||
        (any_came_or_went && text_equal(affected->name, "joint"))) {
        touch_holders(self, affected);
    }
}

static void move(picture *self, source *affected, const world_schema *schema, size_t page)
{
    note(self, &self->moved, page);
}

static void touch_and_move(picture *self, source *affected, const world_schema *schema, size_t page)
{
    touch(self, affected, schema, page);
    move(self, affected, schema, page);
}

static void follow_entities(picture *self)
{
    store *state = &self->world->store;
    source *identity = &self->sources.items[SOURCE_IDENTITY];
    const players *rules = players_of(self->world);
    visit_mask(self, identity, state->entities->rows, touch_and_move);
    visit_fields(self, identity, state->entities->rows, touch_and_move);
    EACH_CHANGED(self, &state->entities->generations, page)
    {
        touch_and_move(self, identity, NULL, page);
    }
    visit_fields(self, NULL, self->scene->transform, move);
    visit_fields(self, identity, rules->owner, touch);
    if (has_changed(self, state->entities->rows) || has_changed(self, rules->hidden)) {
        self->marks_changed = self->version;
    }
}

void picture_catch_up(picture *self)
{
    store *state = &self->world->store;
    self->version++;
    bool is_redefined = self->schema_epoch != state->schema_epoch || self->component_count != state->components.count;
    if (is_redefined) {
        resolve(self);
    }
    if (is_redefined || has_changed(self, players_of(self->world)->rules)) {
        read_rules(self);
    }
    follow_entities(self);
    for (size_t number = SOURCE_FIRST_PLAIN; number < self->sources.count; number++) {
        if (self->sources.items[number].demanded) {
            follow(self, &self->sources.items[number]);
        }
    }
    self->seen = store_observe(state);
}

void picture_demand(picture *self, size_t number)
{
    source *wanted = &self->sources.items[number];
    if (!wanted->demanded) {
        wanted->demanded = true;
        wanted->all_touched = self->all_touched = ++self->version;
    }
}

picture *picture_create(world *w)
{
    picture *self = memory_allocate(sizeof *self);
    *self = (picture){.world = w, .scene = scene_of(w), .version = 1};
    array_push(&self->sources, (source){.name = memory_copy_text(""), .demanded = true});
    source_named(self, self->scene->transform->def.name)->demanded = true;
    return self;
}

void picture_destroy(picture *self)
{
    if (self == NULL) {
        return;
    }
    ARRAY_EACH(&self->numbers.entries, entry) {
        free(entry->item);
    }
    registry_free(&self->numbers);
    ARRAY_EACH(&self->sources, each) {
        free(each->name);
        array_free(&each->inputs);
        array_free(&each->touched);
        array_free(&each->holders);
    }
    ARRAY_EACH(&self->likenesses, each) {
        likeness_free(each);
    }
    likeness_free(&self->of_world);
    array_free(&self->sources);
    array_free(&self->moved);
    array_free(&self->touched);
    array_free(&self->likenesses);
    world_writer_free(&self->scratch);
    array_free(&self->veiled);
    array_free(&self->everywhere);
    array_free(&self->places);
    array_free(&self->parent_pages);
    array_free(&self->walk);
    free(self);
}
