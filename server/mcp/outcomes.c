#include "server/mcp/outcomes.h"

#include <world/json.h>

#include "base/text.h"
#include "protocol/rpc.h"

static const char *advice_for(const char *reason)
{
    static const char *const advice[][2] = {
        {"invalid", "The tool's input schema lists its arguments, and `schemas` each component's fields."},
        {"not_found", "`find` lists entities, and `schemas` lists components."},
        {"ambiguous", "Use an id instead: `find` with this name lists them."},
    };
    for (size_t i = 0; i < WORLD_COUNT(advice); i++) {
        if (text_equal(advice[i][0], reason)) {
            return advice[i][1];
        }
    }
    return "";
}

// Hosts from before structured content read the text alone.
static void write_outcome(world_buffer *out, const char *text, world_value structured, bool is_error)
{
    world_writer result = {0};
    world_write_object(&result, NULL);
    world_write_array(&result, "content");
    world_write_object(&result, NULL);
    world_write_text(&result, "type", "text");
    world_write_text(&result, "text", text);
    world_write_end(&result);
    world_write_end(&result);
    world_write_value(&result, "structuredContent", structured);
    world_write_boolean(&result, "isError", is_error);
    world_write_end(&result);
    rpc_write_result(out, world_writer_value(&result));
    world_writer_free(&result);
}

static void write_refusal(world_buffer *out, const char *reason, const char *message, const char *advice)
{
    world_buffer text = {0};
    world_buffer_print(&text, "%s: %s%s%s", reason, message, advice[0] != 0 ? "\n" : "", advice);
    world_writer details = {0};
    world_write_object(&details, NULL);
    world_write_text(&details, "reason", reason);
    world_write_text(&details, "message", message);
    world_write_end(&details);
    write_outcome(out, world_buffer_text(&text), world_writer_value(&details), true);
    world_writer_free(&details);
    world_buffer_free(&text);
}

void outcome_of_error(world_buffer *out, const world_error *error, const char *advice)
{
    write_refusal(out, world_reason_name(error->reason), error->message, advice);
}

void outcome_of_result(world_buffer *out, world_value result, bool only_reads)
{
    world_buffer text = {0};
    world_json_print(result, &text);
    if (only_reads && text.size > OUTCOME_MAX_READ_BYTES) {
        write_refusal(out, "limit", "the result is over 1 MiB", "Ask for less, with a filter or a `limit`.");
    } else {
        write_outcome(out, world_buffer_text(&text), result, false);
    }
    world_buffer_free(&text);
}

void outcome_of_reply(world_buffer *out, world_value reply, bool only_reads)
{
    world_value refusal = world_value_get(reply, "error");
    if (refusal.bytes == NULL) {
        outcome_of_result(out, world_value_get(reply, "result"), only_reads);
        return;
    }
    const char *reason = world_value_text(world_value_get(world_value_get(refusal, "data"), "reason"));
    reason = reason != NULL ? reason : "invalid";
    write_refusal(out, reason, text_or_empty(world_value_text(world_value_get(refusal, "message"))),
                  advice_for(reason));
}
