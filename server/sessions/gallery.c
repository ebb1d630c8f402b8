#include "server/sessions/gallery.h"

#include "base/memory.h"
#include "base/text.h"

static void free_spectator(spectator *gone)
{
    free(gone->name);
    free(gone);
}

static void forget_those_who_owe_nothing(gallery *self, uint64_t now_ms)
{
    size_t kept = 0;
    ARRAY_EACH(&self->all, each) {
        if ((*each)->connections == 0 && (*each)->throttle.spent_until_ms <= now_ms) {
            free_spectator(*each);
        } else {
            self->all.items[kept++] = *each;
        }
    }
    self->all.count = kept;
}

static spectator *find_or_add(gallery *self, const char *name)
{
    ARRAY_EACH(&self->all, each) {
        if (text_equal((*each)->name, name)) {
            return *each;
        }
    }
    spectator *added = memory_allocate(sizeof *added);
    *added = (spectator){.name = memory_copy_text(name)};
    array_push(&self->all, added);
    return added;
}

spectator *gallery_enter(gallery *self, const char *name, unsigned points, uint64_t now_ms, world_error *error)
{
    forget_those_who_owe_nothing(self, now_ms);
    spectator *comer = find_or_add(self, name);
    if (comer->connections == GALLERY_MAX_CONNECTIONS_EACH) {
        world_error_set(error, WORLD_LIMIT, "one name may watch a world on %d connections at most",
                        GALLERY_MAX_CONNECTIONS_EACH);
        return NULL;
    }
    if (throttle_charge(&comer->throttle, points, now_ms) != THROTTLE_ALLOW) {
        world_error_set(error, WORLD_LIMIT, "this spectator has sent too much, or come back too often; wait a second");
        return NULL;
    }
    comer->connections++;
    return comer;
}

void gallery_leave(spectator *leaver)
{
    if (leaver != NULL) {
        leaver->connections--;
    }
}

void gallery_free(gallery *self)
{
    ARRAY_EACH(&self->all, each) {
        free_spectator(*each);
    }
    array_free(&self->all);
}
