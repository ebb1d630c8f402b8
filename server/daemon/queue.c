// Neighbouring world commands, whoever sent them, go to the world as one group, and so to the disk as one write.

#include "server/daemon/queue.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/command.h"
#include "server/daemon/caller.h"
#include "server/daemon/methods.h"
#include "server/daemon/room.h"

enum { KEPT_OUTCOME_BYTES = 1 << 20 };

void queue_answer(queue *waiting, const call *answered, world_value result, const world_error *error)
{
    world_buffer *outcome = &waiting->outcome;
    meters_count_error(waiting->room->def.meters, error);
    outcome->size = 0;
    if (answered->envelope.id != NULL || answered->numbered) {
        rpc_write_outcome(outcome, result, error);
    }
    caller_answer(answered->from, &answered->envelope, world_buffer_text(outcome));
    if (outcome->capacity > KEPT_OUTCOME_BYTES) {
        world_buffer_free(outcome);
    }
}

// Running

typedef struct group {
    queue *waiting;
    const call *calls;
} group;

static void answer_command(size_t index, world_value result, const world_error *error, void *context)
{
    const group *running = context;
    const call *answered = &running->calls[index];
    queue_answer(running->waiting, answered, result, error);
    if (answered->numbered && answered->writes) {
        uint64_t sealed = world_tick(running->waiting->room->world);
        session_note_request(answered->from->session, &answered->request, error == NULL ? result : (world_value){0},
                             sealed);
    }
    if (answered->numbered) {
        session_remember(answered->from->session, answered->request.seq, world_buffer_text(&running->waiting->outcome));
    }
}

static void run_commands(queue *waiting, const call *calls, size_t count)
{
    if (count == 0) {
        return;
    }
    waiting->requests.count = 0;
    for (size_t i = 0; i < count; i++) {
        array_push(&waiting->requests, calls[i].request);
    }
    commands_call_many(waiting->room->world, waiting->requests.items, count, answer_command, &(group){waiting, calls});
}

static void run_host_method(queue *waiting, const call *running)
{
    world_error error;
    world_writer_clear(&waiting->result);
    host_outcome outcome = methods_run(waiting->room, running, &waiting->result, &error);
    if (outcome == HOST_DONE) {
        queue_answer(waiting, running, world_writer_value(&waiting->result), NULL);
    } else if (outcome == HOST_FAILED) {
        queue_answer(waiting, running, (world_value){0}, &error);
    }
}

static void answer_resend(queue *waiting, const call *resent)
{
    const session *memory = resent->from->session;
    const char *outcome = session_recall(memory, resent->request.seq);
    if (outcome != NULL) {
        caller_answer(resent->from, &resent->envelope, outcome);
        return;
    }
    world_error error;
    world_error_set(&error, WORLD_INVALID,
                    "seq: %" PRIu64 " is not among the last %zu that were answered; a new write needs %" PRIu64
                    " or more",
                    resent->request.seq, session_max_answers(memory), memory->next_seq);
    queue_answer(waiting, resent, (world_value){0}, &error);
}

static bool is_resend(const call *next)
{
    return next->numbered && next->request.seq < next->from->session->next_seq;
}

// A stalled world takes no write, not even against a quota. One that is ahead of its recording also tells nothing.
static bool is_barred(const ledger *book, const call *next)
{
    if (book->failure.reason == WORLD_OK || next->refusal != NULL || (next->method != NULL && next->method->anywhere)) {
        return false;
    }
    return book->overtaken || (next->writes && !is_resend(next));
}

// A resend's answer waits, since to refuse it would deny a write that has been applied.
static void answer_barred(queue *waiting, const call *next)
{
    ledger *book = &waiting->room->ledger;
    if (is_resend(next)) {
        answer_resend(waiting, next);
        ledger_note_disclosure(book);
    } else {
        queue_answer(waiting, next, (world_value){0}, &book->refusal);
    }
}

static void run_calls(queue *waiting, const call *calls, size_t count)
{
    size_t first = 0;
    for (size_t i = 0; i < count; i++) {
        const call *next = &calls[i];
        bool is_wanted = !next->from->expelled && !next->from->session->has_ended;
        bool barred = is_wanted && is_barred(&waiting->room->ledger, next);
        bool is_command = is_wanted && !barred && next->refusal == NULL && next->method == NULL;
        if (is_command && (!next->numbered || session_admit(next->from->session, next->request.seq))) {
            continue;
        }
        run_commands(waiting, calls + first, i - first);
        first = i + 1;
        if (barred) {
            answer_barred(waiting, next);
        } else if (is_command) {
            answer_resend(waiting, next);
        } else if (next->refusal != NULL) {
            caller_answer(next->from, &next->envelope, next->refusal);
        } else if (is_wanted && !next->from->expelled) { // the commands just run may have expelled it
            run_host_method(waiting, next);
        }
    }
    run_commands(waiting, calls + first, count - first);
}

void queue_drain(queue *waiting)
{
    if (waiting->room->ledger.rolling) {
        return;
    }
    run_calls(waiting, waiting->calls.items, waiting->calls.count);
    ARRAY_EACH(&waiting->calls, answered) {
        caller_note_dequeued(answered->from);
    }
    waiting->calls.count = 0;
    waiting->size_bytes = 0;
    arena_clear(&waiting->memory);
    attendance_tend(&waiting->room->attendance);
}

// Waiting

bool queue_has_room_for(const queue *waiting, const caller *from)
{
    return from->queued == 0 || (waiting->calls.count < QUEUE_MAX_CALLS && waiting->size_bytes < QUEUE_MAX_BYTES &&
                                 from->queued < QUEUE_MAX_CALLS_EACH && from->queued_reads < QUEUE_MAX_READS_EACH);
}

static const char *keep_text(queue *waiting, const char *text)
{
    waiting->size_bytes += text != NULL ? strlen(text) : 0;
    return arena_copy_text(&waiting->memory, text);
}

void queue_submit(queue *waiting, const call *submitted)
{
    caller *from = submitted->from;
    if (!submitted->writes && from->queued == 0) {
        run_calls(waiting, submitted, 1);
        return;
    }
    call kept = *submitted;
    kept.envelope.id = keep_text(waiting, kept.envelope.id);
    kept.refusal = keep_text(waiting, kept.refusal);
    kept.request.params = arena_copy_value(&waiting->memory, kept.request.params);
    waiting->size_bytes += world_value_size(kept.request.params);
    if (kept.numbered) {
        session *memory = from->session;
        memory->number = memory->number != 0 ? memory->number : ++waiting->room->attendance.table.last_number;
        kept.request.session = memory->number;
    }
    array_push(&waiting->calls, kept);
    from->queued++;
    from->queued_reads += !kept.writes;
}

void queue_free(queue *waiting)
{
    array_free(&waiting->calls);
    arena_free(&waiting->memory);
    array_free(&waiting->requests);
    world_writer_free(&waiting->result);
    world_buffer_free(&waiting->outcome);
}
