// Plain blocking sockets with a time limit, so that a test reads from top to bottom. With such a limit, a call is
// interrupted when the process is stopped and continued.

#include "tests/end_to_end/client.h"

#include <arpa/inet.h>
#include <criterion/criterion.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>
#include <world/json.h>

#include "base/arena.h"

enum { READ_BYTES = 64 << 10, MAX_WORDS = 32 };

struct client {
    int socket;
    world_buffer input;
    size_t start, scanned;
    int requests;
};

// Criterion gives each test a process of its own, so these belong to one test.
static arena kept;
static world_writer parsed;

const char *quoted(const char *text)
{
    char *copy = arena_copy(&kept, text, strlen(text) + 1);
    for (char *quote = strchr(copy, '\''); quote != NULL; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    return copy;
}

served served_start(const process_def *def)
{
    const char *words[MAX_WORDS] = {"serve", "--listen", "127.0.0.1:0"};
    for (size_t i = 0; def->arguments != NULL && def->arguments[i] != NULL; i++) {
        require(i + 4 < MAX_WORDS, "too many arguments");
        words[i + 3] = def->arguments[i];
    }
    return served_start_as(&(process_def){.arguments = words, .environment = def->environment});
}

served served_start_as(const process_def *def)
{
    served daemon = {.process = process_start(def)};
    const char *port = strchr(process_await_out(&daemon.process, "listening on 127.0.0.1:"), ':') + 1;
    daemon.port = (uint16_t)strtoul(port, NULL, 10);
    daemon.address = scratch_text("127.0.0.1:%d", daemon.port);
    return daemon;
}

// A socket that is bound and does not listen shares its port only with one that asks for it by number.
const char *reserve_address(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    require(setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
                bind(holder, (struct sockaddr *)&address, size) == 0 &&
                getsockname(holder, (struct sockaddr *)&address, &size) == 0,
            "bind: %s", strerror(errno));
    return scratch_text("127.0.0.1:%d", ntohs(address.sin_port));
}

client *client_connect(const served *daemon)
{
    client *peer = arena_allocate(&kept, sizeof *peer);
    peer->socket = socket(AF_INET, SOCK_STREAM, 0);
    struct timeval patience = {.tv_sec = PROCESS_PATIENCE_SECONDS};
    setsockopt(peer->socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(peer->socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(peer->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(daemon->port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    require(connect(peer->socket, (struct sockaddr *)&address, sizeof address) == 0, "connect: %s", strerror(errno));
    return peer;
}

bool client_send_bytes(client *peer, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(peer->socket, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno == EINTR) {
            continue;
        }
        if (sent < 0) {
            require(errno == EPIPE || errno == ECONNRESET, "send: %s", strerror(errno));
            return false;
        }
        done += (size_t)sent;
    }
    return true;
}

bool client_send(client *peer, const char *line)
{
    const char *ended = quoted(scratch_text("%s\n", line));
    return client_send_bytes(peer, ended, strlen(ended));
}

static bool receive_more(client *peer)
{
    world_buffer *input = &peer->input;
    if (peer->start > 0) {
        input->size -= peer->start;
        memmove(input->bytes, input->bytes + peer->start, input->size);
        peer->start = 0;
    }
    peer->scanned = input->size;
    ssize_t size = 0;
    do {
        size = recv(peer->socket, world_buffer_reserve(input, READ_BYTES), READ_BYTES, 0);
    } while (size < 0 && errno == EINTR);
    require(size >= 0 || errno == ECONNRESET, "recv: %s", strerror(errno));
    input->size += size > 0 ? (size_t)size : 0;
    return size > 0;
}

bool client_await_input(client *peer, int timeout_ms)
{
    return peer->input.size > peer->start ||
           poll(&(struct pollfd){.fd = peer->socket, .events = POLLIN}, 1, timeout_ms) > 0;
}

const char *client_read_line(client *peer)
{
    do {
        char *bytes = (char *)peer->input.bytes;
        size_t unscanned = peer->input.size - peer->scanned;
        char *newline = unscanned > 0 ? memchr(bytes + peer->scanned, '\n', unscanned) : NULL;
        if (newline != NULL) {
            const char *line = bytes + peer->start;
            *newline = 0;
            peer->start = (size_t)(newline - bytes) + 1;
            peer->scanned = peer->start;
            return line;
        }
    } while (receive_more(peer));
    return NULL;
}

const char *client_read_bytes(client *peer, size_t size)
{
    while (peer->input.size - peer->start < size) {
        require(receive_more(peer), "the daemon closed the connection");
    }
    char *copy = arena_allocate(&kept, size + 1);
    if (size > 0) {
        memcpy(copy, peer->input.bytes + peer->start, size);
    }
    peer->start += size;
    peer->scanned = peer->start;
    return copy;
}

world_value client_read(client *peer)
{
    const char *line = client_read_line(peer);
    require(line != NULL, "the daemon closed the connection");
    world_error error;
    world_value message = world_json_parse(line, strlen(line), &parsed, &error);
    require(message.bytes != NULL, "%s, in: %.500s", error.message, line);
    return arena_copy_value(&kept, message);
}

world_value client_ask(client *peer, const char *method, const char *params)
{
    int id = ++peer->requests;
    client_send(
        peer, scratch_text("{\"id\":%d,\"method\":\"%s\",\"params\":%s}", id, method, params != NULL ? params : "{}"));
    world_value reply = client_read(peer);
    while (world_value_get(reply, "method").bytes != NULL) {
        reply = client_read(peer);
    }
    require(world_value_number(world_value_get(reply, "id")) == id, "not the reply to %s: %s", method, json_of(reply));
    return reply;
}

world_value client_call(client *peer, const char *method, const char *params)
{
    world_value reply = client_ask(peer, method, params);
    require(world_value_get(reply, "result").bytes != NULL, "%s failed: %s", method, json_of(reply));
    return world_value_get(reply, "result");
}

void client_end_sending(client *peer)
{
    require(shutdown(peer->socket, SHUT_WR) == 0, "shutdown: %s", strerror(errno));
}

void client_close(client *peer)
{
    close(peer->socket);
    peer->socket = -1;
}

void client_reset(client *peer)
{
    setsockopt(peer->socket, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
    client_close(peer);
}

world_value member_at(world_value message, const char *path)
{
    char key[64];
    while (*path != 0) {
        size_t size = strcspn(path, ".");
        snprintf(key, sizeof key, "%.*s", (int)size, path);
        message = world_value_get(message, key);
        path += size + (path[size] == '.');
    }
    return message;
}

int64_t integer_at(world_value message, const char *path)
{
    world_value found = member_at(message, path);
    require(world_value_shape(found) == WORLD_NUMBER, "no number at %s in %s", path, json_of(message));
    return (int64_t)world_value_number(found);
}

const char *text_at(world_value message, const char *path)
{
    const char *found = world_value_text(member_at(message, path));
    require(found != NULL, "no text at %s in %s", path, json_of(message));
    return found;
}

const char *json_of(world_value value)
{
    world_buffer text = {0};
    world_json_print(value, &text);
    const char *copy = arena_copy_text(&kept, world_buffer_text(&text));
    world_buffer_free(&text);
    return copy;
}
