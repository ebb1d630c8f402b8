// A disk that can fail and lose power, for LD_PRELOAD. It acts on files under $DISK_ROOT, and keeps its books in
// $DISK_BOOKS, where the presence of a file switches a fault on:
//
//     full           writes fail with ENOSPC, after half of their bytes
//     broken         writes fail with EIO
//     unsyncable     syncs fail with EIO, and what they should have saved is never saved, as on Linux
//
// A sync writes down what would survive a power cut, and nothing else does: `kept-INODE` has a file's bytes, or a line
// for each entry of a folder. checks/soak/disk.py rebuilds the root from those.

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for RTLD_NEXT

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

typedef struct path {
    char text[PATH_MAX];
} path;

static path book(const char *name, unsigned long number)
{
    path made;
    snprintf(made.text, sizeof made.text, number != 0 ? "%s/%s-%lu" : "%s/%s", getenv("DISK_BOOKS"), name, number);
    return made;
}

static bool is_on(const char *fault)
{
    return access(book(fault, 0).text, F_OK) == 0;
}

static path alias_of(int descriptor)
{
    path alias;
    snprintf(alias.text, sizeof alias.text, "/proc/self/fd/%d", descriptor);
    return alias;
}

static bool is_ours(int descriptor)
{
    const char *root = getenv("DISK_ROOT");
    path target = {0};
    return root != NULL && readlink(alias_of(descriptor).text, target.text, sizeof target.text - 1) > 0 &&
           strncmp(target.text, root, strlen(root)) == 0;
}

// The next in line may be a sanitiser's, which must see the call.
static ssize_t (*next_write)(int descriptor, const void *bytes, size_t size);

__attribute__((constructor)) static void find_next_write(void)
{
    void *found = dlsym(RTLD_NEXT, "write");
    memcpy((void *)&next_write, (const void *)&found, sizeof found);
}

EXPORTED ssize_t write(int descriptor, const void *bytes, size_t size) // NOLINT(readability-inconsistent-*)
{
    static _Thread_local bool has_written_half;
    bool is_faulty = is_ours(descriptor) && (is_on("full") || is_on("broken"));
    if (is_faulty && (has_written_half || size < 2 || is_on("broken"))) {
        has_written_half = false;
        errno = is_on("broken") ? EIO : ENOSPC;
        return -1;
    }
    has_written_half = is_faulty;
    size = is_faulty ? size / 2 : size;
    return next_write != NULL ? next_write(descriptor, bytes, size) : syscall(SYS_write, descriptor, bytes, size);
}

// A second link keeps the inode's number from being given to another file.
static void pin(int folder, const char *name, unsigned long inode)
{
    int ignored = linkat(folder, name, AT_FDCWD, book("pin", inode).text, AT_SYMLINK_FOLLOW);
    (void)ignored;
}

static void copy_entries(int descriptor, FILE *kept)
{
    DIR *listing = opendir(alias_of(descriptor).text);
    for (const struct dirent *entry = NULL; listing != NULL && (entry = readdir(listing)) != NULL;) {
        struct stat status;
        path target = {0};
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
            fstatat(descriptor, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
            continue;
        }
        if (readlinkat(descriptor, entry->d_name, target.text, sizeof target.text - 1) > 0) {
            fprintf(kept, "link %s %s\n", entry->d_name, target.text);
        } else {
            pin(descriptor, entry->d_name, status.st_ino);
            fprintf(kept, "%s %s %lu\n", S_ISDIR(status.st_mode) ? "folder" : "file", entry->d_name,
                    (unsigned long)status.st_ino);
        }
    }
    if (listing != NULL) {
        closedir(listing);
    }
}

static off_t size_of(path file)
{
    struct stat status;
    return stat(file.text, &status) == 0 ? status.st_size : 0;
}

// `lost-INODE` is as long as the file was when a sync failed. Up to there, only what had been kept before survives.
static void copy_bytes(int descriptor, unsigned long inode, FILE *kept)
{
    off_t lost_until = size_of(book("lost", inode));
    off_t sound_until = size_of(book("kept", inode));
    FILE *before = lost_until > 0 ? fopen(book("kept", inode).text, "rbe") : NULL;
    FILE *now = fopen(alias_of(descriptor).text, "rbe");
    off_t at = 0;
    for (int byte = 0; now != NULL && (byte = getc_unlocked(now)) != EOF; at++) {
        int old = before != NULL && at < sound_until ? getc_unlocked(before) : 0;
        putc_unlocked(at < lost_until ? old : byte, kept);
    }
    if (before != NULL) {
        fclose(before);
    }
    if (now != NULL) {
        fclose(now);
    }
}

static int fail_to_sync(const struct stat *status)
{
    int lost = open(book("lost", status->st_ino).text, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (lost < 0 || ftruncate(lost, status->st_size) != 0) {
        abort();
    }
    close(lost);
    errno = EIO;
    return -1;
}

EXPORTED int fsync(int descriptor) // NOLINT(readability-inconsistent-*)
{
    struct stat status;
    if (!is_ours(descriptor) || fstat(descriptor, &status) != 0) {
        return (int)syscall(SYS_fsync, descriptor);
    }
    pin(AT_FDCWD, alias_of(descriptor).text, status.st_ino);
    if (is_on("unsyncable")) {
        return fail_to_sync(&status);
    }
    path draft = book("draft", (unsigned long)syscall(SYS_gettid));
    FILE *kept = fopen(draft.text, "wbe");
    if (kept == NULL) {
        abort();
    }
    if (S_ISDIR(status.st_mode)) {
        copy_entries(descriptor, kept);
    } else {
        copy_bytes(descriptor, status.st_ino, kept);
    }
    fclose(kept);
    return rename(draft.text, book("kept", status.st_ino).text);
}
