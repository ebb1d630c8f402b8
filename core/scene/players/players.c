#include "scene/players/players.h"

static void install(world *w, void *state)
{
    roster_install(w, state);
    ownership_install(w, state);
    rules_install(w, state);
    match_install(w, state);
    w->commands.guard = &authority_guard;
}

static void destroy(void *state)
{
    players *self = state;
    map_free(&self->spent);
    sight_free(&self->sight);
    blob_release(self->viewer);
}

const runtime_module players_module = {
    .state_bytes = sizeof(players),
    .install = install,
    .destroy = destroy,
};
