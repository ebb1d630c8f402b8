#include "server/daemon/tenancy.h"

#include <world/player.h>

#include "server/daemon/caller.h"
#include "server/daemon/room.h"

enum { MILLISECOND_NS = 1000000, READER_WAIT_NS = 10 * MILLISECOND_NS };

static void watch_vacancy(room *place)
{
    waker *vacancy = &place->tenancy.vacancy;
    if (place->tenancy.callers.count == 0 && place->phase == ROOM_CLOSED) {
        waker_set(vacancy, WAKER_SOON);
    } else if (place->tenancy.callers.count == 0 && place->def.empty_ms > 0) {
        waker_set(vacancy, uv_hrtime() + place->def.empty_ms * MILLISECOND_NS);
    } else {
        waker_cancel(vacancy);
    }
}

static void on_vacancy(void *context)
{
    room *place = context;
    if (place->phase != ROOM_CLOSED && world_player_count(place->world) > 0) {
        watch_vacancy(place);
    } else if (place->phase != ROOM_CLOSED) {
        room_close(place, ROOM_EXPIRED);
    } else if (place->loader.reading || place->watcher.reading) {
        waker_set(&place->tenancy.vacancy, uv_hrtime() + READER_WAIT_NS);
    } else {
        place->def.vacated(place->def.context);
    }
}

void tenancy_open(room *place)
{
    place->tenancy.vacancy = (waker){place->def.clock, on_vacancy, place};
    watch_vacancy(place);
}

void tenancy_admit(room *place, caller *client)
{
    client->room = place;
    client->tenancy_index = place->tenancy.callers.count;
    array_push(&place->tenancy.callers, client);
    watch_vacancy(place);
    room_publish(place);
}

void tenancy_release(caller *client)
{
    room *place = client->room;
    if (place == NULL) {
        return;
    }
    caller *last = array_pop(&place->tenancy.callers);
    last->tenancy_index = client->tenancy_index;
    place->tenancy.callers.items[last->tenancy_index] = last;
    client->room = NULL;
    watch_vacancy(place);
    room_publish(place);
}

static void write_notice(const room *place, const char *method, world_buffer *message)
{
    world_writer params = {0};
    world_write_object(&params, NULL);
    world_write_text(&params, "world", place->name);
    world_write_text(&params, "reason", room_ending_names[place->ending]);
    world_write_number(&params, "tick", (double)world_tick(place->world));
    world_write_value(&params, "result", world_result(place->world));
    world_write_end(&params);
    rpc_write_notification(message, method, world_writer_value(&params));
    world_writer_free(&params);
}

void tenancy_give_notice(room *place)
{
    if (place->ending == ROOM_SHUT_DOWN) {
        return;
    }
    world_buffer closed = {0};
    world_buffer ended = {0};
    write_notice(place, "closed", &closed);
    write_notice(place, "ended", &ended);
    ARRAY_EACH(&place->tenancy.callers, each) {
        caller *client = *each;
        client->dismissed = client->link != NULL && caller_leaves_with_world(client);
        if (client->link != NULL && !client->standing.is_stranger &&
            connection_introduce(client->link)->transport != CONNECTION_POST) {
            connection_send(client->link, client->dismissed ? &closed : &ended);
        }
    }
    world_buffer_free(&closed);
    world_buffer_free(&ended);
}

void tenancy_note_closed(room *place)
{
    ARRAY_EACH(&place->tenancy.callers, client) {
        if ((*client)->link != NULL) {
            connection_wake((*client)->link);
        }
    }
    watch_vacancy(place);
}

void tenancy_free(room *place)
{
    waker_cancel(&place->tenancy.vacancy);
    array_free(&place->tenancy.callers);
}
