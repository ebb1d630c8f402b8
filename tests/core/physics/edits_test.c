// Edits of every kind, drawn at random, to a few entities that can each become anything. Many are refused. Bursts of
// them alternate with calm, in which bodies fall asleep.
//
// Caches look again at a whole page when any of it changes, so with odd seeds each entity has a page to itself. With
// every third seed, listeners and a system make edits too.

#include <stdio.h>
#include <world/rollback.h>

#include "base/map.h"
#include "store/column.h"
#include "tests/dice.h"
#include "tests/support.h"

enum { SEEDS = 10, TICKS = 260, KEYS = 8, CHANGES_PER_SEED = 20, BURST_TICKS = 8, CYCLE_TICKS = 120, KEPT_TICKS = 50 };

// Each # becomes a key's digit, each ~ a number from -1.5 to 1.5, each ^ one from 0.3 to 1.8, and each ? a boolean.
#define SET(component, fields) "set", "{'entity':'k#','component':'" component "','value':{" fields "}}"
#define REMOVE(component) "remove", "{'entity':'k#','component':'" component "'}"
#define CREATE(components)                                                                                             \
    "create", "{'key':'k#','persistent':true,'transform':{'position':[~,^,~]},'components':{" components "}}"
#define BODY "'rigidbody':{'linearDamping':2,'angularDamping':5}"
#define GROOVE(depth)                                                                                                  \
    "{'meshes':[{'min':[-1,0,-1],'max':[1,2,1],'positions':[-1," depth ",-1,-1,1,1,0,0,-1,0,0,1,1,1,-1,1,1,1],"        \
    "'indices':[0,1,2,2,1,3,2,3,4,4,3,5]}],'nodes':[{'index':0,'mesh':0}]}"
#define LEVEL(gravity, depth, more)                                                                                    \
    "{'settings':{'gravity':" gravity                                                                                  \
    "},'assets':{'late':{'path':'late.glb','priority':'lazy'},'groove':{'data':" GROOVE(                               \
        depth) "}},'entities':[{'components':{'physics':{'collider':{'shape':'plane','reportContacts':true}}}}" more   \
               "]}"

enum { BODY_CREATIONS = 3 }; // these come first

static const char *const creations[][2] = {
    {CREATE("'physics':{" BODY ",'collider':{'reportContacts':?}}")},
    {CREATE("'physics':{" BODY ",'collider':{'shape':'sphere','reportContacts':?}}")},
    {CREATE("'physics':{" BODY ",'collider':{'shape':'mesh','asset':'groove'}},'joint':{'other':'k#'}")},
    {CREATE("'physics':{'collider':{'shape':'mesh','asset':'groove','reportContacts':?}}")},
    {CREATE("'physics':{'rigidbody':{'type':'kinematic'},'collider':{'size':[2,0.2,2]}}")},
    {CREATE("'character':{}")},
    {CREATE("'zone':{'size':[^,^,^],'statics':?}")},
    {CREATE("'physics':{'collider':{'shape':'mesh','asset':'late'}},'zone':{'shape':'hull','asset':'late'}")},
    {CREATE("")},
    {"create", "{'key':'k#','parent':'k#','transform':{'position':[~,^,~]},'components':{'physics':{'collider':{}}}}"},
};

