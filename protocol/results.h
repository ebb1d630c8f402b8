// The JSON that a run leaves in files: the state, the events, and the closing line.
//
// Nothing here reports a failed write; whoever owns the stream asks it with ferror.

#ifndef PROTOCOL_RESULTS_H
#define PROTOCOL_RESULTS_H

#include <stdio.h>
#include <world/world.h>

// A stream, with the memory that its lines are built in.
typedef struct results_stream {
    FILE *file;
    world_writer value;
    world_buffer text;
} results_stream;

// Writes what `value` holds as a line, and clears it.
void results_write_line(results_stream *out);

// Into an open object: the members of a line of an events file, which are also the params of a notification.
void results_describe_event(const world_event *event, world_writer *writer);

void results_write_event(results_stream *out, const world_event *event);

// One line, streamed an entity at a time.
void results_write_state(results_stream *out, world *w);

void results_write_closing_line(FILE *out, world *w);

// Leaves the file open.
void results_stream_free(results_stream *out);

#endif
