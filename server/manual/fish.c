// Completion for fish: a rule for each command, argument and option.

#include "server/manual/shells.h"

#include "server/cli/help.h"

static const char opening[] =
    "# Completion of worldd for fish, from `worldd completion fish`.\n"
    "\n"
    "function __worldd_in --argument-names command\n"
    "    set -l words (commandline -opc)\n"
    "    test \"$words[2]\" = \"$command\"\n"
    "end\n"
    "\n"
    "# Whether the cursor is at a command's argument of that number, or * for any. Then come the options with values.\n"
    "function __worldd_at --argument-names command wanted\n"
    "    __worldd_in $command; or return\n"
    "    set -l position 1\n"
    "    set -l is_value false\n"
    "    set -l ended false\n"
    "    for word in (commandline -opc)[3..-1]\n"
    "        if test $is_value = true\n"
    "            set is_value false\n"
    "        else if test $ended = true; or not string match -qr -- '^-.' $word\n"
    "            set position (math $position + 1)\n"
    "        else if test $word = --\n"
    "            set ended true\n"
    "        else if contains -- $word $argv[3..-1]\n"
    "            set is_value true\n"
    "        end\n"
    "    end\n"
    "    test $is_value = false; and contains -- $wanted $position '*'\n"
    "end\n"
    "\n"
    "complete -c worldd -f\n"
    "complete -c worldd -l help -d '" HELP_ON_HELP "'\n"
    "complete -c worldd -n '__worldd_in \"\"' -l version -d '" HELP_ON_VERSION "'\n"
    "complete -c worldd -n '__worldd_in \"\"' -a help -d '" HELP_ON_HELP "'\n";

// Between single quotes.
static void escape(char character)
{
    printf("%s%c", character == '\'' || character == '\\' ? "\\" : "", character);
}

static void print_candidates(cli_kind kind, const char *value)
{
    if (kind == CLI_CHOICE) {
        fputs(" -f -a '", stdout);
        shells_print_choices(value);
        putchar('\'');
    } else if (kind == CLI_FOLDER) {
        fputs(" -f -a '(__fish_complete_directories (commandline -ct | string replace -r -- \"^--[^=]*=\" \"\"))'",
              stdout);
    } else {
        fputs(kind == CLI_FILE ? " -F" : " -f", stdout);
    }
}

static void end_rule(const char *description)
{
    fputs(" -d '", stdout);
    shells_print_hint(description, escape);
    puts("'");
}

static bool needs_value(const cli_option *option)
{
    return option->value != NULL && !option->optional_value;
}

static void print_argument(const cli_command *command, size_t index)
{
    const cli_argument *argument = &command->arguments[index];
    printf("complete -c worldd -n '__worldd_at %s ", command->name);
    printf(argument->repeatable ? "\"*\"" : "%zu", index + 1);
    for (size_t i = 0; cli_option_at(command, i) != NULL; i++) {
        if (needs_value(cli_option_at(command, i))) {
            printf(" --%s", cli_option_at(command, i)->name);
        }
    }
    putchar('\'');
    print_candidates(cli_kind_of_argument(argument), argument->name);
    end_rule(argument->description);
}

static void print_command(const cli_command *command)
{
    printf("\ncomplete -c worldd -n '__worldd_in \"\"; or __worldd_at help 1' -a %s", command->name);
    end_rule(command->summary);
    for (size_t i = 0; i < cli_argument_count(command); i++) {
        if (cli_kind_of_argument(&command->arguments[i]) != CLI_TEXT) {
            print_argument(command, i);
        }
    }
    for (size_t i = 0; cli_option_at(command, i) != NULL; i++) {
        const cli_option *option = cli_option_at(command, i);
        printf("complete -c worldd -n '__worldd_in %s' -l %s%s", command->name, option->name,
               needs_value(option) ? " -r" : "");
        print_candidates(cli_kind_of(option->value), option->value);
        end_rule(option->description);
    }
}

void fish_print_completion(const cli_command *const *commands)
{
    fputs(opening, stdout);
    for (; *commands != NULL; commands++) {
        print_command(*commands);
    }
}
