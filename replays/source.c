#include "replays/source.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WINDOW_BYTES = 32 << 10 };

static bool cannot_read(world_error *error)
{
    return world_error_set(error, errno == ENOENT ? WORLD_NOT_FOUND : WORLD_UNAVAILABLE, "cannot read it: %s",
                           strerror(errno));
}

bool source_is_recording(const char *path)
{
    if (path == NULL || text_equal(path, "-")) {
        return false;
    }
    if (text_equal(text_or_empty(strrchr(path, '.')), ".replay") || parts_highest_number(path) > 0) {
        return true;
    }
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (file == NULL) {
        return false;
    }
    uint8_t start[FORMAT_MAGIC_BYTES];
    size_t size = fread(start, 1, sizeof start, file);
    (void)fclose(file);
    return format_has_magic(start, size);
}

// Gives up on a stream that does not begin as a recording, which may be endless.
static FILE *spool(FILE *stream)
{
    FILE *copy = tmpfile();
    uint8_t block[WINDOW_BYTES];
    bool wanted = copy != NULL;
    for (bool first = true; wanted; first = false) {
        size_t size = fread(block, 1, sizeof block, stream);
        wanted = fwrite(block, 1, size, copy) == sizeof block && (!first || format_has_magic(block, size));
    }
    if (copy != NULL && (ferror(stream) || ferror(copy) || fflush(copy) != 0)) {
        int cause = errno;
        (void)fclose(copy);
        errno = cause;
        return NULL;
    }
    return copy;
}

bool source_open(source *from, const char *path, world_error *error)
{
    *from = (source){.file = text_equal(path, "-") ? spool(stdin) : fopen(path, "rbe")};
    struct stat status;
    if (from->file == NULL || fstat(fileno(from->file), &status) != 0) {
        return cannot_read(error);
    }
    if (!S_ISREG(status.st_mode)) {
        FILE *stream = from->file;
        from->file = spool(stream);
        bool copied = from->file != NULL && fstat(fileno(from->file), &status) == 0;
        if (!copied) {
            cannot_read(error);
        }
        (void)fclose(stream);
        if (!copied) {
            return false;
        }
    }
    from->size_bytes = (uint64_t)status.st_size;
    return true;
}

void source_close(source *from)
{
    if (from->file != NULL) {
        (void)fclose(from->file);
    }
    world_buffer_free(&from->window);
    array_free(&from->parts);
    free(from->folder);
}

uint64_t source_part_base(const source_part *part)
{
    return part->link.number << SOURCE_PART_SHIFT;
}

void source_span_parts(source *from, const char *folder)
{
    from->folder = memory_copy_text(folder);
    from->open_part = from->parts.count - 1;
    from->base = source_part_base(&from->parts.items[from->open_part]);
}

static bool open_part(source *from, size_t index, world_error *error)
{
    const source_part *part = &from->parts.items[index];
    char *path = parts_path(from->folder, part->link.number);
    source opened;
    bool is_open = source_open(&opened, path, error) || world_error_at(error, "%s", path);
    if (is_open) {
        FILE *last = from->file;
        from->file = opened.file;
        opened.file = last;
        from->size_bytes = opened.size_bytes;
        from->salt = part->link.salt;
        from->window.size = 0;
        from->open_part = index;
        from->base = source_part_base(part);
    }
    source_close(&opened);
    free(path);
    return is_open;
}

