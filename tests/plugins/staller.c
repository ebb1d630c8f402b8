// A plug-in whose commands hold their thread until the named pipe "gate" has been opened for writing, and closed.

#include <stdio.h>
#include <world/plugin.h>

static bool stall(world *w, const world_invocation *call)
{
    FILE *gate = fopen("gate", "r");
    if (gate == NULL) {
        return false;
    }
    bool was_empty = fgetc(gate) == EOF;
    return fclose(gate) == 0 && was_empty;
}

static bool install(world *w, void *context)
{
    return world_register_command(w, &(world_command_def){.name = "stall", .run = stall}) &&
           world_register_command(w, &(world_command_def){.name = "stallAndWrite", .writes = true, .run = stall});
}

WORLD_PLUGIN(.name = "staller", .install = install);
