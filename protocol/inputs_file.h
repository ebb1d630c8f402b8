// Inputs files: a request per line, with the tick that it is part of.

#ifndef PROTOCOL_INPUTS_FILE_H
#define PROTOCOL_INPUTS_FILE_H

#include <world/command.h>

#include "base/arena.h"
#include "base/array.h"

typedef struct inputs_file_entry {
    uint64_t tick;
    size_t line;
    world_request request;
} inputs_file_entry;

// A zeroed one is empty.
typedef struct inputs_file {
    ARRAY(inputs_file_entry) entries; // by tick, and within a tick by line
    arena memory;
} inputs_file;

// Every method must be a command of `w`; parameters are checked when they run. Free `inputs` either way.
bool inputs_file_read(const char *path, world *w, inputs_file *inputs, world_error *error);
void inputs_file_free(inputs_file *inputs);

// Writes what a line holds.
void inputs_file_describe(uint64_t tick, const world_request *input, world_writer *writer);

#endif
