// Each checks what it can on its caller's thread, and does the rest on the roster's.

#include "server/rooms/methods.h"

#include <inttypes.h>
#include <world/player.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/value.h"
#include "replays/recorder.h"
#include "server/daemon/caller.h"
#include "server/rooms/founding.h"
#include "server/rooms/roster.h"

enum { MAX_PARAMS_BYTES = 16 << 10, PAGE = 100, MAX_PAGE = 1000 };

static const char *text_param(const petition *asked, const char *name)
{
    return world_value_text(world_value_get(asked->params, name));
}

// createWorld

enum { NAME, DOCUMENT, PATH, SEED, PARAMS, PLAYERS, EMPTY_SECONDS, PAUSED };

static const world_field create_params[] = {
    [NAME] = {.name = "world", .type = WORLD_STRING, .description = "Its name. Default: a fresh one."},
    [DOCUMENT] = {.name = "document", .type = WORLD_VALUE, .shape = WORLD_OBJECT, .description = "Its level."},
    [PATH] = {.name = "path",
              .type = WORLD_STRING,
              .description = "Its level's file, under the served level's folder. Default: the served level."},
    [SEED] = {.name = "seed", .type = WORLD_U64, .description = "Default: --seed, or the level's."},
    [PARAMS] = {.name = "params", .type = WORLD_VALUE, .description = "For the game's code, and for `worlds`."},
    [PLAYERS] = {.name = "maxPlayers",
                 .type = WORLD_U32,
                 .max = WORLD_MAX_PLAYERS,
                 .description = "How many can join. 0 leaves that to the level."},
    [EMPTY_SECONDS] = {.name = "emptySeconds",
                       .type = WORLD_F64,
                       .max = MANIFEST_MAX_EMPTY_SECONDS,
                       .description = "How long it may stand empty; 0 is for ever. Default: --empty-seconds."},
    [PAUSED] = {.name = "paused", .type = WORLD_BOOL, .description = "Start with the clock stopped."},
};

static listing *add_unnamed(roster *worlds)
{
    char name[ADDRESS_MAX_WORLD_BYTES + 1];
    do {
        uint64_t random = 0;
        INVARIANT(uv_random(NULL, NULL, &random, sizeof random, 0, NULL) == 0);
        snprintf(name, sizeof name, "w-%016" PRIx64, random);
    } while (roster_find(worlds, name, NULL) != NULL);
    return roster_add(worlds, name);
}

static bool check_name_is_free(const roster *worlds, const char *name, world_error *error)
{
    return name == NULL || roster_find(worlds, name, NULL) == NULL ||
           world_error_set(error, WORLD_EXISTS, "world: \"%s\" exists; delete it, or choose another name", name);
}

static bool check_room(const roster *worlds, world_error *error)
{
    if (worlds->stopping) {
        *error = roster_stopping;
        return false;
    }
    if (worlds->drain.begun) {
        return world_error_set(error, WORLD_UNAVAILABLE, "the daemon is draining, and takes no new worlds");
    }
    if (worlds->listings.count >= worlds->options->max_worlds) {
        return world_error_set(error, WORLD_LIMIT,
                               "too many worlds: the limit is %zu; delete finished ones, or raise --max-worlds",
                               worlds->options->max_worlds);
    }
    return true;
}

static void hear_create(petition *asked)
{
    roster *worlds = asked->roster;
    const char *name = text_param(asked, "world");
    world_error error;
    if (!check_name_is_free(worlds, name, &error) || !check_room(worlds, &error)) {
        asked->declined = error.reason != WORLD_EXISTS;
        petition_answer(asked, &error);
        return;
    }
    listing *listed = name != NULL ? roster_add(worlds, name) : add_unnamed(worlds);
    world_value empty_seconds = world_value_get(asked->params, "emptySeconds");
    listed->creator = asked;
    listed->paused = world_value_boolean(world_value_get(asked->params, "paused"));
    listed->manifest = (manifest){
        .created_ms = recorder_time_ms(),
        .max_players = (uint32_t)world_value_number(world_value_get(asked->params, "maxPlayers")),
        .has_empty_seconds = !value_is_nothing(empty_seconds),
        .empty_seconds = world_value_number(empty_seconds),
    };
    world_write_value(&listed->manifest.params, NULL, world_value_get(asked->params, "params"));
    roster_build(worlds, listed);
}

static bool check_writable(const host_invocation *invoked)
{
    return !invoked->room->def.worker->roster->options->read_only ||
           world_error_set(invoked->error, WORLD_FORBIDDEN, "this daemon hosts one replay, and no other world");
}

static bool check_creation(const world_datum *params, world_error *error)
{
    bool has_path = !value_is_nothing(params[PATH].given);
    if (!value_is_nothing(params[NAME].given) && !address_is_world_name(params[NAME].text)) {
        return world_error_set(error, WORLD_INVALID, "world: a name has " ADDRESS_WORLD_FORM);
    }
    if (has_path && !value_is_nothing(params[DOCUMENT].given)) {
        return world_error_set(error, WORLD_INVALID, "give a document or a path, not both");
    }
    if (has_path && params[PATH].text[0] == 0) {
        return world_error_set(error, WORLD_INVALID, "path: is empty; leave it out for the served level");
    }
    if (world_value_size(params[PARAMS].given) > MAX_PARAMS_BYTES) {
        return world_error_set(error, WORLD_LIMIT, "params: is larger than the limit of %d KiB",
                               MAX_PARAMS_BYTES >> 10);
    }
    return true;
}

