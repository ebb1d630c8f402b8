#include "server/mcp/inbox.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>
#include <world/json.h>

#include "base/memory.h"
#include "base/text.h"

enum { READ_BYTES = 64 << 10 };

static void reply(world_buffer *out, const rpc_envelope *envelope, const char *outcome)
{
    if (rpc_write_reply(out, envelope, outcome)) {
        puts(world_buffer_text(out));
        fflush(stdout);
        out->size = 0;
    }
}

static void cancel(inbox *self, world_value params)
{
    world_buffer id = {0};
    world_json_print(world_value_get(params, "requestId"), &id);
    ARRAY_EACH(&self->waiting, each) {
        if ((*each)->id != NULL && text_equal((*each)->id, world_buffer_text(&id))) {
            (*each)->envelope.id = NULL;
        }
    }
    world_buffer_free(&id);
}

static void keep(inbox *self, const rpc_request *request)
{
    inbox_request *kept = memory_zeroed(1, sizeof *kept);
    kept->id = request->envelope.id != NULL ? memory_copy_text(request->envelope.id) : NULL;
    kept->method = memory_copy_text(text_or_empty(request->method));
    kept->envelope = request->envelope;
    kept->envelope.id = kept->id;
    world_write_value(&kept->params, NULL, request->params);
    if (request->code != 0) {
        rpc_write_error(&kept->refusal, request->code, request->error);
    }
    self->waiting_bytes += kept->params.buffer.size;
    array_push(&self->waiting, kept);
}

static void take(inbox *self, const rpc_request *request)
{
    const char *method = request->code == 0 ? request->method : "";
    if (text_equal(method, "notifications/cancelled")) {
        cancel(self, request->params);
    }
    self->is_initialized |= text_equal(method, "notifications/initialized");
    if (text_equal(method, "ping") && !request->envelope.in_batch) {
        world_buffer out = {0};
        reply(&out, &request->envelope, "\"result\":{}");
        world_buffer_free(&out);
    } else if (request->envelope.id != NULL || request->envelope.ends_batch) {
        keep(self, request);
    }
}

static void take_message(inbox *self)
{
    rpc_request request;
    while (rpc_message_next(&self->message, &request)) {
        take(self, &request);
    }
}

bool inbox_wants_input(const inbox *self)
{
    return !self->ended && self->waiting.count < INBOX_MAX_WAITING && self->waiting_bytes < INBOX_MAX_WAITING_BYTES;
}

void inbox_read(inbox *self)
{
    char bytes[READ_BYTES];
    ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
    if (count > 0) {
        lines_feed(&self->input, bytes, (size_t)count);
    } else if (count == 0 || (errno != EINTR && errno != EAGAIN)) {
        self->ended = true;
        lines_end(&self->input);
    }
    const char *text = NULL;
    size_t size = 0;
    for (lines_status status; (status = lines_next(&self->input, &text, &size)) != LINES_NONE;) {
        if (status == LINES_LINE) {
            rpc_message_parse(&self->message, text, size);
        } else if (status == LINES_TOO_LONG) {
            rpc_message_refuse(&self->message, &(world_error){WORLD_LIMIT, .message = "a line has at most 16 MiB"});
        } else {
            rpc_message_refuse(&self->message, &(world_error){WORLD_SYNTAX, .message = "expected JSON, not HTTP"});
            take_message(self);
            self->ended = true;
            return;
        }
        take_message(self);
    }
}

const inbox_request *inbox_first(const inbox *self)
{
    return self->waiting.count > 0 ? self->waiting.items[0] : NULL;
}

void inbox_answer(inbox *self, const char *outcome)
{
    inbox_request *first = self->waiting.items[0];
    reply(&self->reply, &first->envelope, first->refusal.size > 0 ? world_buffer_text(&first->refusal) : outcome);
    array_remove(&self->waiting, 0);
    self->waiting_bytes -= first->params.buffer.size;
    world_buffer_free(&first->refusal);
    world_writer_free(&first->params);
    free(first->method);
    free(first->id);
    free(first);
}

void inbox_notify(const inbox *self, const char *method)
{
    if (self->is_initialized) {
        printf("{\"jsonrpc\":\"2.0\",\"method\":\"%s\"}\n", method);
        fflush(stdout);
    }
}

void inbox_free(inbox *self)
{
    lines_free(&self->input);
    rpc_message_free(&self->message);
    array_free(&self->waiting);
    world_buffer_free(&self->reply);
}
