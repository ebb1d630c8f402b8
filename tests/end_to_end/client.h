// Starts the real daemon on a free loopback port, and talks to it over real sockets.
//
// Whatever goes wrong here fails the test, and so does a long silence. A test frees nothing.

#ifndef TESTS_CLIENT_H
#define TESTS_CLIENT_H

#include <world/value.h>

#include "tests/end_to_end/process.h"

// Each cr_assert is a message to the runner, even if it passes, which is too slow for every line of a stream.
#define require(condition, ...)                                                                                        \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            cr_assert_fail(__VA_ARGS__);                                                                               \
        }                                                                                                              \
    } while (false)

// JSON without the backslashes: each ' becomes ".
const char *quoted(const char *text);

// `worldd serve` with these further arguments.
#define SERVE(...) served_start(&(process_def){.arguments = WORDS(__VA_ARGS__)})

typedef struct served {
    process process;
    const char *address; // HOST:PORT
    uint16_t port;
} served;

// Puts `serve --listen 127.0.0.1:0` before the arguments, and waits until it listens.
served served_start(const process_def *def);

// Runs exactly these arguments, which must make it listen on loopback, and waits until it does.
served served_start_as(const process_def *def);

// A loopback address that refuses connections, and that no other process is given before the test ends. A daemon that
// is told to listen there can, as often as it is started.
const char *reserve_address(void);

typedef struct client client;

client *client_connect(const served *daemon);

// These return false if the daemon has closed the connection.
bool client_send_bytes(client *peer, const void *bytes, size_t size);
bool client_send(client *peer, const char *line); // as `quoted` takes it, and adds the newline

// Whether there is something to read, or the connection has ended, within that time.
bool client_await_input(client *peer, int timeout_ms);

// Without its newline; NULL once the connection has ended. It lasts until the next read.
const char *client_read_line(client *peer);

// Exactly that many bytes, and a NUL. They last until the test ends.
const char *client_read_bytes(client *peer, size_t size);

// The next message, parsed. It lasts until the test ends.
world_value client_read(client *peer);

// Sends a request and returns its reply, passing over notifications. `params` is JSON as `quoted` takes it, or NULL.
world_value client_ask(client *peer, const char *method, const char *params);

// The same, but returns the result, and an error fails the test.
world_value client_call(client *peer, const char *method, const char *params);

void client_end_sending(client *peer);
void client_close(client *peer);
void client_reset(client *peer);

// Looking into messages. A path is keys joined by dots, such as "error.data.reason".

world_value member_at(world_value message, const char *path);
int64_t integer_at(world_value message, const char *path);  // fails the test unless it is a number
const char *text_at(world_value message, const char *path); // fails the test unless it is text
const char *json_of(world_value value);

#endif
