// Whatever an editor or `echo` adds is no part of a secret.

#include "server/auth/secret_file.h"

#include <string.h>

#include "base/memory.h"
#include "protocol/file.h"

enum { FILE_LIMIT_BYTES = 64 << 10 };

static char *take_line(world_buffer *text, world_error *error)
{
    static const char space[] = " \t\r\n";
    while (text->size > 0 && memchr(space, text->bytes[text->size - 1], sizeof space - 1) != NULL) {
        text->size--;
    }
    const char *whole = world_buffer_text(text);
    const char *line = whole + strspn(whole, space);
    size_t size = text->size - (size_t)(line - whole);
    if (size == 0) {
        world_error_set(error, WORLD_INVALID, "the file is empty; fill it with `openssl rand -hex 32`, for example");
    } else if (strcspn(line, "\r\n") != size) {
        world_error_set(error, WORLD_INVALID, "expected one line of text");
    } else if (size > SECRET_MAX_BYTES) {
        world_error_set(error, WORLD_LIMIT, "a token or key has at most %d bytes", SECRET_MAX_BYTES);
    } else {
        return memory_copy_text(line);
    }
    return NULL;
}

bool secret_file_read(const cli_call *given, const char *option, char **secret, world_error *error)
{
    const char *path = cli_text(given, option);
    if (path == NULL) {
        return true;
    }
    world_buffer text = {0};
    bool ok = file_read_text(path, FILE_LIMIT_BYTES, &text, error);
    if (ok) {
        *secret = take_line(&text, error);
        ok = *secret != NULL || world_error_at(error, "%s", file_name(path));
    }
    world_buffer_free(&text);
    return ok || cli_blame(given, option, error);
}
