// Text files, as one string whose lines end in LF, however the file was saved.

#include "base/text.h"
#include "protocol/assets/type.h"
#include "protocol/decode.h"

static bool read_text(const level_source *source, world_buffer *bytes, world_writer *data, world_error *error)
{
    if (!decode_text(bytes, error)) {
        return false;
    }
    const char *text = world_buffer_text(bytes);
    size_t valid = text_valid_prefix(text, bytes->size);
    if (valid < bytes->size) {
        world_error_set(error, WORLD_SYNTAX, "is not text; save the file as UTF-8");
        return decode_blame(text, valid, error);
    }
    world_write_sized_text(data, NULL, text, bytes->size);
    return true;
}

const asset_type text_asset = {"text", (const char *const[]){"txt", "md", "csv", "tsv", NULL}, read_text};
