// Code in C of every kind. Whatever it hears and is answered goes into the state, so that it counts in the hash.

#include "tests/core/mayhem/mayhem.h"

#include "base/map.h"

enum { DEEDS_PER_TICK = 20 };
enum { COUNT, DIGEST };

bool game_is_tame(uint64_t seed)
{
    return seed % 2 == 0;
}

static void fold(uint64_t *digest, const void *bytes, size_t size)
{
    *digest = *digest * 31 + (size > 0 ? map_digest(bytes, size) : 0);
}

void game_digest_event(world *w, const world_event *event, void *context)
{
    fold(context, event->name, strlen(event->name));
    fold(context, event->data.bytes, world_value_size(event->data));
}

bool game_do(world *w, deed *todo, uint64_t *digest)
{
    world_writer result = {0};
    bool done = world_call(w, &todo->request, &result);
    if (done) {
        fold(digest, result.buffer.bytes, result.buffer.size);
    } else {
        fold(digest, world_last_error(w)->message, strlen(world_last_error(w)->message));
    }
    world_writer_free(&result);
    world_writer_free(&todo->params);
    return done;
}

static world_property tally(world *w, size_t field)
{
    return world_field_of(world_find_service(w, "tally").schema, field);
}

static void note(world *w, uint64_t digest)
{
    uint32_t before = (uint32_t)world_get_number(w, 1, tally(w, DIGEST));
    world_set_number(w, 1, tally(w, DIGEST), (uint32_t)(before * 31 + digest));
}

static void ask_for_level(world *w, dice *d)
{
    deed level = deed_draw_level(d);
    bool is_file = dice_below(d, 3) == 0;
    world_request_level(w, is_file ? "next" : NULL,
                        is_file ? (world_value){0} : world_value_get(level.request.params, "document"));
    world_writer_free(&level.params);
}

static void do_a_deed(world *w, dice *d)
{
    uint64_t digest = 0;
    deed todo = dice_below(d, 4) == 0 ? deed_draw_read(d) : deed_draw(world_seed(w), d);
    if (strcmp(todo.request.method, "loadLevel") == 0 && dice_below(d, 4) == 0) {
        ask_for_level(w, d);
    }
    game_do(w, &todo, &digest);
    note(w, digest);
}

static void meddle(world *w, world_instance self, world_entity entity)
{
    double done = world_get_number(w, 1, tally(w, COUNT));
    if (game_is_tame(world_seed(w)) || done >= DEEDS_PER_TICK || world_random_below(w, 3) != 0) {
        return;
    }
    world_set_number(w, 1, tally(w, COUNT), done + 1);
    dice d = {world_random_bits(w)};
    switch (dice_below(&d, 20)) {
    case 0:
        world_delete_entity(w, entity, true);
        break;
    case 1:
        world_detach(w, self);
        break;
    case 2:
        world_start_timer(w, &(world_timer_def){.ticks = 2, .handler = "meddle", .owner = self});
        break;
    case 3:
        world_subscribe(w, &(world_subscription_def){"entity:*", "meddle", .once = true, .owner = self});
        break;
    case 4:
        world_request_create(w, &(world_entity_def){.kind = "nest", .parent = entity}, "meddle", (world_value){0});
        break;
    default:
        do_a_deed(w, &d);
    }
}

// The state is written last, when the behaviour may be gone.
static void hook(world *w, const world_self *self)
{
    meddle(w, self->instance, self->entity);
    ++*(uint32_t *)world_state(self, COUNT);
}

static void listen_in(world *w, const world_event *event, void *context)
{
    uint64_t digest = 0;
    game_digest_event(w, event, &digest);
    note(w, digest);
    meddle(w, event->owner, event->entity);
}

static bool run_meddle(world *w, const world_invocation *call)
{
    meddle(w, (world_instance){0}, 0);
    return true;
}

static bool hatch(world *w, world_entity entity, const world_datum *params, void *context)
{
    meddle(w, (world_instance){0}, entity);
    return game_is_tame(world_seed(w)) || world_random_below(w, 8) != 0;
}

static void start_afresh(world *w, const world_self *self)
{
    *(uint32_t *)world_state(self, COUNT) = 0;
}

// Some games have none, since the engine takes short cuts when nothing listens.
static void add_listeners(world *w)
{
    static const char *const events[] = {"ping",    "entity:*", "level:*",  "*:error",    "model:*",
                                         "asset:*", "input:*",  "player:*", "animation:*"};
    static const world_query_def queries[] = {
        {.required = {"hot"}}, {.required = {"camera"}, .excluded = {"audioListener"}}, {.excluded = {"owner", "hat"}}};
    for (size_t i = 0; i < WORLD_COUNT(events); i++) {
        world_on(w, events[i], listen_in, NULL);
    }
    world_once(w, "entity:deleted", listen_in, NULL);
    for (size_t i = 0; i < WORLD_COUNT(queries); i++) {
        world_query *query = world_register_query(w, &queries[i]);
        world_on_qualify(w, query, listen_in, NULL);
        world_on_disqualify(w, query, listen_in, NULL);
    }
}

world *game_make(uint64_t seed)
{
    static const world_field state[] = {[COUNT] = {"count", WORLD_U32}, [DIGEST] = {"digest", WORLD_U32}};
    world *w = test_world(&(world_settings){.seed = seed});
    world_register_service(w, &(world_service_def){"tally", WORLD_FIELDS(state), .fixed_update = start_afresh});
    world_behaviour_def def = {
        "imp", .state = WORLD_FIELDS(state), .attach = hook, .start = hook, .update = hook, .detach = hook};
    assert_ok(w, world_register_behaviour(w, &def));
    def.name = "clinger";
    def.needs[0].component = "hot";
    def.needs[1].behaviour = "imp";
    assert_ok(w, world_register_behaviour(w, &def));
    world_register_factory(w, &(world_factory_def){.name = "hatch", .create = hatch});
    world_register_handler(w, "meddle", listen_in, NULL);
    world_register_command(w, &(world_command_def){"meddle", .writes = true, .run = run_meddle});
    if (seed % 3 != 0) {
        add_listeners(w);
    }
    return w;
}
