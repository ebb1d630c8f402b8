// From fields to shapes.

#include "physics/shapes.h"
#include "runtime/runtime.h"
#include "tests/core/physics/specimens.h"

#define WEDGE                                                                                                          \
    "{'meshes':[{'min':[0,0,0],'max':[1,2,3],'positions':[0,0,0,1,0,0,0,2,0,0,0,3],"                                   \
    "'indices':[0,2,1,0,1,3,0,3,2,1,2,3]}],'nodes':[{'index':0,'mesh':0,'position':[10,0,0]},{'index':1}]}"

#define POINTS "{'shape':'hull','points':[[0,0,0],[1,0,0],[0,2,0],[0,0,3]]}"

static const world_field fields[] = {FORM_FIELDS};

static world *world_with_models(void)
{
    world *w = test_world(NULL);
    assert_ok(w, world_load_level(w, test_json("{'assets':{'wedge':{'data':" WEDGE
                                               "},'far':{'path':'a.glb','priority':'lazy'}},"
                                               "'entities':[{'key':'a','components':{'model':{'asset':'wedge'}}}]}")));
    return w;
}

// Lasts until the next call.
static const world_datum *form(world *w, const char *json)
{
    static world_datum data[FORM_FIELD_COUNT];
    assert_ok(
        w, world_read_fields(w, (world_fields)WORLD_FIELDS(fields), test_json("%s", json), data, world_last_error(w)));
    return data;
}

static vec3 far_corner(world *w, const char *json, const char *key, vec3 scale)
{
    shape_cache cache = {0};
    world_entity entity = key != NULL ? world_lookup(w, key) : 0;
    assert_ok(w, shapes_check(w, &cache, form(w, json), entity));
    shape made = shapes_make(w, &cache, form(w, json), entity, scale, false);
    vec3 corner = shape_bounds(&made, &UNMOVED).high;
    shapes_free(&cache);
    return corner;
}

Test(shapes, follow_an_uneven_and_mirrored_scale)
{
    world *w = world_with_models();
    vec3 scale = {-2, 6, 4};
    assert_near(far_corner(w, "{'size':[1,2,3]}", NULL, scale), 1, 6, 6);
    assert_near(far_corner(w, "{'shape':'sphere'}", NULL, scale), 3, 3, 3);
    assert_near(far_corner(w, "{'shape':'capsule','height':2}", NULL, scale), 2, 6, 2);
    assert_near(far_corner(w, POINTS, NULL, scale), 0, 12, 12);
    vec3 corner = far_corner(w, "{'shape':'cylinder'}", NULL, scale);
    assert_close(length(minus(corner, (vec3){1, 3, 2})), 0, 0.007 * sqrt(5));
    test_finish(w);
}

Test(shapes, come_from_the_named_model_or_else_the_entitys_own)
{
    world *w = world_with_models();
    assert_near(far_corner(w, "{'shape':'mesh','asset':'wedge'}", NULL, UNSCALED), 11, 2, 3);
    assert_near(far_corner(w, "{'shape':'hull','asset':'wedge','mesh':0}", NULL, UNSCALED), 1, 2, 3);
    assert_near(far_corner(w, "{'shape':'hull'}", "a", UNSCALED), 11, 2, 3);
    assert_near(far_corner(w, "{'shape':'mesh'}", "a/node0", UNSCALED), 1, 2, 3);
    shape_cache cache = {0};
    cr_assert_eq(shapes_make(w, &cache, form(w, "{'shape':'mesh'}"), world_lookup(w, "a/node1"), UNSCALED, false).kind,
                 SHAPE_NONE);
    shape solid = shapes_make(w, &cache, form(w, "{'shape':'mesh','asset':'wedge'}"), 0, UNSCALED, true);
    cr_assert_eq(solid.kind, SHAPE_HULL);
    assert_close(shape_volume(&solid), 1, 1e-6);
    assert_near(solid.centroid, 10.25F, 0.5F, 0.75F);
    shapes_free(&cache);
    test_finish(w);
}

