// What a command's declaration says.

#include "server/cli/cli.h"

#include "base/text.h"

const cli_option *cli_option_at(const cli_command *command, size_t index)
{
    for (size_t list = 0; list < CLI_MAX_OPTION_LISTS; list++) {
        for (const cli_option *option = command->options[list]; option != NULL && option->name != NULL; option++) {
            if (index-- == 0) {
                return option;
            }
        }
    }
    return NULL;
}

cli_variable cli_variable_of(const cli_option *option)
{
    cli_variable variable;
    snprintf(variable.name, sizeof variable.name, "WORLDD_%s", option->name);
    for (char *at = variable.name; *at != 0; at++) {
        if (*at == '-') {
            *at = '_';
        } else if (*at >= 'a' && *at <= 'z') {
            *at = (char)(*at - 'a' + 'A');
        }
    }
    return variable;
}

size_t cli_argument_count(const cli_command *command)
{
    size_t count = 0;
    while (count < CLI_MAX_ARGUMENTS && command->arguments[count].name != NULL) {
        count++;
    }
    return count;
}

cli_kind cli_kind_of(const char *value)
{
    if (value == NULL) {
        return CLI_FLAG;
    }
    if (value[0] >= 'a' && value[0] <= 'z') {
        return CLI_CHOICE;
    }
    if (text_equal(value, "FILE") || strncmp(value, "FILE.", strlen("FILE.")) == 0) {
        return CLI_FILE;
    }
    return text_equal(value, "DIR") ? CLI_FOLDER : CLI_TEXT;
}

cli_kind cli_kind_of_argument(const cli_argument *argument)
{
    return argument->is_file ? CLI_FILE : cli_kind_of(argument->name);
}

bool cli_is_among(const char *word, const char *choices)
{
    while (*choices != 0) {
        size_t size = strcspn(choices, "|");
        if (strncmp(word, choices, size) == 0 && word[size] == 0) {
            return true;
        }
        choices += size + (choices[size] != 0);
    }
    return false;
}
