// Only connections that hold something are listed, so a release costs nothing for the silent ones.

#include "server/net/gate.h"

bool gate_is_holding(const gate *keeper)
{
    return keeper->holding.count > 0;
}

void gate_mark(gate *keeper)
{
    ARRAY_EACH(&keeper->holding, link) {
        (*link)->marked_bytes = (*link)->output.size;
        (*link)->awaits_mark = false;
    }
}

void gate_release_marked(gate *keeper)
{
    size_t kept = 0;
    for (size_t i = 0; i < keeper->holding.count; i++) {
        connection *link = keeper->holding.items[i];
        connection_release(link, link->marked_bytes);
        link->gated = link->output.size > link->released_bytes || link->awaits_mark;
        if (link->gated) {
            keeper->holding.items[kept++] = link;
        }
    }
    keeper->holding.count = kept;
}

void gate_release(gate *keeper)
{
    gate_mark(keeper);
    gate_release_marked(keeper);
}

void gate_freeze(gate *keeper)
{
    ARRAY_EACH(&keeper->holding, link) {
        array_push(&keeper->frozen, *link);
    }
    keeper->holding.count = 0;
}

void gate_thaw(gate *keeper)
{
    ARRAY_EACH(&keeper->frozen, link) {
        array_push(&keeper->holding, *link);
    }
    keeper->frozen.count = 0;
}

void gate_retract(gate *keeper, const world_error *why)
{
    ARRAY_EACH(&keeper->holding, link) {
        (*link)->gated = false;
        connection_retract(*link, why);
    }
    keeper->holding.count = 0;
}

void gate_free(gate *keeper)
{
    array_free(&keeper->holding);
    array_free(&keeper->frozen);
}

void gate_hold(connection *link)
{
    if (!link->gated) {
        link->gated = true;
        array_push(&link->gate->holding, link);
    }
}

void gate_forget(connection *link)
{
    for (size_t i = 0; link->gated && i < link->gate->frozen.count; i++) {
        if (link->gate->frozen.items[i] == link) {
            array_remove(&link->gate->frozen, i);
            link->gated = false;
        }
    }
    for (size_t i = 0; link->gated; i++) {
        if (link->gate->holding.items[i] == link) {
            array_remove(&link->gate->holding, i);
            link->gated = false;
        }
    }
}
