// What the commands that simulate share: their options, and the one place where the program makes a world.

#ifndef SERVER_SIMULATION_H
#define SERVER_SIMULATION_H

#include <world/world.h>

#include "server/cli/cli.h"

// For every command that simulates: what runs the world.
extern const cli_option simulation_options[];

// For those that make their worlds here, which `check` leaves to the library: how scripts run.
extern const cli_option simulation_script_options[];

// For those that begin a new world, and not a recorded one: --rate and --seed.
extern const cli_option simulation_start_options[];

// What was not given is left zero, so that a level or a recording can decide it.
bool simulation_read_settings(const cli_call *call, world_settings *settings, world_error *error);

// An empty world with the call's plug-ins, which logs to standard error. Of `settings`, which may be a recording's,
// the call decides `portable` and `rebuild_scripts`.
world *simulation_create(const cli_call *call, const world_settings *settings, world_error *error);

// The same, with a name in each line of its log, as cli_show_log takes it.
world *simulation_create_named(const cli_call *call, const world_settings *settings, const char *name,
                               world_error *error);

// The same, but its log goes nowhere.
world *simulation_create_silent(const cli_call *call, const world_settings *settings, world_error *error);

// Refuses a LEVEL that is a recording, with advice on what to do with one.
bool simulation_check_level(const char *level, const char *advice, world_error *error);

// Reads the settings, creates a world, and then loads `level` unless that is NULL. The caller destroys the world.
world *simulation_open(const cli_call *call, const char *level, world_error *error);

#endif
