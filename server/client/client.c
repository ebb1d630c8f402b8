// One request at a time, one message a line.

#include "server/client/client.h"

#include <errno.h>
#include <netinet/in.h>
#include <unistd.h>
#include <world/json.h>

#include "base/text.h"
#include "protocol/log_file.h"
#include "server/net/address.h"

const cli_option client_options[] = {
    {.name = "connect",
     .value = "HOST:PORT",
     .initial = ADDRESS_DEFAULT,
     .description = "Where the daemon listens.",
     .environment = true},
    {0},
};

static bool fail(const client *self, const char *cause, world_error *error)
{
    return world_error_set(error, WORLD_UNAVAILABLE, "%.200s: %s", self->address, cause);
}

bool client_connect(client *self, const cli_call *call, world_error *error)
{
    self->address = cli_text(call, "connect");
    struct sockaddr_storage address;
    if (!address_resolve(self->address, &address, error)) {
        return cli_blame(call, "connect", error);
    }
    socklen_t size = address.ss_family == AF_INET6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in);
    int descriptor = socket(address.ss_family, SOCK_STREAM, 0);
    if (descriptor >= 0 && connect(descriptor, (struct sockaddr *)&address, size) == 0) {
        self->stream = fdopen(descriptor, "r");
    }
    if (self->stream != NULL) {
        return true;
    }
    const char *advice = "nothing listens there; start `worldd serve`, or give its address with --connect";
    fail(self, errno == ECONNREFUSED ? advice : strerror(errno), error);
    if (descriptor >= 0) {
        close(descriptor);
    }
    return false;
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

world_value client_request(client *self, const char *method, world_value params, world_error *error)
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

    world_value message = send_line(self, error) ? client_receive(self, error) : (world_value){0};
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
