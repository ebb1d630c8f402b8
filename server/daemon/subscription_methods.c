// `subscribe` and `unsubscribe`, which read all that is asked before they change anything.

#include <math.h>
#include <world/player.h>

#include "base/text.h"
#include "base/value.h"
#include "scene/players/disclosure.h"
#include "server/daemon/caller.h"
#include "server/daemon/room.h"
#include "server/subscriptions/log_interest.h"

enum { EVENTS, HASHES, LOG, STATE };

static const world_field subscribe_params[] = {
    [EVENTS] = {.name = "events",
                .type = WORLD_VALUE,
                .description = "A list of patterns of events' names, in which * stands for any text. One that begins "
                               "with ! leaves events out, as in [\"*\",\"!world:step\"]."},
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
    if (asked->hash_interval_ticks > 0 && !disclosure_shares_hashes(w, viewer)) {
        return world_error_set(invoked->error, WORLD_FORBIDDEN, "hashes: only admins may follow them in this level");
    }
    return !asked->has_log || asked->log_is_false || disclosure_shares_log(w, viewer) ||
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

static const host_method methods[] = {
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
};

const host_methods subscription_methods = {methods, WORLD_COUNT(methods)};
