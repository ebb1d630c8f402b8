// The inspector's page, as scripts/embed-inspector writes it.

#ifndef SERVER_INSPECTOR_FILES_H
#define SERVER_INSPECTOR_FILES_H

#include <stddef.h>

typedef struct inspector_file {
    const char *name;
    size_t size_bytes;
    const char *bytes;
} inspector_file;

// Ends with one that has no name. In a build without the inspector, that is all.
extern const inspector_file inspector_files[];

#endif
