// The API, through Lua that checks it with `assert`.

#include <stdio.h>
#include <world/level_file.h>

#include "script/program.h"
#include "support.h"

static struct {
    script_api api;
    sandbox *box;
    world_buffer source;
} fixture;

static const char *find_source(void *context, const char *name, const char **path)
{
    *path = "test.lua";
    return world_buffer_text(&fixture.source);
}

static void furnish(lua_State *L)
{
    api_furnish(L);
    script_methods_furnish(L);
}

static void set_up(void)
{
    static const world_field fields[] = {
        {"data", WORLD_VALUE}, {"hp", WORLD_I32, .initial = {100}, .max = 100}, {"friend", WORLD_ENTITY}};
    world *w = fixture.api.world = test_world(NULL);
    world_register_component(w, &(world_schema_def){"bag", .fields = WORLD_FIELDS(fields)});
    test_create(w, "{'key':'e','components':{'bag':{'data':{}}}}");
}

static void tear_down(void)
{
    sandbox_destroy(fixture.box);
    world_buffer_free(&fixture.source);
    test_finish(fixture.api.world);
}

TestSuite(lua_api, .init = set_up, .fini = tear_down);

// Runs code that has `e`, its view `t`, and `near`. Returns the fault's message, or NULL.
static const char *attempt(const char *code)
{
    sandbox_destroy(fixture.box);
    fixture.box = sandbox_create(&(sandbox_def){furnish, find_source, &fixture});
    fixture.source.size = 0;
    world_buffer_print(&fixture.source,
                       "local function near(a, ...) return a:distance(vec3(...)) < 1e-3 end\n"
                       "return function() local e = world.find('e') local t = e and e:get('bag.data')\n%s\nend",
                       code);
    world_error error;
    cr_assert(sandbox_require(fixture.box, "test", &error), "%s", error.message);
    sandbox_begin_tick(fixture.box);
    const sandbox_fault *fault = sandbox_call(fixture.box, 0, 0);
    return fault != NULL ? fault->message : NULL;
}

static void run(const char *code)
{
    const char *message = attempt(code);
    cr_assert(message == NULL, "%s", message);
}

static const char *stored(void)
{
    world *w = fixture.api.world;
    return test_print(world_get_value(w, world_lookup(w, "e"), world_find_property(w, "bag.data")));
}

Test(lua_api, values_are_stored_in_their_documented_forms_and_come_back)
{
    run("e:set('bag.data', {n = 2.0, f = 0.5, list = {1, {}}, holes = {1, nil, 3}, who = e, [e] = true,\n"
        "  ['$1'] = 'text', ['$entity'] = 1, at = vec3(1, 2, 3), none = world.null})");
    cr_assert_str_eq(stored(), "{'$$1':'text','$$entity':1,'$@1':true,'at':{'x':1,'y':2,'z':3},'f':0.5,"
                               "'holes':{'$1':1,'$3':3},'list':[1,{}],'n':2,'none':null,'who':{'$entity':1}}");
    run("assert(math.type(t.n) == 'integer' and t.f == 0.5 and t.who == e and t[e] and t.none == nil)\n"
        "assert(t['$1'] == 'text' and t[1] == nil and t.holes[2] == nil and t.holes[3] == 3)\n"
        "assert(vec3(t.at) == vec3(1, 2, 3))\n"
        "local keys = {} for k in pairs(t) do keys[#keys + 1] = tostring(k) end\n"
        "assert(table.concat(keys, ' ') == '$1 $entity at f holes list n who entity 1')");
}

Test(lua_api, views_write_through_and_serve_the_table_library)
{
    run("t.queue = {} local q = t.queue\n"
        "for i = 1, 4 do table.insert(q, {n = i}) end\n"
        "local first = table.remove(q, 1) assert(first.n == 1 and #q == 3)\n"
        "first.n = 9 assert(first.n == 9)\n"
        "q[1], q[2] = q[2], q[1] assert(q[1].n == 3 and q[2].n == 2)\n"
        "table.sort(q, function(a, b) return a.n > b.n end)\n"
        "t.queue = t.queue or {} q[3].deep = {a = 1} q[3].deep.a = nil\n"
        "t.gaps = {1, 2, 3} t.gaps[2] = nil assert(t.gaps[3] == 3) t.gaps[2] = 5");
    cr_assert_str_eq(stored(), "{'gaps':[1,5,3],'queue':[{'n':4},{'n':3},{'deep':{},'n':2}]}");
    run("e:set('bag.data', {}) assert(#t.queue == 3) t.queue = nil");
    cr_assert_str_eq(stored(), "{}");
}

