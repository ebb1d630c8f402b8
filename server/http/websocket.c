// This uses wslay's frames and not its events, which read ahead of their consumer. Here one message is read at a time,
// so a limit that a message changes holds for the very next one.

#include "server/http/websocket.h"

#include "base/memory.h"
#include "base/text.h"

enum { FINAL_BIT = 0x80, MAX_SHORT_BYTES = 125, TWO_BYTE_LENGTH = 126, EIGHT_BYTE_LENGTH = 127 };

static ssize_t lend_bytes(uint8_t *to, size_t wanted, int flags, void *context)
{
    websocket_reader *reader = context;
    size_t size = wanted < reader->size ? wanted : reader->size;
    if (size == 0) {
        return -1;
    }
    memcpy(to, reader->bytes, size);
    reader->bytes += size;
    reader->size -= size;
    return (ssize_t)size;
}

static websocket_event close_with(websocket_reader *reader, uint16_t code)
{
    reader->close_code = code;
    return WEBSOCKET_CLOSE;
}

static bool is_utf8(const uint8_t *bytes, size_t size)
{
    for (size_t at = 0; at < size; at++) {
        at += text_valid_prefix((const char *)bytes + at, size - at);
        if (at < size && bytes[at] != 0) {
            return false;
        }
    }
    return true;
}

static uint16_t answer_to_close(const world_buffer *payload)
{
    if (payload->size < 2) {
        return payload->size == 0 ? WSLAY_CODE_NORMAL_CLOSURE : WSLAY_CODE_PROTOCOL_ERROR;
    }
    uint16_t code = (uint16_t)(payload->bytes[0] << 8 | payload->bytes[1]);
    bool may_be_sent =
        (code >= 1000 && code <= 1003) || (code >= 1007 && code <= 1014) || (code >= 3000 && code < 5000);
    if (!may_be_sent) {
        return WSLAY_CODE_PROTOCOL_ERROR;
    }
    return is_utf8(payload->bytes + 2, payload->size - 2) ? code : WSLAY_CODE_INVALID_FRAME_PAYLOAD_DATA;
}

// The code to close with, or 0.
static uint16_t begin_frame(websocket_reader *reader, const struct wslay_frame_iocb *frame)
{
    bool continues = frame->opcode == WSLAY_CONTINUATION_FRAME;
    reader->frame_left_bytes = frame->payload_length;
    reader->control.size = 0;
    if (!frame->mask || frame->rsv != 0) {
        return WSLAY_CODE_PROTOCOL_ERROR;
    }
    if (wslay_is_ctrl_frame(frame->opcode)) {
        return frame->opcode > WSLAY_PONG ? WSLAY_CODE_PROTOCOL_ERROR : 0;
    }
    if (frame->opcode > WSLAY_BINARY_FRAME || continues != reader->in_message) {
        return WSLAY_CODE_PROTOCOL_ERROR;
    }
    if (frame->opcode == WSLAY_BINARY_FRAME) {
        return WSLAY_CODE_UNSUPPORTED_DATA;
    }
    if (!continues) {
        reader->message.size = 0;
        reader->in_message = true;
    }
    return reader->message.size + frame->payload_length > reader->max_message_bytes ? WSLAY_CODE_MESSAGE_TOO_BIG : 0;
}

static websocket_event end_frame(websocket_reader *reader, const struct wslay_frame_iocb *frame)
{
    if (frame->opcode == WSLAY_CONNECTION_CLOSE) {
        return close_with(reader, answer_to_close(&reader->control));
    }
    if (frame->opcode == WSLAY_PING) {
        return WEBSOCKET_PING;
    }
    if (frame->opcode == WSLAY_PONG || !frame->fin) {
        return WEBSOCKET_NOTHING;
    }
    reader->in_message = false;
    return is_utf8(reader->message.bytes, reader->message.size)
               ? WEBSOCKET_MESSAGE
               : close_with(reader, WSLAY_CODE_INVALID_FRAME_PAYLOAD_DATA);
}

static websocket_event take_piece(websocket_reader *reader, const struct wslay_frame_iocb *frame)
{
    uint16_t objection = reader->frame_left_bytes == 0 ? begin_frame(reader, frame) : 0;
    if (objection != 0) {
        return close_with(reader, objection);
    }
    if (frame->data_length > 0) {
        world_buffer_append(wslay_is_ctrl_frame(frame->opcode) ? &reader->control : &reader->message, frame->data,
                            frame->data_length);
    }
    reader->frame_left_bytes -= frame->data_length;
    return reader->frame_left_bytes == 0 ? end_frame(reader, frame) : WEBSOCKET_NOTHING;
}

websocket_event websocket_read(websocket_reader *reader)
{
    if (reader->frames == NULL) {
        struct wslay_frame_callbacks callbacks = {.recv_callback = lend_bytes};
        INVARIANT(wslay_frame_context_init(&reader->frames, &callbacks, reader) == 0);
    }
    websocket_event event = WEBSOCKET_NOTHING;
    while (event == WEBSOCKET_NOTHING) {
        struct wslay_frame_iocb frame;
        ssize_t outcome = wslay_frame_recv(reader->frames, &frame);
        if (outcome >= 0) {
            event = take_piece(reader, &frame);
        } else if (outcome != WSLAY_ERR_WANT_READ) {
            event = close_with(reader, WSLAY_CODE_PROTOCOL_ERROR);
        } else if (reader->size == 0) {
            break;
        }
    }
    if (event == WEBSOCKET_NOTHING && !reader->in_message) {
        world_buffer_free(&reader->message);
        reader->message = (world_buffer){0};
    }
    return event;
}

void websocket_reader_free(websocket_reader *reader)
{
    wslay_frame_context_free(reader->frames);
    world_buffer_free(&reader->message);
    world_buffer_free(&reader->control);
}

void websocket_write(world_buffer *out, enum wslay_opcode opcode, const void *bytes, size_t size)
{
    uint8_t header[10] = {(uint8_t)(FINAL_BIT | opcode), (uint8_t)size};
    size_t length_bytes = 0;
    if (size > MAX_SHORT_BYTES) {
        length_bytes = size > UINT16_MAX ? 8 : 2;
        header[1] = size > UINT16_MAX ? EIGHT_BYTE_LENGTH : TWO_BYTE_LENGTH;
    }
    for (size_t i = 0; i < length_bytes; i++) {
        header[2 + i] = (uint8_t)((uint64_t)size >> (8 * (length_bytes - 1 - i)));
    }
    world_buffer_append(out, header, 2 + length_bytes);
    if (size > 0) {
        world_buffer_append(out, bytes, size);
    }
}

void websocket_write_close(world_buffer *out, uint16_t code, const char *reason)
{
    world_buffer payload = {0};
    world_buffer_append(&payload, (uint8_t[]){(uint8_t)(code >> 8), (uint8_t)code}, 2);
    world_buffer_print(&payload, "%s", reason);
    websocket_write(out, WSLAY_CONNECTION_CLOSE, payload.bytes, payload.size);
    world_buffer_free(&payload);
}
