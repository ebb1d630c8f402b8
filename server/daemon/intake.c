#include "server/daemon/intake.h"

#include "base/memory.h"
#include "base/text.h"
#include "protocol/levels/prepare.h"
#include "scene/players/disclosure.h"
#include "server/daemon/caller.h"
#include "server/daemon/methods.h"
#include "server/daemon/room.h"
#include "server/net/pool.h"

enum { LARGE_MESSAGE_BYTES = 128 << 10 }; // about a turn's worth of parsing

typedef struct preparing {
    preparation job;
    bool finished;
} preparing;

bool intake_is_off_the_loop(const intake *self)
{
    return self->parsing != NULL || (self->preparing != NULL && !self->preparing->finished);
}

bool intake_is_waiting(const caller *client)
{
    return intake_is_off_the_loop(&client->intake) || (client->intake.is_put_off && client->queued > 0);
}

static void forget_preparation(intake *self)
{
    if (self->preparing != NULL) {
        preparation_free(&self->preparing->job);
        free(self->preparing);
        self->preparing = NULL;
    }
}

void intake_note_submitted(intake *self)
{
    self->next.from = NULL;
    forget_preparation(self);
}

void intake_shed_memory(intake *self)
{
    rpc_message_free(&self->message);
    world_writer_free(&self->params);
}

void intake_free(intake *self)
{
    forget_preparation(self);
    intake_shed_memory(self);
    world_buffer_free(&self->refusal);
}

// From requests to calls

static bool take_seq(caller *client, call *write, world_error *error)
{
    static const world_field seq_field[] = {{.name = "seq", .type = WORLD_U64}};
    world_value seq = world_value_get(write->request.params, "seq");
    if (seq.bytes == NULL) {
        return true;
    }
    world_writer *params = &client->intake.params;
    world_writer_clear(params);
    world_write_object(params, NULL);
    world_write_value(params, "seq", seq);
    world_write_end(params);
    world_datum datum;
    if (!world_read_fields(NULL, (world_fields)WORLD_FIELDS(seq_field), world_writer_value(params), &datum, error)) {
        return false;
    }
    write->numbered = true;
    write->request.seq = (uint64_t)datum.number;

    world_writer_clear(params);
    world_write_object(params, NULL);
    WORLD_EACH_ITEM(write->request.params, member) {
        if (!text_equal(member.key, "seq")) {
            world_write_value(params, member.key, member.value);
        }
    }
    world_write_end(params);
    write->request.params = world_writer_value(params);
    return true;
}

static bool look_up(caller *client, const char *name, call *found, world_error *error)
{
    world_viewer viewer = client->standing.viewer;
    found->request.role = viewer.role;
    found->request.player = viewer.player;
    found->method = methods_find(client->room, name);
    if (!standing_allows(&client->standing, found->method, error)) {
        return false;
    }
    if (room_is_lobby(client->room) && (found->method == NULL || !found->method->anywhere)) {
        return world_error_set(error, WORLD_NOT_FOUND,
                               "this connection is in no world, since \"main\" is not running; name one with hello");
    }
    if (found->method != NULL) {
        found->writes = found->method->writes;
        return true;
    }
    const world_command_def *command = world_find_command(client->room->world, name);
    if (command == NULL) {
        return methods_refuse_unknown(client->room, viewer.role, name, error);
    }
    if (command->writes && client->room->playback != NULL) {
        return world_error_set(error, WORLD_FORBIDDEN,
                               "\"%s\" writes, and a replay is read-only; `serve --from` starts a live world from it",
                               command->name);
    }
    found->request.method = command->name;
    found->writes = command->writes;
    found->has_prepare_step = preparation_step_of(command) != NULL;
    client->intake.commands_may_change |= command->changes_commands;
    return !command->writes || take_seq(client, found, error);
}

void intake_refuse(caller *client, int code, const world_error *error)
{
    meters_count_error(client->room->def.meters, error);
    client->intake.refusal.size = 0;
    rpc_write_error(&client->intake.refusal, code, error);
    client->intake.next = (call){.from = client,
                                 .envelope = client->intake.next.envelope,
                                 .refusal = world_buffer_text(&client->intake.refusal)};
}

