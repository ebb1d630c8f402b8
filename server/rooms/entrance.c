#include "server/rooms/entrance.h"

#include "base/memory.h"
#include "server/daemon/caller.h"
#include "server/rooms/roster.h"

static void arrive(void *context)
{
    caller *client = context;
    journey trip = client->journey;
    client->journey = (journey){0};
    if (!connection_attach(client->link, &trip.destination->hub)) {
        caller_note_lost(client);
        return;
    }
    room *place = worker_find_room(trip.destination, trip.number);
    world_error failure = {.reason = WORLD_NOT_FOUND, .message = "the world has just closed"};
    if (place != NULL && place->phase != ROOM_OPEN) {
        room_explain_closing(place, &failure);
    }
    caller_enter(client, place != NULL ? place : &trip.destination->lobby);
    trip.arrived(client, place != NULL && place->phase == ROOM_OPEN ? NULL : &failure);
}

static void depart(void *context)
{
    caller *client = context;
    caller_leave(client);
    if (!hub_post(&client->journey.destination->hub, (hub_errand){arrive, client})) {
        connection_discard(client->link);
        caller_note_lost(client);
    }
}

journey_outcome entrance_move(caller *client, const char *world_name, journey_arrival *arrived, world_error *error)
{
    INVARIANT(client->link != NULL && client->queued == 0);
    worker *here = client->room->def.worker;
    journey trip = {.arrived = arrived};
    if (!roster_locate(here->roster, world_name, &trip.destination, &trip.number, error)) {
        return JOURNEY_REFUSED;
    }
    if (trip.destination == here && worker_find_room(here, trip.number) == client->room) {
        if (client->room->phase == ROOM_OPEN) {
            return JOURNEY_THERE;
        }
        room_explain_closing(client->room, error);
        return JOURNEY_REFUSED;
    }
    client->journey = trip;
    connection_detach(client->link, depart, client);
    return JOURNEY_MOVING;
}
