// Work that must not hold a loop. `run` is called on another thread, and then `finish` on the loop.

#ifndef SERVER_POOL_H
#define SERVER_POOL_H

#include <uv.h>

typedef void pool_step(void *context);

// `run` gets a thread that ends with it. An allocator keeps a heap and a cache for each thread that lives on, and those
// of a whole pool would go on filling for hours.
void pool_work(uv_loop_t *loop, pool_step *run, pool_step *finish, void *context);

// For what only waits and allocates nothing, such as a sync, and so needs no new thread.
void pool_wait(uv_loop_t *loop, pool_step *run, pool_step *finish, void *context);

#endif
