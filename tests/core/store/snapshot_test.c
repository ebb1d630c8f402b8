// Snapshots: going back, going elsewhere, and bytes that are not what was written.

#include "store/snapshot.h"

#include "runtime/validate.h"
#include "tests/support.h"

static world *w;

static void set_up(void)
{
    w = test_world(NULL);
    assert_ok(w, world_load_level(w, test_json("{'schemas':{'health':{'hp':{'type':'i32'}},'notes':'value'},"
                                               "'entities':[{'key':'a','tags':['t'],'components':{'health':{'hp':7}}},"
                                               "{'key':'b','parent':'a','components':{'notes':{'n':[1,'x']}}},"
                                               "{'name':'c','components':{'velocity':{'linear':[60,0,0]},"
                                               "'health':{'hp':8}}}]}")));
}

static void tear_down(void)
{
    test_finish(w);
}

TestSuite(snapshots, .init = set_up, .fini = tear_down);

static world_buffer bytes_of(world *from)
{
    world_buffer bytes = {0};
    world_snapshot *taken = world_snapshot_take(from);
    world_snapshot_encode(taken, &bytes);
    world_snapshot_release(taken);
    return bytes;
}

static void assert_bytes(world *of, const world_buffer *expected)
{
    world_buffer bytes = bytes_of(of);
    cr_assert(bytes.size == expected->size && memcmp(bytes.bytes, expected->bytes, bytes.size) == 0);
    world_buffer_free(&bytes);
}

Test(snapshots, share_the_pages_that_did_not_change)
{
    for (int i = 0; i < WORLD_PAGE_SLOTS; i++) {
        test_create(w, "{'transform':{'position':[1,2,3]}}");
    }
    world_snapshot *before = world_snapshot_take(w);
    test_step(w, 1);
    world_snapshot *after = world_snapshot_take(w);
    uint64_t scale = map_digest_text("transform.scale");
    cr_assert(snapshot_find(before, scale) != NULL && snapshot_find(before, scale) == snapshot_find(after, scale));
    const frozen_column *earlier = snapshot_find(before, map_digest_text("transform.position"));
    const frozen_column *later = snapshot_find(after, map_digest_text("transform.position"));
    cr_assert_neq(frozen_page_at(earlier, 0), frozen_page_at(later, 0));
    cr_assert(frozen_page_at(earlier, 1) != NULL && frozen_page_at(earlier, 1) == frozen_page_at(later, 1));
    world_snapshot_release(before);
    world_snapshot_release(after);
}

Test(snapshots, can_be_restored_in_any_order_and_outlive_their_world)
{
    enum { COUNT = 7 };
    world_snapshot *taken[COUNT];
    uint64_t hashes[COUNT];
    for (int i = 0; i < COUNT; i++) {
        taken[i] = world_snapshot_take(w);
        hashes[i] = world_hash(w);
        test_create(w, "{'name':'n%d','parent':'b'}", i);
        test_step(w, 1);
    }
    for (int i = 0; i < 2 * COUNT; i++) {
        if (i == COUNT) {
            test_finish(w);
            w = test_world(NULL);
        }
        int tick = i * 3 % COUNT;
        assert_ok(w, world_restore(w, taken[tick]));
        cr_assert_eq(world_hash(w), hashes[tick]);
        cr_assert_eq(world_snapshot_tick(taken[tick]), (uint64_t)tick);
        assert_near(test_position(w, world_lookup(w, "c")), (float)tick, 0, 0);
        test_step(w, 1);
    }
    for (int i = 0; i < COUNT; i++) {
        world_snapshot_release(taken[i]);
    }
}

Test(snapshots, of_equal_states_have_equal_bytes_whatever_came_before)
{
    world_buffer bytes = bytes_of(w);
    test_call(w, "set", "{'entity':'a','component':'velocity','value':{'angular':[1,2,3]}}");
    test_call(w, "set", "{'entity':'a','component':'name','value':{'name':'for a while'}}");
    world_snapshot_release(world_snapshot_take(w));
    test_call(w, "remove", "{'entity':'a','component':'velocity'}");
    test_call(w, "remove", "{'entity':'a','component':'name'}");
    assert_bytes(w, &bytes);

    world *fresh = test_world(NULL);
    test_copy_state(w, fresh);
    assert_bytes(fresh, &bytes);
    test_finish(fresh);
    world_buffer_free(&bytes);
}

Test(snapshots, name_the_component_that_a_world_lacks)
{
    world *richer = test_world(NULL);
    world_schema *shield = world_register_component(richer, &(world_schema_def){.name = "shield"});
    assert_ok(richer, world_add(richer, world_spawn(richer, NULL), shield));
    world_snapshot *taken = world_snapshot_take(richer);
    world_buffer before = bytes_of(w);
    assert_fails(w, world_restore(w, taken), WORLD_UNSUPPORTED);
    cr_assert_not_null(strstr(world_last_error(w)->message, "shield"));
    assert_bytes(w, &before);
    cr_assert_eq(world_count(w, world_find_component(w, "health")), 2);
    world_buffer_free(&before);
    world_snapshot_release(taken);
    test_finish(richer);
}

Test(snapshots, that_are_cut_short_are_refused)
{
    world_buffer bytes = bytes_of(w);
    for (size_t size = 0; size < bytes.size; size++) {
        world_error error;
        cr_assert_null(world_snapshot_decode(bytes.bytes, size, &error));
        cr_assert_eq(error.reason, size < 4 ? WORLD_INVALID : WORLD_DAMAGED);
    }
    world_buffer_free(&bytes);
}

