// A plug-in that crashes: in the command `crash`, and in any step that finds an entity at an x of 1 or more.

#include <stdlib.h>
#include <world/plugin.h>

static bool crash(world *w, const world_invocation *call)
{
    abort();
}

static void burn(world *w, world_batch *batch)
{
    const world_vec3 *positions = world_batch_read(batch, 0);
    WORLD_EACH(batch, slot) {
        if (positions[slot].x >= 1) {
            abort();
        }
    }
}

static bool install(world *w, void *context)
{
    return world_register_command(w, &(world_command_def){.name = "crash", .writes = true, .run = crash}) &&
           world_register_system(
               w, &(world_system_def){.name = "burn", .query.properties = {"transform.position"}, .each = burn});
}

WORLD_PLUGIN(.name = "fatal", .install = install);
