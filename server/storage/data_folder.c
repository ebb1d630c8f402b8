// Recordings are numbered and not dated, so their order survives a change of the clock and a copy of the folder.
// The lock is the system's, so it goes with the process however that ends.

#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier): for realpath

#include "server/storage/data_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <world/buffer.h>

#include "base/memory.h"
#include "base/text.h"
#include "replays/appender.h"
#include "replays/parts.h"

static char *join(const char *folder, const char *name)
{
    world_buffer path = {0};
    world_buffer_print(&path, "%s/%s", folder, name);
    return (char *)world_buffer_text(&path);
}

static bool cannot(const char *what, const char *path, world_error *error)
{
    return world_error_set(error, WORLD_UNAVAILABLE, "%.300s: cannot %s: %s", path, what, strerror(errno));
}

static bool make_folder(const char *path, world_error *error)
{
    if (mkdir(path, 0777) == 0) {
        appender_sync_folder(path);
        return true;
    }
    int problem = errno;
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        return true;
    }
    errno = problem == EEXIST ? ENOTDIR : problem;
    return cannot("make the folder", path, error);
}

static bool make_folders(const char *path, world_error *error)
{
    char *parents = memory_copy_text(path);
    bool made = true;
    for (char *at = parents; made && *at != 0; at++) {
        if (*at == '/' && at > parents) {
            *at = 0;
            made = make_folder(parents, error);
            *at = '/';
        }
    }
    free(parents);
    return made && make_folder(path, error);
}

static bool take_lock(data_folder *folder, world_error *error)
{
    char *path = join(folder->path, "daemon.lock");
    folder->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    free(path);
    if (folder->lock < 0) {
        return cannot("write in the data folder", folder->path, error);
    }
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (fcntl(folder->lock, F_SETLK, &whole) == 0) {
        return true;
    }
    if (errno != EACCES && errno != EAGAIN) {
        return cannot("lock the data folder", folder->path, error);
    }
    return world_error_set(error, WORLD_UNAVAILABLE,
                           "%.300s: the data folder is in use by another daemon; stop it, or choose another --data",
                           folder->path);
}

char *data_folder_resolve(const char *path)
{
    return realpath(path, NULL);
}

bool data_folder_open(data_folder *folder, const char *path, world_error *error)
{
    if (!make_folders(path, error)) {
        return false;
    }
    folder->path = data_folder_resolve(path);
    if (folder->path == NULL) {
        return cannot("open the data folder", path, error);
    }
    if (!take_lock(folder, error)) {
        data_folder_close(folder);
        return false;
    }
    return true;
}

void data_folder_close(data_folder *folder)
{
    if (folder->path != NULL && folder->lock >= 0) {
        close(folder->lock);
    }
    free(folder->path);
    *folder = (data_folder){0};
}

bool data_folder_names_recording(const char *file_name)
{
    return strchr(file_name, '/') == NULL && parts_number(file_name) > 0;
}

static int compare_names(const void *a, const void *b)
{
    const data_folder_name *first = a;
    const data_folder_name *second = b;
    int order = (first->number > second->number) - (first->number < second->number);
    return order != 0 ? order : strcmp(first->text, second->text);
}

static data_folder_names list_recordings(const char *home)
{
    data_folder_names names = {0};
    DIR *listing = opendir(home);
    if (listing == NULL) {
        return names;
    }
    for (const struct dirent *entry = readdir(listing); entry != NULL; entry = readdir(listing)) {
        if (data_folder_names_recording(entry->d_name)) {
            data_folder_name name = {.number = strtoull(entry->d_name, NULL, 10)};
            snprintf(name.text, sizeof name.text, "%.31s", entry->d_name);
            array_push(&names, name);
        }
    }
    closedir(listing);
    array_sort(&names, compare_names);
    return names;
}

data_folder_names data_folder_recordings(const data_folder *folder, const char *world_name)
{
    char *home = join(folder->path, world_name);
    data_folder_names names = list_recordings(home);
    free(home);
    return names;
}

char *data_folder_next(const data_folder *folder, const char *world_name, world_error *error)
{
    char *home = join(folder->path, world_name);
    char *path = make_folder(home, error) ? parts_path(home, parts_highest_number(home) + 1) : NULL;
    free(home);
    return path;
}

void data_folder_remove_if_empty(const data_folder *folder, const char *world_name)
{
    char *home = join(folder->path, world_name);
    (void)rmdir(home);
    free(home);
}

char *data_folder_latest(const data_folder *folder, const char *world_name)
{
    char *home = join(folder->path, world_name);
    char *path = parts_latest(home);
    free(home);
    return path;
}

static bool links_to(const char *link_path, const char *recording)
{
    char *linked = data_folder_resolve(link_path);
    bool same = linked != NULL && text_equal(linked, recording);
    free(linked);
    return same;
}

// Where links cannot be made there is none, and the highest number stands in for it. One that is right is left alone,
// since a full disk could not make it again.
void data_folder_set_latest(const data_folder *folder, const char *world_name, const char *recording)
{
    char *home = join(folder->path, world_name);
    char *link_path = join(home, "latest");
    char *draft_path = join(home, ".latest");
    size_t home_size = strlen(home);
    bool is_inside = strncmp(recording, home, home_size) == 0 && recording[home_size] == '/';
    unlink(draft_path);
    const char *target = is_inside ? recording + home_size + 1 : recording;
    if (!links_to(link_path, recording) &&
        (!make_folder(home, NULL) || symlink(target, draft_path) != 0 || rename(draft_path, link_path) != 0)) {
        unlink(link_path);
    }
    appender_sync_folder(link_path);
    free(draft_path);
    free(link_path);
    free(home);
}

char *data_folder_path(const data_folder *folder, const char *world_name, const char *file_name)
{
    char *home = join(folder->path, world_name);
    char *path = join(home, file_name);
    free(home);
    return path;
}

static bool write_synced(const char *path, const world_buffer *contents)
{
    FILE *file = fopen(path, "wbe");
    if (file == NULL) {
        return false;
    }
    bool written = fwrite(contents->bytes, 1, contents->size, file) == contents->size && fflush(file) == 0 &&
                   fsync(fileno(file)) == 0;
    int problem = errno;
    fclose(file);
    errno = problem;
    return written;
}

bool data_folder_replace(const data_folder *folder, const char *world_name, const char *file_name,
                         const world_buffer *contents, world_error *error)
{
    char *home = join(folder->path, world_name);
    char *path = join(home, file_name);
    char *draft_path = join(home, ".draft");
    bool replaced =
        make_folder(home, error) &&
        ((write_synced(draft_path, contents) && rename(draft_path, path) == 0) || cannot("write it", path, error));
    if (replaced) {
        appender_sync_folder(path);
    } else {
        unlink(draft_path);
    }
    free(draft_path);
    free(path);
    free(home);
    return replaced;
}

void data_folder_each_world(const data_folder *folder, void (*visit)(const char *name, void *context), void *context)
{
    DIR *listing = opendir(folder->path);
    if (listing == NULL) {
        return;
    }
    for (const struct dirent *entry = readdir(listing); entry != NULL; entry = readdir(listing)) {
        struct stat status;
        if (entry->d_name[0] != '.' && fstatat(dirfd(listing), entry->d_name, &status, 0) == 0 &&
            S_ISDIR(status.st_mode)) {
            visit(entry->d_name, context);
        }
    }
    closedir(listing);
}
