// Which HTTP requests are heard at all.
//
// A browser lets any page send to a local port, and names the page in Origin. A page whose name has been pointed at
// this machine passes for the daemon's own, but then shows that name in Host.

#ifndef SERVER_HTTP_ORIGIN_H
#define SERVER_HTTP_ORIGIN_H

#include <world/error.h>

#include "base/array.h"
#include "server/http/request.h"

// A zeroed list admits no foreign origin.
typedef struct origin_list {
    ARRAY(char *) allowed;
} origin_list;

// Takes SCHEME://HOST[:PORT], or * for every origin but `null`.
bool origin_allow(origin_list *origins, const char *text, world_error *error);

void origin_list_free(origin_list *origins);

typedef struct origin_verdict {
    bool foreign, proxied;
} origin_verdict;

// Fails as WORLD_FORBIDDEN, or as WORLD_INVALID if the headers leave it in doubt.
bool origin_judge(const origin_list *origins, bool tokens_configured, const http_request *request,
                  origin_verdict *verdict, world_error *error);

#endif
