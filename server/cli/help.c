// Lays out help from the commands' declarations: a term on the left, and its description wrapped on the right.

#include "server/cli/help.h"

#include "base/text.h"

enum { PAGE_COLUMNS = 80, COMMAND_COLUMNS = 12, OPTION_COLUMNS = 26 };

// The cursor is at `indent` already.
static void print_wrapped(const char *text, size_t indent, FILE *out)
{
    size_t column = indent;
    while (*text != 0) {
        size_t size = strcspn(text, " \n");
        if (column > indent && column + 1 + size > PAGE_COLUMNS) {
            fprintf(out, "\n%*s", (int)indent, "");
            column = indent;
        }
        column += (size_t)fprintf(out, "%s%.*s", column > indent ? " " : "", (int)size, text);
        text += size;
        if (*text == '\n') {
            fprintf(out, "\n%*s", (int)indent, "");
            column = indent;
        }
        text += *text != 0;
    }
    fputc('\n', out);
}

static void print_entry(const char *term, const char *description, size_t indent, FILE *out)
{
    size_t used = (size_t)fprintf(out, "  %s", term);
    if (used + 2 > indent) {
        fputc('\n', out);
        used = 0;
    }
    fprintf(out, "%*s", (int)(indent - used), "");
    print_wrapped(text_or_empty(description), indent, out);
}

void help_describe_option(const cli_option *option, world_buffer *text)
{
    world_buffer_print(text, "%s%s", text_or_empty(option->description), option->repeatable ? " May be repeated." : "");
    if (option->initial != NULL) {
        world_buffer_print(text, " Default: %s.", option->initial);
    }
    if (option->environment) {
        cli_variable variable = cli_variable_of(option);
        world_buffer_print(text, " Also read from %s.", variable.name);
    }
}

void help_list_arguments(const cli_command *command, world_buffer *text)
{
    for (size_t i = 0; i < cli_argument_count(command); i++) {
        const cli_argument *argument = &command->arguments[i];
        world_buffer_print(text, argument->optional ? " [%s%s]" : " %s%s", argument->name,
                           argument->repeatable ? "..." : "");
    }
    world_buffer_print(text, "%s", cli_option_at(command, 0) != NULL ? " [OPTIONS]" : "");
}

static void print_option(const cli_option *option, FILE *out)
{
    world_buffer term = {0};
    world_buffer_print(&term, "--%s", option->name);
    if (option->value != NULL) {
        world_buffer_print(&term, option->optional_value ? "[=%s]" : " %s", option->value);
    }
    world_buffer text = {0};
    help_describe_option(option, &text);
    print_entry(world_buffer_text(&term), world_buffer_text(&text), OPTION_COLUMNS, out);
    world_buffer_free(&term);
    world_buffer_free(&text);
}

static void print_examples(const char *lines, FILE *out)
{
    fputs("\nExamples:\n", out);
    while (*lines != 0) {
        size_t size = strcspn(lines, "\n");
        fprintf(out, "  %.*s\n", (int)size, lines);
        lines += size + (lines[size] != 0);
    }
}

void help_print_usage(const cli_command *command, FILE *out)
{
    world_buffer arguments = {0};
    help_list_arguments(command, &arguments);
    fprintf(out, "Usage: worldd %s%s\n", command->name, world_buffer_text(&arguments));
    world_buffer_free(&arguments);
}

void help_print(const cli_command *command, FILE *out)
{
    help_print_usage(command, out);
    fputc('\n', out);
    print_wrapped(command->summary, 0, out);
    if (command->description != NULL) {
        fputc('\n', out);
        print_wrapped(command->description, 0, out);
    }
    for (size_t i = 0; i < cli_argument_count(command); i++) {
        fputs(i == 0 ? "\nArguments:\n" : "", out);
        print_entry(command->arguments[i].name, command->arguments[i].description, OPTION_COLUMNS, out);
    }
    fputs("\nOptions:\n", out);
    for (size_t i = 0; cli_option_at(command, i) != NULL; i++) {
        print_option(cli_option_at(command, i), out);
    }
    print_entry("-h, --help", HELP_ON_HELP ".", OPTION_COLUMNS, out);
    if (command->environment) {
        fputc('\n', out);
        print_wrapped(HELP_ENVIRONMENT, 0, out);
    }
    if (command->examples != NULL) {
        print_examples(command->examples, out);
    }
}

void help_print_overview(const cli_command *const *commands, FILE *out)
{
    fputs("Usage: worldd COMMAND [ARGUMENTS] [OPTIONS]\n\n"
          "A " HELP_PURPOSE ".\n\n"
          "Commands:\n",
          out);
    for (; *commands != NULL; commands++) {
        print_entry((*commands)->name, (*commands)->summary, COMMAND_COLUMNS, out);
    }
    fputs("\n`worldd COMMAND --help` describes one; `worldd --version` names this release.\n"
          "Exit status: " HELP_STATUSES "\n",
          out);
}
