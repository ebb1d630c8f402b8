// The recorder writes inputs before they run and a seal after each step, so whatever the world has revealed is in the
// file unless a seal has failed. To be synced as well, output waits for a sync that began after it was sent. One sync
// runs at a time and covers everything before it, so a slow disk makes the groups larger and not the queue longer.

#include "server/storage/ledger.h"

#include <string.h>

#include "base/memory.h"
#include "server/cli/cli.h"
#include "server/net/pool.h"

enum {
    SECOND_NS = 1000000000,
    RETRY_NS = SECOND_NS / 4,
    ROLL_AGAIN_SECONDS = 5,
    ATTENDED_SECONDS = 2,    // a write may be applied after the next sync has begun
    UNATTENDED_SECONDS = 30, // between syncs of ticks that nobody has seen, and that a resumed world makes again
};

// Stalling

static void notice_failure(ledger *book)
{
    world_recorder *recorder = book->def.recorder;
    const world_error *failure = recorder != NULL ? world_recorder_failure(recorder) : NULL;
    if (failure != NULL && book->failure.reason == WORLD_OK) {
        book->failure = *failure;
        // Players are not told the server's paths.
        const char *cause = strrchr(failure->message, ':');
        world_error_set(&book->refusal, WORLD_UNAVAILABLE,
                        "the world is paused until its recording can be written%.200s", cause != NULL ? cause : "");
        recorder_refuse(recorder, &book->refusal);
        book->def.gauges->stalled = true;
        cli_warn("world %s is paused until its recording can be written: %s", book->def.world_name, failure->message);
        if (!book->closing) {
            waker_set(&book->retry, uv_hrtime() + RETRY_NS);
            book->def.changed(book->def.context);
        }
    }
    if (failure != NULL && book->rollover.job == NULL && recorder_is_behind(recorder)) {
        book->overtaken = true;
    }
}

static void go_on(ledger *book)
{
    book->def.gauges->stalled = false; // before the log says so, since another thread answers /readyz
    if (book->failure.reason != WORLD_OK) {
        cli_note("world %s goes on: its recording can be written again", book->def.world_name);
    }
    book->failure.reason = WORLD_OK;
    book->overtaken = book->has_frozen = false;
    recorder_refuse(book->def.recorder, NULL);
    gate_thaw(&book->gate);
    waker_cancel(&book->retry);
}

static bool has_job_out(const ledger *book)
{
    return book->sync.job != NULL || book->keyframe.job != NULL;
}

// Rolling over

static void roll_if_ready(ledger *book)
{
    static const world_error busy = {.reason = WORLD_UNAVAILABLE, .message = "the recording is rolling over"};
    if (book->rolling && book->failure.reason == WORLD_OK) {
        recorder_refuse(book->def.recorder, &busy);
    }
    if (book->rolling && book->rollover.job == NULL && !has_job_out(book)) {
        rollover_start(&book->rollover, book->loop, book->def.recorder, book->def.sessions);
    }
}

// A part that has only grown too large can be gone on with.
static void on_rolled(void *context, const world_error *failure)
{
    ledger *book = context;
    book->rolling = false;
    notice_failure(book);
    if (failure != NULL && book->failure.reason == WORLD_OK) {
        cli_warn("world %s cannot begin a new part yet: %s", book->def.world_name, failure->message);
        book->roll_after_ns = uv_hrtime() + (uint64_t)ROLL_AGAIN_SECONDS * SECOND_NS;
    }
    if (failure == NULL || book->failure.reason == WORLD_OK) {
        go_on(book);
    }
    book->def.changed(book->def.context);
}

static void on_retry(void *context)
{
    ledger *book = context;
    waker_set(&book->retry, uv_hrtime() + RETRY_NS);
    if (!book->rolling && !has_job_out(book) && recorder_mend(book->def.recorder)) {
        book->rolling = recorder_needs_new_part(book->def.recorder);
        if (!book->rolling) {
            go_on(book);
        }
        roll_if_ready(book);
    }
    book->def.changed(book->def.context);
}

bool ledger_has_stalled(ledger *book)
{
    notice_failure(book);
    return book->failure.reason != WORLD_OK;
}

bool ledger_lets_world_change(ledger *book)
{
    return !ledger_has_stalled(book) && !book->rolling;
}

void ledger_note_disclosure(ledger *book)
{
    book->has_frozen = false;
}

// Jobs

static void publish(const ledger *book)
{
    ledger_gauges *gauges = book->def.gauges;
    uint64_t written_bytes = recorder_written_bytes(book->def.recorder);
    uint64_t unsynced_bytes = written_bytes - recorder_synced_bytes(book->def.recorder);
    counter_set(&gauges->written_bytes, written_bytes);
    counter_set(&gauges->unsynced_bytes, unsynced_bytes);
    if (unsynced_bytes == 0 || counter_read(&gauges->unsynced_since_ns) == 0) {
        counter_set(&gauges->unsynced_since_ns, unsynced_bytes > 0 ? uv_hrtime() : 0);
    }
}

