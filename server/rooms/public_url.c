#include "server/rooms/public_url.h"

#include <string.h>

#include "base/text.h"

enum { MAX_BYTES = 1024 };

static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~:/[]%";

static bool has_host_after(const char *base, const char *scheme)
{
    size_t size = strlen(scheme);
    return strncmp(base, scheme, size) == 0 && base[size] != 0 && base[size] != '/';
}

bool public_url_check(const char *base, world_error *error)
{
    if (base == NULL) {
        return true;
    }
    bool begins_well =
        has_host_after(base, "https://") || has_host_after(base, "http://") || (base[0] == '/' && base[1] != '/');
    return (begins_well && base[strspn(base, allowed)] == 0 && strlen(base) <= MAX_BYTES) ||
           world_error_set(error, WORLD_INVALID,
                           "expected an address such as https://play.example.com/hosts/a, or a path such as /hosts/a, "
                           "with no query and at most %d bytes, not \"%.100s\"",
                           MAX_BYTES, base);
}

void public_url_begin(const char *base, world_buffer *url)
{
    size_t size = strlen(text_or_empty(base));
    while (size > 0 && base[size - 1] == '/') {
        size--;
    }
    world_buffer_print(url, "%.*s", (int)size, text_or_empty(base));
}

void public_url_of_world(const char *base, const char *name, world_buffer *url)
{
    if (base != NULL && base[0] != '/') {
        world_buffer_print(url, "ws");
        base += strlen("http");
    }
    public_url_begin(base, url);
    world_buffer_print(url, "/worlds/%s", name);
}
