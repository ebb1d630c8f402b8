// Streams are decoded into replicas, which are held against what `get` shows the same viewer.

#include <math.h>
#include <stdio.h>
#include <world/json.h>
#include <world/player.h>

#include "base/text.h"
#include "tests/dice.h"
#include "tests/replica/replica.h"
#include "tests/support.h"

enum { MOST = 4096, PLENTY = 1 << 30 };

typedef struct follower {
    stream_def def;
    stream *stream;
    replica copy;
    world_buffer frame;
} follower;

static stream_outcome follow(follower *self, streamer *shared, size_t allowance_bytes)
{
    self->stream = self->stream != NULL ? self->stream : stream_create(&self->def);
    self->frame.size = 0;
    stream_outcome outcome =
        stream_write(self->stream, shared, (stream_input){true, 300, 2}, allowance_bytes, &self->frame);
    world_error error;
    world_writer parsed = {0};
    bool applied =
        self->def.format == STREAM_BINARY
            ? replica_apply_binary(&self->copy, self->frame.bytes, self->frame.size, &error)
            : replica_apply_json(
                  &self->copy, world_json_parse((char *)self->frame.bytes, self->frame.size, &parsed, &error), &error);
    cr_assert(applied && self->copy.input.seq == 300 && self->copy.input.tick == 2 &&
              self->copy.whole == outcome.whole);
    world_writer_free(&parsed);
    return outcome;
}

static stream_outcome follow_now(follower *self, streamer *shared)
{
    streamer_catch_up(shared);
    return follow(self, shared, PLENTY);
}

static void stop(follower *self)
{
    stream_destroy(self->stream);
    replica_free(&self->copy);
    world_buffer_free(&self->frame);
}

// A float that has been through JSON is the double with its digits.
static bool same(world_value mirrored, world_value shown) // NOLINT(misc-no-recursion)
{
    world_shape shape = world_value_shape(shown);
    if (shape != world_value_shape(mirrored) || world_value_count(shown) != world_value_count(mirrored)) {
        return false;
    }
    if (shape == WORLD_NUMBER) {
        double number = world_value_number(mirrored);
        return (world_value_is_float(shown) ? (float)number : number) == world_value_number(shown);
    }
    bool all = shape == WORLD_ARRAY || shape == WORLD_OBJECT || world_value_equal(mirrored, shown);
    WORLD_EACH_ITEM(shown, item) {
        all &= same(item.key != NULL ? world_value_get(mirrored, item.key) : world_value_at(mirrored, item.index),
                    item.value);
    }
    return all;
}

static double lane_of(world_value pose, const char *member, size_t lane)
{
    return world_value_number(world_value_at(world_value_get(pose, member), lane));
}

static bool same_when_rounded(world_value mirrored, world_value shown, double precision)
{
    double products[3] = {0};
    bool near = same(world_value_get(mirrored, "scale"), world_value_get(shown, "scale"));
    for (size_t lane = 0; lane < 4; lane++) {
        near &= fabs(lane_of(mirrored, "position", lane) - lane_of(shown, "position", lane)) <= precision * 0.500001;
        products[0] += lane_of(mirrored, "rotation", lane) * lane_of(shown, "rotation", lane);
        products[1] += pow(lane_of(mirrored, "rotation", lane), 2);
        products[2] += pow(lane_of(shown, "rotation", lane), 2);
    }
    return near && fabs(products[0]) / sqrt(products[1] * products[2]) >= cos(0.07 / 2 * 3.14159265 / 180);
}

static void check_entity(world *w, const follower *self, const replica_entity *entity)
{
    world_writer writer = {0};
    cr_assert(world_describe_entity_for(w, self->def.viewer, entity->id, &writer, NULL));
    world_value shown = world_writer_value(&writer);
    bool equal = true;
    static const char *const members[] = {"key", "name", "tags", "parent", "persistent"};
    for (size_t i = 0; i < WORLD_COUNT(members); i++) {
        equal &= same(world_value_get(world_writer_value(&entity->identity), members[i]),
                      world_value_get(shown, members[i]));
    }
    WORLD_EACH_ITEM(world_value_get(shown, "components"), item) {
        world_value mirrored = replica_get(entity, item.key);
        bool is_rounded = self->def.precision > 0 && text_equal(item.key, "transform");
        if (!(is_rounded ? same_when_rounded(mirrored, item.value, self->def.precision) : same(mirrored, item.value))) {
            cr_assert_fail("%s is %s, and not %s", item.key, test_print(mirrored), test_print(item.value));
        }
    }
    world_entity parent = world_get_parent(w, entity->id);
    if (!equal || entity->components.count != world_value_count(world_value_get(shown, "components")) ||
        (parent != 0 && replica_find(&self->copy, parent) == NULL)) {
        cr_assert_fail("the mirror differs from, or lacks the parent of, %s", test_print(shown));
    }
    world_writer_free(&writer);
}

