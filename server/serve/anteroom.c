#include "server/serve/anteroom.h"

#include "base/memory.h"
#include "server/rooms/roster.h"

static void on_closed(void *place)
{
    *(connection **)place = NULL;
}

void anteroom_enter(anteroom *self, connection *link)
{
    if (connection_introduce(link)->transport == CONNECTION_POST) {
        connection_refuse(link, &roster_starting);
        return;
    }
    connection **place = (connection **)memory_allocate(sizeof(connection *));
    *place = link;
    array_push(&self->places, place);
    connection_set_deadline(link, 0);
    connection_adopt(link, (connection_owner){.closed = on_closed, .context = (void *)place}, NULL);
}

// NULL if it has closed.
static connection *vacate(connection **place)
{
    connection *link = *place;
    free((void *)place);
    if (link != NULL) {
        connection_adopt(link, (connection_owner){0}, NULL);
    }
    return link;
}

void anteroom_admit_all(anteroom *self, listener *door)
{
    ARRAY_EACH(&self->places, place) {
        connection *link = vacate(*place);
        if (link != NULL) {
            connection_set_deadline(link, door->rules.deadline_ms);
            door->accepted(link, door->context);
        }
    }
    array_free(&self->places);
}

void anteroom_refuse_all(anteroom *self)
{
    ARRAY_EACH(&self->places, place) {
        connection *link = vacate(*place);
        if (link != NULL) {
            connection_refuse(link,
                              &(world_error){.reason = WORLD_UNAVAILABLE, .message = "the daemon could not start"});
        }
    }
    array_free(&self->places);
}
