// Importers write canonical values, with sorted keys and no floats, since the core would otherwise rewrite the level.

#include "protocol/import/source.h"

void level_write_floats(world_writer *out, const char *key, const float *numbers, size_t count)
{
    world_write_array(out, key);
    for (size_t i = 0; i < count; i++) {
        world_write_number(out, NULL, numbers[i]);
    }
    world_write_end(out);
}

static void write_unless_usual(world_writer *out, const char *key, const float *lanes, const float *usual, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (lanes[i] != usual[i]) {
            level_write_floats(out, key, lanes, count);
            return;
        }
    }
}

void level_write_pose(world_writer *out, const level_pose *pose)
{
    static const level_pose usual = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
    write_unless_usual(out, "position", pose->position, usual.position, 3);
    write_unless_usual(out, "rotation", pose->rotation, usual.rotation, 4);
    write_unless_usual(out, "scale", pose->scale, usual.scale, 3);
}