static void check(world *w, const follower *self)
{
    ARRAY_EACH(&self->copy.entities, entity) {
        if (entity->id != 0) {
            check_entity(w, self, entity);
        }
    }
    world_entity all[MOST];
    world_player player = {0};
    bool is_bounded = self->def.radius > 0;
    cr_assert(!is_bounded || world_find_player(w, self->def.viewer.player, &player));
    for (size_t i = self->copy.whole ? world_find(w, &(world_filter){0}, all, MOST) : 0; i-- > 0;) {
        if (replica_find(&self->copy, all[i]) != NULL || !world_may_see_entity(w, self->def.viewer, all[i])) {
            continue;
        }
        cr_assert(is_bounded, "an entity is missing");
        if (world_may_see_entity(w, self->def.viewer, player.entity)) {
            world_vec3 a = test_position(w, all[i]);
            world_vec3 b = test_position(w, player.entity);
            cr_assert_gt(hypotf(hypotf(a.x - b.x, a.y - b.y), a.z - b.z), self->def.radius * 0.999);
        }
    }
}

static void load(world *w, const char *rules, const char *health)
{
    test_call(
        w, "loadLevel",
        "{'document':{'players':{'prefab':'empty',%s},'script':{'name':'count'},"
        "'scripts':{'count':{'source':'return {state={n=0}, update=function(self) self.state.n=self.state.n+1 end}'}},"
        "'schemas':{'note':'value','health':{%s},'plan':{'goal':{'type':'string'}},'hand':{'a':{'type':'bool'},'b':{'"
        "type':'u64'},"
        "'c':{'type':'f64'},'d':{'type':'vec2'},'e':{'type':'color'},'f':{'type':'entity'},'g':{'type':'value'}}}}}",
        rules, health);
    test_step(w, 2);
}

#define SECRETS "'visibility':{'hand':'owner','plan':'server'}"
#define OPEN "'visibility':{'script':'public','health':'owner'}"
#define HEALTH "'hp':{'type':'i32'}"

