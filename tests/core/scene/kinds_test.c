// The built-in kinds of component and of entity.

#include "scene/create.h"
#include "store/field.h"
#include "tests/support.h"

static world *furnished_world(void)
{
    world *w = test_world(NULL);
    assert_ok(w, world_load_level(w, test_json("{'assets':{'art':{'data':{}}},'entities':[{'key':'a'},{'key':'b'}]}")));
    return w;
}

static world_value component_of(world *w, const char *entity, const char *name)
{
    return world_value_get(world_value_get(test_call(w, "get", "{'entity':'%s'}", entity), "components"), name);
}

static const char *field_of(world *w, const char *entity, const char *name, const char *field)
{
    return test_print(world_value_get(component_of(w, entity, name), field));
}

static const struct sample {
    const char *kind, *field, *good, *bad;
} samples[] = {
    {"animation", "time", "1.5", "-1"},
    {"audio", "volume", "0.25", "2"},
    {"camera", "far", "50", "0.05"},
    {"environment", "fogNear", "5", "2000"},
    {"entityType", "type", "'door'", "3"},
    {"image", "asset", "'art'", "'arts'"},
    {"imageTarget", "physicalWidth", "0.5", "0"},
    {"imageTargetAnchor", "target", "2", "'nobody'"},
    {"light", "type", "'spot'", "'laser'"},
    {"material", "color", "[1,0,0,1]", "'red'"},
    {"mesh", "castShadow", "true", "1"},
    {"meshGeometry", "size", "[1,2,3]", "[1,-2,3]"},
    {"model", "asset", "'art'", "'ship'"},
    {"object3DRef", "renderOrder", "-2", "0.5"},
    {"postprocessing", "toneMapping", "'aces'", "'acid'"},
    {"sprite", "center", "[0,1]", "[0,1,0]"},
    {"transform", "position", "[1,2,3]", "[1,2]"},
    {"video", "url", "'intro.mp4'", "false"},
    {"instancedMesh", "instances", "[{'position':[1,0,0]},{}]", "[{'place':[1,0,0]}]"},
};

Test(kinds, each_is_restored_onto_an_existing_entity_from_what_get_gave)
{
    world *w = furnished_world();
    for (const struct sample *each = samples; each < samples + WORLD_COUNT(samples); each++) {
        world_value value = test_json("{'%s':%s}", each->field, each->good);
        assert_ok(w, world_create_component_now(w, each->kind, world_lookup(w, "a"), value));
        cr_assert_str_eq(field_of(w, "a", each->kind, each->field), each->good);
        world_value saved = component_of(w, "a", each->kind);
        assert_ok(w, world_create_component_now(w, each->kind, world_lookup(w, "b"), saved));
        cr_assert_str_eq(test_print(component_of(w, "b", each->kind)), test_print(saved));
    }
    world *copy = test_world(NULL);
    test_copy_state(w, copy);
    test_step(w, 1);
    test_step(copy, 1);
    cr_assert_eq(world_hash(copy), world_hash(w));
    cr_assert_str_eq(test_print(test_call(copy, "get", "{'entity':'b'}")),
                     test_print(test_call(w, "get", "{'entity':'b'}")));
    test_finish(copy);
    test_finish(w);
}

Test(kinds, each_refuses_a_bad_value_and_an_unknown_field_by_name)
{
    world *w = furnished_world();
    for (const struct sample *each = samples; each < samples + WORLD_COUNT(samples); each++) {
        const world_error *error = test_refusal(w, "set", "{'entity':'a','component':'%s','value':{'%s':%s}}",
                                                each->kind, each->field, each->bad);
        cr_assert_not_null(strstr(error->message, each->field), "%s", error->message);
        error = test_refusal(w, "create", "{'components':{'%s':{'whatever':1}}}", each->kind);
        cr_assert_not_null(strstr(error->message, "whatever: unknown field"), "%s", error->message);
    }
    test_finish(w);
}

// world_create saves the time of checking them.
Test(kinds, have_definitions_that_a_user_could_register)
{
    world *w = test_world(NULL);
    WORLD_EACH_ITEM(world_value_get(test_call(w, "schemas", "{}"), "schemas"), item) {
        const world_schema *schema = world_find_component(w, world_value_text(world_value_get(item.value, "name")));
        if (schema != NULL) {
            world_schema_def def = *world_schema_definition(schema);
            def.name = world_value_text(test_json("'copy of %s'", def.name));
            assert_ok(w, world_register_component(w, &def));
        }
    }
    cr_assert_not_null(world_find_component(w, "copy of light"));
    test_finish(w);
}

