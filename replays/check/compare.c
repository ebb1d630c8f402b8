// Finds the write at which two traces part. Later ones may differ too, but only because that one did.
//
// Each cell's writes are compared by themselves, since the order of the columns depends on a world's history.

#include <stdio.h>
#include <world/json.h>

#include "base/text.h"
#include "replays/check/trace.h"

typedef struct change {
    const char *property;
    uint64_t slot;
    uint64_t turn;
    size_t place; // in its trace
    const char *writer;
    world_entity entity;
    const char *entity_name;
    world_value before, after;
} change;

typedef ARRAY(change) change_list;

typedef struct parting {
    const change *first;
    world_value expected, actual;
} parting;

static int compare_cells(const change *a, const change *b)
{
    int order = strcmp(a->property, b->property);
    return order != 0 ? order : (a->slot > b->slot) - (a->slot < b->slot);
}

static int compare_changes(const void *left, const void *right)
{
    const change *a = left;
    const change *b = right;
    int order = compare_cells(a, b);
    return order != 0 ? order : (a->place > b->place) - (a->place < b->place);
}

// The bytes come from a process in which a plug-in may have written anywhere.
static world_value take_value(bytes_reader *reader)
{
    uint64_t size = bytes_take_varint(reader);
    const uint8_t *bytes = bytes_take(reader, size);
    world_error ignored;
    return bytes != NULL ? world_value_from_bytes(bytes, size, &ignored) : (world_value){0};
}

static change_list read_changes(bytes_reader reader)
{
    change_list changes = {0};
    change next = {.property = "", .writer = ""};
    while (reader.at < reader.end && !reader.failed) {
        uint64_t kind = bytes_take_varint(&reader);
        if (kind == TRACE_WRITER) {
            next.turn = bytes_take_varint(&reader);
            next.writer = bytes_take_text(&reader);
        } else if (kind == TRACE_PROPERTY) {
            next.property = bytes_take_text(&reader);
        } else {
            next.slot = bytes_take_varint(&reader);
            next.entity = bytes_take_varint(&reader);
            next.entity_name = bytes_take_text(&reader);
            next.before = take_value(&reader);
            next.after = take_value(&reader);
            next.place = changes.count;
            array_push(&changes, next);
        }
    }
    array_sort(&changes, compare_changes);
    return changes;
}

// That an entity came or went says more than its components, and those more than their fields.
static int weight_of(const change *write)
{
    const char *suffix = strstr(write->property, TRACE_PRESENCE);
    size_t size = strlen(entity_schema.name);
    bool is_entity = suffix == write->property + size && strncmp(write->property, entity_schema.name, size) == 0;
    return (suffix != NULL) + is_entity;
}

static bool comes_before(const change *a, const change *b)
{
    return a->turn != b->turn ? a->turn < b->turn : weight_of(a) > weight_of(b);
}

// One of the two may be NULL. Of two writes in different turns, the earlier is one that the other run left out.
static void consider(parting *best, const change *expected, const change *actual)
{
    if (expected != NULL && actual != NULL && world_value_equal(expected->after, actual->after)) {
        return;
    }
    parting found;
    if (expected != NULL && (actual == NULL || expected->turn < actual->turn)) {
        found = (parting){expected, expected->after, expected->before};
    } else if (actual != NULL && (expected == NULL || actual->turn < expected->turn)) {
        found = (parting){actual, actual->before, actual->after};
    } else if (actual != NULL) {
        found = (parting){actual, expected->after, actual->after};
    } else {
        return;
    }
    if (!world_value_equal(found.expected, found.actual) &&
        (best->first == NULL || comes_before(found.first, best->first))) {
        *best = found;
    }
}

static parting find_parting(const change_list *expected, const change_list *actual)
{
    parting best = {0};
    for (size_t i = 0, j = 0; i < expected->count || j < actual->count;) {
        int order = i == expected->count ? 1
                    : j == actual->count ? -1
                                         : compare_cells(&expected->items[i], &actual->items[j]);
        const change *left = order <= 0 ? &expected->items[i++] : NULL;
        const change *right = order >= 0 ? &actual->items[j++] : NULL;
        consider(&best, left, right);
    }
    return best;
}

static void copy_text(char *to, size_t size, const char *text)
{
    snprintf(to, size, "%s", text);
    text_mend(to);
}

static void copy_json(char *to, size_t size, world_value value)
{
    world_buffer json = {0};
    world_json_print(value, &json);
    copy_text(to, size, world_buffer_text(&json));
    world_buffer_free(&json);
}

void trace_compare(bytes_reader expected, bytes_reader actual, world_check_result *result)
{
    change_list left = read_changes(expected);
    change_list right = read_changes(actual);
    parting found = find_parting(&left, &right);
    if (found.first != NULL) {
        result->entity = found.first->entity;
        copy_text(result->entity_name, sizeof result->entity_name, found.first->entity_name);
        copy_text(result->property, sizeof result->property, found.first->property);
        copy_text(result->writer, sizeof result->writer, found.first->writer);
        copy_json(result->expected, sizeof result->expected, found.expected);
        copy_json(result->actual, sizeof result->actual, found.actual);
    }
    array_free(&left);
    array_free(&right);
}