Test(lua_api, views_agree_with_plain_tables_under_random_edits)
{
    run("local plain, keys = {}, {1, 2, 3, 4, 0, -1, 'a', '$2', e}\n"
        "for i = 1, 400 do\n"
        "  local key, value = keys[math.random(#keys)], math.random(3) > 1 and i or nil\n"
        "  plain[key], t[key] = value, value\n"
        "  for _, k in ipairs(keys) do assert(plain[k] == t[k]) end\n"
        "  for k, v in pairs(t) do assert(plain[k] == v) end\n"
        "end");
}

Test(lua_api, bad_input_names_the_line_and_the_cause_and_changes_nothing)
{
    static const char *const cases[][2] = {
        {"t.x = 0 / 0", "finite numbers, not NaN"},
        {"t.x = 1 << 60", "integers within 2^53"},
        {"t.x = '\\xff'", "UTF-8"},
        {"t.x = {['\\xc3'] = 1}", "UTF-8"},
        {"t.x = {print}", "a function is not plain data"},
        {"t[1.5] = 1", "a key must be"},
        {"local c = {} c.c = c t.x = c", "contains itself"},
        {"local c = {} for i = 1, 70 do c = {c} end t.x = c", "64 deep"},
        {"local s, c = ('x'):rep(60000), {} for i = 1, 20 do c[i] = s end t.x = c", "1048576 bytes"},
        {"local c = {} for i = 1, 40 do c = {c, c} end t.x = c", "budget"},
        {"t.x = setmetatable({}, {__pairs = function() world.emit('x', {}) return pairs({}) end})", "being stored"},
        {"e:set('bag.hp', 101)", "at most 100"},
        {"e:set('bag.hp', 1.5)", "whole number"},
        {"e:get('bag.hq')", "did you mean \"hp\""},
        {"e:has('bga')", "unknown component"},
        {"e:get('velocity.linear')", "has no velocity"},
        {"e:set_position(1, 2)", "number expected"},
        {"e:set_position(1, 2, 1 / 0)", "finite"},
        {"e:set_parent(e)", ""},
        {"e:apply_force(1, 0, 0)", "rigidbody"},
        {"e:set('material.color', '#f00')", "has no material; set(\"material\", {...}) adds it"},
        {"e.position()", "with a colon"},
        {"world:find('e')", "with a dot"},
        {"e.x = 1", "entity:set"},
        {"vec3().x = 1", "cannot be changed"},
        {"local v = vec3(1, 0, 0) / 0", "finite"},
        {"world.create{knid = 'cube'}", "did you mean \"kind\""},
        {"world.call('loadLevel', {path = 'a.json'})", "loadLevel"},
        {"math.random(2, 1)", "empty"},
    };
    uint64_t before = world_hash(fixture.api.world);
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        const char *message = attempt(cases[i][0]);
        cr_expect(message != NULL && strncmp(message, "test.lua:3: ", 12) == 0 && strstr(message, cases[i][1]) != NULL,
                  "%s: %s", cases[i][0], message);
        cr_assert_eq(world_hash(fixture.api.world), before, "%s", cases[i][0]);
    }
    const char *message = attempt("e:delete() assert(e:delete() == 0 and not e:exists()) return t.x");
    cr_assert(message != NULL && strstr(message, "since been removed") != NULL, "%s", message);
}

Test(lua_api, vectors_and_quaternions_follow_the_formulas)
{
    run("local v, x, y = vec3(3, 4, 0), vec3(1, 0, 0), vec3(0, 1, 0)\n"
        "assert(v:length() == 5 and v:length_squared() == 25 and v:dot(y) == 4 and x:cross(y) == vec3(0, 0, 1))\n"
        "assert(2 * v - v / 2 + {0, 0, 1} == vec3(4.5, 6, 1) and -x == vec3(-1, 0, 0) and x ~= y)\n"
        "assert(near(v:normalized(), 0.6, 0.8, 0) and near(v:limited(2.5), 1.5, 2, 0) and v:limited(9) == v)\n"
        "assert(x:lerp(y, 0.25) == vec3(0.75, 0.25, 0) and math.abs(x:angle_to(y) - math.pi / 2) < 1e-6)\n"
        "assert(tostring(vec3(0.1, -2, 0)) == 'vec3(0.1, -2, 0)' and select(2, v:unpack()) == 4)\n"
        "local q = quat(y, math.pi / 2)\n"
        "assert(near(q * x, 0, 0, -1) and near(q * q * x, -1, 0, 0) and near(q:inverse() * x, 0, 0, 1))\n"
        "assert(near(quat():slerp(q, 1 / 3) * x, math.sqrt(3) / 2, 0, -0.5))\n"
        "local axis, angle = q:axis_angle() assert(near(axis * angle, 0, math.pi / 2, 0))");
}

