// The methods of the whole daemon, which work from any room.

#ifndef SERVER_ROOMS_METHODS_H
#define SERVER_ROOMS_METHODS_H

#include "server/daemon/methods.h"

extern const host_methods daemon_methods;

#endif
