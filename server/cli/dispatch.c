// Finds the command that a command line names, and runs it.

#include "server/cli/cli.h"

#include <errno.h>

#include "base/text.h"
#include "server/cli/help.h"

static bool is_help(const char *word)
{
    return text_equal(word, "--help") || text_equal(word, "-h") || text_equal(word, "help");
}

static const cli_command *find_command(const cli_command *const *commands, const char *name)
{
    text_guess guess = {.wanted = name};
    for (; *commands != NULL; commands++) {
        if (text_equal((*commands)->name, name)) {
            return *commands;
        }
        text_guess_offer(&guess, (*commands)->name);
    }
    text_guess_offer(&guess, "--help");
    text_guess_offer(&guess, "--version");

    world_error error;
    world_error_set(&error, WORLD_INVALID,
                    name[0] == '-' ? "expected a command before \"%.100s\"" : "unknown command \"%.100s\"", name);
    text_guess_suggest(&guess, &error);
    cli_report(&error);
    fputs("`worldd --help` lists the commands.\n", stderr);
    return NULL;
}

static int parse_and_run(const cli_command *command, char *const *words)
{
    cli_call call;
    world_error error;
    int status = CLI_SUCCESS;
    if (!cli_parse(command, words, &call, &error)) {
        status = cli_report(&error);
        help_print_usage(command, stderr);
        fprintf(stderr, "`worldd %s --help` says more.\n", command->name);
    } else if (call.wants_help) {
        help_print(command, stdout);
    } else {
        status = cli_open_log(&call, &error) ? command->run(&call) : cli_report(&error);
        cli_close_log();
    }
    cli_call_free(&call);
    return status;
}

static int dispatch(const cli_command *const *commands, int argc, char **argv)
{
    if (argc < 2) {
        help_print_overview(commands, stderr);
        return CLI_FAILURE;
    }
    if (text_equal(argv[1], "--version")) {
        puts("worldd " WORLD_VERSION);
        return CLI_SUCCESS;
    }
    bool help = is_help(argv[1]);
    if (help && (argc == 2 || is_help(argv[2]))) {
        help_print_overview(commands, stdout);
        return CLI_SUCCESS;
    }
    const cli_command *command = find_command(commands, argv[help ? 2 : 1]);
    if (command == NULL) {
        return CLI_FAILURE;
    }
    return parse_and_run(command, help ? (char *[]){"--help", NULL} : argv + 2);
}

int cli_main(const cli_command *const *commands, int argc, char **argv)
{
    int status = dispatch(commands, argc, argv);

    // A result that never reached a full disk must not pass for a success.
    errno = 0;
    if ((fflush(stdout) != 0 || ferror(stdout)) && status != CLI_FAILURE) {
        return cli_fail("standard output: %s", errno != 0 ? strerror(errno) : "a write failed");
    }
    return status;
}
