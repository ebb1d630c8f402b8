// The recorder writes inputs before they run and a seal after each step, so whatever the world has revealed is in the
// file unless a seal has failed. To be synced as well, output waits for a sync that began after it was sent. One sync
// runs at a time and covers everything before it, so a slow disk makes the groups larger and not the queue longer.

#include "server/daemon/ledger.h"

#include "base/memory.h"

enum {
    SECOND_NS = 1000000000,
    ATTENDED_SECONDS = 2,    // a write may be applied after the next sync has begun
    UNATTENDED_SECONDS = 30, // between syncs of ticks that nobody has seen, and that a resumed world makes again
};

static void notice_failure(ledger *book)
{
    const world_error *failure = world_recorder_failure(book->def.recorder);
    if (failure != NULL && book->failure.reason == WORLD_OK) {
        book->failure = *failure;
        book->def.failed(book->def.context);
    }
}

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

static void finish_closing(uv_work_t *work, int status)
{
    ledger *book = work->data;
    bool whole = book->last_failure.reason == WORLD_OK;
    if (!whole && book->failure.reason == WORLD_OK) {
        book->failure = book->last_failure;
    }
    book->withholding = false;
    book->def.closed(book->def.context);
    if (whole || (!book->overtaken && !book->def.sync_always)) {
        gate_release(&book->gate);
    } else {
        gate_retract(&book->gate, &book->failure);
    }
    book->overtaken = false;
}

static void close_recording(uv_work_t *work)
{
    ledger *book = work->data;
    world_recorder_close(book->departing, &book->last_failure);
}

static void begin_closing(ledger *book)
{
    book->departing = book->def.recorder;
    book->def.recorder = NULL;
    book->last_work.data = book;
    if (book->departing == NULL) {
        finish_closing(&book->last_work, 0);
        return;
    }
    recorder_leave_world(book->departing);
    INVARIANT(uv_queue_work(book->loop, &book->last_work, close_recording, finish_closing) == 0);
}

static bool has_job_out(const ledger *book)
{
    return book->sync.job != NULL || book->keyframe.job != NULL;
}

static ledger_errand *errand_of(uv_work_t *work)
{
    return (ledger_errand *)work;
}

static void run_job(uv_work_t *work)
{
    recorder_job_run(errand_of(work)->job);
}

static void finish_job(uv_work_t *work, int status)
{
    (void)status;
    ledger *book = work->data;
    ledger_errand *errand = errand_of(work);
    bool succeeded = recorder_finish_job(book->def.recorder, errand->job);
    errand->job = NULL;
    if (errand == &book->sync && succeeded) {
        gate_release_marked(&book->gate);
        counter_set(&book->def.gauges->unsynced_since_ns, book->sync_began_ns);
    }
    notice_failure(book);
    if (!book->closing) {
        ledger_commit(book);
    } else if (!has_job_out(book)) {
        begin_closing(book);
    }
}

static void send_out(ledger *book, ledger_errand *errand, recorder_job *job)
{
    errand->job = job;
    errand->work.data = book;
    if (job != NULL) {
        INVARIANT(uv_queue_work(book->loop, &errand->work, run_job, finish_job) == 0);
    }
}

static void begin_sync(ledger *book)
{
    if (book->sync.job == NULL && !book->withholding && book->failure.reason == WORLD_OK) {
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
    if (def->recorder != NULL) {
        waker_set(&book->each_second, uv_hrtime() + SECOND_NS);
    }
}

void ledger_note_attention(ledger *book)
{
    book->attended_seconds = ATTENDED_SECONDS;
}

void ledger_note_step(ledger *book, const session_table *sessions)
{
    world_recorder *recorder = book->def.recorder;
    if (recorder == NULL) {
        return;
    }
    if (world_recorder_failure(recorder) != NULL) {
        book->overtaken = true;
        notice_failure(book);
    } else if (recorder_keyframe_due(recorder)) {
        world_writer saved = {0};
        session_table_save(sessions, &saved);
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
    if (book->overtaken || book->withholding || !gate_is_holding(&book->gate)) {
        return;
    }
    ledger_note_attention(book);
    if (recorder != NULL && book->def.sync_always &&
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
    if (!has_job_out(book)) {
        begin_closing(book);
    }
}

void ledger_free(ledger *book)
{
    gate_free(&book->gate);
}
