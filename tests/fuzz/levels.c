// A level in any format is read, loaded, played and exported.

#include <world/level_file.h>

#include "protocol/levels/format.h"
#include "tests/fuzz/fuzz.h"

#define FOLDER SOURCE_ROOT "/replays/golden/sources"

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    return fuzz_mutate_json(bytes, size, room, seed);
}

static void load_and_play(world_value level)
{
    world *w = fuzz_world();
    if (world_load_level(w, level)) {
        world_deliver_loads(w, FOLDER, &(uint64_t){0});
        fuzz_play(w);
        world_writer exported = {0};
        world_export_level(w, FOLDER, &exported);
        world_writer_free(&exported);
    }
    world_destroy(w);
}

void fuzz_one(const uint8_t *bytes, size_t size)
{
    world_buffer file = {0};
    world_buffer warnings = {0};
    world_writer level = {0};
    world_error error;
    world_buffer_append(&file, bytes, size);
    level_source source = {.name = "level", .folder = FOLDER, .path = "", .warnings = &warnings};
    if (level_read(source, &file, &level, &error)) {
        load_and_play(world_writer_value(&level));
    }
    world_writer_free(&level);
    world_buffer_free(&warnings);
}