// Such a daemon would not resume it.
static bool check_main_is_allowed(const host_invocation *invoked)
{
    return !cli_given(invoked->room->def.worker->roster->given, "no-main") ||
           !text_equal(text_or_empty(invoked->params[NAME].text), FOUNDING_MAIN) ||
           world_error_set(invoked->error, WORLD_FORBIDDEN, "world: this daemon has --no-main; choose another name");
}

static host_outcome create_world(const host_invocation *invoked)
{
    bool fine =
        check_writable(invoked) && check_creation(invoked->params, invoked->error) && check_main_is_allowed(invoked);
    return fine ? petition_send(invoked, hear_create) : HOST_FAILED;
}

// deleteWorld

static const world_field delete_params[] = {
    {.name = "world", .type = WORLD_STRING, .description = "Its name.", .required = true},
};

static void hear_delete(petition *asked)
{
    world_error error = roster_stopping;
    roster *worlds = asked->roster;
    listing *listed = worlds->stopping ? NULL : roster_find(worlds, text_param(asked, "world"), &error);
    if (listed != NULL && listed->status != LISTING_STARTING) {
        listing_delete(listed, asked);
        return;
    }
    if (listed != NULL) {
        world_error_set(&error, WORLD_UNAVAILABLE, "the world \"%s\" is still being created", listed->name);
    }
    petition_answer(asked, &error);
}

static host_outcome delete_world(const host_invocation *invoked)
{
    return check_writable(invoked) ? petition_send(invoked, hear_delete) : HOST_FAILED;
}

// worlds

static const world_field list_params[] = {
    {.name = "world", .type = WORLD_STRING, .description = "Only the world of this name."},
    {.name = "status",
     .type = WORLD_ENUM,
     .choices = listing_statuses,
     .description = "Only worlds in this state. Default: all."},
    {.name = "after", .type = WORLD_STRING, .description = "Only later names: the `next` of the page before."},
    {.name = "limit",
     .type = WORLD_U32,
     .initial = {PAGE},
     .min = 1,
     .max = MAX_PAGE,
     .description = "The most to list."},
};

static bool is_wanted(const listing *listed, const char *name, const char *status)
{
    return listed->status != LISTING_STARTING && (name == NULL || text_equal(listed->name, name)) &&
           (status == NULL || text_equal(listing_statuses[listed->status], status));
}

static void hear_list(petition *asked)
{
    const char *name = text_param(asked, "world");
    const char *status = text_param(asked, "status");
    const char *after = text_or_empty(text_param(asked, "after"));
    world_value limit = world_value_get(asked->params, "limit");
    size_t left = value_is_nothing(limit) ? PAGE : (size_t)world_value_number(limit);
    size_t total = 0;
    const char *last = NULL;
    const char *next = NULL;
    world_write_array(&asked->result, "worlds");
    ARRAY_EACH(&asked->roster->listings, listed) {
        bool wanted = is_wanted(*listed, name, status);
        total += wanted;
        if (wanted && left == 0) {
            next = last;
        } else if (wanted && strcmp((*listed)->name, after) > 0) {
            world_write_object(&asked->result, NULL);
            listing_describe(*listed, &asked->result);
            world_write_end(&asked->result);
            last = (*listed)->name;
            left--;
        }
    }
    world_write_end(&asked->result);
    world_write_number(&asked->result, "total", (double)total);
    world_write_text(&asked->result, "next", next);
    petition_answer(asked, NULL);
}

static host_outcome list_worlds(const host_invocation *invoked)
{
    return petition_send(invoked, hear_list);
}

// drain

static const world_field drain_params[] = {
    {.name = "seconds",
     .type = WORLD_F64,
     .max = DRAIN_MAX_SECONDS,
     .description = "When to shut down anyway, leaving the rest for --resume. Default: never."},
};

static void hear_drain(petition *asked)
{
    drain_begin(asked->roster, world_value_number(world_value_get(asked->params, "seconds")));
    world_write_number(&asked->result, "worlds", (double)drain_count_games(asked->roster));
    petition_answer(asked, NULL);
}

static host_outcome start_draining(const host_invocation *invoked)
{
    return petition_send(invoked, hear_drain);
}

// shutdown

static void hear_shutdown(petition *asked)
{
    asked->wants_seal = true;
    roster_shut_down(asked->roster, asked);
}

static host_outcome shut_down(const host_invocation *invoked)
{
    return petition_send(invoked, hear_shutdown);
}

static const host_method methods[] = {
    {.name = "createWorld",
     .description = "Starts another world, with a recording of its own.",
     .params = WORLD_FIELDS(create_params),
     .between_ticks = true,
     .anywhere = true,
     .run = create_world},
    {.name = "deleteWorld",
     .description = "Ends a world for good, and frees its name. Its recordings stay.",
     .params = WORLD_FIELDS(delete_params),
     .between_ticks = true,
     .anywhere = true,
     .run = delete_world},
    {.name = "worlds",
     .description = "Lists the worlds by name, with their occupancy, params and results.",
     .params = WORLD_FIELDS(list_params),
     .between_ticks = true,
     .anywhere = true,
     .only_reads = true,
     .run = list_worlds},
    {.name = "drain",
     .description = "Refuses new worlds, and ends the daemon once the last has ended.",
     .params = WORLD_FIELDS(drain_params),
     .between_ticks = true,
     .anywhere = true,
     .run = start_draining},
    {.name = "shutdown",
     .description = "Answers what is pending, closes every recording and ends the daemon.",
     .between_ticks = true,
     .anywhere = true,
     .run = shut_down},
};

const host_methods daemon_methods = {methods, WORLD_COUNT(methods)};
