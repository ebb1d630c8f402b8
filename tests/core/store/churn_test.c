// Worlds under seeded random change: the hash and the indexes keep up, and nothing but the changes affects them.

#include <math.h>

#include "runtime/validate.h"
#include "tests/dice.h"
#include "tests/support.h"

enum { POPULATION = 200, ROUNDS = 60, CHANGES = 40, MOST_ENTITIES = POPULATION + ROUNDS * CHANGES };

static const char *const words[] = {"red", "green", "blue"};

typedef struct churn {
    world *w;
    dice dice;
    world_query *heated;
    world_snapshot *saved;
    int keys;
} churn;

static void declare(world *w, bool backwards)
{
    static const world_field heat[] = {{.name = "level", .type = WORLD_F32}, {.name = "exact", .type = WORLD_F64}};
    static const world_field note[] = {{.name = "text", .type = WORLD_STRING, .indexed = true}};
    static const world_schema_def defs[] = {
        {.name = "heat", .fields = WORLD_FIELDS(heat)},
        {.name = "note", .fields = WORLD_FIELDS(note)},
        {.name = "unused", .fields = WORLD_FIELDS(heat)},
    };
    for (size_t i = 0; i < (backwards ? 3 : 2); i++) {
        assert_ok(w, world_register_component(w, &defs[backwards ? 2 - i : i]));
    }
}

static churn churn_start(bool portable, bool backwards)
{
    churn self = {.w = test_world(&(world_settings){.portable = portable}), .dice = {7}};
    declare(self.w, backwards);
    self.heated = world_register_query(self.w, &(world_query_def){.properties = {"heat.level", "heat.exact"}});
    for (int i = 0; i < POPULATION; i++) {
        world_spawn(self.w, NULL);
    }
    self.saved = world_snapshot_take(self.w);
    return self;
}

static void churn_finish(churn *self)
{
    world_snapshot_release(self->saved);
    test_finish(self->w);
}

static world_entity pick(churn *self)
{
    world_entity entity = world_next_entity(self->w, dice_below(&self->dice, POPULATION));
    return entity != 0 ? entity : world_spawn(self->w, NULL);
}

// Writes to any slot, whether or not it has the component.
static void scribble(world *w, world_batch *batch)
{
    static const float numbers[] = {0, -0.0F, NAN, INFINITY, -INFINITY, 3e38F, 1e-45F, 1.5F};
    size_t slot = dice_below(batch->context, WORLD_PAGE_SLOTS);
    float number = numbers[dice_below(batch->context, WORLD_COUNT(numbers))];
    ((float *)world_batch_write(batch, 0))[slot] = number;
    ((double *)world_batch_write(batch, 1))[slot] = number;
}

static void change(churn *self)
{
    world *w = self->w;
    world_entity entity = pick(self);
    const char *word = words[dice_below(&self->dice, WORLD_COUNT(words))];
    switch (dice_below(&self->dice, 12)) {
    case 0:
        test_create(w, "{'key':'k%d','name':'%s','tags':['%s']}", self->keys++, word, word);
        break;
    case 1:
        assert_ok(w, world_delete_entity(w, entity, false));
        break;
    case 2:
        assert_ok(w, world_set_name(w, entity, word));
        break;
    case 3:
        assert_ok(w, world_add_tag(w, entity, word));
        break;
    case 4:
        assert_ok(w, world_remove_tag(w, entity, word));
        break;
    case 5:
        assert_ok(w, world_create_component_now(w, "note", entity, test_json("{'text':'%s'}", word)));
        break;
    case 6:
        assert_ok(w, world_add(w, entity, world_find_component(w, "heat")));
        break;
    case 7:
        assert_ok(w, world_remove_component_now(w, word == words[0] ? "heat" : "note", entity));
        break;
    case 8:
        world_set_parent(w, entity, world_next_entity(w, 0), true);
        break;
    case 9:
        world_query_each(w, self->heated, scribble, &self->dice);
        break;
    default:
        assert_ok(w, world_create_component_now(w, "velocity", entity,
                                                test_json("{'linear':[%.9g,0,-1],'angular':[0,%d,0]}",
                                                          dice_between(&self->dice, -9, 9), word == words[0])));
    }
}

static void churn_round(churn *self, bool hash_often)
{
    for (int i = 0; i < CHANGES; i++) {
        change(self);
        if (hash_often) {
            assert_ok(self->w, runtime_validate(self->w));
        }
    }
    uint32_t choice = dice_below(&self->dice, 6);
    if (choice == 0) {
        assert_ok(self->w, world_restore(self->w, self->saved));
    } else if (choice < 3) {
        world_snapshot_release(self->saved);
        self->saved = world_snapshot_take(self->w);
    }
    assert_ok(self->w, world_step(self->w));
}

