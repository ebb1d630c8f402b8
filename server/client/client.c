// One request at a time, one message a line.

#include "server/client/client.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <unistd.h>
#include <world/json.h>

#include "base/text.h"
#include "protocol/log_file.h"
#include "server/auth/secret_file.h"
#include "server/net/address.h"

const cli_option client_options[] = {
    {.name = "connect",
     .value = "HOST:PORT",
     .initial = ADDRESS_DEFAULT,
     .description = "Where the daemon listens.",
     .environment = true},
    {.name = "connect-timeout",
     .value = "SECONDS",
     .initial = "10",
     .description = "How long to wait for the connection.",
     .environment = true},
    {.name = "token-file",
     .value = "FILE",
     .description = "A token to say hello with. WORLDD_TOKEN may hold one instead.",
     .environment = true},
    {.name = "world", .value = "NAME", .description = "The world to enter. Default: main.", .environment = true},
    {0},
};

static bool fail(const client *self, const char *cause, world_error *error)
{
    return world_error_set(error, WORLD_UNAVAILABLE, "%.200s: %s", self->address, cause);
}

// Returns 0 or an error number, and leaves the socket blocking.
static int connect_within(int descriptor, const struct sockaddr_storage *address, double seconds)
{
    socklen_t size = address->ss_family == AF_INET6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in);
    if (fcntl(descriptor, F_SETFL, O_NONBLOCK) != 0 ||
        (connect(descriptor, (const struct sockaddr *)address, size) != 0 && errno != EINPROGRESS)) {
        return errno;
    }
    int ready = poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, (int)(seconds * 1000));
    if (ready <= 0) {
        return ready == 0 ? ETIME : errno;
    }
    int cause = 0;
    bool known = getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause}) == 0;
    return known && fcntl(descriptor, F_SETFL, 0) == 0 ? cause : errno;
}

static bool open_stream(client *self, const cli_call *call, world_error *error)
{
    self->address = cli_text(call, "connect");
    struct sockaddr_storage address;
    if (!address_resolve(self->address, &address, error)) {
        return cli_blame(call, "connect", error);
    }
    double seconds = 0;
    if (!cli_number(call, "connect-timeout", 0.001, 3600, &seconds, error)) {
        return false;
    }
    int descriptor = socket(address.ss_family, SOCK_STREAM, 0);
    int cause = descriptor >= 0 ? connect_within(descriptor, &address, seconds) : errno;
    self->stream = cause == 0 ? fdopen(descriptor, "r") : NULL;
    if (self->stream != NULL) {
        return true;
    }
    if (cause == ETIME) {
        world_error_set(error, WORLD_UNAVAILABLE,
                        "%.200s: no connection within %g s; check the address, or raise --connect-timeout",
                        self->address, seconds);
    } else if (cause == ECONNREFUSED) {
        fail(self, "nothing listens there; start `worldd serve`, or give its address with --connect", error);
    } else {
        fail(self, strerror(cause != 0 ? cause : errno), error);
    }
    if (descriptor >= 0) {
        close(descriptor);
    }
    return false;
}

// A token is never an argument, since other users can read those.
static bool greet(client *self, const cli_call *call, const char *token, world_error *error)
{
    const char *world_name = cli_text(call, "world");
    if (token == NULL && world_name == NULL) {
        return true;
    }
    world_writer params = {0};
    world_write_object(&params, NULL);
    world_write_text(&params, "token", token);
    world_write_text(&params, "world", world_name);
    world_write_end(&params);
    bool is_welcome = client_request(self, "hello", world_writer_value(&params), error).bytes != NULL;
    world_writer_free(&params);
    return is_welcome;
}

bool client_connect(client *self, const cli_call *call, world_error *error)
{
    char *from_file = NULL;
    const char *from_environment = getenv("WORLDD_TOKEN");
    from_environment = from_environment != NULL && from_environment[0] != 0 ? from_environment : NULL;
    bool connected = secret_file_read(call, "token-file", &from_file, error) && open_stream(self, call, error) &&
                     greet(self, call, from_file != NULL ? from_file : from_environment, error);
    free(from_file);
    return connected;
}

