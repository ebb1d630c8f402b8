#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for realpath

#include "server/offline/files.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "replays/source.h"

const cli_option files_options[] = {
    {.name = "force", .description = "Let an output replace a recording."},
    {0},
};

bool files_is_standard(const char *path)
{
    return path != NULL && text_equal(path, "-");
}

static bool find_regular_file(const files_entry *entry, struct stat *status)
{
    if (entry->path == NULL) {
        return false;
    }
    int standard = entry->written ? STDOUT_FILENO : STDIN_FILENO;
    int failed = files_is_standard(entry->path) ? fstat(standard, status) : stat(entry->path, status);
    return failed == 0 && S_ISREG(status->st_mode);
}

static bool is_part_of(const files_entry *output, const files_entry *folder)
{
    struct stat written;
    if (!output->written || folder->path == NULL || !find_regular_file(output, &written)) {
        return false;
    }
    char *resolved = realpath(output->path, NULL);
    char *path = parts_path(folder->path, resolved != NULL ? parts_number(resolved) : 0);
    struct stat part;
    bool is_part = stat(path, &part) == 0 && part.st_dev == written.st_dev && part.st_ino == written.st_ino;
    free(path);
    free(resolved);
    return is_part;
}

static bool check_pair(const files_entry *a, const files_entry *b, world_error *error)
{
    if (files_is_standard(a->path) && files_is_standard(b->path) && a->written == b->written) {
        return a->written ||
               world_error_set(error, WORLD_INVALID, "%s and %s cannot both be standard input", a->label, b->label);
    }
    struct stat first;
    struct stat second;
    bool same = (a->written || b->written) && find_regular_file(a, &first) && find_regular_file(b, &second) &&
                first.st_dev == second.st_dev && first.st_ino == second.st_ino;
    same = same || is_part_of(a, b) || is_part_of(b, a);
    return !same || world_error_set(error, WORLD_INVALID, "%s: %s and %s are the same file; give each its own", b->path,
                                    a->label, b->label);
}

static bool would_replace_recording(const files_entry *entry)
{
    struct stat status;
    return entry->written && find_regular_file(entry, &status) && status.st_size > 0 &&
           source_is_recording(entry->path);
}

static bool check_against_plugins(const cli_call *call, const files_entry *entry, world_error *error)
{
    files_entry plugin = {.label = "--plugin"};
    for (size_t i = 0; (plugin.path = cli_text_at(call, "plugin", i)) != NULL; i++) {
        if (!check_pair(&plugin, entry, error)) {
            return false;
        }
    }
    return true;
}

bool files_check(const cli_call *call, const files_entry *entries, size_t count, world_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (!check_against_plugins(call, &entries[i], error)) {
            return false;
        }
        for (size_t j = i + 1; j < count; j++) {
            if (!check_pair(&entries[i], &entries[j], error)) {
                return false;
            }
        }
    }
    for (size_t i = 0; i < count && !cli_given(call, "force"); i++) {
        if (would_replace_recording(&entries[i])) {
            return world_error_set(error, WORLD_EXISTS,
                                   "%s: is a recording, which %s would overwrite; name another file, or add --force",
                                   entries[i].path, entries[i].label);
        }
    }
    return true;
}

static bool cannot_write(const char *path, world_error *error)
{
    return world_error_set(error, WORLD_UNAVAILABLE, "%s: cannot write it: %s",
                           files_is_standard(path) ? "standard output" : path, strerror(errno != 0 ? errno : EIO));
}

bool files_open(const char *path, FILE **file, world_error *error)
{
    if (path == NULL) {
        return true;
    }
    *file = files_is_standard(path) ? stdout : fopen(path, "a");
    return *file != NULL || cannot_write(path, error);
}

bool files_empty(const char *path, FILE *file, world_error *error)
{
    struct stat status;
    bool regular = file != NULL && file != stdout && fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode);
    return !regular || ftruncate(fileno(file), 0) == 0 || cannot_write(path, error);
}

bool files_close(const char *path, FILE *file, world_error *error)
{
    if (file == NULL) {
        return true;
    }
    bool failed = ferror(file) != 0;
    failed = (file == stdout ? fflush(file) : fclose(file)) != 0 || failed;
    return !failed || cannot_write(path, error);
}

static bool write_and_close(const char *path, FILE *file, const world_buffer *bytes, bool sync, world_error *error)
{
    bool written = (fwrite(bytes->bytes, 1, bytes->size, file) == bytes->size && fflush(file) == 0 &&
                    (!sync || fsync(fileno(file)) == 0)) ||
                   cannot_write(path, error);
    return files_close(path, file, error) && written;
}

static mode_t usual_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

bool files_replace(const char *path, const world_buffer *bytes, world_error *error)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    FILE *file = NULL;
    if (files_is_standard(path) || (exists && !S_ISREG(status.st_mode))) {
        return files_open(path, &file, error) && write_and_close(path, file, bytes, false, error);
    }
    if (exists && access(path, W_OK) != 0) {
        return cannot_write(path, error);
    }
    char *resolved = realpath(path, NULL); // so that a link stays one
    const char *target = resolved != NULL ? resolved : path;
    world_buffer name = {0};
    world_buffer_print(&name, "%s.XXXXXX", target);
    world_buffer_append(&name, "", 1);
    char *temporary = (char *)name.bytes;
    int descriptor = mkstemp(temporary);
    if (descriptor >= 0) {
        fchmod(descriptor, exists ? status.st_mode & 0777 : usual_mode()); // not every file system has modes
        file = fdopen(descriptor, "w");
        INVARIANT(file != NULL); // only memory can have run out
    }
    bool done = file != NULL ? write_and_close(path, file, bytes, true, error) : cannot_write(path, error);
    done = done && (rename(temporary, target) == 0 || cannot_write(path, error));
    if (!done && descriptor >= 0) {
        unlink(temporary);
    }
    world_buffer_free(&name);
    free(resolved);
    return done;
}
