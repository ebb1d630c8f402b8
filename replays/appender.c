#include "replays/appender.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KEPT_BUFFER_BYTES = 4 << 20, PROBE_BYTES = 64 << 10 };

static bool cannot(const char *verb, world_error *error)
{
    return world_error_set(error, WORLD_UNAVAILABLE, "cannot %s it: %s", verb, strerror(errno));
}

static bool cannot_open(appender_mode mode, world_error *error)
{
    if (errno == EEXIST) {
        return world_error_set(error, WORLD_EXISTS, "exists already");
    }
    bool missing = errno == ENOENT && mode == APPENDER_CONTINUE;
    cannot(mode == APPENDER_CONTINUE ? "open" : "create", error);
    error->reason = missing ? WORLD_NOT_FOUND : error->reason;
    return false;
}

bool appender_open(appender *file, const char *path, appender_mode mode, world_error *error)
{
    static const int creation[] = {
        [APPENDER_CREATE] = O_CREAT | O_EXCL, [APPENDER_OVERWRITE] = O_CREAT, [APPENDER_CONTINUE] = 0};
    bool standard = text_equal(path, "-");
    *file = (appender){.descriptor = standard ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                              : open(path, O_WRONLY | O_APPEND | O_CLOEXEC | creation[mode], 0666)};
    struct stat status;
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0) {
        return cannot_open(mode, error);
    }
    file->regular = !standard && S_ISREG(status.st_mode);
    if (!file->regular) {
        return mode != APPENDER_CONTINUE || world_error_set(error, WORLD_INVALID, "only a file can be resumed");
    }
    // A file system without locks is no reason to refuse to record.
    if (flock(file->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        return world_error_set(error, WORLD_UNAVAILABLE, "is being recorded by another writer");
    }
    return mode != APPENDER_OVERWRITE || appender_cut(file, 0, error);
}

void appender_close(appender *file)
{
    if (file->descriptor >= 0) {
        (void)close(file->descriptor);
    }
    world_buffer_free(&file->pending);
}

uint64_t appender_offset(const appender *file)
{
    return file->size_bytes + file->pending.size;
}

void appender_add(appender *file, record_kind kind, const void *payload, size_t size)
{
    format_put_record(&file->pending, file->salt, appender_offset(file), kind, payload, size);
}

bool appender_write(appender *file, world_error *error)
{
    world_buffer *pending = &file->pending;
    for (size_t done = 0; done < pending->size;) {
        ssize_t wrote = write(file->descriptor, pending->bytes + done, pending->size - done);
        if (wrote < 0 && errno != EINTR) {
            cannot("write", error);
            // What did get in may hold whole inputs, which are now not going to run.
            world_error ignored;
            file->broken = done > 0 && !(file->regular && appender_cut(file, file->size_bytes, &ignored));
            return false;
        }
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    file->size_bytes += pending->size;
    pending->size = 0;
    if (pending->capacity > KEPT_BUFFER_BYTES) {
        world_buffer_free(pending);
    }
    return true;
}

void appender_take_back(appender *file, uint64_t offset)
{
    INVARIANT(offset >= file->size_bytes && offset <= appender_offset(file));
    file->pending.size = offset - file->size_bytes;
}

bool appender_cut(appender *file, uint64_t size_bytes, world_error *error)
{
    file->size_bytes = size_bytes;
    return ftruncate(file->descriptor, (off_t)size_bytes) == 0 || cannot("shorten", error);
}

bool appender_sync(const appender *file, world_error *error)
{
    return !file->regular || fsync(file->descriptor) == 0 || cannot("sync", error);
}

bool appender_sync_folder(const char *path)
{
    char *copy = memory_copy_text(path);
    int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced = folder >= 0 ? fsync(folder) == 0 || errno == EINVAL || errno == ENOTSUP : errno == EACCES;
    int cause = errno;
    if (folder >= 0) {
        (void)close(folder);
    }
    free(copy);
    errno = cause;
    return synced;
}

bool appender_draw_salt(appender *file, world_error *error)
{
    return getentropy(&file->salt, sizeof file->salt) == 0 ||
           world_error_set(error, WORLD_UNAVAILABLE, "cannot get random bytes: %s", strerror(errno));
}

bool appender_probe(appender *file, world_error *error)
{
    INVARIANT(file->pending.size == 0);
    uint64_t size_bytes = file->size_bytes;
    memset(world_buffer_reserve(&file->pending, PROBE_BYTES), 0, PROBE_BYTES);
    file->pending.size = PROBE_BYTES;
    bool written = appender_write(file, error);
    file->pending.size = 0;
    if (written && !appender_cut(file, size_bytes, error)) {
        file->broken = true;
    }
    return written && !file->broken;
}

// Drafts

static char *draft_of(const char *path)
{
    world_buffer draft = {0};
    world_buffer_print(&draft, "%s.draft", path);
    return (char *)world_buffer_text(&draft);
}

bool appender_open_draft(appender *file, const char *path, world_error *error)
{
    if (access(path, F_OK) == 0) {
        return world_error_set(error, WORLD_EXISTS, "exists already");
    }
    char *draft = draft_of(path);
    appender unopened = *file;
    bool opened = appender_open(file, draft, APPENDER_OVERWRITE, error);
    file->salt = unopened.salt;
    file->pending = unopened.pending;
    free(draft);
    return opened;
}

bool appender_publish(const char *path, world_error *error)
{
    char *draft = draft_of(path);
    bool renamed = rename(draft, path) == 0 || cannot("name", error);
    bool published = renamed && (appender_sync_folder(path) || cannot("sync the folder that holds", error));
    if (renamed && !published) {
        (void)unlink(path);
    }
    free(draft);
    return published;
}

void appender_discard_draft(const char *path)
{
    char *draft = draft_of(path);
    (void)unlink(draft);
    free(draft);
}
