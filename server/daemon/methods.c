// One table gives the host methods' dispatch, their checking and their entries in `commands`.

#include "server/daemon/methods.h"

#include <math.h>
#include <world/player.h>

#include "base/text.h"
#include "base/value.h"
#include "server/daemon/caller.h"
#include "server/daemon/log_interest.h"
#include "server/daemon/room.h"
#include "server/monitor/profile.h"
#include "server/playback/playback.h"
#include "server/rooms/methods.h"

#define LONGEST_RUN_SECONDS 1e9

static host_outcome answer_with_seal(const host_invocation *invoked)
{
    audience_write_seal(invoked->result, world_tick(invoked->room->world), invoked->room->hash);
    return HOST_DONE;
}

static host_outcome status(const host_invocation *invoked)
{
    const room *place = invoked->room;
    world_viewer viewer = invoked->call->from->standing.viewer;
    if (world_may_read_hashes(place->world, viewer)) {
        answer_with_seal(invoked);
    } else {
        world_write_number(invoked->result, "tick", (double)world_tick(place->world));
    }
    world_write_number(invoked->result, "entities", (double)world_entity_count(place->world));
    world_write_number(invoked->result, "rate", world_rate(place->world));
    world_write_boolean(invoked->result, "paused", place->paused);
    world_write_boolean(invoked->result, "overloaded", overload_is_present(&place->overload, uv_hrtime()));
    world_write_number(invoked->result, "skippedTicks", (double)place->overload.skipped_ticks);
    if (viewer.role == WORLD_ADMIN) {
        world_write_text(invoked->result, "recording", place->recording_path);
    }
    if (viewer.role == WORLD_ADMIN && place->playback != NULL) {
        playback_describe(place->playback, invoked->result);
    }
    return HOST_DONE;
}

// Subscriptions

enum { EVENTS, HASHES, LOG, STATE };

static const world_field subscribe_params[] = {
    [EVENTS] = {.name = "events",
                .type = WORLD_VALUE,
                .description = "A list of patterns of events' names, in which * stands for any text."},
    [HASHES] = {.name = "hashes",
                .type = WORLD_VALUE,
                .description = "N, for the hash of every Nth tick; true is 1, and 0 or false is none."},
    [LOG] = {.name = "log",
             .type = WORLD_VALUE,
             .description = "The least level of the log's lines, or an object with a level and a list of scopes."},
    [STATE] = {.name = "state",
               .type = WORLD_VALUE,
               .description = "True, or an object with any of rate, format, precision, components, around and radius."},
};

static const world_field unsubscribe_params[] = {
    [EVENTS] = {.name = "events", .type = WORLD_VALUE, .description = "A list of patterns, as they were subscribed."},
    [HASHES] = {.name = "hashes", .type = WORLD_VALUE, .description = "True, to end the hashes."},
    [LOG] = {.name = "log", .type = WORLD_VALUE, .description = "True, to end the log."},
    [STATE] = {.name = "state", .type = WORLD_VALUE, .description = "True, to end the state."},
};

typedef struct interests {
    const char *patterns[AUDIENCE_MAX_PATTERNS];
    size_t pattern_count;
    bool has_events, has_hashes, has_log, has_state;
    bool log_is_false, state_is_false;
    uint64_t hash_interval_ticks;
} interests;

static bool refuse_too_many_patterns(world_error *error)
{
    return world_error_set(error, WORLD_LIMIT, "a connection can follow at most %d patterns", AUDIENCE_MAX_PATTERNS);
}

static bool read_pattern(world_value value, interests *asked, world_error *error)
{
    if (!value_expect(value, WORLD_TEXT, error)) {
        return false;
    }
    const char *pattern = world_value_text(value);
    if (pattern[0] == 0 || strlen(pattern) > WORLD_MAX_NAME_BYTES) {
        return world_error_set(error, WORLD_INVALID, "a pattern has 1 to %d bytes, such as \"entity:*\"",
                               WORLD_MAX_NAME_BYTES);
    }
    if (asked->pattern_count == AUDIENCE_MAX_PATTERNS) {
        return refuse_too_many_patterns(error);
    }
    asked->patterns[asked->pattern_count++] = pattern;
    return true;
}

