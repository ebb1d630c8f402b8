// The world is observed once for each pattern that someone follows, so an event that nobody wants is never built,
// and one that many want is printed once.

#include "server/subscriptions/audience.h"

#include <inttypes.h>
#include <stdio.h>
#include <world/player.h>

#include "base/memory.h"
#include "base/text.h"
#include "protocol/log_file.h"
#include "protocol/results.h"
#include "protocol/rpc.h"
#include "scene/players/disclosure.h"

typedef struct topic {
    audience *crowd;
    char *pattern;
    world_listener_id observer; // 0 for a pattern that leaves events out
    ARRAY(subscriber *) followers;
} topic;

// The item must be in the array.
#define remove_item(array, item)                                                                                       \
    do {                                                                                                               \
        size_t index = 0;                                                                                              \
        while ((array)->items[index] != (item)) {                                                                      \
            index++;                                                                                                   \
        }                                                                                                              \
        array_remove(array, index);                                                                                    \
    } while (false)

static bool leaves_out(const char *pattern)
{
    return pattern[0] == '!';
}

static world_viewer viewer_of_member(const subscriber *member)
{
    return (world_viewer){member->role, member->player};
}

// Telling

world_writer *audience_begin_notification(audience *crowd)
{
    world_writer_clear(&crowd->params);
    world_write_object(&crowd->params, NULL);
    return &crowd->params;
}

static void end_notification(audience *crowd, const char *method)
{
    world_write_end(&crowd->params);
    crowd->message.size = 0;
    rpc_write_notification(&crowd->message, method, world_writer_value(&crowd->params));
}

void audience_tell_all(audience *crowd, const char *method)
{
    end_notification(crowd, method);
    world_writer unsealed = {0};
    world_write_object(&unsealed, NULL);
    WORLD_EACH_ITEM(world_writer_value(&crowd->params), item) {
        world_write_value(&unsealed, item.key, text_equal(item.key, "hash") ? (world_value){0} : item.value);
    }
    world_write_end(&unsealed);
    world_buffer without_hash = {0};
    rpc_write_notification(&without_hash, method, world_writer_value(&unsealed));
    ARRAY_EACH(&crowd->subscribers, member) {
        bool may_read = disclosure_shares_hashes(crowd->world, viewer_of_member(*member));
        connection_send((*member)->link, may_read ? &crowd->message : &without_hash);
    }
    world_writer_free(&unsealed);
    world_buffer_free(&without_hash);
}

// An event that matches several of a subscriber's patterns is sent for the first of them only. One that it has left out
// is sent only for a pattern that is its very name.
static bool is_sent_for(const subscriber *member, const topic *matched, const char *name)
{
    const topic *first = NULL;
    const topic *exact = NULL;
    bool is_left_out = false;
    for (size_t i = 0; i < member->topics.count; i++) {
        const topic *each = member->topics.items[i];
        if (leaves_out(each->pattern)) {
            is_left_out = is_left_out || world_pattern_matches(each->pattern + 1, name);
        } else if (each == matched || world_pattern_matches(each->pattern, name)) {
            first = first != NULL ? first : each;
            exact = text_equal(each->pattern, name) ? each : exact;
        }
    }
    return matched == (is_left_out ? exact : first);
}

static void tell_event(world *w, const world_event *event, void *context)
{
    topic *matched = context;
    bool printed = false;
    ARRAY_EACH(&matched->followers, member) {
        if (!is_sent_for(*member, matched, event->name) || !world_may_hear(w, viewer_of_member(*member), event)) {
            continue;
        }
        if (!printed) {
            results_describe_event(event, audience_begin_notification(matched->crowd));
            end_notification(matched->crowd, "event");
            printed = true;
        }
        connection_send((*member)->link, &matched->crowd->message);
    }
}

void audience_write_seal(world_writer *writer, uint64_t tick, uint64_t hash)
{
    char digits[17];
    snprintf(digits, sizeof digits, "%016" PRIx64, hash);
    world_write_number(writer, "tick", (double)tick);
    world_write_text(writer, "hash", digits);
}

void audience_tell_hash(audience *crowd, uint64_t tick, uint64_t hash)
{
    bool printed = false;
    ARRAY_EACH(&crowd->subscribers, member) {
        uint64_t interval = (*member)->hash_interval_ticks;
        if (interval == 0 || tick % interval != 0 ||
            !disclosure_shares_hashes(crowd->world, viewer_of_member(*member))) {
            continue;
        }
        if (!printed) {
            audience_write_seal(audience_begin_notification(crowd), tick, hash);
            end_notification(crowd, "hash");
            printed = true;
        }
        connection_send((*member)->link, &crowd->message);
    }
}

