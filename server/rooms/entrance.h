// How a caller gets into a world, which may be on another thread.
//
// A new caller starts on the listener's thread: in `main` if that is open, and otherwise in a lobby, which is a room
// with no name that takes only the methods marked `anywhere`.

#ifndef SERVER_ENTRANCE_H
#define SERVER_ENTRANCE_H

#include "server/daemon/journey.h"

journey_guide entrance_move;

#endif