static bool read_patterns(world_value events, interests *asked, world_error *error)
{
    if (world_value_shape(events) == WORLD_TEXT) {
        return read_pattern(events, asked, error);
    }
    if (!value_expect(events, WORLD_ARRAY, error)) {
        return false;
    }
    WORLD_EACH_ITEM(events, item) {
        if (!read_pattern(item.value, asked, error)) {
            return world_error_within(error, "[%zu]", item.index);
        }
    }
    return true;
}

static bool read_interval(world_value hashes, interests *asked, world_error *error)
{
    world_shape shape = world_value_shape(hashes);
    double ticks = shape == WORLD_BOOLEAN ? world_value_boolean(hashes) : world_value_number(hashes);
    if ((shape != WORLD_BOOLEAN && shape != WORLD_NUMBER) || ticks < 0 || ticks > (double)WORLD_MAX_INTEGER ||
        ticks != floor(ticks)) {
        return world_error_set(error, WORLD_INVALID, "expected a whole number of ticks, such as 1, or true or false");
    }
    asked->hash_interval_ticks = (uint64_t)ticks;
    return true;
}

static bool read_interests(const host_invocation *invoked, interests *asked)
{
    world_value events = invoked->params[EVENTS].given;
    world_value hashes = invoked->params[HASHES].given;
    world_value log = invoked->params[LOG].given;
    world_value state = invoked->params[STATE].given;
    *asked = (interests){.has_events = !value_is_nothing(events),
                         .has_state = !value_is_nothing(state),
                         .state_is_false = world_value_shape(state) == WORLD_BOOLEAN && !world_value_boolean(state),
                         .has_hashes = !value_is_nothing(hashes),
                         .has_log = !value_is_nothing(log),
                         .log_is_false = world_value_shape(log) == WORLD_BOOLEAN && !world_value_boolean(log)};
    if (asked->has_events && !read_patterns(events, asked, invoked->error)) {
        return world_error_within(invoked->error, "events");
    }
    if (asked->has_hashes && !read_interval(hashes, asked, invoked->error)) {
        return world_error_within(invoked->error, "hashes");
    }
    return true;
}

static bool check_subscription(const subscriber *member, const interests *asked, world_error *error)
{
    if (!asked->has_events && !asked->has_hashes && !asked->has_log && !asked->has_state) {
        return world_error_set(error, WORLD_INVALID,
                               "give events, hashes, log or state, as in {\"events\":[\"*\"],\"hashes\":1}");
    }
    size_t count = member->topics.count;
    for (size_t i = 0; i < asked->pattern_count; i++) {
        count += !subscriber_follows(member, asked->patterns[i]);
    }
    return count <= AUDIENCE_MAX_PATTERNS || refuse_too_many_patterns(error);
}

static bool check_allowed(const host_invocation *invoked, const interests *asked)
{
    const world *w = invoked->room->world;
    world_viewer viewer = invoked->call->from->standing.viewer;
    if (asked->hash_interval_ticks > 0 && !world_may_read_hashes(w, viewer)) {
        return world_error_set(invoked->error, WORLD_FORBIDDEN, "hashes: only admins may follow them in this level");
    }
    return !asked->has_log || asked->log_is_false || world_may_read_log(w, viewer) ||
           world_error_set(invoked->error, WORLD_FORBIDDEN, "log: only admins may follow it in this level");
}

static host_outcome answer_with_tick(const host_invocation *invoked)
{
    world_write_number(invoked->result, "tick", (double)world_tick(invoked->room->world));
    return HOST_DONE;
}

// These two can fail, so both are read before either is changed.
static bool subscribe_log_and_state(const host_invocation *invoked, world_viewer viewer, const interests *asked)
{
    audience *crowd = &invoked->room->audience;
    subscriber *member = &invoked->call->from->subscriber;
    log_filter filter = {0};
    if (asked->has_log && !log_interest_read(invoked->params[LOG].given, &filter, invoked->error)) {
        return world_error_within(invoked->error, "log");
    }
    state_feed *feed = NULL;
    if (asked->has_state && !asked->state_is_false) {
        feed = state_feed_create(crowd->world, invoked->params[STATE].given, viewer, member->link,
                                 &invoked->call->from->session, invoked->error);
        if (feed == NULL) {
            log_filter_free(&filter);
            return world_error_within(invoked->error, "state");
        }
    }
    subscriber_set_viewer(member, viewer);
    if (asked->has_log) {
        audience_set_log(crowd, member, asked->log_is_false ? NULL : &filter);
    }
    if (asked->has_state) {
        audience_set_state(crowd, member, feed);
    }
    return true;
}

