// What a tool call is answered with. A refusal is a result too, so that the agent reads it and can try something else.

#ifndef SERVER_MCP_OUTCOMES_H
#define SERVER_MCP_OUTCOMES_H

#include <world/value.h>

enum { OUTCOME_MAX_READ_BYTES = 1 << 20 };

// A result that is too large is refused only if `only_reads`, since a write has happened by then.
void outcome_of_result(world_buffer *out, world_value result, bool only_reads);

void outcome_of_reply(world_buffer *out, world_value reply, bool only_reads);
void outcome_of_error(world_buffer *out, const world_error *error, const char *advice);

#endif
