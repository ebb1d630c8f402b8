// JSON files, as the data that they hold.

#include <world/json.h>

#include "protocol/assets/type.h"
#include "protocol/decode.h"

static bool read_json(const level_source *source, world_buffer *bytes, world_writer *data, world_error *error)
{
    return decode_text(bytes, error) &&
           world_json_parse((const char *)bytes->bytes, bytes->size, data, error).bytes != NULL;
}

const asset_type json_asset = {"json", (const char *const[]){"json", NULL}, read_json};
