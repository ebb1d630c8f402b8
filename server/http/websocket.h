// The server's side of RFC 6455: bytes to messages, and messages to bytes. It knows no socket.

#ifndef SERVER_HTTP_WEBSOCKET_H
#define SERVER_HTTP_WEBSOCKET_H

#include <world/buffer.h>
#include <wslay/wslay.h>

// A zeroed one is ready. It must not move once it has read.
typedef struct websocket_reader {
    const char *bytes; // set by the caller, and advanced by reading
    size_t size;
    size_t max_message_bytes;

    world_buffer message;
    world_buffer control; // the payload of a ping
    uint16_t close_code;  // to answer with

    wslay_frame_context_ptr frames;
    uint64_t frame_left_bytes;
    bool in_message;
} websocket_reader;

typedef enum websocket_event {
    WEBSOCKET_NOTHING, // every byte has been taken
    WEBSOCKET_MESSAGE,
    WEBSOCKET_PING,
    WEBSOCKET_CLOSE, // the peer closed, or broke the rules; read no more
} websocket_event;

// What an event refers to lasts until the next call. Only text messages are taken.
websocket_event websocket_read(websocket_reader *reader);

void websocket_reader_free(websocket_reader *reader);

void websocket_write(world_buffer *out, enum wslay_opcode opcode, const void *bytes, size_t size);

// `reason` is at most 123 bytes.
void websocket_write_close(world_buffer *out, uint16_t code, const char *reason);

#endif
