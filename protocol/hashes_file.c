#include "protocol/hashes_file.h"

#include <inttypes.h>
#include <string.h>

#include "protocol/file.h"
#include "protocol/line_file.h"

enum { HASH_DIGITS = 16, MAX_TICK_DIGITS = 16 };

static bool read_line(const char *text, size_t size, size_t line, void *context, world_error *error)
{
    (void)line;
    hashes_file *hashes = context;
    const char *tick = text + strspn(text, " \t");
    size_t tick_digits = strspn(tick, "0123456789");
    size_t gap = strspn(tick + tick_digits, " \t");
    const char *hash = tick + tick_digits + gap;
    if (tick_digits > MAX_TICK_DIGITS || gap == 0 || strspn(hash, "0123456789abcdefABCDEF") != HASH_DIGITS ||
        hash + HASH_DIGITS != text + size) {
        return world_error_set(error, WORLD_SYNTAX,
                               "expected a tick and 16 hex digits, such as \"30 9f2c41d07be35a18\", not \"%.60s\"",
                               text);
    }
    hashes_file_entry entry = {strtoull(tick, NULL, 10), strtoull(hash, NULL, 16)};
    if (hashes->count > 0 && entry.tick <= hashes->items[hashes->count - 1].tick) {
        return world_error_set(error, WORLD_INVALID, "tick %" PRIu64 " follows tick %" PRIu64 "; ticks must rise",
                               entry.tick, hashes->items[hashes->count - 1].tick);
    }
    array_push(hashes, entry);
    return true;
}

bool hashes_file_read(const char *path, hashes_file *hashes, world_error *error)
{
    return line_file_read(path, read_line, hashes, error) &&
           (hashes->count > 0 ||
            world_error_set(error, WORLD_INVALID, "%s: holds no hash; `--hashes FILE` writes them", file_name(path)));
}

void hashes_file_write_line(FILE *out, uint64_t tick, uint64_t hash)
{
    fprintf(out, "%" PRIu64 " %016" PRIx64 "\n", tick, hash);
}