static const char *const changes[][2] = {
    {"delete", "{'entity':'k#'}"},
    {"delete", "{'entity':'k#','children':'detach'}"},
    {"setParent", "{'entity':'k#','parent':'k#'}"},
    {"setParent", "{'entity':'k#','parent':'k#'}"},
    {"setParent", "{'entity':'k#','parent':null}"},
    {"setParent", "{'entity':'k#','parent':'k#','preserveWorldTransform':false}"},
    {"loadLevel", "{'document':" LEVEL("[0,-1#,0]", "^", "") "}"},
    {"loadLevel", "{'document':" LEVEL("[~,0,0]", "^", ",{'components':{'joint':{}}}") "}"}, // fails once it is built
    {"deliverAsset", "{'request':1,'data':" GROOVE("^") "}"},
    {"deliverAsset", "{'request':#,'reason':'not_found'}"},
    {"teleport", "{'entity':'k#','position':[~,^,~],'keepVelocity':?}"},
    {"teleport", "{'entity':'k#','position':[~,3,~],'rotation':[~,~,~,^]}"},
    {"applyImpulse", "{'entity':'k#','impulse':[~,^,~],'point':[~,^,~]}"},
    {"applyForce", "{'entity':'k#','force':[~,30,~]}"},
    {SET("transform", "'position':[~,^,~]")},
    {SET("transform", "'position':[1e#,^,~]")},
    {SET("transform", "'position':[0,1e3#,0]")},
    {SET("transform", "'rotation':[0,~,0,^]")},
    {SET("transform", "'rotation':[~,~,~,^]")},
    {SET("transform", "'scale':[^,^,^]")},
    {SET("transform", "'scale':[~,1,1]")},
    {SET("transform", "'scale':[#,1,1]")},
    {SET("transform", "'scale':[1,1,1]")},
    {SET("transform", "'scale':[1e#,1e-#,1]")},
    {SET("physics", BODY)},
    {SET("physics", "'rigidbody':null")},
    {SET("physics", "'collider':null")},
    {SET("physics.rigidbody", "'type':'dynamic'")},
    {SET("physics.rigidbody", "'type':'static'")},
    {SET("physics.rigidbody", "'type':'kinematic','linearVelocity':[~,0,0],'angularVelocity':[0,~,0]")},
    {SET("physics.rigidbody", "'linearVelocity':[0,0,0],'angularVelocity':[0,0,0]")},
    {SET("physics.rigidbody", "'linearVelocity':[~,-60,~]")},
    {SET("physics.rigidbody", "'linearVelocity':[1e#,0,0],'angularVelocity':[0,0,1e#]")},
    {SET("physics.rigidbody", "'force':[1e3#,0,0],'torque':[0,1e3#,0]")},
    {SET("physics.rigidbody", "'mass':1e#,'centerOfMass':[0,~,0]")},
    {SET("physics.rigidbody", "'gravityScale':0,'canSleep':?")},
    {SET("physics.rigidbody", "'lockRotation':'xz','lockPosition':'x'")},
    {SET("physics.collider", "'shape':'box','size':[^,^,^]")},
    {SET("physics.collider", "'shape':'capsule','radius':0.15,'height':^,'center':[~,0,0]")},
    {SET("physics.collider", "'shape':'cylinder'")},
    {SET("physics.collider", "'shape':'plane'")},
    {SET("physics.collider", "'shape':'hull','asset':'groove'")},
    {SET("physics.collider", "'shape':'mesh','asset':'groove'")},
    {SET("physics.collider", "'shape':'hull','asset':'late'")},
    {SET("physics.collider", "'shape':'hull','points':[[^,0,0],[0,^,0],[0,0,^],[-0.3,-0.3,-0.3]]")},
    {SET("physics.collider", "'restitution':0.#")},
    {SET("physics.collider", "'layer':#,'mask':#")},
    {SET("physics.collider", "'reportContacts':?,'friction':^,'density':^")},
    {SET("physics.collider", "'shape':'mesh','asset':''")},
    {REMOVE("physics")},
    {REMOVE("physics.rigidbody")},
    {REMOVE("physics.collider")},
    {SET("model", "'asset':'late'")},
    {SET("model", "'asset':'groove'")},
    {REMOVE("model")},
    {SET("velocity", "'linear':[~,0,0],'angular':[0,~,0]")},
    {REMOVE("velocity")},
    {SET("joint", "'type':'ball','other':'k#','anchor':[~,0,0]")},
    {SET("joint", "'type':'fixed','body':'k#','other':'k#'")},
    {SET("joint", "'type':'hinge','min':-1,'max':^,'motorTorque':^,'motorSpeed':#")},
    {SET("joint", "'type':'distance','other':'k#','frequency':#,'dampingRatio':1")},
    {SET("joint", "'type':'distance','max':^,'otherAnchor':null,'length':-1")},
    {SET("joint", "'body':null")},
    {SET("joint", "'other':null,'restRotation':null")},
    {SET("joint", "'enabled':?,'collide':?")},
    {REMOVE("joint")},
    {SET("zone", "'shape':'sphere','radius':^,'statics':?")},
    {SET("zone", "'shape':'mesh','asset':'groove'")},
    {SET("zone", "'shape':'plane'")},
    {SET("zone", "'enabled':?,'mask':#")},
    {REMOVE("zone")},
    {SET("character", "'move':[~,~],'speed':^,'jump':?")},
    {SET("character", "'move':[0,0],'radius':0.15,'height':^")},
    {SET("character", "'velocity':[~,#,~]")},
    {REMOVE("character")},
};

