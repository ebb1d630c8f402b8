// Requests are checked one at a time, as they are taken, so a batch costs no more memory than its parsed value.

#include "protocol/rpc.h"

#include <world/json.h>

#include "base/encoding.h"
#include "base/text.h"

static void begin_message(rpc_message *message, int code)
{
    message->code = code;
    message->remaining = 1;
    message->is_batch = false;
}

void rpc_message_refuse(rpc_message *message, const world_error *error)
{
    message->error = *error;
    begin_message(message, rpc_code_of(error->reason));
}

static void begin_batch(rpc_message *message, world_value batch)
{
    size_t count = world_value_count(batch);
    if (count == 0) {
        message->code = RPC_INVALID_REQUEST;
        world_error_set(&message->error, WORLD_INVALID, "a batch needs at least one request");
    } else if (count > RPC_MAX_BATCH) {
        message->code = RPC_REFUSED;
        world_error_set(&message->error, WORLD_LIMIT, "a batch holds at most %d requests, not %zu", RPC_MAX_BATCH,
                        count);
    } else {
        message->is_batch = true;
        message->remaining = count;
        message->next = world_value_first(batch);
    }
}

void rpc_message_parse(rpc_message *message, const char *text, size_t size)
{
    world_value value = world_json_parse(text, size, &message->parsed, &message->error);
    if (value.bytes == NULL) {
        begin_message(message, message->error.reason == WORLD_LIMIT ? RPC_REFUSED : RPC_PARSE_ERROR);
        return;
    }
    begin_message(message, 0);
    message->next = (world_item){.value = value};
    if (world_value_shape(value) == WORLD_ARRAY) {
        begin_batch(message, value);
    }
    if (message->code == 0) {
        rpc_ids_read(&message->ids, value, text, size);
    }
}

typedef struct members {
    world_value id, jsonrpc, method, params;
    const char *unknown;
} members;

static members members_of(world_value request)
{
    members found = {0};
    const uint8_t *end = encoding_skip(request.bytes);
    for (const uint8_t *at = request.bytes + VALUE_CONTAINER_HEAD_BYTES; at != end; at = encoding_skip(at)) {
        encoded_text key = encoding_load_text(at);
        at = key.after;
        if (encoding_text_is(key, "id")) {
            found.id.bytes = at;
        } else if (encoding_text_is(key, "jsonrpc")) {
            found.jsonrpc.bytes = at;
        } else if (encoding_text_is(key, "method")) {
            found.method.bytes = at;
        } else if (encoding_text_is(key, "params")) {
            found.params.bytes = at;
        } else {
            found.unknown = key.text;
        }
    }
    return found;
}

static bool refuse_member(const char *key, world_error *error)
{
    static const char *const known[] = {"id", "jsonrpc", "method", "params"};
    text_guess guess = {.wanted = key};
    for (size_t i = 0; i < WORLD_COUNT(known); i++) {
        text_guess_offer(&guess, known[i]);
    }
    world_error_set(error, WORLD_INVALID, "a request has id, jsonrpc, method and params, but no \"%.100s\"", key);
    return text_guess_suggest(&guess, error);
}

static bool check_members(const members *found, world_error *error)
{
    if (found->unknown != NULL) {
        return refuse_member(found->unknown, error);
    }
    if (found->jsonrpc.bytes != NULL && !text_equal(text_or_empty(world_value_text(found->jsonrpc)), "2.0")) {
        return world_error_set(error, WORLD_INVALID, "jsonrpc: expected \"2.0\"");
    }
    if (!value_expect(found->method, WORLD_TEXT, error)) {
        return world_error_within(error, "method");
    }
    if (!value_is_nothing(found->params) && world_value_shape(found->params) != WORLD_ARRAY &&
        !value_expect(found->params, WORLD_OBJECT, error)) {
        return world_error_within(error, "params");
    }
    return true;
}

// Returns the code of its error, or 0. What is not a request at all is answered even if it has no id.
static int read_request(rpc_message *message, world_value value, rpc_request *request)
{
    world_error *error = &message->error;
    if (world_value_shape(value) != WORLD_OBJECT) {
        world_error_set(error, WORLD_INVALID, "a request is an object such as {\"id\":1,\"method\":\"status\"}, not %s",
                        value_shape_name(world_value_shape(value)));
        return RPC_INVALID_REQUEST;
    }
    members found = members_of(value);
    world_shape id_shape = world_value_shape(found.id);
    if (id_shape == WORLD_BOOLEAN || id_shape == WORLD_ARRAY || id_shape == WORLD_OBJECT) {
        world_error_set(error, WORLD_INVALID, "id: expected text, a number or null, not %s",
                        value_shape_name(id_shape));
        return RPC_INVALID_REQUEST;
    }
    request->envelope.id = rpc_ids_spell(&message->ids, message->next.index, found.id);
    if (!check_members(&found, error)) {
        return RPC_INVALID_REQUEST;
    }
    if (id_shape == WORLD_ABSENT) {
        request->envelope.id = NULL;
    }
    request->method = world_value_text(found.method);
    if (world_value_shape(found.params) == WORLD_OBJECT) {
        request->params = found.params;
    } else if (world_value_count(found.params) > 0) {
        world_error_set(error, WORLD_INVALID, "params: give them by name, in an object");
        return RPC_INVALID_PARAMS;
    }
    return 0;
}

bool rpc_message_next(rpc_message *message, rpc_request *request)
{
    if (message->remaining == 0) {
        return false;
    }
    message->remaining--;
    *request = (rpc_request){
        .envelope = {"null", message->is_batch, message->is_batch && message->remaining == 0},
        .code = message->code,
        .error = &message->error,
    };
    if (message->code == 0) {
        request->code = read_request(message, message->next.value, request);
    }
    if (message->remaining > 0) {
        world_value_next(&message->next);
    }
    return true;
}

void rpc_message_free(rpc_message *message)
{
    world_writer_free(&message->parsed);
    rpc_ids_free(&message->ids);
    message->remaining = 0;
}
