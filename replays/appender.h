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
void appender_sync_folder(const char *path);

#endif
