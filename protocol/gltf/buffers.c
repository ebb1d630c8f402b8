// Buffers and their views. A buffer is read only when something needs it, so one that holds only textures never is.

#include <strings.h>

#include "base/text.h"
#include "base/value.h"
#include "protocol/folder.h"
#include "protocol/gltf/gltf.h"

static bool add_buffer(gltf_reader *reader, const world_item *item, void *context)
{
    gltf_buffer buffer = {.uri = world_value_get(item->value, "uri")};
    if (!value_is_nothing(buffer.uri) && !value_expect(buffer.uri, WORLD_TEXT, reader->error)) {
        return world_error_within(reader->error, "uri");
    }
    if (!gltf_require(reader, item->value, "byteLength") ||
        !gltf_size(reader, item->value, "byteLength", &buffer.size_bytes)) {
        return false;
    }
    array_push(&reader->buffers, buffer);
    return true;
}

static bool add_view(gltf_reader *reader, const world_item *item, void *context)
{
    world_value entry = item->value;
    world_value extensions = world_value_get(entry, "extensions");
    gltf_view view = {.is_compressed = world_value_get(extensions, "EXT_meshopt_compression").bytes != NULL ||
                                       world_value_get(extensions, "KHR_meshopt_compression").bytes != NULL};
    if (!gltf_require(reader, entry, "buffer") || !gltf_require(reader, entry, "byteLength") ||
        !gltf_index(reader, entry, "buffer", "buffers", reader->buffers.count, &view.buffer) ||
        !gltf_size(reader, entry, "byteOffset", &view.offset_bytes) ||
        !gltf_size(reader, entry, "byteLength", &view.size_bytes) ||
        !gltf_size(reader, entry, "byteStride", &view.stride_bytes)) {
        return false;
    }
    size_t available = reader->buffers.items[view.buffer].size_bytes;
    if (view.offset_bytes + view.size_bytes > available) {
        return world_error_set(reader->error, WORLD_INVALID,
                               "ends at byte %zu, past the end of buffers[%zu], which has %zu",
                               view.offset_bytes + view.size_bytes, view.buffer, available);
    }
    array_push(&reader->views, view);
    return true;
}

bool gltf_list_buffers(gltf_reader *reader)
{
    return gltf_each(reader, reader->source->document, "buffers", add_buffer, NULL) &&
           gltf_each(reader, reader->source->document, "bufferViews", add_view, NULL);
}

// URIs