// Many of these are refused, such as a cycle or the removal of what is not there. Returns a bit for the kind that
// succeeded, along with those that stand for no kind.
static uint64_t disturb(world *w, dice *d)
{
    static const struct {
        const char *method, *params; // A and B stand for entities, and N for a number
    } moves[] = {
        {"create", "{'transform':{'position':[N,0,N]}}"},
        {"create", "{'kind':'cube','key':'kN','tags':['tN'],'parent':A}"},
        {"create", "{'kind':'sphere','components':{'velocity':{'linear':[N,0,-N],'angular':[N,1,N]}}}"},
        {"create", "{'persistent':true,'name':'nN','components':{'script':{'name':'count'}}}"},
        {"create", "{'transform':{'position':[N,N,N]},'components':{'physics':{'rigidbody':{},'collider':{}}}}"},
        {"delete", "{'entity':A}"},
        {"setParent", "{'entity':A,'parent':B}"},
        {"setParent", "{'entity':A,'parent':null}"},
        {"set", "{'entity':A,'component':'transform','value':{'position':[N.37,0,N.001],'rotation':[N,-N,N,0.5]}}"},
        {"set", "{'entity':A,'component':'transform','value':{'position':[Ne3,0,0],'scale':[1.N,1,1]}}"},
        {"set", "{'entity':A,'component':'name','value':{'name':'nN'}}"},
        {"set", "{'entity':A,'component':'tags','value':{'tags':['everywhere']}}"},
        {"set", "{'entity':A,'component':'health','value':{'hp':-N}}"},
        {"set", "{'entity':A,'component':'plan','value':{'goal':'gN'}}"},
        {"set", "{'entity':A,'component':'hand','value':{'a':true,'b':N,'c':0.N,'d':[N,1],'e':'#f0N','f':B}}"},
        {"set", "{'entity':A,'component':'hand','value':{'g':{'x':{'N':null,'y':[N]},'z':{}}}}"},
        {"set", "{'entity':A,'component':'hand','value':{'g':{'x':{'y':{'z':N}},'z':N}}}"},
        {"set", "{'entity':A,'component':'meshGeometry','value':{'name':'shared','shape':'sphere','radius':1.N}}"},
        {"set", "{'entity':A,'component':'material','value':{'name':'paint','roughness':0.N}}"},
        {"set", "{'entity':A,'component':'physics','value':{'collider':{'friction':0.N}}}"},
        {"set", "{'entity':A,'component':'joint','value':{'other':B}}"},
        {"set", "{'entity':A,'component':'script','value':{'name':'count'}}"},
        {"set", "{'entity':A,'component':'owner','value':{'player':'pN'}}"},
        {"set", "{'entity':A,'component':'owner','value':{'player':'p1'}}"},
        {"set", "{'entity':A,'component':'hidden','value':{}}"},
        {"set", "{'entity':A,'component':'note','value':{'N':{'a':N}}}"},
        {"set", "{'entity':A,'component':'note','value':[N]}"},
        {"remove", "{'entity':A,'component':'hidden'}"},
        {"remove", "{'entity':A,'component':'owner'}"},
        {"remove", "{'entity':A,'component':'hand'}"},
        {"remove", "{'entity':A,'component':'script'}"},
        {"remove", "{'entity':A,'component':'physics'}"},
    };
    world_entity all[MOST];
    size_t count = world_find(w, &(world_filter){0}, all, MOST);
    size_t chosen = dice_below(d, count < 90 ? 5 : WORLD_COUNT(moves));
    world_buffer text = {0};
    for (const char *at = moves[chosen].params; *at != 0; at++) {
        if (*at == 'A' || *at == 'B' || *at == 'N') {
            world_entity number = *at == 'N' || count == 0 ? dice_below(d, 10) : all[dice_below(d, count)];
            world_buffer_print(&text, "%llu", (unsigned long long)number);
        } else {
            world_buffer_append(&text, at, 1);
        }
    }
    bool done = world_call(w, &(world_request){moves[chosen].method, test_json("%s", world_buffer_text(&text))}, NULL);
    world_buffer_free(&text);
    return (uint64_t)done << chosen | UINT64_MAX << WORLD_COUNT(moves);
}

Test(stream, every_mirror_equals_what_get_shows_under_churn_level_changes_and_jumps)
{
    dice d = {8};
    world *w = test_world(NULL);
    load(w, SECRETS, HEALTH);
    test_call(w, "join", "{'player':'p1'}");
    const world_viewer player = {WORLD_PLAYER, "p1"};
    follower followers[] = {
        {{.format = STREAM_JSON}},
        {{.format = STREAM_BINARY}},
        {{player, STREAM_JSON}},
        {{player, STREAM_BINARY, .precision = 0.001}},
        {{player, STREAM_JSON, .radius = 6}},
        {{player, STREAM_BINARY, .precision = 0.25, .radius = 6}},
        {{{WORLD_SPECTATOR}, STREAM_BINARY}},
    };
    streamer *shared = streamer_create(w);
    world_snapshot *earlier = world_snapshot_take(w);
    uint64_t kinds_done = 0;
    for (int round = 1; round <= 400; round++) {
        for (uint32_t left = dice_below(&d, 12); left > 0; left--) {
            kinds_done |= disturb(w, &d);
        }
        if (round % 130 == 0) {
            world_entity ailing = 0;
            while (world_find(w, &(world_filter){.with = (const char *[]){"health", NULL}}, &ailing, 1) > 0) {
                test_call(w, "remove", "{'entity':%llu,'component':'health'}", (unsigned long long)ailing);
            }
            load(w, round == 260 ? SECRETS : OPEN, round == 260 ? HEALTH : "'hp':{'type':'f32'},'max':{'type':'u32'}");
        }
        test_step(w, 1);
        if (round % 50 == 20) {
            world_snapshot_release(earlier);
            earlier = world_snapshot_take(w);
        } else if (round % 50 == 40) {
            assert_ok(w, world_restore(w, earlier));
        }
        streamer_catch_up(shared);
        for (size_t i = 0; i < WORLD_COUNT(followers); i++) {
            if (dice_below(&d, 3) == 0) {
                follow(&followers[i], shared, dice_below(&d, 3) == 0 ? 600 : PLENTY);
                check(w, &followers[i]);
            }
        }
    }
    for (size_t i = 0; i < WORLD_COUNT(followers); i++) {
        stop(&followers[i]);
    }
    cr_assert_eq(kinds_done, UINT64_MAX, "%llx", (unsigned long long)~kinds_done);
    world_snapshot_release(earlier);
    streamer_destroy(shared);
    test_finish(w);
}