static host_outcome subscribe(const host_invocation *invoked)
{
    caller *from = invoked->call->from;
    interests asked;
    // One who has gone since asking would be left in the audience for good.
    if (from->link == NULL) {
        return HOST_DONE;
    }
    if (connection_introduce(from->link)->transport == CONNECTION_POST) {
        world_error_set(invoked->error, WORLD_FORBIDDEN,
                        "a POST has only its reply; subscribe over a WebSocket or TCP");
        return HOST_FAILED;
    }
    world_viewer viewer = {invoked->call->request.role, invoked->call->request.player};
    if (!read_interests(invoked, &asked) || !check_subscription(&from->subscriber, &asked, invoked->error) ||
        !check_allowed(invoked, &asked) || !subscribe_log_and_state(invoked, viewer, &asked)) {
        return HOST_FAILED;
    }
    for (size_t i = 0; i < asked.pattern_count; i++) {
        audience_follow(&invoked->room->audience, &from->subscriber, asked.patterns[i]);
    }
    if (asked.has_hashes) {
        audience_set_hash_interval(&invoked->room->audience, &from->subscriber, asked.hash_interval_ticks);
    }
    return answer_with_tick(invoked);
}

static host_outcome unsubscribe(const host_invocation *invoked)
{
    audience *crowd = &invoked->room->audience;
    subscriber *member = &invoked->call->from->subscriber;
    interests asked;
    if (!read_interests(invoked, &asked)) {
        return HOST_FAILED;
    }
    if (!asked.has_events && !asked.has_hashes && !asked.has_log && !asked.has_state) {
        audience_remove(crowd, member);
    }
    if (asked.has_state && !asked.state_is_false) {
        audience_set_state(crowd, member, NULL);
    }
    if (asked.has_log && !asked.log_is_false) {
        audience_set_log(crowd, member, NULL);
    }
    for (size_t i = 0; i < asked.pattern_count; i++) {
        audience_unfollow(crowd, member, asked.patterns[i]);
    }
    if (asked.hash_interval_ticks > 0) {
        audience_set_hash_interval(crowd, member, 0);
    }
    return answer_with_tick(invoked);
}

// The clock

static const world_field step_params[] = {
    {.name = "ticks", .type = WORLD_U64, .description = "How many ticks to make.", .initial = {1}},
};

static const world_field run_params[] = {
    {.name = "seconds",
     .type = WORLD_F64,
     .description = "How much time to simulate.",
     .max = LONGEST_RUN_SECONDS,
     .required = true},
};

static host_outcome pause_clock(const host_invocation *invoked)
{
    room_pause(invoked->room);
    return answer_with_seal(invoked);
}

static host_outcome resume_clock(const host_invocation *invoked)
{
    room_resume(invoked->room);
    return answer_with_seal(invoked);
}

static host_outcome step(const host_invocation *invoked)
{
    room_add_run(invoked->room, &(room_run){.call = *invoked->call, .ticks = (uint64_t)invoked->params[0].number});
    return HOST_LATER;
}

static host_outcome run(const host_invocation *invoked)
{
    const world *w = invoked->room->world;
    double seconds = invoked->params[0].number;
    if (invoked->room->playback != NULL) {
        room_add_run(invoked->room, &(room_run){*invoked->call, playback_ticks_in(invoked->room->playback, seconds)});
        return HOST_LATER;
    }
    uint64_t ticks = world_ticks_in(w, seconds);
    double spare_seconds = seconds - (double)ticks / world_rate(w);
    room_add_run(invoked->room, &(room_run){*invoked->call, ticks, spare_seconds > 0 ? spare_seconds : 0});
    return HOST_LATER;
}

// The table

static host_outcome list_commands(const host_invocation *invoked);

