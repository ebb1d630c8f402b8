#include "server/subscriptions/state_feed.h"

#include <string.h>
#include <world/player.h>

#include "base/memory.h"
#include "base/value.h"

#define LEAST_PRECISION 1e-6

enum { KEPT_BUFFER_BYTES = 1 << 20 };

struct state_feed {
    stream *stream;
    stream_format format;
    double rate;
    connection *link;
    session *const *memory;

    // As of the last frame
    bool whole;
    uint64_t tick;
    stream_input sent_input;
    double due_tick; // with its fraction, so that a rate need not divide the world's
};

// Options

enum { RATE, FORMAT, PRECISION, COMPONENTS, AROUND, RADIUS, OPTION_COUNT };

static const world_field option_fields[OPTION_COUNT] = {
    [RATE] = {"rate", WORLD_F64, .initial = {20}, .min = 0.001, .max = 1e6},
    [FORMAT] = {"format", WORLD_ENUM, .choices = (const char *const[]){"json", "binary", NULL}},
    [PRECISION] = {"precision", WORLD_F64, .max = 100},
    [COMPONENTS] = {"components", WORLD_VALUE, .shape = WORLD_ARRAY},
    [AROUND] = {"around", WORLD_VALUE},
    [RADIUS] = {"radius", WORLD_F64, .max = 1e12},
};

static bool check_components(world_value names, world_error *error)
{
    WORLD_EACH_ITEM(names, item) {
        if (item.index == STATE_FEED_MAX_COMPONENTS) {
            world_error_set(error, WORLD_LIMIT, "may list %d at most", STATE_FEED_MAX_COMPONENTS);
            return world_error_within(error, "components");
        }
        if (!value_expect(item.value, WORLD_TEXT, error)) {
            return world_error_within(error, "components[%zu]", item.index);
        }
    }
    return true;
}

// By way of `get`, so that a hidden entity is refused in the same words as a missing one.
static bool read_around(world *w, world_value reference, stream_def *def, world_error *error)
{
    if (value_is_nothing(reference)) {
        return true;
    }
    world_writer params = {0};
    world_writer result = {0};
    world_write_object(&params, NULL);
    world_write_value(&params, "entity", reference);
    world_write_end(&params);
    world_request request = {"get", world_writer_value(&params), .role = def->viewer.role,
                             .player = def->viewer.player};
    bool found = world_call(w, &request, &result);
    if (found) {
        def->around = (world_entity)world_value_number(world_value_get(world_writer_value(&result), "id"));
    } else {
        *error = *world_last_error(w);
        world_error_within(error, "around");
    }
    world_writer_free(&params);
    world_writer_free(&result);
    return found;
}

static bool check_options(const stream_def *def, world_error *error)
{
    if (def->precision > 0 && def->precision < LEAST_PRECISION) {
        world_error_set(error, WORLD_INVALID, "must be 0, or at least %g", LEAST_PRECISION);
        return world_error_within(error, "precision");
    }
    if (def->viewer.role == WORLD_ADMIN && (def->around != 0) != (def->radius > 0)) {
        return world_error_set(error, WORLD_INVALID, "give both around and radius, or neither");
    }
    return check_components(def->components, error);
}

state_feed *state_feed_create(world *w, world_value options, world_viewer viewer, connection *link,
                              session *const *memory, world_error *error)
{
    world_datum given[OPTION_COUNT];
    if (!world_read_fields(NULL, (world_fields)WORLD_FIELDS(option_fields),
                           world_value_boolean(options) ? (world_value){0} : options, given, error)) {
        return NULL;
    }
    stream_def def = {.viewer = viewer,
                      .format = given[FORMAT].choice,
                      .precision = given[PRECISION].number,
                      .radius = given[RADIUS].number};
    def.components = value_is_nothing(given[COMPONENTS].given) ? (world_value){0} : given[COMPONENTS].given;
    if (!read_around(w, given[AROUND].given, &def, error) || !check_options(&def, error)) {
        return NULL;
    }
    state_feed *feed = memory_allocate(sizeof *feed);
    *feed = (state_feed){stream_create(&def), def.format, given[RATE].number, link, memory};
    return feed;
}

void state_feeds_add(state_feeds *feeds, world *w, state_feed *feed)
{
    if (feeds->streamer == NULL) {
        feeds->streamer = streamer_create(w);
    }
    array_push(&feeds->all, feed);
}