Test(stream, the_worlds_script_is_shown_only_where_the_level_opens_it)
{
    world *w = test_world(NULL);
    streamer *shared = streamer_create(w);
    follower spectator = {{{WORLD_SPECTATOR}, STREAM_BINARY}};
    load(w, SECRETS, HEALTH);
    follow_now(&spectator, shared);
    cr_assert_null(replica_find(&spectator.copy, 0));
    load(w, OPEN, HEALTH);
    double counts[2];
    for (size_t i = 0; i < 2; i++) {
        test_step(w, 5);
        follow_now(&spectator, shared);
        world_value script = replica_get(replica_find(&spectator.copy, 0), "script");
        counts[i] = world_value_number(world_value_get(world_value_get(script, "state"), "n"));
    }
    cr_assert_eq(counts[1] - counts[0], 5);
    stop(&spectator);
    streamer_destroy(shared);
    test_finish(w);
}

Test(stream, a_levels_radius_holds_whatever_is_asked_and_leaving_takes_a_tenth_more)
{
    world *w = test_world(NULL);
    load(w, "'radius':10", HEALTH);
    test_call(w, "join", "{'player':'p1'}");
    world_entity far = test_create(w, "{'transform':{'position':[100,0,0]}}");
    world_entity child = test_create(w, "{'key':'child','parent':%d}", (int)far);
    world_entity beacon = test_create(w, "{'tags':['everywhere'],'transform':{'position':[900,0,0]}}");
    streamer *shared = streamer_create(w);
    follower greedy = {{{WORLD_PLAYER, "p1"}, .radius = 1000, .around = far}};
    static const struct {
        double x;
        bool seen;
        size_t left;
    } walk[] = {{10.5, false, 0}, {9.9, true, 0}, {10.9, true, 0}, {11.1, false, 2}, {10.5, false, 0}};
    for (size_t i = 0; i < WORLD_COUNT(walk); i++) {
        test_call(w, "set", "{'entity':'child','component':'transform','value':{'position':[%f,0,0]}}",
                  walk[i].x - 100);
        follow_now(&greedy, shared);
        cr_assert_eq(replica_find(&greedy.copy, child) != NULL, walk[i].seen);
        cr_assert_eq(replica_find(&greedy.copy, far) != NULL, walk[i].seen);
        cr_assert(greedy.copy.left == walk[i].left && greedy.copy.deleted == 0);
        cr_assert_not_null(replica_find(&greedy.copy, beacon));
    }
    stop(&greedy);
    streamer_destroy(shared);
    test_finish(w);
}

Test(stream, a_radius_does_not_measure_what_has_a_secret_transform)
{
    world *w = test_world(NULL);
    load(w, "'visibility':{'transform':'owner'}", HEALTH);
    test_call(w, "join", "{'player':'p1'}");
    world_entity near = test_create(w, "{'transform':{'position':[1,0,0]}}");
    world_entity far = test_create(w, "{'transform':{'position':[100,0,0]}}");
    streamer *shared = streamer_create(w);
    follower followers[] = {{{{WORLD_PLAYER, "p1"}, .radius = 10}},
                            {{{WORLD_SPECTATOR}, .radius = 10, .around = near}},
                            {{{WORLD_ADMIN}, .radius = 10, .around = near}}};
    for (size_t i = 0; i < WORLD_COUNT(followers); i++) {
        follow_now(&followers[i], shared);
        cr_assert_not_null(replica_find(&followers[i].copy, near));
        cr_assert_eq(replica_find(&followers[i].copy, far) == NULL, followers[i].def.viewer.role == WORLD_ADMIN);
        stop(&followers[i]);
    }
    streamer_destroy(shared);
    test_finish(w);
}