Test(kinds, name_parent_and_transform_are_the_entitys_own)
{
    world *w = furnished_world();
    world_entity a = world_lookup(w, "a");
    world_entity b = world_lookup(w, "b");
    assert_ok(w, world_create_component_now(w, "name", a, test_json("{'name':'Alice'}")));
    assert_ok(w, world_create_component_now(w, "transform", a, test_json("{'position':[1,0,0]}")));
    assert_ok(w, world_create_component_now(w, "transform", b, test_json("{'position':[0,2,0]}")));
    assert_ok(w, world_create_component_now(w, "parentId", a, test_json("{'parentId':'b'}")));
    cr_assert_eq(world_lookup(w, "Alice"), a);
    assert_near(test_position(w, a), 1, 2, 0);
    assert_fails(w, world_create_component_now(w, "parentId", b, test_json("{'parentId':'a'}")), WORLD_CYCLE);
    assert_ok(w, world_create_component_now(w, "parentId", a, test_json("{'parentId':null}")));
    cr_assert_eq(world_get_parent(w, a), 0);
    test_finish(w);
}

Test(kinds, a_rule_between_fields_counts_those_that_are_not_changed)
{
    world *w = test_world(NULL);
    test_create(w, "{'key':'a','kind':'camera','params':{'far':10}}");
    cr_assert_str_eq(test_refusal(w, "set", "{'entity':'a','component':'camera','value':{'near':20}}")->message,
                     "camera: near (20) must be less than far (10)");
    test_finish(w);
}

Test(kinds, physics_keeps_what_set_does_not_name)
{
    world *w = test_world(NULL);
    test_create(w, "{'key':'a','components':{'physics':"
                   "{'rigidbody':{'type':'dynamic','mass':1,'gravityScale':3},'collider':{'shape':'box'}}}}");
    test_call(w, "set", "{'entity':'a','component':'physics','value':{'rigidbody':{'mass':2}}}");
    world_value body = world_value_get(component_of(w, "a", "physics"), "rigidbody");
    cr_assert_eq(world_value_number(world_value_get(body, "mass")), 2);
    cr_assert_eq(world_value_number(world_value_get(body, "gravityScale")), 3);
    test_finish(w);
}

Test(kinds, of_entity_turn_their_params_into_components)
{
    static const struct {
        const char *kind, *params, *component, *field, *expected;
    } cases[] = {
        {"cube", "", "meshGeometry", "shape", "'box'"},
        {"cube", "'size':[1,2,3]", "meshGeometry", "size", "[1,2,3]"},
        {"cube", "'color':'#ff0000'", "material", "color", "[1,0,0,1]"},
        {"sphere", "'radius':2", "meshGeometry", "radius", "2"},
        {"plane", "", "mesh", "castShadow", "false"},
        {"cylinder", "'height':3", "meshGeometry", "height", "3"},
        {"cone", "", "meshGeometry", "shape", "'cone'"},
        {"capsule", "", "meshGeometry", "shape", "'capsule'"},
        {"model", "'asset':'art'", "model", "asset", "'art'"},
        {"image", "'size':[4,3]", "image", "size", "[4,3]"},
        {"sprite", "'url':'a.png'", "sprite", "url", "'a.png'"},
        {"video", "'loop':true", "video", "loop", "true"},
        {"audio", "'volume':0.5", "audio", "volume", "0.5"},
        {"light", "'intensity':3", "light", "intensity", "3"},
    };
    world *w = furnished_world();
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        test_create(w, "{'key':'it','kind':'%s','params':{%s}}", cases[i].kind, cases[i].params);
        cr_assert_str_eq(field_of(w, "it", cases[i].component, cases[i].field), cases[i].expected);
        test_call(w, "delete", "{'entity':'it'}");
    }
    test_finish(w);
}

Test(kinds, of_entity_that_name_what_is_missing_change_nothing)
{
    world *w = furnished_world();
    cr_assert_str_eq(test_refusal(w, "create", "{'kind':'model','params':{'asset':'arts'}}")->message,
                     "params.asset: the level lists no asset named \"arts\"; did you mean \"art\"?");
    cr_assert_str_eq(test_refusal(w, "create", "{'kind':'cube','params':{'material':'gold'}}")->message,
                     "params.material: none of the materials is named \"gold\"");
    test_finish(w);
}

Test(kinds, the_one_audio_listener_appears_on_the_world_camera_when_first_needed)
{
    world *w = test_world(NULL);
    world_schema *listeners = world_find_component(w, "audioListener");
    test_create(w, "{'kind':'camera','params':{'active':false}}");
    world_entity camera = test_create(w, "{'kind':'camera'}");
    test_step(w, 1);
    cr_assert_eq(world_count(w, listeners), 0);
    world_entity sound = test_create(w, "{'kind':'audio'}");
    test_create(w, "{'kind':'audio'}");
    cr_assert(world_has(w, camera, listeners) && world_count(w, listeners) == 1 && world_entity_count(w) == 4);

    assert_ok(w, world_create_component_now(w, "audioListener", sound, test_json("{}")));
    cr_assert(world_get_audio_listener(w) == sound && world_count(w, listeners) == 1);
    world_delete_entity(w, sound, false);
    test_step(w, 1);
    cr_assert(world_has(w, camera, listeners));
    test_finish(w);
}

