// --save-scripts: a recording's scripts as files, to read and to edit.

#ifndef SERVER_OFFLINE_SAVED_SCRIPTS_H
#define SERVER_OFFLINE_SAVED_SCRIPTS_H

#include <world/world.h>

// Writes each of the world's scripts where --scripts looks for it. A file with other contents is probably somebody's
// fix, so then nothing is written.
bool saved_scripts_write(world *w, const char *folder, world_error *error);

#endif
