// glTF and GLB files, as models.

#include <world/json.h>

#include "protocol/assets/type.h"
#include "protocol/decode.h"
#include "protocol/gltf/container.h"
#include "protocol/gltf/gltf.h"

static bool read_model(const level_source *source, world_buffer *bytes, world_writer *data, world_error *error)
{
    level_source model = *source;
    world_writer parsed = {0};
    model.binary = (world_buffer){0};
    model.document = gltf_unpack(bytes, &model.binary, error) && decode_text(bytes, error)
                         ? world_json_parse((const char *)bytes->bytes, bytes->size, &parsed, error)
                         : (world_value){0};
    world_write_object(data, NULL);
    bool done = model.document.bytes != NULL && gltf_write_model(&model, data, error);
    world_write_end(data);
    world_buffer_free(&model.binary);
    world_writer_free(&parsed);
    return done;
}

const asset_type model_asset = {"model", (const char *const[]){"gltf", "glb", NULL}, read_model};
