// Hashes files: a line `TICK HASH` for each tick.

#ifndef PROTOCOL_HASHES_FILE_H
#define PROTOCOL_HASHES_FILE_H

#include <stdio.h>
#include <world/error.h>

#include "base/array.h"

typedef struct hashes_file_entry {
    uint64_t tick, hash;
} hashes_file_entry;

typedef ARRAY(hashes_file_entry) hashes_file;

// Ticks may be left out, but they must rise, and there must be one. The caller frees `hashes` either way.
bool hashes_file_read(const char *path, hashes_file *hashes, world_error *error);

void hashes_file_write_line(FILE *out, uint64_t tick, uint64_t hash);

#endif
