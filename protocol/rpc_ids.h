// The ids of a message's requests, as JSON text. One that a double would alter, such as a 64-bit one, is given back as
// it was typed. A zeroed set is empty.

#ifndef PROTOCOL_RPC_IDS_H
#define PROTOCOL_RPC_IDS_H

#include <world/value.h>

#include "base/array.h"

typedef struct rpc_ids {
    world_buffer printed;
    world_buffer spellings;
    ARRAY(size_t) spelling_of_index; // one more than an offset into those, or 0
} rpc_ids;

// `message` is what the text parsed to: a request, or an array of them. No pointer into either is kept.
void rpc_ids_read(rpc_ids *ids, world_value message, const char *text, size_t size);

// `id` is that of the request with this index. The text lasts until the next call.
const char *rpc_ids_spell(rpc_ids *ids, size_t index, world_value id);

void rpc_ids_free(rpc_ids *ids);

#endif