Test(kinds, a_camera_is_made_for_the_listener_only_if_the_level_has_none)
{
    world *w = test_world(NULL);
    assert_ok(w, world_load_level(w, test_json("{'entities':[{'kind':'audio'},{'kind':'camera','key':'eye'}]}")));
    cr_assert_eq(world_entity_count(w), 2);
    cr_assert_not_null(component_of(w, "eye", "audioListener").bytes);
    assert_ok(w, world_load_level(w, test_json("{'entities':[{'kind':'audio'},{'kind':'audio'}]}")));
    cr_assert_eq(world_entity_count(w), 3);
    cr_assert_not_null(component_of(w, "camera", "audioListener").bytes);
    cr_assert_eq(world_get_camera(w), world_lookup(w, "camera"));
    test_finish(w);
}

static void delete_cameras(world *w, const world_event *event, void *context)
{
    if (event->entity == world_get_camera(w)) {
        cr_assert_leq(++*(int *)context, 100, "cameras are made without end");
        world_delete_entity(w, event->entity, false);
    }
}

Test(kinds, deleting_each_camera_that_is_made_for_the_listener_comes_to_an_end)
{
    world *w = test_world(NULL);
    int deleted = 0;
    world_on(w, "entity:created", delete_cameras, &deleted);
    test_create(w, "{'kind':'audio'}");
    cr_assert_eq(deleted, WORLD_MAX_EMIT_DEPTH);
    test_step(w, 1);
    cr_assert_eq(deleted, 2 * WORLD_MAX_EMIT_DEPTH);
    test_finish(w);
}

Test(kinds, visibility_is_inherited)
{
    world *w = test_world(NULL);
    world_entity room = test_create(w, "{'key':'room','components':{'visibility':{'visible':false}}}");
    world_entity lamp = test_create(w, "{'key':'lamp','parent':'room','components':{'visibility':{}}}");
    cr_assert(!world_is_visible(w, room) && !world_is_visible(w, lamp));
    cr_assert_str_eq(test_print(world_value_get(test_call(w, "get", "{'entity':'lamp'}"), "visible")), "false");
    assert_ok(w, world_set_parent(w, lamp, 0, true));
    cr_assert(world_is_visible(w, lamp));
    cr_assert_null(world_value_get(test_call(w, "get", "{'entity':'lamp'}"), "visible").bytes);
    test_finish(w);
}

static size_t count_visible(world *w)
{
    size_t count = 0;
    for (world_entity each = world_next_entity(w, 0); each != 0; each = world_next_entity(w, each)) {
        count += world_is_visible(w, each);
    }
    return count;
}

Test(kinds, visibility_follows_each_change_down_a_chain_of_100000)
{
    static world_entity chain[100000];
    world *w = test_world(NULL);
    for (size_t i = 0; i < WORLD_COUNT(chain); i++) {
        chain[i] = world_spawn(w, &(world_entity_def){.parent = i > 0 ? chain[i - 1] : 0});
    }
    assert_ok(w, world_create_component_now(w, "visibility", chain[500], test_json("{}")));
    cr_assert_eq(count_visible(w), 100000);
    world_snapshot *before = world_snapshot_take(w);
    assert_ok(w, world_set_number(w, chain[500], world_find_property(w, "visibility.visible"), 0));
    cr_assert_eq(count_visible(w), 500);
    assert_ok(w, world_set_parent(w, chain[90000], 0, false));
    cr_assert_eq(count_visible(w), 10500);
    assert_ok(w, world_restore(w, before));
    cr_assert_eq(count_visible(w), 100000);
    world_snapshot_release(before);
    test_finish(w);
}

static void blink(world *w, world_batch *batch)
{
    bool *visible = world_batch_write(batch, 0);
    for (int i = 0; i < 4; i++) {
        visible[0] = i % 2 == 1;
        cr_assert_eq(world_is_visible(w, *(world_entity *)batch->context), visible[0]);
    }
}

Test(kinds, visibility_follows_what_a_running_loop_writes)
{
    world *w = test_world(NULL);
    world_entity last = test_create(w, "{'components':{'visibility':{}}}");
    for (size_t i = 0; i < 100; i++) {
        last = world_spawn(w, &(world_entity_def){.parent = last});
    }
    world_query_each(w, world_register_query(w, &(world_query_def){.properties = {"visibility.visible"}}), blink,
                     &last);
    test_finish(w);
}

static void assert_sound(const char *name, world_fields fields)
{
    world_error error;
    cr_assert(fields_check(fields, &error), "%s: %s", name, error.message);
}

// Making a world takes them on trust, to be quick.
Test(kinds, the_built_in_definitions_pass_the_checks_that_a_plugins_would)
{
    world *w = test_world(NULL);
    ARRAY_EACH(&w->store.schemas.entries, entry) {
        const world_schema *schema = entry->item;
        assert_sound(schema->def.name, schema->def.fields);
    }
    ARRAY_EACH(&scene_of(w)->factories.entries, entry) {
        const world_factory_def *factory = entry->item;
        assert_sound(factory->name, factory->params);
    }
    ARRAY_EACH(&scene_of(w)->component_factories.entries, entry) {
        const world_component_factory_def *factory = entry->item;
        assert_sound(factory->name, factory->fields);
    }
    test_finish(w);
}
