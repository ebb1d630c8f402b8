// A replay has one place of its own. Each playhead lends it another for the length of a call.

#include "replays/playhead.h"

#include "replays/replay.h"

void replay_set_detour(world_replay *replay, const replay_detour *detour)
{
    replay->detour = *detour;
}

uint64_t replay_last_compared_tick(const world_replay *replay)
{
    return replay->detour.begin != NULL ? replay->detour.tick : replay->info.last_tick;
}

const char *replay_name(const world_replay *replay)
{
    return replay->name;
}

static world_replay_status take_place(playhead *head, world_replay_status status)
{
    head->tick = head->replay->tick;
    head->offset = head->replay->offset;
    return status;
}

world_replay_status playhead_approach(playhead *head, uint64_t tick, world_error *error)
{
    world_replay *replay = head->replay;
    uint64_t last_usable = head->world != NULL ? replay_last_compared_tick(replay) : tick;
    format_keyframe keyframe;
    if (!replay_find_keyframe(replay, tick < last_usable ? tick : last_usable, &keyframe, error)) {
        world_error_at(error, "%s", replay->name);
        return WORLD_REPLAY_FAILED;
    }
    if (head->offset != 0 && head->tick >= keyframe.tick && head->tick <= tick) {
        return WORLD_REPLAY_OK;
    }
    if (head->world != NULL) {
        return take_place(head, world_replay_seek(replay, head->world, keyframe.tick, error));
    }
    head->tick = keyframe.tick;
    head->offset = keyframe.read_on;
    return WORLD_REPLAY_OK;
}

world_replay_status playhead_step(playhead *head, world_error *error)
{
    head->replay->tick = head->tick;
    head->replay->offset = head->offset;
    return take_place(head, world_replay_step(head->replay, head->world, error));
}

bool playhead_skim(playhead *head, world_input_function *each, void *context, world_error *error)
{
    uint64_t offset = head->offset;
    head->offset = 0;
    for (record found = {0}; found.kind != RECORD_SEAL; offset = found.next_offset) {
        if (!source_record(&head->replay->file, offset, &found, error)) {
            return world_error_at(error, "%s", head->replay->name);
        }
        world_request input = {0};
        while (each != NULL && found.kind == RECORD_INPUTS && found.payload.at < found.payload.end) {
            if (!replay_take_input(&found, &input, error)) {
                return world_error_at(error, "%s", head->replay->name);
            }
            each(head->tick + 1, &input, context);
        }
    }
    head->offset = offset;
    head->tick++;
    return true;
}

bool playhead_join(playhead *head, const playhead *leader, world_error *error)
{
    world_snapshot *snapshot = world_snapshot_take(leader->world);
    bool joined = snapshot != NULL && world_restore(head->world, snapshot);
    if (joined) {
        head->tick = leader->tick;
        head->offset = leader->offset;
    } else {
        *error = *world_last_error(snapshot != NULL ? head->world : leader->world);
    }
    world_snapshot_release(snapshot);
    return joined;
}
