// Where clients wait, unread, while the daemon starts. So whoever finds the port open can send a request at once.

#ifndef SERVER_ANTEROOM_H
#define SERVER_ANTEROOM_H

#include "server/net/listener.h"

// A zeroed one is empty.
typedef struct anteroom {
    ARRAY(connection **) places; // each is NULL once its connection has closed
} anteroom;

// A POST is refused instead, so that a proxy tries another host.
void anteroom_enter(anteroom *self, connection *link);

// Each empties it: by passing them to the listener's owner again, or by refusing them.
void anteroom_admit_all(anteroom *self, listener *door);
void anteroom_refuse_all(anteroom *self);

#endif
