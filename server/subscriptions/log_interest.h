// The `log` parameter of `subscribe`: true, a level, or {"level":…,"scopes":[…]}.

#ifndef SERVER_LOG_INTEREST_H
#define SERVER_LOG_INTEREST_H

#include <world/value.h>

#include "server/cli/log_filter.h"

// Fills a zeroed filter, which holds nothing to free if this fails.
bool log_interest_read(world_value asked, log_filter *filter, world_error *error);

#endif