static uint64_t seed;
static const world *watched; // is queried at every chance
static bool is_over;

static void fail_on_repair(const world_log_line *line, void *context)
{
    cr_assert_fail("seed %d, tick %d: %s", (int)seed, (int)line->tick, line->message);
}

static world_value filled_in(dice *d, const char *pattern)
{
    char text[1024];
    size_t size = 0;
    for (; *pattern != '\0'; pattern++) {
        char *end = text + size;
        size_t room = sizeof text - size;
        if (*pattern == '#') {
            size += (size_t)snprintf(end, room, "%u", dice_below(d, KEYS - seed % 5));
        } else if (*pattern == '~' || *pattern == '^') {
            size += (size_t)snprintf(end, room, "%.2f",
                                     *pattern == '~' ? dice_between(d, -1.5, 1.5) : dice_between(d, 0.3, 1.8));
        } else if (*pattern == '?') {
            size += (size_t)snprintf(end, room, "%s", dice_below(d, 2) == 0 ? "true" : "false");
        } else {
            text[size++] = *pattern;
        }
    }
    return test_json("%.*s", (int)size, text);
}

static void try_edit(world *w, dice *d, const char *const *edit)
{
    world_call(w, &(world_request){edit[0], filled_in(d, edit[1])}, NULL);
}

static void create_any(world *w, dice *d)
{
    try_edit(w, d, creations[dice_below(d, dice_below(d, 2) == 0 ? BODY_CREATIONS : WORLD_COUNT(creations))]);
}

// Each seed has only some of the changes. With all of them, little would stay a body for long enough to sleep.
static void edit_once(world *w, dice *d)
{
    if (dice_below(d, 5) == 0) {
        create_any(w, d);
    } else {
        dice chooser = {seed << 32 | dice_below(d, CHANGES_PER_SEED)};
        try_edit(w, d, changes[dice_below(&chooser, WORLD_COUNT(changes))]);
    }
}

// A query brings the caches up to date, so that they see states that an unwatched world passes over.
static void look(world *w)
{
    world_hit hit;
    assert_ok(w, w != watched || world_raycast(w, &(world_ray){{0, 9, 0}, {0, -1, 0}}, NULL, &(world_hits){&hit, 1}));
}

static void look_at_event(world *w, const world_event *event, void *context)
{
    look(w);
}

static void feed(world *w)
{
    dice d = {seed << 40 | world_tick(w)};
    bool is_calm = world_tick(w) % CYCLE_TICKS >= BURST_TICKS && dice_below(&d, 40) != 0;
    for (uint32_t left = is_calm ? 0 : 1 + dice_below(&d, 4); left > 0; left--) {
        edit_once(w, &d);
        look(w);
    }
}

