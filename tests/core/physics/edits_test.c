// Edits of every kind, drawn at random, to a few entities that can each become anything. Many are refused. Bursts of
// them alternate with calm, in which bodies fall asleep.

#include <stdio.h>

#include "tests/dice.h"
#include "tests/support.h"

enum { SEEDS = 10, TICKS = 260, KEYS = 8, CHANGES_PER_SEED = 16, BURST_TICKS = 8, CYCLE_TICKS = 120 };

// Each # becomes a key's digit, each ~ a number from -1.5 to 1.5, each ^ one from 0.3 to 1.8, and each ? a boolean.
#define SET(component, fields) "set", "{'entity':'k#','component':'" component "','value':{" fields "}}"
#define REMOVE(component) "remove", "{'entity':'k#','component':'" component "'}"
#define CREATE(components)                                                                                             \
    "create", "{'key':'k#','persistent':true,'transform':{'position':[~,^,~]},'components':{" components "}}"
#define BODY "'rigidbody':{'linearDamping':2,'angularDamping':5}"
#define LEVEL(gravity, depth)                                                                                          \
    "{'settings':{'gravity':" gravity "},'assets':{'groove':{'data':{'meshes':[{'min':[-1,0,-1],'max':[1,2,1],"        \
    "'positions':[-1," depth ",-1,-1,1,1,0,0,-1,0,0,1,1,1,-1,1,1,1],'indices':[0,1,2,2,1,3,2,3,4,4,3,5]}],"            \
    "'nodes':[{'index':0,'mesh':0}]}}},'entities':[{'components':{'physics':{'collider':{'shape':'plane',"             \
    "'reportContacts':true}}}}]}"

enum { BODY_CREATIONS = 3 }; // these come first

static const char *const creations[][2] = {
    {CREATE("'physics':{" BODY ",'collider':{'reportContacts':?}}")},
    {CREATE("'physics':{" BODY ",'collider':{'shape':'sphere','reportContacts':?}}")},
    {CREATE("'physics':{" BODY ",'collider':{'shape':'mesh','asset':'groove'}},'joint':{'other':'k#'}")},
    {CREATE("'physics':{'collider':{'shape':'mesh','asset':'groove','reportContacts':?}}")},
    {CREATE("'physics':{'rigidbody':{'type':'kinematic'},'collider':{'size':[2,0.2,2]}}")},
    {CREATE("'character':{}")},
    {CREATE("'zone':{'size':[^,^,^],'statics':?}")},
    {CREATE("")},
    {"create", "{'key':'k#','parent':'k#','transform':{'position':[~,^,~]},'components':{'physics':{'collider':{}}}}"},
};

