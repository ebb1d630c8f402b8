// Standard error: the program's own lines and its worlds' logs, in one format and through one filter.

#include "server/cli/cli.h"

#include <inttypes.h>
#include <stdarg.h>

#include "base/text.h"
#include "protocol/log_file.h"
#include "server/cli/log_filter.h"

enum { LONGEST_LINE_BYTES = 8192 };

// There is one standard error, so there is one of each. They are set before a command runs, and only read after.
static log_filter wanted;
static bool writes_json;

bool cli_open_log(const cli_call *call, world_error *error)
{
    writes_json = cli_chose(call, "log-format", "json");
    return log_filter_read_options(call, "log-level", &wanted, error);
}

void cli_close_log(void)
{
    log_filter_free(&wanted);
}

static void write_named_json(const world_log_line *line, const char *name)
{
    world_writer writer = {0};
    world_write_object(&writer, NULL);
    world_write_text(&writer, "world", name);
    world_write_number(&writer, "tick", (double)line->tick);
    log_file_describe(line, &writer);
    world_write_end(&writer);
    log_file_write_json(stderr, world_writer_value(&writer));
    world_writer_free(&writer);
}

static void write_named_text(const world_log_line *line, const char *name)
{
    world_buffer text = {0};
    world_buffer_print(&text, "%s: world %s: tick %" PRIu64 ": %s: %s", world_log_level_name(line->level), name,
                       line->tick, text_or_empty(line->scope), line->message);
    log_file_write_text(stderr, &text);
    world_buffer_free(&text);
}

static void write_world_line(const world_log_line *line, void *name)
{
    if (!log_filter_takes(&wanted, line)) {
        return;
    }
    if (name != NULL) {
        (writes_json ? write_named_json : write_named_text)(line, name);
    } else {
        (writes_json ? world_log_as_json : world_log_as_text)(line, stderr);
    }
}

void cli_show_log(world *w, const char *name)
{
    world_add_sink(w, &(world_sink_def){.write = write_world_line, .level = wanted.level, .context = (void *)name});
}

static void write_own_json(world_log_level level, const char *message)
{
    world_writer line = {0};
    world_write_object(&line, NULL);
    log_file_describe(&(world_log_line){.level = level, .scope = "worldd", .message = message}, &line);
    world_write_end(&line);
    log_file_write_json(stderr, world_writer_value(&line));
    world_writer_free(&line);
}

static void write_own_text(world_log_level level, const char *message)
{
    world_buffer line = {0};
    world_buffer_print(&line, "worldd: %s%s", level == WORLD_WARNING ? "warning: " : "", message);
    log_file_write_text(stderr, &line);
    world_buffer_free(&line);
}

__attribute__((format(printf, 2, 0))) static void write_line(world_log_level level, const char *format,
                                                             va_list arguments)
{
    if (level < wanted.level) {
        return;
    }
    char text[LONGEST_LINE_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    text_mend(text);
    (writes_json ? write_own_json : write_own_text)(level, text);
}

void cli_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(WORLD_INFO, format, arguments);
    va_end(arguments);
}

void cli_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(WORLD_WARNING, format, arguments);
    va_end(arguments);
}

int cli_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(WORLD_ERROR, format, arguments);
    va_end(arguments);
    return CLI_FAILURE;
}

int cli_report(const world_error *error)
{
    return cli_fail("%s", error->message);
}
