// Sleeping and waking, physics:contact, meshes and bullets.

#include "physics/physics.h"
#include "tests/core/physics/experiment.h"

// Two triangles, 20 m across, at height 0.
#define SHEET                                                                                                          \
    "{'meshes':[{'min':[-10,0,-10],'max':[10,0,10],'positions':[-10,0,-10,10,0,-10,10,0,10,-10,0,10],"                 \
    "'indices':[0,2,1,0,3,2]}],'nodes':[{'index':0,'mesh':0}]}"

static const char *const shapes[] = {"box", "sphere", "capsule", "cylinder"};

static world *world_with_sheet(void)
{
    world *w = test_world(NULL);
    assert_ok(w, world_load_level(w, test_json("{'assets':{'sheet':{'data':" SHEET "}},'entities':[{'key':'floor',"
                                               "'components':{'model':{'asset':'sheet'},"
                                               "'physics':{'collider':{'shape':'mesh'}}}}]}")));
    return w;
}

enum { DISTURBANCES = 12 };

static void disturb(world *w, int way, world_entity lower)
{
    static const char *const changes[][2] = {
        {"physics.rigidbody", "'linearVelocity':[1,0,0]"},
        {"physics.rigidbody", "'force':[100,0,0]"},
        {"physics.rigidbody", "'canSleep':false"},
        {"physics.collider", "'size':[1,0.5,1]"},
        {"physics.collider", "'mask':0"},
        {"physics", "'collider':null"},
        {"transform", "'position':[9,0.5,0]"},
    };
    if (way < (int)WORLD_COUNT(changes)) {
        change(w, lower, changes[way][0], changes[way][1]);
    } else if (way == 7 || way == 8) {
        world_delete_entity(w, way == 7 ? lower : world_lookup(w, "floor"), false);
    } else if (way == 9) {
        world_set_position(w, world_lookup(w, "floor"), (vec3){0, -1, 0});
    } else {
        add_body(w, (vec3){-1.1F, 0.6F, 0},
                 FILLED("'type':'%s','linearVelocity':[3,0,0]", way == 10 ? "dynamic" : "kinematic"), "");
    }
}

Test(physics_sleep, a_stack_sleeps_until_anything_disturbs_it)
{
    for (int way = 0; way < DISTURBANCES; way++) {
        world *w = floored_world(60, "");
        world_entity lower = add_body(w, (vec3){0, 0.5F, 0}, "", "");
        world_entity upper = add_body(w, (vec3){0, 1.5F, 0}, "", "");
        world_entity apart = add_body(w, (vec3){0, 0.5F, 5}, "", "");
        test_step(w, 60);
        cr_assert(is_asleep(w, upper));
        disturb(w, way, lower);
        test_step(w, 5);
        cr_expect_not(is_asleep(w, upper), "disturbance %d", way);
        cr_expect_eq(is_asleep(w, apart), way != 8 && way != 9, "disturbance %d", way);
        test_finish(w);
    }
}

typedef struct tally {
    int begins, ends;
    double impulse, height, upward;
} tally;

static void count_contact(world *w, const world_event *event, void *context)
{
    tally *seen = context;
    if (strcmp(world_value_text(world_value_get(event->data, "phase")), "end") == 0) {
        seen->ends++;
        return;
    }
    seen->begins++;
    seen->impulse = world_value_number(world_value_get(event->data, "impulse"));
    seen->height = world_value_number(world_value_at(world_value_get(event->data, "point"), 1));
    seen->upward = world_value_number(world_value_at(world_value_get(event->data, "normal"), 1));
}

Test(physics_contact, begins_once_with_the_blow_and_ends_once_however_they_part)
{
    for (int i = 0; i < 8; i++) {
        tally seen = {0};
        world *w = i < 4 ? floored_world(60, "") : world_with_sheet();
        world_observe(w, "physics:contact", count_contact, &seen);
        world_entity box = add_body(w, (vec3){0, 2.5F, 0}, "'mass':3", "'reportContacts':true");
        add_body(w, (vec3){3, 1, 0}, "", "");
        test_step(w, 120);
        cr_expect(seen.begins == 1 && seen.ends == 0, "case %d: %d and %d", i, seen.begins, seen.ends);
        expect_within(seen.impulse, 3 * sqrt(4 * GRAVITY), 1);
        expect_within(seen.height, 0, 0.06);
        expect_within(seen.upward, 1, 1e-4);
        if (i % 4 < 2) {
            world_delete_entity(w, i % 4 == 0 ? box : world_lookup(w, "floor"), false);
        } else if (i % 4 == 2) {
            change(w, box, "physics.rigidbody", "'linearVelocity':[0,5,0]");
        } else {
            change(w, box, "transform", "'position':[0,50,0]");
        }
        test_step(w, 5);
        cr_expect(seen.begins == 1 && seen.ends == 1, "case %d: %d and %d", i, seen.begins, seen.ends);
        test_finish(w);
    }
}