Test(lua_api, entities_have_a_place_a_family_and_components)
{
    run("e:set_position(1, 0, 0) e:set_scale(2) e:set_rotation(quat({0, 1, 0}, math.pi / 2))\n"
        "local c = world.create('cube', {name = 'c', parent = e, tags = {}, transform = {position = vec3(1, 0, 0)}})\n"
        "assert(near(c:world_position(), 1, 0, -2) and near(c:world_scale(), 2, 2, 2))\n"
        "c:set_world_position(5, 6, 7) assert(near(e:to_world(c:position()), 5, 6, 7))\n"
        "assert(near(e:to_local(5, 6, 7), c:position()))\n"
        "c:look_at(8, 10, 7) assert(near(c:world_rotation() * vec3(0, 0, -5), 3, 4, 0))\n"
        "assert(world.find('c') == c and c:parent() == e and e:children()[1] == c and c:key() == nil and c:name() == "
        "'c')\n"
        "c:set_parent(nil) assert(near(c:position(), 5, 6, 7) and #e:children() == 0)\n"
        "c:add_tag('b') c:add_tag('a') assert(table.concat(c:tags()) == 'ab' and world.query{tag = 'a'}[1] == c)\n"
        "assert(not c:has('bag') and c:get('bag') == nil) c:add('bag', {hp = 3, friend = e})\n"
        "assert(c:get('bag').friend == e and c:get('bag.hp') == 3 and #world.query('bag') == 2)\n"
        "c:set('transform.position.y', 9) assert(c:world_position().y == 9)\n"
        "c:set('material', {color = '#f00'}) assert(c:get('material').color[2] == 0)\n"
        "c:remove('bag') assert(#world.query('bag', 'transform') == 1)\n"
        "assert(world.call('delete', {entity = c}).deleted == 1 and world.find('c') == nil)");
}

Test(lua_api, bodies_are_pushed_and_found)
{
    run("e:set('physics', {rigidbody = {mass = 2, gravityScale = 0}, collider = {}})\n"
        "e:apply_impulse(4, 0, 0) assert(e:velocity() == vec3(2, 0, 0) and e:mass() == 2)\n"
        "e:teleport(0, 5, 0) assert(e:velocity() == vec3() and e:has('physics.rigidbody'))\n"
        "local hit = world.raycast(vec3(), {0, 1, 0})\n"
        "assert(hit.entity == e and near(hit.point, 0, 4.5, 0) and near(hit.normal, 0, -1, 0))\n"
        "assert(not world.raycast(vec3(), {0, 1, 0}, 4) and not world.raycast(vec3(), {0, 1, 0}, nil, {ignore = e}))\n"
        "hit = world.shape_cast{shape = 'sphere', radius = 1, position = vec3(), direction = {0, 1, 0}}\n"
        "assert(math.abs(hit.distance - 3.5) < 0.02 and world.overlap{position = {0, 5, 0}}[1].body == e)\n"
        "world.create{key = 'z', transform = {position = {0, 5, 0}}, components = {zone = {}}}\n"
        "e:apply_force(vec3(120, 0, 0))");
    test_step(fixture.api.world, 1);
    run("assert(near(e:velocity(), 1, 0, 0) and world.find('z'):occupants()[1] == e)");
}

Test(lua_api, input_time_and_random_numbers_are_the_worlds)
{
    world *twin = test_world(NULL);
    char code[100];
    snprintf(code, sizeof code, "assert(math.random() == %a)", world_random(twin));
    test_finish(twin);
    run(code);
    test_call(fixture.api.world, "input", "{'player':'p','actions':{'move':[0.5,-1]}}");
    test_step(fixture.api.world, 2);
    run("assert(world.input.vector('p', 'move') == vec3(0.5, -1, 0) and world.input.axis('p', 'move') == 0.5)\n"
        "assert(world.input.down('p', 'move') and not world.input.down('move'))\n"
        "assert(world.tick() == 3 and world.time() == 3 / 60 and world.dt() == 1 / 60 and world.gravity().y < -9)");
}

// Adds a line for each member of the table at the top of the stack, and pops that.
static void list_members(lua_State *L, const char *prefix, world_buffer *names)
{
    lua_Integer count = sandbox_keys(L, -1);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(L, -1, i);
        world_buffer_print(names, "%s%s\n", prefix, lua_tostring(L, -1));
        lua_pop(L, 1);
    }
    lua_pop(L, 2);
}

static int list_api(lua_State *L)
{
    world_buffer *names = lua_touserdata(L, 1);
    lua_call(L, 0, 5);
    for (int i = 0; i < 2; i++) {
        luaL_getmetafield(L, -1, "__index");
        lua_getupvalue(L, -1, 2);
        list_members(L, i == 0 ? "Quat:" : "Vec3:", names);
        lua_pop(L, 2);
    }
    list_members(L, "world.log.", names);
    list_members(L, "world.input.", names);
    list_members(L, "world.", names);
    lua_getfield(L, LUA_REGISTRYINDEX, API_ENTITY_METHODS);
    list_members(L, "Entity:", names);
    return 0;
}

