#include "store/spares.h"

#include <stdatomic.h>

#include "base/memory.h"

enum { MOST_SPARES = 2048 }; // at most 2 MiB of pages

struct spares {
    atomic_size_t references;
    _Atomic(spare_list *) kept;
};

spares *spares_create(void)
{
    spares *self = memory_allocate(sizeof *self);
    atomic_init(&self->references, 1);
    atomic_init(&self->kept, NULL);
    return self;
}

spares *spares_retain(spares *self)
{
    if (self != NULL) {
        atomic_fetch_add_explicit(&self->references, 1, memory_order_relaxed);
    }
    return self;
}

void spares_release(spares *self)
{
    if (self != NULL && atomic_fetch_sub_explicit(&self->references, 1, memory_order_acq_rel) == 1) {
        spare_list unused = spares_take(self);
        spare_list_free(&unused, 0);
        free(self);
    }
}

static spare_list exchange(spares *self, spare_list *boxed)
{
    boxed = atomic_exchange_explicit(&self->kept, boxed, memory_order_acq_rel);
    spare_list list = boxed != NULL ? *boxed : (spare_list){0};
    free(boxed);
    return list;
}

void spares_keep(spares *self, spare_list *list)
{
    if (self != NULL && list->count > 0) {
        spare_list *boxed = memory_allocate(sizeof *boxed);
        *boxed = *list;
        *list = exchange(self, boxed);
    }
    spare_list_free(list, 0);
}

spare_list spares_take(spares *self)
{
    return exchange(self, NULL);
}

void spare_list_add(spare_list *list, void *memory)
{
    if (list->count < MOST_SPARES) {
        array_push(list, memory);
    } else {
        free(memory);
    }
}

void spare_list_free(spare_list *list, size_t used)
{
    for (size_t i = used; i < list->count; i++) {
        free(list->items[i]);
    }
    array_free(list);
}
