// GLB: a glTF file's JSON and its first buffer, packed into one file.

#ifndef PROTOCOL_GLTF_CONTAINER_H
#define PROTOCOL_GLTF_CONTAINER_H

#include <world/buffer.h>
#include <world/error.h>

// If `file` is a GLB, leaves only its JSON there and puts its buffer in `binary`. Any other file stays as it is.
bool gltf_unpack(world_buffer *file, world_buffer *binary, world_error *error);

#endif
