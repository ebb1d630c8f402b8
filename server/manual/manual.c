// `worldd manual`: the commands' declarations as a man page, in man(7)'s macros.

#include "server/commands.h"

#include <stdlib.h>
#include <time.h>

#include "base/text.h"
#include "server/cli/help.h"

// Left bare, these would be typeset as dashes, curly quotes and accents, which a shell does not take when pasted.
static const char *const escapes[UINT8_MAX + 1] = {
    ['\\'] = "\\e", ['-'] = "\\-", ['\''] = "\\(aq", ['"'] = "\\(dq", ['`'] = "\\(ga", ['~'] = "\\(ti", ['^'] = "\\(ha",
};

static void print_escaped(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (escapes[(uint8_t)text[i]] != NULL) {
            fputs(escapes[(uint8_t)text[i]], stdout);
        } else {
            putchar(text[i]);
        }
    }
}

static void print_in_font(char font, const char *text)
{
    printf("\\f%c", font);
    print_escaped(text, strlen(text));
    fputs("\\fR", stdout);
}

// A full stop would begin a request.
static void begin_line(const char *text)
{
    fputs(text[0] == '.' ? "\\&" : "", stdout);
}

// In short lines, with a new one for each sentence, as roff wants. What is between backquotes is bold.
static void print_prose(const char *text)
{
    enum { LINE_COLUMNS = 48 }; // before escaping
    size_t column = 0;
    bool is_bold = false;
    while (*text != 0) {
        size_t size = strcspn(text, " \n");
        begin_line(column == 0 ? text : "");
        for (size_t i = 0; i < size; i++) {
            if (text[i] == '`') {
                is_bold = !is_bold;
                fputs(is_bold ? "\\fB" : "\\fR", stdout);
            } else {
                print_escaped(text + i, 1);
            }
        }
        column += size + 1;
        bool ends_sentence = size > 0 && text[size - 1] == '.';
        text += size + strspn(text + size, " \n");
        bool ends_line = *text == 0 || ends_sentence || column + strcspn(text, " \n") > LINE_COLUMNS;
        putchar(ends_line ? '\n' : ' ');
        column = ends_line ? 0 : column;
    }
}

static void print_paragraph(const char *text)
{
    puts(".PP");
    print_prose(text);
}

static void print_option(const cli_option *option)
{
    fputs(".TP\n\\fB\\-\\-", stdout);
    print_in_font('B', option->name);
    if (option->value != NULL) {
        fputs(option->optional_value ? "[=" : " ", stdout);
        print_in_font(cli_kind_of(option->value) == CLI_CHOICE ? 'B' : 'I', option->value);
        fputs(option->optional_value ? "]" : "", stdout);
    }
    putchar('\n');
    world_buffer text = {0};
    help_describe_option(option, &text);
    print_prose(world_buffer_text(&text));
    world_buffer_free(&text);
}

// They are filled like any text, since a long one would otherwise run off the page. Each option has a line of input.
static void print_examples(const char *lines)
{
    puts(".PP\nFor example:");
    while (*lines != 0) {
        size_t size = strcspn(lines, "\n");
        puts(".IP $ 2");
        begin_line(lines);
        for (size_t i = 0; i < size; i++) {
            print_escaped(strncmp(lines + i, " --", 3) == 0 ? "\n" : lines + i, 1);
        }
        putchar('\n');
        lines += size + (lines[size] != 0);
    }
}

static void print_command(const cli_command *command)
{
    world_buffer usage = {0};
    world_buffer_print(&usage, "worldd %s", command->name);
    help_list_arguments(command, &usage);
    fputs(".SS ", stdout);
    print_escaped(world_buffer_text(&usage), usage.size);
    putchar('\n');
    world_buffer_free(&usage);

    print_prose(command->summary);
    if (command->description != NULL) {
        print_paragraph(command->description);
    }
    for (size_t i = 0; i < cli_argument_count(command); i++) {
        puts(".TP");
        print_in_font(cli_kind_of(command->arguments[i].name) == CLI_CHOICE ? 'B' : 'I', command->arguments[i].name);
        putchar('\n');
        print_prose(command->arguments[i].description);
    }
    for (size_t i = 0; cli_option_at(command, i) != NULL; i++) {
        print_option(cli_option_at(command, i));
    }
    if (command->environment) {
        print_paragraph(HELP_ENVIRONMENT);
    }
    if (command->examples != NULL) {
        print_examples(command->examples);
    }
}

static void print_page(const char *date)
{
    printf(".TH WORLDD 1 %s \"worldd " WORLD_VERSION "\" \"User Commands\"\n", date);
    puts(".nh\n.ad l"); // a hyphen added to an option's name would read as part of it
    puts(".SH NAME\nworldd \\- " HELP_PURPOSE);
    puts(".SH SYNOPSIS\n"
         "\\fBworldd\\fR \\fICOMMAND\\fR [\\fIARGUMENTS\\fR] [\\fIOPTIONS\\fR]\n.br\n"
         "\\fBworldd\\fR [\\fICOMMAND\\fR] \\fB\\-\\-help\\fR\n.br\n"
         "\\fBworldd \\-\\-version\\fR");
    puts(".SH DESCRIPTION");
    print_prose("`worldd` steps an entity-component world at a fixed rate, takes commands over TCP, and records its "
                "inputs, so that any session replays bit for bit on any machine.");
    print_paragraph("Options and arguments mix in any order, and `--` ends the options. A value follows its option "
                    "after a space or `=`; one that may be left out needs the `=`. Results go to standard output; "
                    "logs, errors and progress go to standard error.");
    for (const cli_command *const *command = commands_in_order; *command != NULL; command++) {
        printf(".TP 12\n.B %s\n", (*command)->name);
        print_prose((*command)->summary);
    }
    puts(".SH COMMANDS");
    for (const cli_command *const *command = commands_in_order; *command != NULL; command++) {
        print_command(*command);
    }
    puts(".SH EXIT STATUS");
    print_prose(HELP_STATUSES);
    puts(".SH SEE ALSO");
    print_prose("The guides and the reference, in the folder `docs` of the source.");
}

static int manual(const cli_call *call)
{
    const char *fixed = text_or_empty(getenv("SOURCE_DATE_EPOCH"));
    char *end = NULL;
    time_t now = fixed[0] != 0 ? (time_t)strtoll(fixed, &end, 10) : time(NULL);
    struct tm day;
    char date[32];
    if ((end != NULL && *end != 0) || gmtime_r(&now, &day) == NULL || strftime(date, sizeof date, "%F", &day) == 0) {
        return cli_fail("SOURCE_DATE_EPOCH: expected the whole seconds since 1970, not \"%.100s\"", fixed);
    }
    print_page(date);
    return CLI_SUCCESS;
}

const cli_command manual_command = {
    .name = "manual",
    .summary = "Prints the man page.",
    .description = "It is dated today, or by SOURCE_DATE_EPOCH if that is set.",
    .examples = "worldd manual | man -l -",
    .run = manual,
};
