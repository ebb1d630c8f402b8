#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for realpath

#include "protocol/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <world/level_file.h>

#include "base/memory.h"
#include "base/text.h"
#include "protocol/file.h"

// Levels written on Windows have backslashes.
static const char separators[] = "/\\";

char *folder_of(const char *file)
{
    const char *slash = strrchr(file, '/');
    char *folder = memory_copy_text(slash != NULL ? file : "./");
    if (slash != NULL) {
        folder[slash - file + 1] = 0;
    }
    return folder;
}

// The length of what is left without the last part and its slash.
static size_t drop_last_part(const char *text, size_t size)
{
    while (size > 0 && text[size - 1] != '/') {
        size--;
    }
    return size > 0 ? size - 1 : 0;
}

static bool resolve(const char *from, const char *path, char *out, world_error *error)
{
    size_t first = strcspn(path, separators);
    if (path[0] != 0 && (first == 0 || path[first - 1] == ':')) {
        return world_error_set(error, WORLD_FORBIDDEN, "must be a path relative to the level's folder");
    }
    size_t size = drop_last_part(from, strlen(from));
    memcpy(out, from, size);
    for (size_t length = first; *path != 0; length = strcspn(path, separators)) {
        if (length == 2 && path[0] == '.' && path[1] == '.') {
            if (size == 0) {
                return world_error_set(error, WORLD_FORBIDDEN, "leaves the level's folder");
            }
            size = drop_last_part(out, size);
        } else if (length != 1 || path[0] != '.') {
            if (size + (size > 0) + length > FOLDER_MAX_PATH_BYTES) {
                return world_error_set(error, WORLD_LIMIT, "a path has %d bytes at most", FOLDER_MAX_PATH_BYTES);
            }
            if (size > 0) {
                out[size++] = '/';
            }
            memcpy(out + size, path, length);
            size += length;
        }
        path += length + strspn(path + length, separators);
    }
    out[size] = 0;
    return size > 0 || world_error_set(error, WORLD_INVALID, "names no file");
}

bool folder_resolve(const char *from, const char *path, folder_path *out, world_error *error)
{
    return resolve(from, path, out->text, error) || world_error_at(error, "\"%.200s\"", path);
}

static bool is_inside(const char *real_folder, const char *real_file)
{
    size_t size = strlen(real_folder);
    return strncmp(real_folder, real_file, size) == 0 && (real_file[size] == '/' || real_folder[size - 1] == '/');
}

// Opening does not wait, since a pipe with no writer would hold the thread for good.
static int open_regular(const char *real_file, world_error *error)
{
    int descriptor = open(real_file, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
    struct stat status;
    if (descriptor < 0) {
        file_fail_with_errno(error);
    } else if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        world_error_set(error, WORLD_INVALID, "is not a regular file");
        close(descriptor);
        return -1;
    }
    return descriptor;
}

int folder_open(const char *folder, const folder_path *path, world_error *error)
{
    world_buffer joined = {0};
    world_buffer_print(&joined, "%s/%s", folder, path->text);
    char *real_folder = realpath(folder, NULL);
    char *real_file = real_folder != NULL ? realpath(world_buffer_text(&joined), NULL) : NULL;
    int descriptor = -1;
    if (real_file == NULL) {
        file_fail_with_errno(error);
    } else if (!is_inside(real_folder, real_file)) {
        world_error_set(error, WORLD_FORBIDDEN, "is a link that leaves the level's folder");
    } else {
        descriptor = open_regular(real_file, error);
    }
    free(real_file);
    free(real_folder);
    world_buffer_free(&joined);
    return descriptor;
}

static bool read_inside(const char *folder, const folder_path *path, size_t limit_bytes, world_buffer *out,
                        world_error *error)
{
    int descriptor = folder_open(folder, path, error);
    if (descriptor < 0) {
        return false;
    }
    bool done = out == NULL || file_read_descriptor(descriptor, limit_bytes, out, error);
    close(descriptor);
    return done;
}

bool folder_read(const char *folder, const folder_path *path, size_t limit_bytes, world_buffer *out, world_error *error)
{
    bool done = folder != NULL ? read_inside(folder, path, limit_bytes, out, error)
                               : world_error_set(error, WORLD_FORBIDDEN,
                                                 "there is no folder to read from, since no level file is served");
    return done || world_error_at(error, "%.200s", path->text);
}

bool world_read_file(const char *folder, const char *path, size_t limit_bytes, world_buffer *out, world_error *error)
{
    folder_path resolved;
    return folder_resolve("", path, &resolved, error) && folder_read(folder, &resolved, limit_bytes, out, error);
}
