// Lines for standard error. They quote users' text, so nothing in one may start another line or steer a terminal.

#include "server/cli/cli.h"

#include <stdarg.h>

#include "base/text.h"

enum { LONGEST_LINE_BYTES = 8192 };

void cli_escape(const char *text, world_buffer *out)
{
    for (const uint8_t *at = (const uint8_t *)text; *at != 0; at++) {
        if (*at == '\n') {
            world_buffer_append(out, "\\n", 2);
        } else if (*at < 0x20 || *at == 0x7f) {
            world_buffer_print(out, "\\u%04x", *at);
        } else if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] <= 0x9f) {
            at++; // terminals obey U+0080 to U+009F too
            world_buffer_print(out, "\\u%04x", *at);
        } else {
            world_buffer_append(out, at, 1);
        }
    }
}

__attribute__((format(printf, 1, 0))) static void write_line(const char *format, va_list arguments)
{
    char text[LONGEST_LINE_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    text_mend(text);

    world_buffer line = {0};
    cli_escape(text, &line);
    fprintf(stderr, "worldd: %s\n", world_buffer_text(&line));
    world_buffer_free(&line);
}

void cli_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(format, arguments);
    va_end(arguments);
}

int cli_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(format, arguments);
    va_end(arguments);
    return CLI_FAILURE;
}

int cli_report(const world_error *error)
{
    return cli_fail("%s", error->message);
}