Test(shapes, are_shared_until_their_last_user_lets_go)
{
    world *w = world_with_models();
    shape_cache cache = {0};
    shape first = shapes_make(w, &cache, form(w, POINTS), 0, UNSCALED, false);
    shape second = shapes_make(w, &cache, form(w, POINTS), 0, UNSCALED, false);
    shape larger = shapes_make(w, &cache, form(w, POINTS), 0, (vec3){2, 1, 1}, false);
    uint64_t digest = first.digest;
    cr_assert(first.hull == second.hull && larger.hull != first.hull && larger.digest != digest);
    shapes_release(&cache, &first);
    shapes_release(&cache, &first);
    assert_close(shape_volume(&second), 1, 1e-6);
    shapes_release(&cache, &second);
    cr_assert_eq(shapes_make(w, &cache, form(w, POINTS), 0, UNSCALED, false).digest, digest);
    shapes_free(&cache);
    test_finish(w);
}

Test(shapes, arrive_with_a_lazy_asset_and_go_with_a_restore)
{
    world *w = world_with_models();
    shape_cache cache = {0};
    const world_datum *far = form(w, "{'shape':'mesh','asset':'far'}");
    assert_ok(w, shapes_check(w, &cache, far, 0));
    shapes_ask(w, far);
    world_snapshot *before = world_snapshot_take(w);
    uint64_t seen = store_observe(&w->store);
    test_step(w, 1);
    cr_assert_leq(shapes_source_stamp(w), seen);
    test_call(w, "deliverAsset", "{'request':1,'data':" WEDGE "}");
    cr_assert_gt(shapes_source_stamp(w), seen);
    cr_assert_eq(shapes_make(w, &cache, far, 0, UNSCALED, false).kind, SHAPE_MESH);
    seen = store_observe(&w->store);
    assert_ok(w, world_restore(w, before));
    cr_assert_gt(shapes_source_stamp(w), seen);
    cr_assert_eq(shapes_make(w, &cache, far, 0, UNSCALED, false).kind, SHAPE_NONE);
    world_snapshot_release(before);
    shapes_free(&cache);
    test_finish(w);
}

Test(shapes, that_cannot_be_made_are_refused_with_the_place_and_the_cause)
{
    shape_cache cache = {0};
    static const char *const cases[][2] = {
        {"{'shape':'hull','points':[[0,0,0],[1,0,0],[0,1,0],[1,1,0]]}", "points: the points are all in one plane"},
        {"{'shape':'hull','points':[[0,0,0]]}", "points: a hull needs at least 4 points, not 1"},
        {"{'shape':'hull','points':[[0,0,0],'x']}", "points[1]: expected"},
        {"{'shape':'hull','points':[[0,0,1e7]]}", "points[0]"},
        {"{'shape':'mesh','asset':'wedgy'}",
         "asset: the level lists no asset named \"wedgy\"; did you mean \"wedge\"?"},
        {"{'shape':'mesh','asset':'wedge','mesh':1}", "asset \"wedge\": has no mesh 1"},
    };
    world *w = world_with_models();
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        cr_assert_not(shapes_check(w, &cache, form(w, cases[i][0]), 0));
        const char *message = world_last_error(w)->message;
        cr_assert_eq(strstr(message, cases[i][1]), message, "%s", message);
    }
    test_finish(w);
    shapes_free(&cache);
}

Test(shapes, a_hull_that_was_checked_is_not_built_again)
{
    world *w = test_world(NULL);
    shape_cache cache = {0};
    const world_datum *spike = form(w, "{'shape':'hull','points':[[0,0,0],[1,0,0],[0,1,0],[0,0,1]]}");
    assert_ok(w, shapes_check(w, &cache, spike, 0));
    shape made = shapes_make(w, &cache, spike, 0, (vec3){1, 1, 1}, false);
    cr_assert_eq(made.hull, cache.checked.items[0].hull);
    shapes_release_checked(&cache);
    cr_assert_eq(made.hull->vertex_count, 4);
    shapes_free(&cache);
    test_finish(w);
}
