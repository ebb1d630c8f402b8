// A plug-in whose commands hold their thread until the named pipe "gate" has been opened for writing.

#include <stdio.h>
#include <world/plugin.h>

static bool stall(world *w, const world_invocation *call)
{
    FILE *gate = fopen("gate", "r");
    return gate != NULL && fclose(gate) == 0;
}

static bool install(world *w, void *context)
{
    return world_register_command(w, &(world_command_def){.name = "stall", .run = stall}) &&
           world_register_command(w, &(world_command_def){.name = "stallAndWrite", .writes = true, .run = stall});
}

WORLD_PLUGIN(.name = "staller", .install = install);
