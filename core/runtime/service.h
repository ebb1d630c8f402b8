// The services, in the order added. The state of each is the one row of its table, "service:NAME".

#ifndef RUNTIME_SERVICE_H
#define RUNTIME_SERVICE_H

#include <world/service.h>

// True also of a service without state, which has no row.
bool service_exists(const world *w, world_instance instance);

void services_update(world *w);
void services_present(world *w, float dt);

#endif