Test(stream, a_spectator_chooses_the_centre_of_a_levels_radius_only_if_transforms_are_public)
{
    static const char *const visibilities[] = {"public", "owner", "server"};
    for (size_t i = 0; i < WORLD_COUNT(visibilities); i++) {
        char rules[64];
        snprintf(rules, sizeof rules, "'radius':10,'visibility':{'transform':'%s'}", visibilities[i]);
        world *w = test_world(NULL);
        load(w, rules, HEALTH);
        world_entity centre = test_create(w, "{'transform':{'position':[100,0,0]}}");
        world_entity near = test_create(w, "{'transform':{'position':[101,0,0]}}");
        world_entity beacon = test_create(w, "{'tags':['everywhere']}");
        streamer *shared = streamer_create(w);
        follower spectator = {{{WORLD_SPECTATOR}, .around = centre}};
        follow_now(&spectator, shared);
        cr_assert_eq(replica_find(&spectator.copy, near) != NULL, i == 0, "%s", visibilities[i]);
        cr_assert_not_null(replica_find(&spectator.copy, beacon));
        stop(&spectator);
        streamer_destroy(shared);
        test_finish(w);
    }
}

Test(stream, a_frame_holds_only_what_changed_among_the_components_asked_for)
{
    world *w = test_world(NULL);
    load(w, SECRETS, HEALTH);
    int id = (int)test_create(w, "{'key':'a','components':{'hand':{},'health':{}}}");
    streamer *shared = streamer_create(w);
    follower tool = {{.components = test_json("['hand']")}};
    follow_now(&tool, shared);
    test_call(w, "set", "{'entity':'a','component':'health','value':{'hp':1}}");
    test_call(w, "set", "{'entity':'a','component':'transform','value':{'position':[1,2,3]}}");
    cr_assert_not(follow_now(&tool, shared).has_news);
    test_call(w, "set", "{'entity':'a','component':'hand','value':{'b':7}}");
    follow_now(&tool, shared);
    char expected[80];
    snprintf(expected, sizeof expected, "\"entities\":[{\"id\":%d,\"changes\":{\"hand\":{\"b\":7}}}]}", id);
    cr_assert_not_null(strstr(world_buffer_text(&tool.frame), expected), "%s", world_buffer_text(&tool.frame));
    stop(&tool);
    streamer_destroy(shared);
    test_finish(w);
}

Test(stream, a_move_has_the_bytes_that_the_specification_gives)
{
    world *w = test_world(NULL);
    test_create(w, "{'key':'a'}");
    streamer *shared = streamer_create(w);
    follower game = {{.format = STREAM_BINARY, .precision = 0.5}};
    follow_now(&game, shared);
    test_call(w, "set", "{'entity':'a','component':'transform','value':{'position':[50,-1,0],'rotation':[0,1,0,0]}}");
    follow_now(&game, shared);
    static const uint8_t expected[] = {1,     6,         0,       0xac, 2,    2,    0,    0,    0,   0,
                                       8 + 3, 128 + 100, 128 - 2, 128,  0xfd, 0xdf, 0xff, 0xfd, 0x1f};
    cr_assert_eq(game.frame.size, sizeof expected);
    cr_assert_arr_eq(game.frame.bytes, expected, sizeof expected);
    stop(&game);
    streamer_destroy(shared);
    test_finish(w);
}

Test(stream, a_replica_takes_any_bytes_and_is_empty_after_those_that_it_refuses)
{
    dice d = {9};
    world *w = test_world(NULL);
    load(w, OPEN, HEALTH);
    test_create(
        w, "{'kind':'cube','components':{'script':{'name':'count'},'velocity':{'linear':[1,0,0],'angular':[1,0,0]}}}");
    streamer *shared = streamer_create(w);
    follower game = {{.format = STREAM_BINARY, .precision = 0.001}};
    world_buffer frames[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        test_step(w, 1);
        follow_now(&game, shared);
        world_buffer_append(&frames[i], game.frame.bytes, game.frame.size);
    }
    size_t refused = 0;
    for (int trial = 0; trial < 6000; trial++) {
        world_error error;
        world_buffer *hurt = &frames[trial % 2];
        cr_assert(replica_apply_binary(&game.copy, frames[0].bytes, frames[0].size, &error));
        size_t size = trial % 5 == 0 ? 1 + dice_below(&d, hurt->size) : hurt->size;
        uint8_t *bytes = memcpy(malloc(size), hurt->bytes, size);
        bytes[dice_below(&d, size)] = (uint8_t)dice_below(&d, trial % 3 == 0 ? 256 : 9);
        if (!replica_apply_binary(&game.copy, bytes, size, &error)) {
            refused++;
            cr_assert(game.copy.entities.count == 0 && error.reason == WORLD_DAMAGED);
        }
        free(bytes);
    }
    cr_assert_gt(refused, 1000);
    world_buffer_free(&frames[0]);
    world_buffer_free(&frames[1]);
    stop(&game);
    streamer_destroy(shared);
    test_finish(w);
}
