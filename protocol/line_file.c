#include "protocol/line_file.h"

#include <string.h>

#include "protocol/file.h"
#include "protocol/json/reader.h"

// A parser that was given one line calls it line 1, wherever its message names a place.
static bool blame_line(const char *path, size_t line, world_error *error)
{
    static const char first_line[] = "line 1, column";
    if (strncmp(error->message, first_line, strlen(first_line)) != 0) {
        return world_error_at(error, "%s: line %zu", file_name(path), line);
    }
    world_buffer message = {0};
    const char *rest = error->message;
    for (const char *place = rest; place != NULL; place = strstr(rest, first_line)) {
        world_buffer_print(&message, "%.*sline %zu, column", (int)(place - rest), rest, line);
        rest = place + strlen(first_line);
    }
    world_buffer_print(&message, "%s", rest);
    world_error_set(error, error->reason, "%s", world_buffer_text(&message));
    world_buffer_free(&message);
    return world_error_at(error, "%s", file_name(path));
}

bool line_file_read(const char *path, line_file_function *each, void *context, world_error *error)
{
    world_buffer text = {0};
    bool good = file_read_text(path, FILE_MAX_BYTES, &text, error);
    world_buffer_append(&text, "\n", 1);
    for (size_t offset = 0, line = 1; good && offset < text.size; line++) {
        char *start = (char *)text.bytes + offset;
        size_t size = (size_t)((char *)memchr(start, '\n', text.size - offset) - start);
        offset += size + 1;
        while (size > 0 && json_is_space(start[size - 1])) {
            size--;
        }
        start[size] = '\0';
        good = size == 0 || each(start, size, line, context, error) || blame_line(path, line, error);
    }
    world_buffer_free(&text);
    return good;
}
