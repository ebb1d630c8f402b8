// A game's own files, under /game/.

#ifndef SERVER_HTTP_STATIC_FILES_H
#define SERVER_HTTP_STATIC_FILES_H

#include "server/http/site.h"

// Adds the routes. The folder's name must outlast the site.
bool static_files_serve(http_site *site, const char *folder, world_error *error);

// By the name's extension.
const char *static_content_type(const char *name);

#endif
