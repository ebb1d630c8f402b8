// The parts of a line of the log, for those who write one elsewhere.

#ifndef PROTOCOL_LOG_FILE_H
#define PROTOCOL_LOG_FILE_H

#include <stdio.h>
#include <world/log_file.h>
#include <world/value.h>

// Into an open object: every member but `tick`.
void log_file_describe(const world_log_line *line, world_writer *writer);

// Each writes one line, in which nothing can start another or steer a terminal. The text is mended in place.
void log_file_write_text(FILE *file, world_buffer *text);
void log_file_write_json(FILE *file, world_value value);

#endif
