// A caller takes the next request only when there is room for it and for its reply. Until then the bytes stay in the
// socket, so a client that sends faster than it is served is slowed by TCP and costs no memory.

#include "server/daemon/caller.h"

#include "base/memory.h"
#include "server/daemon/methods.h"
#include "server/daemon/room.h"

enum { TURN_NS = 1000000, STEPS_PER_LOOK = 8 };

void caller_free_or_wake(caller *client)
{
    if (client->link != NULL) {
        connection_wake(client->link);
    } else if (client->queued == 0 && !client->awaits_run && !intake_is_off_the_loop(&client->intake)) {
        tenancy_release(client);
        session_release(client->session);
        standing_free(&client->standing);
        intake_free(&client->intake);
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
        caller_free_or_wake(client);
    }
}

void caller_note_run_over(caller *client)
{
    client->awaits_run = false;
    caller_free_or_wake(client);
}

// hello

static void note_absence(caller *client)
{
    if (client->session->caller == client) {
        attendance_note_absence(&client->room->attendance, client->session);
    }
}

void caller_give_up_session(caller *client)
{
    note_absence(client);
    session_release(client->session);
    client->session = session_create(0, NULL);
}

static void refuse_hello(caller *client, const world_error *error)
{
    intake_refuse(client, rpc_code_of(error->reason), error);
    queue_submit(&client->room->queue, &client->intake.next);
    intake_note_submitted(&client->intake);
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
    if (!self->is_greeting && !standing_identify(client, client->intake.next.request.params, &error)) {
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
    } else if (outcome == JOURNEY_MOVING) {
        // At once, since whoever resumed the session would expel a connection that can no longer be told or closed.
        caller_give_up_session(client);
        if (client->reply.size > 0) {
            // Its batch has answers from this world, which will leave by another's gate.
            connection_await_gate(client->link);
        }
    } else {
        client->intake.next.writes =
            client->room->phase == ROOM_OPEN && (self->claim.role == WORLD_PLAYER || self->claims_session);
    }
    return outcome == JOURNEY_THERE;
}

// Turns

static bool take_message(caller *client)
{
    const char *text = NULL;
    size_t size = 0;
    world_error error;
    connection_input input = connection_receive(client->link, &text, &size, &error);
    if (input == CONNECTION_MESSAGE) {
        intake_parse(client, text, size);
        return true;
    }
    if (input == CONNECTION_REFUSED) {
        rpc_message_refuse(&client->intake.message, &error);
        return true;
    }
    intake_shed_memory(&client->intake);
    if (client->reply.size == 0) {
        world_buffer_free(&client->reply);
    }
    bool listens =
        client->subscriber.listed && client->standing.viewer.role != WORLD_PLAYER && client->room->phase != ROOM_CLOSED;
    bool is_over = input == CONNECTION_ENDED ? !listens : client->dismissed && client->room->phase == ROOM_CLOSED;
    if (is_over && client->queued == 0) {
        connection_finish(client->link);
    }
    return false;
}

// Returns false if it must wait for something that will wake it.
static bool advance(caller *client)
{
    room *place = client->room;
    const call *next = &client->intake.next;
    if (client->expelled || client->awaits_run || (client->standing.is_greeting && client->queued > 0) ||
        client->journey.destination != NULL || intake_is_waiting(client) ||
        !queue_has_room_for(&place->queue, client) ||
        connection_backlog_bytes(client->link) > CONNECTION_BACKLOG_BYTES) {
        return false;
    }
    if (next->from == NULL && !intake_take_request(client)) {
        return take_message(client);
    }
    if (client->expelled || intake_is_waiting(client) ||
        (next->method != NULL && next->method->between_ticks && client->queued > 0)) {
        return false;
    }
    if (next->method == &hello_method && !greet(client)) {
        return false;
    }
    if (place->phase != ROOM_OPEN && (next->method == NULL || !next->method->anywhere)) {
        world_error error;
        room_explain_closing(place, &error);
        intake_refuse(client, RPC_REFUSED, &error);
    }
    queue_submit(&place->queue, next);
    intake_note_submitted(&client->intake);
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
    note_absence(client);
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

void caller_leave(caller *client)
{
    withdraw(client);
    tenancy_release(client);
    client->dismissed = false;
}

void caller_note_lost(caller *client)
{
    client->link = NULL;
    caller_free_or_wake(client);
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