// Opens the part that holds the offset, which moves on if it is where a part hands over.
static bool reach(source *from, uint64_t *offset, world_error *error)
{
    const source_part *parts = from->parts.items;
    size_t index = from->open_part;
    while (index > 0 && *offset < source_part_base(&parts[index])) {
        index--;
    }
    while (index + 1 < from->parts.count && *offset >= source_part_base(&parts[index + 1])) {
        index++;
    }
    if (index + 1 < from->parts.count && *offset - source_part_base(&parts[index]) == parts[index].link.end) {
        *offset = source_part_base(&parts[++index]) + FORMAT_PREAMBLE_BYTES;
    }
    return index == from->open_part || open_part(from, index, error);
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static bool move_window(source *from, uint64_t offset, size_t size, world_error *error)
{
    size_t wanted = size > WINDOW_BYTES ? size : least(WINDOW_BYTES, from->size_bytes - offset);
    world_buffer *window = &from->window;
    window->size = 0;
    from->window_offset = offset;
    uint8_t *bytes = world_buffer_reserve(window, wanted + 1);
    while (window->size < size) {
        ssize_t got =
            pread(fileno(from->file), bytes + window->size, wanted - window->size, (off_t)(offset + window->size));
        if (got == 0) {
            return world_error_set(error, WORLD_UNAVAILABLE, "it was shortened while it was being read");
        }
        if (got < 0 && errno != EINTR) {
            return cannot_read(error);
        }
        window->size += got > 0 ? (size_t)got : 0;
    }
    return true;
}

static bool holds(const source *from, uint64_t offset, size_t size)
{
    return from->window.size > 0 && offset >= from->window_offset &&
           offset + size <= from->window_offset + from->window.size;
}

const uint8_t *source_bytes(source *from, uint64_t offset, size_t size, world_error *error)
{
    if (!holds(from, offset, size) && !move_window(from, offset, size, error)) {
        return NULL;
    }
    return from->window.bytes + (offset - from->window_offset);
}

bool source_damaged(uint64_t offset, const char *what, world_error *error)
{
    uint64_t number = offset >> SOURCE_PART_SHIFT;
    if (number == 0) {
        world_error_set(error, WORLD_DAMAGED, "damaged at byte %" PRIu64 ": %s", offset, what);
    } else {
        world_error_set(error, WORLD_DAMAGED, "%06" PRIu64 ".replay: damaged at byte %" PRIu64 ": %s", number,
                        offset - (number << SOURCE_PART_SHIFT), what);
    }
    return false;
}

bool source_record(source *from, uint64_t offset, record *found, world_error *error)
{
    if (from->folder != NULL && !reach(from, &offset, error)) {
        return false;
    }
    uint64_t within = offset - from->base;
    uint64_t left = within < from->size_bytes ? from->size_bytes - within : 0;
    if (left == 0) {
        return source_damaged(offset, "a record should begin at this offset, but the file has ended", error);
    }
    size_t peeked = least(left, FORMAT_MAX_HEAD_BYTES);
    const uint8_t *bytes = source_bytes(from, within, peeked, error);
    if (bytes == NULL) {
        return false;
    }
    bytes_reader head = bytes_reader_of(bytes + 1, peeked - 1);
    uint64_t payload_bytes = bytes_take_varint(&head);
    size_t head_bytes = (size_t)(head.at - bytes);
    uint64_t size = head_bytes + payload_bytes + FORMAT_CHECKSUM_BYTES;
    if (head.failed || payload_bytes > FORMAT_MAX_PAYLOAD_BYTES || size > left) {
        return source_damaged(offset, "the record at this offset has an impossible size", error);
    }
    bytes = source_bytes(from, within, size, error);
    if (bytes == NULL) {
        return false;
    }
    if (!format_check_record(bytes, size, from->salt, within)) {
        return source_damaged(offset, "the record at this offset fails its checksum", error);
    }
    *found = (record){.kind = bytes[0],
                      .offset = offset,
                      .next_offset = offset + size,
                      .payload = bytes_reader_of(bytes + head_bytes, payload_bytes)};
    return true;
}

bool source_quick_seal(const source *from, uint64_t offset, uint64_t *hash)
{
    offset -= from->base;
    if (offset >= from->size_bytes || !holds(from, offset, FORMAT_SEAL_BYTES)) {
        return false;
    }
    const uint8_t *bytes = from->window.bytes + (offset - from->window_offset);
    *hash = bytes_load_u64(bytes + 2);
    return format_is_seal(bytes, from->salt, offset);
}

static bool is_mark(const source *from, const uint8_t *bytes, uint64_t offset)
{
    return bytes[1] == FORMAT_MARK_PAYLOAD_BYTES && (bytes[0] == RECORD_SYNC || bytes[0] == RECORD_END) &&
           format_check_record(bytes, FORMAT_MARK_BYTES, from->salt, offset);
}

bool source_last_mark(source *from, record *found, world_error *error)
{
    *found = (record){0};
    for (uint64_t end = from->size_bytes; end >= FORMAT_MARK_BYTES;) {
        size_t size = least(end, WINDOW_BYTES);
        uint64_t start = end - size;
        const uint8_t *bytes = source_bytes(from, start, size, error);
        if (bytes == NULL) {
            return false;
        }
        for (size_t at = size - FORMAT_MARK_BYTES + 1; at-- > 0;) {
            if (is_mark(from, bytes + at, start + at)) {
                return source_record(from, start + at, found, error);
            }
        }
        end = start + FORMAT_MARK_BYTES - 1; // a mark may straddle two windows
    }
    return true;
}
