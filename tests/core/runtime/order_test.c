// The order of a tick, of a frame, and of a world's end.

#include "runtime/command.h"
#include "tests/trail.h"

#define HOOK(name)                                                                                                     \
    static void name(world *w, const world_self *self)                                                                 \
    {                                                                                                                  \
        trail_add("%s%s%s." #name, (const char *)self->context, self->entity != 0 ? "@" : "",                          \
                  world_get_key(w, self->entity));                                                                     \
    }

HOOK(init)
HOOK(attach)
HOOK(start)
HOOK(pre)
HOOK(update)
HOOK(post)
HOOK(frame)
HOOK(dispose)

static void say_update(world *w, float dt, double time, void *word)
{
    trail_add("%s", (const char *)word);
}

static void say_event(world *w, const world_event *event, void *word)
{
    trail_add("%s", word != NULL ? (const char *)word : event->name);
}

static void say(world *w, void *word)
{
    trail_add("%s", (const char *)word);
}

static bool make(world *w, world_entity entity, const world_datum *params, void *context)
{
    trail_add("factory");
    return true;
}

static void sealed(world *w, uint64_t tick, uint64_t hash, void *context)
{
    trail_add("seal");
}

static bool journal_inputs(world *w, const world_request *const *inputs, size_t count, world_error *error,
                           void *context)
{
    trail_add("journal");
    return true;
}

static void register_behaviour(world *w, char *name)
{
    world_behaviour_def def = {
        name,           .attach = attach, .start = start, .pre_update = pre, .update = update, .post_update = post,
        .frame = frame, .context = name};
    assert_ok(w, world_register_behaviour(w, &def));
}

Test(order, of_a_whole_tick_and_the_frame_after_it)
{
    world *w = test_world(NULL);
    const world_system_def systems[] = {
        {"late", WORLD_POST_UPDATE, -9, say_update, .context = "late"},
        {"b", WORLD_UPDATE, -3, say_update, .context = "system-3"},
        {"a", WORLD_UPDATE, -3.5, say_update, .context = "system-3.5"},
        {"c", WORLD_UPDATE, -3, say_update, .context = "tie"},
        {"early", WORLD_PRE_UPDATE, 9, say_update, .context = "early"},
    };
    for (size_t i = 0; i < WORLD_COUNT(systems); i++) {
        assert_ok(w, world_register_system(w, &systems[i]));
    }
    world_register_service(w, &(world_service_def){"z", .fixed_update = update, .frame = frame, .context = "Z"});
    world_register_service(w, &(world_service_def){"y", .fixed_update = update, .frame = frame, .context = "Y"});
    register_behaviour(w, "B");
    register_behaviour(w, "A");
    world_register_factory(w, &(world_factory_def){"thing", .create = make});
    world_register_handler(w, "made", say_event, "callback");
    world_on_frame(w, say_update, "frame-callback");
    test_create(w, "{'key':'p','components':{'behaviours':[{'name':'A'}]}}");
    test_create(w, "{'key':'q','parent':'queued','components':{'behaviours':[{'name':'B'}]}}");
    world_attach(w, 0, "A", (world_value){0});
    world_request_create(w, &(world_entity_def){.kind = "thing", .key = "queued"}, "made", (world_value){0});
    assert_trail("A@p.attach B@q.attach A.attach");

    world_on(w, "entity:*", say_event, NULL);
    world_on(w, "world:step", say_event, NULL);
    world_on(w, "hello", say_event, "input");
    commands_set_journal(w, &(command_journal){journal_inputs, sealed});
    test_call(w, "emit", "{'name':'hello'}");
    cr_assert_eq(world_advance(w, 1 / 60.0), 1);
    assert_trail("journal input "
                 "factory entity:created callback entity:reparented "
                 "A.start B@q.start A@p.start "
                 "Z.update Y.update "
                 "early A.pre B@q.pre A@p.pre "
                 "system-3.5 system-3 tie A.update B@q.update A@p.update "
                 "late A.post B@q.post A@p.post "
                 "world:step seal "
                 "Z.frame Y.frame A.frame B@q.frame A@p.frame frame-callback");
    test_finish(w);
}

static void note_times(world *w, float dt, double time, void *word)
{
    trail_add("%s:%g,%g", (const char *)word, dt, time);
}

Test(order, a_frame_comes_once_after_any_number_of_ticks_until_it_is_unsubscribed)
{
    world *w = test_world(&(world_settings){.rate = 20});
    world_register_system(w, &(world_system_def){"s", .update = note_times, .context = "tick"});
    world_listener_id id = world_on_frame(w, note_times, "frame");
    world_advance(w, 5);
    assert_trail("tick:0.05,0.05 tick:0.05,0.1 frame:0.1,0.1");
    world_advance(w, 0.01);
    assert_trail("frame:0.01,0.1");
    world_step(w);
    assert_trail("tick:0.05,0.15");
    assert_ok(w, world_off(w, id));
    world_advance(w, 0.01);
    assert_trail("");
    test_finish(w);
}

static void note_driven(world *w, float dt, double time, void *context)
{
    world_vec3 position = test_position(w, world_lookup(w, "driven"));
    trail_add("%g,%g,%g", position.x, position.y, test_position(w, world_lookup(w, "moon")).z);
}

Test(order, drivers_act_in_the_update_phase_and_neither_on_loading_nor_in_a_frame)
{
    world *w = test_world(&(world_settings){.rate = 2});
    world_register_system(w, &(world_system_def){"before", WORLD_PRE_UPDATE, 99, note_driven});
    world_register_system(w, &(world_system_def){"after", WORLD_POST_UPDATE, -99, note_driven});
    assert_ok(w, world_load_level(w, test_json("{'entities':[{'key':'driven','components':{"
                                               "'tween':{'property':'transform.position.x','from':2,'to':4},"
                                               "'lfo':{'amplitude':0,'offset':5},"
                                               "'binding':{'property':'transform.position.y'}}},"
                                               "{'key':'moon','components':{'orbit':{'radius':2,'speed':0}}}]}")));
    assert_ok(w, world_present(w, 0.1));
    test_step(w, 1);
    assert_trail("0,0,0 3,5,2");
    test_finish(w);
}

static world_listener_id subscription;

static void unsubscribe(world *w, void *context)
{
    trail_add("unsubscribed:%d", world_off(w, subscription));
}

static void init_system(world *w, void *context)
{
    trail_add("init");
    subscription = world_on(w, "ping", say_event, NULL);
    world_add_cleanup(w, unsubscribe, NULL);
    world_add_cleanup(w, say, "second");
}

Test(order, things_end_in_reverse_and_a_system_before_its_clean_ups)
{
    world *w = test_world(NULL);
    world_register_service(w, &(world_service_def){"s", .init = init, .dispose = dispose, .context = "S"});
    world_register_system(w, &(world_system_def){"a", .init = init_system, .destroy = say, .context = "destroy"});
    assert_trail("S.init init");
    test_step(w, 2);
    test_finish(w);
    assert_trail("destroy second unsubscribed:1 S.dispose");
}
