// The folder in which a daemon keeps its recordings:
//
//     daemon.lock           held while a daemon uses the folder
//     main/000001.replay    a folder for each world, and a file for each start and each rollover
//     main/latest           a link to the one that was last recorded into
//     main/world.json       its manifest

#ifndef SERVER_DATA_FOLDER_H
#define SERVER_DATA_FOLDER_H

#include <world/buffer.h>
#include <world/error.h>

#include "base/array.h"

// A zeroed one is closed.
typedef struct data_folder {
    char *path; // absolute
    int lock;
} data_folder;

// Makes it if it is missing. Fails if another daemon has it.
bool data_folder_open(data_folder *folder, const char *path, world_error *error);
void data_folder_close(data_folder *folder);

typedef struct data_folder_name {
    uint64_t number;
    char text[32];
} data_folder_name;

typedef ARRAY(data_folder_name) data_folder_names;

bool data_folder_names_recording(const char *file_name);

// The files of a world's recordings, oldest first. The caller frees the array.
data_folder_names data_folder_recordings(const data_folder *folder, const char *world_name);

// Makes the world's folder, and returns a path in it that sorts after all its recordings. The caller frees the path.
char *data_folder_next(const data_folder *folder, const char *world_name, world_error *error);

void data_folder_remove_if_empty(const data_folder *folder, const char *world_name);

// NULL if the world has no recording. The caller frees the path.
char *data_folder_latest(const data_folder *folder, const char *world_name);

// `recording` is an absolute path, in the folder or not.
void data_folder_set_latest(const data_folder *folder, const char *world_name, const char *recording);

// The caller frees it.
char *data_folder_path(const data_folder *folder, const char *world_name, const char *file_name);

// Writes a file in a world's folder, wholly or not at all, and syncs it.
bool data_folder_replace(const data_folder *folder, const char *world_name, const char *file_name,
                         const world_buffer *contents, world_error *error);

// Visits the name of every folder in it, in no order.
void data_folder_each_world(const data_folder *folder, void (*visit)(const char *name, void *context), void *context);

// The absolute path of something that exists, which the caller frees; otherwise NULL.
char *data_folder_resolve(const char *path);

#endif
