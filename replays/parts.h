// A folder of numbered recordings, in which a part's header names the part that it continues.

#ifndef REPLAYS_PARTS_H
#define REPLAYS_PARTS_H

#include <world/recording.h>

// The header's `previous`. The number is 0 if it has none.
typedef struct parts_link {
    uint64_t number, salt;
    uint64_t end;                 // the offset at which that part hands over
    uint64_t keyframe, keyframes; // the offset of its last, and how many it has
} parts_link;

void parts_write_link(world_writer *header, const parts_link *link);
parts_link parts_read_link(world_value header);

// Hashes and salts, which a number cannot hold.
void parts_write_word(world_writer *header, const char *key, uint64_t word);
bool parts_read_word(world_value object, const char *key, uint64_t *word);

// The header's `setAside`: how many parts in a row, up to this one, began by leaving out inputs at its first tick.
uint64_t parts_set_aside_count(world_value header);

// 0 unless the last name in the path is that of a part.
uint64_t parts_number(const char *path);
uint64_t parts_highest_number(const char *folder);

bool parts_is_folder(const char *path);

// The caller frees these. The latest is the one last recorded into, or NULL if there is none.
char *parts_path(const char *folder, uint64_t number);
char *parts_latest(const char *folder);

// Makes a replay of a folder's latest part into one of all the parts that lead up to it.
bool parts_join(world_replay *replay, const char *folder, world_error *error);

// Removes the parts that lead up to the latest, but for the newest `kept` and those that hold inputs set aside.
bool parts_prune(const char *folder, uint64_t kept, world_error *error);

#endif
