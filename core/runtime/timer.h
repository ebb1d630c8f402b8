// The `timers` service.

#ifndef RUNTIME_TIMER_H
#define RUNTIME_TIMER_H

#include "runtime/runtime.h"

extern const runtime_module timer_module;

#endif
