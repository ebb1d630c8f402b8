#include "protocol/import/source.h"

#include <stdarg.h>
#include <stdio.h>
#include <world/log.h>

#include "base/text.h"

enum { LONGEST_WARNING_BYTES = 1024 };

void level_warn(const level_source *source, const char *format, ...)
{
    char message[LONGEST_WARNING_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    text_mend(message);
    world_buffer_print(source->warnings, "%s: %s\n", source->name, message);
}

void level_log_warnings(world *w, const world_buffer *warnings)
{
    for (size_t at = 0; at < warnings->size;) {
        const char *line = (const char *)warnings->bytes + at;
        const char *end = memchr(line, '\n', warnings->size - at);
        size_t size = end != NULL ? (size_t)(end - line) : warnings->size - at;
        world_log(w, WORLD_WARNING, "level", "%.*s", (int)size, line);
        at += size + 1;
    }
}

bool level_rewrite_section(const level_source *source, world_value object, const char *section,
                           level_entry_writer *write, world_writer *out, world_error *error)
{
    if (world_value_shape(world_value_get(object, section)) != WORLD_OBJECT) {
        world_write_value(out, NULL, object);
        return true;
    }
    world_write_object(out, NULL);
    WORLD_EACH_ITEM(object, member) {
        if (!text_equal(member.key, section) || world_value_shape(member.value) != WORLD_OBJECT) {
            world_write_value(out, member.key, member.value);
            continue;
        }
        world_write_object(out, section);
        WORLD_EACH_ITEM(member.value, entry) {
            if (!write(source, entry, out, error)) {
                return world_error_within(error, "%s.%.100s", section, entry.key);
            }
        }
        world_write_end(out);
    }
    world_write_end(out);
    return true;
}