static const host_method methods[] = {
    {.name = "status",
     .description = "Gives the last sealed tick and its hash, and how the world is being run.",
     .role = WORLD_SPECTATOR,
     .only_reads = true,
     .run = status},
    {.name = "commands",
     .description = "Lists the methods that the caller may call, with its parameters as JSON Schema.",
     .role = WORLD_SPECTATOR,
     .only_reads = true,
     .run = list_commands},
    {.name = "subscribe",
     .description = "Adds events, hashes, the log or the state to what this connection is notified of.",
     .params = WORLD_FIELDS(subscribe_params),
     .role = WORLD_SPECTATOR,
     .run = subscribe},
    {.name = "unsubscribe",
     .description = "Ends the given subscriptions, or all of them if none is given.",
     .params = WORLD_FIELDS(unsubscribe_params),
     .role = WORLD_SPECTATOR,
     .run = unsubscribe},
    {.name = "pause",
     .description = "Stops the clock, and ends any step or run that is going on.",
     .between_ticks = true,
     .run = pause_clock},
    {.name = "resume", .description = "Starts the clock.", .between_ticks = true, .run = resume_clock},
    {.name = "step",
     .description = "Makes a number of ticks as fast as it can.",
     .params = WORLD_FIELDS(step_params),
     .between_ticks = true,
     .run = step},
    {.name = "run",
     .description = "Simulates a number of seconds as fast as it can.",
     .params = WORLD_FIELDS(run_params),
     .between_ticks = true,
     .run = run},
};

static const host_method *const further_methods[] = {&hello_method, &kick_method, &ping_method, &profile_method};

// NULL past the last that the room has.
static const host_method *method_at(const room *place, size_t index)
{
    if (index < WORLD_COUNT(methods)) {
        return &methods[index];
    }
    index -= WORLD_COUNT(methods);
    if (index < WORLD_COUNT(further_methods)) {
        return further_methods[index];
    }
    index -= WORLD_COUNT(further_methods);
    if (index < daemon_methods.count) {
        return &daemon_methods.items[index];
    }
    index -= daemon_methods.count;
    return place != NULL && place->playback != NULL && index < playback_methods.count ? &playback_methods.items[index]
                                                                                      : NULL;
}

static void describe(world_writer *writer, const char *name, const char *description, world_fields params, bool writes,
                     bool only_reads)
{
    world_write_object(writer, NULL);
    world_write_text(writer, "name", name);
    world_write_text(writer, "description", text_or_empty(description));
    world_write_boolean(writer, "writes", writes);
    world_write_boolean(writer, "readOnly", only_reads);
    world_describe_fields(params, writer, "params");
    world_write_end(writer);
}

static host_outcome list_commands(const host_invocation *invoked)
{
    world_role role = invoked->call->from->standing.viewer.role;
    world_write_array(invoked->result, "commands");
    const world_command_def *command = NULL;
    for (size_t i = 0; (command = world_command_at(invoked->room->world, i)) != NULL; i++) {
        if (world_may_call(invoked->room->world, role, command) &&
            (!command->writes || invoked->room->playback == NULL)) {
            describe(invoked->result, command->name, command->description, command->params, command->writes,
                     !command->writes);
        }
    }
    const host_method *method = NULL;
    for (size_t i = 0; (method = method_at(invoked->room, i)) != NULL; i++) {
        if (role <= method->role) {
            describe(invoked->result, method->name, method->description, method->params, false, method->only_reads);
        }
    }
    world_write_end(invoked->result);
    return HOST_DONE;
}

const host_method *methods_find(const room *place, const char *name)
{
    const host_method *method = NULL;
    for (size_t i = 0; (method = method_at(place, i)) != NULL; i++) {
        if (text_equal(method->name, name)) {
            return method;
        }
    }
    return NULL;
}

bool methods_refuse_unknown(const room *place, world_role role, const char *name, world_error *error)
{
    text_guess guess = {.wanted = name};
    const world_command_def *command = NULL;
    for (size_t i = 0; (command = world_command_at(place->world, i)) != NULL; i++) {
        if (world_may_call(place->world, role, command)) {
            text_guess_offer(&guess, command->name);
        }
    }
    const host_method *method = NULL;
    for (size_t i = 0; (method = method_at(place, i)) != NULL; i++) {
        if (role <= method->role) {
            text_guess_offer(&guess, method->name);
        }
    }
    world_error_set(error, WORLD_NO_COMMAND, "unknown method \"%.100s\"%s", name,
                    guess.nearest == NULL ? "; \"commands\" lists them all" : "");
    return text_guess_suggest(&guess, error);
}

host_outcome methods_run(room *place, const call *running, world_writer *result, world_error *error)
{
    world_datum params[WORLD_MAX_FIELDS];
    if (!world_read_fields(place->world, running->method->params, running->request.params, params, error)) {
        return HOST_FAILED;
    }
    world_write_object(result, NULL);
    host_outcome outcome = running->method->run(&(host_invocation){place, running, params, result, error});
    world_write_end(result);
    return outcome;
}
