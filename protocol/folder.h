// Paths that levels and clients give. They are relative to one folder, and cannot leave it.

#ifndef PROTOCOL_FOLDER_H
#define PROTOCOL_FOLDER_H

#include <world/buffer.h>
#include <world/error.h>

enum { FOLDER_MAX_PATH_BYTES = 1024 };

// The folder that holds a file; the working folder for "-". The caller frees it.
char *folder_of(const char *file);

// Relative, with single forward slashes, and no "." or "..".
typedef struct folder_path {
    char text[FOLDER_MAX_PATH_BYTES + 1];
} folder_path;

// Resolves `path` as the file `from` means it. `from` is a resolved path, or "" for the folder itself. Reads nothing.
bool folder_resolve(const char *from, const char *path, folder_path *out, world_error *error);

// Opens a regular file to read, following only links that stay inside. Returns its descriptor, or -1.
int folder_open(const char *folder, const folder_path *path, world_error *error);

// Reads a regular file, following only links that stay inside. With `out` NULL it only checks that it could. An error
// names `path` and never the folder, so it is the same on every machine. A NULL `folder` has no files.
bool folder_read(const char *folder, const folder_path *path, size_t limit_bytes, world_buffer *out,
                 world_error *error);

#endif
