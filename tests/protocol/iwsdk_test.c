// IWSDK scenes. Expected poses follow from the format's formulas.

#include <world/level_file.h>

#include "protocol/file.h"
#include "protocol/levels/format.h"
#include "tests/end_to_end/process.h"
#include "tests/support.h"

#define DOT "{'id':'dot','root':{'id':'r'}}"
#define PATTERN(distribution) "{'id':'p','content':{'type':'pattern','prefab':'dot','distribution':{" distribution "}}}"
#define INSTANCE(id, prefab) "{'id':'" id "','content':{'type':'instance','prefab':'" prefab "'}}"
#define BALL "'components':{'PhysicsShape':{'shape':'Sphere','dimensions':[1,0,0]}}"
#define AT(key) test_position(w, world_lookup(w, key))

static bool load(world *w, const char *more, const char *prefabs, const char *nodes)
{
    char *json = (char *)scratch_text(
        "{'version':'iwsdk.scene.v1','units':'meters',%s'resources':{'prefabs':[%s]},'nodes':[%s]}", more, prefabs,
        nodes);
    for (char *quote = strchr(json, '\''); quote != NULL; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    return world_load_level_text(w, json, strlen(json), "a.scene.json");
}

static const char *component(world *w, const char *key, const char *name)
{
    world_value entity = test_call(w, "get", "{'entity':'%s'}", key);
    return test_print(world_value_get(world_value_get(entity, "components"), name));
}

Test(iwsdk, a_scene_gets_no_light_or_environment_that_its_author_left_out)
{
    world *w = test_world(NULL);
    assert_ok(w, load(w, "", "", "{'id':'a'}"));
    test_step(w, 1);
    cr_assert_eq(world_entity_count(w), 1);
    cr_assert_eq(world_count(w, world_find_component(w, "light")), 0);
    cr_assert_eq(world_count(w, world_find_component(w, "environment")), 0);
    test_finish(w);
}

Test(iwsdk, angles_apply_z_then_y_then_x_and_look_at_works_in_the_players_space)
{
    world *w = test_world(NULL);
    assert_ok(w, load(w, "'player':{'transform':{'position':[5,0,0],'rotationDeg':[0,90,0]}},", "",
                      "{'id':'a','transform':{'rotationDeg':[30,45,60]},"
                      "'children':[{'id':'b','transform':{'position':[1,2,3]}}]},"
                      "{'id':'eye','parent':{'type':'player-space','target':'head'},"
                      "'constraints':{'lookAt':{'target':[8,7,4],'mode':'yaw-v1'}},"
                      "'children':[{'id':'ahead','transform':{'position':[0,0,5]}}]}"));
    assert_near(AT("b"), 1.250129F, 0.119769F, 3.524604F);
    assert_near(AT("ahead"), 8, 0, 4);
    cr_assert_eq(world_get_parent(w, world_lookup(w, "@head")), world_lookup(w, "@player"));
    test_finish(w);
}

Test(iwsdk, overrides_merge_transforms_and_replace_components_and_references_stay_in_their_copy)
{
    world *w = test_world(NULL);
    assert_ok(w, load(w, "'components':{'Sky':{'blue':1}},",
                      "{'id':'lamp','root':{'id':'r','transform':{'position':[1,0,0]},'components':{'Own':{'a':1}},"
                      "'children':[{'id':'c','transform':{'position':[0,1,0]},"
                      "'components':{'Link':{'to':{'type':'node','id':'r'}}}}]}}",
                      "{'id':'i','content':{'type':'instance','prefab':'lamp','overrides':{'r':{'visible':false,"
                      "'transform':{'scale':2},'components':{'com.iwsdk.components.Own':{'b':2}}}}}}"));
    assert_near(AT("i/c"), 1, 2, 0);
    cr_assert_not(world_is_visible(w, world_lookup(w, "i/c")));
    assert_contains(component(w, "i/r", "Own"), "{'b':2}");
    assert_contains(component(w, "i/c", "Link"), "{'to':'i/r'}");
    assert_contains(component(w, "@level-root", "Sky"), "{'blue':1}");
    test_finish(w);
}

Test(iwsdk, each_distribution_places_its_copies)
{
    static const struct {
        const char *node;
        world_vec3 third; // of a root that stands one metre along z
    } cases[] = {
        {PATTERN("'type':'linear','count':3,'step':[1,2,3]"), {2, 4, 7}},
        {PATTERN("'type':'grid','count':[2,2,1],'spacing':[1,2,3]"), {0, 2, 1}},
        {PATTERN("'type':'radial','count':4,'radius':3,'arcDeg':180,'faceCenter':true"), {2, 0, 0}},
        {PATTERN("'type':'along-path','count':4,'points':[[0,0,0],[2,0,0],[2,0,1]],'orientToPath':true"), {3, 0, 0}},
        {PATTERN("'type':'explicit','transforms':[{},{},{'position':[0,1,0],'scale':[1,1,4]}]"), {0, 1, 4}},
        // From the generator written in JavaScript, and three.js.
        {PATTERN("'type':'linear','count':3,'step':[1,0,0.00005],'variation':{'positionJitter':[1,0.000001,1e-7],'"
                 "yawDeg':[0,90],'scale':[0.5,2]}"),
         {4.2282639F, 0.0000003F, 0.9043093F}},
        {PATTERN("'type':'scatter','count':3,'seed':-7,'algorithm':'pcg32-box-rejection-v1','collision':'allow','"
                 "region':{'type':'box','size':[2,4,6]},'variation':{'yawDeg':[0,90]}"),
         {1.0758802F, -0.0714669F, -0.9607638F}},
        {PATTERN("'type':'scatter','count':3,'seed':-7,'algorithm':'pcg32-box-rejection-v1','collision':'allow','"
                 "region':{'type':'sphere','radius':2}"),
         {-0.0714669F, -0.6905314F, 2.8087495F}},
    };
    world *w = test_world(NULL);
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        assert_ok(w, load(w, "", "{'id':'dot','root':{'id':'r','transform':{'position':[0,0,1]}}}", cases[i].node));
        cr_assert(test_near(AT("p/0002/r"), cases[i].third), "%s", cases[i].node);
    }
    test_finish(w);
}

