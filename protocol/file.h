// Reads users' files whole. A path of "-" is standard input; pipes work too.

#ifndef PROTOCOL_FILE_H
#define PROTOCOL_FILE_H

#include <world/buffer.h>
#include <world/error.h>

#define FILE_MAX_BYTES ((size_t)1024 << 20) // unless a reader has reason to take less

// Both replace what `out` holds, and name the file in an error. The caller frees `out` either way.
bool file_read(const char *path, size_t limit_bytes, world_buffer *out, world_error *error);

// Also decodes it, as decode_text does.
bool file_read_text(const char *path, size_t limit_bytes, world_buffer *out, world_error *error);

// The same for a file that is open, and without its name in an error.
bool file_read_descriptor(int descriptor, size_t limit_bytes, world_buffer *out, world_error *error);

// Says why a file could not be opened or read. Returns false.
bool file_fail_with_errno(world_error *error);

// What messages call the file: its path, or "standard input".
const char *file_name(const char *path);

#endif
