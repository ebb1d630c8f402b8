// Whether an entity or one of its ancestors is hidden, by whatever rule. Asking about every link of a long chain takes
// linear time, since a long climb keeps the answer for all that it passes.

#ifndef SCENE_SIGHT_H
#define SCENE_SIGHT_H

#include <world/schema.h>

#include "base/bits.h"

struct scene;

// A cache, as of the clock `seen`. A zeroed one is empty.
typedef struct sight {
    bitset shown, hidden;
    uint64_t seen;
} sight;

typedef struct sight_rule {
    bool (*hides)(const void *context, size_t slot);
    const void *context;
    const world_schema *reads[2]; // the components whose first field it depends on; the second may be NULL
} sight_rule;

bool sight_reaches(sight *cache, struct scene *objects, const sight_rule *rule, size_t slot);

// For when the rule itself has changed.
void sight_forget(sight *cache);

void sight_free(sight *cache);

#endif
