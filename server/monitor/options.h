// The options of /metrics and /healthz, apart so that a command can list them without knowing the daemon.

#ifndef SERVER_MONITOR_OPTIONS_H
#define SERVER_MONITOR_OPTIONS_H

#include "server/cli/cli.h"

extern const cli_option monitor_options[];

#endif
