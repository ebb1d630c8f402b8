// Reads a user's file that has one item a line.

#ifndef PROTOCOL_LINE_FILE_H
#define PROTOCOL_LINE_FILE_H

#include <world/error.h>

// The text ends with a NUL, and has no space at either end other than its indentation. Lines count from 1.
// On failure, the message is to be without file and line, or else begin with "line 1, " as a parser's does.
typedef bool line_file_function(const char *text, size_t size, size_t line, void *context, world_error *error);

// Hands over each line that is not blank, until one fails. An error names the file and the line.
bool line_file_read(const char *path, line_file_function *each, void *context, world_error *error);

#endif
