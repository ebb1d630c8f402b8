// The file under a recorder: locked against other writers, and holding only whole records even when a write fails.

#ifndef REPLAYS_APPENDER_H
#define REPLAYS_APPENDER_H

#include "replays/format.h"

typedef enum appender_mode { APPENDER_CREATE, APPENDER_OVERWRITE, APPENDER_CONTINUE } appender_mode;

typedef struct appender {
    int descriptor;
    bool regular; // not a pipe or a device, so it can be synced and shortened
    bool broken;  // the file can no longer be trusted to match what was written to it
    uint64_t salt;
    uint64_t size_bytes;  // written
    world_buffer pending; // records that follow those
} appender;

// Close it even if this fails.
bool appender_open(appender *file, const char *path, appender_mode mode, world_error *error);
void appender_close(appender *file);

// A file that is to have that path once it is whole. What is pending, and the salt, stay. Publishing renames it and
// syncs the folder, and leaves no file if it fails.
bool appender_open_draft(appender *file, const char *path, world_error *error);
bool appender_publish(const char *path, world_error *error);
void appender_discard_draft(const char *path);

bool appender_draw_salt(appender *file, world_error *error);

// Whether there is room to go on: writes some zeroes, which is what a torn tail may hold, and cuts them off again.
bool appender_probe(appender *file, world_error *error);

// Where the next record will begin.
uint64_t appender_offset(const appender *file);

void appender_add(appender *file, record_kind kind, const void *payload, size_t size);

// Writes what is pending, with one call if the system allows. On failure all of it stays pending.
bool appender_write(appender *file, world_error *error);

// Drops the pending records from `offset` on.
void appender_take_back(appender *file, uint64_t offset);

bool appender_cut(appender *file, uint64_t size_bytes, world_error *error);

// Reads only what opening set, so another thread may call it while records are written.
bool appender_sync(const appender *file, world_error *error);

// Makes a new file's name survive a power cut, where the file system can.
bool appender_sync_folder(const char *path);

#endif