static void edit_at_event(world *w, const world_event *event, void *context)
{
    dice d = {(seed << 40 | world_tick(w)) ^ map_digest(event->data.bytes, world_value_size(event->data))};
    while (!is_over && dice_below(&d, strcmp(event->name, "world:step") == 0 ? 30 : 3) == 0) {
        edit_once(w, &d);
        look(w);
    }
}

static void nudge(world *w, world_batch *batch)
{
    WORLD_EACH(batch, slot) {
        dice d = {seed << 40 ^ world_tick(w) << 20 ^ world_batch_entity(batch, slot)};
        if (dice_below(&d, 300) == 0) {
            world_vec3 *positions = world_batch_write(batch, 0);
            look(w);
            positions[slot].y += 0.1F;
        }
    }
}

static world *make_for(bool is_portable)
{
    static const uint32_t rates[] = {60, 60, 60, 60, 60, 20, 120};
    static const char *const heard[] = {"physics:contact", "trigger:*", "character:*", "world:step"};
    world *w = test_world(&(world_settings){.rate = rates[seed % WORLD_COUNT(rates)], .portable = is_portable});

    // The end of a tick repairs a NaN, so only the log shows it.
    world_add_sink(w, &(world_sink_def){fail_on_repair, WORLD_WARNING, "state"});
    if (seed % 3 == 0) {
        for (size_t i = 0; i < WORLD_COUNT(heard); i++) {
            world_on(w, heard[i], edit_at_event, NULL);
        }
        world_query_def colliders = {.properties = {"transform.position", "physics.collider.radius"}};
        assert_ok(w, world_register_system(w, &(world_system_def){"nudge", .query = colliders, .each = nudge}));
    }
    return w;
}

static world *make(void)
{
    return make_for(false);
}

// Leaves one slot free in each page.
static void pad(world *w)
{
    world_entity gaps[KEYS + 1];
    world_value params = test_json("{'persistent':true}");
    for (size_t page = 0; page < WORLD_COUNT(gaps); page++) {
        gaps[page] = world_spawn(w, NULL);
        for (size_t i = 1; i < PAGE_SLOTS; i++) {
            assert_ok(w, world_call(w, &(world_request){"create", params}, NULL));
        }
    }
    for (size_t page = 0; page < WORLD_COUNT(gaps); page++) {
        world_delete_entity(w, gaps[page], false);
    }
    test_step(w, 1);
}

static world *filled(world *w)
{
    if (seed % 2 != 0) {
        pad(w);
    }
    assert_ok(w, world_load_level(w, test_json(LEVEL("[0,-9.81,0]", "1", ""))));
    dice d = {seed};
    for (int i = 0; i < 2 * KEYS; i++) {
        create_any(w, &d);
    }
    return w;
}

static void expect_same_answers(world *a, world *b, dice *d)
{
    static const char *const queries[][2] = {
        {"raycast", "{'origin':[~,^,~],'direction':[~,~,~],'all':?,'zones':?}"},
        {"raycast", "{'origin':[~,1e#,~],'direction':[0,-1,0],'ignore':'k#'}"},
        {"shapeCast", "{'position':[~,3,~],'direction':[~,-2,~],'shape':'capsule','all':?,'zones':?}"},
        {"overlap", "{'position':[~,^,~],'zones':?}"},
    };
    const char *const *query = queries[dice_below(d, WORLD_COUNT(queries))];
    world_request request = {query[0], filled_in(d, query[1])};
    world_writer answers[2] = {0};
    if (world_call(a, &request, &answers[0])) {
        assert_ok(b, world_call(b, &request, &answers[1]));
        cr_assert_str_eq(test_print(world_writer_value(&answers[0])), test_print(world_writer_value(&answers[1])),
                         "seed %d, tick %d", (int)seed, (int)world_tick(a));
    }
    world_writer_free(&answers[0]);
    world_writer_free(&answers[1]);
}