static void prepare_off_the_loop(void *context)
{
    caller *client = context;
    preparation_run(&client->intake.preparing->job);
}

static void finish_preparing(void *context)
{
    caller *client = context;
    preparation *job = &client->intake.preparing->job;
    client->intake.preparing->finished = true;
    if (preparation_finish(job, client->room->world)) {
        client->intake.next.request = job->request;
    } else {
        // The request itself did parse.
        intake_refuse(client, rpc_code_of(job->error.reason == WORLD_SYNTAX ? WORLD_INVALID : job->error.reason),
                      &job->error);
    }
    caller_free_or_wake(client);
}

// A resend gets its first answer, whatever has become of the file.
static void prepare_next(caller *client)
{
    const room *place = client->room;
    const call *next = &client->intake.next;
    preparation job;
    if (place->phase != ROOM_OPEN || (next->numbered && next->request.seq < client->session->next_seq) ||
        (next->request.role != WORLD_ADMIN &&
         !disclosure_may_call(place->world, next->request.role,
                              world_find_command(place->world, next->request.method))) ||
        !preparation_begin(&job, place->world, &next->request, place->def.level_folder)) {
        return;
    }
    client->intake.preparing = memory_allocate(sizeof *client->intake.preparing);
    *client->intake.preparing = (preparing){.job = job};
    pool_work(place->loop, prepare_off_the_loop, finish_preparing, client);
}

static request_kind kind_of(const call *taken)
{
    if (taken->refusal != NULL) {
        return REQUEST_REFUSED;
    }
    return taken->method != NULL ? REQUEST_HOST : taken->writes ? REQUEST_WRITE : REQUEST_READ;
}

// A level that is still in the queue may declare the method, or name the files that its prepare step is to read.
static bool depends_on_queued_calls(const caller *client, const rpc_request *request)
{
    if (request->code != 0 || methods_find(client->room, request->method) != NULL) {
        return false;
    }
    const world_command_def *command = world_find_command(client->room->world, request->method);
    return command == NULL || preparation_step_of(command) != NULL;
}

bool intake_take_request(caller *client)
{
    intake *self = &client->intake;
    const rpc_request *request = &self->request;
    if (!self->is_put_off && !rpc_message_next(&self->message, &self->request)) {
        return false;
    }
    self->commands_may_change &= client->queued > 0;
    self->is_put_off = self->commands_may_change && depends_on_queued_calls(client, request);
    if (self->is_put_off) {
        return true;
    }
    call *next = &self->next;
    *next =
        (call){.from = client, .envelope = request->envelope, .request = {.params = request->params, .parsed = true}};
    world_error error;
    bool is_sound = request->code == 0 && look_up(client, request->method, next, &error);
    if (!standing_charge(client, request->method, next->writes, &error) || (request->code == 0 && !is_sound)) {
        intake_refuse(client, rpc_code_of(error.reason), &error);
    } else if (request->code != 0) {
        intake_refuse(client, request->code, request->error);
    } else if (next->has_prepare_step) {
        prepare_next(client);
    }
    counter_add(&client->room->def.meters->requests[kind_of(next)], 1);
    return true;
}

// From messages to requests

static void parse_off_the_loop(void *context)
{
    caller *client = context;
    const world_buffer *text = client->intake.parsing;
    rpc_message_parse(&client->intake.message, (const char *)text->bytes, text->size);
}

static void finish_parsing(void *context)
{
    caller *client = context;
    world_buffer_free(client->intake.parsing);
    free(client->intake.parsing);
    client->intake.parsing = NULL;
    caller_free_or_wake(client);
}

void intake_parse(caller *client, const char *text, size_t size)
{
    if (size < LARGE_MESSAGE_BYTES) {
        rpc_message_parse(&client->intake.message, text, size);
        return;
    }
    client->intake.parsing = memory_zeroed(1, sizeof *client->intake.parsing);
    world_buffer_append(client->intake.parsing, text, size);
    pool_work(client->room->loop, parse_off_the_loop, finish_parsing, client);
}
