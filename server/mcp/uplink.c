#include "server/mcp/uplink.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>
#include <world/json.h>

#include "base/text.h"

enum { READ_BYTES = 64 << 10 };

static const char *const events_that_change_commands[] = {"script:reloaded", "level:loaded"};

bool uplink_is_open(const uplink *self)
{
    return self->daemon.stream != NULL;
}

void uplink_fail(uplink *self, const char *why)
{
    world_error_set(&self->failure, WORLD_UNAVAILABLE, "%.200s: %s", cli_text(self->given, "connect"), why);
    client_close(&self->daemon);
}

// Receiving

static void take_event(uplink *self, world_value event)
{
    const char *name = text_or_empty(world_value_text(world_value_get(event, "name")));
    for (size_t i = 0; i < WORLD_COUNT(events_that_change_commands); i++) {
        self->commands_are_stale |= text_equal(name, events_that_change_commands[i]);
    }
    recent_add(&self->events, event);
}

static void take_message(uplink *self, world_value message)
{
    const char *method = world_value_text(world_value_get(message, "method"));
    world_value params = world_value_get(message, "params");
    if (world_value_get(message, "jsonrpc").bytes == NULL) {
        uplink_fail(self, "the answer is not JSON-RPC; is that a worldd?");
    } else if (method == NULL) {
        world_writer_clear(&self->reply);
        world_write_value(&self->reply, NULL, message);
        self->has_reply = true;
    } else if (text_equal(method, "event")) {
        take_event(self, params);
    } else if (text_equal(method, "log")) {
        recent_add(&self->log, params);
    } else if (text_equal(method, "seek")) {
        self->commands_are_stale = true;
    }
}

static void receive(uplink *self)
{
    char bytes[READ_BYTES];
    ssize_t count = read(fileno(self->daemon.stream), bytes, sizeof bytes);
    if (count <= 0) {
        uplink_fail(self, count == 0 ? "the daemon closed the connection" : strerror(errno));
        return;
    }
    lines_feed(&self->input, bytes, (size_t)count);
    const char *text = NULL;
    size_t size = 0;
    for (lines_status status;
         uplink_is_open(self) && (status = lines_next(&self->input, &text, &size)) != LINES_NONE;) {
        take_message(self,
                     status == LINES_LINE ? world_json_parse(text, size, &self->message, NULL) : (world_value){0});
    }
}

void uplink_wait(uplink *self, int timeout_ms)
{
    struct pollfd sides[] = {
        {.fd = inbox_wants_input(self->agent) ? STDIN_FILENO : -1, .events = POLLIN},
        {.fd = uplink_is_open(self) ? fileno(self->daemon.stream) : -1, .events = POLLIN},
    };
    poll(sides, WORLD_COUNT(sides), timeout_ms);
    if (sides[0].revents != 0) {
        inbox_read(self->agent);
    }
    if (sides[1].revents != 0) {
        receive(self);
    }
}

// Asking

world_value uplink_ask(uplink *self, const char *method, world_value params, bool abandons)
{
    self->has_reply = false;
    if (uplink_is_open(self) && !client_send_request(&self->daemon, method, params, &self->failure)) {
        client_close(&self->daemon);
    }
    while (uplink_is_open(self) && !self->has_reply) {
        uplink_wait(self, -1);
        if (abandons && !self->has_reply && inbox_first(self->agent)->envelope.id == NULL) {
            uplink_fail(self, "the call was cancelled");
        }
    }
    return self->has_reply ? world_writer_value(&self->reply) : (world_value){0};
}

// The log is asked for apart, since a role that may not read it still hears events.
static void subscribe(uplink *self)
{
    world_writer params = {0};
    world_write_object(&params, NULL);
    world_write_array(&params, "events");
    world_write_text(&params, NULL, cli_text(self->given, "events"));
    world_write_text(&params, NULL, "!world:step"); // one for each tick would soon push out all others
    for (size_t i = 0; i < WORLD_COUNT(events_that_change_commands); i++) {
        world_write_text(&params, NULL, events_that_change_commands[i]);
    }
    world_write_end(&params);
    world_write_end(&params);
    world_value refusal = world_value_get(uplink_ask(self, "subscribe", world_writer_value(&params), false), "error");
    if (refusal.bytes != NULL) {
        uplink_fail(self, text_or_empty(world_value_text(world_value_get(refusal, "message"))));
        world_error_at(&self->failure, "check --token-file, --world and --events");
    }

    world_writer_clear(&params);
    world_write_object(&params, NULL);
    world_write_boolean(&params, "log", true);
    world_write_end(&params);
    uplink_ask(self, "subscribe", world_writer_value(&params), false);
    world_writer_free(&params);
}

bool uplink_open(uplink *self)
{
    if (uplink_is_open(self)) {
        return true;
    }
    if (!client_connect(&self->daemon, self->given, &self->failure)) {
        client_close(&self->daemon);
        return false;
    }
    // The daemon finishes a run for a client that has only stopped sending. A reset, however this process ends, tells
    // it that nobody waits.
    setsockopt(fileno(self->daemon.stream), SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1},
               sizeof(struct linger));
    lines_free(&self->input);
    self->input = (lines){.max_bytes = WORLD_MAX_VALUE_BYTES};
    self->commands_are_stale = true;
    subscribe(self);
    return uplink_is_open(self);
}

void uplink_free(uplink *self)
{
    client_close(&self->daemon);
    lines_free(&self->input);
    world_writer_free(&self->message);
    world_writer_free(&self->reply);
    recent_free(&self->events);
    recent_free(&self->log);
}
