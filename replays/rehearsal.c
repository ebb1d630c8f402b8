// A child is the only judge that tells a tick that crashes from a writer that was killed in a sound one, whose inputs
// must stay. It reports through a pipe, a byte for each input, since a plug-in may exit with any status.

#include "replays/rehearsal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "replays/replay.h"

enum { PATIENCE_SECONDS = 60, STEPS = 1 };

static void step_and_present(world *w)
{
    if (world_step(w)) {
        world_present(w, 1.0 / world_rate(w));
    }
}

void rehearsal_perform(world_replay *replay, world *w)
{
    world_error ignored;
    if (replay_apply_unsealed(replay, w, &ignored)) {
        step_and_present(w);
    }
}

typedef struct stage {
    world *world;
    int pipe;
    uint64_t inputs_left;
} stage;

static void report_progress(const stage *self)
{
    if (write(self->pipe, "", 1) != 1) {
        _exit(EXIT_FAILURE);
    }
}

static void step_if_due(const stage *self)
{
    if (self->inputs_left == 0) {
        step_and_present(self->world);
        report_progress(self);
        _exit(EXIT_SUCCESS);
    }
}

static void note_input(const world_request *input, world_value result, const world_error *error, void *context)
{
    stage *self = context;
    report_progress(self);
    self->inputs_left--;
    step_if_due(self);
}

static _Noreturn void act(world_replay *replay, stage *self)
{
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL); // it shares the recordings' locks
#endif
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    alarm(PATIENCE_SECONDS);
    step_if_due(self);
    replay->listener = (replay_listener){.applied = note_input, .context = self};
    world_error ignored;
    replay_apply_unsealed(replay, self->world, &ignored);
    // An input that cannot be replayed at all is no crash, and the caller will meet the same error.
    for (; self->inputs_left > 0; self->inputs_left--) {
        report_progress(self);
    }
    report_progress(self);
    _exit(EXIT_SUCCESS);
}

static uint64_t count_bytes(int pipe)
{
    uint64_t count = 0;
    char block[4096];
    for (ssize_t got = 1; got > 0 || (got < 0 && errno == EINTR);) {
        got = read(pipe, block, sizeof block);
        count += got > 0 ? (uint64_t)got : 0;
    }
    return count;
}

static void explain(int status, rehearsal_verdict *verdict)
{
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) {
        snprintf(verdict->cause, sizeof verdict->cause, "hangs the process");
    } else if (WIFSIGNALED(status)) {
        snprintf(verdict->cause, sizeof verdict->cause, "crashes the process with signal %d", WTERMSIG(status));
    } else {
        snprintf(verdict->cause, sizeof verdict->cause, "ends the process with status %d", WEXITSTATUS(status));
    }
}

// How many of the inputs, and then the step, a child lives through. If there can be no child, all are taken on trust.
static uint64_t survived(world_replay *replay, world *w, uint64_t inputs, rehearsal_verdict *verdict)
{
    int ends[2];
    if (pipe(ends) != 0) {
        return inputs + STEPS;
    }
    pid_t child = fork();
    if (child == 0) {
        act(replay, &(stage){w, ends[1], inputs});
    }
    close(ends[1]);
    uint64_t count = child > 0 ? count_bytes(ends[0]) : inputs + STEPS;
    close(ends[0]);
    int status = 0;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (count < inputs + STEPS) {
        explain(status, verdict);
    }
    return count;
}

rehearsal_verdict rehearsal_judge(world_replay *replay, world *w)
{
    rehearsal_verdict verdict = {.kept_inputs = replay->info.unsealed_inputs};
    uint64_t count = survived(replay, w, verdict.kept_inputs, &verdict);
    while (count < verdict.kept_inputs) {
        verdict.kept_inputs = count;
        count = survived(replay, w, count, &verdict);
    }
    if (count == verdict.kept_inputs) {
        verdict.step_is_fatal = count == 0 || survived(replay, w, 0, &verdict) == 0;
        verdict.kept_inputs = verdict.step_is_fatal ? count : 0;
    }
    return verdict;
}
