// A glTF document's model, as plain data.

#include "base/text.h"
#include "protocol/gltf/gltf.h"

static bool check_version(gltf_reader *reader)
{
    const char *version =
        world_value_text(world_value_get(world_value_get(reader->source->document, "asset"), "version"));
    if (version == NULL) {
        return gltf_fail(reader, "asset.version", "expected \"2.0\", which every glTF 2.0 file has");
    }
    if (version[0] != '2' || (version[1] != '.' && version[1] != 0)) {
        world_error_set(reader->error, WORLD_UNSUPPORTED, "is \"%.40s\"; export the file as glTF 2.0", version);
        return world_error_within(reader->error, "asset.version");
    }
    return true;
}

// Those that are read, that have a warning of their own, or that only change how things look.
static bool is_harmless(const char *extension)
{
    static const char *const parts[] = {"_mesh_quantization", "_compression", "_texture", "_materials", "_lights"};
    for (size_t i = 0; i < WORLD_COUNT(parts); i++) {
        if (strstr(extension, parts[i]) != NULL) {
            return true;
        }
    }
    return false;
}

static void warn_of_losses(const gltf_reader *reader)
{
    if (reader->has_compression) {
        level_warn(reader->source, "triangles and keyframes that are compressed with Draco or meshopt are left out; "
                                   "export the file without compression to use them");
    }
    if (reader->unknown_paths.count > 0) {
        level_warn(reader->source,
                   "animations[%zu].channels[%zu].target.path: \"%.100s\" is not translation, rotation, scale or "
                   "weights, so the channel is left out (%zu in all)",
                   reader->unknown_paths.clip, reader->unknown_paths.channel, reader->unknown_paths.path,
                   reader->unknown_paths.count);
    }
    WORLD_EACH_ITEM(world_value_get(reader->source->document, "extensionsRequired"), extension) {
        const char *name = text_or_empty(world_value_text(extension.value));
        if (!is_harmless(name)) {
            level_warn(reader->source, "the required extension %.100s is passed over", name);
        }
    }
}

bool gltf_write_model(const level_source *source, world_writer *data, world_error *error)
{
    if (world_value_count(world_value_get(source->document, "nodes")) > GLTF_MAX_NODES) {
        world_error_set(error, WORLD_LIMIT, "a model has %d nodes at most", GLTF_MAX_NODES);
        return world_error_within(error, "nodes");
    }
    gltf_reader reader = {.source = source, .error = error};
    bool done = check_version(&reader) && gltf_list_buffers(&reader) && gltf_list_accessors(&reader) &&
                gltf_list_nodes(&reader) && gltf_write_animations(&reader, data) && gltf_write_meshes(&reader, data) &&
                gltf_write_nodes(&reader, data);
    if (done) {
        warn_of_losses(&reader);
    }
    ARRAY_EACH(&reader.buffers, buffer) {
        world_buffer_free(&buffer->owned);
    }
    array_free(&reader.buffers);
    array_free(&reader.views);
    array_free(&reader.accessors);
    array_free(&reader.nodes);
    array_free(&reader.placed);
    return done;
}
