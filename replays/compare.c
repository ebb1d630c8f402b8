#include "replays/compare.h"

#include "replays/replay.h"

typedef struct cursor {
    world_replay *replay;
    uint64_t offset, tick, hash;
    world_writer inputs; // an array: those of `tick`
} cursor;

static void describe_input(const world_request *input, world_writer *writer)
{
    world_write_object(writer, NULL);
    world_write_text(writer, "method", input->method);
    world_write_value(writer, "params", input->params);
    if (input->player != NULL) {
        world_write_text(writer, "player", input->player);
    }
    if (input->role != WORLD_ADMIN) {
        world_write_text(writer, "role", input->role == WORLD_PLAYER ? "player" : "spectator");
    }
    world_write_end(writer);
}

// Reads up to the next seal, or to the end of the file.
static bool read_tick(cursor *at, world_error *error)
{
    world_writer_clear(&at->inputs);
    world_write_array(&at->inputs, NULL);
    record found = {0};
    while (found.kind != RECORD_SEAL && at->offset < at->replay->end_offset) {
        if (!source_record(&at->replay->file, at->offset, &found, error)) {
            return world_error_at(error, "%s", at->replay->name);
        }
        at->offset = found.next_offset;
        world_request input = {0};
        while (found.kind == RECORD_INPUTS && found.payload.at < found.payload.end &&
               format_take_input(&found.payload, &input)) {
            describe_input(&input, &at->inputs);
        }
    }
    world_write_end(&at->inputs);
    at->hash = found.kind == RECORD_SEAL ? bytes_take_u64(&found.payload) : at->hash;
    at->tick++;
    return true;
}

static bool move_to(cursor *at, uint64_t tick, world_error *error)
{
    format_keyframe keyframe;
    if (!replay_find_keyframe(at->replay, tick, &keyframe, error)) {
        return world_error_at(error, "%s", at->replay->name);
    }
    at->offset = keyframe.read_on;
    at->tick = keyframe.tick;
    at->hash = keyframe.hash;
    bool read = true;
    while (read && at->tick < tick) {
        read = read_tick(at, error);
    }
    return read;
}

static void compare_inputs(comparison *result, const cursor *sides)
{
    world_item a = world_value_first(world_writer_value(&sides[0].inputs));
    world_item b = world_value_first(world_writer_value(&sides[1].inputs));
    size_t index = 0;
    for (; a.value.bytes != NULL && world_value_equal(a.value, b.value); index++) {
        world_value_next(&a);
        world_value_next(&b);
    }
    if (!result->inputs_differ && (a.value.bytes != NULL || b.value.bytes != NULL)) {
        result->inputs_differ = true;
        result->input_tick = sides[0].tick;
        result->input_index = index;
        world_write_value(&result->inputs[0], NULL, a.value);
        world_write_value(&result->inputs[1], NULL, b.value);
    }
}

static bool compare_ticks(comparison *result, cursor *sides, world_error *error)
{
    if (!move_to(&sides[0], result->first_tick, error) || !move_to(&sides[1], result->first_tick, error)) {
        return false;
    }
    // Inputs after the last tick count too, unless they are the beginning of a tick that the other side has.
    uint64_t end = result->last_tick + (sides[0].replay->info.last_tick == sides[1].replay->info.last_tick);
    while (sides[0].hash == sides[1].hash && sides[0].tick < end) {
        if (!read_tick(&sides[0], error) || !read_tick(&sides[1], error)) {
            return false;
        }
        compare_inputs(result, sides);
    }
    result->hashes_differ = sides[0].hash != sides[1].hash;
    result->hash_tick = sides[0].tick;
    result->hashes[0] = sides[0].hash;
    result->hashes[1] = sides[1].hash;
    return true;
}

bool comparison_make(comparison *result, world_replay *a, world_replay *b, world_error *error)
{
    *result = (comparison){
        .first_tick = a->info.first_tick > b->info.first_tick ? a->info.first_tick : b->info.first_tick,
        .last_tick = a->info.last_tick < b->info.last_tick ? a->info.last_tick : b->info.last_tick,
    };
    cursor sides[] = {{.replay = a}, {.replay = b}};
    bool compared = world_replay_scan(a, NULL, NULL, error) && world_replay_scan(b, NULL, NULL, error) &&
                    (result->first_tick > result->last_tick || compare_ticks(result, sides, error));
    world_writer_free(&sides[0].inputs);
    world_writer_free(&sides[1].inputs);
    return compared;
}

void comparison_free(comparison *result)
{
    world_writer_free(&result->inputs[0]);
    world_writer_free(&result->inputs[1]);
}