Test(lua_api, the_definitions_file_names_all_of_the_api_and_no_more)
{
    world_buffer names = {0};
    world_buffer file = {0};
    world_error error;
    world_buffer_print(&names, "\nvec3\nquat\n");
    run("return world, world.input, world.log, vec3(), quat()");
    lua_State *L = sandbox_state(fixture.box);
    lua_pushcfunction(L, list_api);
    lua_pushlightuserdata(L, &names);
    cr_assert(sandbox_require(fixture.box, "test", &error) && sandbox_call(fixture.box, 2, 0) == NULL);
    cr_assert(world_read_file(SOURCE_ROOT, "core/script/api/world.lua", 1 << 20, &file, &error));

    // Each name that the file defines is struck from the list.
    world_buffer_text(&names);
    for (const char *line = world_buffer_text(&file); line != NULL; line = strchr(line + 1, '\n')) {
        char name[80];
        char wanted[90];
        bool is_function = strncmp(line, "\nfunction ", 10) == 0;
        if (sscanf(line, "\nfunction Self:%79[^(]", name) == 1) {
            cr_assert(script_methods_find(name) != NULL, "self has no %s", name);
        } else if (is_function || strncmp(line, "\nworld.", 7) == 0) {
            cr_assert(sscanf(line + (is_function ? 10 : 1), "%79[^( ]", name) == 1);
            snprintf(wanted, sizeof wanted, "\n%s\n", name);
            char *found = strstr((char *)names.bytes, wanted);
            cr_assert(found != NULL, "the API has no %s", name);
            memset(found, '\n', strlen(wanted));
        }
    }
    const char *left = world_buffer_text(&names) + strspn(world_buffer_text(&names), "\n");
    cr_assert(left[0] == 0, "the file lacks %s", left);
    world_buffer_free(&names);
    world_buffer_free(&file);
}

Test(lua_api, the_definitions_file_has_each_member_of_a_module_and_no_other)
{
    world_buffer file = {0};
    world_error error;
    cr_assert(world_read_file(SOURCE_ROOT, "core/script/api/world.lua", 1 << 20, &file, &error));
    const char *line = strstr(world_buffer_text(&file), "---@class Module\n");
    size_t defined = 0;
    for (char name[40]; (line = strchr(line + 1, '\n')) != NULL && sscanf(line, "\n---@field %39[a-z_]", name) == 1;) {
        const char *const *member = module_members;
        while (*member != NULL && strcmp(*member, name) != 0) {
            member++;
        }
        cr_assert_not_null(*member, "a module has no %s", name);
        defined++;
    }
    cr_assert_null(module_members[defined]);
    world_buffer_free(&file);
}

Test(lua_api, a_misspelt_function_is_met_with_the_nearest)
{
    cr_assert(strstr(attempt("e:setPosition(0, 1, 0)"), "no \"setPosition\"; did you mean \"set_position\"?"));
    cr_assert(strstr(attempt("world.creat('cube')"), "world has no \"creat\"; did you mean \"create\"?"));
    cr_assert(strstr(attempt("e:destroy()"), "did you mean \"delete\"?"));
    cr_assert(strstr(attempt("world.input.is_down('x')"), "world.input has no \"is_down\"; did you mean \"down\"?"));
    cr_assert(strstr(attempt("world.log.warn('x')"), "did you mean \"warning\"?"));
    cr_assert(strstr(attempt("vec3():normalize()"), "a vec3 has no \"normalize\"; did you mean \"normalized\"?"));
    cr_assert(strstr(attempt("return quat()[1]"), "a quat has no \"1\""));
}

Test(lua_api, a_world_without_params_has_an_empty_table)
{
    run("assert(next(world.params()) == nil)");
}

// A unit cube of 6 kg has a moment of inertia of 1 about each axis.
Test(lua_api, torques_and_angular_impulses_turn_a_body)
{
    run("world.create('cube', {key = 'b', components = {physics = {\n"
        "  rigidbody = {mass = 6, gravityScale = 0, angularDamping = 0}, collider = {shape = 'box'}}}})");
    run("local b = world.find('b') b:apply_angular_impulse(0, 2, 0) assert(near(b:angular_velocity(), 0, 2, 0))\n"
        "b:apply_torque(vec3(0, 60, 0))");
    cr_assert(world_step(fixture.api.world));
    run("assert(near(world.find('b'):angular_velocity(), 0, 3, 0))");
}
