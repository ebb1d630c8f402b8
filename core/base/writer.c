// Writes values, front to back.

#include "base/encoding.h"
#include "base/finite.h"
#include "base/memory.h"

// Writes the key, and returns where the value goes.
static inline world_buffer *begin(world_writer *writer, const char *key)
{
    if (writer->open > 0 && writer->buffer.bytes[writer->open - VALUE_CONTAINER_HEAD_BYTES] == VALUE_OBJECT) {
        INVARIANT(key != NULL);
        encoding_put_text(&writer->buffer, key, strlen(key));
    }
    return &writer->buffer;
}

void world_write_null(world_writer *writer, const char *key)
{
    buffer_put_byte(begin(writer, key), VALUE_NULL);
}

void world_write_boolean(world_writer *writer, const char *key, bool boolean)
{
    buffer_put_byte(begin(writer, key), boolean ? VALUE_TRUE : VALUE_FALSE);
}

void world_write_number(world_writer *writer, const char *key, double number)
{
    encoding_put_number(begin(writer, key), finite_double(number));
}

void world_write_float(world_writer *writer, const char *key, float number)
{
    number = finite_float(number);
    if (fabsf(number) <= 0x1p24F && number == (float)(int32_t)number) {
        world_write_number(writer, key, number);
    } else {
        encoding_put_tagged(begin(writer, key), VALUE_FLOAT, &number, sizeof number);
    }
}

void world_write_floats(world_writer *writer, const char *key, const float *numbers, size_t count)
{
    world_write_array(writer, key);
    for (size_t i = 0; i < count; i++) {
        world_write_float(writer, NULL, numbers[i]);
    }
    world_write_end(writer);
}

void world_write_id(world_writer *writer, const char *key, world_id id)
{
    if (id == 0) {
        world_write_null(writer, key);
    } else {
        world_write_number(writer, key, (double)id);
    }
}

void world_write_sized_text(world_writer *writer, const char *key, const char *text, size_t size)
{
    buffer_put_byte(begin(writer, key), VALUE_TEXT);
    encoding_put_text(&writer->buffer, text, size);
}

void world_write_text(world_writer *writer, const char *key, const char *text)
{
    if (text == NULL) {
        world_write_null(writer, key);
    } else {
        world_write_sized_text(writer, key, text, strlen(text));
    }
}

void world_write_value(world_writer *writer, const char *key, world_value value)
{
    if (value.bytes != NULL) {
        buffer_put(begin(writer, key), value.bytes, world_value_size(value));
    }
}

void world_write_array(world_writer *writer, const char *key)
{
    begin(writer, key);
    encoding_open(writer, VALUE_ARRAY);
}

void world_write_object(world_writer *writer, const char *key)
{
    begin(writer, key);
    encoding_open(writer, VALUE_OBJECT);
}

void world_write_end(world_writer *writer)
{
    INVARIANT(writer->open > 0 && writer->buffer.size <= UINT32_MAX);
    uint8_t *place = writer->buffer.bytes + writer->open - sizeof(uint32_t);
    uint32_t length = (uint32_t)(writer->buffer.size - writer->open);
    writer->open = bytes_load_u32(place);
    memcpy(place, &length, sizeof length);
}

world_value world_writer_value(const world_writer *writer)
{
    INVARIANT(writer->open == 0);
    return (world_value){writer->buffer.size > 0 ? writer->buffer.bytes : NULL};
}

void world_writer_clear(world_writer *writer)
{
    writer->buffer.size = 0;
    writer->open = 0;
}

void world_writer_free(world_writer *writer)
{
    world_buffer_free(&writer->buffer);
    writer->open = 0;
}
