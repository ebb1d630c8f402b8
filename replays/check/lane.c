#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for MAP_ANONYMOUS

#include "replays/check/lane.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/memory.h"
#include "base/text.h"
#include "replays/check/ways.h"

#define PIPE_VARIABLE "WORLD_CHECK_PIPE"
#define LARGEST_BODY_BYTES ((uint64_t)16 << 30)

enum { SHUFFLED_BLOCKS = 64, SHUFFLE_STRIDE = 37, LARGEST_SHUFFLED_BYTES = 16384 };

static void write_all(int pipe, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(pipe, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR) {
            _exit(EXIT_FAILURE);
        }
        done += written > 0 ? (size_t)written : 0;
    }
}

static unsigned timeout_of(const world_check_def *def)
{
    return def->timeout_seconds != 0 ? def->timeout_seconds : WORLD_CHECK_DEFAULT_TIMEOUT_SECONDS;
}

void lane_restart_timeout(const world_check_def *def)
{
    alarm(timeout_of(def));
}

// The caller may have been handling or blocking the signal.
static void start_timeout(const world_check_def *def)
{
    sigset_t only_alarm;
    sigemptyset(&only_alarm);
    sigaddset(&only_alarm, SIGALRM);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigprocmask(SIG_UNBLOCK, &only_alarm, NULL);
    lane_restart_timeout(def);
}

void lane_send(int pipe, frame_header header, const void *body)
{
    alarm(0); // waiting for a slower way is no fault of this one
    write_all(pipe, &header, sizeof header);
    write_all(pipe, body, header.body_bytes);
}

// Leaves holes of every size, freed out of order, so that later blocks do not lie in the order of their allocation.
// The blocks between the holes are kept for good, or the holes would merge.
static void shuffle_heap(void)
{
    for (size_t size = 16; size <= LARGEST_SHUFFLED_BYTES; size += size < 1024 ? 16 : size) {
        void *volatile blocks[2 * SHUFFLED_BLOCKS];
        for (size_t i = 0; i < WORLD_COUNT(blocks); i++) {
            blocks[i] = memory_allocate(size);
        }
        for (size_t i = 0; i < SHUFFLED_BLOCKS; i++) {
            free(blocks[2 * (i * SHUFFLE_STRIDE % SHUFFLED_BLOCKS)]);
        }
    }
#ifdef M_PERTURB
    mallopt(M_PERTURB, (uint8_t)~LANE_UNINITIALISED_FILL); // new blocks get the complement
#endif
}

// The caller's exit handlers are not the child's to run.
static _Noreturn void serve(const world_check_def *def, world_check_way way, int pipe, culprit_mark *mark)
{
    if (way == WORLD_CHECK_SECOND_PROCESS) {
        shuffle_heap();
    }
    start_timeout(def);
    ways_run(def, way, pipe, mark);
    fflush(stdout);
    _exit(EXIT_SUCCESS);
}

void lane_serve_if_asked(const world_check_def *def)
{
    const char *pipe = getenv(PIPE_VARIABLE);
    if (pipe != NULL) {
        serve(def, WORLD_CHECK_SECOND_PROCESS, (int)strtol(pipe, NULL, 10), NULL);
    }
}

// glibc does not fill the blocks that it hands out from a thread's cache, and only a new program can turn that off.
static void turn_off_heap_cache(void)
{
    const char *others = getenv("GLIBC_TUNABLES");
    world_buffer tunables = {0};
    world_buffer_print(&tunables, "%s%sglibc.malloc.tcache_count=0", text_or_empty(others), others != NULL ? ":" : "");
    setenv("GLIBC_TUNABLES", world_buffer_text(&tunables), 1);
    world_buffer_free(&tunables);
}

static _Noreturn void run_command(const char *const *command, int pipe)
{
    char text[512];
    snprintf(text, sizeof text, "%d", pipe);
    setenv(PIPE_VARIABLE, text, 1);
    turn_off_heap_cache();
    fcntl(pipe, F_SETFD, 0);
    execvp(command[0], (char *const *)command);
    snprintf(text, sizeof text, "cannot start %.300s: %s", command[0], strerror(errno));
    lane_send(pipe, (frame_header){.kind = FRAME_FAILED, .body_bytes = strlen(text)}, text);
    _exit(EXIT_FAILURE);
}

