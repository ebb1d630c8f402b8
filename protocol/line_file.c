#include "protocol/line_file.h"

#include <string.h>

#include "protocol/file.h"
#include "protocol/json/check.h"

static bool blame_line(const char *path, size_t line, world_error *error)
{
    static const char first_line[] = "line 1, ";
    if (strncmp(error->message, first_line, strlen(first_line)) != 0) {
        return world_error_at(error, "%s: line %zu", file_name(path), line);
    }
    world_error cause = *error;
    return world_error_set(error, cause.reason, "%s: line %zu, %s", file_name(path), line,
                           cause.message + strlen(first_line));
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