static int hex_digit(char c)
{
    int lower = c | 0x20;
    if (c >= '0' && c <= '9') {
        return c - '0';
    }
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

// A % that begins no escape stands for itself, since many exporters do not encode names at all.
static void decode_percents(const char *text, world_buffer *out)
{
    uint8_t *to = world_buffer_reserve(out, strlen(text) + 1);
    for (; *text != 0; text++) {
        bool is_escape = text[0] == '%' && hex_digit(text[1]) >= 0 && hex_digit(text[2]) >= 0;
        to[out->size++] = (uint8_t)(is_escape ? (hex_digit(text[1]) * 16) + hex_digit(text[2]) : text[0]);
        text += is_escape ? 2 : 0;
    }
}

static int base64_digit(uint8_t c)
{
    if (c >= 'A' && c <= 'Z') {
        return c - 'A';
    }
    if (c >= 'a' && c <= 'z') {
        return c - 'a' + 26;
    }
    if (c >= '0' && c <= '9') {
        return c - '0' + 52;
    }
    if (c == '+' || c == '-') {
        return 62;
    }
    return c == '/' || c == '_' ? 63 : -1;
}

static bool decode_base64(world_buffer *text, world_error *error)
{
    size_t size = 0;
    uint32_t bits = 0, bit_count = 0;
    for (size_t i = 0; i < text->size; i++) {
        uint8_t c = text->bytes[i];
        int digit = base64_digit(c);
        if (digit >= 0) {
            bits = (bits << 6) | (uint32_t)digit;
            bit_count += 6;
        } else if (c != '=' && c != ' ' && c != '\r' && c != '\n') {
            return world_error_set(error, WORLD_SYNTAX, "character %zu of the data is not base64", i + 1);
        }
        if (bit_count >= 8) {
            bit_count -= 8;
            text->bytes[size++] = (uint8_t)(bits >> bit_count);
        }
    }
    text->size = size;
    return true;
}

static bool read_data(const char *uri, world_buffer *out, world_error *error)
{
    static const char mark[] = ";base64";
    const char *comma = strchr(uri, ',');
    if (comma == NULL) {
        return world_error_set(error, WORLD_SYNTAX, "a data URI needs a comma before its data");
    }
    decode_percents(comma + 1, out);
    bool is_base64 =
        (size_t)(comma - uri) >= strlen(mark) && strncasecmp(comma - strlen(mark), mark, strlen(mark)) == 0;
    return !is_base64 || decode_base64(out, error);
}

static bool read_file(const level_source *source, const char *uri, world_buffer *out, world_error *error)
{
    world_buffer decoded = {0};
    decode_percents(uri, &decoded);
    const char *name = world_buffer_text(&decoded);
    folder_path path;
    bool done = folder_resolve(source->path, text_valid_prefix(name, decoded.size) == decoded.size ? name : uri, &path,
                               error) &&
                folder_read(source->folder, &path, ASSET_MAX_FILE_BYTES, out, error);
    world_buffer_free(&decoded);
    return done;
}

// Reading

static bool read_buffer(gltf_reader *reader, const gltf_view *view)
{
    const level_source *source = reader->source;
    gltf_buffer *buffer = &reader->buffers.items[view->buffer];
    const char *uri = world_value_text(buffer->uri);
    const world_buffer *found = &buffer->owned;
    world_error failure = {0};
    if (uri == NULL && view->buffer == 0 && source->binary.size > 0) {
        found = &source->binary;
    } else if (uri == NULL) {
        world_error_set(&failure, WORLD_NOT_FOUND, "it has no uri");
    } else if (strncasecmp(uri, "data:", strlen("data:")) == 0) {
        read_data(uri, &buffer->owned, &failure);
    } else if (strstr(uri, "://") != NULL) {
        world_error_set(&failure, WORLD_NOT_FOUND, "an address is never fetched; put the file beside the model");
    } else if (!read_file(source, uri, &buffer->owned, &failure) && source->folder == NULL) {
        failure.reason = WORLD_NOT_FOUND;
    }
    if (failure.reason == WORLD_NOT_FOUND) {
        if (!view->is_compressed) {
            level_warn(source, "buffers[%zu] is missing, so its triangles and keyframes are left out: %s", view->buffer,
                       failure.message);
        }
        return true;
    }
    if (failure.reason != WORLD_OK) {
        *reader->error = failure;
        return world_error_within(reader->error, "uri");
    }
    reader->spent_bytes += found->size;
    if (reader->spent_bytes > GLTF_MAX_BUFFER_BYTES) {
        return world_error_set(reader->error, WORLD_LIMIT, "a model's buffers have %zu MiB at most",
                               GLTF_MAX_BUFFER_BYTES >> 20);
    }
    if (found->size < buffer->size_bytes) {
        return gltf_fail(reader, "byteLength", "is %zu, but the data ends after %zu bytes", buffer->size_bytes,
                         found->size);
    }
    buffer->bytes = found->bytes;
    return true;
}

bool gltf_view_bytes(gltf_reader *reader, size_t index, const uint8_t **bytes)
{
    const gltf_view *view = &reader->views.items[index];
    gltf_buffer *buffer = &reader->buffers.items[view->buffer];
    if (!buffer->is_tried && !read_buffer(reader, view)) {
        world_error_within(reader->error, "buffers[%zu]", view->buffer);
        reader->error->has_path = false; // its path starts at the top of the file
        return false;
    }
    buffer->is_tried = true;
    reader->has_compression |= view->is_compressed && buffer->bytes == NULL;
    *bytes = buffer->bytes != NULL ? buffer->bytes + view->offset_bytes : NULL;
    return true;
}
