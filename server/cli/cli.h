// The command line. Each subcommand is one declaration, from which come its parsing, its help, its part of the
// man page and its completion in shells.
//
//     const cli_command greet_command = {
//         .name = "greet",
//         .summary = "Says hello.",
//         .arguments = {{.name = "NAME", .description = "Whom to greet.", .optional = true}},
//         .options = {greet_options, simulation_options},
//         .run = greet,
//     };
//
// server/main.c lists them.
//
// The name of a value also says what can be typed for it. FILE, with or without an extension, and DIR are paths.
// Lower-case words between bars, such as text|json, are all the choices.

#ifndef SERVER_CLI_H
#define SERVER_CLI_H

#include <stdio.h>
#include <world/buffer.h>
#include <world/error.h>

#include "base/array.h"

// Exit statuses.
enum {
    CLI_SUCCESS = 0,
    CLI_DIFFERENCE = 1, // a check found one
    CLI_FAILURE = 2,    // bad usage or input
};

enum { CLI_MAX_ARGUMENTS = 4, CLI_MAX_OPTION_LISTS = 12 };

typedef struct cli_argument {
    const char *name; // such as "LEVEL"
    const char *description;
    bool is_file; // whatever its name
    bool optional;
    bool repeatable; // only the last may be
} cli_argument;

typedef struct cli_option {
    const char *name;    // without the dashes
    const char *value;   // what help calls the value, such as "FILE"; NULL for a flag
    const char *initial; // the default, as it would be typed
    const char *description;
    bool optional_value; // `--name` or `--name=VALUE`
    bool repeatable;
    bool environment; // also read from WORLDD_<NAME>
} cli_option;

typedef struct cli_call cli_call;

typedef struct cli_command {
    const char *name;
    const char *summary;     // one line
    const char *description; // for its own help; may be NULL
    const char *examples;    // lines, shown as they are; may be NULL
    cli_argument arguments[CLI_MAX_ARGUMENTS];
    const cli_option *options[CLI_MAX_OPTION_LISTS]; // lists, so that commands can share one; each ends with {0}
    bool environment;                                // every option is also read from WORLDD_<NAME>
    int (*run)(const cli_call *call);                // returns the exit status
} cli_command;

typedef struct cli_setting {
    const cli_option *option;
    const char *value; // NULL for a flag, or an optional value that was left out
    bool from_environment;
} cli_setting;

// A parsed command line. Its text points into argv and the environment.
struct cli_call {
    const cli_command *command;
    const char *arguments[CLI_MAX_ARGUMENTS]; // NULL where an optional one was left out
    ARRAY(const char *) repeats;              // every word of a repeatable argument
    bool wants_help;
    ARRAY(cli_setting) settings;
};

// Running

// The whole program. `commands` ends with NULL.
int cli_main(const cli_command *const *commands, int argc, char **argv);

// `words` are what follows the command's name, and end with NULL. Free the call whether or not this succeeds.
bool cli_parse(const cli_command *command, char *const *words, cli_call *call, world_error *error);
void cli_call_free(cli_call *call);

// Reading options. One that the command does not declare reads as not given.

bool cli_given(const cli_call *call, const char *name);

// The value, or else the default, or else NULL.
const char *cli_text(const cli_call *call, const char *name);

// The values of a repeatable option, in order; NULL past the last.
const char *cli_text_at(const cli_call *call, const char *name, size_t index);

// These leave the result alone if the option has neither a value nor a default.
bool cli_integer(const cli_call *call, const char *name, uint64_t min, uint64_t max, uint64_t *result,
                 world_error *error);
bool cli_number(const cli_call *call, const char *name, double min, double max, double *result, world_error *error);

// Whether the option's value or default is this one of its choices. Parsing has refused any other.
bool cli_chose(const cli_call *call, const char *name, const char *choice);

// Puts the option in front of the message, as it was given: "--rate: …" or "WORLDD_RATE: …". Returns false.
bool cli_blame(const cli_call *call, const char *name, world_error *error);

// Fails, blaming the first of these options that was given. `names` ends with NULL.
bool cli_refuse_given(const cli_call *call, const char *const *names, const char *why, world_error *error);

// Reporting. Each writes one line to standard error, with control characters escaped.

// Both return CLI_FAILURE.
int cli_report(const world_error *error);
int cli_fail(const char *format, ...) WORLD_PRINTF(1);

void cli_note(const char *format, ...) WORLD_PRINTF(1);
void cli_warn(const char *format, ...) WORLD_PRINTF(1);

// Makes --log-level, --log-format and --log-scopes govern standard error. Close it whether or not this succeeds.
bool cli_open_log(const cli_call *call, world_error *error);
void cli_close_log(void);

// Sends a world's log there too. Unless `name` is NULL, each line has it; it must outlive the world.
void cli_show_log(world *w, const char *name);

// Describing

// A command's options, through all its lists; NULL past the last.
const cli_option *cli_option_at(const cli_command *command, size_t index);

size_t cli_argument_count(const cli_command *command);

typedef struct cli_variable {
    char name[64];
} cli_variable;

// "no-record" gives WORLDD_NO_RECORD.
cli_variable cli_variable_of(const cli_option *option);

typedef enum cli_kind { CLI_FLAG, CLI_TEXT, CLI_FILE, CLI_FOLDER, CLI_CHOICE } cli_kind;

// What the name of a value says of it.
cli_kind cli_kind_of(const char *value);
cli_kind cli_kind_of_argument(const cli_argument *argument);

// Whether `word` is one of `choices`, such as "text|json".
bool cli_is_among(const char *word, const char *choices);

#endif
