#include "tests/core/physics/heap.h"

#include <stdio.h>

#include "tests/dice.h"

static const char *const colliders[] = {
    "'shape':'box','size':[0.8,0.5,1]",
    "'shape':'sphere','radius':0.4,'restitution':0.4",
    "'shape':'capsule','radius':0.25,'height':1.2",
    "'shape':'cylinder','radius':0.4,'height':0.6",
    "'shape':'hull','points':[[0.5,0,0],[-0.5,0,0.3],[0,0.7,0],[0,0,-0.6],[0.1,-0.4,0.1]]",
};

static const char *body_json(dice *d, int index, double height)
{
    static char text[512];
    double x = dice_between(d, -1.5, 1.5);
    double z = dice_between(d, -1.5, 1.5);
    double spin = dice_between(d, -4, 4);
    snprintf(text, sizeof text,
             "{'key':'b%d','transform':{'position':[%g,%g,%g]},'components':{'physics':{'rigidbody':{'angularVelocity':"
             "[%g,1,2],'angularDamping':3,'linearDamping':0.5},'collider':{%s,'reportContacts':%s}}}}",
             index, x, height, z, spin, colliders[(size_t)index % WORLD_COUNT(colliders)],
             index % 3 == 0 ? "true" : "false");
    return text;
}

static void add_zones(world *w)
{
    test_create(w, "{'key':'z0','transform':{'position':[0,1,0]},'components':{'zone':{'size':[9,0.01,9]}}}");
    test_create(w, "{'key':'z1','parent':'b1','components':{'zone':{'shape':'sphere','radius':1,'statics':true}}}");
    test_create(w, "{'key':'z2','components':{'zone':{'shape':'cylinder','radius':1.5,'mask':1}}}");
}

static const char *const joints[] = {
    "'type':'ball','anchor':[0,0.3,0]",
    "'type':'hinge','axis':[1,0,1],'min':-0.5,'max':1,'motorTorque':0.2",
    "'type':'distance','max':1.5,'collide':true",
    "'type':'fixed'",
    "'type':'distance','frequency':2,'dampingRatio':0.7",
};

// Every other joint is on an entity of its own.
static void add_joints(world *w, int count)
{
    for (int i = 0; i + 1 < count; i += 3) {
        const char *joint = joints[(size_t)i / 3 % WORLD_COUNT(joints)];
        if (i % 2 == 0) {
            test_create(w, "{'key':'j%d','components':{'joint':{'body':'b%d','other':'b%d',%s}}}", i, i, i + 1, joint);
        } else {
            test_call(w, "set", "{'entity':'b%d','component':'joint','value':{'other':'b%d',%s}}", i, i + 1, joint);
        }
    }
}

static void add_characters(world *w)
{
    for (int i = 0; i < 3; i++) {
        test_create(w, "{'key':'c%d','transform':{'position':[%d,1.5,0.5]},'components':{'character':{'player':%s}}}",
                    i, i - 1, i == 0 ? "'ann'" : "null");
    }
}

void heap_fill(world *w, int count)
{
    dice d = {7};
    test_create(w, "{'key':'floor','components':{'physics':{'collider':{'shape':'plane'}}}}");
    test_create(w, "{'key':'table','transform':{'position':[1,0.25,0],'scale':[2,0.5,2]},"
                   "'components':{'physics':{'collider':{}}}}");
    for (int i = 0; i < count; i++) {
        test_create(w, "%s", body_json(&d, i, 1.5 + 0.4 * i));
    }
    add_zones(w);
    add_joints(w, count);
    add_characters(w);
}

// It may well fail: the body may be gone, or the parent its own child.
static void try_to(world *w, const char *method, world_value params)
{
    world_call(w, &(world_request){.method = method, .params = params}, NULL);
}

static void set_part(world *w, int body, const char *part, const char *value)
{
    try_to(w, "set", test_json("{'entity':'b%d','component':'physics','value':{'%s':%s}}", body, part, value));
}

static void meddle_with_zones(world *w, dice *d, int body)
{
    static const char *const changes[] = {"{'enabled':false}", "{'enabled':true}", "{'statics':true}", "{'mask':3}"};
    int zone = (int)dice_below(d, 3);
    size_t choice = dice_below(d, 16);
    if (choice < WORLD_COUNT(changes)) {
        try_to(w, "set", test_json("{'entity':'z%d','component':'zone','value':%s}", zone, changes[choice]));
    } else if (choice == 4) {
        try_to(w, "remove", test_json("{'entity':'z%d','component':'zone'}", zone));
    } else if (choice == 5) {
        try_to(w, "teleport", test_json("{'entity':'b%d','position':[%d,3,0]}", body, zone));
    } else if (choice == 6) {
        try_to(w, "applyImpulse", test_json("{'entity':'b%d','impulse':[0,1,0],'point':[0,0,0]}", body));
    }
}

