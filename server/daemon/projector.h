// What a room has in place of writes and steps when it hosts a recording. server/playback provides it.

#ifndef SERVER_PROJECTOR_H
#define SERVER_PROJECTOR_H

#include "server/daemon/methods.h"

typedef struct projector {
    const struct projector_def *def;
    const char *halt; // why the world cannot step, or NULL
} projector;

typedef struct projector_def {
    const host_methods *methods; // that only a replay has
    void (*open)(projector *self, struct room *place);
    bool (*step)(projector *self);      // returns whether it has made a tick, and sets `halt` if it can make no more
    void (*heed_halt)(projector *self); // if that is set, pauses the room and tells its subscribers why
    uint64_t (*ticks_in)(projector *self, double seconds);   // of a `run`; a part of one is carried over
    void (*describe)(projector *self, world_writer *writer); // the member `replay` of `status`
    void (*close)(projector *self);                          // refuses the calls that it has taken over
} projector_def;

#endif