Test(physics_contact, a_box_slides_over_the_seam_of_a_models_mesh_as_over_a_plane)
{
    world *w = world_with_sheet();
    world_entity box = add_body(w, (vec3){-1.5F, 0.5F, 0}, "'linearVelocity':[6,0,0]", "");
    test_step(w, 150);
    expect_vector(test_position(w, box), 0.03, (float)(36 / GRAVITY - 1.5), 0.5F, 0);
    cr_expect(is_asleep(w, box));
    test_finish(w);
}

Test(physics_contact, no_bullet_passes_a_thin_wall_or_a_mesh)
{
    static const double speeds[] = {5, 30, 300, 2000};
    for (size_t i = 0; i < 96; i++) {
        world *w = i % 2 == 0 ? world_with_sheet() : test_world(NULL);
        if (i % 2 != 0) {
            add_fixture(w, "", "'size':[20,0.01,20]");
        }
        double speed = speeds[i / 2 % 4];
        double size = i < 32 ? 0.02 : i < 64 ? 0.1 : 0.5;
        world_entity bullet =
            add_body(w, (vec3){1, 1.3F, 2}, FILLED("'linearVelocity':[0,%g,0],'angularVelocity':[20,3,7]", -speed),
                     FILLED("'shape':'%s','size':[%g,%g,%g],'radius':%g,'height':%g", shapes[i / 8 % 4], size, 2 * size,
                            size, size / 2, 2 * size));
        vec3 at = test_position(w, bullet);
        for (int tick = 0; tick < 40 && fabsf(at.x) < 10 && fabsf(at.z) < 10 && at.y > 0; tick++) {
            test_step(w, 1);
            at = test_position(w, bullet);
        }
        cr_expect(at.y > 0 || fabsf(at.x) >= 10 || fabsf(at.z) >= 10, "case %zu: a %s of %g m at %g m/s is at %g", i,
                  shapes[i / 8 % 4], size, speed, at.y);
        test_finish(w);
    }
}

static void count_line(const world_log_line *line, void *context)
{
    *(int *)context += strstr(line->message, "\"ghost\"") != NULL ? 1 : 100;
}

Test(physics_contact, a_collider_without_a_source_warns_once)
{
    int warnings = 0;
    world *w = world_with_sheet();
    world_add_sink(w, &(world_sink_def){count_line, WORLD_WARNING, "physics", &warnings});
    world_entity ghost =
        test_create(w, "{'key':'ghost','components':{'physics':{'rigidbody':{},'collider':{'shape':'hull'}}}}");
    test_step(w, 10);
    change(w, ghost, "physics.collider", "'friction':1");
    test_step(w, 10);
    cr_expect_eq(warnings, 1);
    test_finish(w);
}

Test(physics_contact, a_part_from_a_damaged_file_that_follows_no_other_is_dropped)
{
    static const uint32_t parts[] = {1, 2, MAX_MANIFOLDS, UINT32_MAX};
    for (size_t i = 0; i < WORLD_COUNT(parts); i++) {
        world *damaged = floored_world(60, "");
        add_body(damaged, (vec3){0, 0.5F, 0}, "", "");
        test_step(damaged, 2);
        world_schema *rows = registry_find(&damaged->store.schemas, "physics:contacts");
        column_write(&rows->columns[CONTACT_PART], 0, &parts[i]);

        world *w = test_world(NULL);
        test_copy_state(damaged, w);
        test_step(w, 1);
        rows = registry_find(&w->store.schemas, "physics:contacts");
        cr_assert_eq(rows->count, 1);
        cr_assert_eq(COLUMN_GET(&rows->columns[CONTACT_PART], uint32_t, schema_next(rows, 0)), 0);
        test_finish(w);
        world_destroy(damaged);
    }
}
