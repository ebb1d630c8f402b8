// Runs the real program, as a user would. Whatever goes wrong here fails the test.
//
// Each test has a scratch folder of its own, which is the program's working folder, so arguments can name its files
// plainly. The folder, the processes and all text returned here go when the test ends; a test frees nothing.

#ifndef TESTS_PROCESS_H
#define TESTS_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

// How long any wait lasts before it fails the test.
enum { PROCESS_PATIENCE_SECONDS = 180 };

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

// Runs worldd with these arguments, to its end.
#define WORLDD(...) process_run(&(process_def){.arguments = WORDS(__VA_ARGS__)})

typedef struct process_def {
    const char *const *arguments;   // after the program's name, ending with NULL
    const char *const *environment; // "NAME=value", ending with NULL. No WORLDD_ variable is inherited.
    const char *program;            // to find on the PATH and run instead of worldd
    const char *folder;             // to work in, under the scratch folder
    const char *input;              // standard input; NULL for an empty one
    size_t input_size;              // 0 if `input` is a C string
    const char *input_path;         // to read instead, such as a named pipe
} process_def;

typedef struct process_result {
    int status; // the exit status, or 128 plus the signal that ended it
    const char *out, *err;
    size_t out_size;
} process_result;

typedef struct process {
    pid_t id;
    const char *out_path, *err_path;
} process;

process_result process_run(const process_def *def);

// Starts it in the background. It dies with the test, even if that crashes.
process process_start(const process_def *def);

// These wait until the stream holds `text` and the end of that line, and return the stream from `text` on.
const char *process_await_out(const process *running, const char *text);
const char *process_await_err(const process *running, const char *text);

process_result process_wait(const process *running);
process_result process_stop(const process *running, int signal_number);

// The path of one of the libraries that tests/plugins builds.
#define built_plugin(name) (PLUGINS_PATH "/" name ".so")

// The scratch folder

// The full path of a name in it.
const char *scratch_path(const char *name);

// These return the full path.
const char *scratch_write(const char *name, const char *text);
const char *scratch_write_bytes(const char *name, const void *bytes, size_t size);
const char *scratch_folder(const char *name);

// Each takes a name in the folder, or a full path. The contents end with an extra NUL; `size` may be NULL.
char *scratch_read(const char *name, size_t *size);
bool scratch_exists(const char *name);

// Text that lasts until the test ends.
__attribute__((format(printf, 1, 2))) const char *scratch_text(const char *format, ...);

#define assert_contains(text, part) cr_assert(strstr(text, part) != NULL, "no \"%s\" in:\n%s", part, text)

#endif