static bool send_line(client *self, world_error *error)
{
    for (size_t sent = 0; sent < self->line.size;) {
        ssize_t count = send(fileno(self->stream), self->line.bytes + sent, self->line.size - sent, MSG_NOSIGNAL);
        if (count < 0) {
            return fail(self, strerror(errno), error);
        }
        sent += (size_t)count;
    }
    return true;
}

static bool read_line(client *self, world_error *error)
{
    self->line.size = 0;
    for (int byte = getc(self->stream); byte != '\n'; byte = getc(self->stream)) {
        if (byte == EOF) {
            self->ended = !ferror(self->stream) && self->line.size == 0;
            return fail(self, ferror(self->stream) ? strerror(errno) : "the daemon closed the connection", error);
        }
        if (self->line.size == WORLD_MAX_VALUE_BYTES) {
            return fail(self, "a message is longer than the limit of 1024 MiB", error);
        }
        *world_buffer_reserve(&self->line, 1) = (uint8_t)byte;
        self->line.size++;
    }
    return true;
}

world_value client_receive(client *self, world_error *error)
{
    if (!read_line(self, error)) {
        return (world_value){0};
    }
    world_value message = world_json_parse(world_buffer_text(&self->line), self->line.size, &self->parsed, NULL);
    world_value refusal = world_value_get(message, "error");
    if (world_value_get(message, "jsonrpc").bytes == NULL) {
        fail(self, "the answer is not JSON-RPC; is that a worldd?", error);
    } else if (refusal.bytes != NULL) {
        const char *text = text_or_empty(world_value_text(world_value_get(refusal, "message")));
        const char *reason = world_value_text(world_value_get(world_value_get(refusal, "data"), "reason"));
        world_error_set(error, WORLD_INVALID, "%s", text);
        if (reason != NULL) {
            world_error_at(error, "%s", reason);
        }
    } else {
        return message;
    }
    return (world_value){0};
}

bool client_send_request(client *self, const char *method, world_value params, world_error *error)
{
    world_writer request = {0};
    world_write_object(&request, NULL);
    world_write_text(&request, "jsonrpc", "2.0");
    world_write_number(&request, "id", 1);
    world_write_text(&request, "method", method);
    world_write_value(&request, "params", params);
    world_write_end(&request);
    self->line.size = 0;
    world_json_print(world_writer_value(&request), &self->line);
    world_buffer_append(&self->line, "\n", 1);
    world_writer_free(&request);
    return send_line(self, error);
}

world_value client_request(client *self, const char *method, world_value params, world_error *error)
{
    world_value message =
        client_send_request(self, method, params, error) ? client_receive(self, error) : (world_value){0};
    while (message.bytes != NULL && world_value_get(message, "result").bytes == NULL) {
        message = client_receive(self, error);
    }
    return world_value_get(message, "result");
}

bool client_print_member(client *self, const char *key, world_error *error)
{
    // Parsing sorted the keys, so the member is cut from the line. The daemon writes it last.
    char opening[32];
    snprintf(opening, sizeof opening, "\"%s\":", key);
    const char *line = world_buffer_text(&self->line);
    const char *start = strstr(line, opening);
    const char *end = strrchr(line, '}');
    if (start == NULL || end == NULL || end < start + strlen(opening)) {
        return fail(self, "the answer is not laid out as worldd's are", error);
    }
    start += strlen(opening);
    world_buffer member = {0};
    world_buffer_append(&member, start, (size_t)(end - start));
    log_file_write_text(stdout, &member); // JSON leaves some characters bare that terminals obey
    world_buffer_free(&member);
    return ferror(stdout) == 0 || world_error_set(error, WORLD_UNAVAILABLE, "standard output: %s", strerror(errno));
}

void client_close(client *self)
{
    if (self->stream != NULL) {
        fclose(self->stream);
    }
    world_buffer_free(&self->line);
    world_writer_free(&self->parsed);
    *self = (client){0};
}
