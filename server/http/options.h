// The options of the port, for a command that listens.

#ifndef SERVER_HTTP_OPTIONS_H
#define SERVER_HTTP_OPTIONS_H

#include "server/cli/cli.h"

extern const cli_option site_options[];

#endif
