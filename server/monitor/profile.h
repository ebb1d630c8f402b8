// The host method `profile`.

#ifndef SERVER_PROFILE_H
#define SERVER_PROFILE_H

#include "server/daemon/methods.h"

extern const host_method profile_method;

#endif
