// A caller takes the next request only when there is room for it and for its reply. Until then the bytes stay in the
// socket, so a client that sends faster than it is served is slowed by TCP and costs no memory.

#include "server/daemon/caller.h"

#include <world/player.h>

#include "base/memory.h"
#include "base/text.h"
#include "scene/players/disclosure.h"
#include "server/daemon/methods.h"
#include "server/daemon/room.h"

enum {
    TURN_NS = 1000000,
    STEPS_PER_LOOK = 8,
    LARGE_MESSAGE_BYTES = 128 << 10, // about a turn's worth of parsing
};

typedef struct parsing {
    uv_work_t work;
    world_buffer text;
} parsing;

typedef struct preparing {
    uv_work_t work;
    preparation job;
    bool finished;
} preparing;

static bool is_off_the_loop(const caller *client)
{
    return client->parsing != NULL || (client->preparing != NULL && !client->preparing->finished);
}

static void forget_preparation(caller *client)
{
    if (client->preparing != NULL) {
        preparation_free(&client->preparing->job);
        free(client->preparing);
        client->preparing = NULL;
    }
}

static void free_or_wake(caller *client)
{
    if (client->link != NULL) {
        connection_wake(client->link);
    } else if (client->queued == 0 && !client->awaits_run && !is_off_the_loop(client)) {
        tenancy_release(client);
        forget_preparation(client);
        session_release(client->session);
        standing_free(&client->standing);
        rpc_message_free(&client->message);
        world_writer_free(&client->params);
        world_buffer_free(&client->refusal);
        world_buffer_free(&client->reply);
        free(client);
    }
}

// Replies

void caller_answer(caller *client, const rpc_envelope *envelope, const char *outcome)
{
    if (client->link == NULL) {
        return;
    }
    world_buffer *reply = &client->reply;
    if (reply->size > CONNECTION_CEILING_BYTES) {
        connection_cut_off(client->link, "the reply to its batch is over 128 MiB");
    } else if (rpc_write_reply(reply, envelope, outcome)) {
        connection_send(client->link, reply);
        reply->size = 0;
    }
}

void caller_expel(caller *client, const char *reason, const char *message)
{
    client->expelled = true;
    if (client->link == NULL) {
        return;
    }
    world_writer params = {0};
    world_write_object(&params, NULL);
    world_write_text(&params, "reason", reason);
    world_write_text(&params, "message", message);
    world_write_end(&params);
    world_buffer notice = {0};
    rpc_write_notification(&notice, "closed", world_writer_value(&params));
    connection_send(client->link, &notice);
    connection_finish(client->link);
    world_buffer_free(&notice);
    world_writer_free(&params);
}

void caller_note_dequeued(caller *client)
{
    if (--client->queued == 0) {
        client->queued_reads = 0;
        free_or_wake(client);
    }
}

void caller_note_run_over(caller *client)
{
    client->awaits_run = false;
    free_or_wake(client);
}

// From requests to calls

static bool take_seq(caller *client, call *write, world_error *error)
{
    static const world_field seq_field[] = {{.name = "seq", .type = WORLD_U64}};
    world_value seq = world_value_get(write->request.params, "seq");
    if (seq.bytes == NULL) {
        return true;
    }
    world_writer *params = &client->params;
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
    return !command->writes || take_seq(client, found, error);
}

static void refuse_next(caller *client, int code, const world_error *error)
{
    meters_count_error(client->room->def.meters, error);
    client->refusal.size = 0;
    rpc_write_error(&client->refusal, code, error);
    client->next =
        (call){.from = client, .envelope = client->next.envelope, .refusal = world_buffer_text(&client->refusal)};
}

static void prepare_off_the_loop(uv_work_t *work)
{
    preparation_run(&((preparing *)work)->job);
}

static void finish_preparing(uv_work_t *work, int status)
{
    caller *client = work->data;
    preparation *job = &client->preparing->job;
    client->preparing->finished = true;
    if (preparation_finish(job, client->room->world)) {
        client->next.request = job->request;
    } else {
        // The request itself did parse.
        refuse_next(client, rpc_code_of(job->error.reason == WORLD_SYNTAX ? WORLD_INVALID : job->error.reason),
                    &job->error);
    }
    free_or_wake(client);
}

