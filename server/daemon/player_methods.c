// What an admin does to a player.

#include "base/text.h"
#include "server/daemon/room.h"

static const world_field kick_params[] = {
    {.name = "player", .type = WORLD_STRING, .description = "Who has to go.", .required = true},
    {.name = "reason", .type = WORLD_STRING, .description = "For the player, and for the event. Default: kicked."},
};

static host_outcome kick(const host_invocation *invoked)
{
    room *place = invoked->room;
    const char *reason = text_or_empty(invoked->params[1].text);
    if (place->playback != NULL) {
        world_error_set(invoked->error, WORLD_FORBIDDEN, "a replay is read-only");
        return HOST_FAILED;
    }
    world_write_number(invoked->result, "tick", (double)world_tick(place->world) + 1);
    return attendance_kick(&place->attendance, invoked->params[0].text, reason[0] != 0 ? reason : "kicked",
                           invoked->error)
               ? HOST_DONE
               : HOST_FAILED;
}

static const host_method methods[] = {
    {.name = "kick",
     .description = "Takes a player out of the world, ends the session, and tells the client why.",
     .params = WORLD_FIELDS(kick_params),
     .writes = true,
     .run = kick},
};

const host_methods player_methods = {methods, WORLD_COUNT(methods)};
