// The escapes are JSON's, so one routine makes both kinds of line safe.

#include "protocol/log_file.h"

#include <inttypes.h>
#include <world/json.h>

#include "base/text.h"

static void escape(const char *text, world_buffer *out)
{
    for (const uint8_t *at = (const uint8_t *)text; *at != 0; at++) {
        if (*at == '\n') {
            world_buffer_append(out, "\\n", 2);
        } else if (*at < 0x20 || *at == 0x7f) {
            world_buffer_print(out, "\\u%04x", *at);
        } else if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] <= 0x9f) {
            at++; // terminals obey U+0080 to U+009F too
            world_buffer_print(out, "\\u%04x", *at);
        } else if (at[0] == 0xe2 && at[1] == 0x80 && (at[2] == 0xa8 || at[2] == 0xa9)) {
            at += 2; // Unicode's own line breaks
            world_buffer_append(out, *at == 0xa8 ? "\\u2028" : "\\u2029", 6);
        } else {
            world_buffer_append(out, at, 1);
        }
    }
}

void log_file_write_text(FILE *file, world_buffer *text)
{
    char *raw = (char *)world_buffer_text(text);
    text_mend(raw);
    world_buffer line = {0};
    escape(raw, &line);
    world_buffer_append(&line, "\n", 1);
    fwrite(line.bytes, 1, line.size, file);
    fflush(file);
    world_buffer_free(&line);
}

void log_file_write_json(FILE *file, world_value value)
{
    world_buffer text = {0};
    world_json_print(value, &text);
    log_file_write_text(file, &text);
    world_buffer_free(&text);
}

void log_file_describe(const world_log_line *line, world_writer *writer)
{
    char scope[256];
    snprintf(scope, sizeof scope, "%s", text_or_empty(line->scope));
    text_mend(scope);
    world_write_text(writer, "level", world_log_level_name(line->level));
    world_write_text(writer, "scope", scope);
    world_write_text(writer, "message", line->message);
}

void world_log_as_text(const world_log_line *line, void *file)
{
    world_buffer text = {0};
    world_buffer_print(&text, "%s: tick %" PRIu64 ": %s: %s", world_log_level_name(line->level), line->tick,
                       text_or_empty(line->scope), line->message);
    log_file_write_text(file, &text);
    world_buffer_free(&text);
}

void world_log_as_json(const world_log_line *line, void *file)
{
    world_writer writer = {0};
    world_write_object(&writer, NULL);
    world_write_number(&writer, "tick", (double)line->tick);
    log_file_describe(line, &writer);
    world_write_end(&writer);
    log_file_write_json(file, world_writer_value(&writer));
    world_writer_free(&writer);
}
