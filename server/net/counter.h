// A number that one thread changes and any may read. Having one writer, it needs no locked instruction.

#ifndef SERVER_COUNTER_H
#define SERVER_COUNTER_H

#include <stdatomic.h>
#include <stdint.h>

typedef _Atomic uint64_t counter;

static inline uint64_t counter_read(const counter *self)
{
    return atomic_load_explicit(self, memory_order_relaxed);
}

static inline void counter_set(counter *self, uint64_t value)
{
    atomic_store_explicit(self, value, memory_order_relaxed);
}

static inline void counter_add(counter *self, uint64_t amount)
{
    counter_set(self, counter_read(self) + amount);
}

#endif
