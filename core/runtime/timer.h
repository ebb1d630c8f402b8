// The `timers` service.

#ifndef RUNTIME_TIMER_H
#define RUNTIME_TIMER_H

#include "runtime/runtime.h"

extern const runtime_module timer_module;

// For a debugger: `started` is told of each new timer, and must only read. NULL removes it.
typedef void timer_observer(world *w, world_id timer, void *context);
void timer_observe(world *w, timer_observer *started, void *context);

// The timer whose handler or event is running, or 0.
world_id timer_firing(const world *w);

#endif
