// Outcomes, replies and notifications, as text.

#include <world/json.h>

#include "base/buffer.h"
#include "protocol/rpc.h"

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
    buffer_put_text(out, "\"result\":");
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
    buffer_put_text(out, "\"error\":");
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
            buffer_put_byte(out, out->size == 0 ? '[' : ',');
        }
        buffer_put_text(out, "{\"jsonrpc\":\"2.0\",\"id\":");
        buffer_put_text(out, envelope->id);
        buffer_put_text(out, ",");
        buffer_put_text(out, outcome);
        buffer_put_text(out, "}");
    }
    if (!envelope->in_batch) {
        return envelope->id != NULL;
    }
    if (!envelope->ends_batch || out->size == 0) {
        return false;
    }
    buffer_put_text(out, "]");
    return true;
}

void rpc_write_complaint(world_buffer *out, const world_error *error)
{
    buffer_put_text(out, "{\"jsonrpc\":\"2.0\",\"id\":null,");
    rpc_write_error(out, rpc_code_of(error->reason), error);
    buffer_put_text(out, "}");
}

void rpc_write_notification(world_buffer *out, const char *method, world_value params)
{
    buffer_put_text(out, "{\"jsonrpc\":\"2.0\",\"method\":\"");
    buffer_put_text(out, method);
    buffer_put_text(out, "\",\"params\":");
    world_json_print(params, out);
    buffer_put_text(out, "}");
}