void state_feeds_remove(state_feeds *feeds, state_feed *feed)
{
    for (size_t i = 0; i < feeds->all.count; i++) {
        if (feeds->all.items[i] == feed) {
            array_remove(&feeds->all, i);
        }
    }
    stream_destroy(feed->stream);
    free(feed);
    if (feeds->all.count == 0) {
        array_free(&feeds->all);
        streamer_destroy(feeds->streamer);
        world_buffer_free(&feeds->frame);
        world_buffer_free(&feeds->message);
        feeds->streamer = NULL;
    }
}

// Frames

static void append_base64(world_buffer *out, const world_buffer *bytes)
{
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes->size; at += 3) {
        size_t count = bytes->size - at < 3 ? bytes->size - at : 3;
        uint8_t three[3] = {0};
        memcpy(three, bytes->bytes + at, count);
        uint32_t bits = (uint32_t)(three[0] << 16 | three[1] << 8 | three[2]);
        uint8_t *digits = world_buffer_reserve(out, 4);
        for (size_t i = 0; i < 4; i++) {
            digits[i] = i <= count ? (uint8_t)alphabet[bits >> (18 - 6 * i) & 63] : '=';
        }
        out->size += 4;
    }
}

static void deliver(state_feeds *feeds, const state_feed *feed)
{
    if (feed->format == STREAM_BINARY && connection_introduce(feed->link)->transport == CONNECTION_WEBSOCKET) {
        connection_send_binary(feed->link, feeds->frame.bytes, feeds->frame.size);
        return;
    }
    world_buffer *message = &feeds->message;
    message->size = 0;
    world_buffer_print(message, "{\"jsonrpc\":\"2.0\",\"method\":\"state\",\"params\":");
    if (feed->format == STREAM_BINARY) {
        world_buffer_print(message, "{\"binary\":\"");
        append_base64(message, &feeds->frame);
        world_buffer_print(message, "\"}");
    } else {
        world_buffer_append(message, feeds->frame.bytes, feeds->frame.size);
    }
    world_buffer_append(message, "}", 1);
    connection_send(feed->link, message);
}

static bool is_due(const state_feed *feed, uint64_t tick)
{
    return !feed->whole || tick < feed->tick || (double)tick >= feed->due_tick;
}

static void schedule(state_feed *feed, const world *w)
{
    double tick = (double)world_tick(w);
    double period = world_rate(w) / feed->rate;
    bool is_on_time = tick >= feed->due_tick && tick < feed->due_tick + 1;
    feed->due_tick = (is_on_time ? feed->due_tick : tick) + period;
}

// Returns how much of the allowance it took.
static size_t send_frame(state_feeds *feeds, state_feed *feed, const world *w, size_t allowance_bytes)
{
    stream_input input = session_last_applied(*feed->memory, world_tick(w));
    feeds->frame.size = 0;
    stream_outcome outcome = stream_write(feed->stream, feeds->streamer, input, allowance_bytes, &feeds->frame);
    if (outcome.has_news || outcome.whole != feed->whole || world_tick(w) != feed->tick ||
        input.exists != feed->sent_input.exists || input.seq != feed->sent_input.seq) {
        deliver(feeds, feed);
    }
    schedule(feed, w);
    feed->whole = outcome.whole;
    feed->tick = world_tick(w);
    feed->sent_input = input;
    return outcome.entered_bytes;
}

bool state_feeds_send(state_feeds *feeds, world *w, bool is_at_rest)
{
    bool has_caught_up = false;
    bool any_waits = false;
    size_t spent_bytes = 0;
    ARRAY_EACH(&feeds->all, each) {
        state_feed *feed = *each;
        if (!is_at_rest && !is_due(feed, world_tick(w))) {
            continue;
        }
        if (connection_backlog_bytes(feed->link) > STATE_FEED_LAG_BYTES) {
            any_waits = true;
            continue;
        }
        if (!has_caught_up) {
            streamer_catch_up(feeds->streamer);
            has_caught_up = true;
        }
        bool is_spent = spent_bytes + STATE_FEED_LEAST_ENTRY_BYTES > STATE_FEED_ENTRY_BYTES;
        spent_bytes +=
            send_frame(feeds, feed, w, is_spent ? STATE_FEED_LEAST_ENTRY_BYTES : STATE_FEED_ENTRY_BYTES - spent_bytes);
        any_waits |= !feed->whole;
    }
    if (feeds->frame.capacity > KEPT_BUFFER_BYTES) {
        world_buffer_free(&feeds->frame);
        world_buffer_free(&feeds->message);
    }
    return any_waits;
}
