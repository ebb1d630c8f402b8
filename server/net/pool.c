// Every job passes through libuv's pool, which bounds how many run at once and reports back to the loop.

#include "server/net/pool.h"

#include <stdlib.h>

#include "base/memory.h"

typedef struct pool_job {
    uv_work_t work;
    pool_step *run, *finish;
    void *context;
} pool_job;

static void run_here(uv_work_t *work)
{
    const pool_job *job = work->data;
    job->run(job->context);
}

static void run_apart(uv_work_t *work)
{
    const pool_job *job = work->data;
    uv_thread_t thread;
    if (uv_thread_create(&thread, job->run, job->context) == 0) {
        INVARIANT(uv_thread_join(&thread) == 0);
    } else {
        run_here(work);
    }
}

static void report(uv_work_t *work, int status)
{
    pool_job *job = work->data;
    job->finish(job->context);
    free(job);
}

static void submit(uv_loop_t *loop, uv_work_cb way, pool_job given)
{
    pool_job *job = memory_allocate(sizeof *job);
    *job = given;
    job->work.data = job;
    INVARIANT(uv_queue_work(loop, &job->work, way, report) == 0);
}

void pool_work(uv_loop_t *loop, pool_step *run, pool_step *finish, void *context)
{
    submit(loop, run_apart, (pool_job){.run = run, .finish = finish, .context = context});
}

void pool_wait(uv_loop_t *loop, pool_step *run, pool_step *finish, void *context)
{
    submit(loop, run_here, (pool_job){.run = run, .finish = finish, .context = context});
}
