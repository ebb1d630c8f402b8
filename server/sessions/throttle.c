// Two leaky buckets, each kept as the time at which it will be empty.

#include "server/sessions/throttle.h"

#include <stdbool.h>

static bool pour(uint64_t *empty_at_ms, uint64_t amount, uint64_t per_second, uint64_t capacity, uint64_t now_ms)
{
    uint64_t until_ms = (*empty_at_ms > now_ms ? *empty_at_ms : now_ms) + amount * 1000 / per_second;
    bool fits = until_ms - now_ms <= capacity * 1000 / per_second;
    if (fits) {
        *empty_at_ms = until_ms;
    }
    return fits;
}

throttle_verdict throttle_charge(throttle *limit, unsigned points, uint64_t now_ms)
{
    if (pour(&limit->spent_until_ms, points, THROTTLE_PER_SECOND, THROTTLE_BURST, now_ms)) {
        return THROTTLE_ALLOW;
    }
    bool is_borne = pour(&limit->blamed_until_ms, 1, THROTTLE_FORGIVEN_PER_SECOND, THROTTLE_MAX_REFUSALS, now_ms);
    return is_borne ? THROTTLE_REFUSE : THROTTLE_DROP;
}