static culprit_mark *share_mark(void)
{
    void *mark = mmap(NULL, sizeof(culprit_mark), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return mark != MAP_FAILED ? mark : NULL;
}

bool lane_start(lane *self, const world_check_def *def, world_check_way way, world_error *error)
{
    int ends[2];
    if (pipe(ends) != 0) {
        return world_error_set(error, WORLD_UNAVAILABLE, "cannot make a pipe: %s", strerror(errno));
    }
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    self->mark = share_mark();
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        dup2(STDERR_FILENO, STDOUT_FILENO);
        if (way == WORLD_CHECK_SECOND_PROCESS && def->command != NULL) {
            run_command(def->command, ends[1]);
        }
        serve(def, way, ends[1], self->mark);
    }
    if (child < 0) {
        world_error_set(error, WORLD_UNAVAILABLE, "cannot start a process: %s", strerror(errno));
        close(ends[0]);
    } else {
        *self = (lane){
            .child = child, .timeout_seconds = timeout_of(def), .pipe = fdopen(ends[0], "rb"), .mark = self->mark};
        INVARIANT(self->pipe != NULL); // only memory can have run out
    }
    close(ends[1]);
    return child > 0;
}

static int reap(lane *self, bool kills)
{
    int status = 0;
    if (self->child > 0) {
        if (kills) {
            kill(self->child, SIGKILL);
        }
        while (waitpid(self->child, &status, 0) < 0 && errno == EINTR) {
        }
    }
    self->child = 0;
    return status;
}

static void note_death(lane *self)
{
    int status = reap(self, !feof(self->pipe));
    bool timed_out = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
    world_buffer text = {0};
    if (timed_out) {
        world_buffer_print(&text, "it was not finished after %u s", self->timeout_seconds);
    } else if (WIFSIGNALED(status)) {
        world_buffer_print(&text, "the process died of signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    } else {
        world_buffer_print(&text, "the process exited with status %d", WEXITSTATUS(status));
    }
    if (self->mark != NULL) {
        culprit_describe_mark(self->mark, &text);
    }
    if (timed_out) {
        world_buffer_print(&text, "; if it is only slow, give a longer timeout");
    }
    frame_header header = {.kind = FRAME_DIED, .body_bytes = text.size};
    world_buffer_append(&self->received, &header, sizeof header);
    world_buffer_append(&self->received, text.bytes, text.size);
    world_buffer_free(&text);
}

static bool read_all(FILE *pipe, void *bytes, size_t size)
{
    size_t done = fread(bytes, 1, size, pipe);
    while (done < size && !feof(pipe) && errno == EINTR) {
        clearerr(pipe);
        done += fread((char *)bytes + done, 1, size - done, pipe);
    }
    return done == size;
}

// Returns whether more may follow.
static bool receive(lane *self)
{
    frame_header header;
    if (read_all(self->pipe, &header, sizeof header) && header.body_bytes <= LARGEST_BODY_BYTES) {
        uint8_t *place = world_buffer_reserve(&self->received, sizeof header + header.body_bytes);
        memcpy(place, &header, sizeof header);
        if (read_all(self->pipe, place + sizeof header, header.body_bytes)) {
            self->received.size += sizeof header + header.body_bytes;
            return header.kind == FRAME_TICK;
        }
    }
    note_death(self);
    return false;
}

frame lane_next(lane *self)
{
    if (self->taken_bytes == self->received.size) {
        self->taken_bytes = self->received.size = 0;
        receive(self);
    }
    frame next;
    const uint8_t *start = self->received.bytes + self->taken_bytes;
    memcpy(&next.header, start, sizeof next.header);
    next.body = bytes_reader_of(start + sizeof next.header, next.header.body_bytes);
    self->taken_bytes += sizeof next.header + next.header.body_bytes;
    return next;
}

void lane_read_ahead(lane *self, size_t limit_bytes)
{
    while (self->received.size < limit_bytes && receive(self)) {
    }
}

void lane_stop(lane *self)
{
    reap(self, true);
    if (self->pipe != NULL) {
        fclose(self->pipe);
    }
    if (self->mark != NULL) {
        munmap(self->mark, sizeof *self->mark);
    }
    world_buffer_free(&self->received);
    *self = (lane){0};
}
