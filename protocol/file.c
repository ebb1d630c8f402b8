// A regular file past the limit is refused by its size, unread; a pipe is read only as far as the limit.

#include "protocol/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "protocol/decode.h"

enum { CHUNK_BYTES = 64 << 10 };

const char *file_name(const char *path)
{
    return text_equal(path, "-") ? "standard input" : path;
}

bool file_fail_with_errno(world_error *error)
{
    return errno == ENOENT || errno == ENOTDIR
               ? world_error_set(error, WORLD_NOT_FOUND, "no such file")
               : world_error_set(error, WORLD_UNAVAILABLE, "cannot be read: %s", strerror(errno));
}

static bool fail_as_too_large(size_t limit_bytes, world_error *error)
{
    bool in_mebibytes = limit_bytes % (1 << 20) == 0;
    return world_error_set(error, WORLD_LIMIT, "is larger than the limit of %zu %s",
                           in_mebibytes ? limit_bytes >> 20 : limit_bytes, in_mebibytes ? "MiB" : "bytes");
}

bool file_read_descriptor(int descriptor, size_t limit_bytes, world_buffer *out, world_error *error)
{
    out->size = 0;
    struct stat status;
    if (fstat(descriptor, &status) != 0) {
        return file_fail_with_errno(error);
    }
    if (S_ISDIR(status.st_mode)) {
        return world_error_set(error, WORLD_INVALID, "is a folder, not a file");
    }
    if (S_ISREG(status.st_mode)) {
        if ((uint64_t)status.st_size > limit_bytes) {
            return fail_as_too_large(limit_bytes, error);
        }
        world_buffer_reserve(out, (size_t)status.st_size + CHUNK_BYTES);
    }
    while (out->size <= limit_bytes) {
        ssize_t count = read(descriptor, world_buffer_reserve(out, CHUNK_BYTES), CHUNK_BYTES);
        if (count > 0) {
            out->size += (size_t)count;
        } else if (count == 0 || errno != EINTR) {
            return count == 0 || file_fail_with_errno(error);
        }
    }
    return fail_as_too_large(limit_bytes, error);
}

bool file_read(const char *path, size_t limit_bytes, world_buffer *out, world_error *error)
{
    bool is_standard_input = text_equal(path, "-");
    int descriptor = is_standard_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    bool ok = descriptor >= 0 ? file_read_descriptor(descriptor, limit_bytes, out, error) : file_fail_with_errno(error);
    if (descriptor >= 0 && !is_standard_input) {
        close(descriptor);
    }
    return ok || world_error_at(error, "%s", file_name(path));
}

bool file_read_text(const char *path, size_t limit_bytes, world_buffer *out, world_error *error)
{
    return file_read(path, limit_bytes, out, error) &&
           (decode_text(out, error) || world_error_at(error, "%s", file_name(path)));
}
