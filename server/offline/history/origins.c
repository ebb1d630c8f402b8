#include "server/offline/history/origins.h"

void origins_note(origin_list *self, world_id timer, uint64_t tick, const cause_stack *causes)
{
    array_extend(self, id_slot(timer) + 1);
    cause_origin *origin = &self->items[id_slot(timer)];
    origin->timer = timer;
    origin->tick = tick;
    origin->text.size = 0;
    world_writer_clear(&origin->cause);
    causes_print(causes, &origin->text);
    causes_write(causes, NULL, &origin->cause);
}

const cause_origin *origins_find(const origin_list *self, world_id timer)
{
    bool is_known = timer != 0 && id_slot(timer) < self->count && self->items[id_slot(timer)].timer == timer;
    return is_known ? &self->items[id_slot(timer)] : NULL;
}

void origins_free(origin_list *self)
{
    ARRAY_EACH(self, origin) {
        world_buffer_free(&origin->text);
        world_writer_free(&origin->cause);
    }
    array_free(self);
}
