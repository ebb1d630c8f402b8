// Completion for zsh: a call of _arguments for each command. The script works from $fpath, and when sourced.

#include "server/manual/shells.h"

#include <string.h>

#include "server/cli/help.h"

static const char opening[] = "#compdef worldd\n"
                              "# Completion of worldd for zsh, from `worldd completion zsh`.\n"
                              "\n"
                              "_worldd() {\n"
                              "    local -a commands=(\n";

static const char middle[] = "    )\n"
                             "    if ((CURRENT == 2)); then\n"
                             "        _arguments '--help[" HELP_ON_HELP "]' '--version[" HELP_ON_VERSION "]' \\\n"
                             "            '1:command:{_describe command commands}'\n"
                             "        return\n"
                             "    fi\n"
                             "    local curcontext=${curcontext%:*:*}:worldd-$words[2]:\n"
                             "    shift words\n"
                             "    ((CURRENT--))\n"
                             "    case $words[1] in\n"
                             "    help)\n"
                             "        _arguments '1:command:{_describe command commands}'\n"
                             "        ;;\n";

static const char closing[] = "    esac\n"
                              "}\n"
                              "\n"
                              "if [[ $zsh_eval_context[-1] == loadautofunc ]]; then\n"
                              "    _worldd \"$@\"\n"
                              "else\n"
                              "    compdef _worldd worldd\n"
                              "fi\n";

// For a part of a specification, between single quotes.
static void escape(char character)
{
    if (character == '\'') {
        fputs("'\\''", stdout);
    } else {
        printf("%s%c", strchr("[]:\\", character) != NULL ? "\\" : "", character);
    }
}

static void print_value(cli_kind kind, const char *name, bool optional)
{
    // A message in place of the empty list would keep options from being inserted, and `_files -/` falls back on files.
    static const char *const actions[] = {[CLI_TEXT] = "()", [CLI_FILE] = "_files", [CLI_FOLDER] = "_path_files -/"};
    fputs(optional ? "::" : ":", stdout);
    shells_print_hint(name, escape);
    if (kind == CLI_CHOICE) {
        fputs(":(", stdout);
        shells_print_choices(name);
        putchar(')');
    } else {
        printf(":%s", actions[kind]);
    }
}

static void print_option(const cli_option *option)
{
    const char *joint = option->optional_value ? "=-" : "=";
    printf("            '%s--%s%s[", option->repeatable ? "*" : "", option->name, option->value != NULL ? joint : "");
    shells_print_hint(option->description, escape);
    putchar(']');
    if (option->value != NULL) {
        print_value(cli_kind_of(option->value), option->value, option->optional_value);
    }
    puts("' \\");
}

static void print_command(const cli_command *command)
{
    printf("    %s)\n        _arguments -S \\\n", command->name);
    for (size_t i = 0; i < cli_argument_count(command); i++) {
        const cli_argument *argument = &command->arguments[i];
        printf(argument->repeatable ? "            '*" : "            '%zu", i + 1);
        print_value(cli_kind_of_argument(argument), argument->name, false);
        puts("' \\");
    }
    for (size_t i = 0; cli_option_at(command, i) != NULL; i++) {
        print_option(cli_option_at(command, i));
    }
    puts("            '--help[" HELP_ON_HELP "]'\n        ;;");
}

void zsh_print_completion(const cli_command *const *commands)
{
    fputs(opening, stdout);
    for (size_t i = 0; commands[i] != NULL; i++) {
        printf("        '%s:", commands[i]->name);
        shells_print_hint(commands[i]->summary, escape);
        puts("'");
    }
    puts("        'help:" HELP_ON_HELP "'");
    fputs(middle, stdout);
    for (size_t i = 0; commands[i] != NULL; i++) {
        print_command(commands[i]);
    }
    fputs(closing, stdout);
}
