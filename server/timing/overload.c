#include "server/timing/overload.h"

static const uint64_t SPELL_NS = 5000000000;
static const uint64_t QUIET_NS = 60000000000;

uint64_t overload_note_skip(overload *self, uint64_t ticks, uint32_t rate, uint64_t now_ns)
{
    uint64_t untold = ticks + (overload_is_present(self, now_ns) ? self->untold_ticks : 0);
    bool tells = untold >= rate && now_ns >= self->quiet_until_ns;
    self->skipped_ticks += ticks;
    self->untold_ticks = tells ? 0 : untold;
    self->lasts_until_ns = now_ns + SPELL_NS;
    if (tells) {
        self->quiet_until_ns = now_ns + QUIET_NS;
    }
    return tells ? untold : 0;
}

bool overload_is_present(const overload *self, uint64_t now_ns)
{
    return now_ns < self->lasts_until_ns;
}