static void assert_same_history(churn plain, churn other, bool hash_often)
{
    for (int round = 0; round < ROUNDS; round++) {
        churn_round(&plain, false);
        churn_round(&other, hash_often);
        cr_assert_eq(world_hash(plain.w), world_hash(other.w), "round %d", round);
    }
    world_buffer bytes[2] = {0};
    world_snapshot_encode(plain.saved, &bytes[0]);
    world_snapshot_encode(other.saved, &bytes[1]);
    cr_assert(bytes[0].size == bytes[1].size && memcmp(bytes[0].bytes, bytes[1].bytes, bytes[0].size) == 0);
    world_buffer_free(&bytes[0]);
    world_buffer_free(&bytes[1]);
    churn_finish(&plain);
    churn_finish(&other);
}

Test(churn, the_incremental_hash_is_always_the_full_one_and_asking_changes_nothing)
{
    assert_same_history(churn_start(false, false), churn_start(false, false), true);
}

Test(churn, the_portable_loops_agree_with_the_vector_ones)
{
    assert_same_history(churn_start(false, false), churn_start(true, false), false);
}

Test(churn, the_order_of_registration_and_unused_components_change_nothing)
{
    assert_same_history(churn_start(false, false), churn_start(false, true), false);
}

static void meddle(world *w, const world_event *event, void *context)
{
    ++*(int *)context;
    world_random(w);
    world_hash(w);
    world_get_pose(w, event->entity);
    assert_fails(w, world_spawn(w, NULL), WORLD_FORBIDDEN);
}

Test(churn, an_observer_changes_nothing_whatever_it_tries)
{
    int heard = 0;
    churn watched = churn_start(false, false);
    world_observe(watched.w, "*", meddle, &heard);
    assert_same_history(churn_start(false, false), watched, false);
    cr_assert_gt(heard, ROUNDS);
}

static bool passes(world *w, const world_filter *filter, world_entity entity)
{
    bool passed = (filter->name == NULL || strcmp(world_get_name(w, entity), filter->name) == 0) &&
                  (filter->tag == NULL || world_has_tag(w, entity, filter->tag)) &&
                  (filter->parent == 0 || world_get_parent(w, entity) == filter->parent) &&
                  (!filter->roots || world_get_parent(w, entity) == 0);
    for (const char *const *name = filter->with; name != NULL && *name != NULL; name++) {
        passed = passed && world_has(w, entity, world_find_component(w, *name));
    }
    return passed;
}

// Returns how many were found.
static size_t compare_with_scan(world *w, world_filter filter, size_t page_size)
{
    static world_entity found[MOST_ENTITIES];
    size_t count = 0;
    for (size_t more = page_size; more == page_size; count += more) {
        filter.after = count > 0 ? found[count - 1] : 0;
        more = world_find(w, &filter, found + count, page_size);
    }
    size_t expected = 0;
    bool same = true;
    for (world_entity entity = world_next_entity(w, 0); entity != 0; entity = world_next_entity(w, entity)) {
        same = same && (!passes(w, &filter, entity) || found[expected++] == entity);
    }
    cr_assert(same && count == expected, "found %zu, and a scan %zu", count, expected);
    return count;
}

Test(churn, every_filter_finds_what_a_scan_finds_page_by_page)
{
    static const char *const with[] = {"velocity", "heat", NULL};
    churn self = churn_start(false, false);
    size_t found = 0;
    for (int round = 0; round < ROUNDS; round++) {
        churn_round(&self, false);
        for (unsigned parts = 0; parts < 32; parts++) {
            world_filter filter = {
                .name = (parts & 1) != 0 ? words[round % 3] : NULL,
                .tag = (parts & 2) != 0 ? words[round / 3 % 3] : NULL,
                .with = (parts & 4) != 0 ? with + round % 2 : NULL,
                .parent = (parts & 8) != 0 ? world_next_entity(self.w, 0) : 0,
                .roots = (parts & 16) != 0,
            };
            found += compare_with_scan(self.w, filter, 1 + (size_t)round % 7);
        }
    }
    cr_assert_gt(found, (size_t)ROUNDS * POPULATION);
    churn_finish(&self);
}

Test(churn, a_key_finds_its_entity_for_as_long_as_that_lives)
{
    churn self = churn_start(false, false);
    for (int round = 0; round < ROUNDS; round++) {
        churn_round(&self, false);
        int keyed = 0;
        for (world_entity each = world_next_entity(self.w, 0); each != 0; each = world_next_entity(self.w, each)) {
            if (world_get_key(self.w, each)[0] != 0) {
                cr_assert_eq(world_lookup(self.w, world_get_key(self.w, each)), each);
                keyed++;
            }
        }
        int resolved = 0;
        for (int key = 0; key < self.keys; key++) {
            resolved += world_resolve(self.w, test_json("'k%d'", key)) != 0;
        }
        cr_assert_eq(resolved, keyed, "round %d", round);
    }
    churn_finish(&self);
}
