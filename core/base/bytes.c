#include "base/bytes.h"

#include "base/buffer.h"
#include "base/text.h"

void bytes_put_u32(world_buffer *out, uint32_t number)
{
    buffer_put(out, &number, sizeof number);
}

void bytes_put_u64(world_buffer *out, uint64_t number)
{
    buffer_put(out, &number, sizeof number);
}

void bytes_put_varint(world_buffer *out, uint64_t number)
{
    buffer_end_at(out, bytes_store_varint(buffer_room(out, BYTES_MAX_VARINT), number));
}

void bytes_put_text(world_buffer *out, const char *text)
{
    size_t size = strlen(text);
    bytes_put_varint(out, size);
    buffer_put(out, text, size + 1);
}

uint64_t bytes_take_u64(bytes_reader *reader)
{
    const uint8_t *at = bytes_take(reader, sizeof(uint64_t));
    return at != NULL ? bytes_load_u64(at) : 0;
}

uint64_t bytes_take_varint(bytes_reader *reader)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = bytes_take_u8(reader);
        bool padded = shift > 0 && byte == 0;
        bool overflows = shift == 63 && byte > 1;
        if (reader->failed || padded || overflows) {
            break;
        }
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return number;
        }
    }
    reader->failed = true;
    return 0;
}

const char *bytes_take_text(bytes_reader *reader)
{
    uint64_t size = bytes_take_varint(reader);
    const char *text = (const char *)bytes_take(reader, size);
    if (bytes_take_u8(reader) != 0 || reader->failed || text_valid_prefix(text, size) != size) {
        reader->failed = true;
        return "";
    }
    return text;
}