Test(iwsdk, physics_becomes_ours_and_a_missing_mesh_gets_a_stand_in)
{
    world *w = test_world(NULL);
    assert_ok(w,
              load(w, "", "",
                   "{'id':'a','components':{'PhysicsBody':{'gravityFactor':2},'PhysicsManipulation':{'force':[1,0,0]},"
                   "'PhysicsShape':{'shape':'Cylinder','dimensions':[2,3,0],'density':4}}},"
                   "{'id':'b','components':{'PhysicsShape':{'density':0}}},"
                   "{'id':'c','components':{'PhysicsShape':{'shape':'TriMesh'},'PhysicsBody':{'state':'STATIC'},"
                   "'LocomotionEnvironment':{}}}"));
    assert_contains(component(w, "a", "physics"), "'type':'dynamic','gravityScale':2,");
    assert_contains(component(w, "a", "physics"), "'force':[1,0,0]");
    assert_contains(component(w, "a", "physics"), "'radius':2,'height':3,");
    assert_contains(component(w, "a", "physics"), "'density':4,'friction':0.5,");
    assert_contains(component(w, "b", "physics"), "'shape':'box','size':[0.2,0.2,0.2]");
    assert_contains(component(w, "c", "physics"), "'shape':'plane'");
    test_finish(w);
}

Test(iwsdk, one_warning_lists_the_kept_components_and_another_names_each_stand_in)
{
    const char *path = scratch_write("a.json", "{\"version\":\"iwsdk.scene.v1\",\"units\":\"meters\",\"nodes\":["
                                               "{\"id\":\"a\",\"components\":{\"Robot\":{},\"PhysicsShape\":{}}},"
                                               "{\"id\":\"b\",\"components\":{\"Robot\":{},\"light\":{}}}]}");
    world_buffer bytes = {0};
    world_buffer warnings = {0};
    world_writer level = {0};
    world_error error;
    cr_assert(file_read(path, FILE_MAX_BYTES, &bytes, &error));
    cr_assert(level_read((level_source){.name = "a", .path = "", .warnings = &warnings}, &bytes, &level, &error));
    cr_assert_str_eq(world_buffer_text(&warnings),
                     "a: node \"a\": the shape Auto needs a mesh that the file does not have; a box stands in\n"
                     "a: these components are kept as data, and nothing acts on them: Robot, app/light\n");
    world_buffer_free(&warnings);
    world_writer_free(&level);
}

