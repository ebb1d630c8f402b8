// /recordings/NAME and the files under it, for admins.

#ifndef SERVER_ARCHIVE_H
#define SERVER_ARCHIVE_H

#include "server/http/site.h"
#include "server/rooms/roster.h"

void archive_serve(http_site *site, roster *worlds);

#endif
