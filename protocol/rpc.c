// Requests are checked one at a time, as they are taken, so a batch costs no more memory than its parsed value.

#include "protocol/rpc.h"

#include <math.h>
#include <world/json.h>

#include "base/text.h"
#include "base/value.h"

static void append_text(world_buffer *out, const char *text)
{
    world_buffer_append(out, text, strlen(text));
}

// Ids that a double would alter, such as 64-bit ones, are taken from the text instead.

static bool needs_spelling(world_value id)
{
    double number = world_value_number(id);
    return fabs(number) > (double)WORLD_MAX_INTEGER || number != floor(number);
}

static const char *skip_string(const char *quote, const char *end)
{
    const char *at = quote + 1;
    while (at < end && *at != '"') {
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    }
    return at < end ? at + 1 : end;
}

static const char *skip_any(const char *at, const char *end, const char *set)
{
    while (at < end && *at != 0 && strchr(set, *at) != NULL) {
        at++;
    }
    return at;
}

static void keep_spelling(rpc_message *message, size_t index, const char *after_key, const char *end)
{
    const char *colon = skip_any(after_key, end, " \t\r\n");
    if (colon == end || *colon != ':') {
        return;
    }
    const char *first = skip_any(colon + 1, end, " \t\r\n");
    const char *last = skip_any(first, end, "+-.0123456789Ee");
    if (last > first) {
        array_extend(&message->spelling_of_index, index + 1);
        message->spelling_of_index.items[index] = message->spellings.size + 1;
        world_buffer_append(&message->spellings, first, (size_t)(last - first));
        world_buffer_append(&message->spellings, "", 1);
    }
}

// The text is known to be JSON.
static void find_spellings(rpc_message *message, const char *at, const char *end)
{
    size_t request_depth = message->is_batch ? 2 : 1;
    size_t depth = 0;
    size_t index = 0;
    while (at < end) {
        if (*at == '"') {
            const char *after = skip_string(at, end);
            if (depth == request_depth && after - at == 4 && memcmp(at, "\"id\"", 4) == 0) {
                keep_spelling(message, index, after, end);
            }
            at = after;
            continue;
        }
        depth += *at == '{' || *at == '[';
        depth -= *at == '}' || *at == ']';
        index += *at == ',' && depth < request_depth;
        at++;
    }
}

static bool any_needs_spelling(const rpc_message *message)
{
    world_item item = message->next;
    while (!needs_spelling(world_value_get(item.value, "id"))) {
        if (item.index + 1 == message->remaining) {
            return false;
        }
        world_value_next(&item);
    }
    return true;
}

static const char *spell_id(rpc_message *message, world_value id)
{
    size_t index = message->next.index;
    if (index < message->spelling_of_index.count && message->spelling_of_index.items[index] != 0) {
        return (const char *)message->spellings.bytes + message->spelling_of_index.items[index] - 1;
    }
    message->id.size = 0;
    world_json_print(id, &message->id);
    return world_buffer_text(&message->id);
}

// Reading

static void begin_message(rpc_message *message, int code)
{
    message->code = code;
    message->remaining = 1;
    message->is_batch = false;
    message->spellings.size = 0;
    message->spelling_of_index.count = 0;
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
    if (message->code == 0 && any_needs_spelling(message)) {
        find_spellings(message, text, text + size);
    }
}

typedef struct members {
    world_value id, jsonrpc, method, params;
    const char *unknown;
} members;

static members members_of(world_value request)
{
    members found = {0};
    WORLD_EACH_ITEM(request, item) {
        if (text_equal(item.key, "id")) {
            found.id = item.value;
        } else if (text_equal(item.key, "jsonrpc")) {
            found.jsonrpc = item.value;
        } else if (text_equal(item.key, "method")) {
            found.method = item.value;
        } else if (text_equal(item.key, "params")) {
            found.params = item.value;
        } else {
            found.unknown = item.key;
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
    request->envelope.id = spell_id(message, found.id);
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
    world_buffer_free(&message->id);
    world_buffer_free(&message->spellings);
    array_free(&message->spelling_of_index);
    message->remaining = 0;
}

// Writing

int rpc_code_of(world_reason reason)
{
    switch (reason) {
    case WORLD_INVALID:
        return RPC_INVALID_PARAMS;
    case WORLD_SYNTAX:
        return RPC_PARSE_ERROR;
    case WORLD_NO_COMMAND:
        return RPC_METHOD_NOT_FOUND;
    default:
        return RPC_REFUSED;
    }
}

void rpc_write_result(world_buffer *out, world_value result)
{
    append_text(out, "\"result\":");
    world_json_print(result, out);
}

void rpc_write_error(world_buffer *out, int code, const world_error *error)
{
    world_writer writer = {0};
    world_write_object(&writer, NULL);
    world_write_number(&writer, "code", code);
    world_write_text(&writer, "message", error->message);
    if (code == RPC_REFUSED) {
        world_write_object(&writer, "data");
        world_write_text(&writer, "reason", world_reason_name(error->reason));
        world_write_end(&writer);
    }
    world_write_end(&writer);
    append_text(out, "\"error\":");
    world_json_print(world_writer_value(&writer), out);
    world_writer_free(&writer);
}

void rpc_write_outcome(world_buffer *out, world_value result, const world_error *error)
{
    if (error != NULL) {
        rpc_write_error(out, rpc_code_of(error->reason), error);
    } else {
        rpc_write_result(out, result);
    }
}

bool rpc_write_reply(world_buffer *out, const rpc_envelope *envelope, const char *outcome)
{
    if (envelope->id != NULL) {
        if (envelope->in_batch) {
            append_text(out, out->size == 0 ? "[" : ",");
        }
        append_text(out, "{\"jsonrpc\":\"2.0\",\"id\":");
        append_text(out, envelope->id);
        append_text(out, ",");
        append_text(out, outcome);
        append_text(out, "}");
    }
    if (!envelope->in_batch) {
        return envelope->id != NULL;
    }
    if (!envelope->ends_batch || out->size == 0) {
        return false;
    }
    append_text(out, "]");
    return true;
}

void rpc_write_complaint(world_buffer *out, const world_error *error)
{
    append_text(out, "{\"jsonrpc\":\"2.0\",\"id\":null,");
    rpc_write_error(out, rpc_code_of(error->reason), error);
    append_text(out, "}");
}

void rpc_write_notification(world_buffer *out, const char *method, world_value params)
{
    append_text(out, "{\"jsonrpc\":\"2.0\",\"method\":\"");
    append_text(out, method);
    append_text(out, "\",\"params\":");
    world_json_print(params, out);
    append_text(out, "}");
}
