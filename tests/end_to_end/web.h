// Just enough HTTP and WebSocket for a test to choose every byte. Text is as `quoted` takes it.

#ifndef TESTS_WEB_H
#define TESTS_WEB_H

#include "tests/end_to_end/client.h"

#define LOCAL "Host: localhost\r\n"
#define JSON LOCAL "Content-Type: application/json\r\n"
#define UPGRADE                                                                                                        \
    "Connection: keep-alive, Upgrade\r\nUpgrade: WebSocket\r\nSec-WebSocket-Version: 13\r\n"                           \
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"

typedef struct response {
    long status;
    const char *head, *body;
    size_t size;
} response;

void say(client *peer, const char *text);
response read_head(client *peer);
response read_response(client *peer);
const char *post_text(const char *path, const char *headers, const char *body);

// Each on a connection of its own.
response ask(const served *daemon, const char *request);
response post(const served *daemon, const char *path, const char *headers, const char *body);
response get(const served *daemon, const char *path, const char *headers);

client *open_websocket(const served *daemon);

// The text is under 126 bytes, and is masked with zeros.
void send_frame(client *peer, const char *text);
const char *read_frame(client *peer, uint8_t opcode);

#endif