static void visit_another_future(world *w, dice *d)
{
    world_snapshot *kept = world_snapshot_take(w);
    for (uint32_t left = dice_below(d, 4); left > 0; left--) {
        edit_once(w, d);
        edit_once(w, d);
        test_step(w, dice_below(d, 30) == 0 ? 40 : (int)dice_below(d, 3));
        look(w);
    }
    assert_ok(w, world_restore(w, kept));
    world_snapshot_release(kept);
}

Test(physics_edits, a_world_goes_on_alike_when_restored)
{
    EACH_SEED(seed, SEEDS) {
        world *w = filled(make());
        test_restores(w, make, feed, TICKS);
        test_finish(w);
    }
}

Test(physics_edits, queries_other_futures_and_portable_code_leave_no_trace)
{
    EACH_SEED(seed, SEEDS) {
        world *straight = filled(make());
        world *w = filled(make_for(true));
        watched = w;
        world_observe(w, "*", look_at_event, NULL);
        dice d = {~seed};
        for (int tick = 1; tick <= TICKS; tick++) {
            feed(straight);
            feed(w);
            if (dice_below(&d, 4) == 0) {
                visit_another_future(w, &d);
            }
            test_step(straight, 1);
            test_step(w, 1);
            cr_assert_eq(world_hash(w), world_hash(straight), "seed %d, tick %d", (int)seed, tick);
        }
        test_finish(w);
        test_finish(straight);
    }
}

static void advance(world *w, world_rollback *kept)
{
    feed(w);
    assert_ok(w, world_rollback_step(kept));
}

Test(physics_edits, a_world_that_is_rolled_back_comes_the_same_way_again)
{
    EACH_SEED(seed, SEEDS) {
        world *w = filled(make());
        world_rollback *kept = world_rollback_create(w, KEPT_TICKS);
        uint64_t hashes[TICKS + 1];
        dice d = {~seed};
        while (world_tick(w) < TICKS) {
            advance(w, kept);
            uint64_t now = world_tick(w);
            hashes[now] = world_hash(w);
            uint64_t back = dice_below(&d, 1 + now - world_rollback_oldest(kept));
            assert_ok(w, dice_below(&d, 8) != 0 || world_rollback_restore(kept, now - back));
            while (world_tick(w) < now) {
                advance(w, kept);
                cr_assert_eq(world_hash(w), hashes[world_tick(w)], "seed %d, tick %d", (int)seed, (int)world_tick(w));
            }
            if (now % 10 == 0) {
                world *fresh = make();
                test_copy_state(w, fresh);
                for (int i = 0; i < 8; i++) {
                    expect_same_answers(w, fresh, &d);
                }
                test_finish(fresh);
            }
        }
        world_rollback_destroy(kept);
        test_finish(w);
    }
}

static void tally(world *w, const world_event *event, void *context)
{
    int *open = context;
    const char *phase = world_value_text(world_value_get(event->data, "phase"));
    *open += strcmp(event->name, "trigger:enter") == 0 || (phase != NULL && strcmp(phase, "begin") == 0) ? 1 : -1;
    cr_assert_geq(*open, 0, "seed %d, tick %d", (int)seed, (int)world_tick(w));
}

Test(physics_edits, each_enter_has_its_exit_and_each_contact_its_end)
{
    EACH_SEED(seed, SEEDS) {
        world *w = filled(make());
        is_over = false;
        int occupants = 0;
        int contacts = 0;
        world_observe(w, "trigger:*", tally, &occupants);
        world_observe(w, "physics:contact", tally, &contacts);
        for (int tick = 0; tick < TICKS; tick++) {
            feed(w);
            test_step(w, 1);
        }
        is_over = true;
        for (int i = 0; i < KEYS; i++) {
            world_call(w, &(world_request){"delete", test_json("{'entity':'k%d'}", i)}, NULL);
        }
        test_step(w, 1);
        cr_assert(occupants == 0 && contacts == 0, "seed %d leaves %d occupants and %d contacts", (int)seed, occupants,
                  contacts);
        test_finish(w);
    }
}
