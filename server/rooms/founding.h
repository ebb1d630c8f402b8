// Makes what a room is opened with: a world and its recording, new or resumed. It is slow, and runs on any thread.
//
// Each takes contents that have their name. Free them if it fails.

#ifndef SERVER_FOUNDING_H
#define SERVER_FOUNDING_H

#include "server/cli/cli.h"
#include "server/daemon/room.h"
#include "server/storage/data_folder.h"

#define FOUNDING_MAIN "main"

// Builds the world that createWorld's checked params describe.
bool founding_build(const cli_call *given, const char *level_folder, world_value params, room_contents *contents,
                    world_error *error);

// Begins the world's next recording, and makes that its latest.
bool founding_record(const cli_call *given, const data_folder *folder, room_contents *contents, world_error *error);

// Goes on from the recording that the contents name, and makes that the latest. If its last inputs are fatal, it goes
// on in a new part without them.
bool founding_resume(const cli_call *given, const data_folder *folder, room_contents *contents, world_error *error);

#endif
