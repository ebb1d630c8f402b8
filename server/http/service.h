// Owns a connection that speaks HTTP. It answers what it can, and hands a WebSocket or a call to the listener's owner.

#ifndef SERVER_HTTP_SERVICE_H
#define SERVER_HTTP_SERVICE_H

#include "server/net/connection.h"

// Takes a connection whose line splitter holds the start of a request.
void service_take(connection *link);

#endif
