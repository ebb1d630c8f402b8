// Who started each timer. What a timer does was decided then, and often by other code than the code that it calls.

#ifndef SERVER_HISTORY_ORIGINS_H
#define SERVER_HISTORY_ORIGINS_H

#include "server/offline/history/causes.h"

typedef ARRAY(cause_origin) origin_list; // by the timer's slot

// `causes` are running, and have their labels.
void origins_note(origin_list *self, world_id timer, uint64_t tick, const cause_stack *causes);

// NULL for a timer whose start was not noted. It lasts until the next note.
const cause_origin *origins_find(const origin_list *self, world_id timer);

void origins_free(origin_list *self);

#endif
