// Serves the inspector at /. It is only files: the page is a client like any other, and brings its own token.

#ifndef SERVER_INSPECTOR_PAGE_H
#define SERVER_INSPECTOR_PAGE_H

#include "server/http/site.h"

void inspector_serve(http_site *site);

#endif
