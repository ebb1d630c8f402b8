// A process's streams are files in the scratch folder, so it never blocks on a pipe that the test has not read yet.

#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): for nftw

#include "tests/end_to_end/process.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "base/array.h"
#include "base/memory.h"

enum { PATIENCE_MS = PROCESS_PATIENCE_SECONDS * 1000, OPEN_FOLDERS = 16, NOT_STARTED = 127 };

extern char **environ;

// Criterion gives each test a process of its own, so these belong to one test.
static char folder[512];
static ARRAY(void *) kept;
static ARRAY(pid_t) children;

static void *keep(size_t size)
{
    void *memory = memory_zeroed(size, 1);
    array_push(&kept, memory);
    return memory;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

static void clean_up(void)
{
    ARRAY_EACH(&children, child) {
        if (*child != 0) {
            kill(*child, SIGKILL);
            waitpid(*child, NULL, 0);
        }
    }
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = keep(size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

const char *scratch_path(const char *name)
{
    if (folder[0] == 0) {
        const char *parent = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/worldd-test-XXXXXX", parent != NULL && parent[0] == '/' ? parent : "/tmp");
        cr_assert_not_null(mkdtemp(folder), "%s: %s", folder, strerror(errno));
        atexit(clean_up);
    }
    return name[0] == '/' ? name : scratch_text("%s/%s", folder, name);
}

const char *scratch_write_bytes(const char *name, const void *bytes, size_t size)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    cr_assert_not_null(file, "%s: %s", path, strerror(errno));
    size_t written = fwrite(bytes, 1, size, file);
    cr_assert(fclose(file) == 0 && written == size, "%s: %s", path, strerror(errno));
    return path;
}

const char *scratch_write(const char *name, const char *text)
{
    return scratch_write_bytes(name, text, strlen(text));
}

const char *scratch_folder(const char *name)
{
    const char *path = scratch_path(name);
    cr_assert_eq(mkdir(path, S_IRWXU), 0, "%s: %s", path, strerror(errno));
    return path;
}

static size_t size_of(const char *path)
{
    struct stat status;
    cr_assert_eq(stat(path, &status), 0, "%s: %s", path, strerror(errno));
    return (size_t)status.st_size;
}

char *scratch_read(const char *name, size_t *size)
{
    const char *path = scratch_path(name);
    size_t expected = size_of(path);
    char *bytes = keep(expected + 1);
    FILE *file = fopen(path, "rb");
    cr_assert_not_null(file, "%s: %s", path, strerror(errno));
    size_t found = fread(bytes, 1, expected, file);
    fclose(file);
    if (size != NULL) {
        *size = found;
    }
    return bytes;
}

bool scratch_exists(const char *name)
{
    return access(scratch_path(name), F_OK) == 0;
}

static size_t count_words(const char *const *words)
{
    size_t count = 0;
    while (words != NULL && words[count] != NULL) {
        count++;
    }
    return count;
}

static char **make_arguments(const char *const *given)
{
    size_t count = count_words(given);
    char **words = keep((count + 2) * sizeof *words);
    char *other_build = getenv("TESTED_WORLDD");
    words[0] = other_build != NULL ? other_build : WORLDD_PATH;
    for (size_t i = 0; i < count; i++) {
        words[i + 1] = (char *)given[i];
    }
    return words;
}

// The given variables come first, which is where getenv looks.
static char **make_environment(const char *const *given)
{
    size_t count = count_words(given);
    char **words = keep((count + count_words((const char *const *)environ) + 1) * sizeof *words);
    for (size_t i = 0; i < count; i++) {
        words[i] = (char *)given[i];
    }
    for (char **inherited = environ; *inherited != NULL; inherited++) {
        if (strncmp(*inherited, "WORLDD_", strlen("WORLDD_")) != 0) {
            words[count++] = *inherited;
        }
    }
    return words;
}

static bool redirect(int stream, const char *path, int flags)
{
    int file = open(path, flags | O_CLOEXEC);
    return file >= 0 && dup2(file, stream) == stream;
}

process process_start(const process_def *def)
{
    const char *input = def->input != NULL ? def->input : "";
    const char *in_path = scratch_write_bytes(scratch_text(".in-%zu", children.count), input,
                                              def->input_size > 0 ? def->input_size : strlen(input));
    process started = {
        .out_path = scratch_write(scratch_text(".out-%zu", children.count), ""),
        .err_path = scratch_write(scratch_text(".err-%zu", children.count), ""),
    };
    char **arguments = make_arguments(def->arguments);
    arguments[0] = def->program != NULL ? (char *)def->program : arguments[0];
    const char *working = scratch_path(def->folder != NULL ? def->folder : ".");
    char **environment = make_environment(def->environment);

    pid_t parent = getpid();
    started.id = fork();
    if (started.id == 0) {
#ifdef __linux__
        prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
        if (getppid() == parent && chdir(working) == 0 &&
            redirect(STDIN_FILENO, def->input_path != NULL ? def->input_path : in_path, O_RDONLY) &&
            redirect(STDOUT_FILENO, started.out_path, O_WRONLY | O_APPEND) &&
            redirect(STDERR_FILENO, started.err_path, O_WRONLY | O_APPEND)) {
            environ = environment;
            execvp(arguments[0], arguments);
        }
        _exit(NOT_STARTED);
    }
    cr_assert_gt(started.id, 0, "fork: %s", strerror(errno));
    array_push(&children, started.id);
    return started;
}

static void be_patient(const process *running, int *waited_ms, const char *awaited)
{
    if (++*waited_ms > PATIENCE_MS) {
        cr_assert_fail("gave up waiting for %s; standard error:\n%s", awaited, scratch_read(running->err_path, NULL));
    }
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

// Leaves it to be reaped.
static bool has_ended(const process *running)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)running->id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

static const char *await_text(const process *running, const char *path, const char *text)
{
    size_t seen = 0;
    for (int waited_ms = 0;; be_patient(running, &waited_ms, text)) {
        bool ended = has_ended(running);
        const char *found = size_of(path) > seen ? strstr(scratch_read(path, &seen), text) : NULL;
        if (found != NULL && strchr(found, '\n') != NULL) {
            return found;
        }
        if (ended) {
            cr_assert_fail("worldd ended before \"%s\":\n%s", text, scratch_read(running->err_path, NULL));
        }
    }
}

const char *process_await_out(const process *running, const char *text)
{
    return await_text(running, running->out_path, text);
}

const char *process_await_err(const process *running, const char *text)
{
    return await_text(running, running->err_path, text);
}

process_result process_wait(const process *running)
{
    for (int waited_ms = 0; !has_ended(running);) {
        be_patient(running, &waited_ms, "worldd to end");
    }
    int status = 0;
    cr_assert_eq(waitpid(running->id, &status, 0), running->id, "waitpid: %s", strerror(errno));
    ARRAY_EACH(&children, child) {
        if (*child == running->id) {
            *child = 0;
        }
    }
    process_result result = {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status)};
    result.out = scratch_read(running->out_path, &result.out_size);
    result.err = scratch_read(running->err_path, NULL);
    return result;
}

process_result process_stop(const process *running, int signal_number)
{
    cr_assert_eq(kill(running->id, signal_number), 0, "kill: %s", strerror(errno));
    return process_wait(running);
}

process_result process_run(const process_def *def)
{
    process running = process_start(def);
    return process_wait(&running);
}