// A resend gets its first answer, whatever has become of the file.
static void prepare_next(caller *client)
{
    const room *place = client->room;
    const call *next = &client->next;
    preparation job;
    if (place->phase != ROOM_OPEN || (next->numbered && next->request.seq < client->session->next_seq) ||
        (next->request.role != WORLD_ADMIN &&
         !disclosure_may_call(place->world, next->request.role,
                              world_find_command(place->world, next->request.method))) ||
        !preparation_begin(&job, place->world, &next->request, place->def.level_folder)) {
        return;
    }
    client->preparing = memory_allocate(sizeof *client->preparing);
    *client->preparing = (preparing){.work.data = client, .job = job};
    INVARIANT(uv_queue_work(place->loop, &client->preparing->work, prepare_off_the_loop, finish_preparing) == 0);
}

static request_kind kind_of(const call *taken)
{
    if (taken->refusal != NULL) {
        return REQUEST_REFUSED;
    }
    return taken->method != NULL ? REQUEST_HOST : taken->writes ? REQUEST_WRITE : REQUEST_READ;
}

static bool take_request(caller *client)
{
    rpc_request request;
    if (!rpc_message_next(&client->message, &request)) {
        return false;
    }
    client->next = (call){.from = client, .envelope = request.envelope, .request.params = request.params};
    world_error error;
    bool is_sound = request.code == 0 && look_up(client, request.method, &client->next, &error);
    if (!standing_charge(client, request.method, client->next.writes, &error) || (request.code == 0 && !is_sound)) {
        refuse_next(client, rpc_code_of(error.reason), &error);
    } else if (request.code != 0) {
        refuse_next(client, request.code, request.error);
    } else if (client->next.method == NULL) {
        prepare_next(client);
    }
    counter_add(&client->room->def.meters->requests[kind_of(&client->next)], 1);
    return true;
}

// From messages to requests

static void parse_off_the_loop(uv_work_t *work)
{
    caller *client = work->data;
    const world_buffer *text = &((parsing *)work)->text;
    rpc_message_parse(&client->message, (const char *)text->bytes, text->size);
}

static void finish_parsing(uv_work_t *work, int status)
{
    (void)status;
    caller *client = work->data;
    world_buffer_free(&client->parsing->text);
    free(client->parsing);
    client->parsing = NULL;
    free_or_wake(client);
}

static void parse(caller *client, const char *text, size_t size)
{
    if (size < LARGE_MESSAGE_BYTES) {
        rpc_message_parse(&client->message, text, size);
        return;
    }
    client->parsing = memory_zeroed(1, sizeof *client->parsing);
    client->parsing->work.data = client;
    world_buffer_append(&client->parsing->text, text, size);
    INVARIANT(uv_queue_work(client->room->loop, &client->parsing->work, parse_off_the_loop, finish_parsing) == 0);
}

// So that one large message does not leave an idle client holding its size for good.
static void shed_memory(caller *client)
{
    rpc_message_free(&client->message);
    world_writer_free(&client->params);
    if (client->reply.size == 0) {
        world_buffer_free(&client->reply);
    }
}

static bool take_message(caller *client)
{
    const char *text = NULL;
    size_t size = 0;
    world_error error;
    connection_input input = connection_receive(client->link, &text, &size, &error);
    if (input == CONNECTION_MESSAGE) {
        parse(client, text, size);
        return true;
    }
    if (input == CONNECTION_REFUSED) {
        rpc_message_refuse(&client->message, &error);
        return true;
    }
    shed_memory(client);
    bool listens =
        client->subscriber.listed && client->standing.viewer.role != WORLD_PLAYER && client->room->phase != ROOM_CLOSED;
    bool is_over = input == CONNECTION_ENDED ? !listens : client->dismissed && client->room->phase == ROOM_CLOSED;
    if (is_over && client->queued == 0) {
        connection_finish(client->link);
    }
    return false;
}

// hello

static void refuse_hello(caller *client, const world_error *error)
{
    refuse_next(client, rpc_code_of(error->reason), error);
    queue_submit(&client->room->queue, &client->next);
    client->next.from = NULL;
    standing_note_failure(client);
}

static void on_arrived(caller *client, const world_error *failure)
{
    if (failure != NULL) {
        refuse_hello(client, failure);
    }
}

