// The files that one command reads and writes, checked against each other before any is changed.
//
// An output is never one of the inputs or another output, under any name, and is a recording only with --force.

#ifndef SERVER_OFFLINE_FILES_H
#define SERVER_OFFLINE_FILES_H

#include "server/cli/cli.h"

extern const cli_option files_options[];

typedef struct files_entry {
    const char *label; // such as "--state" or "LEVEL"
    const char *path;  // NULL if it was not given
    bool written;
} files_entry;

// Two outputs that do not exist yet cannot be told to be the same, so with several, call it after files_open.
bool files_check(const cli_call *call, const files_entry *entries, size_t count, world_error *error);

// Creates an output, but leaves what it holds until files_empty. A path of NULL gives no file, and "-" standard output.
bool files_open(const char *path, FILE **file, world_error *error);

// These take what files_open gave. Closing fails if any write did.
bool files_empty(const char *path, FILE *file, world_error *error);
bool files_close(const char *path, FILE *file, world_error *error);

// Writes a whole output. A file is written beside its place and then renamed, so a failure leaves the old one as it
// was.
bool files_replace(const char *path, const world_buffer *bytes, world_error *error);

bool files_is_standard(const char *path);

#endif