Test(snapshots, with_any_bit_flipped_give_a_valid_world_or_leave_it_as_it_was)
{
    assert_ok(w, world_request_create(w, &(world_entity_def){.key = "queued"}, NULL, (world_value){0}));
    test_create(w, "{'parent':'absent'}");
    world_snapshot *sound = world_snapshot_take(w);
    world_buffer bytes = bytes_of(w);
    uint64_t hash = world_hash(w);
    size_t outcomes[2] = {0};
    for (size_t bit = 0; bit < bytes.size * 8; bit++) {
        world_error error;
        bytes.bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
        world_snapshot *damaged = world_snapshot_decode(bytes.bytes, bytes.size, &error);
        bytes.bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
        bool restored = damaged != NULL && world_restore(w, damaged);
        outcomes[restored]++;
        if (!runtime_validate(w) || (restored ? !world_step(w) || !world_restore(w, sound) : world_hash(w) != hash)) {
            cr_assert_fail("bit %zu: %s", bit, world_last_error(w)->message);
        }
        world_snapshot_release(damaged);
        world_hash(w);
    }
    cr_assert(outcomes[false] > 0 && outcomes[true] > 0);
    assert_bytes(w, &bytes);
    world_buffer_free(&bytes);
    world_snapshot_release(sound);
}

static void fill_page(world *unused, world_batch *batch)
{
    int32_t *hp = world_batch_write(batch, 0);
    for (size_t slot = 0; slot < WORLD_PAGE_SLOTS; slot++) {
        hp[slot] = 1;
    }
}

Test(snapshots, leave_out_what_a_loop_left_in_a_component_that_is_no_longer_declared)
{
    world_query_each(w, world_register_query(w, &(world_query_def){.properties = {"health.hp"}}), fill_page, NULL);
    assert_ok(w, world_load_level(w, test_json("{}")));
    assert_fails(w, world_load_level(w, test_json("{'entities':[7]}")), WORLD_INVALID);
    world *fresh = test_world(NULL);
    test_copy_state(w, fresh);
    cr_assert_eq(world_hash(fresh), world_hash(w));
    test_finish(fresh);
}

static void aim_beyond_every_id(world *in, world_batch *batch)
{
    world_entity *targets = world_batch_write(batch, 0);
    WORLD_EACH(batch, slot) {
        targets[slot] = UINT64_MAX;
    }
}

Test(snapshots, with_a_reference_that_no_id_can_be_export_a_level_without_it)
{
    assert_ok(w, world_load_level(w, test_json("{'schemas':{'aim':{'at':{'type':'entity'}}},"
                                               "'entities':[{'components':{'aim':{}}}]}")));
    world_query_each(w, world_register_query(w, &(world_query_def){.properties = {"aim.at"}}), aim_beyond_every_id,
                     NULL);
    world_writer level = {0};
    world_describe_level(w, &level);
    cr_assert_not_null(strstr(test_print(world_value_get(world_writer_value(&level), "entities")), "'aim':{}"));
    world_writer_free(&level);
}

static world *world_with_lamps(const world_field *fields, size_t count)
{
    world *made = test_world(NULL);
    assert_ok(made, world_register_component(made, &(world_schema_def){.name = "lamp", .fields = {fields, count}}));
    return made;
}

Test(snapshots, from_before_a_field_was_added_give_it_its_default_and_keep_their_hashes)
{
    static const world_field fields[] = {
        {.name = "watts", .type = WORLD_F32, .initial = {60}},
        {.name = "tint", .type = WORLD_VEC3, .initial = {1, 2, 3}, .added_later = true},
        {.name = "maker", .type = WORLD_STRING, .initial_text = "us", .added_later = true},
    };
    world *older = world_with_lamps(fields, 1);
    world *newer = world_with_lamps(fields, WORLD_COUNT(fields));
    for (int i = 0; i < 100; i++) {
        test_create(older, "{'components':{%s}}", i % 3 != 1 ? "'lamp':{'watts':0}" : "");
    }
    test_copy_state(older, newer);
    world_property tint = world_find_property(newer, "lamp.tint");
    assert_near(world_get_vec3(newer, 100, tint), 1, 2, 3);
    cr_assert_str_eq(world_get_text(newer, 1, world_find_property(newer, "lamp.maker")), "us");
    cr_assert_eq(world_get_number(newer, 1, world_find_property(newer, "lamp.watts")), 0);
    for (int entity = 1; entity < 100; entity += 7) {
        cr_assert_eq(world_hash(newer), world_hash(older));
        for (int i = 0; i < 2; i++) {
            test_call(i == 0 ? older : newer, entity % 2 ? "set" : "remove", "{'entity':%d,'component':'lamp'}",
                      entity);
        }
    }
    assert_ok(newer, world_set_vec3(newer, 100, tint, (world_vec3){0, 0, 0}));
    cr_assert_neq(world_hash(newer), world_hash(older));
    test_finish(older);
    test_finish(newer);
}

Test(snapshots, from_another_world_are_checked_against_this_one)
{
    world_field hue = {.name = "hue", .type = WORLD_ENUM, .choices = (const char *const[]){"red", "blue", NULL}};
    world *wider = world_with_lamps(&hue, 1);
    hue.choices = (const char *const[]){"red", NULL};
    world *narrower = world_with_lamps(&hue, 1);
    test_create(wider, "{'components':{'lamp':{'hue':'blue'}}}");
    world_snapshot *taken = world_snapshot_take(wider);
    test_finish(wider);
    assert_fails(narrower, world_restore(narrower, taken), WORLD_DAMAGED);
    cr_assert_str_eq(world_last_error(narrower)->message, "lamp.hue: slot 0 holds none of the field's choices");
    cr_assert_eq(world_entity_count(narrower), 0);
    world_snapshot_release(taken);
    test_finish(narrower);
}
