// The rate limit on everyone but admins. A zeroed throttle has its whole allowance.

#ifndef SERVER_THROTTLE_H
#define SERVER_THROTTLE_H

#include <stdint.h>

// In points. What a request costs is its caller's to say.
enum {
    THROTTLE_PER_SECOND = 200,
    THROTTLE_BURST = 400,
};

// In requests that were refused.
enum {
    THROTTLE_FORGIVEN_PER_SECOND = 50,
    THROTTLE_MAX_REFUSALS = 1000,
};

typedef struct throttle {
    uint64_t spent_until_ms, blamed_until_ms; // when each debt will have been paid off
} throttle;

typedef enum throttle_verdict { THROTTLE_ALLOW, THROTTLE_REFUSE, THROTTLE_DROP } throttle_verdict;

throttle_verdict throttle_charge(throttle *limit, unsigned points, uint64_t now_ms);

#endif