Test(iwsdk, a_bad_scene_is_refused_with_its_place_and_the_old_level_stays)
{
    static const char *const cases[][4] = {
        {"'imports':[{'id':'a','src':'a'}],", "", "", "flatten"},
        {"'assets':[],", "", "", "early draft"},
        {"", "", "{'id':'a','children':[{'id':'a'}]}", "nodes[0].children[0].id: \"a\" is already"},
        {"", DOT, INSTANCE("a", "dot") ",{'id':'a/r'}", "node \"a/r\": once prefabs"},
        {"", DOT, INSTANCE("a", "dots"), "nodes[0].content.prefab: no prefab"},
        {"", "{'id':'x','root':" INSTANCE("a", "x") "}", "", "\"x\" contains itself"},
        {"", DOT, "{'id':'a','content':{'type':'instance','prefab':'dot','overrides':{'z':{}}}}", "overrides: no node"},
        {"", "", "{'id':'a','components':{'L':{'to':{'type':'node','id':'z'}}}}", "components.L.to: no node"},
        {"", DOT, PATTERN("'type':'grid','count':[100,100,2],'spacing':[1,1,1]"), "makes 20000 copies"},
        {"", DOT ",{'id':'row','root':" PATTERN("'type':'linear','count':10000,'step':[1,1,1]") "}",
         "{'id':'a','content':{'type':'pattern','prefab':'row','distribution':{'type':'radial','count':10,'radius':1}}"
         "}",
         "node \"a\": instances and patterns expand past"},
        {"", "",
         "{'id':'a','transform':{'scale':0},'children':[{'id':'b','constraints':{'lookAt':{'target':[1,0,0]}}}]}",
         "node \"b\": cannot look"},
    };
    world *w = test_world(NULL);
    assert_ok(w, load(w, "", "", "{'id':'old'}"));
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        cr_assert_not(load(w, cases[i][0], cases[i][1], cases[i][2]), "%s", cases[i][3]);
        assert_contains(world_last_error(w)->message, cases[i][3]);
        assert_ok(w, world_lookup(w, "old"));
    }
    test_finish(w);
}

Test(iwsdk, a_long_path_that_is_copied_many_times_is_refused_before_it_is_walked)
{
    world_buffer prefabs = {0};
    world_buffer_print(&prefabs, DOT ",{'id':'trail','root':{'id':'t','content':{'type':'pattern','prefab':'dot',"
                                     "'distribution':{'type':'along-path','count':1,'points':[[0,0,0]");
    for (int i = 1; i < 1000; i++) {
        world_buffer_print(&prefabs, ",[%d,0,0]", i);
    }
    world_buffer_print(&prefabs, "]}}}}");
    world *w = test_world(NULL);
    assert_ok(w, load(w, "", world_buffer_text(&prefabs), INSTANCE("a", "trail")));
    cr_assert_not(load(w, "", world_buffer_text(&prefabs),
                       "{'id':'a','content':{'type':'pattern','prefab':'trail',"
                       "'distribution':{'type':'radial','count':10000,'radius':1}}}"));
    assert_contains(world_last_error(w)->message, "node \"a\": distributions expand past the limit");
    world_buffer_free(&prefabs);
    test_finish(w);
}

// How far the shape reaches along +x from its node's origin.
static double reach_of(world *w, const char *key)
{
    world_vec3 at = AT(key);
    world_value found = test_call(w, "raycast", "{'origin':[%g,%g,%g],'direction':[-1,0,0]}", at.x + 10, at.y, at.z);
    return 10 - world_value_number(world_value_get(world_value_at(world_value_get(found, "hits"), 0), "distance"));
}

Test(iwsdk, dimensions_are_metres_in_the_world_under_any_scale)
{
    world *w = test_world(NULL);
    assert_ok(w, load(w, "'player':{'transform':{'position':[0,40,0],'scale':3}},",
                      "{'id':'ball','root':{'id':'r','transform':{'scale':2}," BALL "}}",
                      "{'id':'uneven','transform':{'scale':[0.5,-4,1]}," BALL "},"
                      "{'id':'outer','transform':{'position':[0,10,0],'scale':[4,1,2]},'children':["
                      "{'id':'box','transform':{'rotationDeg':[0,90,0]},"
                      "'components':{'PhysicsShape':{'shape':'Box','dimensions':[1,1,3]}}}]},"
                      "{'id':'drum','transform':{'position':[0,20,0],'rotationDeg':[0,0,90],'scale':0.25},"
                      "'components':{'PhysicsBody':{'centerOfMass':[0,0.5,0]},"
                      "'PhysicsShape':{'shape':'Cylinder','dimensions':[1,5,0]}}},"
                      "{'id':'p','transform':{'position':[0,30,0]},'content':{'type':'pattern','prefab':'ball',"
                      "'distribution':{'type':'explicit','transforms':[{'scale':5}]}}},"
                      "{'id':'held','parent':{'type':'player-space','target':'player'}," BALL "}"));
    cr_assert_float_eq(reach_of(w, "uneven"), 1, 1e-4);
    cr_assert_float_eq(reach_of(w, "box"), 1.5, 1e-4);
    cr_assert_float_eq(reach_of(w, "drum"), 2.5, 1e-4);
    assert_contains(component(w, "drum", "physics"), "'centerOfMass':[0,2,0]");
    cr_assert_float_eq(reach_of(w, "p/0000/r"), 1, 1e-4);
    cr_assert_float_eq(reach_of(w, "held"), 1, 1e-4);
    test_finish(w);
}
