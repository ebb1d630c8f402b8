// The functions that a plug-in takes from the C library and that may give other results on another run or machine.

#ifndef REPLAYS_CHECK_IMPORTS_H
#define REPLAYS_CHECK_IMPORTS_H

#include <world/buffer.h>

// Appends a line for each kind that the library imports, and returns whether one of them is a clock. It reads the file
// without loading it, and says nothing of one that is no 64-bit ELF library with a table of sections.
bool imports_warn(const char *path, world_buffer *lines);

#endif
