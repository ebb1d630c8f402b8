// The prepare steps of the core's own commands, which the core cannot hold since it opens no file.

#ifndef PROTOCOL_LEVEL_STEPS_H
#define PROTOCOL_LEVEL_STEPS_H

#include <world/command.h>

// NULL if the command has none.
world_prepare_function *steps_find(const char *method);

// Whether it is a command with which the host answers a load.
bool steps_is_delivery(const char *method);

// A step has no world. If a request leaves out what only the world knows, this writes the params that it stands for.
void steps_complete(world *w, const world_request *request, world_writer *params);

#endif
