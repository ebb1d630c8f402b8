// Ready-made sinks for the log. The context of each is a FILE *:
//
//     world_add_sink(w, &(world_sink_def){.write = world_log_as_text, .context = stderr});
//
// Each writes and flushes exactly one line. Control characters are escaped, so no message can forge another.

#ifndef WORLD_LOG_FILE_H
#define WORLD_LOG_FILE_H

#include <world/log.h>

// warning: tick 31: door: it is stuck
WORLD_API void world_log_as_text(const world_log_line *line, void *file);

// {"tick":31,"level":"warning","scope":"door","message":"it is stuck"}
WORLD_API void world_log_as_json(const world_log_line *line, void *file);

#endif
