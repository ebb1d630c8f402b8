// Subscriptions, as the event bus sees them.

#ifndef RUNTIME_SUBSCRIPTION_H
#define RUNTIME_SUBSCRIPTION_H

#include "runtime/callback.h"

extern const runtime_module subscription_module;

// Whether any matches the name. If `found` is not NULL, they are all added to it.
bool subscriptions_match(world *w, const char *name, callback_turns *found);

// Runs those that are still there, in order of creation.
void subscriptions_tell(world *w, callback_turns *found, const world_event *event);

#endif
