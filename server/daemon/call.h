// A request whose method has been looked up, on its way to being answered.

#ifndef SERVER_CALL_H
#define SERVER_CALL_H

#include <world/command.h>

#include "protocol/rpc.h"

typedef struct call {
    struct caller *from;
    rpc_envelope envelope;
    const char *refusal;              // the outcome, if it is already known to fail
    const struct host_method *method; // NULL for a world command
    world_request request;
    bool writes;
    bool has_prepare_step;
    bool numbered; // it came with a `seq`
} call;

#endif