static void meddle_with_joints(world *w, int count)
{
    static const char *const changes[] = {
        "'enabled':false", "'enabled':true", "'other':'table'", "'collide':true", "'motorSpeed':1", "'other':null",
    };
    dice d = {world_tick(w) + world_seed(w) * 200000};
    if (dice_below(&d, world_tick(w) % 200 < 60 ? 6 : 50) != 0) {
        return;
    }
    int body = (int)dice_below(&d, (uint64_t)count) / 3 * 3;
    int other = (int)dice_below(&d, (uint64_t)count);
    char holder = body % 2 == 0 ? 'j' : 'b';
    switch (dice_below(&d, 8)) {
    case 0:
        try_to(w, "remove", test_json("{'entity':'%c%d','component':'joint'}", holder, body));
        break;
    case 1:
        try_to(w, "delete", test_json("{'entity':'j%d'}", body));
        break;
    case 2:
    case 3:
        try_to(w, "set",
               test_json("{'entity':'b%d','component':'joint','value':{'other':'b%d',%s}}", body, other,
                         joints[(size_t)other % WORLD_COUNT(joints)]));
        break;
    default:
        try_to(w, "set",
               test_json("{'entity':'%c%d','component':'joint','value':{%s}}", holder, body,
                         changes[(size_t)other % WORLD_COUNT(changes)]));
    }
}

// They head for the middle, where the bodies are.
static void meddle_with_characters(world *w, dice *d, int body)
{
    int which = (int)dice_below(d, 3);
    world_vec3 at = test_position(w, world_lookup(w, (const char *[]){"c0", "c1", "c2"}[which]));
    double x = dice_between(d, -1, 1) - at.x;
    double z = dice_between(d, -1, 1) - at.z;
    const char *jump = body % 3 == 0 ? "true" : "false";
    if (dice_below(d, 8) == 0) {
        try_to(w, "setParent", test_json("{'entity':'c%d','parent':%s}", which, body % 2 == 0 ? "null" : "'floor'"));
    } else if (which == 0) {
        assert_ok(w, world_set_input(w, "ann", test_json("{'move':[%g,%g],'jump':%s}", x, z, jump)));
    } else {
        test_call(w, "set", "{'entity':'c%d','component':'character','value':{'move':[%g,%g],'jump':%s}}", which, x, z,
                  jump);
    }
}

void heap_meddle(world *w, int count)
{
    static const char *const bodies[] = {
        "{'type':'static'}",
        "{'type':'kinematic','linearVelocity':[0.2,0,0],'angularVelocity':[0,1,0]}",
        "{'type':'kinematic','linearVelocity':[0,0,0],'angularVelocity':[0,0,0]}",
        "{'type':'dynamic'}",
        "{'type':'dynamic','linearVelocity':[3,-40,0]}",
        "{'type':'dynamic','force':[0,300,0]}",
        "{'type':'dynamic','mass':50,'lockRotation':'xz'}",
        "null",
    };
    static const char *const changes[] = {"{'layer':2,'mask':1}", "{'friction':0.1}", "{'shape':'sphere'}",
                                          "{'reportContacts':false}", "null"};
    meddle_with_joints(w, count);
    uint64_t tick = world_tick(w);
    dice d = {tick + world_seed(w) * 100000};
    if (dice_below(&d, tick % 200 < 60 ? 3 : 40) != 0) {
        return;
    }
    int body = (int)dice_below(&d, (uint64_t)count);
    int other = (int)dice_below(&d, (uint64_t)count);
    double amount = dice_between(&d, 0.5, 1.5);
    meddle_with_characters(w, &(dice){tick + 1}, other);
    meddle_with_zones(w, &(dice){tick}, other);
    switch (dice_below(&d, 10)) {
    case 0:
        try_to(w, "delete", test_json("{'entity':'b%d'}", body));
        break;
    case 1:
        try_to(w, "create", test_json("%s", body_json(&d, body, 2)));
        break;
    case 2:
        try_to(w, "setParent", test_json("{'entity':'b%d','parent':'b%d'}", body, other));
        break;
    case 3:
        try_to(w, "setParent", test_json("{'entity':'b%d','parent':%s}", body, other % 2 == 0 ? "null" : "'table'"));
        break;
    case 4:
        try_to(w, "set",
               test_json("{'entity':'b%d','component':'transform','value':{'%s':[%g,1,1]}}", body,
                         other % 2 == 0 ? "position" : "scale", amount));
        break;
    case 5:
        try_to(
            w, "set",
            test_json("{'entity':'table','component':'transform','value':{'position':[%g,0.25,0]}}", amount * 3 - 3));
        break;
    case 6:
        set_part(w, body, "collider", changes[(size_t)other % WORLD_COUNT(changes)]);
        break;
    default:
        set_part(w, body, "rigidbody", bodies[(size_t)other % WORLD_COUNT(bodies)]);
    }
}