static void finish_closing(void *context)
{
    ledger *book = context;
    bool whole = book->last_failure.reason == WORLD_OK;
    book->failure = book->last_failure;
    gate_thaw(&book->gate);
    book->withholding = false;
    book->def.closed(book->def.context);
    if (whole || (!book->overtaken && !book->def.sync_always)) {
        gate_release(&book->gate);
    } else {
        gate_retract(&book->gate, &book->failure);
    }
    book->overtaken = false;
}

static void close_recording(void *context)
{
    ledger *book = context;
    world_recorder_close(book->departing, &book->last_failure);
}

static void begin_closing(ledger *book)
{
    book->departing = book->def.recorder;
    book->def.recorder = NULL;
    if (book->departing == NULL) {
        finish_closing(book);
        return;
    }
    recorder_leave_world(book->departing);
    pool_work(book->loop, close_recording, finish_closing, book);
}

static void run_job(void *context)
{
    const ledger_errand *errand = context;
    recorder_job_run(errand->job);
}

static void finish_job(void *context)
{
    ledger_errand *errand = context;
    ledger *book = errand->book;
    bool succeeded = recorder_finish_job(book->def.recorder, errand->job);
    errand->job = NULL;
    if (errand == &book->sync && succeeded) {
        gate_release_marked(&book->gate);
        counter_set(&book->def.gauges->unsynced_since_ns, book->sync_began_ns);
    }
    notice_failure(book);
    if (!book->closing) {
        roll_if_ready(book);
        ledger_commit(book);
    } else if (!has_job_out(book)) {
        begin_closing(book);
    }
}

static void send_out(ledger *book, ledger_errand *errand, recorder_job *job)
{
    errand->job = job;
    errand->book = book;
    if (job != NULL) {
        (errand == &book->sync ? pool_wait : pool_work)(book->loop, run_job, finish_job, errand);
    }
}

static void begin_sync(ledger *book)
{
    if (book->sync.job == NULL && !book->withholding && !book->overtaken && !book->rolling) {
        gate_mark(&book->gate);
        book->sync_began_ns = uv_hrtime();
        send_out(book, &book->sync, recorder_begin_sync(book->def.recorder));
    }
}

static void on_second(void *context)
{
    ledger *book = context;
    if (book->attended_seconds > 0 || --book->seconds_to_sync == 0) {
        book->attended_seconds -= book->attended_seconds > 0;
        book->seconds_to_sync = UNATTENDED_SECONDS;
        begin_sync(book);
    }
    waker_set(&book->each_second, book->each_second.deadline_ns + SECOND_NS);
}

void ledger_open(ledger *book, uv_loop_t *loop, const ledger_def *def)
{
    *book = (ledger){
        .def = *def, .loop = loop, .each_second = {def->clock, on_second, book}, .seconds_to_sync = UNATTENDED_SECONDS};
    book->retry = (waker){def->clock, on_retry, book};
    book->rollover = (rollover){def->parts, def->world_name, on_rolled, book};
    if (def->recorder != NULL) {
        waker_set(&book->each_second, uv_hrtime() + SECOND_NS);
    }
}

void ledger_note_attention(ledger *book)
{
    book->attended_seconds = ATTENDED_SECONDS;
}

void ledger_note_step(ledger *book)
{
    world_recorder *recorder = book->def.recorder;
    if (recorder == NULL || ledger_has_stalled(book)) {
        return;
    }
    if (!book->withholding && succession_is_due(recorder, book->def.parts->part_bytes) &&
        uv_hrtime() >= book->roll_after_ns) {
        book->rolling = true;
        roll_if_ready(book);
    } else if (recorder_keyframe_due(recorder)) {
        world_writer saved = {0};
        session_table_save(book->def.sessions, &saved);
        send_out(book, &book->keyframe, recorder_begin_keyframe(recorder, world_writer_value(&saved)));
        world_writer_free(&saved);
    }
}

void ledger_commit(ledger *book)
{
    world_recorder *recorder = book->def.recorder;
    if (recorder != NULL) {
        notice_failure(book);
        publish(book);
    }
    if (book->overtaken && !book->has_frozen) {
        gate_freeze(&book->gate);
        book->has_frozen = true;
    }
    if (book->withholding || !gate_is_holding(&book->gate)) {
        return;
    }
    ledger_note_attention(book);
    if (recorder != NULL && book->def.sync_always && !book->overtaken &&
        recorder_synced_bytes(recorder) < recorder_written_bytes(recorder)) {
        begin_sync(book);
    } else {
        gate_release(&book->gate);
    }
}

void ledger_withhold(ledger *book)
{
    book->withholding = true;
}

void ledger_close(ledger *book)
{
    book->withholding = true;
    book->closing = true;
    waker_cancel(&book->each_second);
    waker_cancel(&book->retry);
    if (!has_job_out(book)) {
        begin_closing(book);
    }
}

void ledger_free(ledger *book)
{
    gate_free(&book->gate);
}