// The first half, and the way to the world. Returns true once the second half can be submitted.
static bool greet(caller *client)
{
    standing *self = &client->standing;
    journey_outcome outcome = JOURNEY_THERE;
    world_error error;
    if (!self->is_greeting && !standing_identify(client, client->next.request.params, &error)) {
        outcome = JOURNEY_REFUSED;
    } else if (!self->has_set_out) {
        self->has_set_out = true;
        outcome =
            client->room->def.guide(client, self->claim.world != NULL ? self->claim.world : "main", on_arrived, &error);
        // An admin needs no world to make one.
        if (outcome == JOURNEY_REFUSED && self->claim.world == NULL && self->claim.role == WORLD_ADMIN) {
            outcome = JOURNEY_THERE;
        }
    }
    if (outcome == JOURNEY_REFUSED) {
        refuse_hello(client, &error);
        connection_wake(client->link);
    } else if (outcome == JOURNEY_THERE) {
        client->next.writes =
            client->room->phase == ROOM_OPEN && (self->claim.role == WORLD_PLAYER || self->claims_session);
    }
    return outcome == JOURNEY_THERE;
}

// Turns

// Returns false if it must wait for something that will wake it.
static bool advance(caller *client)
{
    room *place = client->room;
    if (client->expelled || client->awaits_run || (client->standing.is_greeting && client->queued > 0) ||
        client->journey.destination != NULL || is_off_the_loop(client) || !queue_has_room_for(&place->queue, client) ||
        connection_backlog_bytes(client->link) > CONNECTION_BACKLOG_BYTES) {
        return false;
    }
    if (client->next.from == NULL && !take_request(client)) {
        return take_message(client);
    }
    if (client->expelled || is_off_the_loop(client) ||
        (client->next.method != NULL && client->next.method->between_ticks && client->queued > 0)) {
        return false;
    }
    if (client->next.method == &hello_method && !greet(client)) {
        return false;
    }
    if (place->phase != ROOM_OPEN && (client->next.method == NULL || !client->next.method->anywhere)) {
        world_error error;
        room_explain_closing(place, &error);
        refuse_next(client, RPC_REFUSED, &error);
    }
    queue_submit(&place->queue, &client->next);
    client->next.from = NULL;
    forget_preparation(client);
    return true;
}

static void serve(void *context)
{
    caller *client = context;
    uint64_t until_ns = uv_hrtime() + TURN_NS;
    // Queueing a write takes little longer than reading the clock.
    for (size_t steps = 1; advance(client); steps++) {
        if ((client->queued == 0 || steps % STEPS_PER_LOOK == 0) && uv_hrtime() >= until_ns) {
            connection_wake(client->link);
            break;
        }
    }
    const standing *who = &client->standing;
    meters_count_client(client->room->def.meters, &client->counted_as,
                        who->is_stranger ? CLIENT_STRANGER : (client_kind)(CLIENT_ADMIN + who->viewer.role));
    room_settle(client->room);
}

static void withdraw(caller *client)
{
    meters_count_client(client->room->def.meters, &client->counted_as, CLIENT_UNCOUNTED);
    audience_remove(&client->room->audience, &client->subscriber);
    if (client->session->caller == client) {
        attendance_note_absence(&client->room->attendance, client->session);
    }
}

// Writes that have reached the queue are still applied.
static void on_closed(void *context)
{
    caller *client = context;
    withdraw(client);
    caller_note_lost(client);
}

void caller_enter(caller *client, room *place)
{
    tenancy_admit(place, client);
    connection_adopt(client->link, (connection_owner){serve, on_closed, client}, &place->ledger.gate);
}

// Its writes were numbered in the room that it leaves.
void caller_leave(caller *client)
{
    withdraw(client);
    tenancy_release(client);
    session_release(client->session);
    client->session = session_create(0, NULL);
    client->dismissed = false;
}

void caller_note_lost(caller *client)
{
    client->link = NULL;
    free_or_wake(client);
}

bool caller_leaves_with_world(const caller *client)
{
    return client->subscriber.listed || (client->standing.viewer.role != WORLD_ADMIN && !client->standing.is_stranger);
}

caller *caller_start(room *place, connection *link)
{
    caller *client = memory_zeroed(1, sizeof *client);
    client->link = link;
    client->subscriber.link = link;
    client->session = session_create(0, NULL);
    caller_enter(client, place);
    client->expelled = !standing_begin(&client->standing, place->def.authority, link);
    return client;
}
