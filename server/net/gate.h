// A gate holds what its connections send until whoever keeps it says that it may be known. A zeroed one is ready.

#ifndef SERVER_GATE_H
#define SERVER_GATE_H

#include "base/array.h"
#include "server/net/connection.h"

typedef struct gate {
    ARRAY(connection *) holding, frozen;
} gate;

bool gate_is_holding(const gate *keeper);

void gate_release(gate *keeper);

// Notes what is held now, so that it can be released later without what follows it.
void gate_mark(gate *keeper);
void gate_release_marked(gate *keeper);

// Connections that hold something now get nothing more until the thaw, while the others can still be released.
void gate_freeze(gate *keeper);
void gate_thaw(gate *keeper);

// What is held will never be sent. Each connection that loses something is told why, and finished.
void gate_retract(gate *keeper, const world_error *why);

void gate_free(gate *keeper);

// For connections

void gate_hold(connection *link);
void gate_forget(connection *link);

#endif