static void tell_log(const world_log_line *line, void *context)
{
    audience *crowd = context;
    bool printed = false;
    ARRAY_EACH(&crowd->log_readers, member) {
        if (!log_filter_takes(&(*member)->log, line) ||
            !disclosure_shares_log(crowd->world, viewer_of_member(*member))) {
            continue;
        }
        if (!printed) {
            world_writer *params = audience_begin_notification(crowd);
            world_write_number(params, "tick", (double)line->tick);
            log_file_describe(line, params);
            end_notification(crowd, "log");
            printed = true;
        }
        connection_send((*member)->link, &crowd->message);
    }
}

bool audience_is_behind(audience *crowd)
{
    ARRAY_EACH(&crowd->subscribers, member) {
        connection *link = (*member)->link;
        if (connection_backlog_bytes(link) > AUDIENCE_LAG_BYTES && !connection_has_stalled(link)) {
            return true;
        }
    }
    return false;
}

// Subscribing

static void update_listing(audience *crowd, subscriber *member)
{
    bool has_any =
        member->topics.count > 0 || member->hash_interval_ticks > 0 || member->reads_log || member->state != NULL;
    if (has_any && !member->listed) {
        array_push(&crowd->subscribers, member);
    } else if (!has_any && member->listed) {
        remove_item(&crowd->subscribers, member);
    }
    member->listed = has_any;
}

static topic *find_topic(topic *const *topics, size_t count, const char *pattern)
{
    for (size_t i = 0; i < count; i++) {
        if (text_equal(topics[i]->pattern, pattern)) {
            return topics[i];
        }
    }
    return NULL;
}

void subscriber_set_viewer(subscriber *member, world_viewer viewer)
{
    free(member->player);
    member->role = viewer.role;
    member->player = viewer.player != NULL ? memory_copy_text(viewer.player) : NULL;
}

bool subscriber_follows(const subscriber *member, const char *pattern)
{
    return find_topic(member->topics.items, member->topics.count, pattern) != NULL;
}

void audience_follow(audience *crowd, subscriber *member, const char *pattern)
{
    if (subscriber_follows(member, pattern)) {
        return;
    }
    topic *followed = find_topic(crowd->topics.items, crowd->topics.count, pattern);
    if (followed == NULL) {
        followed = memory_allocate(sizeof *followed);
        *followed = (topic){.crowd = crowd, .pattern = memory_copy_text(pattern)};
        followed->observer = leaves_out(pattern) ? 0 : world_observe(crowd->world, pattern, tell_event, followed);
        array_push(&crowd->topics, followed);
    }
    array_push(&followed->followers, member);
    array_push(&member->topics, followed);
    update_listing(crowd, member);
}

static void leave_topic(topic *followed, const subscriber *member)
{
    remove_item(&followed->followers, member);
    if (followed->followers.count == 0) {
        if (followed->observer != 0) {
            world_off(followed->crowd->world, followed->observer);
        }
        remove_item(&followed->crowd->topics, followed);
        array_free(&followed->followers);
        free(followed->pattern);
        free(followed);
    }
}

void audience_unfollow(audience *crowd, subscriber *member, const char *pattern)
{
    topic *followed = find_topic(member->topics.items, member->topics.count, pattern);
    if (followed != NULL) {
        remove_item(&member->topics, followed);
        leave_topic(followed, member);
        update_listing(crowd, member);
    }
}

void audience_set_hash_interval(audience *crowd, subscriber *member, uint64_t ticks)
{
    member->hash_interval_ticks = ticks;
    update_listing(crowd, member);
}

void audience_set_log(audience *crowd, subscriber *member, const log_filter *filter)
{
    if (member->reads_log) {
        log_filter_free(&member->log);
        remove_item(&crowd->log_readers, member);
    }
    member->reads_log = filter != NULL;
    if (filter != NULL) {
        member->log = *filter;
        array_push(&crowd->log_readers, member);
    }
    world_remove_sink(crowd->world, crowd->log_sink);
    if (crowd->log_readers.count > 0) {
        world_sink_def sink = {.write = tell_log, .level = WORLD_DEBUG, .context = crowd};
        crowd->log_sink = world_add_sink(crowd->world, &sink);
    }
    update_listing(crowd, member);
}

void audience_set_state(audience *crowd, subscriber *member, state_feed *feed)
{
    if (feed != NULL) {
        state_feeds_add(&crowd->feeds, crowd->world, feed);
    }
    if (member->state != NULL) {
        state_feeds_remove(&crowd->feeds, member->state);
    }
    member->state = feed;
    update_listing(crowd, member);
}

void audience_remove(audience *crowd, subscriber *member)
{
    ARRAY_EACH(&member->topics, followed) {
        leave_topic(*followed, member);
    }
    array_free(&member->topics);
    audience_set_log(crowd, member, NULL);
    audience_set_hash_interval(crowd, member, 0);
    audience_set_state(crowd, member, NULL);
    subscriber_set_viewer(member, (world_viewer){WORLD_SPECTATOR});
}

void audience_free(audience *crowd)
{
    array_free(&crowd->subscribers);
    array_free(&crowd->topics);
    array_free(&crowd->log_readers);
    world_writer_free(&crowd->params);
    world_buffer_free(&crowd->message);
}
