// What `worldd check` says of each file: to people, as JSON, and as JUnit XML.

#ifndef SERVER_OFFLINE_CHECK_REPORT_H
#define SERVER_OFFLINE_CHECK_REPORT_H

#include <stdio.h>
#include <world/check.h>

typedef struct checked_file {
    const char *path;
    double seconds; // that checking it took
    world_check_result result;
} checked_file;

void check_report_text(const checked_file *file, FILE *out);

// One line.
void check_report_json(const checked_file *file, FILE *out);

void check_report_junit(const checked_file *files, size_t count, world_buffer *out);

#endif