static const char *const changes[][2] = {
    {"delete", "{'entity':'k#'}"},
    {"delete", "{'entity':'k#','children':'detach'}"},
    {"setParent", "{'entity':'k#','parent':'k#'}"},
    {"setParent", "{'entity':'k#','parent':'k#'}"},
    {"setParent", "{'entity':'k#','parent':null}"},
    {"loadLevel", "{'document':" LEVEL("[0,-1#,0]", "^") "}"},
    {"teleport", "{'entity':'k#','position':[~,^,~],'keepVelocity':?}"},
    {"teleport", "{'entity':'k#','position':[~,3,~],'rotation':[~,~,~,^]}"},
    {"applyImpulse", "{'entity':'k#','impulse':[~,^,~],'point':[~,^,~]}"},
    {"applyForce", "{'entity':'k#','force':[~,30,~]}"},
    {SET("transform", "'position':[~,^,~]")},
    {SET("transform", "'rotation':[0,~,0,^]")},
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
    {SET("physics.rigidbody", "'mass':1e#,'centerOfMass':[0,~,0]")},
    {SET("physics.rigidbody", "'gravityScale':0,'canSleep':?")},
    {SET("physics.rigidbody", "'lockRotation':'xz','lockPosition':'x'")},
    {SET("physics.collider", "'shape':'box','size':[^,^,^]")},
    {SET("physics.collider", "'shape':'capsule','radius':0.15,'height':^,'center':[~,0,0]")},
    {SET("physics.collider", "'shape':'cylinder'")},
    {SET("physics.collider", "'shape':'plane'")},
    {SET("physics.collider", "'shape':'hull','asset':'groove'")},
    {SET("physics.collider", "'shape':'mesh','asset':'groove'")},
    {SET("physics.collider", "'layer':#,'mask':#")},
    {SET("physics.collider", "'reportContacts':?,'friction':^,'density':^")},
    {SET("physics.collider", "'shape':'mesh','asset':''")},
    {REMOVE("physics")},
    {SET("model", "'asset':'groove'")},
    {REMOVE("model")},
    {SET("velocity", "'linear':[~,0,0],'angular':[0,~,0]")},
    {REMOVE("velocity")},
    {SET("joint", "'type':'ball','other':'k#','anchor':[~,0,0]")},
    {SET("joint", "'type':'fixed','body':'k#','other':'k#'")},
    {SET("joint", "'type':'hinge','min':-1,'max':^,'motorTorque':^,'motorSpeed':#")},
    {SET("joint", "'type':'distance','other':'k#','frequency':#,'dampingRatio':1")},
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

static void fail_on_repair(const world_log_line *line, void *context)
{
    cr_assert_fail("seed %d, tick %d: %s", (int)seed, (int)line->tick, line->message);
}

// The end of a tick repairs a NaN, so only the log shows it.
static world *make(void)
{
    world *w = test_world(NULL);
    world_add_sink(w, &(world_sink_def){fail_on_repair, WORLD_WARNING, "state"});
    return w;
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
    assert_ok(w, world_raycast(w, &(world_ray){{0, 9, 0}, {0, -1, 0}}, NULL, &(world_hits){&hit, 1}));
}

static void edit_for_tick(world *w, bool is_watched)
{
    dice d = {seed << 40 | world_tick(w)};
    bool is_calm = world_tick(w) % CYCLE_TICKS >= BURST_TICKS && dice_below(&d, 40) != 0;
    for (uint32_t left = is_calm ? 0 : 1 + dice_below(&d, 4); left > 0; left--) {
        edit_once(w, &d);
        if (is_watched) {
            look(w);
        }
    }
}

static void feed(world *w)
{
    edit_for_tick(w, false);
}

static world *make_scene(void)
{
    world *w = make();
    assert_ok(w, world_load_level(w, test_json(LEVEL("[0,-9.81,0]", "1"))));
    dice d = {seed};
    for (int i = 0; i < 2 * KEYS; i++) {
        create_any(w, &d);
    }
    return w;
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
    for (seed = 1; seed <= SEEDS; seed++) {
        world *w = make_scene();
        test_restores(w, make, feed, TICKS);
        test_finish(w);
    }
}

Test(physics_edits, queries_and_other_futures_leave_no_trace)
{
    for (seed = 1; seed <= SEEDS; seed++) {
        world *straight = make_scene();
        world *w = make_scene();
        dice d = {~seed};
        for (int tick = 1; tick <= TICKS; tick++) {
            feed(straight);
            edit_for_tick(w, true);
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

static void tally(world *w, const world_event *event, void *context)
{
    int *open = context;
    const char *phase = world_value_text(world_value_get(event->data, "phase"));
    *open += strcmp(event->name, "trigger:enter") == 0 || (phase != NULL && strcmp(phase, "begin") == 0) ? 1 : -1;
    cr_assert_geq(*open, 0, "seed %d, tick %d", (int)seed, (int)world_tick(w));
}

Test(physics_edits, each_enter_has_its_exit_and_each_contact_its_end)
{
    for (seed = 1; seed <= SEEDS; seed++) {
        world *w = make_scene();
        int occupants = 0;
        int contacts = 0;
        world_observe(w, "trigger:*", tally, &occupants);
        world_observe(w, "physics:contact", tally, &contacts);
        for (int tick = 0; tick < TICKS; tick++) {
            feed(w);
            test_step(w, 1);
        }
        for (int i = 0; i < KEYS; i++) {
            world_call(w, &(world_request){"delete", test_json("{'entity':'k%d'}", i)}, NULL);
        }
        test_step(w, 1);
        cr_assert(occupants == 0 && contacts == 0, "seed %d leaves %d occupants and %d contacts", (int)seed, occupants,
                  contacts);
        test_finish(w);
    }
}
