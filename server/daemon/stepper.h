// When a room's world steps: by the clock, or as fast as it can for a `step` or a `run`.

#ifndef SERVER_STEPPER_H
#define SERVER_STEPPER_H

#include "server/daemon/room.h"

// Also ends every run.
void stepper_pause(room *place);
void stepper_resume(room *place);
void stepper_set_speed(room *place, double speed);

// Makes ticks as fast as it can, and then answers the call.
void stepper_add_run(room *place, const room_run *run);

// For the room

bool stepper_has_finished(const room *place);
bool stepper_keeps_time(const room *place);
void stepper_restart_clock(room *place);

// A slice of the first run, or else of the ticks that are due. It sets the waker for the next.
void stepper_make_ticks(room *place);
void stepper_step(room *place);

// Files reach a world as inputs: before a step, or at once if none is coming.
void stepper_look_for_loads(room *place);
void stepper_deliver_files(room *place);

// These answer every run: as interrupted, or with why the recording has stalled.
void stepper_end_runs(room *place);
void stepper_refuse_runs(room *place);

#endif
