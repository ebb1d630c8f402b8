#include "tests/end_to_end/web.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

void say(client *peer, const char *text)
{
    client_send_bytes(peer, quoted(text), strlen(text));
}

response read_head(client *peer)
{
    response got = {.head = ""};
    const char *line = client_read_line(peer);
    for (; line != NULL && strcmp(line, "\r") != 0; line = client_read_line(peer)) {
        got.head = scratch_text("%s%s\n", got.head, line);
    }
    cr_assert_not_null(line, "the connection ended");
    const char *length = strstr(got.head, "Content-Length: ");
    got.status = strtol(got.head + strlen("HTTP/1.1"), NULL, 10);
    got.size = length != NULL ? strtoul(strchr(length, ' '), NULL, 10) : 0;
    return got;
}

response read_response(client *peer)
{
    response got = read_head(peer);
    got.body = client_read_bytes(peer, got.size);
    return got;
}

const char *post_text(const char *path, const char *headers, const char *body)
{
    return scratch_text("POST %s HTTP/1.1\r\n%sContent-Length: %zu\r\n\r\n%s", path, headers, strlen(body), body);
}

response ask(const served *daemon, const char *request)
{
    client *peer = client_connect(daemon);
    say(peer, request);
    response got = read_response(peer);
    client_close(peer);
    return got;
}

response post(const served *daemon, const char *path, const char *headers, const char *body)
{
    return ask(daemon, post_text(path, headers, body));
}

response get(const served *daemon, const char *path, const char *headers)
{
    return ask(daemon, scratch_text("GET %s HTTP/1.1\r\n%s\r\n", path, headers));
}

client *open_websocket(const served *daemon)
{
    client *peer = client_connect(daemon);
    say(peer, "GET /worlds/main HTTP/1.1\r\n" LOCAL UPGRADE "\r\n");
    cr_assert_eq(read_head(peer).status, 101);
    return peer;
}

void send_frame(client *peer, const char *text)
{
    client_send_bytes(peer, (uint8_t[6]){0x81, (uint8_t)(0x80 | strlen(text))}, 6);
    say(peer, text);
}

const char *read_frame(client *peer, uint8_t opcode)
{
    const uint8_t *header = (const uint8_t *)client_read_bytes(peer, 2);
    cr_assert_eq(header[0], 0x80 | opcode, "%x", header[0]);
    size_t size = header[1];
    if (size == 126) {
        const uint8_t *length = (const uint8_t *)client_read_bytes(peer, 2);
        size = (size_t)length[0] << 8 | length[1];
    }
    return client_read_bytes(peer, size);
}
