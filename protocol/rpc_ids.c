#include "protocol/rpc_ids.h"

#include <string.h>
#include <world/json.h>

#include "base/value.h"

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

static void keep_spelling(rpc_ids *ids, size_t index, const char *after_key, const char *end)
{
    const char *colon = skip_any(after_key, end, " \t\r\n");
    if (colon == end || *colon != ':') {
        return;
    }
    const char *first = skip_any(colon + 1, end, " \t\r\n");
    const char *last = skip_any(first, end, "+-.0123456789Ee");
    if (last > first) {
        array_extend(&ids->spelling_of_index, index + 1);
        ids->spelling_of_index.items[index] = ids->spellings.size + 1;
        world_buffer_append(&ids->spellings, first, (size_t)(last - first));
        world_buffer_append(&ids->spellings, "", 1);
    }
}

// The text is known to be JSON.
static void find_spellings(rpc_ids *ids, bool is_batch, const char *at, const char *end)
{
    size_t request_depth = is_batch ? 2 : 1;
    size_t depth = 0;
    size_t index = 0;
    while (at < end) {
        if (*at == '"') {
            const char *after = skip_string(at, end);
            if (depth == request_depth && after - at == 4 && memcmp(at, "\"id\"", 4) == 0) {
                keep_spelling(ids, index, after, end);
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

// A fraction, or a whole number past 2^53.
static bool needs_spelling(world_value request)
{
    world_value id = world_value_get(request, "id");
    return id.bytes != NULL && id.bytes[0] == VALUE_DOUBLE;
}

static bool any_needs_spelling(world_value batch)
{
    WORLD_EACH_ITEM(batch, request) {
        if (needs_spelling(request.value)) {
            return true;
        }
    }
    return false;
}

void rpc_ids_read(rpc_ids *ids, world_value message, const char *text, size_t size)
{
    ids->spellings.size = 0;
    ids->spelling_of_index.count = 0;
    bool is_batch = message.bytes[0] == VALUE_ARRAY;
    if (is_batch ? any_needs_spelling(message) : needs_spelling(message)) {
        find_spellings(ids, is_batch, text, text + size);
    }
}

const char *rpc_ids_spell(rpc_ids *ids, size_t index, world_value id)
{
    if (index < ids->spelling_of_index.count && ids->spelling_of_index.items[index] != 0) {
        return (const char *)ids->spellings.bytes + ids->spelling_of_index.items[index] - 1;
    }
    ids->printed.size = 0;
    world_json_print(id, &ids->printed);
    return world_buffer_text(&ids->printed);
}

void rpc_ids_free(rpc_ids *ids)
{
    world_buffer_free(&ids->printed);
    world_buffer_free(&ids->spellings);
    array_free(&ids->spelling_of_index);
}
