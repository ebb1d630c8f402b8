#include "server/playback/serve.h"

#include "base/memory.h"
#include "server/http/options.h"
#include "server/playback/playback.h"
#include "server/rooms/founding.h"
#include "server/serve/host.h"
#include "server/simulation/ending.h"
#include "server/simulation/moment.h"
#include "server/simulation/script_swap.h"
#include "server/simulation/simulation.h"

const cli_option playback_options[] = {
    {.name = "serve", .description = "Host the recording read-only, for clients that seek and play it."},
    {.name = "listen",
     .value = "HOST:PORT",
     .initial = ADDRESS_DEFAULT,
     .description = "With --serve: where to listen. Beyond loopback, it needs --token-file."},
    {.name = "paused", .description = "With --serve: start with the clock stopped."},
    {.name = "speed",
     .value = "X",
     .initial = "1",
     .description = "With --serve: simulated seconds for each real one."},
    {0},
};

static bool refuse_without_serve(const cli_call *given, const cli_option *options, world_error *error)
{
    for (; options->name != NULL; options++) {
        if (!cli_refuse_given(given, (const char *const[]){options->name, NULL}, "needs --serve", error)) {
            return false;
        }
    }
    return true;
}

bool playback_check_options(const cli_call *given, world_error *error)
{
    static const char *const ruled_out[] = {"to", "state", "hashes", "events", "save-scripts", NULL};
    return cli_given(given, "serve") ? cli_refuse_given(given, ruled_out, "cannot be used with --serve", error)
                                     : refuse_without_serve(given, playback_options, error) &&
                                           refuse_without_serve(given, authority_options, error) &&
                                           refuse_without_serve(given, site_options, error);
}

static bool make_worlds(const cli_call *given, world_replay *replay, playback *player, world_error *error)
{
    const world_settings *settings = &world_replay_describe(replay)->settings;
    playhead *hidden[] = {&player->verifier, &player->lanes[LANE_SEEKS].head, &player->lanes[LANE_STATES].head};
    for (size_t i = 0; i < WORLD_COUNT(hidden); i++) {
        *hidden[i] = (playhead){replay, simulation_create_silent(given, settings, error)};
        if (hidden[i]->world == NULL) {
            return false;
        }
    }
    player->lanes[LANE_INPUTS].head.replay = replay;
    player->served = (playhead){replay, simulation_create(given, settings, error)};
    return player->served.world != NULL;
}

static bool walk_to(playhead *head, uint64_t tick, world_error *error)
{
    world_replay_status status = playhead_approach(head, tick, error);
    while (status == WORLD_REPLAY_OK && head->tick < tick) {
        status = playhead_step(head, error);
    }
    return status == WORLD_REPLAY_OK;
}

// So that a script that does not load is refused now, and not when the clock comes to it.
static bool try_swap(playback *player, script_swap *swap, world_error *error)
{
    playhead trial = player->lanes[LANE_SEEKS].head;
    player->swaps_scripts = swap->folder != NULL;
    return !player->swaps_scripts ||
           (walk_to(&trial, swap->tick, error) && script_swap_apply(swap, trial.world, error));
}

static bool cue(const cli_call *given, world_replay *replay, script_swap *swap, playback *player, world_error *error)
{
    uint64_t tick = world_replay_describe(replay)->first_tick;
    ending_warn(given->arguments[0], world_replay_describe(replay));
    return moment_read(given, "since", replay, &tick, error) && script_swap_open(swap, given, replay, tick, error) &&
           make_worlds(given, replay, player, error) && walk_to(&player->served, tick, error) &&
           try_swap(player, swap, error);
}

static bool host_replay(const cli_call *given, host *daemon, playback *player, world_error *error)
{
    listing *only = roster_add(host_roster(daemon), FOUNDING_MAIN);
    world *w = player->served.world;
    only->paused = cli_given(given, "paused");
    only->manifest.created_ms = world_replay_describe(player->served.replay)->started_ms;
    only->contents = (room_contents){memory_copy_text(only->name), w, world_hash(w), .playback = &player->projector};
    return host_serve(daemon, error);
}

int playback_serve(const cli_call *given)
{
    world_error error;
    struct sockaddr_storage address;
    host_options options = {.threads = 1, .max_worlds = 1, .read_only = true, .folder = &(data_folder){0}};
    if (!cli_number(given, "speed", PLAYBACK_MIN_SPEED, PLAYBACK_MAX_SPEED, &options.speed, &error) ||
        !host_read_address(given, &address, &error)) {
        return cli_report(&error);
    }
    playback player = {.projector.def = &playback_projector};
    script_swap swap = {0};
    host *daemon = host_create(given, &address, &options, &error);
    world_replay *replay = daemon != NULL ? world_replay_open(given->arguments[0], &error) : NULL;
    bool served = replay != NULL && cue(given, replay, &swap, &player, &error);
    if (served) {
        served = host_replay(given, daemon, &player, &error);
    } else {
        world_destroy(player.served.world);
    }
    host_destroy(daemon);
    playback_free(&player);
    world_replay_close(replay);
    script_swap_free(&swap);
    return served ? CLI_SUCCESS : cli_report(&error);
}
