// Fields as clients are told of them.

#ifndef STORE_JSON_SCHEMA_H
#define STORE_JSON_SCHEMA_H

#include <world/schema.h>

// Writes the JSON Schema of an object with these fields.
void json_schema_write(world_fields fields, world_writer *writer, const char *key);

#endif
