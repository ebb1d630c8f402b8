// What the commands that read a recording say about one that its writer did not finish.

#ifndef SERVER_ENDING_H
#define SERVER_ENDING_H

#include <world/recording.h>

void ending_warn(const char *path, const world_replay_info *info);

// Once a step has found the end: says if inputs follow the last tick.
void ending_note_unsealed(const char *path, const world_replay_info *info);

#endif
