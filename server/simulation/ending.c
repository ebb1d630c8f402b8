#include "server/simulation/ending.h"

#include <inttypes.h>

#include "protocol/file.h"
#include "server/cli/cli.h"

void ending_warn(const char *path, const world_replay_info *info)
{
    if (info->lacks_earlier_parts) {
        cli_note("%s: begins at tick %" PRIu64 ", since the part before that is no longer there", file_name(path),
                 info->first_tick);
    }
    if (info->torn_bytes > 0) {
        cli_warn("%s: ignoring a torn tail of %" PRIu64 " bytes at byte %" PRIu64 "; the last whole tick is %" PRIu64,
                 file_name(path), info->torn_bytes, info->size_bytes, info->last_tick);
    } else if (!info->closed) {
        cli_warn("%s: was not closed: it is still being written, or was cut short at byte %" PRIu64
                 "; the last whole tick is %" PRIu64,
                 file_name(path), info->size_bytes, info->last_tick);
    }
}

void ending_note_unsealed(const char *path, const world_replay_info *info)
{
    if (info->unsealed_inputs > 0) {
        cli_note("%s: inputs follow the last tick and are left out here; `serve --resume` applies them, and "
                 "`info --inputs` lists them",
                 file_name(path));
    }
}
